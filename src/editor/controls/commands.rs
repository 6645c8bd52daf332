//! Commands as buttons and menus.

use eframe::egui::{self, Ui};
use egui_phosphor::regular as icon;

use crate::editor::command::{Command, FileAction, Menu};
use crate::editor::request::{AfterSaving, Request};
use crate::editor::studio::Studio;
use crate::editor::widgets::{described, labelled};
use crate::tree::FileId;

/// The tooltip gives the command's words and shortcut.
fn is_clicked(ui: &mut Ui, command: Command, enabled: bool, button: egui::Button) -> bool {
    let words = command.words();
    let keys = command.keys(ui.ctx());
    let words = if keys.is_empty() { words.to_owned() } else { format!("{words} ({keys})") };
    described(ui.add_enabled(enabled, button), &words).on_disabled_hover_text(&words).clicked()
}

fn icon_of(command: Command) -> egui::Button<'static> {
    egui::Button::new(egui::RichText::new(command.icon()).size(15.0)).frame_when_inactive(false)
}

pub fn button(ui: &mut Ui, studio: &Studio, command: Command, button: egui::Button) {
    if is_clicked(ui, command, studio.can(command), button) {
        studio.request(Request::Run(command));
    }
}

pub fn icon_button(ui: &mut Ui, studio: &Studio, command: Command) {
    button(ui, studio, command, icon_of(command));
}

/// It acts on `file`, even while another kind of document is active.
pub fn file_button(ui: &mut Ui, studio: &Studio, action: FileAction, file: &FileId) {
    let enabled =
        matches!(action, FileAction::Find | FileAction::FindUses) || studio.is_on_disk(file);
    if is_clicked(ui, action.command(), enabled, icon_of(action.command())) {
        studio.request(Request::ActOnFile(action, file.clone()));
    }
}

fn menu_item(ui: &mut Ui, studio: &Studio, command: Command) {
    let button =
        egui::Button::new((command.icon(), command.words())).shortcut_text(command.keys(ui.ctx()));
    if labelled(ui.add_enabled(studio.can(command), button), command.words()).clicked() {
        studio.request(Request::Run(command));
    }
}

pub fn menu(ui: &mut Ui, studio: &Studio, menu: Menu) {
    for command in Command::ALL.iter().filter(|command| command.menu() == menu) {
        menu_item(ui, studio, *command);
        if *command == Command::OpenProject && studio.settings.places.len() > 1 {
            ui.menu_button((icon::CLOCK_COUNTER_CLOCKWISE, "Recent projects"), |ui| {
                recent_projects(ui, studio)
            });
        }
    }
}

pub fn recent_projects(ui: &mut Ui, studio: &Studio) {
    for place in studio.settings.places.clone().into_iter().skip(1) {
        if ui.button(place.root.display().to_string()).clicked() {
            studio.request(Request::AfterSaving(AfterSaving::Open(place.root)));
        }
    }
}
