//! What to export and where, and then what the game must provide.

use eframe::egui::{self, Ui};

use super::folder::{FolderAnswer, PathField};
use super::{Dialog, report};
use crate::editor::form;
use crate::editor::job::Job;
use crate::editor::studio::Studio;
use crate::export::{Dialect, ExportError, Exported, Options, Starter, export};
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

fn choose_host(ui: &mut Ui, options: &mut Options) {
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
    let starters =
        [(None, "none"), (Some(Starter::Lua), "in Lua"), (Some(Starter::Csharp), "in C#")];
    form::row(
        ui,
        "Starter host",
        "Code for the game's programmer, with just what the trees need",
        |ui| form::choice(ui, &mut options.starter, &starters),
    );
}

fn choose(ui: &mut Ui, project: &Project, options: &mut Options) {
    let help =
        "Choose the folder of your Godot project. The bundle goes there as pleach/bundle.tres";
    form::flag(ui, &mut options.is_for_godot, "For Godot", help);
    if options.is_for_godot {
        options.lua = false;
        options.lua_version = None;
        options.starter = None;
    } else {
        choose_host(ui, options);
    }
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
    form::flag(
        ui,
        &mut options.host_check,
        "With the host check",
        "A tree that tries in the game what the others need of it",
    );
    let unchosen =
        if options.scenes.is_empty() { "All trees" } else { "The trees of those scenes" };
    pick(ui, project, FileKind::Tree, &mut options.trees, [unchosen, "Trees", "Only"]);
    pick(ui, project, FileKind::Scene, &mut options.scenes, ["No scenes", "Scenes", "With"]);
}

/// The words are the heading while none is chosen, the heading otherwise, and what stands before each name.
fn pick(
    ui: &mut Ui,
    project: &Project,
    kind: FileKind,
    chosen: &mut Vec<String>,
    [none, some, lead]: [&str; 3],
) {
    chosen.retain(|name| project.names(kind).any(|known| known == name));
    let title =
        if chosen.is_empty() { none.to_owned() } else { format!("{some}: {}", chosen.len()) };
    egui::CollapsingHeader::new(title).id_salt(some).show(ui, |ui| {
        egui::ScrollArea::vertical().max_height(160.0).show(ui, |ui| {
            for name in project.names(kind) {
                let mut is_chosen = chosen.iter().any(|own| own == name);
                if ui.checkbox(&mut is_chosen, format!("{lead} {name}")).changed() {
                    chosen.retain(|own| own != name);
                    if is_chosen {
                        chosen.push(name.to_owned());
                    }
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
        let project = &studio.workspace.saved;
        let place = &mut studio.settings.places[0];
        match self.field.show(ui, &project.root, ["The folder", "Write the files"], |ui| {
            choose(ui, project, &mut place.export)
        }) {
            FolderAnswer::Chosen(folder) => {
                place.export_to = Some(folder.clone());
                let project = project.clone();
                let options = place.export.clone();
                self.exporting = Job::start(ui.ctx(), move || {
                    export(
                        &project,
                        &Stuck::default().check_around(project.clone()),
                        &options,
                        &folder,
                    )
                });
            }
            FolderAnswer::Cancelled => return true,
            FolderAnswer::Waiting => {}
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
