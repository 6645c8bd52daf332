//! Writes what a game needs.

mod earlier;
mod godot;
mod host_check;
mod lua_file;
mod needs;
mod patch;
mod starter;
mod survey;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use crate::analysis::dialect::Dialect;
pub use needs::HostNeeds;
#[cfg(feature = "internals")]
pub use needs::NAME_KINDS;
pub use patch::{differs, files_of, patch};
pub use starter::Starter;

use crate::Bundle;
use crate::analysis::dialect;
use crate::project::language::Replacing;
use crate::project::{Batch, Checked, Output, Project, Replaces, Uses};
use crate::runtime::tooling::bytecode_compiler;
use crate::tree::{FileId, FileKind, Problem, did_you_mean, label};

#[derive(Clone, Debug, Default, PartialEq, clap::Args, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Options {
    /// Export only this tree and what it uses; may be given several times
    #[arg(long = "tree", value_name = "NAME")]
    pub trees: Vec<String>,
    /// Also write this scene as NAME.world.json, for a game that uses Pleach's world; may be given several times
    #[arg(long = "scene", value_name = "NAME")]
    pub scenes: Vec<String>,
    /// Also write a starter host with just what the trees need, unless one is there
    #[arg(long, value_name = "LANGUAGE")]
    pub starter: Option<Starter>,
    /// Add the tree host_check, which tries in the game what the trees need of it
    #[arg(long)]
    pub host_check: bool,
    /// Also write bundle.lua, and the runtime pleach.lua
    #[arg(long)]
    pub lua: bool,
    /// The game's version of Lua. Without it, --lua warns of what any version lacks or does otherwise
    #[arg(long, value_name = "VERSION")]
    pub lua_version: Option<Dialect>,
    /// Ship scripts as stripped Lua 5.4 bytecode, in place of their source
    #[arg(long)]
    pub bytecode: bool,
    /// Put the texts in this language of assets/languages
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// The folder is a Godot project, and gets the bundle as a resource.
    #[arg(skip)]
    pub is_for_godot: bool,
}

