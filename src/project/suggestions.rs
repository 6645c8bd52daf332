//! The rules and surprises that most scenes want.

use std::collections::{BTreeMap, BTreeSet};

use super::{Checked, Project};
use crate::analysis;
use crate::analysis::lexer;
use crate::analysis::write::quote;
use crate::scene::{Agent, Rule, Scene, Surprise};
use crate::tree::{FileId, FileKind, Node, Type};

fn text<'a>(node: &'a Node, param: &str) -> Option<&'a str> {
    node.params.get(param)?.as_plain()?.as_str()
}

impl Project {
    /// The nodes that can run in these trees and their subtrees.
    fn nodes_under<'a>(&self, trees: impl IntoIterator<Item = &'a String>) -> Vec<&Node> {
        let files = self.uses(trees.into_iter().map(FileId::tree)).0;
        let trees = files
            .iter()
            .filter(|file| file.kind == FileKind::Tree)
            .filter_map(|file| self.tree(&file.name));
        trees.flat_map(|tree| tree.live_nodes()).collect()
    }

    /// Each quest ends, and each reward comes once. A quest is a tree that does not loop.
    fn rules_for(&self, agent: &Agent) -> Vec<Rule> {
        let rule = Rule { agent: agent.name.clone(), ..Rule::default() };
        let quests =
            agent.trees.iter().filter(|name| self.tree(name).is_some_and(|tree| !tree.loops));
        let mut rules = Vec::from_iter(
            quests.clone().map(|tree| Rule { succeeds: Some(tree.clone()), ..rule.clone() }),
        );
        let once = self.nodes_under(quests);
        let using = |script: &'static str| once.iter().filter(move |node| node.script == script);
        let mut messages = BTreeMap::<_, u32>::new();
        for message in using("std/notify_server").filter_map(|node| text(node, "message")) {
            *messages.entry(message).or_default() += 1;
        }
        rules.extend(messages.into_iter().map(|(message, count)| Rule {
            notifies: Some(message.to_owned()),
            at_most: Some(count),
            ..rule.clone()
        }));
        let mut rewards = BTreeMap::<_, Option<f64>>::new();
        for (item, node) in using("std/take").filter_map(|node| Some((text(node, "item")?, node))) {
            let count =
                node.params.get("count").map_or(Some(1.0), |count| count.as_plain()?.as_f64());
            let total = rewards
                .entry(item)
                .or_insert(Some(agent.items.get(item).copied().unwrap_or(0).into()));
            *total = total.zip(count).map(|(total, count)| total + count);
        }
        let at_most = |(item, total): (&str, Option<f64>)| {
            Some(format!("agent:carries({}) <= {}", quote(item), total?))
        };
        rules.extend(
            rewards
                .into_iter()
                .filter_map(at_most)
                .map(|lua| Rule { always: Some(lua), ..rule.clone() }),
        );
        rules
    }

    /// The events that the agent's trees listen for, apart from those that only the world raises.
    fn events_for(&self, checked: &Checked, agent: &Agent) -> BTreeSet<String> {
        let mut events = BTreeSet::new();
        for node in self.nodes_under(&agent.trees) {
            let listens =
                self.script(&node.script).is_some_and(|source| source.contains("trigger"));
            let params = checked
                .meta(&node.script)
                .filter(|_| listens)
                .into_iter()
                .flat_map(|meta| meta.params());
            events.extend(
                params
                    .filter(|param| param.of == Type::Event)
                    .filter_map(|param| text(node, &param.name)),
            );
            for (_, source) in node.expressions() {
                events.extend(
                    analysis::first_arguments(source, "heard")
                        .iter()
                        .filter_map(lexer::Token::unquoted),
                );
            }
        }
        events
            .into_iter()
            .filter(|event| crate::api::event(event).is_none())
            .map(str::to_owned)
            .collect()
    }

    /// Leaves out those that the scene has already.
    pub fn suggestions(&self, checked: &Checked, scene: &Scene) -> (Vec<Rule>, Vec<Surprise>) {
        let mut rules = Vec::from_iter(scene.agents.iter().flat_map(|agent| self.rules_for(agent)));
        let subject = |rule: &Rule| {
            (rule.agent.clone(), rule.succeeds.clone(), rule.notifies.clone(), rule.always.clone())
        };
        rules.retain(|rule| scene.rules.iter().all(|known| subject(known) != subject(rule)));
        let mut surprises = vec![Surprise { save: true, ..Surprise::default() }];
        for agent in &scene.agents {
            let surprise = |event| Surprise {
                to: agent.name.clone(),
                event: Some(event),
                ..Surprise::default()
            };
            surprises.extend(self.events_for(checked, agent).into_iter().map(surprise));
        }
        surprises.retain(|surprise| {
            scene.surprises.iter().all(|known| known.words() != surprise.words())
        });
        (rules, surprises)
    }
}
