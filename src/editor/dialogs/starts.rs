//! Keeping the moment in view as a start.

use eframe::egui::{self, Ui};

use super::{Dialog, buttons, main_field};
use crate::GameSave;
use crate::editor::job::Job;
use crate::editor::studio::Studio;
use crate::project::{Content, supervise};
use crate::tree::FileId;

pub struct KeepStart {
    name: String,
    /// The run is played again up to that moment while its name is being typed.
    replay: Job<Result<GameSave, String>>,
    save: Option<GameSave>,
    is_confirmed: bool,
    error: String,
}

impl KeepStart {
    pub fn new(ctx: &egui::Context, studio: &Studio) -> Option<Self> {
        let run = studio.player.run()?;
        let name = format!("{} {}", run.scene, studio.player.snapshot.clock).replace(':', ".");
        let replay = Job::start(ctx, move || {
            let saved = supervise(move || run.save_game().map_err(|error| error.to_string()));
            saved.map_err(|lost| lost.to_string())?
        });
        Some(Self { name, replay, save: None, is_confirmed: false, error: String::new() })
    }

    fn write(&self, studio: &mut Studio, save: GameSave) -> Result<(), String> {
        let file = FileId::start(self.name.trim());
        studio.workspace.saved.ensure_free(&file, None)?;
        studio.workspace.write(&file, Content::Start(save.into()))?;
        studio
            .tell(Ok(format!("Kept {}. The list beside Play begins from it.", file.usual_path())));
        Ok(())
    }
}

impl Dialog for KeepStart {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        match self.replay.take() {
            Some(Ok(save)) => self.save = Some(save),
            Some(Err(cause)) => self.error = cause,
            None => {}
        }
        ui.heading("Keep this moment as a start");
        let is_entered = main_field(ui, "Its name; use / for a folder", &mut self.name);
        ui.weak("A start is a saved game. The preview and playtests can begin from it, also after trees have changed.");
        for value in self.save.iter().flat_map(GameSave::left_out).take(5) {
            ui.label(format!("{value} is not plain data, and is left out."));
        }
        if self.is_confirmed && self.replay.is_running() {
            ui.spinner();
        }
        match buttons(ui, &self.error, &["Keep", "Cancel"]).or(is_entered.then_some("Keep")) {
            Some("Keep") => self.is_confirmed = true,
            Some(_) => return true,
            None => {}
        }
        let Some(save) = self.save.as_ref().filter(|_| self.is_confirmed).cloned() else {
            return false;
        };
        self.is_confirmed = false;
        self.write(studio, save).map_err(|cause| self.error = cause).is_ok()
    }
}
