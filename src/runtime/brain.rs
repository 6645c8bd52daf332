//! One agent's run of one tree.

use std::rc::Rc;
use std::sync::Arc;

use mlua::{IntoLua, Lua, Table, Value};

use super::compile::{Compiled, CompiledNode, NONE, ROOT};
use super::kinds::{Rule, dispatch};
use super::library::Core;

use super::sandbox::{Event, Surroundings};
use super::script::Hook;
use super::state::{ColdState, Plan, Root, State};
use super::trace::{BrainId, Level};
use super::walk::Walk;
use super::{Error, Life, NodeInfo, Reloading, Save, Status, data, save};
use crate::chance::Random;
use crate::tree::Json;

/// Events that may wait for one brain's next tick.
const EVENTS_A_TICK: usize = 10_000;

/// What a new brain starts with. Everything is optional.
#[derive(Clone, Default)]
pub struct Spawn {
    agent: Value,
    world: Value,
    bb: Option<Table>,
    seed: u64,
    name: Option<String>,
    args: Vec<(String, Json)>,
    life: Option<Life>,
    pub(super) save: Option<Save>,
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
pub struct Ticket(u64);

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

/// A running action, await or choice, or a resting machine, as the search for stuck agents sees it.
pub(crate) struct Wait {
    pub node: Arc<NodeInfo>,
    /// From the root down to it.
    pub path: Vec<Arc<NodeInfo>>,
    pub ticket: Ticket,
    pub script: String,
    pub has_update: bool,
    /// A node above it has a deadline.
    pub is_timed: bool,
}

/// One agent's run of one tree. Call [`stop`](Self::stop) before dropping it if its running nodes
/// are to get their `exit`.
pub struct Brain {
    pub(super) state: State,
    pub(super) tree: Rc<Compiled>,
    pub(super) core: Rc<Core>,
}

impl Brain {
    pub(super) fn new(core: Rc<Core>, tree: Rc<Compiled>, spawn: Spawn) -> Result<Self, Error> {
        let sandbox = &core.sandbox;
        sandbox.enlist(&spawn.agent)?;
        let context = sandbox.store.reserve(3);
        sandbox.store.set(context, spawn.agent);
        sandbox.store.set(context.plus(1), spawn.world);
        core.spawned.set(core.spawned.get() + 1);
        let cold = ColdState {
            name: spawn.name.map(Into::into),
            root_args: spawn.args.into(),
            life: spawn.life,
            ..ColdState::new(BrainId(core.spawned.get()), &tree)
        };
        let state = State {
            clock: 0.0,
            ticks: 0,
            attention: 0,
            plan: if spawn.save.is_some() { Plan::Restore } else { Plan::Walk },
            wake: f64::INFINITY,
            context,
            identities: [0; 3],
            level: Level::Off,
            epoch: 0,
            random: Random::new(spawn.seed),
            link: None,
            status: Status::Running,
            has_events: false,
            cold: Box::new(cold),
        };
        let mut brain = Self { state, tree, core };
        let sandbox = &brain.core.sandbox;
        let saved = spawn
            .save
            .map(|saved| save::start(&brain.core, &mut brain.state, saved))
            .transpose()?;
        let fresh = || sandbox.lua.create_table_with_capacity(0, brain.tree.blackboard.len());
        sandbox.store.set(context.plus(2), spawn.bb.or(saved.flatten()).map_or_else(fresh, Ok)?);
        brain.state.identities = [0, 1, 2].map(|offset| sandbox.vm.identity(context.plus(offset)));
        brain.fill_blackboard()?;
        sandbox.surroundings.pass_panic_on();
        Ok(brain)
    }

    fn fill_blackboard(&self) -> mlua::Result<()> {
        let bb = self.bb();
        for (key, default) in self.tree.blackboard.iter().filter(|(_, default)| !default.is_null())
        {
            if bb.get::<Value>(key.as_str())?.is_nil() {
                bb.set(key.as_str(), data::to_lua(&self.core.sandbox.lua, default)?)?;
            }
        }
        Ok(())
    }

