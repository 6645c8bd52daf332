//! `agent` and `world`, as scripts see them in the preview. `assets/api.lua` describes each name.

mod basics;
mod life;
mod moves;
mod objects;
mod senses;
mod things;
mod values;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{AnyUserData, FromLuaMulti, IntoLuaMulti, Lua, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use objects::agent_id;

use super::checkpoints::Checkpoints;
use super::{Happening, Record};
use crate::nav::{BodyId, Owner};
use crate::runtime::data;
use crate::runtime::tooling::{Handle, LuaFault, Tooling};
use crate::scene::Cast;
use crate::tree::Json;
use crate::world::World;
use crate::{Library, Life, Ticket};

/// What one call into the preview costs of a script's work budget, and one cell of a path search.
const CALL_STEPS: i64 = 50;
const CELL_STEPS: i64 = 2;
/// Events that scripts may send in one tick, to all agents together.
const MOST_EVENTS: usize = 500_000;
const MOST_CHATTER: usize = 128 << 20;

/// The owner of what one run of one of an agent's nodes begins.
pub fn owner_of(agent: BodyId, ticket: Ticket) -> Owner {
    Owner(agent.0.into(), ticket.id())
}

/// The agent and the run that [`owner_of`] was given.
pub fn addressee(Owner(agent, ticket): Owner) -> (BodyId, Ticket) {
    (BodyId(agent as u32), Ticket::from_id(ticket))
}

/// An event on its way to the next tick.
pub struct PendingEvent {
    pub to: BodyId,
    pub event: String,
    pub data: Handle,
    pub ticket: Option<Ticket>,
}

/// An agent's side of Lua.
pub struct Actor {
    pub object: AnyUserData,
    pub bb: Table,
    pub held_bb: Handle,
    pub life: Life,
}

/// What the simulation shares with the functions that scripts call.
pub struct SceneState {
    pub world: RefCell<World>,
    /// Made once its type is registered, which needs this state.
    world_object: OnceCell<Value>,
    pub actors: RefCell<Vec<Actor>>,
    /// By the address of their objects.
    agents_by_address: RefCell<FxHashMap<usize, BodyId>>,
    /// The addresses of the objects on which scripts have set fields.
    with_own_fields: RefCell<FxHashSet<usize>>,
    pub outbox: RefCell<Vec<PendingEvent>>,
    pub records: RefCell<Vec<Record>>,
    /// Kept only for a run that may be saved.
    pub(super) checkpoints: RefCell<Option<Checkpoints>>,
    /// Kept only for a run that people read.
    pub(crate) captions: RefCell<Option<super::captions::Captions>>,
    /// The agent whose brain is running.
    pub current: Cell<Option<BodyId>>,
    /// A rule is being tested, and may call only the methods that change nothing.
    pub(super) is_judging: Cell<bool>,
    /// The methods of every agent, and of the world. A host script adds to them.
    pub agent_methods: Table,
    pub world_methods: Table,
    pub templates: Vec<Cast>,
    /// For each body that has been spawned and has no brains yet, the index of its template.
    pub newcomers: RefCell<Vec<usize>>,
    /// A tick, and the bytes of its records that scripts decide.
    chatter: Cell<(u64, usize)>,
    pub tooling: Tooling,
}

impl SceneState {
    pub fn new(library: &Library, world: World, templates: Vec<Cast>) -> mlua::Result<Rc<Self>> {
        let lua = library.lua();
        let state = Rc::new(Self {
            world_object: OnceCell::new(),
            captions: RefCell::default(),
            world: RefCell::new(world),
            actors: RefCell::default(),
            agents_by_address: RefCell::default(),
            with_own_fields: RefCell::default(),
            outbox: RefCell::default(),
            records: RefCell::default(),
            checkpoints: RefCell::default(),
            current: Cell::new(None),
            is_judging: Cell::new(false),
            agent_methods: lua.create_table()?,
            world_methods: lua.create_table()?,
            templates,
            newcomers: RefCell::default(),
            chatter: Cell::default(),
            tooling: library.tooling(),
        });
        objects::register(lua, &state)?;
        let world = Value::UserData(lua.create_any_userdata(objects::WorldObject)?);
        state.world_object.get_or_init(|| world);
        state.bind_methods(lua)?;
        Ok(state)
    }

