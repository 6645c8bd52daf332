//! A node's services.

use std::sync::Arc;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::inputs;
use super::overrides::Marks;
use crate::editor::command::Command;
use crate::editor::form;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{icon_button, labelled, section};
use crate::tree::{FileId, Node, sentence};

/// What the buttons beside a service ask for.
enum ListChange {
    Remove(usize),
    MoveEarlier(usize),
}

pub fn show(ui: &mut Ui, studio: &Studio, services: &mut Vec<Arc<Node>>) {
    section(ui, "Services");
    let mut change = None;
    for (index, shared) in services.iter_mut().enumerate() {
        let mut service = Node::clone(shared);
        ui.push_id(("service", &shared.id), |ui| {
            change = heading(ui, studio, shared, index).or(change.take());
            fields(ui, Marks { studio, node: Some(&shared.id) }, &mut service);
            ui.add(egui::Separator::default().spacing(2.0));
        });
        if service != **shared {
            *shared = service.into();
        }
    }
    match change {
        Some(ListChange::Remove(index)) => _ = services.remove(index),
        Some(ListChange::MoveEarlier(index)) => services.swap(index - 1, index),
        None => {}
    }
    let button = labelled(ui.small_button(format!("{} service", icon::PLUS)), "Add a service");
    if button.on_hover_text("A script that runs for as long as this node does (S)").clicked() {
        studio.request(Request::Run(Command::AddService));
    }
}

fn heading(ui: &mut Ui, studio: &Studio, service: &Node, index: usize) -> Option<ListChange> {
    let meta = studio.workspace.checked.meta(&service.script);
    let title = meta.map(|meta| meta.title.clone()).filter(|title| !title.is_empty());
    let title = title.unwrap_or_else(|| sentence(&service.script));
    let number = index + 1;
    let mut change = None;
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if icon_button(ui, icon::X, &format!("Remove service {number}")).clicked() {
                change = Some(ListChange::Remove(index));
            }
            if index > 0
                && icon_button(ui, icon::ARROW_UP, &format!("Move service {number} earlier"))
                    .clicked()
            {
                change = Some(ListChange::MoveEarlier(index));
            }
            if icon_button(
                ui,
                icon::ARROW_SQUARE_IN,
                &format!("Open the script of service {number}"),
            )
            .clicked()
            {
                studio.request(Request::Open(FileId::script(&service.script)));
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.label(RichText::new(Command::AddService.icon()).color(colors(ui).decorator));
                let label = ui.add(egui::Label::new(RichText::new(title).strong()).truncate());
                label.on_hover_text(meta.map_or(&service.script, |meta| &meta.help));
            });
        });
    });
    change
}

fn fields(ui: &mut Ui, marks: Marks, service: &mut Node) {
    inputs::params(ui, marks, service);
    marks.around(ui, &["every"], |ui| {
        let help = "Seconds between its updates; with none, it is updated in every tick";
        form::exact_number(ui, "Every", help, &mut service.every);
    });
    marks.around(ui, &["disabled"], |ui| {
        form::flag(ui, &mut service.disabled, "Switched off", "Leave this service out")
    });
}
