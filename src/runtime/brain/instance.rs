//! A brain's state together with its tree: how it is made, ticked, sent events and reloaded.

use std::rc::Rc;

use mlua::{IntoLua, Table, Value};

use super::snapshot;
use super::spawn::Spawn;
use crate::chance::Random;
use crate::runtime::load::{CompiledNode, NONE};
use crate::runtime::report::{BrainId, Error, Status};
use crate::runtime::sandbox::{QueuedEvent, data};
use crate::runtime::save::{Fate, Packer, Save, matching};
use crate::runtime::state::{BrainState, ColdState, Core, Plan, Root, Sleep};
use crate::runtime::tick::{Runnable, Walk, passes};

/// Events that may wait for one brain's next tick.
const EVENTS_A_TICK: usize = 10_000;

/// What a reload does with the running nodes of a brain that uses a changed file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reloading {
    /// They are aborted, and the brain starts again at its root.
    #[default]
    StartAgain,
    /// They go on as after a restore, with no `exit`. Only those that are gone are aborted.
    CarryOn,
}

/// What stands behind a [`Brain`](crate::Brain). It knows nothing of being recorded or paused.
pub struct Instance {
    pub state: BrainState,
    pub tree: Rc<Runnable>,
    pub core: Rc<Core>,
}

impl Instance {
    pub fn new(core: Rc<Core>, tree: Rc<Runnable>, spawn: Spawn) -> Result<Self, Error> {
        let sandbox = &core.sandbox;
        sandbox.enlist(&spawn.agent)?;
        let context = sandbox.store.reserve(3);
        sandbox.store.set(context, spawn.agent);
        sandbox.store.set(context.plus(1), spawn.world);
        core.spawned.set(core.spawned.get() + 1);
        let cold = ColdState {
            name: spawn.name.map(Into::into),
            root_args: spawn.args.into(),
            ..ColdState::new(BrainId(core.spawned.get()), &tree)
        };
        let state = BrainState {
            life: spawn.life,
            ..BrainState::new(context, Random::new(spawn.seed), cold)
        };
        let mut brain = Self { state, tree, core };
        let sandbox = &brain.core.sandbox;
        let saved_bb = match spawn.save.as_ref().filter(|_| spawn.bb.is_none()) {
            Some(Save(file)) => brain.core.unpacker().unpack(&file.bb)?.as_table().cloned(),
            None => None,
        };
        if let Some(save) = spawn.save {
            snapshot::load(&brain.core, &mut brain.state, save)?;
        }
        let bb = match spawn.bb.or(saved_bb) {
            Some(bb) => bb,
            None => sandbox.lua.create_table_with_capacity(0, brain.tree.blackboard.len())?,
        };
        sandbox.store.set(brain.state.bb_slot(), bb);
        brain.state.identities = [0, 1, 2].map(|offset| sandbox.vm.identity(context.plus(offset)));
        brain.fill_blackboard()?;
        sandbox.surroundings.pass_panic_on();
        Ok(brain)
    }

    /// Gives each declared key that has no value its default, unless a script had set it to nil before the save.
    pub fn fill_blackboard(&self) -> mlua::Result<()> {
        let bb = self.bb();
        let unset = self.state.cold.restoring.as_ref().map_or(&[][..], |save| &save.0.unset);
        for (key, default) in self.tree.blackboard.iter().filter(|(_, default)| !default.is_null())
        {
            if bb.get::<Value>(key.as_str())?.is_nil() && !unset.contains(key) {
                bb.set(key.as_str(), data::to_lua(&self.core.sandbox.lua, default)?)?;
            }
        }
        Ok(())
    }

    pub fn bb(&self) -> Table {
        let bb = self.core.sandbox.store.get(self.state.bb_slot());
        bb.expect("a brain's third slot always holds its blackboard")
    }

    pub fn queue(
        &mut self,
        event: &str,
        data: impl IntoLua,
        run: Option<u64>,
    ) -> Result<(), Error> {
        if self.state.cold.events.len() >= EVENTS_A_TICK {
            // A pause in the editor must not become an error in the game.
            let is_paused = self.core.recorder.borrow().is_paused();
            return if is_paused { Ok(()) } else { Err(Error::TooManyEvents(EVENTS_A_TICK)) };
        }
        let sandbox = &self.core.sandbox;
        let data = data.into_lua(&sandbox.lua)?;
        self.state.cold.events.push(QueuedEvent::new(&sandbox.store, event, data, run));
        self.state.has_events = true;
        Ok(())
    }

    /// Whether this run is one of its own, and has not ended.
    pub fn holds(&self, run: u64) -> bool {
        self.state.cold.frames.iter().any(|frame| frame.node != NONE && frame.run == run)
    }

