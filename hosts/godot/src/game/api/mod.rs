//! The methods and fields of `agent` and `world` that the `std/` scripts use. The Lua reference describes them.

mod life;
mod moves;
mod senses;
mod things;

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{
    Error, FromLua, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, Result, Table, Value,
};

pub use moves::ending_of;

use super::Game;
use super::agent::Agent;
use super::members::AgentRef;

/// The methods, by name.
pub struct Api {
    pub agent: Table,
    pub world: Table,
}

struct Binder<'a> {
    lua: &'a Lua,
    api: &'a Api,
}

impl Binder<'_> {
    fn agent<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        work: impl Fn(&Rc<Game>, &Rc<Agent>, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let function = self.lua.create_function(move |lua, (receiver, arguments): (Value, A)| {
            let agent = receiver
                .as_userdata()
                .and_then(|object| Some(object.borrow::<AgentRef>().ok()?.0.clone()));
            let agent = agent
                .ok_or_else(|| Error::runtime(format!("write agent:{name}(...), with a colon")))?;
            work(&Game::of(lua)?, &agent, arguments)
        });
        self.api.agent.raw_set(name, function?)
    }

    fn world<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        work: impl Fn(&Rc<Game>, A) -> Result<R> + 'static,
    ) -> Result<()> {
        let function = self.lua.create_function(move |lua, (_, arguments): (Value, A)| {
            work(&Game::of(lua)?, arguments)
        });
        self.api.world.raw_set(name, function?)
    }
}

/// A field of a table of options, which may itself be left out.
fn option<T: FromLua>(options: &Option<Table>, key: &str) -> Result<Option<T>> {
    options.as_ref().map_or(Ok(None), |options| options.get(key))
}

impl Api {
    pub fn new(lua: &Lua) -> Result<Self> {
        let api = Self { agent: lua.create_table()?, world: lua.create_table()? };
        let bind = Binder { lua, api: &api };
        moves::bind(&bind)?;
        senses::bind(&bind)?;
        life::bind(&bind)?;
        things::bind(&bind)?;
        bind_showing(&bind)?;
        Ok(api)
    }
}

fn bind_showing(bind: &Binder) -> Result<()> {
    bind.agent("play", |game, agent, (name, seconds): (String, Option<f64>)| {
        game.play(agent, name, seconds);
        Ok(())
    })?;
    bind.agent("cancel", |game, agent, ()| {
        game.cancel_animation(agent);
        Ok(())
    })?;
    bind.agent("say", |game, agent, (text, seconds): (Value, Option<f64>)| {
        game.show_bubble(agent, &text.to_string()?, seconds.unwrap_or(2.5));
        Ok(())
    })?;
    bind.agent("send", |game, agent, (event, data): (String, Value)| {
        game.post(agent, &event, data, None);
        Ok(())
    })?;
    bind.agent("notify_server", |game, agent, (message, data): (String, Value)| {
        let arguments = [
            "notified".to_variant(),
            agent.name.to_variant(),
            message.to_variant(),
            game.to_godot(&data, VariantType::NIL)?,
        ];
        if let Some(mut world) = game.node() {
            world.call_deferred("emit_signal", &arguments);
        }
        Ok(())
    })?;
    bind.world("between", |game, (from, to): (Value, Value)| {
        let hour = game.clock.get().hour;
        let [from, to] = [hour_of(&from)?, hour_of(&to)?];
        Ok(if from <= to { from <= hour && hour < to } else { from <= hour || hour < to })
    })
}

/// 8.5, or "08:30".
fn hour_of(time: &Value) -> Result<f64> {
    let text = time.to_string()?;
    let (hours, minutes) = text.split_once(':').unwrap_or((&text, "0"));
    let parts = hours.trim().parse::<f64>().ok().zip(minutes.trim().parse::<f64>().ok());
    let (hours, minutes) = parts.ok_or_else(|| {
        Error::runtime(format!("\"{text}\" is not a time such as 8.5 or \"08:30\""))
    })?;
    Ok(hours + minutes / 60.0)
}

/// None if the API has no such field.
pub fn agent_field(game: &Game, agent: &Agent, name: &str) -> Result<Option<Value>> {
    let lua = game.lua();
    let velocity = || agent.current_velocity(&game.space);
    let field = match name {
        "name" => agent.name.as_str().into_lua(lua),
        "kind" => agent.kind().into_lua(lua),
        "x" => agent.spot(&game.space).at.x.into_lua(lua),
        "y" => agent.spot(&game.space).at.y.into_lua(lua),
        "vx" => velocity().x.into_lua(lua),
        "vy" => velocity().y.into_lua(lua),
        "heading" => agent.heading(&game.space).to_degrees().rem_euclid(360.0).into_lua(lua),
        "speed" => agent.speed.get().into_lua(lua),
        "moving" => {
            (agent.current_move.borrow().is_some() || velocity().length() > 0.1).into_lua(lua)
        }
        "alive" => agent.is_alive().into_lua(lua),
        "health" => Ok(life::number(agent.health())),
        "max_health" => Ok(life::number(agent.max_health())),
        "points" => 1.into_lua(lua),
        "bb" => agent.mind.borrow().as_ref().map(|mind| mind.bb.clone()).into_lua(lua),
        _ => return Ok(None),
    };
    field.map(Some)
}

pub fn world_field(game: &Game, name: &str) -> Result<Option<Value>> {
    let clock = game.clock.get();
    Ok(Some(match name {
        "tick" => Value::Integer(clock.tick as i64),
        "time" => Value::Number(clock.time),
        "hour" => Value::Number(clock.hour),
        "day" => Value::Integer(clock.day),
        "turn_based" => Value::Boolean(false),
        "width" | "height" => Value::Integer(0),
        _ => return Ok(None),
    }))
}
