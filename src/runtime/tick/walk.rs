//! A brain for the length of one tick, and what that asks of each kind of node.

use std::cell::Cell;
use std::ops::Deref;

use mlua::Table;

use crate::runtime::load::{
    Compiled, CompiledNode, FieldPath, Hooks, Index, NONE, Origin, ParamSource,
};
use crate::runtime::report::{Level, Status};
use crate::runtime::sandbox::{Binding, Plain, Slot};
use crate::runtime::save::{Matches, SavedNode};
use crate::runtime::state::{BrainState, Core, Frame, Plan, SaveWriter, SelfObject};

/// Deadlines are compared with this much slack, in seconds.
pub const SLACK: f64 = 1e-9;

/// A script failed, and that has been reported.
#[derive(Clone, Copy, PartialEq)]
pub struct Failed;

/// A tick goes through the running nodes once for each event, and then once for the update.
#[derive(Clone, Copy)]
pub enum Pass {
    Event {
        /// The first of two slots, which hold the event's name and its data.
        values: Slot,
        /// The only run that the event is for; none if it is for all.
        run: Option<u64>,
        /// The event's place among those of the tick.
        index: usize,
    },
    Update {
        dt: f64,
    },
}

/// Why a running node would stop its branch, were no uninterruptible node running there.
#[derive(Clone, Copy)]
pub struct Claim {
    /// The child that would take over or would be stopped, or else the node itself.
    pub child: Index,
    /// For a machine: the transition's number, and whether it is from any state.
    pub transition: Option<(u32, bool)>,
}

impl Claim {
    pub fn of(child: Index) -> Self {
        Self { child, transition: None }
    }
}

/// How a kind of node runs its children, and what result it makes of theirs. The defaults suit a leaf.
///
/// The value holds the node's own fields, and all brains share it.
pub trait Behaviour: NodeState {
    /// Whether the node, which is not running, could get going. It must draw no random number.
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool;

    /// What the node does once it has been entered.
    fn start(&self, _: &mut Walk, _: &CompiledNode) -> Status {
        Status::Running
    }

    /// What the running node does with a pass.
    fn advance(&self, _: &mut Walk, _: &CompiledNode, _: Pass) -> Status {
        Status::Running
    }

    /// Adds to the plan what a tick with no events must do for the running node. If the walk is quiet, that is for
    /// as long as its tests come out as they just have.
    fn plan(&self, _: &Walk, _: &CompiledNode, _: Plan) -> Plan {
        Plan::Walk
    }

    /// Enters the restored node's running children, or goes on without those that are gone.
    fn resume(&self, _: &mut Walk, _: &CompiledNode, _: &SavedNode, _: &mut Matches) -> Status {
        Status::Running
    }

    /// If an update pass would now stop the running node's branch: the child that would take over,
    /// or else the one that would be stopped. It must change no state.
    fn would_stop(&self, _: &mut Walk, _: &CompiledNode) -> Option<Index> {
        None
    }

    /// Asks, above an uninterruptible node, whether this pass would stop the branch. A deadline is never held off.
    /// `is_new` says that the node was entered in this tick.
    fn claim(&self, walk: &mut Walk, node: &CompiledNode, _: Pass, is_new: bool) -> Option<Claim> {
        if is_new || self.has_deadline() {
            None
        } else {
            self.would_stop(walk, node).map(Claim::of)
        }
    }

    /// As `advance`, without what `claim` asks.
    fn advance_undisturbed(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        self.advance(walk, node, pass)
    }

    /// Does what it has claimed in this pass. Its child may have ended since.
    fn act(&self, _: &mut Walk, _: &CompiledNode, _: Claim, _: Pass) -> Status {
        Status::Running
    }

    /// For a node that is its plan's `watcher`: the child that is to take over now.
    fn interrupter(&self, _: &mut Walk, _: &CompiledNode) -> Option<Index> {
        None
    }

    /// For a choice: sets `self.options`, just before `enter`. False if it has chosen already.
    fn offer(&self, _: &mut Walk, _: &CompiledNode, _: Option<&SavedNode>) -> bool {
        false
    }

    /// Whether several of its children may run at once.
    fn is_parallel(&self) -> bool {
        false
    }
}

/// What a brain keeps for a kind of node, and how that is saved. The defaults keep nothing.
pub trait NodeState {
    /// How many numbers a brain keeps for the node.
    fn state_size(&self, _children: u32) -> u32 {
        0
    }

    /// Works out the node's own values. It is part of the guard, between `when` and `detect`.
    fn prepare(&self, _: &mut Walk, _: &CompiledNode) -> Result<(), Failed> {
        Ok(())
    }

    /// The last part of the guard, for a kind whose row in the table of kinds `closes`.
    fn admits(&self, _: &mut Walk, _: &CompiledNode) -> bool {
        true
    }

