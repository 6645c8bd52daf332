//! The nodes that can be added, to click or to drag.

use eframe::egui::{self, Ui};

use crate::editor::controls;
use crate::editor::picker::{PickerItem, matching};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{hint, list_row, query_field};

#[derive(Default)]
pub struct Palette {
    query: String,
}

pub fn show(ui: &mut Ui, studio: &Studio, palette: &mut Palette) {
    query_field(ui, &mut palette.query, "Find a node", f32::INFINITY);
    let choices = matching(controls::node_choices(studio, colors(ui)), &palette.query);
    if choices.is_empty() {
        hint(ui, "Nothing matches.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if !palette.query.trim().is_empty() {
            for choice in &choices {
                row(ui, studio, choice);
                ui.add(egui::Label::new(egui::RichText::new(&choice.help).small().weak()).wrap());
                ui.add_space(4.0);
            }
            return;
        }
        for (group, index) in choices.chunk_by(|a, b| a.aside == b.aside).zip(0..) {
            let header = egui::CollapsingHeader::new(egui::RichText::new(&group[0].aside).weak())
                .default_open(index < 2);
            header.show_unindented(ui, |ui| {
                for choice in group {
                    row(ui, studio, choice);
                }
            });
        }
    });
}

fn row(
    ui: &mut Ui,
    studio: &Studio,
    PickerItem { icon, title, help, value, .. }: &PickerItem<crate::tree::Node>,
) {
    let row = crate::editor::widgets::labelled(
        list_row(ui, false, *icon, title),
        &format!("Add {title}"),
    );
    row.dnd_set_drag_payload(value.clone());
    if row
        .on_hover_text(format!(
            "{title}\n{help}\nClick to add it at the selection, or drag it onto the tree."
        ))
        .clicked()
    {
        studio.request(Request::AddNodes(vec![value.clone()], None));
    }
}
