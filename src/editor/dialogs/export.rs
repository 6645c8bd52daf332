//! What to export and where, and then what the game must provide.

use eframe::egui::{self, Ui};

use super::folder::{Answer, PathField};
use super::{Dialog, report};
use crate::editor::form;
use crate::editor::job::Job;
use crate::editor::studio::Studio;
use crate::export::{Dialect, ExportError, Exported, Options, export};
use crate::project::{Project, Stuck};
use crate::tree::FileKind;

pub struct ExportTo {
    field: PathField,
    exporting: Job<Result<Exported, ExportError>>,
    done: Option<String>,
}

impl ExportTo {
    pub fn new(studio: &Studio) -> Self {
        let usual = studio.workspace.saved.root.join("export");
        let field =
            PathField::folder(studio.settings.places[0].export_to.as_ref().unwrap_or(&usual));
        Self { field, exporting: Job::default(), done: None }
    }
}

fn choose(ui: &mut Ui, project: &Project, options: &mut Options) {
    form::flag(
        ui,
        &mut options.lua,
        "For a game that has Lua",
        "Also writes bundle.lua, and the runtime pleach.lua",
    );
    let versions: Vec<_> = [(None, "not chosen")]
        .into_iter()
        .chain(Dialect::ALL.map(|one| (Some(one), one.title())))
        .collect();
    form::row(
        ui,
        "The game's Lua",
        "Warns of what scripts use that it lacks or does otherwise",
        |ui| form::choice(ui, &mut options.lua_version, &versions),
    );
    form::flag(
        ui,
        &mut options.bytecode,
        "Bytecode in place of source",
        "For Lua 5.4 and Rust games, which must allow it",
    );
    options.language.take_if(|chosen| project.names(FileKind::Language).all(|name| name != chosen));
    let languages = project.names(FileKind::Language).map(|name| (Some(name.to_owned()), name));
    let languages = Vec::from_iter([(None, "as written")].into_iter().chain(languages));
    if languages.len() > 1 {
        form::row(ui, "Language", "What the texts are in", |ui| {
            form::choice(ui, &mut options.language, &languages)
        });
    }
    options.trees.retain(|name| project.tree(name).is_some());
    let title = if options.trees.is_empty() {
        "All trees".to_owned()
    } else {
        format!("Trees: {}", options.trees.len())
    };
    egui::CollapsingHeader::new(title).id_salt("trees").show(ui, |ui| {
        egui::ScrollArea::vertical().max_height(160.0).show(ui, |ui| {
            for name in project.names(FileKind::Tree) {
                let mut chosen = options.trees.iter().any(|own| own == name);
                if ui.checkbox(&mut chosen, format!("Only {name}")).changed() {
                    options.trees.retain(|own| own != name);
                    options.trees.extend(chosen.then(|| name.to_owned()));
                }
            }
        });
    });
}

impl Dialog for ExportTo {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Export for a game");
        if let Some(words) = &self.done {
            return report(ui, words);
        }
        let (project, place) = (&studio.workspace.saved, &mut studio.settings.places[0]);
        match self.field.show(ui, &project.root, ["The folder", "Write the files"], |ui| {
            choose(ui, project, &mut place.export)
        }) {
            Answer::Chosen(folder) => {
                place.export_to = Some(folder.clone());
                let (project, options) = (project.clone(), place.export.clone());
                self.exporting = Job::start(ui.ctx(), move || {
                    export(
                        &project,
                        &Stuck::default().check_around(project.clone()),
                        &options,
                        &folder,
                    )
                });
            }
            Answer::Cancelled => return true,
            Answer::Waiting => {}
        }
        match self.exporting.take() {
            Some(Err(cause)) => self.field.error = cause.to_string(),
            Some(Ok(exported)) => {
                let warnings =
                    exported.warnings.iter().map(|warning| format!("Warning: {warning}\n"));
                self.done = Some(warnings.chain([exported.to_string()]).collect());
            }
            None => {}
        }
        false
    }
}
