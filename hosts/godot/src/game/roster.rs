//! Who is in the game, and how agents join and leave it with their nodes.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Instant;

use godot::prelude::*;
use pleach::Spawn;
use pleach::mlua::{self, Value};

use super::agent::{Agent, AgentSettings, Mind, Nodes};
use super::members::{AgentRef, parameters_of};
use super::space::{Space, Spot};
use super::{Game, report};
use crate::names::{key_of, kind_of};
use crate::scene::is_doomed;

pub const DIALOGUE_TREE: &str = "std/dialogue";

/// Agents, with where each stands.
pub type Crowd = Rc<[(Spot, Rc<Agent>)]>;

#[derive(Default)]
pub struct Roster {
    /// In the order in which they joined.
    all: RefCell<Vec<Rc<Agent>>>,
    /// By the keys of their names. One who has left stays until another takes the name, so that naming him is no error.
    named: RefCell<HashMap<String, Rc<Agent>>>,
    by_body: RefCell<HashMap<InstanceId, Rc<Agent>>>,
    /// For each kind, the last number that a copy was given since one left.
    numbers: RefCell<HashMap<String, u32>>,
    /// By the word that they fit. Looking round is the commonest question, so its answer is kept within one tick.
    crowds: RefCell<HashMap<Option<String>, Crowd>>,
    /// The name of the next agent to join, if he is spawned again from a save.
    pub next_name: RefCell<Option<String>>,
    pub player: RefCell<Option<Rc<Agent>>>,
    /// The names of those who have died or were freed, and whom a save is to take out of a fresh scene.
    pub gone: RefCell<BTreeSet<String>>,
}

impl Roster {
    pub fn all(&self) -> Vec<Rc<Agent>> {
        self.all.borrow().clone()
    }

    pub fn living(&self) -> Vec<Rc<Agent>> {
        self.all.borrow().iter().filter(|agent| agent.is_alive()).cloned().collect()
    }

    /// Those who fit the word, or with none everyone. Some may have died since it was first asked for.
    pub fn crowd(&self, space: &Space, word: Option<&str>) -> Crowd {
        let gather = || {
            let fit =
                self.living().into_iter().filter(|agent| word.is_none_or(|word| agent.is(word)));
            fit.map(|agent| (agent.spot(space), agent)).collect()
        };
        self.crowds.borrow_mut().entry(word.map(str::to_owned)).or_insert_with(gather).clone()
    }

    /// Call it when somebody may have come or moved.
    pub fn forget_crowds(&self) {
        self.crowds.borrow_mut().clear();
    }

    pub fn named(&self, name: &str) -> Option<Rc<Agent>> {
        self.named.borrow().get(&key_of(name)).cloned()
    }

    pub fn with_body(&self, id: InstanceId) -> Option<Rc<Agent>> {
        self.by_body.borrow().get(&id).cloned()
    }

    /// The agent whose node this is, or is a part of.
    pub fn owner_of(&self, id: InstanceId) -> Option<Rc<Agent>> {
        let mut nodes = std::iter::successors(Gd::<Node>::try_from_instance_id(id).ok(), |node| {
            node.get_parent()
        });
        nodes.find_map(|node| self.with_body(node.instance_id()))
    }
}

/// FNV-1a, which is the same on every system.
fn seed_of(world_seed: u64, name: &str, place: usize) -> u64 {
    let bytes = name.bytes().chain([place as u8]);
    bytes.fold(world_seed ^ 0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    }) >> 11
}