    /// Notes, as a run ends, what later runs need to know.
    fn end(&self, _: &mut BrainState, _: &CompiledNode, _: &Frame, _: Status) {}

    /// Adds the node's state to a save. It is called whether or not the node is running.
    fn save(&self, _: &mut SaveWriter, _: &CompiledNode, _: &mut SavedNode) {}

    /// Takes up what `save` wrote of a run. There is nothing saved if the node has been put round a running one since.
    fn restore(&self, _: &mut Walk, _: &CompiledNode, _: Option<&SavedNode>) -> Result<(), Failed> {
        Ok(())
    }

    /// Takes up what `save` wrote for later runs. It is called whether or not the node was running.
    fn restore_lasting(&self, _: &mut Walk, _: &CompiledNode, _: &SavedNode) {}

    /// Copies into `kept` what outlasts a reload that aborts the saved run at this time.
    fn keep_on_reload(&self, _saved: &SavedNode, _clock: f64, _kept: &mut SavedNode) {}

    /// Whether it counts the runs in which an action was entered. Such a count outlasts a change of script.
    fn counts_runs(&self) -> bool {
        false
    }

    /// Whether it ends by itself when a time is up, so that nothing below it is stuck.
    fn has_deadline(&self) -> bool {
        false
    }

    /// For a service, the seconds until its next update.
    fn due_in(&self, _: &BrainState, _: &CompiledNode) -> Option<f64> {
        None
    }

    /// What its card shows while it is counting.
    fn remaining(&self, _: &BrainState, _: &CompiledNode) -> Option<String> {
        None
    }

    /// Each child's score as it was last worked out, for a kind that has scores.
    fn scores<'s>(&self, _: &'s BrainState, _: &CompiledNode) -> &'s [f64] {
        &[]
    }
}

/// A compiled tree, with the behaviour of each of its nodes.
pub struct Runnable {
    pub compiled: Compiled,
    /// By the nodes' indices.
    pub behaviours: Vec<Box<dyn Behaviour>>,
}

impl Runnable {
    #[inline(always)]
    pub fn behaviour(&self, node: &CompiledNode) -> &dyn Behaviour {
        &*self.behaviours[node.index as usize]
    }
}

impl Deref for Runnable {
    type Target = Compiled;

    #[inline(always)]
    fn deref(&self) -> &Compiled {
        &self.compiled
    }
}

/// The slots of the tables whose fields a node's expressions can read, in the order of [`Binding`], and the modules'.
#[derive(Clone, Copy)]
pub struct Tables(pub [Slot; 5], pub Slot);

impl Tables {
    #[inline]
    pub fn get(&self, origin: Origin) -> Slot {
        match origin {
            Origin::Bound(name) => self.0[name as usize],
            Origin::Modules => self.1,
        }
    }
}

/// One brain, for the length of one tick.
pub struct Walk<'a> {
    pub core: &'a Core,
    pub tree: &'a Runnable,
    pub state: &'a mut BrainState,
    /// How much it tells the listeners.
    pub level: Level,
    /// Runs after this one were entered in this tick.
    pub last_old_run: u64,
    /// The scope whose `args` scripts now see.
    pub bound_scope: u32,
    /// An action's run and its result, when its `update` was called ahead of the walk.
    pub settled: Option<(u64, Status)>,
    /// A selector's frame and the child that interrupts, when its gates were tested ahead of the walk.
    pub tested: Option<(u32, Option<Index>)>,
    pub has_events: bool,
    /// An event pass is below a node that is to stop its branch, so no node is tried.
    pub is_held: bool,
    /// A node was entered or has ended, so the plan may be out of date.
    pub changed: bool,
    /// What a plain test has read since Lua or the game last ran.
    pub last_read: Cell<Option<(FieldPath, Plain)>>,
    /// The tick has been [quiet](super::sleep) so far.
    pub is_quiet: Cell<bool>,
    /// An action's `update` has been called in this tick.
    pub has_updated: bool,
    /// The brain was asleep, so the running nodes' tests are known to change nothing in this tick.
    pub is_undisturbed: bool,
    /// While a plan is being made: the time on the brain's clock up to which it holds.
    pub wake: Cell<f64>,
}

/// Binds the brain's names in the sandbox, and lends it the brain's random stream.
#[inline(always)]
pub fn take_stage(core: &Core, tree: &Runnable, state: &BrainState) {
    let sandbox = &core.sandbox;
    let [agent, world, bb] = state.identities;
    sandbox.vm.bind_known(Binding::Agent, state.context, agent);
    sandbox.vm.bind_known(Binding::World, state.world_slot(), world);
    sandbox.vm.bind_known(Binding::Blackboard, state.bb_slot(), bb);
    // A function that another brain made must not find that brain's `args`. There is only one
    // such value, so any number will do for its identity.
    if !tree.uses_args {
        sandbox.vm.bind_known(Binding::Args, sandbox.no_args.slot, 0);
    }
    sandbox.surroundings.random.set(state.random);
    sandbox.surroundings.ticking.set(true);
}

