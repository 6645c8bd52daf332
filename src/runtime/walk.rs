//! The life of a node: tried, entered, visited by each pass, and ended. Only this file calls
//! `enter` and `exit`, which is why each `enter` gets exactly one `exit`.

use std::cell::Cell;

use super::Status;
use super::compile::{Compiled, CompiledNode, Index, NONE, ROOT};
use super::hooks::Failed;
use super::kinds::{Rule, dispatch};
use super::library::Core;
use super::plain_test::Reading;
use super::sandbox::{Arg, Context, Slot};
use super::save::SavedNode;
use super::script::Hook;
use super::state::{Frame, Root, State};
use super::trace::{Level, What};

/// Deadlines are compared with this much slack, in seconds.
pub(super) const SLACK: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) enum Pass {
    /// `values` holds the event's name, then its data. `run` is the only run that it is for, and
    /// `index` its place among the tick's events.
    Event {
        values: Slot,
        run: Option<u64>,
        index: usize,
    },
    Update {
        dt: f64,
    },
}

/// One brain, for the length of one tick.
pub(super) struct Walk<'a> {
    pub core: &'a Core,
    pub tree: &'a Compiled,
    pub state: &'a mut State,
    pub level: Level,
    /// Runs after this one were entered in this tick.
    pub last_old_run: u64,
    /// The scope whose `args` scripts now see.
    pub bound_scope: u32,
    /// An action's run and its result, when its `update` was called ahead of the walk.
    pub settled: Option<(u64, Status)>,
    /// A selector's frame and the child that interrupts, when its gates were tested ahead of the walk.
    pub tested: Option<(u32, Option<Index>)>,
    /// This tick has events.
    pub has_events: bool,
    /// An event pass is below a node that is to stop its branch, so no node is tried.
    pub is_held: bool,
    /// A node was entered or has ended, so the plan may be out of date.
    pub changed: bool,
    /// What a plain test has read since Lua or the game last ran.
    pub last_read: Cell<Option<Reading>>,
    /// While a plan is being made: the time on the brain's clock up to which it holds.
    pub wake: Cell<f64>,
}

