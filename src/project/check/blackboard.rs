//! Blackboard keys that are read or added to, but never declared or given a value: usually a slip of the keyboard.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::analysis;
use crate::analysis::lexer;
use crate::tree::{FileId, FileKind, Problem, Type, did_you_mean, placeholders};

/// Whether the Lua reckons with the key, and has no value for when that is not set.
fn adds_to(source: &str, key: &str) -> bool {
    let code = lexer::tokens(source);
    let has = |words: &[&str]| code.iter().any(|token| words.contains(&token.text));
    has(&["+", "-", "*", "/"])
        && !has(&["or", "if"])
        && analysis::facts(source).bb_reads.iter().any(|(read, _)| read == key)
}

/// Returns the keys that are declared or written.
pub fn check(subject: &Subject, problems: &mut Vec<Problem>) -> Vec<String> {
    let Subject { project, bundle, .. } = subject;
    let mut known = BTreeSet::new();
    // The keys that are given a value which is worked out from their own, each with where that happens.
    let mut grown = BTreeMap::new();
    for (name, facts) in &subject.facts {
        let reads = BTreeSet::from_iter(&facts.bb_reads);
        let lines = Vec::from_iter(bundle.scripts[name].lines());
        for write @ (key, line) in &facts.bb_writes {
            if reads.contains(write)
                && lines.get(*line as usize - 1).is_some_and(|text| adds_to(text, key))
            {
                grown.insert(
                    key.clone(),
                    Problem::warning(&FileId::script(name), "").at_line(*line),
                );
            } else {
                known.insert(key.clone());
            }
        }
    }
    let mut reads = Vec::new();
    for (name, scene) in
        project.names(FileKind::Scene).filter_map(|name| Some((name, project.scene(name)?)))
    {
        let surprises = scene
            .surprises
            .iter()
            .filter(|one| !one.to.is_empty())
            .filter_map(|one| one.set.as_ref());
        known.extend(
            scene
                .all_agents()
                .map(|agent| &agent.bb)
                .chain(surprises)
                .flat_map(|values| values.keys().cloned()),
        );
        let read = scene
            .rules
            .iter()
            .filter_map(|rule| rule.lua())
            .flat_map(|text| analysis::facts(text).bb_reads);
        reads.extend(read.map(|(key, _)| (key, Problem::warning(&FileId::scene(name), ""))));
    }
    for (name, tree) in &bundle.trees {
        known.extend(tree.blackboard.keys().cloned());
        for node in tree.live_nodes() {
            let params = subject.infos.get(&node.script).map_or(&[][..], |info| info.meta.params());
            for param in params.iter().filter(|param| param.of == Type::Key) {
                let key = node
                    .params
                    .get(&param.name)
                    .map_or(Some(&param.default), |value| value.as_plain());
                let Some(key) = key.and_then(|key| key.as_str()) else { continue };
                if node.script == "std/add"
                    || node
                        .params
                        .values()
                        .filter_map(|value| value.as_expr())
                        .any(|text| adds_to(text, key))
                {
                    grown.insert(
                        key.to_owned(),
                        Problem::warning(&FileId::tree(name), "").at_node(node),
                    );
                } else {
                    known.insert(key.to_owned());
                }
            }
            for text in project.texts_of(subject.infos, name, node) {
                // Braces round anything but a plain name are left as they are when the text is shown.
                let keys =
                    placeholders(&text.source).map(|key| key.strip_prefix("bb.").unwrap_or(key));
                let keys = keys.filter(|key| {
                    key.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
                });
                reads.extend(keys.map(|key| {
                    (key.to_owned(), Problem::warning(&FileId::tree(name), "").at_node(node))
                }));
            }
            for (_, text) in node.expressions().into_iter().filter(|(_, text)| text.contains("bb"))
            {
                let place = Problem::warning(&FileId::tree(name), "").at_node(node);
                reads.extend(
                    analysis::facts(text).bb_reads.into_iter().map(|(key, _)| (key, place.clone())),
                );
            }
        }
    }
    for (name, facts) in &subject.facts {
        let mut seen = BTreeSet::new();
        for (key, line) in facts.bb_reads.iter().filter(|(key, _)| seen.insert(key)) {
            reads.push((key.clone(), Problem::warning(&FileId::script(name), "").at_line(*line)));
        }
    }
    grown.retain(|key, _| !known.contains(key));
    for (key, place) in &grown {
        let message = format!(
            "blackboard key \"{key}\" is only ever added to; declare it, with the number that it starts from{}",
            did_you_mean(key, &known)
        );
        problems.push(Problem { message, ..place.clone() });
    }
    known.extend(grown.into_keys());
    for (key, place) in reads.into_iter().filter(|(key, _)| !known.contains(key)) {
        let message = format!(
            "blackboard key \"{key}\" is read, but never declared or written{}",
            did_you_mean(&key, &known)
        );
        problems.push(Problem { message, ..place });
    }
    known.into_iter().collect()
}
