//! Which agents can matter to the rules, as far as reading their trees and scripts tells.

use std::collections::BTreeMap;

use crate::explore::PreparedScene;
use crate::nav::kind_of;
use crate::project::mentions::Mentions;
use crate::scene::{Agent, Demand};

/// The methods and fields by which one agent changes another, or the world.
const DEEDS: [&str; 17] = [
    "add_item",
    "attack",
    "bb",
    "damage",
    "heal",
    "interact",
    "journal",
    "pick_up",
    "remove",
    "remove_item",
    "send",
    "set_door",
    "set_relation",
    "set_speed",
    "spawn",
    "talk_to",
    "teleport",
];
/// Those by which it comes upon others whom it does not name.
const SEARCHES: [&str; 3] = ["agents", "all_within", "nearest"];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Role {
    /// It is played as the seed has it.
    Extra,
    /// Others need it, but it does nothing to them. Its draws are explored.
    Support,
    /// Its draws are explored, and its steps make the moments for surprises.
    Lead,
}

/// By the names in the scene's lists of agents and templates.
pub struct Cast(pub BTreeMap<String, Role>);

impl Cast {
    pub fn of(setup: &PreparedScene) -> Self {
        let scene = &setup.stage.scene;
        let props = &setup.stage.props;
        let mentions = setup.mentions();
        let everyone: Vec<(&Agent, &Mentions)> = scene.all_agents().zip(&mentions).collect();
        let mut ruled = Mentions::default();
        for lua in scene.rules.iter().filter_map(|rule| rule.lua()) {
            ruled.add_lua(lua);
        }
        ruled.words.extend(scene.rules.iter().map(|rule| rule.agent.clone()));
        let is_about_all = scene.rules.is_empty()
            || ruled.calls_any(&SEARCHES)
            || scene.rules.iter().any(|rule| {
                rule.agent.is_empty()
                    && matches!(rule.demand(), Some(Demand::Succeeds(_) | Demand::Notifies(..)))
            });
        // A method of the host script's may do anything, so whoever calls one is taken for a lead.
        let host = setup
            .project
            .script(&scene.host)
            .map(|source| crate::analysis::facts(source).methods)
            .unwrap_or_default();
        let is_built_in = |name: &str| crate::api::entries().iter().any(|entry| entry.name == name);
        let calls_host = |own: &Mentions| {
            host.iter().any(|(name, _)| own.methods.contains(name) && !is_built_in(name))
        };
        let shares_a_thing = |a: &Mentions, b: &Mentions| {
            props.iter().any(|spec| {
                [a, b]
                    .iter()
                    .all(|one| one.words.contains(&spec.kind) || one.words.contains(&spec.name))
            })
        };
        let subjects = Vec::from_iter(everyone.iter().filter(|(agent, _)| ruled.names(agent)));
        let is_lead = |(agent, own): &(&Agent, &Mentions)| {
            is_about_all
                || agent.player
                || ruled.names(agent)
                || own.writes_for(&ruled)
                || calls_host(own)
                || own.calls_any(&["set_door", "spawn"])
                || subjects.iter().any(|(_, theirs)| shares_a_thing(own, theirs))
        };
        let mut roles = Vec::from_iter(
            everyone.iter().map(|one| if is_lead(one) { Role::Lead } else { Role::Extra }),
        );
        let mut waiting =
            Vec::from_iter((0..roles.len()).filter(|index| roles[*index] == Role::Lead));
        while let Some(index) = waiting.pop() {
            let (lead, theirs) = everyone[index];
            for (other, (agent, own)) in everyone.iter().enumerate() {
                let is_needed = theirs.names(agent) || theirs.calls_any(&SEARCHES);
                let meets = is_needed
                    || own.names(lead)
                    || own.calls_any(&SEARCHES)
                    || (lead.player && own.words.contains("Interact"));
                let acts = own.writes_for(theirs) || (meets && own.calls_any(&DEEDS));
                let supports = roles[index] == Role::Lead && (is_needed || own.names(lead));
                let role = if acts {
                    Role::Lead
                } else if supports {
                    Role::Support
                } else {
                    Role::Extra
                };
                if role > roles[other] {
                    roles[other] = role;
                    waiting.push(other);
                }
            }
        }
        Self(everyone.iter().map(|(agent, _)| agent.name.clone()).zip(roles).collect())
    }

    pub fn role_of(&self, body: &str) -> Role {
        self.0.get(body).or(self.0.get(kind_of(body))).copied().unwrap_or(Role::Lead)
    }
}
