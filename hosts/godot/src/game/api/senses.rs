//! What an agent can find out about others and about the ground.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{Error, Function, ObjectLike, Result, Table, Value};

use super::{Binder, option};
use crate::game::Game;
use crate::game::agent::Agent;
use crate::game::landmarks::Sort;
use crate::game::space::{Spot, length_of};
use crate::game::target::Target;

fn can_see(game: &Game, agent: &Agent, target: &Target) -> bool {
    let Some(there) = target.spot(game).filter(|_| agent.is_alive()) else { return false };
    let here = agent.spot(&game.space);
    let way = there.at - here.at;
    let aside = Vector2::from_angle(agent.heading(&game.space)).angle_to(way).abs();
    let is_in_cone =
        way.is_zero_approx() || aside <= agent.settings.field_of_view.to_radians() / 2.0 + 1e-4;
    way.length() <= agent.settings.sight
        && is_in_cone
        && game.is_clear(here, there, target.node().as_ref())
}

/// By the other's name, then by his kind, and then by his tags.
fn relation(agent: &Agent, other: &Agent) -> Option<String> {
    let relations = agent.relations.borrow();
    let by_tag = || relations.iter().find(|(whom, _)| other.is(whom)).map(|(_, word)| word);
    relations.get(&other.name).or(relations.get(other.kind())).or_else(by_tag).cloned()
}

/// The first `most` of the other living agents who fit the query, nearest first.
fn others(
    game: &Game,
    agent: &Rc<Agent>,
    range: f32,
    query: &Value,
    most: usize,
) -> Result<Vec<Value>> {
    let options = query.as_table().cloned();
    let tag = query.as_string().map(|tag| tag.to_string_lossy()).or(option(&options, "tag")?);
    let filter = query.as_function().cloned().or(option::<Function>(&options, "filter")?);
    let wanted_relation = option::<String>(&options, "relation")?;
    let must_be_seen = option(&options, "visible")?.unwrap_or(false);
    let here = agent.spot(&game.space);
    let mut near = Vec::new();
    for (spot, other) in game.roster.crowd(&game.space, tag.as_deref()).iter() {
        let gap = spot.distance_to(here);
        let fits = gap <= range
            && !Rc::ptr_eq(other, agent)
            && other.is_alive()
            && (wanted_relation.is_none() || relation(agent, other) == wanted_relation);
        near.extend(fits.then(|| (gap, other.clone())));
    }
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut found = Vec::new();
    for (_, other) in near {
        let other = other.object();
        let is_seen = !must_be_seen || call(agent, "can_see", &other)?;
        if is_seen && filter.as_ref().map_or(Ok(true), |filter| filter.call(&other))? {
            found.push(other);
        }
        if found.len() == most {
            break;
        }
    }
    Ok(found)
}

/// Calls a method as a script would, so that the game's own takes the place of Pleach's.
pub fn call(
    agent: &Agent,
    method: &str,
    arguments: impl pleach::mlua::IntoLuaMulti,
) -> Result<bool> {
    agent.object().as_userdata().map_or(Ok(false), |object| object.call_method(method, arguments))
}

/// Where the target was one reaction time ago, going by how it moves now.
fn perceived(game: &Game, agent: &Agent, target: &Value) -> Result<(Spot, Vector2)> {
    let target = game.target_of(target)?;
    let spot = target.spot(game).ok_or_else(|| Error::runtime("the target is gone"))?;
    let velocity = target.velocity(game);
    Ok((spot.shifted(-velocity * agent.skill.get()[0]), velocity))
}

/// In radians.
pub fn aim_error(game: &Game, agent: &Agent) -> f32 {
    (game.random.borrow_mut().f32() * 2.0 - 1.0) * agent.skill.get()[1].to_radians()
}