    pub fn world_object(&self) -> Value {
        self.world_object.get().cloned().unwrap_or_default()
    }

    /// Puts back the built-in methods, and no others.
    pub fn bind_methods(self: &Rc<Self>, lua: &Lua) -> mlua::Result<()> {
        self.agent_methods.clear()?;
        self.world_methods.clear()?;
        [basics::bind, moves::bind, senses::bind, life::bind, things::bind]
            .into_iter()
            .try_for_each(|bind| bind(&Binder { lua, state: self }))
    }

    /// What the agent's scripts see as `agent`, `world` and `bb`.
    pub fn context(&self, id: BodyId) -> [Value; 3] {
        let Actor { object, bb, .. } = &self.actors.borrow()[id.index()];
        [Value::UserData(object.clone()), self.world_object(), Value::Table(bb.clone())]
    }

    /// Makes the Lua side of the next body that has none.
    pub fn add_actor(
        &self,
        lua: &Lua,
        start: &BTreeMap<String, Json>,
    ) -> mlua::Result<AnyUserData> {
        let bb = lua.create_table()?;
        for (key, value) in start {
            bb.raw_set(key.as_str(), data::to_lua(lua, value)?)?;
        }
        let mut actors = self.actors.borrow_mut();
        let id = BodyId(actors.len() as u32);
        let object = lua.create_any_userdata(objects::AgentObject(id))?;
        self.agents_by_address.borrow_mut().insert(object.to_pointer().addr(), id);
        actors.push(Actor {
            object: object.clone(),
            held_bb: self.tooling.hold(&bb),
            bb,
            life: Life::new(),
        });
        Ok(object)
    }

    /// Tells the agent's brains if he has died or left.
    #[inline]
    pub fn tell_fate(&self, id: BodyId) {
        let world = self.world.borrow();
        if !world[id].present {
            self.actors.borrow()[id.index()].life.leave();
        } else if !world[id].is_alive() {
            self.actors.borrow()[id.index()].life.die();
        }
    }

    fn agent_at(&self, address: usize) -> Option<BodyId> {
        self.agents_by_address.borrow().get(&address).copied()
    }

    pub fn object(&self, id: BodyId) -> AnyUserData {
        self.actors.borrow()[id.index()].object.clone()
    }

    pub fn record(&self, agent: Option<BodyId>, mut what: Happening) {
        let world = self.world.borrow();
        if let Some(bytes) = what.chatter() {
            let (tick, so_far) = self.chatter.get();
            let before = if tick == world.nav.clock.tick { so_far } else { 0 };
            self.chatter.set((world.nav.clock.tick, before + bytes));
            if before > MOST_CHATTER {
                return;
            } else if before + bytes > MOST_CHATTER {
                let limit = MOST_CHATTER >> 20;
                let message = format!(
                    "prints, events and messages are past the limit of {limit} MB a tick; the rest are not recorded"
                );
                what = Happening::Error(Box::new(LuaFault::new(message).into()));
            }
        }
        let caption = match &what {
            Happening::Enter(node) | Happening::Exit(node, _) => {
                agent.and_then(|id| self.caption(id, node))
            }
            _ => None,
        };
        let record = Record {
            caption,
            tick: world.nav.clock.tick,
            agent: agent.map(|id| world[id].name.clone()),
            what,
        };
        for all in self.checkpoints.borrow_mut().iter_mut() {
            all.note(&record);
        }
        self.records.borrow_mut().push(record);
    }

