//! Saving a run to a file, and opening one.

use eframe::egui::Ui;

use super::Dialog;
use super::folder::{FolderAnswer, PathField};
use crate::debug::game::is_recording;
use crate::editor::studio::Studio;
use crate::explore::Run;

pub struct RunFileDialog {
    field: PathField,
    saves: bool,
}

impl RunFileDialog {
    pub fn new(studio: &Studio, saves: bool) -> Self {
        let name =
            format!("{}-{}", studio.player.scene.as_deref().unwrap_or("trial"), studio.player.seed);
        let name = if studio.player.game.is_some() {
            "game.jsonl".to_owned()
        } else {
            format!("{name}.run.json")
        };
        let usual = studio.workspace.saved.root.join("runs").join(name);
        Self { field: PathField::file(&usual, saves), saves }
    }
}

impl Dialog for RunFileDialog {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let (heading, verb) =
            if self.saves { ("Save this run", "Save it") } else { ("Open a run", "Open") };
        ui.heading(heading);
        let project = &studio.workspace.saved;
        let about = |ui: &mut Ui| {
            ui.weak("A run holds the seed, the inputs, and the scene's trees and scripts.");
            ui.weak("A game's recording holds its bundle, and all that its brains did.");
        };
        let done = match self.field.show(ui, &project.root, ["The file", verb], about) {
            FolderAnswer::Waiting => return false,
            FolderAnswer::Cancelled => return true,
            FolderAnswer::Chosen(path) if self.saves => {
                let saved = studio
                    .player
                    .run()
                    .map_or_else(|| studio.save_recording(&path), |run| run.save(&path));
                saved.map(|()| studio.tell(Ok(format!("Saved {}.", path.display()))))
            }
            FolderAnswer::Chosen(path) if is_recording(&path) => studio.open_recording(&path),
            FolderAnswer::Chosen(path) => {
                Run::open(&path, project).map(|run| studio.show_run(run, None))
            }
        };
        done.map_err(|cause| self.field.error = cause).is_ok()
    }
}
