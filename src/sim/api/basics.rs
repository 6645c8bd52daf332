//! Stopping, speaking, sending and looking things up.

use mlua::{IntoLuaMulti, Value};

use super::Binder;
use super::values::ANY_SIZE;
use crate::nav::{cell_of, centre};
use crate::sim::Happening;
use crate::tree::Hour;

/// Seconds for which a bubble shows, and an animation plays, unless the script says.
const BUBBLE_SECONDS: f64 = 2.5;
const ANIMATION_SECONDS: f64 = 1.0;

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    bind.agent("stop", |call, id, ()| {
        call.world().nav.stop(id, call.owner());
        Ok(())
    })?;
    bind.agent("halt", |call, id, ()| {
        call.world().nav.halt(id, call.owner());
        Ok(())
    })?;
    bind.agent("cancel", |call, id, ()| {
        call.world().cancel_animation(id, call.owner());
        call.env.tell_kit("cancel", id)
    })?;
    bind.agent("set_speed", |call, id, speed: Value| {
        call.world()[id].spec.speed = call.number("speed", &speed, 0.0..=1000.0)?;
        Ok(())
    })?;
    bind.agent("distance_to", |call, id, target: Value| {
        Ok(call.points_of(id, &target)?.map_or(f64::INFINITY, |[here, there]| there.distance(here)))
    })?;
    bind.agent("play", |call, id, (name, seconds): (Value, Value)| {
        let seconds =
            call.maybe_number("seconds", &seconds, ANY_SIZE)?.unwrap_or(ANIMATION_SECONDS);
        let name = call.text("the animation's name", &name)?;
        call.world().play(id, call.owner(), name.into(), seconds);
        Ok(())
    })?;
    bind.agent("say", |call, id, (text, seconds): (Value, Value)| {
        let seconds = call.maybe_number("seconds", &seconds, ANY_SIZE)?.unwrap_or(BUBBLE_SECONDS);
        let text = call.text("what is said", &text)?;
        call.world().say(id, text.into(), seconds);
        Ok(())
    })?;
    bind.agent("notify_server", |call, id, (message, data): (Value, Value)| {
        let message = call.text("the message", &message)?;
        let data = call.json(&data)?;
        call.world().notify_server(id, &message, &data);
        call.env.record(Some(id), Happening::Notify { message, data });
        Ok(())
    })?;
    bind.agent("send", |call, id, (event, data): (Value, Value)| {
        call.json(&data)?;
        call.env.post(id, call.text("the event's name", &event)?, data, None)
    })?;

    bind.world("find", |call, name: Value| {
        let found = name.as_string().and_then(|name| call.world().find(&name.to_str().ok()?));
        Ok(found.filter(|id| call.world()[*id].is_alive()).map(|id| call.env.object(id)))
    })?;
    bind.world("copies", |call, name: Value| {
        let name = call.text("the agent's name", &name)?;
        let world = call.env.world.borrow();
        let called = Vec::from_iter(world.nav.called(&name));
        call.env.bill(5 * called.len())?;
        let copies =
            called.into_iter().filter(|id| world[*id].is_alive() && world[*id].kind() == name);
        call.lua.create_sequence_from(copies.map(|id| call.env.object(id)))
    })?;
    bind.world("place", |call, name: Value| {
        let name = call.text("the place's name", &name)?;
        let found = call.world().nav.landmarks.spot(&name);
        found.map(|at| call.point_table(at)).transpose()
    })?;
    bind.world("between", |call, (from, to): (Value, Value)| {
        let (from, to) = (call.hour("the first hour", &from)?, call.hour("the last hour", &to)?);
        Ok(Hour::is_between(call.world().nav.clock.hour(), from, to))
    })?;
    bind.world("path", |call, (from, to): (Value, Value)| {
        let (from, to) = (cell_of(call.point(&from)?), cell_of(call.point(&to)?));
        call.env.bill(10 * (to - from).abs().max_element() as usize)?;
        let world = call.env.world.borrow();
        let Some(path) = world.nav.finder.borrow_mut().find(&world.nav.grid, from, to) else {
            return Value::Nil.into_lua_multi(call.lua);
        };
        let points = call.lua.create_table_with_capacity(path.cells.len(), 0)?;
        path.cells.iter().try_for_each(|cell| points.raw_push(call.point_table(centre(*cell))?))?;
        (points, path.length).into_lua_multi(call.lua)
    })
}
