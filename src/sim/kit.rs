//! Joins the kit to the world, which gives it its things and its bodies, and mirrors its changes.

use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, LuaString, ObjectLike, Table, Value};

use super::api::Call;
use super::{Environment, Happening, Simulation, owner_of};
use crate::nav::BodyId;
use crate::runtime::data;
use crate::runtime::tooling::{Lookup, Plain, quick_index};
use crate::scene::{Agent, Purpose};
use crate::{Change, Error, Library, QuestStatus, Ticket};

/// The events that the kit sends.
const EVENTS: [&str; 5] = ["Claimed", "Queued", "DialogFinish", "DialogTurn", "MoveFail"];

/// The kit is loaded when it is first called.
pub fn connect(library: &Library, env: &Rc<Environment>) {
    let for_set_up = env.clone();
    let for_changes = env.clone();
    library
        .serve_world(move |kit| set_up(&for_set_up, kit), move |change| for_changes.follow(change));
}

fn set_up(env: &Rc<Environment>, kit: &Table) -> mlua::Result<()> {
    let library = env.library.upgrade()?;
    let lua = library.lua();
    let host = Host { lua, env, table: kit.raw_get("host")? };
    host.offer(
        "send",
        |_, env, (agent, event, data, run): (String, String, Value, Option<u64>)| {
            let data = data::to_json(&data);
            if event == "DialogFinish" {
                env.transcribe_end(&agent, &data);
            }
            let mut world = env.world.borrow_mut();
            let event = EVENTS.into_iter().find(|known| *known == event);
            if let Some((id, event)) = world.ever_named(&agent).zip(event) {
                let owner = run.map(|run| owner_of(id, Ticket::from_id(run)));
                world.raise(id, event, data, owner);
            }
            Ok(())
        },
    )?;
    host.offer("talker_named", |lua, env, who: Value| {
        let id = Call::new(lua, env, "talk_to").body(&who)?;
        Ok(env.world.borrow()[id].name.to_string())
    })?;
    host.offer("agent_of", |_, env, name: LuaString| {
        let id = env.world.borrow().ever_named(&name.to_str()?);
        Ok(id.map(|id| env.object(id)))
    })?;
    host.offer("everyone", |lua, env, ()| {
        lua.create_table_from(env.world.borrow().nav.bodies().map(|body| (&*body.name, true)))
    })?;
    host.table.raw_set("is_gone", is_gone(lua, env.clone())?)?;
    host.offer("position_of", |_, env, agent: LuaString| {
        let world = env.world.borrow();
        Ok(world.ever_named(&agent.to_str()?).map(|id| <(f64, f64)>::from(world[id].at)).unzip())
    })?;
    host.offer("seats", |lua, env, thing: String| {
        let mut world = env.world.borrow_mut();
        let seats = world.prop_named(&thing).map(|prop| world.seats(prop).to_vec());
        let points =
            seats.into_iter().flatten().map(|at| lua.create_table_from([("x", at.x), ("y", at.y)]));
        points.collect::<mlua::Result<Vec<_>>>()
    })?;
    host.offer("queue_spot", |_, env, (thing, turn): (String, usize)| {
        let mut world = env.world.borrow_mut();
        let at = world.prop_named(&thing).map(|prop| world.spot_in_queue(prop, turn));
        Ok(<(f64, f64)>::from(at.unwrap_or_default()))
    })?;
    host.offer("pick", |_, env, agent: String| {
        let mut world = env.world.borrow_mut();
        Ok(world.ever_named(&agent).and_then(|id| world.pick_answer(id)))
    })?;
    for spec in env.stage.props.iter() {
        if let Purpose::Use { places, .. } = spec.purpose {
            let thing = lua.create_table_from([("x", spec.at.x), ("y", spec.at.y)])?;
            thing.raw_set("kind", spec.kind.as_str())?;
            thing.raw_set("places", places)?;
            kit.call_method::<()>("put_thing", (spec.name.as_str(), thing))?;
        }
    }
    Ok(())
}

/// The kit asks this about each talker in every tick, so it takes the quick way that an `__index` does.
fn is_gone(lua: &Lua, env: Rc<Environment>) -> mlua::Result<Function> {
    let is_gone = move |name: &[u8]| {
        let world = env.world.borrow();
        let agent = str::from_utf8(name).ok().and_then(|name| world.ever_named(name));
        agent.is_none_or(|id| !world[id].is_alive())
    };
    let slowly = is_gone.clone();
    let fallback =
        lua.create_function(move |_, (_, name): (Value, LuaString)| Ok(slowly(&name.as_bytes())))?;
    let read = move |_, name: &[u8]| Lookup::Value(Plain::Boolean(is_gone(name)));
    quick_index(lua, read, &lua.create_table()?, fallback)
}

/// The table of functions through which the kit reaches its runtime.
struct Host<'a> {
    lua: &'a Lua,
    env: &'a Rc<Environment>,
    table: Table,
}

