//! A tick from the top: a pass for each event and one for the update, or the plan's short cut.

use super::walk::{Pass, Walk, leave_stage};
use super::{calls, emit, faults, inputs, lifecycle, plan, sleep};
use crate::runtime::load::{Index, NONE, ROOT};
use crate::runtime::report::{Hook, Level, Status};
use crate::runtime::sandbox::{Arg, Reply};
use crate::runtime::state::{Plan, Root, Shortcut, Sleep};

/// Delivers the waiting events, and then updates what is running.
pub fn tick(walk: &mut Walk, dt: f64) {
    walk.state.cold.walks += 1;
    if std::mem::take(&mut walk.state.has_events) {
        walk.has_events = true;
        let events = &walk.core.sandbox.surroundings.events;
        std::mem::swap(&mut *events.borrow_mut(), &mut walk.state.cold.events);
        for (index, event) in events.borrow().iter().enumerate() {
            if walk.level >= Level::Reasons {
                emit::heard(walk, event.values.slot);
            }
            pass(walk, Pass::Event { values: event.values.slot, run: event.run, index });
        }
        pass(walk, Pass::Update { dt });
        events.borrow_mut().clear();
        walk.core.openings.borrow_mut().clear();
    } else {
        pass(walk, Pass::Update { dt });
    }
}

fn pass(walk: &mut Walk, pass: Pass) {
    match (walk.state.cold.root, pass) {
        (Root::Running, _) => {
            let status = lifecycle::visit(walk, ROOT, pass);
            if status != Status::Running {
                note_root(walk, status);
                if matches!(walk.state.cold.root, Root::Due(_)) {
                    try_root(walk);
                }
            }
        }
        (Root::Due(after), Pass::Update { .. }) if walk.state.cold.walks > after => try_root(walk),
        _ => {}
    }
}

fn try_root(walk: &mut Walk) {
    inputs::make_root_args(walk, &[]);
    let status = lifecycle::try_node(walk, ROOT);
    note_root(walk, status);
}

/// Notes how the root stands, and whether it is to be tried again.
fn note_root(walk: &mut Walk, status: Status) {
    walk.changed |= status != Status::Skipped || walk.state.status != status;
    walk.state.status = status;
    walk.state.cold.root = match status {
        Status::Running if walk.is_running(ROOT) => Root::Running,
        Status::Running => Root::Due(walk.state.cold.walks),
        _ if walk.tree.loops || status == Status::Skipped => Root::Due(walk.state.cold.walks),
        _ => Root::Ended,
    };
}

/// A tick with no events. `quiet_plan` is that of a sleeping brain, if nothing that it watches has changed.
#[inline(always)]
pub fn follow_plan(walk: &mut Walk, quiet_plan: Option<Plan>, dt: f64) {
    walk.is_undisturbed = quiet_plan.is_some();
    let plan = quiet_plan.unwrap_or(walk.state.plan);
    if !matches!(plan, Plan::Update(Shortcut { watcher: NONE, .. })) {
        sleep::begin_noting(walk);
    }
    match plan {
        Plan::Update(shortcut) => update_only(walk, shortcut, dt),
        _ => tick(walk, dt),
    }
}

/// The tree is walked only if this action does not simply go on.
#[inline(always)]
fn update_only(walk: &mut Walk, shortcut: Shortcut, dt: f64) {
    let Shortcut { node, hook, args, run, watcher, .. } = shortcut;
    if watcher != NONE && !is_undisturbed(walk, watcher) {
        return tick(walk, dt);
    }
    if node == NONE {
        return;
    }
    let node = walk.tree.node(node);
    if walk.tree.uses_args {
        walk.bind_args(node.scope, args);
    }
    let status = calls::act(walk, node, Hook::Update, hook, run, &[Arg::Number(dt)]);
    go_on_after_update(walk, run, status, dt);
}

/// Takes up what the plan's `update` has come to, which was called before the walk began.
pub fn take_up_update(walk: &mut Walk, shortcut: Shortcut, reply: Option<Reply>, dt: f64) {
    let node = walk.tree.node(shortcut.node);
    let reply = reply.ok_or_else(|| faults::hook_failed(walk, node, Hook::Update));
    let status = calls::status_after(walk, node, Hook::Update, shortcut.hook, reply);
    go_on_after_update(walk, shortcut.run, status, dt);
}

#[inline(always)]
fn go_on_after_update(walk: &mut Walk, run: u64, status: Status, dt: f64) {
    if status != Status::Running {
        walk.settled = Some((run, status));
        tick(walk, dt);
    }
}

/// Tests the selector's gates. Their scripts may also end an action, or be switched off.
#[inline]
fn is_undisturbed(walk: &mut Walk, selector: Index) -> bool {
    let selector = walk.tree.node(selector);
    let epoch = walk.core.epoch.get();
    let higher = walk.tree.behaviour(selector).interrupter(walk, selector);
    walk.tested = Some((selector.frame, higher));
    higher.is_none() && !walk.state.is_woken() && epoch == walk.core.epoch.get()
}

/// Aborts whatever runs.
pub fn stop(walk: &mut Walk) {
    if walk.state.cold.root == Root::Running {
        walk.state.status = lifecycle::finish(walk, walk.tree.node(ROOT), Status::Aborted);
    }
    walk.state.cold.root = Root::Stopped;
    walk.state.cold.restoring = None;
    walk.changed = true;
}

/// Aborts each running node for which `is_gone` holds. Its parent cannot go on afterwards.
pub fn abort_where(walk: &mut Walk, is_gone: impl Fn(Index) -> bool) {
    let running = Vec::from_iter(walk.state.cold.frames.iter().map(|frame| frame.node));
    for node in running.into_iter().filter(|node| *node != NONE && is_gone(*node)) {
        lifecycle::abort(walk, node);
    }
    walk.changed = true;
    walk.state.cold.root = Root::Stopped;
}

/// Ends the walk, and makes the brain's next plan if anything has changed.
#[inline]
pub fn end(walk: &mut Walk) {
    leave_stage(walk.core, walk.state);
    walk.changed |= walk.state.signals.as_ref().is_some_and(|signals| signals.replans.take());
    if walk.changed {
        walk.unsettle();
        walk.state.plan = plan::make(walk);
        walk.state.wake = walk.wake.get();
        walk.state.sleep = Sleep::Awake;
    } else if walk.is_quiet.get() {
        sleep::fall_asleep(walk);
    }
}
