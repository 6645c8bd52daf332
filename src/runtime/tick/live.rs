//! Parameters that are worked out again in each update pass.

use mlua::{Table, Value};

use super::walk::{Failed, Pass, Walk};
use super::{calls, contents, faults};
use crate::runtime::load::{CompiledNode, NamedInput, ParamSource};
use crate::runtime::report::{Hook, Status};
use crate::runtime::sandbox::{Arg, Reply, data};
use crate::tree::Kind;

fn live_inputs(node: &CompiledNode) -> impl Iterator<Item = &NamedInput> {
    let inputs = match &node.definition.params {
        ParamSource::PerRun(inputs) => &inputs[..],
        _ => &[],
    };
    inputs.iter().filter(|input| input.is_live)
}

/// Keeps a copy of each live parameter of a run that has just begun.
pub fn remember(walk: &mut Walk, node: &CompiledNode) {
    let sandbox = &walk.core.sandbox;
    let Some(params) = walk.computed_params(node) else { return };
    let copies = sandbox.lua.create_table().and_then(|copies| {
        for name in live_inputs(node).map(|input| input.name.as_str()) {
            copies.raw_set(name, contents::copy(sandbox, &params.raw_get(name)?)?)?;
        }
        Ok(sandbox.store.hold(copies))
    });
    walk.state.copies_of(node).params = faults::or_report(walk, node, copies).ok();
}

/// Works out the live parameters, and returns the names of those that have changed.
fn work_out<'n>(walk: &mut Walk, node: &'n CompiledNode) -> Result<Vec<&'n str>, Failed> {
    let sandbox = &walk.core.sandbox;
    let params = walk.computed_params(node).ok_or(Failed)?;
    let copies = walk.state.copies_of(node).params.as_ref().ok_or(Failed)?.slot;
    let copies: Table = faults::or_report(walk, node, sandbox.store.get(copies))?;
    let mut changed = Vec::new();
    for input in live_inputs(node) {
        let Some(expression) = &input.expression else { continue };
        let value = match calls::evaluate(walk, node, 0, expression)? {
            Reply::Nil => data::to_lua(&sandbox.lua, &input.plain),
            _ => Ok(sandbox.take_result()),
        };
        let name = input.name.as_str();
        let store = |value: Value| {
            if !contents::are_same(sandbox, &copies.raw_get(name)?, &value)? {
                copies.raw_set(name, contents::copy(sandbox, &value)?)?;
                changed.push(name);
            }
            params.raw_set(name, value)
        };
        faults::or_report(walk, node, value.and_then(store))?;
    }
    Ok(changed)
}

/// Sends `ParamChanged` to the script of an action or a service, and returns how that stands afterwards.
fn tell(walk: &mut Walk, node: &CompiledNode, name: &str) -> Result<Status, Failed> {
    let sandbox = &walk.core.sandbox;
    if let Some(me) = walk.self_object(node) {
        me.stop_skipping();
    }
    let Some(trigger) = walk.hooks(node).get(Hook::Trigger) else { return Ok(Status::Running) };
    let data = faults::or_report(walk, node, sandbox.lua.create_table_from([("name", name)]))?;
    let held = [sandbox.store.hold("ParamChanged"), sandbox.store.hold(data)];
    let args = held.each_ref().map(|held| Arg::Slot(held.slot));
    let run = walk.run_of(node);
    if node.info.is_service {
        calls::call_hook(walk, node, Hook::Trigger, trigger, run, &args).map(|_| Status::Running)
    } else {
        Ok(calls::act(walk, node, Hook::Trigger, trigger, run, &args))
    }
}

/// Does so in an update pass. Returns how the node has ended, if an error or its `trigger` has ended it.
pub fn refresh(walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Option<Status> {
    if !node.has_live_params || matches!(pass, Pass::Event { .. }) || walk.verdict(node).is_some() {
        return None;
    }
    let Ok(changed) = work_out(walk, node) else { return Some(Status::Failure) };
    let told = changed.into_iter().filter(|_| node.kind == Kind::Action);
    told.map(|name| tell(walk, node, name).unwrap_or(Status::Failure))
        .find(|status| *status != Status::Running)
}