impl Game {
    /// `earlier` is the agent that this `PleachBrain` had before it was moved to another parent.
    pub fn join(
        self: &Rc<Self>,
        nodes: Nodes,
        settings: AgentSettings,
        earlier: Option<Rc<Agent>>,
    ) -> mlua::Result<Rc<Agent>> {
        self.space.follow(&nodes.body);
        let returning =
            earlier.filter(|agent| agent.is_waiting()).or_else(|| self.outliver(&settings.name));
        if let Some(agent) = returning {
            self.attach(&agent, nodes);
            return Ok(agent);
        }
        let name = self.free_name(&self.roster.next_name.take().unwrap_or(settings.name.clone()));
        let agent = Rc::new(Agent::new(name, settings, nodes.brain.instance_id()));
        let lua = self.lua();
        let mind = Mind {
            object: lua.create_userdata(AgentRef(agent.clone()))?,
            bb: lua.create_table()?,
            methods: lua.create_table()?,
        };
        agent.mind.replace(Some(mind.clone()));
        self.roster.all.borrow_mut().push(agent.clone());
        self.roster.named.borrow_mut().insert(key_of(&agent.name), agent.clone());
        self.roster.gone.borrow_mut().remove(&agent.name);
        self.forward_signals(&agent, &nodes);
        self.attach(&agent, nodes);
        for (key, value) in &agent.settings.keys {
            mind.bb.raw_set(key.as_str(), self.to_lua(value)?)?;
        }
        report(self.library.add(&agent.object(), &agent.name));
        if agent.settings.is_player {
            self.roster.player.replace(Some(agent.clone()));
        }
        self.newcomers.borrow_mut().push(agent.clone());
        self.spawn_brains();
        Ok(agent)
    }

    /// The agent who has this name. One whose node is about to be freed leaves the scene now.
    fn holder(&self, name: &str) -> Option<Rc<Agent>> {
        let holder = self.roster.named(name).filter(|holder| holder.mind.borrow().is_some())?;
        if holder.body().is_some_and(|body| is_doomed(&body)) {
            self.detach(&holder);
        }
        Some(holder)
    }

    fn outliver(&self, name: &str) -> Option<Rc<Agent>> {
        self.holder(name).filter(|agent| agent.is_waiting() && agent.outlives_scene())
    }

