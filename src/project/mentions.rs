//! What an agent's trees and scripts name and call, as far as reading them tells. It errs on the side of too much.

use std::collections::BTreeSet;

use super::{Content, Project};
use crate::analysis::lexer::{Class, tokens};
use crate::nav::kind_of;
use crate::scene::Agent;
use crate::tree::{FileId, Json, Node};

#[derive(Clone, Debug, Default)]
pub struct Mentions {
    /// Every text, of which some are the names of agents, places, things, events or keys.
    pub words: BTreeSet<String>,
    /// The methods that it calls, and `bb` if it reaches another agent's blackboard.
    pub methods: BTreeSet<String>,
    pub shared_reads: SharedKeys,
    pub shared_writes: SharedKeys,
}

#[derive(Clone, Debug, Default)]
pub struct SharedKeys {
    named: BTreeSet<String>,
    /// It also has keys whose names are worked out, which could be any of its words.
    has_others: bool,
}

impl Mentions {
    pub fn of_agent(project: &Project, agent: &Agent) -> Self {
        let mut all = Self::default();
        for data in agent.args.values().chain(agent.bb.values()) {
            all.add_data(data);
        }
        for file in project.uses(agent.all_trees().map(FileId::tree)).0 {
            match project.content(&file) {
                // This one only fills keys into texts.
                Some(Content::Script(_)) if file.name == "std/lib/text" => {}
                Some(Content::Script(source)) => all.add_lua(source),
                Some(Content::Tree(tree)) => {
                    for declared in tree.args.values().chain(tree.blackboard.values()) {
                        all.add_data(&declared.default);
                    }
                    for node in tree.live_nodes() {
                        all.add_node(node);
                    }
                }
                _ => {}
            }
        }
        all
    }

    /// Leaves its script and its children out.
    pub fn add_node(&mut self, node: &Node) {
        for data in
            node.params.values().chain(node.args.values()).filter_map(|value| value.as_plain())
        {
            self.add_data(data);
        }
        for (_, lua) in node.expressions() {
            self.add_lua(lua);
        }
    }

    fn add_data(&mut self, data: &Json) {
        match data {
            Json::String(word) => _ = self.words.insert(word.clone()),
            Json::Array(items) => items.iter().for_each(|item| self.add_data(item)),
            Json::Object(fields) => fields.values().for_each(|item| self.add_data(item)),
            _ => {}
        }
    }

    pub fn add_lua(&mut self, source: &str) {
        let mut code = tokens(source);
        code.retain(|token| token.class != Class::Comment);
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        let mut meta_depth = 0;
        for (at, token) in code.iter().enumerate() {
            let before = text(at.wrapping_sub(1));
            let owner = text(at.wrapping_sub(2));
            match token.text {
                "{" if meta_depth > 0 || owner == "meta" => meta_depth += 1,
                "}" if meta_depth > 0 => meta_depth -= 1,
                _ => {}
            }
            // A script's description of itself names nothing, and nor does a test of a value's type: a scene may have a table.
            let is_idle = (meta_depth > 0 && owner != "default")
                || (matches!(token.unquoted(), Some("table" | "userdata"))
                    && matches!(before, "==" | "~="));
            self.words.extend(token.unquoted().filter(|_| !is_idle).map(str::to_owned));
            match (before, token.text) {
                (":", name) | (".", name @ "bb") => _ = self.methods.insert(name.to_owned()),
                (before, "shared") if before != "." => {
                    let key = (text(at + 1) == ".").then(|| text(at + 2));
                    // Anything but a plain reading of one key may be a write.
                    let may_write =
                        key.is_none() || matches!(text(at + 3), "=" | "," | "." | "[" | ")");
                    for keys in [&mut self.shared_reads]
                        .into_iter()
                        .chain(may_write.then_some(&mut self.shared_writes))
                    {
                        keys.named.extend(key.map(str::to_owned));
                        keys.has_others |= key.is_none();
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether it may write a shared key that the other reads.
    pub fn writes_for(&self, reader: &Self) -> bool {
        let writes = &self.shared_writes;
        let reads = &reader.shared_reads;
        let mut written =
            writes.named.iter().chain(self.words.iter().filter(|_| writes.has_others));
        written.any(|key| {
            reads.named.contains(key) || (reads.has_others && reader.words.contains(key))
        })
    }

    pub fn calls_any(&self, methods: &[&str]) -> bool {
        methods.iter().any(|method| self.methods.contains(*method))
    }

    /// Whether it has the agent's name, with or without a number, or one of its tags.
    pub fn names(&self, agent: &Agent) -> bool {
        let is_copy = |word: &String| kind_of(word) == agent.name;
        let mut alike =
            self.words.range(agent.name.clone()..).take_while(|word| word.starts_with(&agent.name));
        agent.tags.iter().chain([&agent.name]).any(|word| self.words.contains(word))
            || alike.any(is_copy)
    }
}
