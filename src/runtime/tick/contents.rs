//! Copies and compares values by their contents. An agent, and a table with a metatable, is only ever itself.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use mlua::{Table, Value};

use crate::runtime::sandbox::Sandbox;

fn as_data<'v>(sandbox: &Sandbox, value: &'v Value) -> Option<&'v Table> {
    value.as_table().filter(|table| table.metatable().is_none() && !sandbox.is_agent(value))
}

/// A table that is met twice is copied once, so a cycle is no trouble.
pub fn copy(sandbox: &Sandbox, value: &Value) -> mlua::Result<Value> {
    let mut copies = HashMap::new();
    let mut unfilled = Vec::new();
    let mut copy_of = |value: &Value, unfilled: &mut Vec<(Table, Table)>| {
        let Some(table) = as_data(sandbox, value) else { return Ok(value.clone()) };
        let held = match copies.entry(table.to_pointer()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let copy = sandbox.lua.create_table()?;
                unfilled.push((table.clone(), copy.clone()));
                place.insert(sandbox.store.hold(copy))
            }
        };
        sandbox.store.get::<Value>(held.slot)
    };
    let whole = copy_of(value, &mut unfilled)?;
    while let Some((table, copy)) = unfilled.pop() {
        table.for_each(|key: Value, item: Value| {
            copy.raw_set(key, copy_of(&item, &mut unfilled)?)
        })?;
    }
    Ok(whole)
}

/// NaN counts as the same as NaN.
pub fn are_same(sandbox: &Sandbox, old: &Value, new: &Value) -> mlua::Result<bool> {
    let is_nan = |value: &Value| value.as_number().is_some_and(f64::is_nan);
    let mut compared = HashSet::new();
    let mut waiting = Vec::new();
    let mut may_be_same = |old: &Value, new: &Value, waiting: &mut Vec<(Table, Table)>| {
        let Some((old, new)) = as_data(sandbox, old).zip(as_data(sandbox, new)) else {
            return old == new || (is_nan(old) && is_nan(new));
        };
        if compared.insert((old.to_pointer(), new.to_pointer())) {
            waiting.push((old.clone(), new.clone()));
        }
        true
    };
    let mut is_same = may_be_same(old, new, &mut waiting);
    while is_same && let Some((old, new)) = waiting.pop() {
        is_same = old.pairs::<Value, Value>().count() == new.pairs::<Value, Value>().count();
        old.for_each(|key: Value, item: Value| {
            is_same = is_same && may_be_same(&item, &new.raw_get(key)?, &mut waiting);
            Ok(())
        })?;
    }
    Ok(is_same)
}
