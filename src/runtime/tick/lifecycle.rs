//! The life of a node: tried, entered, visited by each pass, and ended. Only this file calls
//! `enter` and `exit`, which is why each `enter` gets exactly one `exit`.

use super::walk::{Failed, Pass, Walk};
use super::{calls, commitment, emit, guard, inputs, live, locals, restraint};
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
    if node.extra != NONE {
        locals::start_self(walk, node);
        if node.has_duties {
            return enter_with_duties(walk, node, run);
        }
    }
    call_enter(walk, node, run, None).unwrap_or_else(|| walk.tree.behaviour(node).start(walk, node))
}

#[inline(never)]
fn enter_with_duties(walk: &mut Walk, node: &CompiledNode, run: u64) -> Status {
    let status = call_enter_with_duties(walk, node, run, None);
    if let Some(ended) = status.filter(|status| *status != Status::Running) {
        return ended;
    }
    if node.services.clone().try_for_each(|service| enter_service(walk, service)).is_err() {
        return Status::Failure;
    }
    status.unwrap_or_else(|| walk.tree.behaviour(node).start(walk, node))
}

/// As [`call_enter`], for a node that may have live parameters.
pub fn call_enter_with_duties(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    saved: Option<&SavedNode>,
) -> Option<Status> {
    if node.has_live_params {
        live::remember(walk, node);
    }
    call_enter(walk, node, run, saved)
}

pub fn enter_service(walk: &mut Walk, index: Index) -> Result<(), Failed> {
    let service = walk.tree.node(index);
    inputs::fill_params(walk, service, &[])?;
    calls::copy_script(walk, service)?;
    let run = open_frame(walk, service);
    locals::start_self(walk, service);
    call_enter_with_duties(walk, service, run, None).map_or(Ok(()), |_| Err(Failed))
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
        Kind::Action if node.acts => {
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
    let status = match hooks.get(Hook::Enter) {
        Some(hook) => calls::act(walk, node, Hook::Enter, hook, run, &[]),
        None => Status::Running,
    };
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
    let status = match pass {
        // A node gets its first update in the tick after the one that entered it.
        Pass::Update { .. } if frame.run > walk.last_old_run => return Status::Running,
        Pass::Update { .. } if walk.settled.is_none() && calls::is_switched_off(node) => {
            Status::Failure
        }
        _ if node.has_duties => return visit_with_duties(walk, node, pass),
        Pass::Update { .. } => frame.settled.unwrap_or_else(|| advance(walk, node, pass)),
        Pass::Event { run: addressee, .. } => deliver(walk, node, pass, addressee),
    };
    if status == Status::Running { status } else { finish(walk, node, status) }
}

#[inline(never)]
fn visit_with_duties(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    match attend(walk, node, pass) {
        Status::Running => Status::Running,
        Status::Aborted => {
            finish(walk, node, Status::Aborted);
            Status::Failure
        }
        status => finish(walk, node, status),
    }
}

/// Its services come first, then its recheck, its live parameters and its kind. Aborted if its recheck has failed.
#[inline(always)]
fn attend(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    let Frame { settled, stopped_by, .. } = *walk.frame(node);
    if settled.is_none() && !node.services.clone().all(|service| serve(walk, service, pass)) {
        return Status::Failure;
    }
    if node.has_commitments
        && let Some(status) = commitment::visit(walk, node, pass)
    {
        return status;
    }
    if let Pass::Event { run: addressee, .. } = pass {
        return deliver(walk, node, pass, addressee);
    }
    if node.recheck
        && !walk.is_undisturbed
        && !guard::passes_recheck(walk, node, stopped_by == node.index)
    {
        return Status::Aborted;
    }
    let ended = settled.or_else(|| live::refresh(walk, node, pass));
    ended.unwrap_or_else(|| advance(walk, node, pass))
}

/// Takes a pass to a service. False if it has failed.
fn serve(walk: &mut Walk, index: Index, pass: Pass) -> bool {
    let service = walk.tree.node(index);
    !calls::is_switched_off(service)
        && live::refresh(walk, service, pass).is_none()
        && walk.tree.behaviour(service).advance(walk, service, pass) == Status::Running
}

/// Takes an event pass to the node's kind. `addressee` is the only run that the event is for.
#[inline(always)]
fn deliver(walk: &mut Walk, node: &CompiledNode, pass: Pass, addressee: Option<u64>) -> Status {
    let frame = *walk.frame(node);
    let holds = !walk.is_held
        && frame.run <= walk.last_old_run
        && frame.settled.is_none()
        && restraint::is_to_stop(walk, node);
    walk.is_held |= holds;
    let is_for_another = addressee.is_some_and(|run| run != frame.run);
    let status = match (node.kind, frame.settled) {
        (Kind::Action, _) if is_for_another => Status::Running,
        (_, Some(status)) => status,
        (Kind::Choice, _) if is_for_another && frame.child == NONE => Status::Running,
        _ => advance(walk, node, pass),
    };
    if holds {
        walk.is_held = commitment::is_ending(walk);
    }
    status
}

#[inline(always)]
fn advance(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    if restraint::is_dead(walk) {
        restraint::advance_dead(walk, node, pass)
    } else {
        walk.advance_kind(node, pass)
    }
}

/// Takes a pass to the one child of `node` that is running.
#[inline]
pub fn visit_child(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    let child = walk.frame(node).child;
    visit(walk, child, pass)
}

/// Ends a running node: its running children first, then its services, and then its own `exit`. Returns its result.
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
    if node.extra == NONE {
        call_exit(walk, node, frame.run, status);
    } else {
        exit_with_extras(walk, node, frame.run, status);
    }
    walk.changed = true;
    emit::step(walk, node, || What::Exit { status });
    status
}

#[inline(always)]
fn call_exit(walk: &mut Walk, node: &CompiledNode, run: u64, status: Status) {
    if let Some(hook) = walk.hooks(node).get(Hook::Exit) {
        let args = [Arg::Slot(Slot::status(status))];
        // An error here has been reported, and changes nothing.
        let _ = calls::call_hook(walk, node, Hook::Exit, hook, run, &args);
    }
    walk.frame(node).node = NONE;
}

#[inline(never)]
fn exit_with_extras(walk: &mut Walk, node: &CompiledNode, run: u64, status: Status) {
    for service in node.services.clone().rev() {
        if walk.is_running(service) {
            finish(walk, walk.tree.node(service), status);
        }
    }
    call_exit(walk, node, run, status);
    locals::end_self(walk, node);
    if node.is_uninterruptible {
        commitment::end(walk);
    }
}

/// Ends the node, if it is running.
#[inline]
pub fn abort(walk: &mut Walk, index: Index) {
    if walk.is_running(index) {
        finish(walk, walk.tree.node(index), Status::Aborted);
    }
}
