//! Tells which values cannot change in themselves, so that an answer which was worked out from them may be kept.

use mlua::Value;

use super::state::Sandbox;
use super::store::{Held, Slot};
use super::{fuel, raw};

impl Sandbox {
    /// Holds a field that is a string, or a function of a pure module.
    pub fn hold_if_constant(&self, table: Slot, keys: [Slot; 2]) -> Option<Held> {
        let mut value: Value = self.store.get(table).ok()?;
        for key in keys.into_iter().filter(|key| *key != Slot::NIL) {
            value = value.as_table()?.raw_get(self.store.get::<Value>(key).ok()?).ok()?;
        }
        self.is_constant(value.clone()).then(|| self.store.hold(value))
    }

    /// A closure may have been handed anything, so each value that it has captured must be constant too.
    fn is_constant(&self, value: Value) -> bool {
        const MOST_FUNCTIONS: usize = 64;
        let mut seen = Vec::new();
        let mut waiting = vec![value];
        while let Some(value) = waiting.pop() {
            let function = match value {
                Value::Nil
                | Value::Boolean(_)
                | Value::Integer(_)
                | Value::Number(_)
                | Value::String(_) => continue,
                Value::Function(function) if seen.contains(&function) => continue,
                Value::Function(function) => function,
                _ => return false,
            };
            let source = function.info().source.unwrap_or_default();
            let script =
                source.strip_prefix('@').and_then(|name| self.scripts.borrow().get(name).copied());
            if script != Some(true) || seen.len() == MOST_FUNCTIONS {
                return false;
            }
            let captured =
                (1..).map_while(|number| raw::upvalue(&self.lua, &function, number).ok()?);
            let is_own = |name: &str| name != "_ENV" && !fuel::UPVALUES.contains(&name);
            waiting.extend(captured.filter(|(name, _)| is_own(name)).map(|(_, value)| value));
            seen.push(function);
        }
        true
    }
}
