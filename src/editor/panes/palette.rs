//! The nodes that can be added, to click or to drag.

use eframe::egui::{self, Ui};

use crate::editor::controls;
use crate::editor::picker::{Choice, matching};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{hint, list_row, query_field};

#[derive(Default)]
pub struct Palette {
    query: String,
}

pub fn show(ui: &mut Ui, studio: &Studio, palette: &mut Palette) {
    query_field(ui, &mut palette.query, "Filter nodes", f32::INFINITY);
    let choices = matching(controls::node_choices(studio, colors(ui)), &palette.query);
    if choices.is_empty() {
        hint(ui, "Nothing matches.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for Choice { icon, title, help, value, .. } in choices {
            let row = list_row(ui, false, icon, &title);
            row.widget_info(|| {
                egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("Add {title}"))
            });
            row.dnd_set_drag_payload(value.clone());
            if row
                .on_hover_text(format!(
                    "{title}\n{help}\nClick to add it at the selection, or drag it onto the tree."
                ))
                .clicked()
            {
                studio.request(Request::AddNodes(vec![value], None));
            }
        }
    });
}