impl Host<'_> {
    fn offer<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&Lua, &Environment, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let env = self.env.clone();
        self.table.raw_set(name, self.lua.create_function(move |lua, args| work(lua, &env, args))?)
    }
}

impl Environment {
    /// Calls a method of the kit for an agent. The world must not be borrowed.
    pub fn call_kit<R: FromLuaMulti>(
        &self,
        method: &str,
        id: BodyId,
        args: impl IntoLuaMulti,
    ) -> mlua::Result<R> {
        self.library.upgrade()?.kit_table()?.call_method(method, (self.object(id), args))
    }

    /// As [`call_kit`](Self::call_kit), for a method that has nothing to do while the kit has not been loaded.
    pub fn tell_kit(&self, method: &str, id: BodyId) -> mlua::Result<()> {
        self.library.upgrade()?.tell_kit(method, self.object(id));
        Ok(())
    }

    /// Gives an agent what the scene has him carry at the start.
    pub fn give_items(&self, id: BodyId, agent: &Agent) -> mlua::Result<()> {
        for (item, count) in &agent.items {
            self.call_kit::<()>("add_item", id, (item.as_str(), (*count).min(1_000_000_000)))?;
        }
        Ok(())
    }

    /// Puts the items that have been picked up into their finders' bags.
    pub fn stow_items(&self) -> mlua::Result<()> {
        if self.world.borrow().picked_up.is_empty() {
            return Ok(());
        }
        let picked_up = std::mem::take(&mut self.world.borrow_mut().picked_up);
        for (id, prop, count) in picked_up {
            self.call_kit::<()>("add_item", id, (self.stage.props[prop].kind.as_str(), count))?;
        }
        Ok(())
    }

    fn follow(&self, change: &Change) {
        self.world.borrow_mut().mirror(change);
        self.transcribe(change);
        for watcher in self.watchers.borrow().iter() {
            watcher.on_change(change);
        }
        match change {
            Change::Quest { agent, quest, status, stage, .. } => {
                let Some(id) = self.world.borrow().ever_named(agent) else { return };
                let belongings = self.world.borrow().agents[id.index()].belongings.clone();
                let before = belongings.entry(quest).cloned().unwrap_or_default();
                self.read_journal(id);
                if (before.status, &before.stage) != (*status, stage) {
                    let colon = if stage.is_empty() { "" } else { ": " };
                    let words = format!("quest {quest} is {}{colon}{stage}", status.word());
                    self.record(Some(id), Happening::Note(words));
                }
            }
            Change::Objective { agent, .. } => {
                let Some(id) = self.world.borrow().ever_named(agent) else { return };
                self.read_journal(id);
            }
            Change::Restored | Change::Language { .. } => {
                let count = self.world.borrow().agents.len() as u32;
                for id in (0..count).map(BodyId) {
                    self.read_journal(id);
                    self.read_items(id);
                }
            }
            _ => {}
        }
    }

    fn read_journal(&self, id: BodyId) {
        let name = self.world.borrow()[id].name.clone();
        let entries = crate::Kit(self.library.clone()).journal(&name);
        self.world.borrow_mut().show_quests(id, entries.unwrap_or_default());
    }

    fn read_items(&self, id: BodyId) {
        let name = self.world.borrow()[id].name.clone();
        let items = crate::Kit(self.library.clone()).items(&name);
        self.world.borrow_mut().belongings_mut(id).items = items.unwrap_or_default();
    }
}

impl Simulation {
    /// Makes the agent carry just so many of the item.
    pub fn set_item(&self, agent: &str, item: &str, count: u32) -> Result<(), Error> {
        let kit = self.library.kit();
        let carried: u64 = kit.call("carries", (agent, item))?;
        let method = if u64::from(count) < carried { "remove_item" } else { "add_item" };
        kit.call(method, (agent, item, carried.abs_diff(count.into())))
    }

    pub fn set_quest(
        &self,
        agent: &str,
        quest: &str,
        status: QuestStatus,
        stage: &str,
    ) -> Result<(), Error> {
        let options = self.library.lua().create_table_from([("stage", stage)])?;
        self.library.kit().call("set_quest", (agent, quest, status.word(), options))
    }

    /// Whether watchers are shown each step and each test of a conversation in Yarn.
    pub fn explain_conversations(&self, explains: bool) {
        if !self.bundle.dialogue.is_null() {
            self.library.tell_kit("explain", explains);
        }
    }

    /// Moves the bodies, settles claims and conversations, and ends whatever is due.
    pub(super) fn step_world(&mut self, dt: f64) -> Result<(), Error> {
        let env = &self.state.env;
        {
            let mut world = env.world.borrow_mut();
            world.nav.step();
            world.step_errands();
        }
        env.stow_items()?;
        let removed = env.world.borrow().removed.clone();
        for id in removed {
            env.tell_kit("leave", id)?;
        }
        self.library.finish_restoring();
        env.world.borrow_mut().end_bubbles_and_animations();
        self.library.update_kit(dt)?;
        env.world.borrow_mut().find_users();
        env.world.borrow_mut().step_deaths();
        Ok(())
    }
}
