//! Plain data between JSON and Lua. No script's code runs during a conversion.

use std::ffi::c_void;

use mlua::{Lua, Table, Value};

use super::raw::handles::Copied;
pub use super::raw::handles::{Name, set_item};
use crate::tree::{Json, json, limits};

/// Values in one conversion; a long string counts as several.
const MOST_VALUES: usize = 100_000;

/// A deep copy of `data`.
pub fn to_lua(lua: &Lua, data: &Json) -> mlua::Result<Value> {
    Ok(match data {
        Json::Null => Value::Nil,
        Json::Bool(flag) => Value::Boolean(*flag),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => Value::Integer(whole),
            None => Value::Number(number.as_f64().unwrap_or(f64::NAN)),
        },
        Json::String(text) => Value::String(lua.create_string(text)?),
        Json::Array(items) => {
            let table = lua.create_table_with_capacity(items.len(), 0)?;
            for (index, item) in items.iter().enumerate() {
                set_item(&table, index + 1, to_lua(lua, item)?)?;
            }
            Value::Table(table)
        }
        Json::Object(fields) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            for (key, item) in fields {
                set_item(&table, Name(key), to_lua(lua, item)?)?;
            }
            Value::Table(table)
        }
    })
}

/// `value` for a log or a trace. What JSON cannot hold becomes words: an agent its name,
/// `(function)`, `(cycle)`, and `(too large)` past the limits.
pub fn to_json(value: &Value) -> Json {
    measured(value).0
}

/// As [`to_json`], with the number of values that it took.
pub fn measured(value: &Value) -> (Json, usize) {
    let mut reader = JsonReader { open: Vec::new(), used: 0 };
    (reader.read(value), reader.used)
}

/// The table behind a read-only view such as `params`; any other table is itself.
pub fn unveil(table: &Table) -> Table {
    let behind =
        table.metatable().and_then(|meta| meta.raw_get::<Option<Table>>(Name("__view")).ok()?);
    behind.unwrap_or_else(|| table.clone())
}

pub fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn from_hex(hex: &str) -> Option<Vec<u8>> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}

struct JsonReader {
    open: Vec<*const c_void>,
    used: usize,
}

impl JsonReader {
    /// Counts so many more values. False once a limit has been passed.
    fn has_room_for(&mut self, count: usize) -> bool {
        self.used += count;
        self.used <= MOST_VALUES && self.open.len() <= limits::DATA_DEPTH
    }

    fn read_copied(&mut self, value: Copied) -> Json {
        match value {
            Copied::Text(text) if self.has_room_for(1) => text.into(),
            Copied::Text(_) => "(too large)".into(),
            Copied::Other(value) => self.read(&value),
        }
    }

    fn read(&mut self, value: &Value) -> Json {
        if !self.has_room_for(1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 64)) {
            return "(too large)".into();
        }
        match value {
            Value::Nil => Json::Null,
            Value::Boolean(flag) => (*flag).into(),
            Value::Integer(whole) => (*whole).into(),
            Value::Number(number) if number.is_finite() => json::number(*number),
            Value::Number(number) => number.to_string().into(),
            Value::String(text) => text.to_string_lossy().into(),
            Value::Table(table) if self.open.contains(&table.to_pointer()) => "(cycle)".into(),
            Value::Table(table) => {
                self.open.push(table.to_pointer());
                let data = self.read_table(&unveil(table));
                self.open.pop();
                data
            }
            Value::UserData(_) => {
                value.to_string().unwrap_or_else(|_| "(object)".to_owned()).into()
            }
            other => format!("({})", other.type_name()).into(),
        }
    }

    fn read_table(&mut self, table: &Table) -> Json {
        let room = MOST_VALUES.saturating_sub(self.used);
        let mut entries: Vec<(Copied, Copied)> = Vec::new();
        let listed = table.for_each(|key, item| {
            entries.push((key, item));
            if entries.len() > room { Err(mlua::Error::StackError) } else { Ok(()) }
        });
        if listed.is_err() {
            self.used = MOST_VALUES + 1;
            return "(too large)".into();
        }
        let length = entries.len();
        let place = |key: &Copied| match key {
            Copied::Other(key) => key.as_usize().filter(|index| (1..=length).contains(index)),
            Copied::Text(_) => None,
        };
        if length > 0 && entries.iter().all(|(key, _)| place(key).is_some()) {
            entries.sort_by_key(|(key, _)| place(key));
            let read = |(_, item)| (self.used <= MOST_VALUES).then(|| self.read_copied(item));
            return entries.into_iter().map_while(read).collect();
        }
        let mut named: Vec<(String, Copied)> = Vec::with_capacity(length);
        for (key, item) in entries {
            named.push(match self.read_copied(key) {
                Json::String(text) => (text, item),
                other => (other.to_string(), item),
            });
        }
        named.sort_by(|a, b| a.0.cmp(&b.0));
        let mut fields =
            Vec::from_iter(named.into_iter().map(|(key, item)| (key, self.read_copied(item))));
        // Of keys that read alike, as 1 and "1" do, the last one stays. Lua's own order differs from run to run.
        fields.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.to_string().cmp(&b.1.to_string())));
        Json::Object(fields.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_keys_that_read_alike_the_same_one_always_stays() {
        for table in ["{ [1] = 'a', ['1'] = 'b', [3] = 0 }", "{ [1] = 'b', ['1'] = 'a', [3] = 0 }"]
        {
            let lua = Lua::new();
            assert_eq!(to_json(&lua.load(table).eval().unwrap()).to_string(), r#"{"1":"b","3":0}"#);
        }
    }
}
