//! A repeat with one round for each item of a list. Its frame says how the last round ended that was not skipped.

use mlua::{Table, Value};

use super::prelude::*;
use crate::runtime::load::{KindCode, NamedInput};
use crate::runtime::sandbox::{LuaFault, data};
use crate::runtime::tick::{calls, faults};
use crate::tree::Until;

/// Rounds that one brain makes for the items of lists in one tick.
const MOST_ROUNDS: usize = 100_000;

named_state! {
    items,
    rounds_begun,
}

pub struct Each {
    until: Option<Status>,
}

/// Its name is that of the key which gets each item.
fn source(node: &CompiledNode) -> &NamedInput {
    match &node.definition.own {
        KindCode::Each(source) => source,
        _ => unreachable!("a repeat with `each` has a list"),
    }
}

/// A copy of the list, with its length. None if the value is no list.
fn copy_of_list(walk: &Walk, value: &Value) -> mlua::Result<Option<(Table, usize)>> {
    let copy = walk.core.sandbox.lua.create_table()?;
    let list = match value {
        Value::Nil => return Ok(Some((copy, 0))),
        Value::Table(list) => data::unveil(list),
        _ => return Ok(None),
    };
    let length = list.pairs::<Value, Value>().count();
    for place in 1..=length {
        match list.raw_get(place)? {
            Value::Nil => return Ok(None),
            item => copy.raw_set(place, item)?,
        }
    }
    Ok(Some((copy, length)))
}

fn keep_list(walk: &mut Walk, node: &CompiledNode, list: Value, items: f64, rounds_begun: f64) {
    let held = walk.core.sandbox.store.hold(list);
    walk.state.copies_of(node).list = Some(held);
    let own = state_mut(walk.state, node);
    *own.items = items;
    *own.rounds_begun = rounds_begun;
}

/// Writes the item of this round to the blackboard. False if a save has lost that item.
fn write_item(walk: &mut Walk, node: &CompiledNode) -> mlua::Result<bool> {
    let store = &walk.core.sandbox.store;
    let Some(list) = &walk.state.copies_of(node).list else { return Ok(false) };
    let list = store.get::<Table>(list.slot)?;
    let item: Value = list.raw_get(state(walk.state, node).rounds_begun)?;
    if item.is_nil() {
        return Ok(false);
    }
    walk.last_read.set(None);
    store.get::<Table>(walk.state.bb_slot())?.set(source(node).name.as_str(), item)?;
    Ok(true)
}

/// Rounds follow each other at once, so repeats within repeats could keep one tick going for ever.
fn count_round(walk: &Walk, node: &CompiledNode) -> Result<(), Failed> {
    let this_tick = (walk.state.cold.id, walk.state.ticks);
    let counted = walk.core.rounds.get().filter(|(tick, _)| *tick == this_tick);
    let rounds = counted.map_or(0, |(_, rounds)| rounds) + 1;
    walk.core.rounds.set(Some((this_tick, rounds)));
    if rounds <= MOST_ROUNDS {
        return Ok(());
    }
    let message = format!("lists made more than {MOST_ROUNDS} rounds in one tick");
    Err(faults::report(walk, node, LuaFault::new(message)))
}

impl Each {
    pub fn new(node: &Node) -> Self {
        Self { until: node.until.map(|until| Status::of(until == Until::Success)) }
    }

    fn run_rounds(&self, walk: &mut Walk, node: &CompiledNode) -> Result<Status, Failed> {
        while state(walk.state, node).rounds_begun < state(walk.state, node).items {
            count_round(walk, node)?;
            *state_mut(walk.state, node).rounds_begun += 1.0;
            let is_written = write_item(walk, node);
            if faults::or_report(walk, node, is_written)? {
                let status = lifecycle::try_only_child(walk, node);
                if !self.goes_on_after(walk, node, status) {
                    return Ok(status);
                }
            }
        }
        let Frame { succeeded, failed, .. } = *walk.frame(node);
        Ok(if succeeded || failed { Status::of(succeeded) } else { Status::Skipped })
    }

    fn goes_on_after(&self, walk: &mut Walk, node: &CompiledNode, status: Status) -> bool {
        if matches!(status, Status::Success | Status::Failure) {
            let frame = walk.frame(node);
            frame.succeeded = status == Status::Success;
            frame.failed = status == Status::Failure;
        }
        status != Status::Running && self.until != Some(status)
    }
}

impl Behaviour for Each {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        self.run_rounds(walk, node).unwrap_or(Status::Failure)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let status = lifecycle::visit_child(walk, node, pass);
        if self.goes_on_after(walk, node, status) { self.start(walk, node) } else { status }
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        plan::of_child(walk, node, plan)
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        if restore::resume_child(walk, node, matches) {
            return Status::Running;
        }
        let rounds_begun = state_mut(walk.state, node).rounds_begun;
        *rounds_begun = (*rounds_begun - 1.0).max(0.0);
        self.start(walk, node)
    }
}

impl NodeState for Each {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn prepare(&self, walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
        let sandbox = &walk.core.sandbox;
        let value = match &source(node).expression {
            Some(expression) => {
                calls::evaluate(walk, node, 0, expression)?;
                sandbox.take_result()
            }
            None => faults::or_report(walk, node, data::to_lua(&sandbox.lua, &source(node).plain))?,
        };
        let Some((list, items)) = faults::or_report(walk, node, copy_of_list(walk, &value))? else {
            let what = if value.is_table() { "table with other keys" } else { value.type_name() };
            let what = if value.is_integer() { "number" } else { what };
            let message = format!("each must be a list, not a {what}");
            return Err(faults::report(walk, node, LuaFault::new(message)));
        };
        keep_list(walk, node, Value::Table(list), items as f64, 0.0);
        Ok(())
    }

    fn admits(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        state(walk.state, node).items > 0.0
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            let own = state(writer.state, node);
            saved[Quantity::Times] = own.items;
            saved[Quantity::Rounds] = own.rounds_begun;
            saved.held = writer.list(node);
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        let list = restore::value(walk, node, &saved.held)?;
        keep_list(walk, node, list, saved[Quantity::Times], saved[Quantity::Rounds]);
        Ok(())
    }
}
