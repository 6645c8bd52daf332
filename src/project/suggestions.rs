//! The rules and surprises that most scenes want.

use std::collections::{BTreeMap, BTreeSet};

use super::{Checked, Project};
use crate::analysis::LuaText;
use crate::analysis::write::quote;
use crate::api;
use crate::scene::{Agent, Rule, Scene, Surprise};
use crate::tree::{FileId, FileKind, Json, Node, Type};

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
    fn rules_for(&self, checked: &Checked, agent: &Agent) -> Vec<Rule> {
        let rule = Rule { agent: agent.name.clone(), ..Rule::default() };
        let quests =
            agent.trees.iter().filter(|name| self.tree(name).is_some_and(|tree| !tree.loops));
        let mut rules = Vec::from_iter(
            quests.clone().map(|tree| Rule { succeeds: Some(tree.clone()), ..rule.clone() }),
        );
        let mut messages = BTreeMap::<_, u32>::new();
        // The most of each item that the agent can come to have; none if that is worked out.
        let mut rewards = BTreeMap::<_, Option<f64>>::new();
        for node in self.nodes_under(quests) {
            let Some(meta) = checked.meta(&node.script) else { continue };
            if let Some(message) = text(node, &meta.notifies) {
                *messages.entry(message).or_default() += 1;
            }
            if let Some(reward) = &meta.rewards
                && let Some(item) = text(node, &reward.item)
            {
                let count = match node.params.get(&reward.count) {
                    Some(given) => given.as_plain(),
                    None => meta.param(&reward.count).map(|param| &param.default),
                };
                let at_start = agent.items.get(item).copied().unwrap_or(0);
                let total = rewards.entry(item).or_insert(Some(at_start.into()));
                *total =
                    total.zip(count.and_then(Json::as_f64)).map(|(total, count)| total + count);
            }
        }
        rules.extend(messages.into_iter().map(|(message, count)| Rule {
            notifies: Some(message.to_owned()),
            at_most: Some(count),
            ..rule.clone()
        }));
        for (item, total) in rewards {
            if let Some(total) = total {
                let test = format!("agent:carries({}) <= {total}", quote(item));
                rules.push(Rule { always: Some(test), ..rule.clone() });
            }
        }
        rules
    }

    /// The events that the agent's trees listen for, apart from those that only the world raises.
    fn events_for(&self, checked: &Checked, agent: &Agent) -> BTreeSet<String> {
        let mut events = BTreeSet::new();
        for node in self.nodes_under(&agent.trees) {
            let has_trigger =
                |source: &str| LuaText::Script(source).facts().names.contains_key("trigger");
            if let Some(meta) = checked.meta(&node.script)
                && self.script(&node.script).is_some_and(|source| has_trigger(source))
            {
                let params = meta.params().iter().filter(|param| param.of == Type::Event);
                events
                    .extend(params.filter_map(|param| text(node, &param.name)).map(str::to_owned));
            }
            for (_, source) in node.expressions() {
                events.extend(
                    LuaText::Expression(source).facts().named(api::HEARD).map(str::to_owned),
                );
            }
        }
        events.retain(|event| api::event(event).is_none());
        events
    }

    /// Leaves out those that the scene has already.
    pub fn suggestions(&self, checked: &Checked, scene: &Scene) -> (Vec<Rule>, Vec<Surprise>) {
        let mut rules =
            Vec::from_iter(scene.agents.iter().flat_map(|agent| self.rules_for(checked, agent)));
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
