//! Above the canvas of a variant: its base, and the overrides that have no effect.

use eframe::egui::Ui;

use crate::editor::command::{Command, FileAction};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::banner;
use crate::tree::FileId;

pub fn show(ui: &mut Ui, studio: &Studio, name: &str) {
    if let Some(cause) = studio.workspace.variants.fault(name) {
        return banner(ui, colors(ui).failure, |ui| {
            ui.label(format!("This variant cannot be shown: {cause}"));
            if ui.button("Mend it in my editor").clicked() {
                studio.request(Request::ActOnFile(FileAction::OpenOutside, FileId::tree(name)));
            }
        });
    }
    let Some(resolved) = studio.workspace.variant(name) else { return };
    let base = &resolved.variant.extends;
    banner(ui, colors(ui).decorator, |ui| {
        let count = match resolved.variant.overrides.len() - resolved.orphans.len() {
            0 => "Edit any field, or replace a branch, to override it.".to_owned(),
            1 => "It overrides 1 node.".to_owned(),
            count => format!("It overrides {count} nodes."),
        };
        ui.label(format!("{} A variant of {base}. {count}", Command::NewVariant.icon()));
        if ui.button("Open the base").clicked() {
            let selected = studio.selection().last().filter(|id| resolved.in_base(id).is_some());
            studio.request(Request::reveal(
                &FileId::tree(base),
                None,
                selected.map(String::as_str),
            ));
        }
    });
    if let Some((id, words)) = resolved.orphan_words().next() {
        banner(ui, colors(ui).failure, |ui| {
            ui.label(format!("Lost override 1 of {}: {words}.", resolved.orphans.len()));
            let fields = crate::tree::json::write(&resolved.variant.overrides[id].clone().into());
            let shown: String = fields.chars().take(600).collect();
            if ui.button("Remove the override").on_hover_text(shown).clicked() {
                studio.request(Request::Revert(vec![vec!["overrides".to_owned(), id.clone()]]));
            }
        });
    }
}
