//! Puts languages into a bundle: as tables that a game looks words up in, and in place of the trees' own words.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::dictionary::Dictionary;
use super::plural_rules;
use crate::Bundle;
use crate::project::{Content, Infos, Project};
use crate::runtime::tooling::Compilations;
use crate::runtime::{TextTables, probe, verify};
use crate::tree::{FileId, FileKind, Json, Node, Type, Value};

/// The module through which a script looks its texts up as it shows them.
const TEXT_MODULE: &str = "std/lib/text";

/// Which texts of the trees are replaced by their translations.
#[derive(Clone, Copy, PartialEq)]
pub enum Replacing {
    All,
    /// Those that may reach a script which does not look its texts up.
    WhereNeeded,
}

/// Replaces the words in `slot`, which is a value's name, or `NAME.2` for one of its lines.
fn replace(data: &mut Json, name: &str, slot: &str, words: &str) {
    let number = slot.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')?.parse().ok());
    let line = match (data, number) {
        (Json::Array(lines), Some(number @ 1..)) => lines.get_mut::<usize>(number - 1),
        (data, Some(1)) => Some(data),
        (data, None) if slot == name => Some(data),
        _ => None,
    };
    match line {
        Some(Json::Object(fields)) => _ = fields.insert("text".to_owned(), words.into()),
        Some(line) => *line = words.into(),
        None => {}
    }
}

impl Project {
    /// The tables for a bundle that has its trees and scripts.
    pub(crate) fn text_tables(&self, bundle: &Bundle) -> TextTables {
        let used = verify::node_scripts(bundle);
        // A script that cannot be read is reported when the bundle is loaded.
        let infos =
            probe::probe(&bundle.scripts, &Compilations::of_tools(), |name| used.contains(name))
                .unwrap_or_default();
        let trees = bundle.trees.iter().map(|(name, tree)| (name.as_str(), &**tree));
        let mut texts = self.drawn_texts(&infos, trees);
        for node in self.nodes_in(bundle) {
            texts.extend(self.command_texts(&infos, node));
        }
        let mut tables = TextTables::default();
        for text in &texts {
            tables.sources.insert(text.id.clone(), text.source.clone());
            if let Some((scope, slot)) = text.address.clone() {
                tables.scopes.entry(scope).or_default().insert(slot, text.id.clone());
            }
        }
        if self.names(FileKind::Language).next().is_none() {
            return tables;
        }
        texts.extend(self.lines_in(bundle));
        let speeches = self.dialogue().nodes.values().flat_map(|node| node.speeches());
        let lines = HashSet::<&str>::from_iter(speeches.map(|speech| speech.id.as_str()));
        for language in self.names(FileKind::Language) {
            let Ok(sheet) = self.sheet(language) else { continue };
            // The texts of a tree that is not in the bundle are not known here, so its rows count as used.
            let dictionary = Dictionary::new(sheet, |id| {
                let tree = id.split(':').next().unwrap_or_default();
                tables.sources.contains_key(id)
                    || lines.contains(id)
                    || self.tree(tree).is_some() && !bundle.trees.contains_key(tree)
            });
            let mut words = BTreeMap::from_iter(dictionary.names());
            for text in &texts {
                words.extend(dictionary.words(text).map(|found| (text.id.clone(), found.into())));
            }
            tables.languages.insert(language.to_owned(), words);
            tables.plurals.insert(language.to_owned(), plural_rules(language));
        }
        tables
    }

    /// The project with this language's words in its trees.
    pub fn in_language(
        &self,
        infos: &Infos,
        language: &str,
        replacing: Replacing,
    ) -> Result<Self, String> {
        let dictionary = Dictionary::of(self.sheet(language)?, &self.texts(infos));
        let looks_up = |script: &&String| {
            self.uses([FileId::script(*script)]).0.contains(&FileId::script(TEXT_MODULE))
        };
        let spared = infos.keys().filter(|_| replacing == Replacing::WhereNeeded).filter(looks_up);
        let spared = HashSet::<&String>::from_iter(spared);
        let mut nodes = self.trees().flat_map(|(_, tree)| tree.live_nodes());
        let replaces_args = replacing == Replacing::All
            || nodes.any(|node| !spared.contains(&node.script) && computes_text(infos, node));
        let mut trees = Vec::new();
        for (name, tree) in self.trees() {
            let mut changed = HashMap::new();
            let mut spared_options = HashSet::new();
            for node in tree.live_nodes() {
                let is_spared = spared.contains(&node.script);
                spared_options
                    .extend(node.children.iter().filter(|_| is_spared).map(|child| &child.id));
                for text in self.texts_of(infos, name, node) {
                    let Some((words, (_, slot))) = dictionary.words(&text).zip(text.address) else {
                        continue;
                    };
                    let new: &mut Node = changed.entry(&node.id).or_insert_with(|| node.clone());
                    let option =
                        new.option.iter_mut().filter(|_| !spared_options.contains(&node.id));
                    let params = new.params.iter_mut().filter(|_| !is_spared);
                    let args = new.args.iter_mut().filter(|_| replaces_args);
                    let named = params.chain(args).map(|(name, value)| (name.as_str(), value));
                    for (name, value) in option.map(|value| ("option", value)).chain(named) {
                        if let Value::Plain(data) = value {
                            replace(data, name, &slot, words);
                        }
                    }
                }
            }
            let mut new = tree.clone();
            new.change_nodes(|node| changed.get(&node.id).cloned());
            for text in self.defaults_of(name, tree).into_iter().filter(|_| replaces_args) {
                if let Some((words, (_, slot))) = dictionary.words(&text).zip(text.address) {
                    for (key, arg) in &mut new.args {
                        replace(&mut arg.default, &format!("args.{key}"), &slot, words);
                    }
                }
            }
            if new != *tree {
                trees.push((FileId::tree(name), Content::Tree(Arc::new(new))));
            }
        }
        // A variant must not take the new words of its base for its own.
        let mut project = if trees.is_empty() { self.clone() } else { self.clone().written_out() };
        project.set_all(trees);
        Ok(project)
    }
}

/// Whether an expression gives one of the node's texts, which may then come from an argument.
fn computes_text(infos: &Infos, node: &Node) -> bool {
    let params = infos.get(&node.script).into_iter().flat_map(|info| info.meta.params());
    params
        .filter(|param| matches!(param.of, Type::Text | Type::Lines))
        .any(|param| matches!(node.params.get(&param.name), Some(Value::Expr(_))))
}
