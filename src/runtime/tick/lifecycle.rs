//! The life of a node: tried, entered, visited by each pass, and ended. Only this file calls
//! `enter` and `exit`, which is why each `enter` gets exactly one `exit`.

use super::walk::{Failed, Pass, Walk};
use super::{calls, emit, guard, locals, restraint};
use crate::runtime::load::{CompiledNode, Index, NONE};
use crate::runtime::report::{Hook, Status, What};
use crate::runtime::sandbox::{Arg, Slot};
use crate::runtime::save::SavedNode;
use crate::runtime::state::Frame;
use crate::tree::Kind;

/// Tests the node's guard, and enters the node if that is open. Returns how it stands afterwards.
pub fn try_node(walk: &mut Walk, index: Index) -> Status {
    let node = walk.tree.node(index);
    if restraint::is_restrained(walk)
        && let Some(status) = restraint::restrain(walk, node)
    {
        return status;
    }
    if node.disabled {
        return emit::passed(walk, node, Status::Skipped);
    }
    let is_open = guard::evaluate(walk, node)
        .and_then(|is_open| Ok(is_open && guard::draw_chance(walk, node)?));
    let Ok(is_open) = is_open else { return emit::passed(walk, node, Status::Failure) };
    if node.kind == Kind::Condition {
        let holds = is_open != node.negate;
        if holds {
            guard::count_opening(walk, node);
        }
        return emit::passed(walk, node, Status::of(holds));
    }
    if !is_open {
        return emit::passed(walk, node, node.if_closed);
    }
    match enter(walk, node) {
        Status::Running => Status::Running,
        status => finish(walk, node, status),
    }
}

/// Tries `child` as the one child of `node` that is running.
#[inline]
pub fn try_child(walk: &mut Walk, node: &CompiledNode, child: Index) -> Status {
    walk.frame(node).child = child;
    try_node(walk, child)
}

#[inline]
pub fn try_only_child(walk: &mut Walk, node: &CompiledNode) -> Status {
    try_child(walk, node, node.children.start)
}

fn enter(walk: &mut Walk, node: &CompiledNode) -> Status {
    guard::count_opening(walk, node);
    let run = open_frame(walk, node);
    locals::start_self(walk, node);
    call_enter(walk, node, run, None).unwrap_or_else(|| walk.tree.behaviour(node).start(walk, node))
}

/// Marks the node as running, and returns its new run.
#[inline(always)]
pub fn open_frame(walk: &mut Walk, node: &CompiledNode) -> u64 {
    let run = walk.core.runs.get() + 1;
    walk.core.runs.set(run);
    walk.changed = true;
    *walk.frame(node) = Frame { node: node.index, run, ..Frame::FREE };
    emit::entry(walk, node);
    run
}

/// Calls the script's `enter`, and returns how the node stands then; none if that is for its
/// children to decide. `saved` is given if the node is being restored.
#[inline(always)]
pub fn call_enter(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    saved: Option<&SavedNode>,
) -> Option<Status> {
    let verdict = saved.and_then(|saved| saved.verdict);
    match node.kind {
        Kind::Action => {
            let status = enter_action(walk, node, run);
            Some(verdict.unwrap_or(status))
        }
        Kind::Choice if walk.tree.behaviour(node).offer(walk, node, saved) => {
            let status = enter_action(walk, node, run);
            let status = verdict.unwrap_or(status);
            let has_picked = status == Status::Success && walk.has_picked(node);
            if has_picked { None } else { Some(status) }
        }
        _ => {
            let hook = walk.hooks(node).get(Hook::Enter)?;
            match calls::call_hook(walk, node, Hook::Enter, hook, run, &[]) {
                Ok(_) => None,
                Err(Failed) => Some(Status::Failure),
            }
        }
    }
}

