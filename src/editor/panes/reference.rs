//! The Lua API and the built-in scripts, to look things up in.

use eframe::egui::{self, RichText, Ui};

use crate::api;
use crate::editor::picker::{PickerItem, matching};
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{hint, query_field, section};

#[derive(Default)]
pub struct Reference {
    query: String,
}

pub fn show(ui: &mut Ui, studio: &Studio, reference: &mut Reference) {
    query_field(ui, &mut reference.query, "Search the reference", f32::INFINITY);
    let color = colors(ui).action;
    let entry = |title, help, section| PickerItem {
        icon: (color, ""),
        title,
        aside: String::new(),
        help,
        keywords: String::new(),
        synonyms: Vec::new(),
        value: section,
    };
    let names = api::entries()
        .iter()
        .chain(api::playtest_entries())
        .map(|one| entry(one.usage(), one.help.clone(), one.section));
    let scripts =
        studio.workspace.checked.scripts.iter().filter(|(_, info)| !info.meta.help.is_empty()).map(
            |(name, info)| {
                let params = info.meta.params().iter().map(|param| {
                    format!("\n• {} ({}): {}", param.name, param.of.word(), param.help)
                });
                entry(
                    name.clone(),
                    info.meta.help.clone() + &params.collect::<String>(),
                    "Scripts for nodes",
                )
            },
        );
    let found = matching(names.chain(scripts).collect(), &reference.query);
    if found.is_empty() {
        hint(ui, "Nothing matches.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for entries in found.chunk_by(|a, b| a.value == b.value) {
            section(ui, entries[0].value);
            for PickerItem { title, help, .. } in entries {
                ui.add(
                    egui::Label::new(RichText::new(title).monospace().color(color))
                        .wrap()
                        .selectable(true),
                );
                ui.add(egui::Label::new(help.replace('`', "")).wrap());
                ui.add_space(4.0);
            }
        }
    });
}
