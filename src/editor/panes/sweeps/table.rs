//! A table that is sorted by a click on a heading.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::widgets::labelled;
use crate::explore::sweep::{Subject, Table};

/// Rows that are shown at first, and that each click on *Show more* adds.
const PAGE: usize = 40;
/// Points beyond which a cell's text wraps.
const WIDEST: f32 = 210.0;

pub struct SortedTable {
    table: Table,
    /// A column, and whether it descends.
    order: Option<(usize, bool)>,
    shown: usize,
}

impl SortedTable {
    pub fn new(table: Table) -> Self {
        Self { table, order: None, shown: PAGE }
    }

    /// Shows it under its title, which folds it away. Returns what a row that was clicked is about.
    pub fn folding(&mut self, ui: &mut Ui, is_open: bool) -> Option<Subject> {
        let header = egui::CollapsingHeader::new(&self.table.title).default_open(is_open);
        header.show_unindented(ui, |ui| self.show(ui)).body_returned.flatten()
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Subject> {
        let mut clicked = None;
        // A bar that floats would hide that there are more columns.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        egui::ScrollArea::horizontal().id_salt(&self.table.title).show(ui, |ui| {
            ui.ctx().accesskit_node_builder(ui.unique_id(), |node| {
                node.set_role(egui::accesskit::Role::Table)
            });
            let grid = egui::Grid::new(&self.table.columns).striped(true).min_col_width(20.0);
            grid.spacing([10.0, 3.0]).show(ui, |ui| {
                self.headings(ui);
                for row in self.table.rows.iter().take(self.shown) {
                    for (column, cell) in row.cells.iter().enumerate() {
                        let text = egui::WidgetText::from(&cell.text);
                        let wrap = Some(egui::TextWrapMode::Wrap);
                        let text = text.into_galley(ui, wrap, WIDEST, egui::TextStyle::Body);
                        if column > 0 {
                            ui.label(text);
                        } else if link(ui, text.into(), &row.about, &cell.text) {
                            clicked = Some(row.about.clone());
                        }
                    }
                    ui.end_row();
                }
            });
            ui.add_space(6.0);
        });
        let hidden = self.table.rows.len().saturating_sub(self.shown);
        if hidden > 0 && ui.small_button(format!("Show more of the other {hidden}")).clicked() {
            self.shown += PAGE;
        }
        clicked
    }

    fn headings(&mut self, ui: &mut Ui) {
        let mut sorted_by = None;
        for (column, heading) in self.table.columns.iter().enumerate() {
            let arrow = match self.order.filter(|(sorted, _)| *sorted == column) {
                Some((_, true)) => icon::CARET_DOWN,
                Some((_, false)) => icon::CARET_UP,
                None => "",
            };
            let words = RichText::new(format!("{heading} {arrow}")).small().weak();
            let button = ui.add(
                egui::Label::new(words).extend().selectable(false).sense(egui::Sense::click()),
            );
            let name = format!("Sort by {heading}");
            if labelled(button, &name)
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .on_hover_text(name)
                .clicked()
            {
                sorted_by = Some(column);
            }
        }
        ui.end_row();
        if let Some(column) = sorted_by {
            let is_descending = self.order == Some((column, false));
            self.table.sort(column, is_descending);
            self.order = Some((column, is_descending));
        }
    }
}

/// A row's first cell. True if it was clicked.
fn link(ui: &mut Ui, text: egui::WidgetText, about: &Subject, words: &str) -> bool {
    let action = match about {
        Subject::Node(_) => format!("Show {words} in its tree"),
        Subject::Combination(_) => format!("List the runs of {words}"),
        Subject::Run(_) => format!("Open the run of seed {words}"),
    };
    crate::editor::widgets::described(ui.link(text), &action).clicked()
}
