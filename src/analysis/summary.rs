//! What some nodes and scripts may do together, such as all that one agent runs. It errs on the side of too much.

use std::collections::BTreeSet;

use super::calls::Calls;
use super::texts::Texts;
use super::{Access, Facts, Key, KeyUses, LuaText};
use crate::api::{self, Changes};
use crate::runtime::{NameSet, Writes};
use crate::tree::{Json, Node, placeholders};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Some of these are the names of agents, places, things, events or keys.
    pub texts: Texts,
    pub calls: Calls,
    pub bb: KeyAccess,
    pub shared: KeyAccess,
}

/// The keys of one blackboard that may be read, and those that may be written or changed.
#[derive(Clone, Debug, Default)]
pub struct KeyAccess {
    pub reads: KeySet,
    pub writes: KeySet,
    /// Those of `writes` that may be given another value, and not only have their table changed.
    pub assigns: KeySet,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeySet {
    pub named: BTreeSet<String>,
    pub is_anything: bool,
}

impl KeySet {
    pub fn anything() -> Self {
        Self { is_anything: true, ..Self::default() }
    }

    pub fn one(name: &str) -> Self {
        Self { named: [name.to_owned()].into(), is_anything: false }
    }

    /// What these keys of a piece of Lua may be. `users` are the nodes whose parameters it sees.
    pub fn of<'a>(keys: impl IntoIterator<Item = &'a Key>, facts: &Facts, users: &[&Node]) -> Self {
        let mut set = Self::default();
        for key in keys {
            set.add(key, facts, users);
        }
        set
    }

    pub fn extend(&mut self, other: &Self) {
        self.named.extend(other.named.iter().cloned());
        self.is_anything |= other.is_anything;
    }

    pub fn contains(&self, key: &str) -> bool {
        self.is_anything || self.named.contains(key)
    }

    pub fn is_empty(&self) -> bool {
        !self.is_anything && self.named.is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (self.is_anything && !other.is_empty()) || self.named.iter().any(|key| other.contains(key))
    }

    fn add(&mut self, key: &Key, facts: &Facts, users: &[&Node]) {
        match key {
            Key::Named(name) => _ = self.named.insert(name.clone()),
            Key::Param(param) if !users.is_empty() => {
                for node in users {
                    let given = node.params.get(param).map(|value| value.as_plain()?.as_str());
                    match (given, facts.param_defaults.get(param)) {
                        (Some(Some(name)), _) => _ = self.named.insert(name.to_owned()),
                        (None, Some(default)) => self.named.extend(default.clone()),
                        _ => self.is_anything = true,
                    }
                }
            }
            _ => self.is_anything = true,
        }
    }

    /// None if it may be any.
    fn listed(&self) -> Option<NameSet> {
        (!self.is_anything).then(|| self.named.iter().map(|key| (key.clone(), true)).collect())
    }
}

impl KeyAccess {
    fn add(&mut self, uses: &KeyUses, facts: &Facts, users: &[&Node]) {
        for usage in &uses.0 {
            if usage.access != Access::Write {
                self.reads.add(&usage.key, facts, users);
            }
            if matches!(usage.access, Access::Write | Access::Change) {
                self.writes.add(&usage.key, facts, users);
            }
            if usage.access == Access::Write {
                self.assigns.add(&usage.key, facts, users);
            }
        }
    }
}

impl Summary {
    /// Adds a node's values and expressions, but not its script or its children.
    pub fn add_node(&mut self, node: &Node) {
        for data in node
            .params
            .values()
            .chain(node.args.values())
            .chain(node.list())
            .filter_map(|value| value.as_plain())
        {
            self.add_data(data);
        }
        if let Some(key) = node.written_key() {
            self.bb.writes.named.insert(key.to_owned());
            self.bb.assigns.named.insert(key.to_owned());
        }
        if let Some(option) = node.option.as_ref().and_then(|option| option.as_plain()?.as_str()) {
            self.add_placeholders(option);
        }
        for (_, text) in node.expressions() {
            self.add_facts(&LuaText::Expression(text).facts(), &[node]);
        }
    }

    /// Adds a script, but not what it requires. `users` are the nodes that run it; a module has none.
    pub fn add_script(&mut self, source: &str, users: &[&Node]) {
        self.add_facts(&LuaText::Script(source).facts(), users);
    }

    /// Adds an expression that belongs to no node, such as a rule's.
    pub fn add_expression(&mut self, text: &str) {
        self.add_facts(&LuaText::Expression(text).facts(), &[]);
    }

    pub fn add_data(&mut self, data: &Json) {
        match data {
            Json::String(word) => {
                self.texts.words.insert(word.clone());
                self.add_placeholders(word);
            }
            Json::Array(items) => {
                for item in items {
                    self.add_data(item);
                }
            }
            Json::Object(fields) => {
                for (key, item) in fields {
                    self.texts.table_keys.insert(key.clone());
                    self.add_data(item);
                }
            }
            _ => {}
        }
    }

    pub fn add_facts(&mut self, facts: &Facts, users: &[&Node]) {
        self.texts.extend(&facts.texts);
        self.calls.extend(&facts.calls);
        self.bb.add(&facts.bb, facts, users);
        self.shared.add(&facts.shared, facts, users);
        for word in &facts.texts.words {
            self.add_placeholders(word);
        }
    }

    /// A text for players reads the keys in its braces.
    fn add_placeholders(&mut self, text: &str) {
        for path in placeholders(text) {
            match path.split_once('.') {
                Some(("shared", key)) => self.shared.reads.named.insert(key.to_owned()),
                Some(("args", _)) => continue,
                Some(("bb", key)) => self.bb.reads.named.insert(key.to_owned()),
                _ => self.bb.reads.named.insert(path.to_owned()),
            };
        }
    }

    /// Takes on the other's texts, which may reach it as values.
    pub fn add_texts_of(&mut self, other: &Self) {
        self.texts.extend(&other.texts);
    }

    /// What a save must know, so that it can leave out the keys that nothing writes.
    pub fn writes(&self) -> Writes {
        Writes { bb: self.bb.assigns.listed(), shared: self.shared.assigns.listed() }
    }

    /// The groups of the kit whose methods it may call. None if it may call any.
    pub fn kit_groups(&self) -> Option<NameSet> {
        let groups = self.calls.methods.iter().filter_map(|name| api::method(name)?.kit);
        (self.calls.other_changes != Changes::Anything)
            .then(|| groups.map(|group| (group.to_owned(), true)).collect())
    }

    pub fn calls_any(&self, methods: &[&str]) -> bool {
        methods.iter().any(|method| self.calls.methods.contains(*method))
    }

    /// Whether it spells out an agent's name, with or without a number, or one of its tags.
    pub fn names(&self, name: &str, tags: &[String]) -> bool {
        let words = &self.texts.words;
        let numbered = format!("{name}#");
        let has_copy =
            words.range(numbered.clone()..).next().is_some_and(|word| word.starts_with(&numbered));
        has_copy || words.contains(name) || tags.iter().any(|tag| words.contains(tag))
    }

    /// As [`names`](Self::names), but also if it may put the name together as it runs.
    pub fn may_name(&self, name: &str, tags: &[String]) -> bool {
        let begins_copy =
            |beginning: &String| beginning.split_once('#').is_some_and(|(kind, _)| kind == name);
        self.names(name, tags)
            || self.texts.may_hold(name)
            || self.texts.beginnings.iter().any(begins_copy)
            || tags.iter().any(|tag| self.texts.may_hold(tag))
    }
}
