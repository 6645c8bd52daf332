//! What scripts act on: the world, the agents' objects and blackboards, and the events that they send.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{AnyUserData, Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::{Happening, Record, WorldState, api, kit};
use crate::nav::{BodyId, Owner};
use crate::runtime::tooling::{Handle, KnownWorld, LuaFault, Plain, Tooling};
use crate::runtime::{WeakLibrary, data};
use crate::scene::{Agent, Stage};
use crate::{Change, Library, Life, Ticket};

/// Events that scripts may send in one tick, to all agents together.
const MOST_EVENTS: usize = 500_000;
/// Bytes of prints, events and messages that are recorded in one tick.
const MOST_CHATTER: usize = 128 << 20;
/// Room for an agent's methods, since growing their table costs as much as making them.
const METHODS: usize = 128;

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

/// Is shown what happens in a game as it happens. It must change nothing there.
pub trait Watcher {
    /// It may give the record a caption.
    fn on_record(&self, _agent: Option<BodyId>, _record: &mut Record) {}

    /// An event has been handed to the agent's brains.
    fn on_delivery(&self, _agent: BodyId, _event: &str, _data: &Value) {}

    /// The kit has told of a change, and the world has followed it.
    fn on_change(&self, _change: &Change) {}

    /// The count of an item that some agent carries has been looked at.
    fn on_item_test(&self, _item: &str) {}
}

/// The part of a game's state that the functions which scripts call can reach.
pub struct Environment {
    pub world: RefCell<WorldState>,
    /// Made once its type is registered, which needs this state.
    world_object: OnceCell<Value>,
    pub actors: RefCell<Vec<Actor>>,
    /// By the address of their objects.
    agents_by_address: RefCell<FxHashMap<usize, BodyId>>,
    pub outbox: RefCell<Vec<PendingEvent>>,
    pub records: RefCell<Vec<Record>>,
    pub(super) watchers: RefCell<Vec<Rc<dyn Watcher>>>,
    /// The agent whose brain is running.
    pub current: Cell<Option<BodyId>>,
    /// That brain's place among his.
    pub current_brain: Cell<usize>,
    /// While it is set, Lua may call only the methods that change nothing.
    pub is_read_only: Cell<bool>,
    /// A watcher is to hear of each look at an item's count, so no test that does so is left out.
    pub tells_every_item_test: Cell<bool>,
    /// The methods of every agent, and of the world. A host script adds to them.
    pub agent_methods: Table,
    pub world_methods: Table,
    pub(super) stage: Arc<Stage>,
    /// For each body that has been spawned and has no brains yet, the index of its template.
    pub newcomers: RefCell<Vec<usize>>,
    /// A tick of the game and the hour at which its clock began, with the hour that they make. Every schedule asks it.
    last_hour: Cell<Option<((u64, f64), f64)>>,
    /// A tick, and the bytes of its records that scripts decide.
    chatter: Cell<(u64, usize)>,
    pub tooling: Tooling,
    pub library: WeakLibrary,
}

impl KnownWorld for Rc<Environment> {
    fn hour(&self) -> f64 {
        let clock = &self.world.borrow().nav.clock;
        let moment = (clock.game_tick(), clock.start);
        match self.last_hour.get() {
            Some((then, hour)) if then == moment => hour,
            _ => {
                self.last_hour.set(Some((moment, clock.hour())));
                clock.hour()
            }
        }
    }

    fn day(&self) -> f64 {
        self.world.borrow().nav.clock.day() as f64
    }

    fn is_agent(&self, address: usize) -> bool {
        self.agent_at(address).is_some()
    }

    fn agent_field(&self, address: usize, key: &[u8]) -> Option<Plain> {
        let field = api::agent_field(&self.world.borrow(), self.agent_at(address)?, key);
        field.filter(|field| *field != Plain::Nil)
    }

    fn is_steady(&self, method: &str) -> bool {
        method == "quest_status" || (method == "carries" && !self.tells_every_item_test.get())
    }

    fn revision(&self) -> u64 {
        self.world.borrow().belongings_revision
    }
}

impl Environment {
    pub fn new(library: &Library, stage: Arc<Stage>, seed: u64) -> mlua::Result<Rc<Self>> {
        let lua = library.lua();
        let env = Rc::new(Self {
            world_object: OnceCell::new(),
            world: RefCell::new(WorldState::new(&stage, seed)),
            actors: RefCell::default(),
            agents_by_address: RefCell::default(),
            outbox: RefCell::default(),
            records: RefCell::default(),
            watchers: RefCell::default(),
            current: Cell::new(None),
            current_brain: Cell::new(0),
            is_read_only: Cell::new(false),
            tells_every_item_test: Cell::new(false),
            agent_methods: lua.create_table_with_capacity(0, METHODS)?,
            world_methods: lua.create_table_with_capacity(0, METHODS / 4)?,
            stage,
            newcomers: RefCell::default(),
            last_hour: Cell::new(None),
            chatter: Cell::default(),
            tooling: library.tooling(),
            library: library.downgrade(),
        });
        kit::connect(library, &env);
        api::register(lua, &env)?;
        let world = Value::UserData(lua.create_any_userdata(api::WorldObject)?);
        env.world_object.get_or_init(|| world);
        env.bind_methods(lua)?;
        Ok(env)
    }

