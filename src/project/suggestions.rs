//! The rules and surprises that most scenes want, so that a designer need write none.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Checked, Project};
use crate::analysis::program::{Program, ValueSlot};
use crate::analysis::{Access, Facts, KeySet, LuaText};
use crate::api;
use crate::scene::{Agent, Count, Rule, Scene, Surprise};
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

    /// The facts of a node's script and of the modules that it uses, each with whether it sees the node's parameters.
    fn facts_of(&self, node: &Node) -> Vec<(Arc<Facts>, bool)> {
        let own = FileId::script(&node.script);
        let files = self.uses([own.clone()]).0;
        let facts =
            |file: &FileId| Some((LuaText::Script(self.script(&file.name)?).facts(), *file == own));
        files.iter().filter_map(facts).collect()
    }

    /// The names that a node gives to any of these methods. `is_meant` is asked whether the call is
    /// plainly on the node's own agent.
    fn names_given(
        &self,
        node: &Node,
        methods: &[&str],
        is_meant: impl Fn(bool) -> bool,
    ) -> KeySet {
        let mut names = KeySet::default();
        for (facts, sees_params) in self.facts_of(node) {
            let users = Vec::from_iter(sees_params.then_some(node));
            for call in &facts.deeds.calls {
                if methods.contains(&call.method.name) && is_meant(call.is_on_agent) {
                    names.extend(&KeySet::of(&call.names, &facts, &users));
                }
            }
        }
        names
    }

    /// The names that an agent's trees give to any of these methods. One that is worked out is followed through
    /// arguments, keys and lists.
    fn names_given_by(
        &self,
        checked: &Checked,
        agent: &Agent,
        methods: &[&str],
        is_meant: impl Fn(bool) -> bool,
    ) -> BTreeSet<String> {
        let mut names = KeySet::default();
        for node in self.nodes_under(&agent.trees) {
            names.extend(&self.names_given(node, methods, &is_meant));
        }
        if names.is_anything {
            let uses = self.uses(agent.trees.iter().map(FileId::tree));
            let bundle = self.with_outlines(self.bundle(&uses), &uses);
            let keys = agent.bb.iter().map(|(key, data)| (ValueSlot::Key(key.clone()), data, ""));
            let args = agent.trees.iter().flat_map(|tree| {
                agent
                    .args
                    .iter()
                    .map(|(arg, data)| (ValueSlot::Arg(tree.clone(), arg.clone()), data, ""))
            });
            let program =
                Program::new(&bundle, |script| checked.meta(script), keys.chain(args).collect());
            names.named.extend(program.names_given_to(methods));
        }
        names.named
    }

    /// A module's function may be handed any item that the node's own script spells.
    fn items_given_by_modules(&self, node: &Node) -> BTreeSet<String> {
        let all = self.facts_of(node);
        let takes_any = |(facts, is_own): &(Arc<Facts>, bool)| {
            let mut calls = facts.deeds.calls.iter().filter(|call| call.method.name == "add_item");
            !is_own && calls.any(|call| KeySet::of(&call.names, facts, &[]).is_anything)
        };
        let own = all.iter().filter(|(_, is_own)| *is_own && all.iter().any(takes_any));
        let is_name = |word: &&String| {
            self.script(word).is_none()
                && api::event(word).is_none()
                && word.split(' ').count() <= 2
        };
        own.flat_map(|(facts, _)| &facts.texts.words).filter(is_name).cloned().collect()
    }

    /// The keys that a node raises.
    fn keys_raised(&self, checked: &Checked, node: &Node) -> BTreeSet<String> {
        let number = |value: &crate::tree::Value| value.as_plain()?.as_f64();
        if let Some(meta) = checked.meta(&node.script).filter(|meta| !meta.adds_to.is_empty()) {
            let is_loss =
                node.params.get("amount").and_then(number).is_some_and(|amount| amount <= 0.0);
            return text(node, &meta.adds_to)
                .filter(|_| !is_loss)
                .map(str::to_owned)
                .into_iter()
                .collect();
        }
        let mut all = Vec::from_iter(self.facts_of(node).into_iter().map(|(facts, _)| facts));
        all.extend(
            node.params
                .values()
                .filter_map(|value| Some(LuaText::Expression(value.as_expr()?).facts())),
        );
        let keys = |access: Access| {
            let of = |facts: &Arc<Facts>| {
                let uses = facts.bb.0.iter().filter(|usage| usage.access == access);
                KeySet::of(uses.map(|usage| &usage.key), facts, &[node]).named
            };
            BTreeSet::from_iter(all.iter().flat_map(of))
        };
        &keys(Access::Reckon) & &keys(Access::Write)
    }

    /// Each quest that can enter his journal can be finished, and nothing that he is given can be farmed.
    fn rules_for(&self, checked: &Checked, scene: &Scene, player: &Agent) -> Vec<Rule> {
        let mut quests = BTreeSet::new();
        let mut counts = BTreeSet::new();
        let player = &self.with_conversations(scene, player);
        for agent in scene.all_agents() {
            let is_own = agent.name == player.name;
            let agent = if is_own { player } else { agent };
            let summary = self.summary_of(agent);
            let may_meet_him = summary.may_name(&player.name, &player.tags)
                || summary.calls.searches()
                || summary.texts.may_hold("Interact");
            let is_for_him =
                |is_on_agent: bool| if is_own { is_on_agent } else { !is_on_agent && may_meet_him };
            quests.extend(self.names_given_by(
                checked,
                agent,
                &["journal", "objective"],
                is_for_him,
            ));
            let items = self.names_given_by(checked, agent, &["add_item"], is_for_him);
            counts.extend(items.into_iter().map(Count::Item));
            for node in self.nodes_under(&agent.trees) {
                if is_own {
                    counts.extend(self.items_given_by_modules(node).into_iter().map(Count::Item));
                    counts.extend(self.keys_raised(checked, node).into_iter().map(Count::Key));
                }
            }
        }
        let rule = Rule { agent: player.name.clone(), ..Rule::default() };
        let quests = quests.into_iter().map(|quest| Rule { quest: Some(quest), ..rule.clone() });
        quests
            .chain(counts.into_iter().map(|count| Rule { no_farming: Some(count), ..rule.clone() }))
            .collect()
    }

    /// The events that the agent's trees listen for, each with data that its node would take.
    fn events_heard(&self, checked: &Checked, agent: &Agent) -> Vec<(String, Json)> {
        let mut events = Vec::new();
        for node in self.nodes_under(&agent.trees) {
            let expressions = node.expressions();
            let mut all = Vec::from_iter(self.facts_of(node).into_iter().map(|(facts, _)| facts));
            if let Some(meta) = checked.meta(&node.script)
                && all.iter().any(|facts| facts.names.contains_key("trigger"))
            {
                let data = node.params.get("match").and_then(|wanted| wanted.as_plain());
                let params = meta.params().iter().filter(|param| param.of == Type::Event);
                let names = params.filter_map(|param| text(node, &param.name));
                events
                    .extend(names.map(|name| (name.to_owned(), data.cloned().unwrap_or_default())));
            }
            all.extend(expressions.iter().map(|(_, source)| LuaText::Expression(source).facts()));
            for facts in all {
                let names =
                    facts.named(api::HEARD).chain(facts.compared_events.iter().map(String::as_str));
                events.extend(names.map(|name| (name.to_owned(), Json::Null)));
            }
        }
        events.retain(|(event, _)| {
            api::event(event).is_none() && event != "Key" && !event.is_empty()
        });
        events
    }

    /// Those that the scene, its host script or its agents' trees send.
    fn events_sent(&self, scene: &Scene) -> BTreeSet<String> {
        let mut sent = BTreeSet::from_iter(scene.events.iter().map(|event| event.event.clone()));
        sent.extend(self.summary_of_files([FileId::script(&scene.host)]).texts.words);
        let outlines = self.with_conversations(scene, &Agent::default()).trees;
        for node in
            self.nodes_under(scene.all_agents().flat_map(|agent| &agent.trees).chain(&outlines))
        {
            sent.extend(self.names_given(node, &["send"], |_| true).named);
        }
        sent
    }

    /// Leaves out those that the scene has already.
    pub fn suggestions(&self, checked: &Checked, scene: &Scene) -> Suggestions {
        let players = scene.agents.iter().filter(|agent| agent.player);
        let mut rules =
            Vec::from_iter(players.flat_map(|player| self.rules_for(checked, scene, player)));
        let subject =
            |rule: &Rule| (rule.agent.clone(), rule.quest.clone(), rule.no_farming.clone());
        rules.retain(|rule| scene.rules.iter().all(|known| subject(known) != subject(rule)));

        let again = Surprise { again: true, ..Surprise::default() };
        let mut surprises = vec![Surprise { save: true, ..again.clone() }];
        let sent = self.events_sent(scene);
        for agent in &scene.agents {
            let player = agent.player.then(|| self.with_conversations(scene, agent));
            for (event, data) in self.events_heard(checked, player.as_ref().unwrap_or(agent)) {
                let is_sent = sent.contains(&event);
                let surprise =
                    Surprise { to: agent.name.clone(), event: Some(event), data, ..again.clone() };
                if !is_sent && !surprises.contains(&surprise) {
                    surprises.push(surprise);
                }
            }
        }
        surprises.retain(|surprise| {
            scene.surprises.iter().all(|known| known.words() != surprise.words())
        });
        Suggestions { rules, surprises }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Suggestions {
    pub rules: Vec<Rule>,
    pub surprises: Vec<Surprise>,
}
