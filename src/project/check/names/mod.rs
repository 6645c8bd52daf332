//! Slips in the names that scripts and expressions spell out.

mod choices;
mod events;
mod likeness;
mod members;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use super::index::{Survey, Usage};
use super::{CheckSubject, Part, SurveySubject};
use crate::analysis::spellings::Spelt;
use crate::analysis::{Facts, LUA_GLOBALS, LuaText};
use crate::api;
use crate::tree::{FileId, FileKind, Problem, Tree, did_you_mean};
pub use choices::check_scene as check_given_choices;
pub use events::judge as judge_events;
pub use likeness::Likeness;

/// One of the project's own scripts, or an expression of a node or a scene.
struct Source {
    facts: Arc<Facts>,
    /// It only marks the place, and has no message.
    place: Problem,
}

impl Source {
    fn name_if(&self, kind: FileKind) -> Option<&str> {
        (self.place.file.kind == kind).then_some(&self.place.file.name)
    }

    fn script(&self) -> Option<&str> {
        self.name_if(FileKind::Script)
    }

    fn tree(&self) -> Option<&str> {
        self.name_if(FileKind::Tree)
    }

    fn warning(&self, spelt: &Spelt, message: String) -> Problem {
        Problem { message, ..self.place.clone() }.at_line(self.script().map(|_| spelt.line))
    }
}

fn sources(subject: &SurveySubject, file: &FileId, part: Part) -> Vec<Source> {
    let place = || Problem::warning(file, "");
    let of = |lua, place| Source { facts: LuaText::Expression(lua).facts(), place };
    match part {
        Part::Script(_, facts) if subject.is_own(file) => {
            vec![Source { facts: facts.clone(), place: place() }]
        }
        Part::Script(..) => Vec::new(),
        Part::Scene(scene) => scene.expressions().map(|lua| of(lua, place())).collect(),
        Part::Tree(tree) => {
            let mut sources = Vec::new();
            for node in tree.live_nodes() {
                sources.extend(
                    node.expressions().into_iter().map(|(_, lua)| of(lua, place().at_node(node))),
                );
            }
            sources
        }
    }
}

pub fn survey(subject: &SurveySubject, file: &FileId, part: Part, survey: &mut Survey) {
    let sources = sources(subject, file, part);
    events::survey(subject, file, part, &sources, survey);
    for source in sources.iter().filter(|source| source.script().is_some()) {
        survey.add_all(Usage::Defined, &source.facts.spellings.defined);
    }
}

pub fn check(subject: &CheckSubject, file: &FileId, problems: &mut Vec<Problem>) {
    let surveyed = subject.as_surveyed();
    let Some(part) = surveyed.part(file) else { return };
    let sources = sources(&surveyed, file, part);
    members::check(subject, &sources, problems);
    choices::check_comparisons(subject, &sources, problems);
    if let Part::Tree(tree) = part {
        choices::check_tree(&file.name, tree, problems);
        bare_words(subject, &file.name, tree, problems);
    }
}

/// Names in a node's expression that mean nothing.
fn bare_words(subject: &CheckSubject, name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    static KNOWN: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        let own = api::entries().iter().filter(|entry| entry.owner.is_empty());
        own.map(|entry| entry.name).chain(LUA_GLOBALS).collect()
    });
    let known = &*KNOWN;
    for node in tree.live_nodes() {
        for (field, text) in node.expressions() {
            let facts = LuaText::Expression(text).facts();
            for word in facts.globals.iter().filter(|word| !known.contains(word.as_str())) {
                let hint = match events::is_named(subject.index, word) {
                    true => format!("; for the event, write heard(\"{word}\")"),
                    false => Some(did_you_mean(word, known))
                        .filter(|hint| !hint.is_empty())
                        .unwrap_or(format!("; write bb.{word}, or \"{word}\" for text")),
                };
                let message = format!("in {field}, {word} is always nil{hint}");
                problems.push(Problem::warning(&FileId::tree(name), message).at_node(node));
            }
        }
    }
}