    /// Copies take the lowest numbers that are free, so that a level names them alike each time that it is loaded.
    fn free_name(&self, wanted: &str) -> String {
        let is_free = |name: &str| {
            let Some(holder) = self.holder(name) else { return true };
            let has_left = holder.is_waiting() && !holder.outlives_scene() && !self.is_thinking();
            if has_left {
                self.dismiss(&holder);
            }
            has_left
        };
        let kind = kind_of(wanted);
        let mut name = wanted.to_owned();
        while !is_free(&name) {
            let mut numbers = self.roster.numbers.borrow_mut();
            let number = numbers.entry(kind.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{kind}#{number}");
        }
        name
    }

    /// The kit sees in an update that he is gone, and by the next one another may have taken his place.
    fn break_off_talk(&self, agent: &Agent) {
        if agent.talk_holder.borrow().is_some() && !self.is_thinking() {
            report(self.library.kit().call::<()>("leave", agent.name.as_str()));
            report(self.library.update(0.0));
        }
    }

    /// One who joins in the middle of a tick gets his brains after it.
    pub(super) fn spawn_brains(&self) {
        if self.is_thinking() {
            return;
        }
        for agent in self.newcomers.take() {
            let Some(mind) = agent.mind.borrow().clone() else { continue };
            let talks = agent.settings.is_player && self.has_dialogue;
            let dialogue = talks.then(|| (DIALOGUE_TREE.to_owned(), Vec::new()));
            for (place, (tree, arguments)) in
                agent.settings.trees.iter().cloned().chain(dialogue).enumerate()
            {
                let mut spawn = Spawn::new()
                    .agent(agent.object())
                    .world(self.world.clone())
                    .bb(mind.bb.clone())
                    .name(&agent.name)
                    .life(agent.life.clone())
                    .seed(seed_of(self.seed, &agent.name, place));
                for (name, value) in arguments {
                    spawn = spawn.arg(name, value);
                }
                match self.library.spawn(&tree, spawn) {
                    Ok(brain) => agent.brains.borrow_mut().push(brain),
                    Err(error) => godot_error!("Pleach: {}: {error}", agent.name),
                }
            }
        }
    }

    fn attach(self: &Rc<Self>, agent: &Rc<Agent>, nodes: Nodes) {
        let is_other_node =
            agent.brain_id.replace(nodes.brain.instance_id()) != nodes.brain.instance_id();
        if is_other_node {
            self.break_off_talk(agent);
            self.forward_signals(agent, &nodes);
        }
        agent.signatures.replace(self.signatures_of(&nodes.body.clone().upcast()));
        if let Some(mind) = &*agent.mind.borrow() {
            report(mind.methods.clear());
        }
        agent.entered.set(Instant::now());
        self.roster.forget_crowds();
        let health = agent.health();
        self.roster.by_body.borrow_mut().insert(nodes.body.instance_id(), agent.clone());
        agent.nodes.replace(Some(nodes));
        // The node's setter may need its children, which are not ready yet.
        if let Some(mut body) = agent.body().filter(|_| is_other_node && agent.health() != health) {
            body.set_deferred("health", &health.to_variant());
        }
    }

    /// Each signal that the node's script declares is an event of the same name.
    fn forward_signals(self: &Rc<Self>, agent: &Rc<Agent>, nodes: &Nodes) {
        let Some(script) = nodes.body.get_script() else { return };
        for signal in script.get_script_signal_list().iter_shared() {
            let event = signal.at("name").to_string();
            let parameters = parameters_of(&signal);
            let hearer = Rc::downgrade(agent);
            let name = event.clone();
            let listener = self.listener("a signal as an event", move |game, arguments| {
                let data = game.lua().create_table()?;
                for (parameter, argument) in parameters.iter().zip(arguments) {
                    data.raw_set(parameter.name.as_str(), game.to_lua(argument)?)?;
                }
                if let Some(hearer) = hearer.upgrade() {
                    game.post(&hearer, &name, Value::Table(data), None);
                }
                Ok(Variant::nil())
            });
            nodes.body.clone().connect(&event, &listener);
        }
    }

    /// Its node is leaving the scene. The agent reads as gone, and is dismissed before the next tick unless it is back by then.
    pub fn detach(&self, agent: &Rc<Agent>) {
        let Some(body) = agent.body() else { return };
        agent.last_spot.set(agent.spot(&self.space));
        agent.tags_when_gone.replace(agent.tags());
        agent.remember_health();
        agent.legs.forget();
        let is_gone =
            agent.has_ended.get() || (body.is_queued_for_deletion() && !agent.outlives_scene());
        if is_gone && agent.mind.borrow().is_some() {
            self.roster.gone.borrow_mut().insert(agent.name.clone());
        }
        self.roster.by_body.borrow_mut().remove(&body.instance_id());
        agent.nodes.take();
        self.roster.numbers.borrow_mut().remove(agent.kind());
        self.leavers.borrow_mut().push(agent.clone());
        if agent.outlives_scene() {
            self.end_move(agent, Some("gone"));
        }
    }

    /// Stops its brains, and lets go of all that it has. Call it between ticks.
    pub(super) fn dismiss(&self, agent: &Rc<Agent>) {
        if agent.mind.borrow().is_none() {
            return;
        }
        agent.life.leave();
        self.break_off_talk(agent);
        let outer = self.thinker.replace(Some(agent.clone()));
        for mut brain in agent.brains.take() {
            report(brain.stop());
        }
        self.thinker.replace(outer);
        report(self.library.remove(&agent.object()));
        self.roster.player.borrow_mut().take_if(|player| Rc::ptr_eq(player, agent));
        release(agent);
    }

    pub(super) fn dismiss_leavers(&self) {
        let leavers = self.leavers.take();
        for agent in leavers.iter().filter(|agent| agent.body().is_none()) {
            if agent.outlives_scene() { self.break_off_talk(agent) } else { self.dismiss(agent) }
        }
        self.roster.all.borrow_mut().retain(|agent| agent.mind.borrow().is_some());
    }
}

/// Lua holds each agent, and agents hold Lua and each other, so these are cut by hand.
pub fn release(agent: &Agent) {
    agent.brains.take();
    agent.mind.take();
    agent.current_move.take();
}
