//! Writing every text to a sheet for translators, and taking one back in.

use std::path::Path;

use eframe::egui::Ui;

use super::folder::{FolderAnswer, PathField};
use super::{Dialog, buttons, main_field, report};
use crate::editor::studio::Studio;
use crate::project::language::{Returned, TranslationProgress};
use crate::tree::FileKind;

pub struct Translations {
    language: String,
    error: String,
    overwrites: bool,
    page: Page,
}

enum Page {
    Language,
    Sending(PathField),
    TakingIn(PathField),
    /// What taking a sheet in has replaced or passed over.
    Report(String),
}

impl Translations {
    pub fn new(studio: &Studio) -> Self {
        let language =
            studio.workspace.saved.names(FileKind::Language).next().unwrap_or_default().to_owned();
        Self { language, error: String::new(), overwrites: false, page: Page::Language }
    }

    fn update(
        &self,
        studio: &mut Studio,
        returned: Option<&Path>,
    ) -> Result<TranslationProgress, String> {
        if !studio.save_all() {
            return Err(
                "Your edits could not be saved, so their texts would be missing.".to_owned()
            );
        }
        let checked = studio.workspace.checked.clone();
        let returned = returned.map(|path| Returned { path, overwrites: self.overwrites });
        let progress = studio.workspace.on_disk(|project| {
            project.update_language(&checked.scripts, self.language.trim(), returned)
        })?;
        studio.tell(Ok(format!("{progress}.")));
        Ok(progress)
    }

    /// Each page gives the next, or none once the dialog is done.
    fn show_language(&mut self, ui: &mut Ui, studio: &mut Studio) -> Option<Page> {
        let entered = main_field(ui, "The language, such as fr", &mut self.language);
        ui.weak("Its sheet in assets/languages gets every text of the project, and keeps the translations that it has. Your edits are saved first.");
        let titles = ["Write the sheet", "Send one out…", "Take one back in…", "Cancel"];
        match buttons(ui, &self.error, &titles).or(entered.then_some("Write the sheet")) {
            Some("Write the sheet") => {
                self.error = self.update(studio, None).err()?;
                Some(Page::Language)
            }
            Some("Send one out…") => {
                let name = format!("{}.xlsx", self.language.trim());
                Some(Page::Sending(PathField::file(&studio.workspace.saved.root.join(name), true)))
            }
            Some("Take one back in…") => {
                Some(Page::TakingIn(PathField::file("".as_ref(), false)))
            }
            Some(_) => None,
            None => Some(Page::Language),
        }
    }

    fn show_sending(&self, ui: &mut Ui, studio: &mut Studio, mut field: PathField) -> Option<Page> {
        let label =
            format!("A copy of {} for the translator, as .xlsx or .csv", self.language.trim());
        match field.show(ui, &studio.workspace.saved.root, [&label, "Write it"], |_| {}) {
            FolderAnswer::Cancelled => return None,
            FolderAnswer::Chosen(path) => {
                let sent = self.update(studio, None).and_then(|_| {
                    studio.workspace.saved.send_language(self.language.trim(), &path)
                });
                match sent {
                    Ok(()) => {
                        studio.tell(Ok(format!("Wrote {}.", path.display())));
                        return None;
                    }
                    Err(cause) => field.error = cause,
                }
            }
            FolderAnswer::Waiting => {}
        }
        Some(Page::Sending(field))
    }

    fn show_taking_in(
        &mut self,
        ui: &mut Ui,
        studio: &mut Studio,
        mut field: PathField,
    ) -> Option<Page> {
        let label = format!("The sheet that has come back for {}", self.language.trim());
        let overwriting = |ui: &mut Ui| {
            ui.checkbox(&mut self.overwrites, "Take its translations even where mine are newer");
        };
        match field.show(ui, &studio.workspace.saved.root, [&label, "Take it in"], overwriting) {
            FolderAnswer::Cancelled => return None,
            FolderAnswer::Chosen(path) => match self.update(studio, Some(&path)) {
                Ok(progress) => {
                    let notes = &progress.taken.as_ref()?.notes;
                    let words = format!("{progress}.\n\n{}", notes.join("\n\n"));
                    return (!notes.is_empty()).then_some(Page::Report(words));
                }
                Err(cause) => field.error = cause,
            },
            FolderAnswer::Waiting => {}
        }
        Some(Page::TakingIn(field))
    }
}

impl Dialog for Translations {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Translations");
        let next = match std::mem::replace(&mut self.page, Page::Language) {
            Page::Language => self.show_language(ui, studio),
            Page::Sending(field) => self.show_sending(ui, studio, field),
            Page::TakingIn(field) => self.show_taking_in(ui, studio, field),
            Page::Report(words) => (!report(ui, &words)).then_some(Page::Report(words)),
        };
        let Some(next) = next else { return true };
        self.page = next;
        false
    }
}
