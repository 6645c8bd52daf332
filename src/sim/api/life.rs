//! Fighting, spawning, doors, and taking turns.

use mlua::Value;

use super::senses::watched;
use super::values::ANY_SIZE;
use super::{Binder, Call};
use crate::nav::{Cell, Point, Target, angle_of, cell_of};
use crate::scene::MOST_AGENTS;
use crate::sim::world::Agent;
use crate::tree::did_you_mean;

/// Cells between two bodies' middles within which a blow reaches, unless the script says.
const MELEE: f64 = 1.5;

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    bind.agent("damage", |call, id, (amount, by): (Value, Value)| {
        let amount = call.number("the damage", &amount, ANY_SIZE)?;
        let by = (!by.is_nil()).then(|| call.body(&by)).transpose()?;
        call.env.bill(200)?;
        call.world().damage(id, amount, by);
        Ok(())
    })?;
    bind.agent("heal", |call, id, amount: Value| {
        call.world().heal(id, call.number("the amount", &amount, ANY_SIZE)?);
        Ok(())
    })?;
    bind.agent("attack", |call, id, (target, damage, range): (Value, Value, Value)| {
        watched(call, &target)?;
        let victim = call.body(&target)?;
        let damage = call.number("the damage", &damage, ANY_SIZE)?;
        let range = call.maybe_number("the range", &range, ANY_SIZE)?.unwrap_or(MELEE);
        let mut world = call.world();
        let offset = world[victim].at - world[id].at;
        if !world[id].is_alive()
            || !world[victim].is_alive()
            || offset.length() > range
            || !world.nav.spend(id, 1)
        {
            return Ok(None);
        }
        world[id].heading = angle_of(offset);
        let aimed = world.aim(id, Target::Body(victim));
        let hit = world.nav.strikes(&world[id], aimed, &world[victim]);
        if hit {
            world.damage(victim, damage, Some(id));
        }
        Ok(Some(hit))
    })?;
    bind.agent("kills", |call, id, tag: Value| {
        let tag = (!tag.is_nil()).then(|| call.text("a tag", &tag)).transpose()?;
        let world = call.env.world.borrow();
        call.env.bill(world.victims(id).len())?;
        Ok(world
            .victims(id)
            .iter()
            .filter(|victim| tag.as_ref().is_none_or(|tag| world[**victim].is_a(tag)))
            .count())
    })?;
    bind.agent("remove", |call, id, ()| {
        call.world().remove(id);
        Ok(())
    })?;
    bind.agent("teleport", |call, id, target: Value| {
        let at = open_point(call, &target)?;
        call.world().nav.teleport(id, at);
        Ok(())
    })?;
    bind.agent("step", |call, id, (x, y): (Value, Value)| {
        let step = Cell::new(
            call.number("dx", &x, -1.0..=1.0)?.round() as i32,
            call.number("dy", &y, -1.0..=1.0)?.round() as i32,
        );
        Ok(call.world().nav.take_step(id, step))
    })?;
    bind.agent("spend", |call, id, points: Value| {
        let points = call.maybe_number("the points", &points, 0.0..=100.0)?.unwrap_or(1.0);
        Ok(call.world().nav.spend(id, points.ceil() as u32))
    })?;

    bind.world("spawn", spawn)?;
    bind.world("agents", |call, tag: Value| {
        let tag = (!tag.is_nil()).then(|| call.text("a tag", &tag)).transpose()?;
        let world = call.env.world.borrow();
        let all = || world.nav.bodies().map(|body| body.id).collect();
        let found: Vec<_> = tag.map_or_else(all, |tag| world.nav.called(&tag).collect());
        call.env.bill(5 * found.len())?;
        let living = found.into_iter().filter(|id| world[*id].is_alive());
        call.lua.create_sequence_from(living.map(|id| call.env.object(id)))
    })?;
    bind.world("deaths", |call, tag: Value| {
        Ok(total(call, &tag, |agent| f64::from(agent.health <= 0.0))? as i64)
    })?;
    bind.world("damage_taken", |call, tag: Value| total(call, &tag, |agent| agent.damage_taken))?;
    bind.world("is_open", |call, target: Value| {
        let cell = cell_of(call.point(&target)?);
        Ok(call.world().nav.grid.is_open(cell))
    })?;
    bind.world("set_door", |call, (name, open): (Value, bool)| {
        let mut world = call.world();
        let cell = *call.named("door", &world.nav.landmarks.doors, &name)?;
        Ok(world.nav.set_door(cell, open))
    })
}

/// The sum over everyone of a tag who is or was in the scene, or with none over all of them.
fn total(call: &Call, tag: &Value, amount: impl Fn(&Agent) -> f64) -> mlua::Result<f64> {
    let tag = (!tag.is_nil()).then(|| call.text("a tag", tag)).transpose()?;
    let world = call.env.world.borrow();
    call.env.bill(world.agents.len())?;
    let meant = world.bodies().filter(|body| tag.as_ref().is_none_or(|tag| body.is_a(tag)));
    Ok(meant.fold(0.0, |sum, body| sum + amount(&world.agents[body.id.index()])))
}

fn open_point(call: &Call, target: &Value) -> mlua::Result<Point> {
    let at = call.point(target)?;
    if call.world().nav.grid.is_open(cell_of(at)) {
        Ok(at)
    } else {
        call.fail(format_args!("[{}, {}] is in a wall or off the map", at.x, at.y))
    }
}

/// The body is there at once. Its brains start in the next tick.
fn spawn(call: &Call, (template, at): (Value, Value)) -> mlua::Result<mlua::AnyUserData> {
    let name = call.text("the template's name", &template)?;
    let templates = &call.env.stage.templates;
    let Some((index, cast)) =
        templates.iter().enumerate().find(|(_, cast)| cast.agent.name == name)
    else {
        let hint = did_you_mean(&name, templates.iter().map(|cast| &cast.agent.name));
        return call.fail(format_args!("the scene has no template \"{name}\"{hint}"));
    };
    let at = if at.is_nil() { cast.at } else { open_point(call, &at)? };
    let mut world = call.world();
    call.env.bill(2000)?;
    if world.agents.len() >= MOST_AGENTS {
        return call.fail(format_args!("the run is at its limit of {MOST_AGENTS} agents"));
    }
    let number = world.nav.ever_of_kind(&name);
    let free = (number + 1..)
        .map(|number| format!("{name}#{number}"))
        .find(|name| world.ever_named(name).is_none());
    world.spawn([(free.unwrap_or_default(), at, cast.spec.clone())]);
    call.env.newcomers.borrow_mut().push(index);
    drop(world);
    call.env.add_actor(call.lua, &cast.agent)
}
