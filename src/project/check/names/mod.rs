//! Slips in the names that scripts and expressions spell out.

mod choices;
mod events;
mod likeness;
mod members;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::CheckSubject;
use crate::analysis::spellings::Spelt;
use crate::analysis::{Facts, LUA_GLOBALS, LuaText};
use crate::api;
use crate::tree::{FileId, FileKind, Problem, did_you_mean};
use likeness::Likeness;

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

fn sources(subject: &CheckSubject) -> Vec<Source> {
    let project = subject.project;
    let mut sources = Vec::new();
    for (name, facts) in &subject.facts {
        let file = FileId::script(name);
        if project.files[&file].path.is_some() {
            sources.push(Source { facts: facts.clone(), place: Problem::warning(&file, "") });
        }
    }
    let mut add =
        |lua, place| sources.push(Source { facts: LuaText::Expression(lua).facts(), place });
    for (name, tree) in &subject.bundle.trees {
        for node in tree.live_nodes() {
            for (_, lua) in node.expressions() {
                add(lua, Problem::warning(&FileId::tree(name), "").at_node(node));
            }
        }
    }
    for name in project.names(FileKind::Scene) {
        for lua in project.scene(name).into_iter().flat_map(|scene| scene.expressions()) {
            add(lua, Problem::warning(&FileId::scene(name), ""));
        }
    }
    sources
}

/// Returns the events that scenes and scripts send, that nodes name, and that the world raises.
pub fn check(subject: &CheckSubject, problems: &mut Vec<Problem>) -> Vec<String> {
    let sources = sources(subject);
    let likeness = Likeness::default();
    members::check(subject, &sources, &likeness, problems);
    choices::check(subject, &sources, problems);
    let events = events::check(subject, &sources, &likeness, problems);
    bare_words(subject, &events, problems);
    events.into_iter().collect()
}

/// Names in a node's expression that mean nothing.
fn bare_words(subject: &CheckSubject, events: &BTreeSet<String>, problems: &mut Vec<Problem>) {
    let own = api::entries().iter().filter(|entry| entry.owner.is_empty()).map(|entry| entry.name);
    let known: BTreeSet<&str> = own.chain(LUA_GLOBALS).collect();
    for (name, tree) in &subject.bundle.trees {
        for node in tree.live_nodes() {
            for (field, text) in node.expressions() {
                let facts = LuaText::Expression(text).facts();
                for word in facts.globals.iter().filter(|word| !known.contains(word.as_str())) {
                    let hint = match events.contains(word) {
                        true => format!("; for the event, write heard(\"{word}\")"),
                        false => Some(did_you_mean(word, &known))
                            .filter(|hint| !hint.is_empty())
                            .unwrap_or(format!("; write bb.{word}, or \"{word}\" for text")),
                    };
                    let message = format!("in {field}, {word} is always nil{hint}");
                    problems.push(Problem::warning(&FileId::tree(name), message).at_node(node));
                }
            }
        }
    }
}