#[inline(always)]
pub fn leave_stage(core: &Core, state: &mut BrainState) {
    state.random = core.sandbox.surroundings.random.get();
    core.sandbox.surroundings.ticking.set(false);
}

impl<'a> Walk<'a> {
    /// [`passes::end`](super::passes::end) must follow.
    #[inline(always)]
    pub fn begin(core: &'a Core, tree: &'a Runnable, state: &'a mut BrainState) -> Self {
        take_stage(core, tree, state);
        Self {
            core,
            tree,
            level: state.level.max(core.level.get()),
            state,
            last_old_run: core.runs.get(),
            bound_scope: NONE,
            settled: None,
            tested: None,
            has_events: false,
            is_held: false,
            changed: false,
            last_read: Cell::new(None),
            is_quiet: Cell::new(false),
            has_updated: false,
            is_undisturbed: false,
            wake: Cell::new(f64::INFINITY),
        }
    }

    /// Takes the pass to the rule of the node's kind.
    #[inline(always)]
    pub fn advance_kind(&mut self, node: &CompiledNode, pass: Pass) -> Status {
        let behaviour = self.tree.behaviour(node);
        if self.is_undisturbed {
            behaviour.advance_undisturbed(self, node, pass)
        } else {
            behaviour.advance(self, node, pass)
        }
    }

    /// Something has happened that the next tick might not repeat, even if no field changes.
    #[inline]
    pub fn unsettle(&self) {
        self.is_quiet.set(false);
    }

    #[inline]
    pub fn tables(&self, node: &CompiledNode) -> Tables {
        let state = &*self.state;
        let shared = self.core.held_shared.slot;
        let bound =
            [state.context, state.world_slot(), state.bb_slot(), shared, self.args_slot(node)];
        Tables(bound, self.core.sandbox.modules.slot)
    }

    #[inline]
    pub fn frame(&mut self, node: &CompiledNode) -> &mut Frame {
        &mut self.state.cold.frames[node.frame as usize]
    }

    #[inline]
    pub fn is_running(&self, index: Index) -> bool {
        self.state.cold.frames[self.tree.node(index).frame as usize].node == index
    }

    /// The hooks of this brain's copy of the node's script; none before the copy is made.
    #[inline]
    pub fn hooks(&self, node: &CompiledNode) -> Hooks {
        self.state.cold.copies.get(node.copy as usize).copied().unwrap_or_default()
    }

    /// The node's present run, or 0 if it is not running.
    #[inline]
    pub fn run_of(&self, node: &CompiledNode) -> u64 {
        let frame = self.state.frame(node);
        if frame.node == node.index { frame.run } else { 0 }
    }

    /// The run whose tickets and own events the node's guard sees.
    #[inline]
    pub fn guard_run(&self, node: &CompiledNode) -> u64 {
        if node.recheck { self.run_of(node) } else { 0 }
    }

    #[inline]
    pub fn self_object(&self, node: &CompiledNode) -> Option<&SelfObject> {
        self.state.extra(node)?.me.as_ref().map(|(me, _)| me.as_ref())
    }

    /// How the node's script has asked to finish, if it has.
    #[inline]
    pub fn verdict(&self, node: &CompiledNode) -> Option<Status> {
        self.self_object(node)?.verdict()
    }

    /// Whether the node is a choice whose script has picked an answer.
    pub fn has_picked(&self, node: &CompiledNode) -> bool {
        self.self_object(node).is_some_and(|me| me.picked().is_some())
    }

    pub fn params_slot(&self, node: &CompiledNode) -> Slot {
        match &node.definition.params {
            ParamSource::Unseen => Slot::NIL,
            ParamSource::Fixed(view) => view.slot,
            ParamSource::PerRun(_) => {
                let params = &self.state.cold.extras[node.extra as usize].params;
                params.as_ref().map_or(Slot::NIL, |params| params.view.slot)
            }
        }
    }

    /// The table behind the node's `params`, if each run has its own.
    pub fn computed_params(&self, node: &CompiledNode) -> Option<Table> {
        let params = self.state.extra(node)?.params.as_ref()?;
        self.core.sandbox.store.get(params.table.slot).ok()
    }

    pub fn args_slot(&self, node: &CompiledNode) -> Slot {
        let table = self.state.cold.scopes.get(node.scope as usize).and_then(Option::as_ref);
        table.map_or(Slot::NIL, |held| held.slot)
    }

    pub fn bind_args(&mut self, scope: u32, args: Slot) {
        self.core.sandbox.vm.bind(Binding::Args, args);
        self.bound_scope = scope;
    }
}
