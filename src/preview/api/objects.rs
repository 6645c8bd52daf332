//! The `agent` and `world` objects: their fields, and how they find their methods.

use std::rc::Rc;

use mlua::{AnyUserData, IntoLua, Lua, MetaMethod, Table, UserDataMethods, Value};

use super::SceneState;
use crate::nav::BodyId;
use crate::project::api;
use crate::runtime::data;
use crate::tree::json::number;

pub struct AgentObject(pub BodyId);
pub struct WorldObject;

pub fn agent_id(value: &Value) -> Option<BodyId> {
    value.as_userdata()?.borrow::<AgentObject>().ok().map(|agent| agent.0)
}

fn agent_field(
    lua: &Lua,
    state: &SceneState,
    id: BodyId,
    field: &[u8],
) -> Option<mlua::Result<Value>> {
    let world = state.world.borrow();
    let body = &world[id];
    Some(match field {
        b"name" => (*body.name).into_lua(lua),
        b"x" => body.at.x.into_lua(lua),
        b"y" => body.at.y.into_lua(lua),
        b"vx" => body.velocity.x.into_lua(lua),
        b"vy" => body.velocity.y.into_lua(lua),
        b"heading" => body.heading.to_degrees().into_lua(lua),
        b"speed" => body.spec.speed.into_lua(lua),
        b"moving" => body.motion.is_some().into_lua(lua),
        b"kind" => body.kind().into_lua(lua),
        b"alive" => body.is_alive().into_lua(lua),
        b"health" => data::to_lua(lua, &number(world.agents[id.index()].health)),
        b"max_health" => data::to_lua(lua, &number(world.agents[id.index()].max_health)),
        b"points" => body.points.into_lua(lua),
        b"bb" => (&state.actors.borrow()[id.index()].bb).into_lua(lua),
        _ => return None,
    })
}

fn world_field(lua: &Lua, state: &SceneState, field: &[u8]) -> Option<mlua::Result<Value>> {
    let world = state.world.borrow();
    Some(match field {
        b"tick" => world.nav.clock.tick.into_lua(lua),
        b"time" => world.nav.clock.time().into_lua(lua),
        b"hour" => world.nav.clock.hour().into_lua(lua),
        b"day" => world.nav.clock.day().into_lua(lua),
        b"turn_based" => world.nav.clock.turn_based.into_lua(lua),
        b"width" => world.nav.grid.size().x.into_lua(lua),
        b"height" => world.nav.grid.size().y.into_lua(lua),
        _ => return None,
    })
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
    let is_ours = |entry: &&api::Entry| {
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

pub fn register(lua: &Lua, state: &Rc<SceneState>) -> mlua::Result<()> {
    lua.register_userdata_type::<AgentObject>(|class| {
        let own = state.clone();
        class.add_meta_function(
            MetaMethod::Index,
            move |lua, (object, key): (AnyUserData, Value)| {
                let id = object.borrow::<AgentObject>()?.0;
                let field =
                    key.as_string().and_then(|key| agent_field(lua, &own, id, &key.as_bytes()));
                field.unwrap_or_else(|| own_or_method(&object, &own.agent_methods, key))
            },
        );
        class.add_meta_function(MetaMethod::NewIndex, |lua, args| set_own(lua, "agent", args));
        let own = state.clone();
        class.add_meta_method(MetaMethod::ToString, move |_, agent, ()| {
            Ok(own.world.borrow()[agent.0].name.to_string())
        });
    })?;
    lua.register_userdata_type::<WorldObject>(|class| {
        let own = state.clone();
        class.add_meta_function(
            MetaMethod::Index,
            move |lua, (object, key): (AnyUserData, Value)| {
                let field = key.as_string().and_then(|key| world_field(lua, &own, &key.as_bytes()));
                field.unwrap_or_else(|| own_or_method(&object, &own.world_methods, key))
            },
        );
        class.add_meta_function(MetaMethod::NewIndex, |lua, args| set_own(lua, "world", args));
        class.add_meta_method(MetaMethod::ToString, |_, _, ()| Ok("world"));
    })
}
