//! When a node that is due may not start: below a node that is about to stop its branch, and once the agent is gone.
//! Such a node counts as running, though it is never entered.
//!
//! A dead agent's node is *set off* if the event `Died` has opened its guard, or has ended a node or taken a
//! transition below it. The children of such a node start as usual. Any other node is entered only on the way to one
//! whose guard `Died` opens.

use super::walk::{Failed, Pass, Walk};
use super::{emit, guard};
use crate::runtime::load::{CompiledNode, Expression, Index, NONE};
use crate::runtime::report::Status;
use crate::runtime::sandbox::DIED;
use crate::runtime::save::Fate;
use crate::tree::Kind;

/// What the event `Died` does to the guards of a branch.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    /// The guard of its first node is closed.
    Closed,
    /// That guard is open, whether or not the agent has died.
    Unrelated,
    /// It opens a guard farther down.
    Below,
    /// It opens the guard of the first node.
    Own,
}

#[inline]
pub fn is_restrained(walk: &Walk) -> bool {
    walk.is_held || walk.state.fate() != Fate::Alive
}

#[inline]
pub fn is_dead(walk: &Walk) -> bool {
    walk.state.fate() == Fate::Dead
}

/// How a node stands that is due while the walk is restrained. None if it may be tried as usual.
#[cold]
pub fn restrain(walk: &mut Walk, node: &CompiledNode) -> Option<Status> {
    if walk.is_held || walk.state.fate() == Fate::Left {
        return Some(Status::Running);
    }
    if node.disabled || node.kind == Kind::Condition {
        return None;
    }
    let is_inherited = walk.state.cold.set_off.contains(&node.parent);
    match if is_inherited { Opening::Own } else { opening(walk, node) } {
        Opening::Own => _ = walk.state.cold.set_off.insert(node.index),
        Opening::Below => _ = walk.state.cold.set_off.remove(&node.index),
        Opening::Closed => return Some(emit::passed(walk, node, node.if_closed)),
        Opening::Unrelated if is_in_the_way(walk, node) => return Some(Status::Failure),
        Opening::Unrelated => return Some(Status::Running),
    }
    None
}

/// Whether the node is one of several alternatives, of which `Died` opens another.
fn is_in_the_way(walk: &mut Walk, node: &CompiledNode) -> bool {
    if node.parent == NONE {
        return false;
    }
    let parent = walk.tree.node(node.parent);
    matches!(parent.kind, Kind::Selector | Kind::Schedule)
        && parent.children.clone().any(|other| other != node.index && is_opened(walk, other))
}

/// Whether `Died` opens the guard of this node, or one on the way down from it.
fn is_opened(walk: &mut Walk, index: Index) -> bool {
    let node = walk.tree.node(index);
    let can_start = !node.disabled && node.kind != Kind::Condition;
    can_start && matches!(opening(walk, node), Opening::Own | Opening::Below)
}

fn opening(walk: &mut Walk, node: &CompiledNode) -> Opening {
    let has_heard = &walk.core.sandbox.surroundings.has_heard_death;
    has_heard.set(false);
    if !guard::is_open(walk, node) || !guard::leading_conditions_hold(walk, node) {
        return Opening::Closed;
    } else if has_heard.get() {
        return Opening::Own;
    }
    let mut first_children = node.children.start + node.leading_conditions..node.children.end;
    if matches!(node.kind, Kind::Sequence | Kind::States) {
        first_children.end = first_children.end.min(first_children.start + 1);
    }
    if first_children.any(|child| is_opened(walk, child)) {
        Opening::Below
    } else {
        Opening::Unrelated
    }
}

/// Notes that `Died` has ended this node, or has made one of its tests true. What follows may start, but no further
/// round of a repeat or entry of a schedule.
#[cold]
fn set_off(walk: &mut Walk, node: &CompiledNode) {
    let mut index = node.index;
    while index != NONE {
        let above = walk.tree.node(index);
        if !matches!(above.kind, Kind::Repeat | Kind::Schedule) {
            walk.state.cold.set_off.insert(index);
        }
        index = above.parent;
    }
}

/// As [`guard::test`], and notes if it is a dead agent's `Died` that makes the test true.
#[inline]
pub fn test(
    walk: &mut Walk,
    node: &CompiledNode,
    test: &Expression,
    pass: Option<Pass>,
) -> Result<bool, Failed> {
    let has_heard = &walk.core.sandbox.surroundings.has_heard_death;
    has_heard.set(false);
    let holds = guard::test(walk, node, test, pass)?;
    if holds && has_heard.get() && is_dead(walk) {
        set_off(walk, node);
    }
    Ok(holds)
}

/// Whether the machine may take a transition of its current state's, whose test is true.
#[inline]
pub fn allows_transition(walk: &Walk, machine: &CompiledNode) -> bool {
    !is_dead(walk) || walk.state.cold.set_off.contains(&machine.index)
}

/// Whether a transition from any state may be taken, whose test has just been true.
#[inline]
pub fn allows_leaving_any_state(walk: &Walk) -> bool {
    !is_dead(walk) || walk.core.sandbox.surroundings.has_heard_death.get()
}

/// Takes a pass to a dead agent's running node.
#[cold]
pub fn advance_dead(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
    let sandbox = &walk.core.sandbox;
    let is_told = matches!(pass, Pass::Event { values, .. }
        if sandbox.store.get::<mlua::LuaString>(values).is_ok_and(|name| name == DIED));
    sandbox.surroundings.has_heard_death.set(is_told);
    let status = walk.advance_kind(node, pass);
    match (node.kind, pass) {
        _ if status == Status::Running => {}
        (Kind::Action, _) if sandbox.surroundings.has_heard_death.get() => set_off(walk, node),
        // The move that fails with the agent must not end the selector before `Died` has interrupted it.
        (Kind::Selector, Pass::Event { .. })
            if node.children.contains(&walk.frame(node).stopped_by) =>
        {
            return Status::Running;
        }
        _ => {}
    }
    status
}

/// Asks, in an event pass, whether the update pass is to stop this running node's branch. A yes stands until then.
pub fn is_to_stop(walk: &mut Walk, node: &CompiledNode) -> bool {
    let cause = walk.frame(node).stopped_by;
    if node.recheck && cause != node.index && !guard::recheck_holds(walk, node) {
        walk.frame(node).stopped_by = node.index;
    } else if cause == NONE {
        let child = walk.tree.behaviour(node).would_stop(walk, node);
        walk.frame(node).stopped_by = child.unwrap_or(NONE);
    }
    walk.frame(node).stopped_by != NONE
}
