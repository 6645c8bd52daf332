//! Tells listeners and the recorder what a walk does. Nothing is made while no one listens.

use std::collections::BTreeMap;

use mlua::{Function, Table};

use super::walk::Walk;
use crate::runtime::load::{CompiledNode, Expression, LuaCode, ParamSource, ROOT};
use crate::runtime::protocol::format::Step;
use crate::runtime::report::{Answer, Called, Event, Hook, Level, Read, Status, What};
use crate::runtime::sandbox::{Arg, Binding, Reply, Slot};
use crate::tree::Json;

/// A [`Called`] that borrows its text, so that it costs nothing while no one listens.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    TopLevel,
    Hook(Hook),
    Expression(&'a Expression),
}

/// Emits an entry, an exit or a pass.
#[inline]
pub fn step(walk: &Walk, node: &CompiledNode, what: impl FnOnce() -> What) {
    if walk.level >= Level::Steps {
        send(walk, node, what());
    }
}

/// Emits an event that explains a step.
#[inline]
pub fn reason(walk: &Walk, node: &CompiledNode, what: impl FnOnce() -> What) {
    if walk.level >= Level::Reasons {
        send(walk, node, what());
    }
}

#[inline]
pub fn entry(walk: &Walk, node: &CompiledNode) {
    if walk.level >= Level::Steps {
        entry_with_params(walk, node);
    }
}

#[inline(never)]
fn entry_with_params(walk: &Walk, node: &CompiledNode) {
    if walk.level >= Level::Params
        && let ParamSource::PerRun(inputs) = &node.definition.params
        && let Some(table) = walk.computed_params(node)
    {
        let mut params = BTreeMap::new();
        for input in inputs.iter().filter(|input| input.expression.is_some()) {
            let value =
                walk.core.sandbox.describe(&table.raw_get(&*input.name).unwrap_or_default());
            if !value.is_null() {
                params.insert(input.name.clone(), value);
            }
        }
        if !params.is_empty() {
            send(walk, node, What::Params { params });
        }
    }
    send(walk, node, What::Enter);
}

#[inline(never)]
fn send(walk: &Walk, node: &CompiledNode, what: What) {
    let event = Event { brain: walk.state.cold.id, node: node.info.clone(), what };
    let surroundings = &walk.core.sandbox.surroundings;
    walk.last_read.set(None);
    if let (Some(listener), Some(step)) = (&mut *walk.core.on_step.borrow_mut(), event.step())
        && !node.info.is_service
    {
        surroundings.shielded(|| listener(step));
    }
    for listener in &mut *walk.core.listeners.borrow_mut() {
        surroundings.shielded(|| listener(&event));
    }
    record(walk, event);
}

/// Adds the event to a recorded tick, with whatever a hook that has just returned wrote to the blackboard.
fn record(walk: &Walk, Event { node, what, .. }: Event) {
    let sandbox = &walk.core.sandbox;
    let Some(follower) = &walk.state.cold.follower else { return };
    if sandbox.surroundings.steps.borrow().is_none() {
        return;
    }
    let hook = match &what {
        What::Call { .. } => return,
        What::Return { called: Called::Hook { hook, .. }, .. } => Some(*hook),
        What::Return { called: Called::TopLevel { .. }, .. } => None,
        _ => Some(Hook::Detect),
    };
    if hook == Some(Hook::Detect) {
        return sandbox.surroundings.record(|| [Step { node: Some(node), what }]);
    }
    let changes = follower.agent.changes(sandbox, walk.state.bb_slot());
    // Brains may share the run of a script's top level, so that is no step of theirs.
    let own = hook.map(|_| what);
    let writes = changes.into_iter().map(|(key, value)| What::Wrote { key, value, hook });
    let steps = own.into_iter().chain(writes);
    sandbox.surroundings.record(|| steps.map(|what| Step { node: Some(node.clone()), what }));
}

/// `values` holds the event's name, and then its data.
#[cold]
pub fn heard(walk: &Walk, values: Slot) {
    let sandbox = &walk.core.sandbox;
    sandbox.surroundings.record(|| {
        let event = sandbox.store.get(values).unwrap_or_default();
        let data = sandbox.describe(&sandbox.store.get(values.plus(1)).unwrap_or_default());
        [Step { node: None, what: What::Heard { event, data } }]
    });
}