    /// Delivers the waiting events, then updates what is running. Returns [`Status::Running`],
    /// or how the root last ended.
    #[inline]
    pub fn tick(&mut self, dt: f64) -> Result<Status, Error> {
        if !(0.0..f64::INFINITY).contains(&dt) {
            return Err(Error::BadTimeStep);
        }
        self.core.ensure_idle()?;
        if self.state.attention != self.core.attention.get() {
            return self.attended_tick(dt);
        }
        self.advance(dt)
    }

    #[inline]
    pub(super) fn advance(&mut self, dt: f64) -> Result<Status, Error> {
        let state = &mut self.state;
        let core = &*self.core;
        state.ticks += 1;
        if state.plan == Plan::Restore {
            let mut walk = Walk::begin(core, &self.tree, state);
            walk.take_up_save();
            walk.end();
        }
        state.clock += dt;
        let mut is_stale = state.clock >= state.wake;
        if let Some(link) = &state.link {
            link.clock.set(state.clock);
            is_stale |= link.woken.take();
        }
        match state.plan {
            _ if is_stale || state.has_events || state.epoch != core.epoch.get() => {
                self.follow(Plan::Walk, is_stale, dt)
            }
            Plan::Nothing => Ok(state.status),
            plan => self.follow(plan, false, dt),
        }
    }

    fn follow(&mut self, plan: Plan, is_stale: bool, dt: f64) -> Result<Status, Error> {
        let core = &*self.core;
        let epoch = core.epoch.get();
        let mut walk = Walk::begin(core, &self.tree, &mut self.state);
        walk.changed = is_stale;
        match plan {
            Plan::Update(shortcut) => walk.update_only(shortcut, dt),
            _ => walk.tick(dt),
        }
        walk.end();
        core.sandbox.surroundings.pass_panic_on();
        core.ensure_alive()?;
        self.state.epoch = epoch;
        Ok(self.state.status)
    }

    /// Queues an event for every action that is running when the next tick delivers it.
    pub fn send(&mut self, event: &str, data: impl IntoLua) -> Result<(), Error> {
        self.queue(event, data, None)
    }

    /// Queues an event for one run of one node. It is dropped if that run has ended.
    pub fn send_to(
        &mut self,
        ticket: Ticket,
        event: &str,
        data: impl IntoLua,
    ) -> Result<(), Error> {
        if self.holds(ticket) { self.queue(event, data, Some(ticket.0)) } else { Ok(()) }
    }

    /// Whether the run that `ticket` names is one of this brain's, and has not ended.
    pub fn holds(&self, ticket: Ticket) -> bool {
        self.state.cold.frames.iter().any(|frame| frame.node != NONE && frame.run == ticket.0)
    }

    fn queue(&mut self, event: &str, data: impl IntoLua, run: Option<u64>) -> Result<(), Error> {
        if self.state.cold.events.len() >= EVENTS_A_TICK {
            // A pause in the editor must not become an error in the game.
            let is_paused = self.core.recorder.borrow().is_paused();
            return if is_paused { Ok(()) } else { Err(Error::TooManyEvents(EVENTS_A_TICK)) };
        }
        let sandbox = &self.core.sandbox;
        let data = data.into_lua(&sandbox.lua)?;
        self.state.cold.events.push(Event::new(&sandbox.store, event, data, run));
        self.state.has_events = true;
        Ok(())
    }

    /// Its running nodes, counters, waiting events and random stream, and the plain data of its
    /// blackboard. The game saves [`Library::shared`](crate::Library::shared) itself.
    pub fn save(&self) -> Result<Save, Error> {
        self.core.ensure_idle()?;
        let saved = save::save(&self.core, &self.tree, &self.state, &self.bb());
        self.core.sandbox.surroundings.pass_panic_on();
        Ok(saved?)
    }

    /// Aborts whatever runs, for good.
    pub fn stop(&mut self) -> Result<(), Error> {
        self.core.ensure_idle()?;
        self.abort();
        self.take_leave();
        self.core.sandbox.surroundings.pass_panic_on();
        Ok(())
    }

