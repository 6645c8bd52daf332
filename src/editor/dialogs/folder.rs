//! Asking for a path.

use std::path::{Path, PathBuf};

use eframe::egui::Ui;

use super::{Dialog, buttons, main_field};
use crate::editor::job::Job;
use crate::editor::request::AfterSaving;
use crate::editor::studio::Studio;

/// The path can always be typed: on some desktops the system's dialog never appears.
pub(super) struct PathField {
    path: String,
    pub error: String,
    browsing: Job<Option<PathBuf>>,
    browse: fn(rfd::FileDialog) -> Option<PathBuf>,
}

pub(super) enum FolderAnswer {
    Waiting,
    Cancelled,
    Chosen(PathBuf),
}

impl PathField {
    pub fn folder(path: &Path) -> Self {
        Self {
            path: path.display().to_string(),
            error: String::new(),
            browsing: Job::default(),
            browse: rfd::FileDialog::pick_folder,
        }
    }

    pub fn file(path: &Path, is_new: bool) -> Self {
        Self {
            browse: if is_new { rfd::FileDialog::save_file } else { rfd::FileDialog::pick_file },
            ..Self::folder(path)
        }
    }

    /// `between` stands above the buttons.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        root: &Path,
        [label, verb]: [&str; 2],
        between: impl FnOnce(&mut Ui),
    ) -> FolderAnswer {
        let entered = main_field(ui, label, &mut self.path);
        between(ui);
        let mut pressed =
            buttons(ui, &self.error, &[verb, "Browse…", "Cancel"]).or(entered.then_some(verb));
        match self.browsing.take() {
            Some(Some(picked)) => (self.path, pressed) = (picked.display().to_string(), Some(verb)),
            Some(None) => "Nothing was picked. You can also type or paste the path."
                .clone_into(&mut self.error),
            None => {}
        }
        match pressed {
            None => FolderAnswer::Waiting,
            Some("Cancel") => FolderAnswer::Cancelled,
            Some("Browse…") => {
                let dialog = rfd::FileDialog::new().set_title(label).set_directory(root);
                let browse = self.browse;
                self.browsing = Job::start(ui.ctx(), move || browse(dialog));
                FolderAnswer::Waiting
            }
            // A path copied from a file manager may come in quotes.
            Some(_) => FolderAnswer::Chosen(root.join(self.path.trim().trim_matches('"'))),
        }
    }
}

pub struct OpenProject(PathField);

impl OpenProject {
    pub fn new(studio: &Studio) -> Self {
        Self(PathField::folder(&studio.workspace.saved.root))
    }
}

impl Dialog for OpenProject {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Open a project");
        match self.0.show(
            ui,
            &studio.workspace.saved.root,
            ["The project's folder", "Open"],
            |_| {},
        ) {
            FolderAnswer::Chosen(folder) if folder.is_dir() => {
                studio.after_saving(AfterSaving::Open(folder))
            }
            FolderAnswer::Chosen(folder) => {
                self.0.error = format!("{}: there is no such folder", folder.display());
                return false;
            }
            FolderAnswer::Waiting => return false,
            FolderAnswer::Cancelled => {}
        }
        true
    }
}
