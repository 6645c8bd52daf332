//! The order in which `pairs` and `next` visit keys. Lua's own differs from process to process.

use mlua::{Lua, Table, Value};

#[derive(PartialEq, PartialOrd)]
enum KeyRank {
    Integer(i64),
    Text(Vec<u8>),
    Agent(i64),
    Fraction(f64),
    Boolean(bool),
    /// A table or function: nothing about it is the same in every process.
    Unordered,
}

fn rank(key: &Value, agents: &Table) -> KeyRank {
    match key {
        Value::Integer(whole) => KeyRank::Integer(*whole),
        Value::String(text) => KeyRank::Text(text.as_bytes().to_vec()),
        Value::Number(number) => KeyRank::Fraction(*number),
        Value::Boolean(flag) => KeyRank::Boolean(*flag),
        other => agents.raw_get(other).map_or(KeyRank::Unordered, KeyRank::Agent),
    }
}

pub struct Keys {
    pub list: Table,
    pub count: usize,
    /// Whether another process would give the same order.
    pub repeatable: bool,
}

/// The keys of `table` in order. `agents` maps each agent to its place in spawn order.
pub fn sorted_keys(lua: &Lua, table: &Table, agents: &Table) -> mlua::Result<Keys> {
    // Keys wait in a Lua table: mlua has room for only so many handles at once.
    let found = lua.create_table()?;
    let mut ranks = Vec::new();
    table.for_each(|key: Value, _: Value| {
        ranks.push((rank(&key, agents), ranks.len() + 1));
        found.raw_set(ranks.len(), key)
    })?;
    // No key is NaN, so any two ranks compare.
    ranks.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
    let list = lua.create_table_with_capacity(ranks.len(), 0)?;
    for (place, (_, index)) in ranks.iter().enumerate() {
        list.raw_set(place + 1, found.raw_get::<Value>(*index)?)?;
    }
    let repeatable = !matches!(ranks.as_slice(), [.., (KeyRank::Unordered, _), _]);
    Ok(Keys { list, count: ranks.len(), repeatable })
}

/// The first key in order, without sorting the rest, and how many keys were looked at.
pub fn first_key(table: &Table, agents: &Table) -> mlua::Result<(Value, usize)> {
    let mut first = None::<(KeyRank, Value)>;
    let mut count = 0;
    table.for_each(|key: Value, _: Value| {
        let rank = rank(&key, agents);
        if first.as_ref().is_none_or(|(best, _)| rank < *best) {
            first = Some((rank, key));
        }
        count += 1;
        Ok(())
    })?;
    Ok((first.map_or(Value::Nil, |(_, key)| key), count))
}
