//! Makes a node's `self`, and tells it when a run begins and ends.

use std::rc::Rc;

use mlua::Value;

use super::faults;
use super::walk::{Failed, Walk};
use crate::runtime::load::CompiledNode;
use crate::runtime::sandbox::Slot;
use crate::runtime::state::SelfObject;
use crate::tree::Kind;

/// The slot of the node's `self`, which is made at first use. Nil if none of its Lua can see it.
pub fn self_slot(walk: &mut Walk, node: &CompiledNode) -> Result<Slot, Failed> {
    if !node.definition.uses.self_object {
        return Ok(Slot::NIL);
    }
    if let Some((_, held)) = &walk.state.cold.extras[node.extra as usize].me {
        return Ok(held.slot);
    }
    let sandbox = &walk.core.sandbox;
    let signals = Rc::clone(walk.state.signals.get_or_insert_default());
    signals.clock.set(walk.state.clock);
    signals.hour_seconds.set(walk.core.hour_seconds.get());
    let agent = sandbox.store.get(walk.state.context).unwrap_or_default();
    let ids = node.children.clone().map(|child| walk.tree.node(child).info.clone());
    let answers = (node.kind == Kind::Choice).then(|| ids.collect());
    let me = Rc::new(SelfObject::new(node.info.clone(), answers, signals));
    let handle = walk.core.self_class.make(&sandbox.lua, me.clone(), agent);
    let handle = faults::or_report(walk, node, handle)?;
    let held = sandbox.store.hold(handle);
    Ok(walk.state.cold.extras[node.extra as usize].me.insert((me, held)).1.slot)
}

#[inline]
pub fn start_self(walk: &mut Walk, node: &CompiledNode) {
    if self_slot(walk, node).is_ok()
        && let Some(me) = walk.self_object(node)
    {
        me.enter(walk.state.clock);
    }
}

/// As [`start_self`], before the script is copied. A save gives `elapsed` and `memory`.
pub fn resume_self(
    walk: &mut Walk,
    node: &CompiledNode,
    saved: Option<(f64, Value)>,
) -> Result<(), Failed> {
    let slot = self_slot(walk, node)?;
    let Some(me) = walk.self_object(node) else { return Ok(()) };
    let Some((elapsed, memory)) = saved else {
        me.enter(walk.state.clock);
        return Ok(());
    };
    me.enter(walk.state.clock - elapsed);
    let restored = walk.core.sandbox.store.get(slot).and_then(|handle| me.restore(&handle, memory));
    faults::or_report(walk, node, restored)
}

#[inline]
pub fn end_self(walk: &Walk, node: &CompiledNode) {
    if let Some(me) = walk.self_object(node) {
        me.leave();
    }
}
