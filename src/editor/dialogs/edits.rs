//! What is to become of edits that are not saved.

use std::path::PathBuf;

use eframe::egui::{self, Ui};

use super::{Dialog, buttons};
use crate::editor::controls::file_warnings;
use crate::editor::request::AfterSaving;
use crate::editor::studio::Studio;
use crate::editor::workspace::Leftover;
use crate::tree::FileKind;

fn list(ui: &mut Ui, paths: impl Iterator<Item = String>) {
    egui::ScrollArea::vertical().id_salt("files").max_height(200.0).show(ui, |ui| {
        for path in paths {
            ui.label(path);
        }
    });
}

pub struct UnsavedDialog(pub AfterSaving);

impl Dialog for UnsavedDialog {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Save your edits first?");
        list(ui, studio.workspace.unsaved().map(|file| studio.workspace.saved.shown_path(file)));
        let without = if matches!(self.0, AfterSaving::Export) {
            "Export without them"
        } else {
            "Discard them"
        };
        let pressed = buttons(ui, "", &["Save", without, "Cancel"]);
        if pressed == Some(without) || (pressed == Some("Save") && studio.save_all()) {
            studio.go_on(self.0.clone());
        }
        pressed.is_some()
    }
}

/// It closes once no file is left to choose for.
pub struct WhichVersion;

impl Dialog for WhichVersion {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let workspace = &studio.workspace;
        let files = Vec::from_iter(workspace.unsaved().filter(|file| workspace.conflicts(file)));
        ui.heading("Which version do you want to keep?");
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
            for file in &files {
                file_warnings(ui, studio, file);
            }
        });
        buttons(ui, "", &["Decide later"]).is_some() || files.is_empty()
    }
}

pub struct RecoverElsewhere(pub PathBuf);

impl Dialog for RecoverElsewhere {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Go back to your edits?");
        ui.label(format!("Pleach was ended before the edits in {} were saved.", self.0.display()));
        let entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
        let pressed = buttons(ui, "", &["Open that project", "Not now"])
            .or(entered.then_some("Open that project"));
        if pressed == Some("Open that project") {
            studio.go_on(AfterSaving::Open(self.0.clone()));
        }
        pressed.is_some()
    }
}

/// Closed without an answer, it asks again at the next start.
pub struct Recover(pub Option<Leftover>);

impl Dialog for Recover {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let Some(leftover) = &self.0 else { return true };
        ui.heading("Recover your edits?");
        ui.label("Pleach was ended before these were saved:");
        list(ui, leftover.edits.iter().map(|kept| studio.workspace.saved.shown_path(&kept.file)));
        let entered =
            ui.input(|input| input.key_pressed(egui::Key::Enter)).then_some("Recover them");
        let Some(pressed) =
            buttons(ui, "", &["Recover them", "Discard them", "Ask me next time"]).or(entered)
        else {
            return false;
        };
        match (pressed, self.0.take()) {
            ("Recover them", Some(leftover)) => {
                let files: Vec<_> = leftover.edits.iter().map(|kept| kept.file.clone()).collect();
                studio.workspace.recover(leftover).unwrap_or_else(|cause| studio.tell(Err(cause)));
                // A sheet would be saved, and opened in another program.
                for file in files.iter().rev().filter(|file| file.kind != FileKind::Language) {
                    studio.reveal(file, None, None);
                }
            }
            ("Discard them", Some(leftover)) => leftover.discard(),
            _ => {}
        }
        true
    }
}