fn bind_agent(bind: &Binder) -> Result<()> {
    bind.agent("distance_to", |game, agent, target: Value| {
        Ok(game
            .locate(&target)?
            .map_or(f32::INFINITY, |spot| spot.distance_to(agent.spot(&game.space))))
    })?;
    bind.agent("cells_to", |game, agent, target: Value| {
        let steps = game
            .locate(&target)?
            .map(|spot| (spot.at.floor() - agent.spot(&game.space).at.floor()).abs());
        Ok(steps.map_or(Value::Number(f64::INFINITY), |steps| {
            Value::Integer(steps.x.max(steps.y) as i64)
        }))
    })?;
    bind.agent("can_see", |game, agent, target: Value| {
        Ok(can_see(game, agent, &game.target_of(&target)?))
    })?;
    bind.agent("nearest", |game, agent, query: Value| {
        let range = option(&query.as_table().cloned(), "range")?.unwrap_or(f32::INFINITY);
        Ok(others(game, agent, range, &query, 1)?.pop())
    })?;
    bind.agent("all_within", |game, agent, (range, query): (f32, Value)| {
        others(game, agent, range, &query, usize::MAX)
    })?;
    bind.agent("perceive", |game, agent, target: Value| {
        let (spot, velocity) = perceived(game, agent, &target)?;
        let table = game.point_table(spot)?;
        table.raw_set("vx", velocity.x)?;
        table.raw_set("vy", velocity.y)?;
        Ok(table)
    })?;
    bind.agent("aim", |game, agent, target: Value| {
        let here = agent.spot(&game.space).at;
        let (spot, _) = perceived(game, agent, &target)?;
        game.point_table(Spot {
            at: here + (spot.at - here).rotated(aim_error(game, agent)),
            ..spot
        })
    })?;
    bind.agent("set_skill", |_, agent, (reaction, aim_error): (f32, Option<f32>)| {
        agent.skill.set([reaction, aim_error.unwrap_or(agent.skill.get()[1])]);
        Ok(())
    })?;
    bind.agent("in_zone", |game, agent, name: String| {
        let missing = || {
            Error::runtime(format!(
                "there is no zone \"{name}\"; a zone is an Area2D or an Area3D of that name"
            ))
        };
        let zones = Some(game.landmarks.find_all(Sort::Zone, &name))
            .filter(|zones| !zones.is_empty())
            .ok_or_else(missing)?;
        let Some(body) = agent.body().filter(|_| agent.is_alive()) else { return Ok(false) };
        Ok(zones
            .into_iter()
            .any(|mut zone| zone.call("overlaps_body", &[body.to_variant()]).booleanize()))
    })?;
    bind.agent("is", |_, agent, word: String| Ok(agent.is(&word)))?;
    bind.agent("relation", |game, agent, other: Value| {
        Ok(relation(agent, &*game.agent_of(&other)?))
    })?;
    bind.agent("set_relation", |_, agent, (whom, word): (Value, Option<String>)| {
        let whom = whom.to_string()?;
        match word {
            Some(word) => agent.relations.borrow_mut().insert(whom, word),
            None => agent.relations.borrow_mut().remove(&whom),
        };
        Ok(())
    })
}

pub(super) fn bind(bind: &Binder) -> Result<()> {
    bind_agent(bind)?;
    bind.world("find", |game, name: String| {
        Ok(game.roster.named(&name).filter(|agent| agent.is_alive()).map(|agent| agent.object()))
    })?;
    bind.world("agents", |game, tag: Option<String>| {
        let fit = game
            .roster
            .living()
            .into_iter()
            .filter(|agent| tag.as_ref().is_none_or(|tag| agent.is(tag)));
        Ok(Vec::from_iter(fit.map(|agent| agent.object())))
    })?;
    bind.world("copies", |game, name: String| {
        let copies = game.roster.living().into_iter().filter(|agent| agent.kind() == name);
        Ok(Vec::from_iter(copies.map(|agent| agent.object())))
    })?;
    bind.world("place", |game, name: String| {
        let spot = game.landmarks.place(&name).and_then(|node| game.space.position_of(&node));
        spot.map(|spot| game.point_table(spot)).transpose()
    })?;
    bind.world("path", |game, (from, to): (Value, Value)| {
        let path = game
            .locate(&from)?
            .zip(game.locate(&to)?)
            .and_then(|(from, to)| game.space.path(from, to));
        let points = path.as_ref().map(|path| {
            path.iter().map(|spot| game.point_table(*spot)).collect::<Result<Vec<Table>>>()
        });
        Ok((points.transpose()?, path.as_deref().map(length_of)))
    })?;
    bind.world("is_open", |game, target: Value| {
        Ok(game
            .locate(&target)?
            .is_some_and(|spot| game.space.is_open(spot, |id| game.roster.owner_of(id).is_some())))
    })?;
    bind.world("is_clear", |game, (from, to): (Value, Value)| {
        let to = game.target_of(&to)?;
        Ok(game
            .locate(&from)?
            .zip(to.spot(game))
            .is_some_and(|(a, b)| game.is_clear(a, b, to.node().as_ref())))
    })?;
    bind.world("set_door", |game, (name, is_open): (String, bool)| match game.landmarks.set_door(&name, is_open) {
        true => Ok(true),
        false => Err(Error::runtime(format!("there is no door \"{name}\"; a door is a StaticBody2D or a StaticBody3D of that name"))),
    })
}
