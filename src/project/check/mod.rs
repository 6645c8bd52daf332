//! Every problem in a project. The command line prints them; the editor shows them as you edit.

mod blackboard;
mod days;
mod dialogue;
mod flow;
mod journals;
mod names;
mod nodes;
mod scenes;
mod scripts;
mod states;
mod story;
mod stuck;
mod variants;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use stuck::Stuck;

use super::arguments::Types;
use super::{Content, Infos, Project, Uses};
use crate::Bundle;
use crate::analysis::{Facts, LuaText};
use crate::runtime::tooling::Compilations;
use crate::runtime::tooling::file_fault;
use crate::runtime::{probe, verify};
use crate::tree::json::line_of;
use crate::tree::{FileId, FileKind, Hints, Meta, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checked {
    /// By file, then by line.
    pub problems: Vec<Problem>,
    /// The problems that a variant only shares with its base. They are the variant's, with the base's path and line.
    pub inherited: Vec<Problem>,
    /// What each script says of itself.
    pub scripts: Infos,
    /// Every blackboard key that is declared or written somewhere.
    pub keys: Vec<String>,
    /// Every event that is named somewhere.
    pub events: Vec<String>,
    pub story: story::StoryNames,
    pub dialogue: Arc<crate::yarn::Program>,
}

impl Checked {
    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.is_error())
    }

    pub fn errors_in<'a>(&'a self, uses: &'a Uses) -> impl Iterator<Item = &'a Problem> {
        // A problem of "*" has kept the check from looking at any file.
        let is_relevant = |problem: &&Problem| {
            problem.is_error() && (uses.0.contains(&problem.file) || problem.file.name == "*")
        };
        let mut seen = HashSet::new();
        self.with_inherited()
            .filter(is_relevant)
            .filter(move |problem| seen.insert(problem.to_string()))
    }

    /// Every problem of every file, even one that is reported only for a base.
    pub fn with_inherited(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().chain(&self.inherited)
    }

    pub fn meta(&self, script: &str) -> Option<&Meta> {
        self.scripts.get(script).map(|info| &info.meta)
    }
}

/// What each check looks at.
struct CheckSubject<'a> {
    project: &'a Project,
    /// Every readable tree, whole, and every readable script.
    bundle: Bundle,
    infos: &'a Infos,
    types: Types<'a>,
    /// Of the project's own scripts, and of the built-in ones that it uses.
    facts: BTreeMap<String, Arc<Facts>>,
    hints: Hints,
}

/// Runs each script's top level, so call it under [`supervise`](super::supervise).
pub fn check(project: &Project) -> Checked {
    let mut problems: Vec<Problem> =
        project.files.values().filter_map(|file| file.content.clone().err()).collect();
    let mut bundle = Bundle::default();
    for id in project.files.keys() {
        match project.content(id) {
            _ if let Some(tree) = project.tree_in(id) => {
                bundle.trees.insert(id.name.clone(), tree.clone());
            }
            Some(Content::Script(source)) if id.kind == FileKind::Playtest => problems.extend(
                file_fault(&id.name, source)
                    .map(|fault| Problem::error(id, fault.message).at_line(fault.line)),
            ),
            Some(Content::Script(source)) => {
                drop(bundle.scripts.insert(id.name.clone(), source.clone()))
            }
            _ => {}
        }
    }
    let compilations = Compilations::of_tools();
    let verified = probe::probe(&bundle.scripts, &compilations, |_| true).and_then(|infos| {
        Ok((
            verify::verify(&bundle, &infos, &compilations, |file| {
                project.files.contains_key(file)
            })?,
            infos,
        ))
    });
    let (fatal, infos) = verified.unwrap_or_else(|error| {
        (
            vec![Problem::error(&FileId::script("*"), format!("Lua could not start: {error}"))],
            Infos::new(),
        )
    });
    problems.extend(fatal);

    let facts = facts_of_scripts(project, &bundle);
    let mut subject = CheckSubject {
        project,
        bundle,
        infos: &infos,
        types: Types::new(project, &infos),
        facts,
        hints: Hints::default(),
    };
    problems.extend(project.unportable_names());
    variants::check(project, &mut problems);
    scripts::check(&subject, &mut problems);
    flow::check(&subject, &mut problems);
    days::check(&subject, &mut problems);
    states::check(&subject, &mut problems);
    journals::check(&subject, &mut problems);
    problems.extend(project.language_problems(subject.infos));
    // The checks from here on see what conversations test, set and run.
    let outlines = Uses(project.all_outlines().collect());
    subject.bundle = project.with_outlines(subject.bundle, &outlines);
    nodes::check(&subject, &mut problems);
    dialogue::check(&subject, &mut problems);
    scenes::check(&subject, &mut problems);
    let keys = blackboard::check(&subject, &mut problems);
    let story = story::check(&subject, &mut problems);
    let events = names::check(&subject, &mut problems);

    problems = problems.into_iter().filter_map(dialogue::moved_into_yarn).collect();
    for problem in &mut problems {
        problem.path = project.shown_path(&problem.file);
    }
    problems.extend(project.unfollowed.iter().cloned());
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    find_lines(project, &mut problems);
    let inherited = variants::take_inherited(project, &mut problems);
    problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    Checked {
        problems,
        inherited,
        scripts: infos,
        keys,
        events,
        story,
        dialogue: project.dialogue().clone(),
    }
}

/// The built-in scripts that nothing uses are left out, since parsing them all would take a good part of a check.
fn facts_of_scripts(project: &Project, bundle: &Bundle) -> BTreeMap<String, Arc<Facts>> {
    let is_own = |name: &&str| project.files[&FileId::script(*name)].path.is_some();
    let own = project.names(FileKind::Script).filter(is_own);
    let scripts = own.chain(verify::node_scripts(bundle)).map(FileId::script);
    let used = project.uses(scripts.chain(project.all_outlines()));
    let mut facts = BTreeMap::new();
    for file in used.0 {
        if let Some(source) =
            bundle.scripts.get(&file.name).filter(|_| file.kind == FileKind::Script)
        {
            facts.insert(file.name, LuaText::Script(source).facts());
        }
    }
    facts
}

/// Gives problems of nodes their lines in the saved file. Each takes a reading of it, so only so many get one.
fn find_lines(project: &Project, problems: &mut [Problem]) {
    const MOST: usize = 50;
    for problem in problems
        .iter_mut()
        .filter(|problem| problem.file.kind == FileKind::Tree && problem.node.is_some())
        .take(MOST)
    {
        let line = || {
            let (id, _) = problem.node.as_ref()?;
            let path = match project.variant(&problem.file.name) {
                Some(variant) => variant.path_to(id)?,
                None => project.tree(&problem.file.name)?.path_to(id)?,
            };
            line_of(
                Some(&*project.files[&problem.file].text).filter(|text| !text.is_empty())?,
                &path,
            )
        };
        problem.line = problem.line.or_else(line);
    }
}