/// Calls Lua between a `Call` event and a `Return` event.
#[cold]
pub fn traced_call(
    walk: &Walk,
    node: &CompiledNode,
    part: Callee,
    (code, function): (&LuaCode, Slot),
    args: &[Arg],
    keep: bool,
) -> Option<Reply> {
    let sandbox = &walk.core.sandbox;
    let explains = walk.level >= Level::Reasons;
    let script =
        || node.definition.script.as_ref().map(|script| script.name.clone()).unwrap_or_default();
    let called = match part {
        Callee::TopLevel => Called::TopLevel { script: script() },
        Callee::Hook(hook) => Called::Hook { script: script(), hook },
        Callee::Expression(Expression { field, text, .. }) => {
            Called::Expression { field: field.clone(), text: text.clone() }
        }
    };
    if !walk.core.listeners.borrow().is_empty() {
        send(walk, node, What::Call { called: called.clone() });
    }
    let is_test = matches!(part, Callee::Hook(Hook::Detect) | Callee::Expression(_));
    let is_explained_test = explains && is_test;
    let may_read_boards =
        || ["bb", "shared", "require"].iter().any(|name| code.names.may_read(name));
    let has_objects = || {
        [walk.state.context, walk.state.world_slot()]
            .iter()
            .any(|slot| sandbox.vm.is_userdata(*slot))
    };
    let taps_boards = is_explained_test && may_read_boards();
    let taps_objects = is_explained_test && has_objects();
    let reads = (taps_boards || taps_objects).then(|| sandbox.lua.create_table().ok()).flatten();
    let mut tapped = Vec::new();
    if let Some(reads) = &reads {
        if taps_boards {
            drop(tap_blackboards(walk, reads));
        }
        if taps_objects {
            tapped = tap_objects(walk, reads);
        }
    }
    let reply = sandbox.vm.call(code.source, function, args, keep || explains);
    for (meta, index) in tapped.into_iter().rev() {
        drop(meta.raw_set("__index", index));
    }
    if is_explained_test {
        let local = |place: usize| args.get(place).copied().unwrap_or(Arg::Slot(Slot::NIL));
        sandbox.surroundings.test_locals.set([local(0), local(1)]);
    }
    if taps_boards {
        sandbox.vm.bind(Binding::Blackboard, walk.state.bb_slot());
        sandbox.vm.bind(Binding::Shared, walk.core.held_shared.slot);
    }

    let json = |slot| sandbox.describe(&sandbox.store.get(slot).unwrap_or_default());
    let read = |read: Table| Read {
        name: read.raw_get(1).unwrap_or_default(),
        value: sandbox.describe(&read.raw_get(2).unwrap_or_default()),
    };
    let answer = explains.then(|| Answer {
        raised: reply.is_none(),
        value: match (part, reply) {
            (Callee::TopLevel, _) | (_, None | Some(Reply::Nil)) => Json::Null,
            (_, Some(flag @ (Reply::True | Reply::False))) => flag.is_true().into(),
            _ => json(Slot::RESULT),
        },
        argument: match (part, args.first()) {
            (Callee::Hook(_), Some(Arg::Slot(slot))) => json(*slot),
            _ => Json::Null,
        },
        reads: reads.iter().flat_map(Table::sequence_values).flatten().map(read).collect(),
    });
    send(walk, node, What::Return { called, answer });
    reply
}

/// Puts proxies in place of `bb` and `shared`. They note what is read in the list `reads`.
fn tap_blackboards(walk: &Walk, reads: &Table) -> mlua::Result<()> {
    let sandbox = &walk.core.sandbox;
    let bb: Table = sandbox.store.get(walk.state.bb_slot())?;
    for (context, name, table) in
        [(Binding::Blackboard, "bb", &bb), (Binding::Shared, "shared", &walk.core.shared)]
    {
        sandbox.vm.bind(context, sandbox.store.hold(sandbox.tap(name, table, reads)?).slot);
    }
    Ok(())
}

/// Has agents and the world note what is read from them. Returns the `__index` functions to put back.
fn tap_objects(walk: &Walk, reads: &Table) -> Vec<(Table, Function)> {
    let sandbox = &walk.core.sandbox;
    let (agent, world) = sandbox.bound_objects().unwrap_or_default();
    [agent, world].into_iter().filter_map(|object| sandbox.tap_objects(object, reads)).collect()
}

/// Tells that the node was tried and not entered, and returns its result.
#[inline]
pub fn passed(walk: &Walk, node: &CompiledNode, status: Status) -> Status {
    let is_unheard = || walk.level == Level::Off || !walk.core.tells_every_skip.get();
    if !(node.index == ROOT && status == Status::Skipped && is_unheard()) {
        walk.unsettle();
    }
    step(walk, node, || What::Pass { status });
    status
}
