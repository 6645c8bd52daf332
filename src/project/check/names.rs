//! Slips in the names of events, and names in an expression that mean nothing.

use std::collections::BTreeSet;

use super::CheckSubject;
use crate::analysis::{LUA_GLOBALS, LuaText};
use crate::api;
use crate::tree::{FileId, FileKind, Problem, Type, did_you_mean};

/// Returns the events that scenes send, that nodes name, and that the world raises.
pub fn check(subject: &CheckSubject, problems: &mut Vec<Problem>) -> Vec<String> {
    let project = subject.project;
    let trees = &subject.bundle.trees;
    let scenes = project.names(FileKind::Scene).filter_map(|name| project.scene(name));
    let mut events: BTreeSet<&str> = scenes
        .flat_map(|scene| {
            scene
                .events
                .iter()
                .map(|event| &event.event)
                .chain(scene.surprises.iter().flat_map(|one| &one.event))
        })
        .map(String::as_str)
        .filter(|event| !event.is_empty())
        .collect();
    events.extend(api::events().iter().map(|event| event.name));
    for node in trees.values().flat_map(|tree| tree.nodes_and_services()) {
        let params =
            subject.infos.get(&node.script).into_iter().flat_map(|info| info.meta.params());
        events.extend(
            params
                .filter(|param| param.of == Type::Event)
                .filter_map(|param| node.params.get(&param.name)?.as_plain()?.as_str()),
        );
    }
    let is_sent = |event: &str| {
        events.contains(event)
            || subject
                .facts
                .values()
                .any(|facts| facts.texts.spells(event) || facts.names.contains_key(event))
    };
    let own = api::entries().iter().filter(|entry| entry.owner.is_empty()).map(|entry| entry.name);
    let known: BTreeSet<&str> = own.chain(LUA_GLOBALS).collect();

    for (name, node) in
        trees.iter().flat_map(|(name, tree)| tree.live_nodes().map(move |node| (name, node)))
    {
        let mut warn =
            |message| problems.push(Problem::warning(&FileId::tree(name), message).at_node(node));
        for (field, text) in node.expressions() {
            let facts = LuaText::Expression(text).facts();
            for event in facts.named(api::HEARD) {
                let hint = did_you_mean(event, &events);
                if !hint.is_empty() && !is_sent(event) {
                    warn(format!("nothing here sends the event \"{event}\"{hint}"));
                }
            }
            for word in
                facts.globals.iter().map(String::as_str).filter(|word| !known.contains(word))
            {
                let hint = match events.contains(word) {
                    true => format!("; for the event, write heard(\"{word}\")"),
                    false => Some(did_you_mean(word, &known))
                        .filter(|hint| !hint.is_empty())
                        .unwrap_or(format!("; write bb.{word}, or \"{word}\" for text")),
                };
                warn(format!("in {field}, {word} is always nil{hint}"));
            }
        }
    }
    events.into_iter().map(str::to_owned).collect()
}
