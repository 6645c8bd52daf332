//! `agent` and `world`, as scripts see them. `assets/api.lua` describes each name.

mod basics;
mod life;
mod moves;
mod objects;
mod senses;
mod sketches;
mod things;
mod values;

use std::rc::Rc;

use mlua::{AnyUserData, FromLuaMulti, IntoLuaMulti, Lua, Value};

pub(super) use objects::{AgentObject, WorldObject, agent_field, agent_id, register};

use super::{Environment, WorldState, owner_of};
use crate::Ticket;
use crate::nav::{BodyId, Owner};
use crate::runtime::data::{Name, set_item};

/// What one call into the preview costs of a script's work budget, and one cell of a path search.
const CALL_STEPS: i64 = 50;
const CELL_STEPS: i64 = 2;

/// Puts the built-in methods into the environment's two tables.
pub(super) fn bind(lua: &Lua, env: &Rc<Environment>) -> mlua::Result<()> {
    let binder = Binder { lua, env };
    basics::bind(&binder)?;
    moves::bind(&binder)?;
    senses::bind(&binder)?;
    life::bind(&binder)?;
    sketches::bind(&binder)?;
    things::bind(&binder)
}

/// One call from a script.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub env: &'a Environment,
    /// The method's name, for messages.
    name: &'static str,
}

impl<'a> Call<'a> {
    pub fn new(lua: &'a Lua, env: &'a Environment, name: &'static str) -> Self {
        Self { lua, env, name }
    }

    pub fn world(&self) -> std::cell::RefMut<'_, WorldState> {
        self.env.world.borrow_mut()
    }

    /// The run of the node that makes the call, if a node does.
    pub fn owner(&self) -> Option<Owner> {
        Some(owner_of(self.env.current.get()?, Ticket::current(self.lua)?))
    }

    pub fn fail<T>(&self, message: impl std::fmt::Display) -> mlua::Result<T> {
        Err(mlua::Error::runtime(format!("{}: {message}", self.name)))
    }

    /// Runs a method's body, and counts its work against the script.
    fn run<R>(&self, body: impl FnOnce(&Self) -> mlua::Result<R>) -> mlua::Result<R> {
        if self.env.is_read_only.get()
            && !crate::api::method(self.name).is_some_and(|method| method.is_read_only())
        {
            return self.fail("it changes the world, and a rule may only look");
        }
        self.env.world.borrow().nav.finder.borrow_mut().take_cells_visited();
        let result = body(self);
        if let Some(id) = self.env.current.get() {
            self.env.tell_fate(id);
        }
        let effort = self.env.world.borrow().nav.finder.borrow_mut().take_cells_visited();
        // A refusal looks through every name for one that was meant.
        let names = || {
            let world = self.env.world.borrow();
            20 + world.agents.len().min(1000) + world.nav.landmarks.spots().count()
        };
        let steps = effort as i64 * CELL_STEPS
            + if result.is_err() { names() as i64 * CALL_STEPS } else { 0 };
        // One search of a huge map must not spend the whole budget.
        self.env.tooling.bill(CALL_STEPS + steps.min(1_000_000))?;
        result
    }
}

struct Binder<'a> {
    lua: &'a Lua,
    env: &'a Rc<Environment>,
}

impl Binder<'_> {
    fn agent<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        method: impl Fn(&Call, BodyId, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let env = self.env.clone();
        let function = self.lua.create_function(move |lua, (this, args): (Value, A)| {
            let call = Call::new(lua, &env, name);
            match objects::agent_id(&this) {
                Some(id) => call.run(|call| method(call, id, args)),
                None => call.fail(format_args!("write agent:{name}(...), with a colon")),
            }
        })?;
        set_item(&self.env.agent_methods, Name(name), function)
    }

    fn world<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        method: impl Fn(&Call, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let env = self.env.clone();
        let function = self.lua.create_function(move |lua, (this, args): (Value, A)| {
            let call = Call::new(lua, &env, name);
            match this.as_userdata().is_some_and(AnyUserData::is::<objects::WorldObject>) {
                true => call.run(|call| method(call, args)),
                false => call.fail(format_args!("write world:{name}(...), with a colon")),
            }
        })?;
        set_item(&self.env.world_methods, Name(name), function)
    }
}
