//! Every problem in a project. The command line prints them; the editor shows them as you edit.

mod blackboard;
mod days;
mod dialogue;
mod flow;
mod graph;
mod index;
mod journals;
mod names;
mod nodes;
mod review;
mod scenes;
mod scripts;
mod states;
mod story;
mod stuck;
mod variants;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use graph::Graph;
use index::{Index, Survey, Usage};
use names::Likeness;
pub use review::Review;
pub use stuck::Stuck;

use super::arguments::Types;
use super::{Infos, Project, Uses, title_of_outline};
use crate::Bundle;
use crate::analysis::{Facts, LuaText};
use crate::runtime::verify::subtree_of;
use crate::scene::{DIALOGUE_TREE, Scene};
use crate::tree::{FileId, FileKind, Hints, Meta, Problem, Tree};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checked {
    /// By file, then by line.
    pub problems: Vec<Problem>,
    /// The problems that a variant only shares with its base. They are the variant's, with the base's path and line.
    pub inherited: Vec<Problem>,
    /// What each script says of itself.
    pub scripts: Arc<Infos>,
    /// Every blackboard key that is declared or written somewhere.
    pub keys: Arc<[String]>,
    /// Every event that is named somewhere.
    pub events: Arc<[String]>,
    pub story: Arc<story::StoryNames>,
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

/// What a survey of a file's names looks at.
#[derive(Clone, Copy)]
struct SurveySubject<'a> {
    project: &'a Project,
    infos: &'a Infos,
    /// Of the project's own scripts, and of the built-in ones that it uses.
    facts: &'a BTreeMap<String, Arc<Facts>>,
}

/// A file that has names in it.
#[derive(Clone, Copy)]
enum Part<'a> {
    Tree(&'a Tree),
    Script(&'a str, &'a Arc<Facts>),
    Scene(&'a Scene),
}

impl<'a> SurveySubject<'a> {
    fn part(&self, file: &FileId) -> Option<Part<'a>> {
        let name = &file.name;
        Some(match file.kind {
            FileKind::Tree if name != DIALOGUE_TREE || self.project.files.contains_key(file) => {
                Part::Tree(self.project.tree(name)?)
            }
            FileKind::Script => Part::Script(self.project.script(name)?, self.facts.get(name)?),
            FileKind::Scene => Part::Scene(self.project.scene(name)?),
            _ => return None,
        })
    }

    fn is_own(&self, file: &FileId) -> bool {
        self.project.files[file].path.is_some()
    }
}

/// What each check looks at.
struct CheckSubject<'a> {
    project: &'a Project,
    /// Every readable tree, whole, with the outlines of conversations; and every readable script.
    bundle: &'a Bundle,
    infos: &'a Infos,
    facts: &'a BTreeMap<String, Arc<Facts>>,
    graph: &'a Graph,
    index: &'a Index,
    /// Of the trees that are being checked.
    types: Types<'a>,
    hints: Hints,
    likeness: Likeness,
}

impl<'a> CheckSubject<'a> {
    fn as_surveyed(&self) -> SurveySubject<'a> {
        SurveySubject { project: self.project, infos: self.infos, facts: self.facts }
    }
}

/// Notes how the file uses others.
fn survey_structure(subject: &SurveySubject, file: &FileId, part: Part, survey: &mut Survey) {
    match part {
        Part::Scene(scene) => {
            let trees = scene.files().into_iter().filter(|file| file.kind == FileKind::Tree);
            survey.add_all(Usage::AgentsTree, trees.map(|tree| tree.name));
            for text in scene.expressions() {
                let requires = LuaText::Expression(text).requires();
                let modules = requires.names().map(|(name, _)| subject.project.module(name).name);
                survey.add_all(Usage::Module, modules);
            }
        }
        Part::Script(_, facts) => {
            let modules = facts.requires.names().map(|(name, _)| subject.project.module(name).name);
            survey.add_all(Usage::Module, modules);
        }
        Part::Tree(tree) => {
            survey.add_all(Usage::Argument, tree.args.keys());
            for node in tree.live_nodes() {
                let given = node.params.keys().map(|name| format!("{}\n{name}", node.script));
                survey.add_all(Usage::Parameter, given);
                if title_of_outline(file).is_none() {
                    survey.add(Usage::NodeScript, &node.script);
                    survey.add_all(Usage::Subtree, subtree_of(node));
                    survey.add_all(
                        Usage::TestsOwnQuest,
                        journals::own_quest_tested(node).map(|_| ""),
                    );
                }
            }
        }
    }
}

/// Runs each script's top level, so call it under [`supervise`](super::supervise).
pub fn check(project: &Project) -> Checked {
    Review::default().check(&Arc::new(project.clone()))
}
