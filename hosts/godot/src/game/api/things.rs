//! Things to use, items on the ground, and interacting.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{Result, Value};

use super::Binder;
use super::senses::call;
use crate::game::agent::Agent;
use crate::game::landmarks::{Thing, set_present};
use crate::game::target::Target;
use crate::game::{Game, report};
use crate::names::{key_of, kind_of, name_of};
use crate::scene::is_doomed;

/// In cells.
const REACH: f32 = 1.6;

impl Game {
    /// A second thing of one name is given a number. Returns the name.
    pub fn add_thing(&self, mut thing: Thing) -> String {
        let stem = kind_of(&thing.name).to_owned();
        let mut numbers = 2..;
        while let Some(namesake) = self.landmarks.thing(&thing.name) {
            if is_doomed(&namesake.node) {
                self.remove_thing(&thing.name, &namesake.node);
                break;
            }
            thing.name = format!("{stem} {}", numbers.next().unwrap_or_default());
        }
        if !self.landmarks.is_there(&thing) {
            set_present(&thing.node, false);
        }
        self.declare(&thing);
        let name = thing.name.clone();
        self.new_things.borrow_mut().push(name.clone());
        self.landmarks.things.borrow_mut().insert(key_of(&name), Rc::new(thing));
        name
    }

    /// Tells the kit where a thing to use stands.
    fn declare(&self, thing: &Thing) {
        if let Some(spot) = self.space.position_of(&thing.node).filter(|_| thing.count.is_none()) {
            let at = [spot.at.x.into(), spot.at.y.into()];
            report(self.library.kit().put_thing(&thing.name, &thing.kind, at, thing.places));
        }
    }

    pub fn place_new_things(&self) {
        for thing in self.new_things.take().iter().filter_map(|name| self.landmarks.thing(name)) {
            self.declare(&thing);
        }
    }

    /// Another node may have taken the name by now.
    pub fn remove_thing(&self, name: &str, node: &Gd<Node>) {
        let Some(thing) = self.landmarks.thing(name).filter(|thing| thing.node == *node) else {
            return;
        };
        self.landmarks.things.borrow_mut().remove(&key_of(name));
        if thing.count.is_none() {
            report(self.library.kit().remove_thing(name));
        }
        // One that the game has dropped does not come back with its level.
        if thing.address.starts_with('/') {
            self.landmarks.taken.borrow_mut().remove(&thing.address);
        }
    }

    fn gap(&self, agent: &Agent, node: &Gd<Node>) -> f32 {
        self.space
            .position_of(node)
            .map_or(f32::INFINITY, |spot| spot.distance_to(agent.spot(&self.space)))
    }

    fn things(&self) -> Vec<Rc<Thing>> {
        self.landmarks
            .things
            .borrow()
            .values()
            .filter(|thing| self.landmarks.is_there(thing))
            .cloned()
            .collect()
    }

    fn nearest_item(&self, agent: &Agent, word: &str) -> Option<Rc<Thing>> {
        let is_meant = |thing: &Rc<Thing>| {
            [&thing.name, &thing.kind].iter().any(|own| key_of(own) == key_of(word))
        };
        let items =
            self.things().into_iter().filter(|thing| thing.count.is_some() && is_meant(thing));
        items.min_by(|a, b| self.gap(agent, &a.node).total_cmp(&self.gap(agent, &b.node)))
    }

    fn pick_up(&self, agent: &Rc<Agent>, word: &str) -> Result<bool> {
        let item = self
            .nearest_item(agent, word)
            .filter(|item| agent.is_alive() && self.gap(agent, &item.node) <= REACH);
        let Some(item) = item else { return Ok(false) };
        self.landmarks.taken.borrow_mut().insert(item.address.clone());
        set_present(&item.node, false);
        let count = item.count.unwrap_or(1);
        let has_own_items = agent.signatures.borrow().contains_key("add_item");
        if has_own_items {
            call(agent, "add_item", (item.kind.as_str(), count))?;
        } else {
            self.library
                .kit()
                .call::<()>("add_item", (agent.name.as_str(), item.kind.as_str(), count))
                .map_err(pleach::mlua::Error::runtime)?;
        }
        let data = [
            ("item", item.kind.to_variant()),
            ("count", count.to_variant()),
            ("thing", item.name.to_variant()),
        ];
        self.tell(agent, "PickedUp", &data, None);
        Ok(true)
    }

    /// The nearest agent, thing or item within reach.
    pub fn at_hand(&self, agent: &Rc<Agent>) -> Option<Target> {
        let others = self
            .roster
            .living()
            .into_iter()
            .filter(|other| !Rc::ptr_eq(other, agent))
            .map(Target::Agent);
        let things = self.things().into_iter().map(|thing| Target::Node(thing.node.instance_id()));
        let gaps = others
            .chain(things)
            .filter_map(|target| Some((self.gap(agent, &target.node()?), target)));
        gaps.filter(|(gap, _)| *gap <= REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, target)| target)
    }

    /// False if the target is out of reach.
    pub fn interact(&self, agent: &Rc<Agent>, target: &Target) -> Result<bool> {
        let is_free = agent.is_alive() && agent.talk_holder.borrow().is_none();
        let node = target.node().filter(|node| {
            is_free && target.spot(self).is_some() && self.gap(agent, node) <= REACH
        });
        let Some(node) = node else { return Ok(false) };
        let thing =
            self.landmarks.things.borrow().values().find(|thing| thing.node == node).cloned();
        let plain_name = name_of(&node);
        let (name, kind, dialogue) = match (target, &thing) {
            (Target::Agent(other), _) => {
                (other.name.as_str(), other.kind(), other.settings.dialogue.as_str())
            }
            (_, Some(thing)) if !self.landmarks.is_there(thing) => return Ok(false),
            (_, Some(thing)) => (thing.name.as_str(), thing.kind.as_str(), thing.dialogue.as_str()),
            _ => (plain_name.as_str(), kind_of(&plain_name), ""),
        };
        let mut data = vec![
            ("by", agent.name.to_variant()),
            ("with", name.to_variant()),
            ("kind", kind.to_variant()),
        ];
        data.extend((!dialogue.is_empty()).then(|| ("dialogue", dialogue.to_variant())));
        self.tell(agent, "Interact", &data, None);
        match target {
            Target::Agent(other) => self.tell(other, "Interact", &data[..3], None),
            _ => _ = self.pick_up(agent, name)?,
        }
        Ok(true)
    }
}

pub(super) fn bind(bind: &Binder) -> Result<()> {
    bind.agent("nearest_item", |game, agent, word: String| {
        Ok(game.nearest_item(agent, &word).map(|item| item.name.clone()))
    })?;
    bind.agent("pick_up", |game, agent, word: String| game.pick_up(agent, &word))?;
    bind.agent("interact", |game, agent, target: Value| {
        game.interact(agent, &game.target_of(&target)?)
    })
}
