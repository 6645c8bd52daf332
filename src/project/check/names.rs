//! Slips in the names of events, and names in an expression that mean nothing.

use std::collections::BTreeSet;

use super::Subject;
use crate::analysis;
use crate::analysis::lexer;
use crate::analysis::lexer::Class;
use crate::api;
use crate::tree::{FileId, FileKind, Problem, Type, did_you_mean};

const LUA_NAMES: &str = "_ENV _VERSION assert coroutine error getmetatable ipairs math next pairs pcall print rawequal rawget \
    rawlen rawset require select setmetatable string table tonumber tostring type utf8 xpcall";

/// Returns the events that scenes send, that nodes name, and that the world raises.
pub fn check(subject: &Subject, problems: &mut Vec<Problem>) -> Vec<String> {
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
    for node in trees.values().flat_map(|tree| tree.nodes()) {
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
            || subject.bundle.scripts.values().any(|source| source.contains(event))
    };
    let own = api::entries().iter().filter(|entry| entry.owner.is_empty()).map(|entry| entry.name);
    let known: BTreeSet<&str> = own.chain(LUA_NAMES.split_whitespace()).collect();

    for (name, node) in
        trees.iter().flat_map(|(name, tree)| tree.live_nodes().map(move |node| (name, node)))
    {
        let mut warn =
            |message| problems.push(Problem::warning(&FileId::tree(name), message).at_node(node));
        for (field, text) in node.expressions() {
            for event in
                analysis::first_arguments(text, "heard").iter().filter_map(lexer::Token::unquoted)
            {
                let hint = did_you_mean(event, &events);
                if !hint.is_empty() && !is_sent(event) {
                    warn(format!("nothing here sends the event \"{event}\"{hint}"));
                }
            }
            for word in free_names(text).into_iter().filter(|word| !known.contains(word)) {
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

/// The globals that an expression reads; none if it has a function, whose locals would be among them.
fn free_names(expression: &str) -> Vec<&str> {
    let code = lexer::tokens(expression);
    let text = |at: usize| code.get(at).map_or("", |token| token.text);
    let is_free = |at: &usize| {
        code[*at].class == Class::Name
            && !matches!(text(at.wrapping_sub(1)), "." | ":")
            && text(at + 1) != "="
    };
    let has_function = code.iter().any(|token| token.text == "function");
    (0..code.len()).filter(|_| !has_function).filter(is_free).map(text).collect()
}
