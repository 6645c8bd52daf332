//! Which agents can matter to the rules, as far as reading their trees and scripts tells.

use std::collections::BTreeMap;

use crate::analysis::Summary;
use crate::api::Changes;
use crate::explore::PreparedScene;
use crate::nav::kind_of;
use crate::scene::{Agent, Demand, Scene};
use crate::tree::FileId;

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
pub struct Roles(pub BTreeMap<String, Role>);

impl Roles {
    pub fn of(setup: &PreparedScene) -> Self {
        let scene = &setup.stage.scene;
        let everyone = actors(setup);
        let mut roles = first_leads(setup, &everyone);
        let mut waiting =
            Vec::from_iter((0..roles.len()).filter(|index| roles[*index] == Role::Lead));
        while let Some(index) = waiting.pop() {
            for (other, actor) in everyone.iter().enumerate() {
                let role = actor.role_beside(&everyone[index], roles[index]);
                if role > roles[other] {
                    roles[other] = role;
                    waiting.push(other);
                }
            }
        }
        Self(scene.all_agents().map(|agent| agent.name.clone()).zip(roles).collect())
    }

    pub fn role_of(&self, body: &str) -> Role {
        self.0.get(body).or(self.0.get(kind_of(body))).copied().unwrap_or(Role::Lead)
    }
}

/// One of the scene's agents or templates, with what it may do.
struct Actor<'a> {
    agent: &'a Agent,
    summary: Summary,
    changes: Changes,
    /// It may come upon agents whom it does not name.
    searches: bool,
}

impl Actor<'_> {
    fn may_name(&self, other: &Self) -> bool {
        self.summary.may_name(&other.agent.name, &other.agent.tags)
    }

    /// The role that it needs on account of another, who has `their_role`.
    fn role_beside(&self, other: &Self, their_role: Role) -> Role {
        let is_needed = other.searches || other.may_name(self);
        let is_acquainted = is_needed || self.may_name(other);
        let meets = is_acquainted
            || self.searches
            || (other.agent.player && self.summary.texts.may_hold("Interact"));
        if self.summary.writes_for(&other.summary) || (meets && self.changes >= Changes::Agents) {
            Role::Lead
        } else if their_role == Role::Lead && is_acquainted {
            Role::Support
        } else {
            Role::Extra
        }
    }
}

fn actors(setup: &PreparedScene) -> Vec<Actor<'_>> {
    let scene = &setup.stage.scene;
    let summaries = Vec::from_iter(scene.all_agents().map(|agent| setup.project.summary_of(agent)));
    let actor = |(agent, own): (_, &Summary)| Actor {
        agent,
        summary: with_shared_names(own, scene, &summaries),
        changes: own.calls.changes(),
        searches: own.calls.searches(),
    };
    scene.all_agents().zip(&summaries).map(actor).collect()
}

/// The summary, with the names that may reach it through the shared keys that it reads.
fn with_shared_names(reader: &Summary, scene: &Scene, everyone: &[Summary]) -> Summary {
    let mut summary = reader.clone();
    for (_, data) in scene.shared_values().filter(|(key, _)| reader.shared.reads.contains(key)) {
        summary.add_data(data);
    }
    for writer in everyone.iter().filter(|writer| writer.writes_for(reader)) {
        summary.add_texts_of(writer);
    }
    summary
}

/// The roles before anyone is taken in on another's account.
fn first_leads(setup: &PreparedScene, everyone: &[Actor]) -> Vec<Role> {
    let scene = &setup.stage.scene;
    let mut ruled = Summary::default();
    for rule in &scene.rules {
        ruled.texts.words.insert(rule.agent.clone());
        if let Some(lua) = rule.lua() {
            ruled.add_expression(lua);
        }
    }
    let is_about_all = scene.rules.is_empty()
        || ruled.calls.searches()
        || scene.rules.iter().any(|rule| {
            rule.agent.is_empty()
                && matches!(rule.demand(), Some(Demand::Succeeds(_) | Demand::Notifies(..)))
        });
    let is_subject = |actor: &Actor| ruled.may_name(&actor.agent.name, &actor.agent.tags);
    let subjects = Vec::from_iter(everyone.iter().filter(|actor| is_subject(actor)));
    let uses = |actor: &Actor, kind: &str, name: &str| {
        actor.summary.texts.may_hold(kind) || actor.summary.texts.may_hold(name)
    };
    let subjects_things =
        Vec::from_iter(setup.stage.props.iter().filter(|thing| {
            subjects.iter().any(|subject| uses(subject, &thing.kind, &thing.name))
        }));
    // The host script may do anything, in a method that it defines or on seeing a shared key.
    let host = setup.project.summary_of_files([FileId::script(&scene.host)]);
    let is_lead = |actor: &Actor| {
        let own = &actor.summary;
        is_about_all
            || actor.agent.player
            || is_subject(actor)
            || actor.changes == Changes::Anything
            || own.writes_for(&ruled)
            || own.writes_for(&host)
            || !own.calls.methods.is_disjoint(&host.calls.defined)
            || subjects_things.iter().any(|thing| uses(actor, &thing.kind, &thing.name))
    };
    everyone.iter().map(|actor| if is_lead(actor) { Role::Lead } else { Role::Extra }).collect()
}