    pub fn caption(
        &self,
        agent: BodyId,
        node: &std::sync::Arc<crate::NodeInfo>,
    ) -> Option<std::sync::Arc<super::Caption>> {
        self.captions.borrow_mut().as_mut()?.of(agent, node)
    }

    pub fn post(
        &self,
        to: BodyId,
        event: String,
        data: Value,
        ticket: Option<Ticket>,
    ) -> mlua::Result<()> {
        if self.outbox.borrow().len() >= MOST_EVENTS {
            return Err(mlua::Error::runtime(format!(
                "more events were sent than the limit of {MOST_EVENTS} a tick"
            )));
        }
        self.outbox.borrow_mut().push(PendingEvent {
            to,
            event,
            data: self.tooling.hold(data),
            ticket,
        });
        Ok(())
    }

    fn owner(&self, lua: &Lua) -> Option<Owner> {
        Some(owner_of(self.current.get()?, Ticket::current(lua)?))
    }

    fn bill(&self, steps: usize) -> mlua::Result<()> {
        self.tooling.bill(steps as i64)
    }
}

/// One call from a script.
pub struct Call<'a> {
    pub lua: &'a Lua,
    pub state: &'a SceneState,
    /// The method's name, for messages.
    name: &'static str,
}

impl Call<'_> {
    pub fn world(&self) -> std::cell::RefMut<'_, World> {
        self.state.world.borrow_mut()
    }

    pub fn owner(&self) -> Option<Owner> {
        self.state.owner(self.lua)
    }

    pub fn fail<T>(&self, message: impl std::fmt::Display) -> mlua::Result<T> {
        Err(mlua::Error::runtime(format!("{}: {message}", self.name)))
    }

    /// Runs a method's body, and counts its work against the script.
    fn run<R>(&self, body: impl FnOnce(&Self) -> mlua::Result<R>) -> mlua::Result<R> {
        if self.state.is_judging.get()
            && !crate::api::method(self.name).is_some_and(|method| method.is_read_only())
        {
            return self.fail("it changes the world, and a rule may only look");
        }
        self.state.world.borrow().nav.finder.borrow_mut().take_effort();
        let result = body(self);
        if let Some(id) = self.state.current.get() {
            self.state.tell_fate(id);
        }
        let effort = self.state.world.borrow().nav.finder.borrow_mut().take_effort();
        // A refusal looks through every name for one that was meant.
        let names = || {
            let world = self.state.world.borrow();
            20 + world.agents.len().min(1000) + world.nav.landmarks.spots().count()
        };
        let steps = effort as i64 * CELL_STEPS
            + if result.is_err() { names() as i64 * CALL_STEPS } else { 0 };
        // One search of a huge map must not spend the whole budget.
        self.state.tooling.bill(CALL_STEPS + steps.min(1_000_000))?;
        result
    }
}

struct Binder<'a> {
    lua: &'a Lua,
    state: &'a Rc<SceneState>,
}

impl Binder<'_> {
    fn agent<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        method: impl Fn(&Call, BodyId, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let state = self.state.clone();
        let function = self.lua.create_function(move |lua, (this, args): (Value, A)| {
            let call = Call { lua, state: &state, name };
            match objects::agent_id(&this) {
                Some(id) => call.run(|call| method(call, id, args)),
                None => call.fail(format_args!("write agent:{name}(...), with a colon")),
            }
        })?;
        self.state.agent_methods.raw_set(name, function)
    }

    fn world<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &'static str,
        method: impl Fn(&Call, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let state = self.state.clone();
        let function = self.lua.create_function(move |lua, (this, args): (Value, A)| {
            let call = Call { lua, state: &state, name };
            match this.as_userdata().is_some_and(AnyUserData::is::<objects::WorldObject>) {
                true => call.run(|call| method(call, args)),
                false => call.fail(format_args!("write world:{name}(...), with a colon")),
            }
        })?;
        self.state.world_methods.raw_set(name, function)
    }
}
