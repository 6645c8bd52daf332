//! A digest of what scripts keep in their locals, their globals and their modules.

use std::ffi::c_void;
use std::hash::{DefaultHasher, Hash, Hasher};

use mlua::{Lua, Value};

use super::raw::upvalue;
use super::{data, fuel};

const MOST_VALUES: u32 = 100_000;
const DEEPEST: usize = 64;
/// These names stand for what the runtime gives a script, or for what the script says of itself.
const GIVEN: [&str; 9] = ["agent", "world", "bb", "shared", "args", "self", "params", "meta", "_G"];

struct Digester<'a> {
    lua: &'a Lua,
    /// The tables and functions that lead to the present value.
    path: Vec<*const c_void>,
    values: u32,
}

impl Digester<'_> {
    fn digest(&mut self, value: &Value) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.values += 1;
        match value {
            _ if self.values > MOST_VALUES || self.path.len() > DEEPEST => return None,
            Value::Thread(_) => return None,
            Value::Table(_) | Value::Function(_) if self.path.contains(&value.to_pointer()) => {}
            Value::Table(_) | Value::Function(_) => {
                self.path.push(value.to_pointer());
                self.contents(value)?.hash(&mut hasher);
                self.path.pop();
            }
            _ => data::to_json(value).hash(&mut hasher),
        }
        Some(hasher.finish())
    }

    /// The fields of a table, or the upvalues of a script's function, in any order.
    fn contents(&mut self, holder: &Value) -> Option<u64> {
        let is_scripts = |source: String| source.starts_with('@');
        let mut fields = Vec::new();
        match holder {
            Value::Table(table) => fields.extend(table.pairs::<Value, Value>().flatten()),
            Value::Function(function) if function.info().source.is_some_and(is_scripts) => {
                let upvalues =
                    (1..).map_while(|number| upvalue(self.lua, function, number).ok()?);
                for (name, value) in upvalues.filter(|(name, _)| !fuel::UPVALUES.contains(&&**name))
                {
                    fields.push((self.lua.pack(name).ok()?, value));
                }
            }
            _ => {}
        }
        let mut sum = 0_u64;
        for (key, value) in fields {
            let is_given = key.as_string().is_some_and(|key| GIVEN.iter().any(|name| key == name));
            if !(is_given && matches!(value, Value::Table(_) | Value::UserData(_) | Value::Nil)) {
                let mut hasher = DefaultHasher::new();
                (self.digest(&key)?, self.digest(&value)?).hash(&mut hasher);
                sum = sum.wrapping_add(hasher.finish());
            }
        }
        Some(sum)
    }
}

/// Stands for all that can be reached from a table or a function. None if that is too much, or holds a coroutine.
pub fn digest(lua: &Lua, value: &Value) -> Option<u64> {
    Digester { lua, path: Vec::new(), values: 0 }.digest(value)
}
