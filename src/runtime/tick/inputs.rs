//! Works out a node's `params`, and the `args` of each use of a tree.

use mlua::{Table, Value};

use super::walk::{Failed, Walk};
use super::{calls, faults};
use crate::runtime::load::{CompiledNode, NONE, NamedInput, ParamSource};
use crate::runtime::sandbox::data::Name;
use crate::runtime::sandbox::{Reply, data, set_item};
use crate::runtime::state::RunParams;

/// Values from a save, which stand in place of what the tree would give.
type Overrides<'s> = &'s [(&'s str, Value)];

#[inline]
pub fn fill_params(walk: &mut Walk, node: &CompiledNode, saved: Overrides) -> Result<(), Failed> {
    let ParamSource::PerRun(inputs) = &node.definition.params else { return Ok(()) };
    let sandbox = &walk.core.sandbox;
    let fields = match &walk.state.cold.extras[node.extra as usize].params {
        Some(params) => faults::or_report(walk, node, sandbox.store.get(params.table.slot))?,
        None => {
            let fields = faults::or_report(walk, node, sandbox.lua.create_table())?;
            let view = faults::or_report(walk, node, sandbox.view(&fields))?;
            let held =
                RunParams { view: sandbox.store.hold(view), table: sandbox.store.hold(&fields) };
            walk.state.cold.extras[node.extra as usize].params = Some(held);
            fields
        }
    };
    fill(walk, node, &fields, inputs, saved)
}

/// Sets every plain value first, so that the expressions can see them.
fn fill(
    walk: &mut Walk,
    node: &CompiledNode,
    table: &Table,
    inputs: &[NamedInput],
    saved: Overrides,
) -> Result<(), Failed> {
    let sandbox = &walk.core.sandbox;
    for input in inputs {
        let copy = data::to_lua(&sandbox.lua, &input.plain);
        faults::or_report(
            walk,
            node,
            copy.and_then(|copy| set_item(table, Name(&input.name), copy)),
        )?;
    }
    for (name, value) in saved {
        faults::or_report(walk, node, table.raw_set(*name, value))?;
    }
    for input in inputs.iter().filter(|input| saved.iter().all(|(name, _)| *name != input.name)) {
        if let Some(expression) = &input.expression
            && calls::evaluate(walk, node, walk.guard_run(node), expression)? != Reply::Nil
        {
            faults::or_report(
                walk,
                node,
                set_item(table, Name(&input.name), sandbox.take_result()),
            )?;
        }
    }
    Ok(())
}

/// Makes the `args` of the tree below this subtree node.
pub fn make_args(walk: &mut Walk, node: &CompiledNode, saved: Overrides) -> Result<(), Failed> {
    let table = faults::or_report(walk, node, walk.core.sandbox.lua.create_table())?;
    fill(walk, node, &table, &node.definition.args, saved)?;
    set_scope(walk, walk.tree.node(node.children.start).scope, table);
    Ok(())
}

#[inline]
pub fn make_root_args(walk: &mut Walk, saved: Overrides) {
    if walk.tree.uses_args {
        let lua = &walk.core.sandbox.lua;
        let values = walk.tree.root_args.iter().chain(&walk.state.cold.root_args);
        let copies =
            values.map(|(name, value)| (Name(name), data::to_lua(lua, value).unwrap_or_default()));
        let saved = saved.iter().map(|(name, value)| (Name(name), value.clone()));
        let Ok(table) = lua.create_table_with_capacity(0, walk.tree.root_args.len()) else {
            return;
        };
        if copies.chain(saved).try_for_each(|(name, value)| set_item(&table, name, value)).is_ok() {
            set_scope(walk, 0, table);
        }
    }
}

fn set_scope(walk: &mut Walk, scope: u32, table: Table) {
    if let Some(held) = walk.state.cold.scopes.get_mut(scope as usize) {
        *held = Some(walk.core.sandbox.store.hold(table));
        walk.bound_scope = NONE;
    }
}
