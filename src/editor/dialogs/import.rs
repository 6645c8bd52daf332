//! Importing another tool's file.

use eframe::egui::Ui;

use super::folder::{FolderAnswer, PathField};
use super::{Dialog, report};
use crate::editor::job::Job;
use crate::editor::studio::Studio;
use crate::import::{ImportReport, import};
use crate::tree::FileKind;

pub struct ImportFile {
    field: PathField,
    job: Job<Result<ImportReport, String>>,
    report: Option<String>,
}

impl ImportFile {
    pub fn new() -> Self {
        Self { field: PathField::file("".as_ref(), false), job: Job::default(), report: None }
    }
}

impl Dialog for ImportFile {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Import");
        match self.job.take() {
            Some(Ok(done)) => {
                for tree in done.files.iter().filter(|file| file.kind == FileKind::Tree).take(1) {
                    studio.open(tree);
                }
                self.report = Some(done.to_string());
            }
            Some(Err(cause)) => self.field.error = cause,
            None => {}
        }
        if let Some(words) = &self.report {
            ui.set_width(ui.ctx().content_rect().width().min(1000.0) - 80.0);
            return report(ui, words);
        } else if self.job.is_running() {
            ui.spinner();
            return false;
        }
        let project = &studio.workspace.saved;
        let about = |ui: &mut Ui| {
            drop(ui.weak("BehaviorTree.CPP or Groot XML, or the JSON of behavior3, behavior3editor or an XLua node editor. No file is overwritten."))
        };
        match self.field.show(ui, &project.root, ["The file to import", "Import it"], about) {
            FolderAnswer::Cancelled => return true,
            FolderAnswer::Waiting => {}
            FolderAnswer::Chosen(path) => {
                let project = project.clone();
                self.job = Job::start(ui.ctx(), move || import(&project.reread()?, &path));
            }
        }
        false
    }
}
