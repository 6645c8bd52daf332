//! The `agent` and `world` objects: their fields, and how they find their methods.

use std::rc::Rc;

use mlua::{AnyUserData, IntoLua, Lua, MetaMethod, Table, UserDataFields, UserDataMethods, Value};

use crate::api;
use crate::nav::BodyId;
use crate::runtime::tooling::{Lookup, Plain, quick_index};
use crate::sim::{Environment, WorldState};
use crate::tree::json::number;

pub struct AgentObject(pub BodyId);
pub struct WorldObject;

pub fn agent_id(value: &Value) -> Option<BodyId> {
    value.as_userdata()?.borrow::<AgentObject>().ok().map(|agent| agent.0)
}

/// `Nil` if there is no such field, and nothing for one that [`agent_object`] gives.
pub fn agent_field(world: &WorldState, id: BodyId, field: &[u8]) -> Option<Plain> {
    let body = &world[id];
    let agent = &world.agents[id.index()];
    let tidy = |amount| number(amount).as_i64().map_or(Plain::Number(amount), Plain::Integer);
    Some(match field {
        b"x" => Plain::Number(body.at.x),
        b"y" => Plain::Number(body.at.y),
        b"vx" => Plain::Number(body.velocity.x),
        b"vy" => Plain::Number(body.velocity.y),
        b"heading" => Plain::Number(body.heading.to_degrees()),
        b"speed" => Plain::Number(body.spec.speed),
        b"moving" => Plain::Boolean(body.motion.is_some()),
        b"alive" => Plain::Boolean(body.is_alive()),
        b"health" => tidy(agent.health),
        b"max_health" => tidy(agent.max_health),
        b"points" => Plain::Integer(body.points.into()),
        b"name" | b"kind" | b"bb" => return None,
        _ => Plain::Nil,
    })
}

fn agent_object(
    lua: &Lua,
    env: &Environment,
    id: BodyId,
    field: &[u8],
) -> Option<mlua::Result<Value>> {
    let world = env.world.borrow();
    Some(match field {
        b"name" => (*world[id].name).into_lua(lua),
        b"kind" => world[id].kind().into_lua(lua),
        b"bb" => (&env.actors.borrow()[id.index()].bb).into_lua(lua),
        _ => return None,
    })
}

fn world_field(WorldState { nav, .. }: &WorldState, field: &[u8]) -> Plain {
    match field {
        b"tick" => Plain::Integer(nav.clock.game_tick() as i64),
        b"time" => Plain::Number(nav.clock.time()),
        b"hour" => Plain::Number(nav.clock.hour()),
        b"day" => i64::try_from(nav.clock.day())
            .map_or(Plain::Number(nav.clock.day() as f64), Plain::Integer),
        b"turn_based" => Plain::Boolean(nav.clock.turn_based),
        b"width" => Plain::Integer(nav.grid.size().x.into()),
        b"height" => Plain::Integer(nav.grid.size().y.into()),
        _ => Plain::Nil,
    }
}

/// A field that a script has set on the object, or else a method.
fn own_or_method(object: &AnyUserData, methods: &Table, key: Value) -> mlua::Result<Value> {
    match object.user_value::<Option<Table>>()?.map(|own| own.raw_get(&key)).transpose()? {
        None | Some(Value::Nil) => methods.raw_get(key),
        Some(own) => Ok(own),
    }
}

/// Scripts may keep fields of their own on an object, but not under a name that the preview uses.
fn set_own(
    lua: &Lua,
    owner: &str,
    (object, key, value): (AnyUserData, Value, Value),
) -> mlua::Result<()> {
    let is_ours = |entry: &&api::ApiEntry| {
        entry.owner == owner && key.as_string().is_some_and(|key| *key == entry.name)
    };
    if let Some(entry) = api::entries().iter().find(is_ours) {
        return Err(mlua::Error::runtime(format!("{owner}.{} is for reading only", entry.name)));
    }
    if object.user_value::<Option<Table>>()?.is_none() {
        object.set_user_value(lua.create_table()?)?;
    }
    object.user_value::<Table>()?.raw_set(key, value)
}

/// What is no field of the preview's is one of the object's own, or a method.
fn look_up(field: Plain) -> Lookup {
    if field == Plain::Nil { Lookup::Member } else { Lookup::Value(field) }
}

pub fn register(lua: &Lua, env: &Rc<Environment>) -> mlua::Result<()> {
    let quick = env.clone();
    let slow = env.clone();
    let read = move |address, key: &[u8]| {
        let id = quick.agent_at(address);
        id.and_then(|id| agent_field(&quick.world.borrow(), id, key)).map_or(Lookup::Ask, look_up)
    };
    let fallback = lua.create_function(move |lua, (object, key): (AnyUserData, Value)| {
        let id = object.borrow::<AgentObject>()?.0;
        let field = key.as_string().and_then(|key| agent_object(lua, &slow, id, &key.as_bytes()));
        field.unwrap_or_else(|| own_or_method(&object, &slow.agent_methods, key))
    })?;
    let index = quick_index(lua, read, &env.agent_methods, fallback)?;
    lua.register_userdata_type::<AgentObject>(|class| {
        class.add_meta_field(MetaMethod::Index, index);
        class.add_meta_function(MetaMethod::NewIndex, |lua, args| set_own(lua, "agent", args));
        let own = env.clone();
        class.add_meta_method(MetaMethod::ToString, move |_, agent, ()| {
            Ok(own.world.borrow()[agent.0].name.to_string())
        });
    })?;

    let quick = env.clone();
    let slow = env.clone();
    let read = move |_, key: &[u8]| look_up(world_field(&quick.world.borrow(), key));
    let fallback = lua.create_function(move |_, (object, key): (AnyUserData, Value)| {
        own_or_method(&object, &slow.world_methods, key)
    })?;
    let index = quick_index(lua, read, &env.world_methods, fallback)?;
    lua.register_userdata_type::<WorldObject>(|class| {
        class.add_meta_field(MetaMethod::Index, index);
        class.add_meta_function(MetaMethod::NewIndex, |lua, args| set_own(lua, "world", args));
        class.add_meta_method(MetaMethod::ToString, |_, _, ()| Ok("world"));
    })
}
