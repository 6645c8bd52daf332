//! When a node that is due may not start: below a node that is about to stop its branch, and once the agent is gone.
//! Such a node counts as running, though it is never entered.

use super::walk::{Pass, Walk};
use super::{emit, guard};
use crate::runtime::load::{CompiledNode, NONE};
use crate::runtime::report::Status;
use crate::runtime::sandbox::DIED;
use crate::runtime::state::{Fate, Life};
use crate::tree::Kind;

#[inline]
fn fate(walk: &Walk) -> Fate {
    walk.state.cold.life.as_ref().map_or(Fate::Alive, Life::fate)
}

#[inline]
pub fn is_restrained(walk: &Walk) -> bool {
    walk.is_held || fate(walk) != Fate::Alive
}

/// How a node stands that is due while the walk is restrained. None if it may be tried as usual.
#[cold]
pub fn restrain(walk: &mut Walk, node: &CompiledNode) -> Option<Status> {
    if walk.is_held || fate(walk) == Fate::Left {
        return Some(Status::Running);
    }
    if node.disabled || node.kind == Kind::Condition {
        return None;
    }
    let follows_death = &walk.core.sandbox.surroundings.follows_death;
    if !follows_death.get() {
        if !guard::gate(walk, node.index) {
            follows_death.set(false);
            return Some(emit::passed(walk, node, node.if_closed));
        }
        if !follows_death.get() {
            return Some(Status::Running);
        }
    }
    let first = &mut walk.state.cold.first_run_after_death;
    *first = (*first).min(walk.core.runs.get() + 1);
    None
}

/// Notes whether what this running node does next follows from its agent's death.
#[inline]
pub fn note_cause(walk: &Walk, node: &CompiledNode, pass: Option<Pass>) {
    if fate(walk) != Fate::Dead {
        return;
    }
    let sandbox = &walk.core.sandbox;
    let is_told = match (node.kind, pass) {
        (Kind::Action | Kind::Choice, Some(Pass::Event { values, .. })) => {
            sandbox.store.get::<mlua::LuaString>(values).is_ok_and(|name| name == DIED)
        }
        _ => false,
    };
    let is_later = walk.state.frame(node).run >= walk.state.cold.first_run_after_death;
    sandbox.surroundings.follows_death.set(is_told || is_later);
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
