//! Writing every text to a sheet for translators, and taking one back in.

use eframe::egui::Ui;

use super::folder::{FolderAnswer, PathField};
use super::{Dialog, buttons, main_field};
use crate::editor::studio::Studio;
use crate::tree::FileKind;

pub struct Translations {
    language: String,
    error: String,
    /// Set once the designer has asked to take a sheet in.
    returned: Option<PathField>,
}

impl Translations {
    pub fn new(studio: &Studio) -> Self {
        let language =
            studio.workspace.saved.names(FileKind::Language).next().unwrap_or_default().to_owned();
        Self { language, error: String::new(), returned: None }
    }

    fn update(
        &self,
        studio: &mut Studio,
        returned: Option<&std::path::Path>,
    ) -> Result<(), String> {
        if !studio.save_all() {
            return Err(
                "Your edits could not be saved, so their texts would be missing.".to_owned()
            );
        }
        let checked = studio.workspace.checked.clone();
        let progress = studio.workspace.on_disk(|project| {
            project.update_language(&checked.scripts, self.language.trim(), returned)
        })?;
        studio.tell(Ok(format!("{progress}.")));
        Ok(())
    }
}

impl Dialog for Translations {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Translations");
        if let Some(mut field) = self.returned.take() {
            match field.show(
                ui,
                &studio.workspace.saved.root,
                ["The sheet that has come back", "Take it in"],
                |_| {},
            ) {
                FolderAnswer::Cancelled => return true,
                FolderAnswer::Chosen(path) => match self.update(studio, Some(&path)) {
                    Ok(()) => return true,
                    Err(cause) => field.error = cause,
                },
                FolderAnswer::Waiting => {}
            }
            self.returned = Some(field);
            return false;
        }
        let entered = main_field(ui, "The language, such as fr", &mut self.language);
        ui.weak("Its sheet in assets/languages gets every text of the project, and keeps the translations that it has. Your edits are saved first.");
        match buttons(ui, &self.error, &["Write the sheet", "Take one back in…", "Cancel"])
            .or(entered.then_some("Write the sheet"))
        {
            Some("Write the sheet") => {
                return self.update(studio, None).map_err(|cause| self.error = cause).is_ok();
            }
            Some("Cancel") => return true,
            Some(_) => self.returned = Some(PathField::file("".as_ref(), false)),
            None => {}
        }
        false
    }
}