    pub fn fate(&self) -> Fate {
        self.state.fate()
    }

    /// Has the kit end what its nodes have begun, where they are to get no `exit`.
    pub fn drop_runs(&self) {
        let frames = self.state.cold.frames.iter().filter(|frame| frame.node != NONE);
        let saved = self.state.cold.restoring.iter().flat_map(Save::runs);
        for run in frames.map(|frame| frame.run).chain(saved) {
            self.core.tell_kit("drop_run", run);
        }
    }

    pub fn abort(&mut self) {
        if self.state.cold.restoring.is_some() {
            self.drop_runs();
        }
        let mut walk = Walk::begin(&self.core, &self.tree, &mut self.state);
        passes::stop(&mut walk);
        passes::end(&mut walk);
        if self.state.status == Status::Running {
            self.state.status = Status::Aborted;
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.state.cold.root == Root::Stopped
    }

    /// Parents come first. Services are left out.
    pub fn running_nodes(&self) -> impl Iterator<Item = &CompiledNode> {
        let frames = self.state.cold.frames.iter();
        let running = frames.filter_map(|frame| self.tree.nodes.get(frame.node as usize));
        running.filter(|node| !node.info.is_service)
    }

    /// Its nodes, with the numbers of their runs, and not its blackboard.
    pub fn save_nodes(&self, packer: Packer) -> mlua::Result<Save> {
        snapshot::save(&self.tree, &self.state, &self.core, packer)
    }

    /// As [`save_nodes`](Self::save_nodes), with its blackboard.
    pub fn save(&self) -> mlua::Result<Save> {
        let mut saved = self.save_nodes(self.core.packer())?;
        let mut packer = self.core.packer();
        let program = self.core.program.borrow();
        let writes = &program.bundle.digest.writes;
        let file = &mut saved.0;
        file.bb =
            snapshot::pack_blackboard(&mut packer, &self.core, &self.bb(), [&*self.tree], writes)?;
        file.left_out.append(&mut packer.left_out);
        file.left_out.sort();
        file.left_out.dedup();
        Ok(saved)
    }

    /// Before a reload: saves what the brain is to go on from afterwards. Its blackboard stays as it is.
    pub fn set_aside(&mut self, how: Reloading) -> Result<Save, Error> {
        let save = |brain: &Self| brain.save_nodes(brain.core.game_packer());
        if how == Reloading::CarryOn {
            let saved = save(self);
            self.state.cold.events.clear();
            return Ok(saved?);
        }
        // The events of a brain that starts again stay in its queue, and out of the save.
        let events = std::mem::take(&mut self.state.cold.events);
        let saved = save(self);
        self.state.cold.events = events;
        self.abort();
        Ok(snapshot::started_again(saved?, &self.tree))
    }

    /// After a reload: goes on in `tree` as a restored brain does, with its own blackboard and clock.
    pub fn resume(&mut self, tree: Rc<Runnable>, saved: Save) -> mlua::Result<()> {
        let is_gone = matching::lacks_match(&self.tree, &tree);
        let mut walk = Walk::begin(&self.core, &self.tree, &mut self.state);
        passes::abort_where(&mut walk, |node| is_gone[node as usize]);
        passes::end(&mut walk);
        let events = std::mem::take(&mut self.state.cold.events);
        self.clear(tree);
        self.state.cold.events = events;
        snapshot::await_restore(&self.core, &mut self.state, saved);
        self.fill_blackboard()
    }

    /// Forgets its nodes, with no `exit`, and goes on in `tree` from a saved game, or with none from the root.
    /// Its blackboard is left to the caller.
    pub fn restart(&mut self, tree: Rc<Runnable>, saved: Option<Save>) -> mlua::Result<()> {
        self.clear(tree);
        self.state.status = Status::Running;
        self.state.plan = Plan::Walk;
        let Some(saved) = saved else { return Ok(()) };
        if let Some(life) = &self.state.life {
            life.restore(saved.0.fate);
        }
        snapshot::load(&self.core, &mut self.state, saved)
    }

    /// Makes it a brain of `tree` in which nothing runs and no event waits.
    fn clear(&mut self, tree: Rc<Runnable>) {
        let old = &mut *self.state.cold;
        old.release_copies(&self.core.sandbox.store);
        *old = ColdState {
            name: old.name.take(),
            follower: old.follower.take(),
            root_args: std::mem::take(&mut old.root_args),
            ..ColdState::new(old.id, &tree)
        };
        self.state.sleep = Sleep::Awake;
        self.tree = tree;
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let store = &self.core.sandbox.store;
        store.release(self.state.context, 3);
        self.state.cold.release_copies(store);
    }
}
