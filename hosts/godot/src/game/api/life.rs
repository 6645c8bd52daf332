//! Health, death, and coming and going.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{Error, Result, Value};

use super::Binder;
use super::senses::{aim_error, call};
use crate::game::Game;
use crate::game::agent::Agent;
use crate::game::save::Loss;
use crate::game::space::Spot;

/// In cells: how wide of its middle a blow still hits an agent.
const BODY_RADIUS: f32 = 0.3;

/// An integer if it is whole, so that a text shows no `.0`.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        Value::Integer(value as i64)
    } else {
        Value::Number(value)
    }
}

fn amount(value: f64) -> Result<f64> {
    if value >= 0.0 {
        Ok(value)
    } else {
        Err(Error::runtime(format!("an amount of health cannot be {value}")))
    }
}

impl Game {
    pub fn damage(
        self: &Rc<Self>,
        agent: &Rc<Agent>,
        amount: f64,
        by: Option<&Rc<Agent>>,
    ) -> Result<()> {
        if !agent.is_alive() {
            return Ok(());
        }
        let before = agent.health();
        let health = (before - amount).max(0.0);
        agent.set_health(health);
        let by_name = by.map(|by| by.name.clone());
        let data = self
            .lua()
            .create_table_from([("amount", number(amount)), ("health", number(health))])?;
        data.raw_set("by", by_name.as_deref())?;
        self.post(agent, "Damaged", Value::Table(data), None);
        let mut toll = self.toll.borrow_mut();
        let words = [agent.tags(), vec![agent.name.clone(), agent.kind().to_owned()]].concat();
        let loss =
            toll.entry(agent.name.clone()).or_insert_with(|| Loss { words, ..Loss::default() });
        loss.health += before - health;
        if health > 0.0 {
            return Ok(());
        }
        loss.killers.push(by_name.clone().unwrap_or_default());
        drop(toll);
        agent.has_ended.set(true);
        agent.life.die();
        self.tell(
            agent,
            "Died",
            &[("by", by_name.map(|name| name.to_variant()).unwrap_or_default())],
            None,
        );
        self.end_move(agent, Some("died"));
        if let Some(by) = by {
            self.tell(
                by,
                "Killed",
                &[("name", agent.name.to_variant()), ("kind", agent.kind().to_variant())],
                None,
            );
        }
        if let Some(mut brain) = agent.brain_node() {
            brain.call_deferred("emit_signal", &["died".to_variant()]);
        }
        Ok(())
    }

    /// `name` is for an agent who comes back from a save.
    pub fn spawn(&self, template: &str, at: Option<Spot>, name: Option<&str>) -> Result<Rc<Agent>> {
        let stem = |scene: &Gd<PackedScene>| {
            crate::names::key_of(&scene.get_path().get_file().get_basename().to_string())
        };
        let scene =
            self.templates.iter().find(|scene| stem(scene) == crate::names::key_of(template));
        let missing = || {
            Error::runtime(format!(
                "there is no template \"{template}\"; add a scene of that name to the PleachWorld's Templates"
            ))
        };
        let mut node = scene.and_then(|scene| scene.instantiate()).ok_or_else(missing)?;
        node.set_name(name.unwrap_or(template));
        let Some(mut parent) = self.scene_root() else {
            node.free();
            return Err(Error::runtime("the PleachWorld is not in the scene"));
        };
        self.roster.next_name.replace(name.map(str::to_owned));
        parent.add_child_ex(&node).force_readable_name(true).done();
        self.roster.next_name.take();
        if let Some(at) = at {
            self.space.put(&node, at);
            self.roster.forget_crowds();
        }
        let Some(agent) = self.roster.with_body(node.instance_id()) else {
            node.queue_free();
            return Err(Error::runtime(format!(
                "the root of the template \"{template}\" has no PleachBrain as its child"
            )));
        };
        agent.template.replace(Some(template.to_owned()));
        Ok(agent)
    }

    fn losses<T: std::iter::Sum>(&self, tag: Option<String>, count: impl Fn(&Loss) -> T) -> T {
        let toll = self.toll.borrow();
        toll.values()
            .filter(|loss| tag.as_ref().is_none_or(|tag| loss.words.contains(tag)))
            .map(count)
            .sum()
    }
}

pub(super) fn bind(bind: &Binder) -> Result<()> {
    bind.agent("damage", |game, agent, (damage, by): (f64, Option<Value>)| {
        game.damage(agent, amount(damage)?, by.map(|by| game.agent_of(&by)).transpose()?.as_ref())
    })?;
    bind.agent("heal", |_, agent, gain: f64| {
        if agent.is_alive() {
            agent.set_health((agent.health() + amount(gain)?).min(agent.max_health()));
        }
        Ok(())
    })?;
    bind.agent("attack", |game, agent, (victim, damage, range): (Value, Value, Option<f32>)| {
        let victim = game.agent_of(&victim)?;
        let gap = victim.spot(&game.space).distance_to(agent.spot(&game.space));
        if !agent.is_alive() || !victim.is_alive() || gap > range.unwrap_or(1.5) {
            return Ok(None);
        }
        let hits = aim_error(game, agent).abs() <= BODY_RADIUS.atan2(gap);
        if hits {
            call(&victim, "damage", (damage, agent.object()))?;
        }
        Ok(Some(hits))
    })?;
    bind.agent("kills", |game, agent, tag| {
        Ok(game.losses(tag, |loss| {
            loss.killers.iter().filter(|killer| **killer == agent.name).count()
        }))
    })?;
    bind.agent("remove", |game, agent, ()| {
        agent.has_ended.set(true);
        agent.life.leave();
        game.end_move(agent, None);
        if let Some(mut body) = agent.body() {
            body.queue_free();
        }
        Ok(())
    })?;
    bind.world("deaths", |game, tag| Ok(game.losses(tag, |loss| loss.killers.len())))?;
    bind.world("damage_taken", |game, tag| Ok(number(game.losses(tag, |loss| loss.health))))?;
    bind.world("spawn", |game, (template, at): (String, Option<Value>)| {
        let at = at.map(|at| game.locate(&at)).transpose()?.flatten();
        Ok(game.spawn(&template, at, None)?.object())
    })
}