    pub fn world_object(&self) -> Value {
        self.world_object.get().cloned().unwrap_or_default()
    }

    /// Puts back the built-in methods, and no others.
    pub fn bind_methods(self: &Rc<Self>, lua: &Lua) -> mlua::Result<()> {
        self.agent_methods.clear()?;
        self.world_methods.clear()?;
        api::bind(lua, self)
    }

    /// What the agent's scripts see as `agent`, `world` and `bb`. With no agent there is only the world.
    pub fn context(&self, agent: Option<BodyId>) -> [Value; 3] {
        match agent {
            Some(id) => [
                Value::UserData(self.object(id)),
                self.world_object(),
                Value::Table(self.blackboard(id)),
            ],
            None => [Value::Nil, self.world_object(), Value::Nil],
        }
    }

    pub fn blackboard(&self, id: BodyId) -> Table {
        self.actors.borrow()[id.index()].bb.clone()
    }

    /// Makes the Lua side of the next body that has none.
    pub fn add_actor(&self, lua: &Lua, start: &Agent) -> mlua::Result<AnyUserData> {
        let bb = lua.create_table()?;
        for (key, value) in &start.bb {
            bb.raw_set(key.as_str(), data::to_lua(lua, value)?)?;
        }
        let mut actors = self.actors.borrow_mut();
        let id = BodyId(actors.len() as u32);
        let object = lua.create_any_userdata(api::AgentObject(id))?;
        self.agents_by_address.borrow_mut().insert(object.to_pointer().addr(), id);
        actors.push(Actor {
            object: object.clone(),
            held_bb: self.tooling.hold(&bb),
            bb: bb.clone(),
            life: Life::new(),
        });
        drop(actors);
        let name = self.world.borrow()[id].name.clone();
        let added = self.library.upgrade()?.add_with_blackboard(
            &Value::UserData(object.clone()),
            &name,
            Some(&bb),
        );
        added.map_err(mlua::Error::runtime)?;
        self.give_items(id, start)?;
        Ok(object)
    }

    /// Tells the agent's brains if he has died or left.
    #[inline(always)]
    pub fn tell_fate(&self, id: BodyId) {
        if !self.world.borrow()[id].is_alive() {
            self.tell_end(id);
        }
    }

    #[cold]
    fn tell_end(&self, id: BodyId) {
        let life = &self.actors.borrow()[id.index()].life;
        if self.world.borrow()[id].present { life.die() } else { life.leave() }
    }

    pub(super) fn agent_at(&self, address: usize) -> Option<BodyId> {
        self.agents_by_address.borrow().get(&address).copied()
    }

    pub fn object(&self, id: BodyId) -> AnyUserData {
        self.actors.borrow()[id.index()].object.clone()
    }

    pub fn record(&self, agent: Option<BodyId>, what: Happening) {
        let world = self.world.borrow();
        let tick = world.nav.clock.tick;
        let name = agent.map(|id| world[id].name.clone());
        drop(world);
        let Some(what) = self.within_limit(tick, what) else { return };
        let mut record = Record { tick, agent: name, what, caption: None };
        for watcher in self.watchers.borrow().iter() {
            watcher.on_record(agent, &mut record);
        }
        self.records.borrow_mut().push(record);
    }

    pub(super) fn note_item_test(&self, item: &str) {
        for watcher in self.watchers.borrow().iter() {
            watcher.on_item_test(item);
        }
    }

    /// What is to be recorded for this. Past a tick's limit that is one error, and then nothing.
    fn within_limit(&self, tick: u64, what: Happening) -> Option<Happening> {
        let Some(bytes) = what.chatter() else { return Some(what) };
        let (counted_tick, counted) = self.chatter.get();
        let before = if counted_tick == tick { counted } else { 0 };
        self.chatter.set((tick, before + bytes));
        if before + bytes <= MOST_CHATTER {
            return Some(what);
        }
        (before <= MOST_CHATTER).then(|| {
            let limit = MOST_CHATTER >> 20;
            let message = format!(
                "prints, events and messages are past the limit of {limit} MB a tick; the rest are not recorded"
            );
            Happening::Error(Box::new(LuaFault::new(message).into()))
        })
    }

    /// The agent's brains hear the event in the next tick.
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

    /// Counts work against the running script's budget.
    pub(super) fn bill(&self, steps: usize) -> mlua::Result<()> {
        self.tooling.bill(steps as i64)
    }
}