    pub(super) fn abort(&mut self) {
        let mut walk = Walk::begin(&self.core, &self.tree, &mut self.state);
        walk.stop();
        walk.end();
        if self.state.status == Status::Running {
            self.state.status = Status::Aborted;
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.state.cold.root == Root::Stopped
    }

    /// Before a reload: what the brain is to go on from afterwards.
    pub(crate) fn set_aside(&mut self, how: Reloading) -> Result<Save, Error> {
        // The blackboard stays as it is, and so do the waiting events of a brain that starts again.
        let empty = self.core.sandbox.lua.create_table()?;
        let waiting = std::mem::take(&mut self.state.cold.events);
        let (in_save, kept) =
            if how == Reloading::CarryOn { (waiting, Vec::new()) } else { (Vec::new(), waiting) };
        self.state.cold.events = in_save;
        let saved = save::save(&self.core, &self.tree, &self.state, &empty);
        self.state.cold.events = kept;
        if how == Reloading::CarryOn {
            return Ok(saved?);
        }
        self.abort();
        Ok(saved?.started_again(&self.tree))
    }

    /// After a reload: goes on in `tree` as a restored brain does, with its own blackboard and clock.
    pub(super) fn resume(&mut self, tree: Rc<Compiled>, saved: Save) -> mlua::Result<()> {
        let is_gone = save::lacks_match(&self.tree, &tree);
        let mut walk = Walk::begin(&self.core, &self.tree, &mut self.state);
        walk.abort_where(|node| is_gone[node as usize]);
        walk.end();
        let old = &mut *self.state.cold;
        old.release_copies(&self.core.sandbox.store);
        let events = std::mem::take(&mut old.events);
        let root_args = std::mem::take(&mut old.root_args);
        self.state.plan = Plan::Restore;
        self.state.status = saved.status();
        *old = ColdState {
            name: old.name.take(),
            follower: old.follower.take(),
            life: old.life.take(),
            events,
            root_args,
            restoring: Some(saved),
            ..ColdState::new(old.id, &tree)
        };
        self.tree = tree;
        self.fill_blackboard()
    }

    /// The name of the tree that it runs.
    pub fn tree(&self) -> &str {
        &self.tree.name
    }

    /// What the last tick returned.
    pub fn status(&self) -> Status {
        self.state.status
    }

    /// The agent's blackboard.
    pub fn bb(&self) -> Table {
        let bb = self.core.sandbox.store.get(self.state.context.plus(2));
        bb.expect("a brain's third slot always holds its blackboard")
    }

    /// The nodes that are running, parents first.
    pub fn running(&self) -> impl Iterator<Item = &Arc<NodeInfo>> {
        self.running_nodes().map(|node| &node.info)
    }

    /// What its next tick is likely to read outside itself, for a host that knows whom it ticks next. Call it between ticks.
    #[cfg(feature = "world")]
    pub(crate) fn hot_addresses(&self) -> [usize; 6] {
        let Plan::Update(shortcut) = self.state.plan else { return [0; 6] };
        let [function, first, second, third, fourth] =
            self.core.sandbox.vm.addresses(shortcut.hook);
        [
            function,
            first,
            second,
            third,
            fourth,
            self.state.link.as_ref().map_or(0, |link| Rc::as_ptr(link).addr()),
        ]
    }

    /// For how many ticks of `dt` it is sure to have nothing to do, unless it is sent an event.
    #[cfg(feature = "world")]
    pub(crate) fn idle_ticks(&self, dt: f64) -> u64 {
        let state = &self.state;
        let is_idle = state.plan == Plan::Nothing
            && !state.has_events
            && state.epoch == self.core.epoch.get()
            && state.link.as_ref().is_none_or(|link| !link.woken.get());
        if is_idle { (0.999 * (state.wake - state.clock) / dt - 1.0) as u64 } else { 0 }
    }

    /// Does what so many idle ticks would do. The clock is summed as they would sum it.
    #[cfg(feature = "world")]
    pub(crate) fn rest(&mut self, dt: f64, ticks: u64) {
        let state = &mut self.state;
        state.ticks += ticks;
        for _ in 0..ticks {
            state.clock += dt;
        }
        if let Some(link) = &state.link {
            link.clock.set(state.clock);
        }
    }

    #[cfg(feature = "world")]
    pub(crate) fn node_count(&self) -> usize {
        self.tree.nodes.len()
    }

    /// Whether its tree starts again once it has ended.
    pub(crate) fn loops(&self) -> bool {
        self.tree.loops
    }

    /// Whether it will never do anything more.
    pub(crate) fn has_ended(&self) -> bool {
        !self.tree.loops
            && matches!(self.status(), Status::Success | Status::Failure | Status::Aborted)
    }

    /// The seconds that its ticks add up to.
    pub(crate) fn clock(&self) -> f64 {
        self.state.clock
    }

    pub(crate) fn waits(&self) -> Vec<Wait> {
        let cold = &self.state.cold;
        let mut waits = Vec::new();
        let mut waiting = vec![(ROOT, Vec::new(), false)];
        while let Some((index, mut path, is_timed)) = waiting.pop() {
            let node = self.tree.node(index);
            let frame = &cold.frames[node.frame as usize];
            if frame.node != index {
                continue;
            }
            path.push(node.info.clone());
            waiting.extend(node.children.clone().rev().map(|child| {
                (child, path.clone(), is_timed || dispatch!(node.rule, has_deadline()))
            }));
            let is_waiting = match node.rule {
                Rule::Action(_) | Rule::Await(_) => true,
                Rule::Choice(_) => frame.child == NONE,
                Rule::States(_) => self.resting_state(node).is_some(),
                _ => false,
            };
            if is_waiting {
                let script = node
                    .definition
                    .script
                    .as_ref()
                    .filter(|_| matches!(node.rule, Rule::Action(_) | Rule::Choice(_)));
                waits.push(Wait {
                    node: self.resting_state(node).unwrap_or(node).info.clone(),
                    path,
                    ticket: Ticket(frame.run),
                    script: script.map(|script| script.name.clone()).unwrap_or_default(),
                    has_update: script.is_some_and(|_| {
                        cold.copies[node.copy as usize].get(Hook::Update).is_some()
                    }),
                    is_timed,
                });
            }
        }
        waits
    }

    /// The current state of a running machine, if that state is not running.
    fn resting_state(&self, machine: &CompiledNode) -> Option<&CompiledNode> {
        let current = self.state.frame(machine).child;
        let state = self
            .tree
            .nodes
            .get(current as usize)
            .filter(|_| matches!(machine.rule, Rule::States(_)))?;
        (self.state.frame(state).node != current).then_some(state)
    }

    fn running_nodes(&self) -> impl Iterator<Item = &CompiledNode> {
        self.state.cold.frames.iter().filter_map(|frame| self.tree.nodes.get(frame.node as usize))
    }

    /// The states that are current, but are not running.
    pub(crate) fn resting(&self) -> impl Iterator<Item = &Arc<NodeInfo>> {
        self.running_nodes().filter_map(|node| self.resting_state(node)).map(|state| &state.info)
    }

    /// The last score of each child of each running utility selector.
    #[doc(hidden)]
    pub fn scores(&self) -> impl Iterator<Item = (&Arc<NodeInfo>, f64)> {
        let scored = self.running_nodes().flat_map(|node| {
            node.children.clone().zip(dispatch!(node.rule, scores(&self.state, node)))
        });
        scored.map(|(child, score)| (&self.tree.node(child).info, *score))
    }

    /// What remains of each cooldown, limit and timeout that is counting.
    #[doc(hidden)]
    pub fn counters(&self) -> impl Iterator<Item = (&Arc<NodeInfo>, String)> {
        self.tree.nodes.iter().zip(0..).filter_map(|(node, index)| {
            let running = self.state.cold.frames[node.frame as usize].node == index;
            Some((&node.info, dispatch!(node.rule, remaining(&self.state, node, running))?))
        })
    }
}

impl Drop for Brain {
    fn drop(&mut self) {
        self.take_leave();
        let store = &self.core.sandbox.store;
        store.release(self.state.context, 3);

        self.state.cold.release_copies(store);
    }
}