/// An action with neither `update` nor `trigger` could never end, so it succeeds at once.
#[inline(always)]
fn enter_action(walk: &mut Walk, node: &CompiledNode, run: u64) -> Status {
    let hooks = walk.hooks(node);
    let mut counter = node.counter;
    while counter != NONE {
        let above = walk.tree.node(counter);
        walk.frame(above).acted = true;
        counter = above.counter;
    }
    let status = hooks
        .get(Hook::Enter)
        .map_or(Status::Running, |hook| calls::act(walk, node, Hook::Enter, hook, run, &[]));
    let can_go_on = hooks.bits & (Hook::Update.bit() | Hook::Trigger.bit()) != 0;
    if status == Status::Running && !can_go_on { Status::Success } else { status }
}

/// Takes a pass to a running node, and returns how it stands afterwards.
pub fn visit(walk: &mut Walk, index: Index, pass: Pass) -> Status {
    let node = walk.tree.node(index);
    let frame = *walk.frame(node);
    // The node was due while the walk was restrained, and so was never entered.
    if frame.node != index {
        return Status::Running;
    }
    let is_new = frame.run > walk.last_old_run;
    let status = match pass {
        // A node gets its first update in the tick after the one that entered it.
        Pass::Update { .. } if is_new => return Status::Running,
        Pass::Update { .. } => {
            if walk.settled.is_none() && calls::is_switched_off(node) {
                return finish(walk, node, Status::Failure);
            }
            if node.recheck && !guard::passes_recheck(walk, node, frame.stopped_by == index) {
                finish(walk, node, Status::Aborted);
                return Status::Failure;
            }
            frame.settled.unwrap_or_else(|| advance(walk, node, pass))
        }
        Pass::Event { run: addressee, .. } => {
            let was_held = walk.is_held;
            walk.is_held = was_held
                || (!is_new && frame.settled.is_none() && restraint::is_to_stop(walk, node));
            let is_for_another = addressee.is_some_and(|run| run != frame.run);
            let status = match (node.kind, frame.settled) {
                (Kind::Action, _) if is_for_another => Status::Running,
                (_, Some(status)) => status,
                (Kind::Choice, _) if is_for_another && frame.child == NONE => Status::Running,
                _ => advance(walk, node, pass),
            };
            walk.is_held = was_held;
            status
        }
    };
    if status == Status::Running { status } else { finish(walk, node, status) }
}

#[inline(always)]
fn advance(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    if restraint::is_dead(walk) {
        restraint::advance_dead(walk, node, pass)
    } else {
        walk.tree.behaviour(node).advance(walk, node, pass)
    }
}

/// Takes a pass to the one child of `node` that is running.
#[inline]
pub fn visit_child(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    let child = walk.frame(node).child;
    visit(walk, child, pass)
}

/// Ends a running node: its running children first, then its own `exit`. Returns its result.
pub fn finish(walk: &mut Walk, node: &CompiledNode, status: Status) -> Status {
    let status = if status == Status::Skipped { node.if_idle } else { status };
    emit::reason(walk, node, || What::Ending { status });
    let frame = *walk.frame(node);
    if node.is_parallel {
        for child in node.children.clone() {
            abort(walk, child);
        }
    } else if frame.child != NONE {
        abort(walk, frame.child);
    }
    walk.tree.behaviour(node).end(walk.state, node, &frame, status);
    if let Some(hook) = walk.hooks(node).get(Hook::Exit) {
        let args = [Arg::Slot(Slot::status(status))];
        // An error here has been reported, and changes nothing.
        let _ = calls::call_hook(walk, node, Hook::Exit, hook, frame.run, &args);
    }
    locals::end_self(walk, node);
    walk.frame(node).node = NONE;
    walk.changed = true;
    emit::step(walk, node, || What::Exit { status });
    status
}

/// Ends the node, if it is running.
#[inline]
pub fn abort(walk: &mut Walk, index: Index) {
    if walk.is_running(index) {
        finish(walk, walk.tree.node(index), Status::Aborted);
    }
}
