//! While an uninterruptible node runs, the nodes above it are only asked whether they would stop their branches.
//! Those that would are *claimants* for the length of the pass. Once none runs below one of them, the walk is held
//! until it is back at the highest such claimant, which then acts.

use super::walk::{Claim, Pass, Walk};
use super::{emit, guard, live};
use crate::runtime::load::{CompiledNode, NONE};
use crate::runtime::report::{Status, What};
use crate::runtime::sandbox::DIED;

/// The first uninterruptible node that runs below this one.
fn committed<'t>(walk: &Walk<'t>, node: &CompiledNode) -> Option<&'t CompiledNode> {
    let only = walk.state.frame(node).child;
    let children =
        if node.is_parallel { node.children.clone() } else { only..only.saturating_add(1) };
    let running = children.filter(|child| walk.is_running(*child));
    running.map(|child| walk.tree.node(child)).find_map(|child| match child.is_uninterruptible {
        true => Some(child),
        false => child.has_commitments.then(|| committed(walk, child)).flatten(),
    })
}

fn brings_death(walk: &Walk) -> bool {
    let sandbox = &walk.core.sandbox;
    let is_death = |slot| sandbox.store.get::<mlua::LuaString>(slot).is_ok_and(|name| name == DIED);
    walk.has_events
        && sandbox.surroundings.events.borrow().iter().any(|event| is_death(event.values.slot))
}

/// Whether the walk is held until it is back at some claimant.
pub fn is_ending(walk: &Walk) -> bool {
    walk.core.actor.get() != NONE
}

pub fn is_to_act(walk: &Walk, node: &CompiledNode) -> bool {
    walk.core.actor.get() == node.index
}

/// An uninterruptible node has just ended.
#[cold]
pub fn end(walk: &mut Walk) {
    let claimants = walk.core.claimants.borrow();
    let is_free = |claimant: &&u32| committed(walk, walk.tree.node(**claimant)).is_none();
    if let Some(highest) = claimants.iter().find(is_free) {
        walk.core.actor.set(*highest);
        walk.is_held = true;
    }
}

/// Takes a pass to a node below which an uninterruptible one runs, and returns how it stands afterwards: aborted,
/// if its recheck has acted. None if nothing is held off, so that the pass goes as usual.
pub fn visit(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Option<Status> {
    let frame = *walk.frame(node);
    let is_new = frame.run > walk.last_old_run;
    if frame.settled.is_some() || (frame.stopped_by != NONE && !is_new) {
        return None;
    }
    let by = committed(walk, node).filter(|_| !brings_death(walk))?;
    walk.unsettle();
    let behaviour = walk.tree.behaviour(node);
    let errors = walk.core.errors.get();
    let is_rechecked = node.recheck && !is_new && !guard::recheck_holds(walk, node);
    let claim = match is_rechecked {
        true => Some(Claim::of(node.index)),
        false => behaviour.claim(walk, node, pass, is_new),
    };
    let is_own_doing = |claim: Claim| {
        claim.transition.is_none() && [node.index, frame.child].contains(&claim.child)
    };
    // An error is never held off.
    if walk.core.errors.get() != errors && claim.is_some_and(is_own_doing) {
        return None;
    }

    let was_held = walk.is_held;
    if matches!(pass, Pass::Event { .. }) && !is_new && behaviour.has_deadline() {
        walk.is_held |= behaviour.would_stop(walk, node).is_some();
    }
    if let Some(claim) = claim {
        emit::reason(walk, walk.tree.node(claim.child), || What::HeldOff { by: by.info.clone() });
        walk.core.claimants.borrow_mut().push(node.index);
    }
    let status = live::refresh(walk, node, pass)
        .unwrap_or_else(|| behaviour.advance_undisturbed(walk, node, pass));
    if claim.is_some() {
        walk.core.claimants.borrow_mut().pop();
    }
    let acts = is_to_act(walk, node);
    if acts {
        walk.core.actor.set(NONE);
    }
    walk.is_held = was_held || is_ending(walk);
    Some(match claim.filter(|_| acts) {
        None => status,
        Some(_) if is_rechecked => {
            emit::reason(walk, node, || What::Recheck { holds: false });
            if status == Status::Running { Status::Aborted } else { Status::Failure }
        }
        Some(claim) => behaviour.act(walk, node, claim, pass),
    })
}
