//! Blackboard keys that are read or added to, but never declared or given a value: usually a slip of the keyboard.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::CheckSubject;
use crate::analysis::{Access, Facts, LuaText};
use crate::scene::Scene;
use crate::tree::{FileId, FileKind, Node, Problem, Type, did_you_mean, placeholders};

/// Each `Problem` here only marks a place, and gets its message at the end.
#[derive(Default)]
struct KeySurvey {
    known: BTreeSet<String>,
    /// The keys that are given a value which is worked out from their own.
    added_to: BTreeMap<String, Problem>,
    reads: Vec<(String, Problem)>,
}

/// Returns the keys that are declared or written.
pub fn check(subject: &CheckSubject, problems: &mut Vec<Problem>) -> Vec<String> {
    let CheckSubject { project, bundle, .. } = subject;
    let mut survey = KeySurvey::default();
    for (name, facts) in &subject.facts {
        survey.add_script(name, facts);
    }
    for name in project.names(FileKind::Scene) {
        if let Some(scene) = project.scene(name) {
            survey.add_scene(name, scene);
        }
    }
    for (name, tree) in &bundle.trees {
        survey.known.extend(tree.blackboard.keys().cloned());
        for node in tree.live_nodes() {
            survey.add_node(subject, name, node);
        }
    }

    // A script that does not compile may write any key that it spells.
    let broken = subject.facts.iter().filter(|(_, facts)| !facts.is_parsed);
    let spelled = broken.flat_map(|(name, _)| LuaText::Script(&bundle.scripts[name]).occurrences());
    let doubtful = BTreeSet::from_iter(spelled.map(|name| name.text));
    let KeySurvey { mut known, mut added_to, reads } = survey;
    added_to.retain(|key, _| !known.contains(key));
    for (key, place) in added_to.iter().filter(|(key, _)| !doubtful.contains(*key)) {
        let message = format!(
            "blackboard key \"{key}\" is only ever added to; declare it, with the number that it starts from{}",
            did_you_mean(key, &known)
        );
        problems.push(Problem { message, ..place.clone() });
    }
    known.extend(added_to.into_keys());
    for (key, place) in reads {
        if !known.contains(&key) && !doubtful.contains(&key) {
            let message = format!(
                "blackboard key \"{key}\" is read, but never declared or written{}",
                did_you_mean(&key, &known)
            );
            problems.push(Problem { message, ..place });
        }
    }
    known.into_iter().collect()
}

/// Whether the expression reckons with the key, and has no value for when that is not set.
fn adds_to(expression: &str, key: &str) -> bool {
    let facts = LuaText::Expression(expression).facts();
    let mut reads = facts.bb.reads().filter(|read| read.name() == Some(key)).peekable();
    reads.peek().is_some() && reads.all(|read| read.access == Access::Reckon)
}

impl KeySurvey {
    fn add_script(&mut self, name: &str, facts: &Facts) {
        let place = |line: u32| Problem::warning(&FileId::script(name), "").at_line(line);
        let mut seen = BTreeSet::new();
        // By key and line: whether every read there is part of a sum.
        let mut is_reckoned = HashMap::new();
        for read in facts.bb.reads() {
            let Some(key) = read.name() else { continue };
            *is_reckoned.entry((key, read.line)).or_insert(true) &= read.access == Access::Reckon;
            if seen.insert(key) {
                self.reads.push((key.to_owned(), place(read.line)));
            }
        }
        for write in facts.bb.writes() {
            let Some(key) = write.name() else { continue };
            if is_reckoned.get(&(key, write.line)) == Some(&true) {
                self.added_to.insert(key.to_owned(), place(write.line));
            } else {
                self.known.insert(key.to_owned());
            }
        }
    }

    fn add_scene(&mut self, name: &str, scene: &Scene) {
        let surprises = scene.surprises.iter().filter(|surprise| !surprise.to.is_empty());
        let set_by_surprises = surprises.filter_map(|surprise| surprise.set.as_ref());
        for values in scene.all_agents().map(|agent| &agent.bb).chain(set_by_surprises) {
            self.known.extend(values.keys().cloned());
        }
        for text in scene.expressions() {
            for key in LuaText::Expression(text).facts().bb.names_read() {
                self.reads.push((key.to_owned(), Problem::warning(&FileId::scene(name), "")));
            }
        }
    }

    fn add_node(&mut self, subject: &CheckSubject, tree: &str, node: &Node) {
        let place = || Problem::warning(&FileId::tree(tree), "").at_node(node);
        self.known.extend(node.written_key().map(str::to_owned));
        if let Some(meta) = subject.infos.get(&node.script).map(|info| &info.meta) {
            for param in meta.params().iter().filter(|param| param.of == Type::Key) {
                let given = node
                    .params
                    .get(&param.name)
                    .map_or(Some(&param.default), |value| value.as_plain());
                let Some(key) = given.and_then(|key| key.as_str()) else { continue };
                let mut expressions = node.params.values().filter_map(|value| value.as_expr());
                if meta.adds_to == param.name || expressions.any(|text| adds_to(text, key)) {
                    self.added_to.insert(key.to_owned(), place());
                } else {
                    self.known.insert(key.to_owned());
                }
            }
        }
        for text in subject.project.texts_of(subject.infos, tree, node) {
            for path in placeholders(&text.source) {
                let key = path.strip_prefix("bb.").unwrap_or(path);
                // Braces round anything but a plain name are left as they are when the text is shown.
                if key.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
                    self.reads.push((key.to_owned(), place()));
                }
            }
        }
        for (_, text) in node.expressions() {
            for key in LuaText::Expression(text).facts().bb.names_read() {
                self.reads.push((key.to_owned(), place()));
            }
        }
    }
}