impl Options {
    /// The versions of Lua that the game may have; none if it runs Pleach's own.
    fn possible_dialects(&self) -> Option<&[Dialect]> {
        match &self.lua_version {
            Some(dialect) => Some(std::slice::from_ref(dialect)),
            None if self.lua && self.bytecode => Some(&[Dialect::Lua54]),
            None if self.lua => Some(&Dialect::ALL),
            None => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExportError {
    #[error("nothing was exported, because of these errors:\n{}", lines(.0))]
    Refused(Vec<Problem>),
    #[error("{0}")]
    Failed(String),
}

fn lines(problems: &[Problem]) -> String {
    problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n")
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exported {
    pub paths: Vec<PathBuf>,
    pub trees: usize,
    pub scripts: usize,
    pub needs: HostNeeds,
    pub warnings: Vec<String>,
}

impl std::fmt::Display for Exported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let paths: Vec<String> = self.paths.iter().map(|path| path.display().to_string()).collect();
        write!(
            f,
            "Wrote {} (trees: {}, scripts: {})\n{}",
            paths.join(", "),
            self.trees,
            self.scripts,
            self.needs
        )
    }
}

/// Writes into `folder` the chosen trees and scenes, or with none chosen all trees, and what they use.
pub fn export(
    project: &Project,
    checked: &Checked,
    options: &Options,
    folder: &Path,
) -> Result<Exported, ExportError> {
    if let Some(older) =
        options.lua_version.filter(|version| options.bytecode && *version != Dialect::Lua54)
    {
        return Err(ExportError::Failed(format!(
            "bytecode is for Lua 5.4, and {} cannot load it",
            older.title()
        )));
    }
    let godot_file = options.is_for_godot.then(|| godot::file_in(folder, options));
    let godot_file = godot_file.transpose().map_err(ExportError::Failed)?;
    let language = options.language.as_ref();
    let translated =
        language.map(|name| project.in_language(&checked.scripts, name, Replacing::All));
    let translated = translated.transpose().map_err(ExportError::Failed)?;
    let earlier = earlier::worlds(project, folder);
    let (uses, scenes) = gather(project, checked, options, &earlier)?;
    let mut bundle = project.bundle(&uses);
    if let Some(translated) = translated {
        bundle.trees = translated.bundle(&uses).trees;
        std::sync::Arc::make_mut(&mut bundle.texts).language = language.cloned();
    }
    let surveyed = project.with_outlines(bundle.clone(), &uses);
    let program = survey::program(project, checked, &surveyed);
    let mut needs = HostNeeds::of(project, &program);
    let mut warnings = Vec::new();
    if let Some(possible) = options.possible_dialects() {
        for mut problem in dialect::warnings(&program, possible) {
            problem.path = project.shown_path(&problem.file);
            warnings.push(problem.to_string());
        }
    }
    warnings.extend(project.language_warnings(
        &checked.scripts,
        &bundle,
        language.map(String::as_str),
    ));
    let trees = bundle.trees.len();
    let scripts = bundle.scripts.len();
    add_digest(&mut bundle, checked);
    let summary = project.summary_of_files(uses.0.iter().cloned());
    bundle.digest.writes = summary.writes();
    bundle.digest.kit = summary.kit_groups();
    // A host puts what is picked up into the kit.
    if let Some(groups) = bundle.digest.kit.as_mut().filter(|_| needs.picks_items_up()) {
        groups.insert("items".to_owned(), true);
    }
    if options.host_check {
        host_check::add(&mut bundle, &needs).map_err(ExportError::Failed)?;
    }
    if options.bytecode {
        compile(&mut bundle).map_err(ExportError::Failed)?;
    }
    let mut files = vec![match godot_file {
        Some(path) => {
            needs.leave_api_out();
            warnings.extend(godot::missing_add_on(folder));
            let text = godot::resource(&path, &bundle);
            (path, text, Replaces::Output(Output::Godot))
        }
        None => (folder.join("bundle.json"), bundle.to_json(), Replaces::Output(Output::Bundle)),
    }];
    // What an earlier export has left in the folder would no longer fit the new bundle.
    if options.lua || Output::Lua.is_at(&folder.join("bundle.lua")) {
        let replaces = Replaces::Output(Output::Lua);
        files.push((folder.join("bundle.lua"), lua_file::bundle(&bundle.to_data()), replaces));
        if options.lua || Output::Lua.is_at(&folder.join("pleach.lua")) {
            files.push((folder.join("pleach.lua"), lua_file::runtime(), replaces));
        }
    }
    // In Godot a scene only chooses trees. The game's own scenes take its place.
    for name in scenes.iter().filter(|_| !options.is_for_godot) {
        let text =
            project.world_file(name).map_err(|problem| ExportError::Refused(vec![problem]))?;
        files.push((earlier::world_path(folder, name), text, Replaces::Output(Output::World)));
    }
    for name in earlier.difference(&scenes) {
        warnings.push(format!(
            "{} is from an earlier export, and may not fit this one, which lacks its scene or that scene's files; \
             export the scene too, or delete the file",
            earlier::world_path(folder, name).display()
        ));
    }
    if let Some(starter) = options.starter {
        let path = folder.join(starter.file_name());
        if path.exists() {
            warnings.push(format!("{} is there already, and was left as it is", path.display()));
        } else {
            files.push((path, starter.write(&needs), Replaces::Nothing));
        }
    }
    let mut batch = Batch::into_folder(&project.root, folder);
    let mut paths = Vec::new();
    for (path, text, replaces) in files {
        batch.write(&path, text, replaces).map_err(ExportError::Failed)?;
        paths.push(path);
    }
    batch.commit(&format!("the export to {}", folder.display())).map_err(ExportError::Failed)?;
    Ok(Exported { paths, trees, scripts, needs, warnings })
}

/// The files to ship, and the scenes among them. These are the chosen scenes, and those `earlier`
/// ones that need no file beyond what was chosen.
fn gather(
    project: &Project,
    checked: &Checked,
    options: &Options,
    earlier: &BTreeSet<String>,
) -> Result<(Uses, BTreeSet<String>), ExportError> {
    let mut chosen = Vec::from_iter(
        options.trees.iter().map(FileId::tree).chain(options.scenes.iter().map(FileId::scene)),
    );
    if let Some(FileId { kind, name }) =
        chosen.iter().find(|file| !project.files.contains_key(file))
    {
        let hint = did_you_mean(name, project.names(*kind));
        return Err(ExportError::Failed(format!("there is no {} \"{name}\"{hint}", kind.word())));
    }
    let is_everything = chosen.is_empty();
    if is_everything {
        chosen.extend(project.names(FileKind::Tree).map(FileId::tree));
        chosen.extend(project.all_outlines());
    }
    let mut uses = project.uses_in_game(chosen);
    if uses.0.is_empty() {
        return Err(ExportError::Failed("the project has no trees to export".to_owned()));
    }
    for scene in earlier.iter().filter(|name| project.scene(name).is_some()) {
        let needed = project.uses_in_game([FileId::scene(scene)]);
        let is_shipped = |file: &FileId| {
            uses.0.contains(file) || !matches!(file.kind, FileKind::Tree | FileKind::Script)
        };
        if is_everything || needed.0.iter().all(is_shipped) {
            uses.0.extend(needed.0);
        }
    }
    // One such require makes every script count as used, whose errors would only hide the cause.
    let mut errors =
        Vec::from_iter(uses.0.iter().flat_map(|file| project.unbounded_requires(file)));
    if errors.is_empty() {
        errors.extend(checked.errors_in(&uses).cloned());
    }
    if !errors.is_empty() {
        return Err(ExportError::Refused(errors));
    }
    let scenes = uses.0.iter().filter(|file| file.kind == FileKind::Scene);
    let scenes = scenes.map(|file| file.name.clone()).collect();
    Ok((uses, scenes))
}

fn add_digest(bundle: &mut Bundle, checked: &Checked) {
    for (name, tree) in &bundle.trees {
        for node in tree.nodes_and_services() {
            let meta = checked.meta(&node.script);
            for param in
                meta.iter().flat_map(|meta| meta.params()).filter(|param| !param.default.is_null())
            {
                bundle
                    .digest
                    .defaults
                    .entry(node.script.clone())
                    .or_default()
                    .insert(param.name.clone(), param.default.clone());
            }
            if node.name.is_empty() {
                bundle
                    .digest
                    .labels
                    .entry(name.clone())
                    .or_default()
                    .insert(node.id.clone(), label(node, meta));
            }
        }
    }
}

fn compile(bundle: &mut Bundle) -> Result<(), String> {
    let to_bytecode = bytecode_compiler().map_err(|error| error.to_string())?;
    for (name, source) in std::mem::take(&mut bundle.scripts) {
        let code =
            to_bytecode(&name, &source).map_err(|fault| format!("{name}: {}", fault.message))?;
        bundle.bytecode.insert(name, code.into());
    }
    Ok(())
}
