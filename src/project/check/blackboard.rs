//! Blackboard keys that are read or added to, but never declared or given a value: usually a slip of the keyboard.

use std::collections::{BTreeSet, HashMap};

use super::index::{Finding, Index, Survey, Usage};
use super::{Part, SurveySubject};
use crate::analysis::{Access, Facts, LuaText};
use crate::scene::Scene;
use crate::tree::{FileId, Node, Problem, Type, did_you_mean, placeholders};

pub fn survey(subject: &SurveySubject, file: &FileId, part: Part, survey: &mut Survey) {
    let mut keys = KeySurvey(survey);
    match part {
        Part::Script(source, facts) => {
            keys.add_script(&file.name, facts);
            if !facts.is_parsed {
                let spelled = LuaText::Script(source).occurrences().into_iter();
                survey.add_all(Usage::KeySpelled, spelled.map(|name| name.text));
            }
        }
        Part::Scene(scene) => keys.add_scene(&file.name, scene),
        Part::Tree(tree) => {
            keys.0.add_all(Usage::KeyWritten, tree.blackboard.keys());
            for node in tree.live_nodes() {
                keys.add_node(subject, &file.name, node);
            }
        }
    }
}

/// Returns the keys that are declared or written.
pub fn judge(index: &Index, findings: &mut Vec<Finding>) -> Vec<String> {
    let written = || index.names(Usage::KeyWritten);
    let is_unwritten =
        |key: &str| !index.has(Usage::KeyWritten, key) && !index.has(Usage::KeySpelled, key);
    index.find(Usage::KeyAddedTo, findings, |key| {
        is_unwritten(key).then(|| format!(
            "blackboard key \"{key}\" is only ever added to; declare it, with the number that it starts from{}",
            did_you_mean(key, written())
        ))
    });
    let known = BTreeSet::from_iter(written().chain(index.names(Usage::KeyAddedTo)));
    index.find(Usage::KeyRead, findings, |key| {
        (is_unwritten(key) && !known.contains(key)).then(|| {
            format!(
                "blackboard key \"{key}\" is read, but never declared or written{}",
                did_you_mean(key, &known)
            )
        })
    });
    known.into_iter().map(str::to_owned).collect()
}

/// Whether the expression reckons with the key, and has no value for when that is not set.
fn adds_to(expression: &str, key: &str) -> bool {
    let facts = LuaText::Expression(expression).facts();
    let mut reads = facts.bb.reads().filter(|read| read.name() == Some(key)).peekable();
    reads.peek().is_some() && reads.all(|read| read.access == Access::Reckon)
}

struct KeySurvey<'a>(&'a mut Survey);

impl KeySurvey<'_> {
    fn add_script(&mut self, name: &str, facts: &Facts) {
        let place = |line: u32| Problem::warning(&FileId::script(name), "").at_line(line);
        let mut seen = BTreeSet::new();
        // By key and line: whether every read there is part of a sum.
        let mut is_reckoned = HashMap::new();
        for read in facts.bb.reads() {
            let Some(key) = read.name() else { continue };
            *is_reckoned.entry((key, read.line)).or_insert(true) &= read.access == Access::Reckon;
            if seen.insert(key) {
                self.0.add_at(Usage::KeyRead, key, place(read.line));
            }
        }
        for write in facts.bb.writes() {
            let Some(key) = write.name() else { continue };
            if is_reckoned.get(&(key, write.line)) == Some(&true) {
                self.0.add_at(Usage::KeyAddedTo, key, place(write.line));
            } else {
                self.0.add(Usage::KeyWritten, key);
            }
        }
    }

    fn add_scene(&mut self, name: &str, scene: &Scene) {
        let surprises = scene.surprises.iter().filter(|surprise| !surprise.to.is_empty());
        let set_by_surprises = surprises.filter_map(|surprise| surprise.set.as_ref());
        for values in scene.all_agents().map(|agent| &agent.bb).chain(set_by_surprises) {
            self.0.add_all(Usage::KeyWritten, values.keys());
        }
        for text in scene.expressions() {
            for key in LuaText::Expression(text).facts().bb.names_read() {
                self.0.add_at(Usage::KeyRead, key, Problem::warning(&FileId::scene(name), ""));
            }
        }
    }

    fn add_node(&mut self, subject: &SurveySubject, tree: &str, node: &Node) {
        let place = || Problem::warning(&FileId::tree(tree), "").at_node(node);
        self.0.add_all(Usage::KeyWritten, node.written_key());
        if let Some(meta) = subject.infos.get(&node.script).map(|info| &info.meta) {
            for param in meta.params().iter().filter(|param| param.of == Type::Key) {
                let given = node
                    .params
                    .get(&param.name)
                    .map_or(Some(&param.default), |value| value.as_plain());
                let Some(key) = given.and_then(|key| key.as_str()) else { continue };
                let mut expressions = node.params.values().filter_map(|value| value.as_expr());
                if meta.adds_to == param.name || expressions.any(|text| adds_to(text, key)) {
                    self.0.add_at(Usage::KeyAddedTo, key, place());
                } else {
                    self.0.add(Usage::KeyWritten, key);
                }
            }
        }
        for text in subject.project.texts_of(subject.infos, tree, node) {
            for path in placeholders(&text.source) {
                let key = path.strip_prefix("bb.").unwrap_or(path);
                // Braces round anything but a plain name are left as they are when the text is shown.
                if key.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
                    self.0.add_at(Usage::KeyRead, key, place());
                }
            }
        }
        for (_, text) in node.expressions() {
            for key in LuaText::Expression(text).facts().bb.names_read() {
                self.0.add_at(Usage::KeyRead, key, place());
            }
        }
    }
}
