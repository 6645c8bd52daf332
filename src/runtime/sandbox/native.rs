//! The few Rust functions that the sandbox's own Lua is built on.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{Function, Lua, LuaString, Table, Value};

use super::meter::{ALLOCATION, CALL_STEPS, Meter};
use super::pattern::{self, PatternSearch};
use super::raw::{self, Tank};
use super::store::Store;
use super::surroundings::{DIED, Surroundings};
use super::{chunk, order};
use crate::chance::Choice;
use crate::runtime::report::Message;

/// What sorting one key costs of the work budget.
const KEY_STEPS: i64 = 10;
/// So many steps of matching a pattern count as one.
const MATCH_STEPS: usize = 4;
const LONGEST_PRINT: usize = 10_000;

/// Which function searches, in what and for what, and its `init` or for `gsub` its `n`.
type SearchArguments = (LuaString, LuaString, LuaString, Option<i64>);

/// The table that `stdlib.lua` describes as `Native`.
pub fn functions(
    lua: &Lua,
    meter: &Rc<Meter>,
    store: &Rc<Store>,
    surroundings: &Rc<Surroundings>,
    agents: &Table,
    tank: &Tank,
) -> mlua::Result<Table> {
    let native = lua.create_table()?;
    macro_rules! offer {
        ($name:literal, [$($shared:ident),*], $function:expr) => {{
            $(let $shared = $shared.clone();)*
            native.set($name, lua.create_function($function)?)?;
        }};
    }
    native.set("arm_coroutine", raw::coroutine_armer(lua)?)?;
    offer!("metered", [meter, tank], move |lua, (compiled, globals): (Function, Value)| {
        let chunk = chunk::from_dump(&compiled.dump(false));
        let chunk = chunk.map_err(|fault| mlua::Error::runtime(fault.message))?;
        meter.bill(chunk.code.len() as i64)?;
        let main = tank.load(&chunk)?;
        raw::set_globals(lua, main, globals)
    });
    offer!("charge", [meter], move |_, steps: f64| meter.bill(steps.max(0.0) as i64));
    offer!("allocate", [meter], move |_, bytes: f64| {
        if bytes > ALLOCATION as f64 {
            meter.request(bytes as usize);
        }
        meter.bill(0)
    });
    offer!("charge_search", [meter], move |_, (how, text, pattern, number): SearchArguments| {
        let text = text.as_bytes();
        let start = match number {
            Some(from_end @ ..=-1) => text.len().saturating_sub(from_end.unsigned_abs() as usize),
            Some(place @ 1..) => place as usize - 1,
            _ => 0,
        };
        let (search, start) = match &*how.as_bytes() {
            b"plain" => (PatternSearch::Plain, start),
            b"gmatch" => (PatternSearch::Each, start),
            b"gsub" => (PatternSearch::Replace(number.unwrap_or(i64::MAX).max(0) as usize), 0),
            _ => (PatternSearch::First, start),
        };
        let limit = (meter.fuel() as usize + 1) * MATCH_STEPS;
        let steps = pattern::steps(search, &text, &pattern.as_bytes(), start, limit);
        meter.bill((steps / MATCH_STEPS) as i64 - CALL_STEPS)
    });
    offer!("call_number", [meter], move |_, ()| Ok(meter.call_number()));
    offer!("choose", [surroundings, meter], move |_, count: Option<f64>| {
        meter.bill(0).map(|()| surroundings.choose(count.map_or(Choice::Fraction, Choice::OneOf)))
    });
    offer!("print", [surroundings, meter], move |_, text: LuaString| {
        let bytes = text.as_bytes();
        meter.bill(10 * CALL_STEPS)?;
        surroundings.tell(Message::Print(&String::from_utf8_lossy(
            &bytes[..bytes.len().min(LONGEST_PRINT)],
        )));
        Ok(())
    });
    offer!("heard", [surroundings, store, meter], move |_, name: LuaString| {
        let all = surroundings.events.borrow();
        let (first, end) = surroundings.audible.get();
        let events = &all[first..end.min(all.len())];
        meter.bill(events.len() as i64 * KEY_STEPS)?;
        let mut named = events.iter().rev().filter(|event| {
            event.run.is_none_or(|run| run == surroundings.run.get())
                && store.get::<LuaString>(event.values.slot).is_ok_and(|own| own == name)
        });
        let Some(latest) = named.next() else { return Ok(Value::Nil) };
        let used_up = surroundings.used_up.get();
        if named.take(used_up).count() < used_up {
            return Ok(Value::Nil);
        }
        if name == DIED {
            surroundings.has_heard_death.set(true);
        }
        Ok(match store.get(latest.values.slot.plus(1))? {
            Value::Nil | Value::Boolean(false) => Value::Boolean(true),
            data => data,
        })
    });
    offer!("first_key", [meter, agents], move |_, table: Table| {
        let (key, count) = order::first_key(&table, &agents)?;
        meter.bill(count as i64).map(|()| key)
    });
    let warned = Cell::new(false);
    offer!("sorted_keys", [surroundings, meter, agents], move |lua, table: Table| {
        let keys = order::sorted_keys(lua, &table, &agents)?;
        if !keys.repeatable && !warned.replace(true) {
            surroundings.tell(Message::Print(
                "warning: tables or functions used as keys have no repeatable order; use names, numbers or agents",
            ));
        }
        meter.bill(keys.count as i64 * KEY_STEPS).map(|()| keys.list)
    });
    Ok(native)
}