impl<'a> Walk<'a> {
    #[inline(always)]
    pub fn begin(core: &'a Core, tree: &'a Compiled, state: &'a mut State) -> Self {
        let sandbox = &core.sandbox;
        let context = state.context;
        let [agent, world, bb] = state.identities;
        sandbox.vm.bind_all([
            (Context::Agent, context, agent),
            (Context::World, context.plus(1), world),
            (Context::Blackboard, context.plus(2), bb),
        ]);
        // A function that another brain made must not find that brain's `args`. There is only one
        // such value, so any number will do for its identity.
        if !tree.uses_args {
            sandbox.vm.bind_all([(Context::Args, sandbox.no_args.slot, 0)]);
        }
        core.sandbox.surroundings.random.set(state.random);
        core.sandbox.surroundings.ticking.set(true);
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
            wake: Cell::new(f64::INFINITY),
        }
    }

    #[inline]
    pub fn end(self) {
        self.state.random = self.core.sandbox.surroundings.random.get();
        self.core.sandbox.surroundings.ticking.set(false);
        if self.changed {
            self.state.plan = self.plan();
            self.state.wake = self.wake.get();
        }
    }

    pub fn tick(&mut self, dt: f64) {
        self.state.cold.walks += 1;
        if std::mem::take(&mut self.state.has_events) {
            self.has_events = true;
            let events = &self.core.sandbox.surroundings.events;
            std::mem::swap(&mut *events.borrow_mut(), &mut self.state.cold.events);
            for (index, event) in events.borrow().iter().enumerate() {
                if self.level >= Level::Reasons {
                    self.record_event(event.values.slot);
                }
                self.pass(Pass::Event { values: event.values.slot, run: event.run, index });
            }
            self.pass(Pass::Update { dt });
            events.borrow_mut().clear();
            self.core.openings.borrow_mut().clear();
        } else {
            self.pass(Pass::Update { dt });
        }
    }

    /// Enters the saved nodes. The tick that follows treats them as having run all along.
    pub fn take_up_save(&mut self) {
        if let Some(save) = self.state.cold.restoring.take() {
            self.restore(&save);
        }
        self.changed = true;
    }

    /// Aborts whatever runs.
    pub fn stop(&mut self) {
        if self.state.cold.root == Root::Running {
            self.state.status = self.finish(ROOT, Status::Aborted);
        }
        self.state.cold.root = Root::Stopped;
        self.state.cold.restoring = None;
        self.changed = true;
    }

    /// Aborts each running node for which `is_gone` holds. Its parent cannot go on afterwards.
    pub fn abort_where(&mut self, is_gone: impl Fn(Index) -> bool) {
        let running = Vec::from_iter(self.state.cold.frames.iter().map(|frame| frame.node));
        for node in running.into_iter().filter(|node| *node != NONE && is_gone(*node)) {
            self.abort(node);
        }
        self.changed = true;
        self.state.cold.root = Root::Stopped;
    }

    fn pass(&mut self, pass: Pass) {
        self.core.sandbox.surroundings.follows_death.set(false);
        match (self.state.cold.root, pass) {
            (Root::Running, _) => {
                let status = self.visit(ROOT, pass);
                if status != Status::Running {
                    self.note_root(status);
                    if matches!(self.state.cold.root, Root::Due(_)) {
                        self.try_root();
                    }
                }
            }
            (Root::Due(after), Pass::Update { .. }) if self.state.cold.walks > after => {
                self.try_root()
            }
            _ => {}
        }
    }

    fn try_root(&mut self) {
        self.make_root_args(&[]);
        self.core.sandbox.surroundings.follows_death.set(false);
        let status = self.try_node(ROOT);
        self.note_root(status);
    }

    fn note_root(&mut self, status: Status) {
        self.changed = true;
        self.state.status = status;
        self.state.cold.root = match status {
            Status::Running if self.is_running(ROOT) => Root::Running,
            Status::Running => Root::Due(self.state.cold.walks),
            _ if self.tree.loops || status == Status::Skipped => Root::Due(self.state.cold.walks),
            _ => Root::Ended,
        };
    }

    #[inline]
    pub fn frame(&mut self, node: &CompiledNode) -> &mut Frame {
        &mut self.state.cold.frames[node.frame as usize]
    }

    #[inline]
    pub fn is_running(&self, index: Index) -> bool {
        self.state.cold.frames[self.tree.node(index).frame as usize].node == index
    }

    pub fn try_node(&mut self, index: Index) -> Status {
        let node = self.tree.node(index);
        if self.is_restrained()
            && let Some(status) = self.restrain(index, node)
        {
            return status;
        }
        if let Rule::Disabled(_) = node.rule {
            return self.passed(node, Status::Skipped);
        }
        let open = self.guard(node).and_then(|open| Ok(open && self.draw_chance(node)?));
        match (node.rule, open) {
            (_, Err(Failed)) => self.passed(node, Status::Failure),
            (Rule::Condition(test), Ok(open)) if open == test.negate => {
                self.passed(node, Status::Failure)
            }
            (Rule::Condition(_), Ok(_)) => {
                self.count_opening(node);
                self.passed(node, Status::Success)
            }
            (_, Ok(false)) => self.passed(node, node.if_closed),
            (_, Ok(true)) => match self.enter(index, node) {
                Status::Running => Status::Running,
                status => self.finish(index, status),
            },
        }
    }

    #[inline]
    pub fn passed(&self, node: &CompiledNode, status: Status) -> Status {
        self.note_step(node, || What::Pass { status });
        status
    }

    fn enter(&mut self, index: Index, node: &'a CompiledNode) -> Status {
        self.count_opening(node);
        let run = self.open_frame(index, node);
        self.start_self(node);
        self.call_enter(node, run, None).unwrap_or_else(|| dispatch!(node.rule, start(self, node)))
    }

    /// Returns the node's new run.
    #[inline(always)]
    pub fn open_frame(&mut self, index: Index, node: &CompiledNode) -> u64 {
        let run = self.core.runs.get() + 1;
        self.core.runs.set(run);
        self.changed = true;
        *self.frame(node) = Frame { node: index, run, ..Frame::FREE };
        self.note_entry(node);
        run
    }

    /// How the node stands after its `enter`; none if that is for its children to decide. `saved`
    /// is given if the node is being restored.
    #[inline(always)]
    pub fn call_enter(
        &mut self,
        node: &'a CompiledNode,
        run: u64,
        saved: Option<&SavedNode>,
    ) -> Option<Status> {
        let told = saved.and_then(|saved| saved.verdict);
        match node.rule {
            Rule::Action(_) => {
                Some(self.enter_action(node, run)).map(|status| told.unwrap_or(status))
            }
            Rule::Choice(choice) if choice.offers(self, node, saved) => {
                let status = self.enter_action(node, run);
                Some(told.unwrap_or(status))
                    .filter(|status| !choice.has_picked(self, node, *status))
            }
            _ => {
                let hook = self.hooks(node).get(Hook::Enter)?;
                self.call_hook(node, Hook::Enter, hook, run, &[])
                    .err()
                    .map(|Failed| Status::Failure)
            }
        }
    }

    #[inline(always)]
    fn enter_action(&mut self, node: &'a CompiledNode, run: u64) -> Status {
        let hooks = self.hooks(node);
        let mut counter = node.counter;
        while counter != NONE {
            let above = self.tree.node(counter);
            self.frame(above).acted = true;
            counter = above.counter;
        }
        let status = hooks
            .get(Hook::Enter)
            .map_or(Status::Running, |hook| self.act(node, Hook::Enter, hook, run, &[]));
        let can_go_on = hooks.bits & (Hook::Update.bit() | Hook::Trigger.bit()) != 0;
        if status == Status::Running && !can_go_on { Status::Success } else { status }
    }

    /// Takes a pass to a running node, and returns how it stands afterwards.
    pub fn visit(&mut self, index: Index, pass: Pass) -> Status {
        let node = self.tree.node(index);
        let frame = *self.frame(node);
        // It was due while the walk was restrained.
        if frame.node != index {
            return Status::Running;
        }
        let is_old = frame.run <= self.last_old_run;
        let status = match pass {
            Pass::Update { .. } if !is_old => return Status::Running,
            Pass::Update { .. } => {
                if self.settled.is_none() && self.is_switched_off(node) {
                    return self.finish(index, Status::Failure);
                }
                self.trace_cause(node, Some(pass));
                if node.recheck && !self.passes_recheck(node, frame.stopped_by == index) {
                    self.finish(index, Status::Aborted);
                    return Status::Failure;
                }
                frame.settled.unwrap_or_else(|| dispatch!(node.rule, advance(self, node, pass)))
            }
            Pass::Event { run: only, .. } => {
                let was_held = self.is_held;
                self.is_held =
                    was_held || (is_old && frame.settled.is_none() && self.is_to_stop(index, node));
                self.trace_cause(node, Some(pass));
                let is_for_another = only.is_some_and(|only| only != frame.run);
                let status = match (node.rule, frame.settled) {
                    (Rule::Action(_), _) if is_for_another => Status::Running,
                    (_, Some(status)) => status,
                    (Rule::Choice(_), _) if is_for_another && frame.child == NONE => {
                        Status::Running
                    }
                    (rule, _) => dispatch!(rule, advance(self, node, pass)),
                };
                self.is_held = was_held;
                status
            }
        };
        if status == Status::Running { status } else { self.finish(index, status) }
    }

    /// Ends a running node: its running children first, then its own `exit`.
    pub fn finish(&mut self, index: Index, status: Status) -> Status {
        let node = self.tree.node(index);
        let status = if status == Status::Skipped { node.if_idle } else { status };
        self.explain(node, || What::Ending { status });
        let frame = *self.frame(node);
        if dispatch!(node.rule, is_parallel()) {
            for child in node.children.clone() {
                self.abort(child);
            }
        } else if frame.child != NONE {
            self.abort(frame.child);
        }
        dispatch!(node.rule, end(self.state, node, frame, status));
        if let Some(hook) = self.hooks(node).get(Hook::Exit) {
            // An error here has been reported, and changes nothing.
            let _ = self.call_hook(
                node,
                Hook::Exit,
                hook,
                frame.run,
                &[Arg::Slot(Slot::status(status))],
            );
        }
        self.end_self(node);
        self.frame(node).node = NONE;
        self.changed = true;
        self.note_step(node, || What::Exit { status });
        status
    }

    #[inline]
    pub fn abort(&mut self, index: Index) {
        if self.is_running(index) {
            self.finish(index, Status::Aborted);
        }
    }
}
