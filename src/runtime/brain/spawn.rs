//! What a game gives a new brain, and the tickets by which it addresses a run.

use std::rc::Rc;

use mlua::{Lua, Table, Value};

use crate::runtime::sandbox::Surroundings;
use crate::runtime::save::Save;
use crate::runtime::state::Life;
use crate::tree::Json;

/// What a new brain starts with. Everything is optional.
#[derive(Clone, Default)]
pub struct Spawn {
    pub(crate) agent: Value,
    pub(crate) world: Value,
    pub(crate) bb: Option<Table>,
    pub(crate) seed: u64,
    pub(crate) name: Option<String>,
    pub(crate) args: Vec<(String, Json)>,
    pub(crate) life: Option<Life>,
    pub(crate) save: Option<Save>,
}

impl Spawn {
    /// No agent or world, an empty blackboard, and seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// What scripts see as `agent`.
    pub fn agent(self, agent: Value) -> Self {
        Self { agent, ..self }
    }

    /// What scripts see as `world`.
    pub fn world(self, world: Value) -> Self {
        Self { world, ..self }
    }

    /// The blackboard. Brains of one agent are given the same table.
    pub fn bb(self, bb: Table) -> Self {
        Self { bb: Some(bb), ..self }
    }

    /// Decides every draw that the brain makes.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The agent's name in error reports.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Tells the brain when its agent has died or left.
    pub fn life(self, life: Life) -> Self {
        Self { life: Some(life), ..self }
    }

    /// Goes on from a save, in place of the seed. A blackboard that is given wins over the saved
    /// one. The first tick enters the running nodes again, with `self.restored` true.
    pub fn restore(self, save: Save) -> Self {
        Self { save: Some(save), ..self }
    }

    /// A value for one of the tree's `args`.
    pub fn arg(mut self, name: impl Into<String>, value: serde_json::Value) -> Self {
        self.args.push((name.into(), value));
        self
    }
}

/// Names one run of one node, so that an event can go to that run alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub(crate) u64);

impl Ticket {
    /// As [`Library::ticket`](crate::Library::ticket), for a function bound into the library's Lua.
    /// Such a function should not hold the library, which would then never be freed.
    pub fn current(lua: &Lua) -> Option<Self> {
        let surroundings = lua.app_data_ref::<Rc<Surroundings>>()?;
        surroundings.ticking.get().then(|| Self(surroundings.run.get()))
    }

    /// A number that no other ticket of the library has, for hosts that can hold nothing else.
    #[doc(hidden)]
    pub fn id(self) -> u64 {
        self.0
    }

    #[doc(hidden)]
    pub fn from_id(id: u64) -> Self {
        Self(id)
    }
}
