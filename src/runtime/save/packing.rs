//! Lua's plain data as JSON that reads back exactly.
//!
//! What JSON lacks is an object with one field: `$pairs` for a table with other keys than names or
//! 1 to n, `$number` for infinities and NaN, `$bytes` for a string that is not UTF-8, and `$object`
//! for the id of one of the game's objects.

use std::ffi::c_void;
use std::rc::Rc;

use mlua::{Lua, Table, Value};
use serde_json::json;

use super::node::SavedValue;
use crate::runtime::report::Message;
use crate::runtime::sandbox::{Sandbox, data};
use crate::tree::Json;
use crate::tree::json::Fault;

/// Levels of tables, so that JSON readers can follow even where each is a list of pairs.
const DEEPEST: usize = 32;
/// Values in one save. A table that is reached twice counts twice.
const MOST_VALUES: usize = 1_000_000;

/// How a game names its agents and other objects in a save, and finds them again.
pub trait ObjectIds {
    /// The id of a table or a userdata; none if it is not one of the game's objects.
    fn id_of(&self, object: &Value) -> Option<String>;

    /// The object with this id; none if it is gone. It is asked when a brain is restored, and in
    /// that brain's first tick.
    fn object_of(&self, id: &str) -> Option<Value>;
}

pub struct Packer<'a> {
    sandbox: &'a Sandbox,
    ids: Option<Rc<dyn ObjectIds>>,
    open: Vec<*const c_void>,
    used: usize,
    pub left_out: Vec<String>,
}

fn path_to(path: &str, key: &Value) -> String {
    match key {
        Value::String(name) => format!("{path}.{}", name.to_string_lossy()),
        Value::Integer(_) | Value::Number(_) | Value::Boolean(_) => {
            format!("{path}[{}]", key.to_string().unwrap_or_default())
        }
        other => format!("{path}[{}]", other.type_name()),
    }
}

impl<'a> Packer<'a> {
    pub fn new(sandbox: &'a Sandbox, ids: Option<Rc<dyn ObjectIds>>) -> Self {
        Self { sandbox, ids, open: Vec::new(), used: 0, left_out: Vec::new() }
    }

    /// A plain table may be data that happens to have a name, so its id must lead back to it.
    fn reference(&self, value: &Value) -> Option<Json> {
        let ids = self.ids.as_ref().filter(|_| value.is_table() || value.is_userdata())?;
        let surroundings = &self.sandbox.surroundings;
        let id = surroundings.shielded(|| ids.id_of(value))??;
        let is_plain = value.as_table().is_some_and(|table| table.metatable().is_none());
        let leads_back =
            || surroundings.shielded(|| ids.object_of(&id)).flatten().as_ref() == Some(value);
        (!is_plain || self.sandbox.is_agent(value) || leads_back())
            .then(|| json!({ "$object": id }))
    }

    /// Null for nil, and for what is left out.
    pub fn pack(&mut self, value: &Value, path: &str) -> Json {
        self.used += 1;
        if let Some(reference) = self.reference(value) {
            return reference;
        }
        match value {
            Value::Nil => return Json::Null,
            Value::Boolean(flag) => return json!(flag),
            Value::Integer(whole) => return json!(whole),
            Value::Number(number) if number.is_finite() => return json!(number),
            Value::Number(number) => return json!({ "$number": number.to_string().to_lowercase() }),
            Value::String(text) => {
                return text.to_str().map_or_else(
                    |_| json!({ "$bytes": data::to_hex(&text.as_bytes()) }),
                    |text| json!(*text),
                );
            }
            Value::Table(table) => {
                let table = data::unveil(table);
                let is_object = table.metatable().is_some() || self.sandbox.is_agent(value);
                if !is_object
                    && !self.open.contains(&table.to_pointer())
                    && self.open.len() < DEEPEST
                    && self.used < MOST_VALUES
                {
                    return self.pack_table(&table, path);
                }
            }
            _ => {}
        }
        self.left_out.push(path.to_owned());
        Json::Null
    }

    /// Its own fields, whatever its metatable.
    pub fn pack_table(&mut self, table: &Table, path: &str) -> Json {
        self.open.push(table.to_pointer());
        let mut pairs = Vec::new();
        for key in self.sandbox.keys(table) {
            let path = path_to(path, &key);
            let value = table.raw_get(&key).unwrap_or_default();
            if key.is_table() && self.reference(&key).is_none() {
                self.left_out.push(path);
            } else if let key @ (Json::Bool(_)
            | Json::Number(_)
            | Json::String(_)
            | Json::Object(_)) = self.pack(&key, &path)
            {
                pairs.extend(
                    Some(self.pack(&value, &path))
                        .filter(|value| !value.is_null())
                        .map(|value| (key, value)),
                );
            }
        }
        self.open.pop();
        if pairs.iter().all(|(key, _)| key.as_str().is_some_and(|name| !name.starts_with('$'))) {
            pairs
                .into_iter()
                .map(|(key, value)| (key.as_str().unwrap_or_default().to_owned(), value))
                .collect()
        } else if pairs.iter().zip(1..).all(|((key, _), index)| key.as_i64() == Some(index)) {
            pairs.into_iter().map(|(_, value)| value).collect()
        } else {
            json!({ "$pairs": pairs })
        }
    }

    /// An entry for each of `names` and each other field, unless a part of its value is left out.
    pub fn pack_entries<'n>(
        &mut self,
        table: &Table,
        names: impl Iterator<Item = &'n String>,
        path: &str,
    ) -> Vec<SavedValue> {
        let mut names: std::collections::BTreeSet<String> = names.cloned().collect();
        for key in self.sandbox.keys(table) {
            match key.as_string().and_then(|name| name.to_str().ok()) {
                Some(name) => _ = names.insert(name.to_owned()),
                None => self.left_out.push(path_to(path, &key)),
            }
        }
        let entry = |name: String| {
            let before = self.left_out.len();
            let value =
                self.pack(&table.raw_get(&*name).unwrap_or_default(), &format!("{path}.{name}"));
            (self.left_out.len() == before).then_some(SavedValue { name, value })
        };
        names.into_iter().filter_map(entry).collect()
    }
}

pub struct Unpacker<'a> {
    sandbox: &'a Sandbox,
    ids: Option<Rc<dyn ObjectIds>>,
    /// How many objects were not found again.
    pub losses: usize,
    /// Those are not warned of, since they will be looked for once more.
    pub is_quiet: bool,
}

/// Refuses packed data that [`Unpacker::unpack`] could not read.
pub fn verify(data: &Json) -> Result<(), Fault> {
    let is_pair = |pair: &Json| {
        let key = &pair[0];
        pair.as_array().is_some_and(|pair| pair.len() == 2)
            && !key.is_null()
            && key["$number"] != "nan"
    };
    let mut waiting = vec![data];
    while let Some(data) = waiting.pop() {
        let Json::Object(fields) = data else {
            waiting.extend(data.as_array().into_iter().flatten());
            continue;
        };
        for (key, inner) in fields {
            let fits = match key.as_str() {
                "$number" => ["inf", "-inf", "nan"].iter().any(|word| inner == word),
                "$bytes" => inner.as_str().and_then(data::from_hex).is_some(),
                "$pairs" => inner.as_array().is_some_and(|pairs| pairs.iter().all(is_pair)),
                _ => true,
            };
            if !fits {
                return Err(Fault::new(format!("it is damaged at \"{key}\"")));
            }
            waiting.push(inner);
        }
    }
    Ok(())
}

/// Each packed key of a packed table, with its packed value.
pub fn fields_of(table: &Json) -> Vec<(Json, &Json)> {
    match table {
        Json::Array(items) => (1..).map(Json::from).zip(items).collect(),
        Json::Object(fields) => match fields.get("$pairs").and_then(Json::as_array) {
            Some(pairs) => pairs.iter().map(|pair| (pair[0].clone(), &pair[1])).collect(),
            None => fields.iter().map(|(key, item)| (key.as_str().into(), item)).collect(),
        },
        _ => Vec::new(),
    }
}

impl<'a> Unpacker<'a> {
    pub fn new(sandbox: &'a Sandbox, ids: Option<Rc<dyn ObjectIds>>) -> Self {
        Self { sandbox, ids, losses: 0, is_quiet: false }
    }

    /// Unpacks saved parameters or arguments. One whose object is gone is left out, so that it is evaluated again.
    pub fn unpack_entries(mut self, entries: &[SavedValue]) -> mlua::Result<Vec<(&str, Value)>> {
        let mut found = Vec::new();
        for entry in entries {
            self.losses = 0;
            let value = self.unpack(&entry.value)?;
            if self.losses == 0 {
                found.push((entry.name.as_str(), value));
            }
        }
        Ok(found)
    }

    fn object(&mut self, id: &Json) -> Value {
        let surroundings = &self.sandbox.surroundings;
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        let found =
            self.ids.as_ref().and_then(|ids| surroundings.shielded(|| ids.object_of(&id))?);
        found.filter(|object| !object.is_nil()).unwrap_or_else(|| {
            self.losses += 1;
            if !self.is_quiet {
                surroundings.tell(Message::Warning(&format!(
                    "the saved object \"{id}\" was not found, so nil stands for it"
                )));
            }
            Value::Nil
        })
    }

    pub fn unpack(&mut self, data: &Json) -> mlua::Result<Value> {
        let lua: &Lua = &self.sandbox.lua;
        let damaged = || mlua::Error::runtime("the save holds a damaged value");
        if let Some(id) = data.get("$object") {
            Ok(self.object(id))
        } else if let Some(word) = data.get("$number") {
            word.as_str().and_then(|word| word.parse().ok()).map(Value::Number).ok_or_else(damaged)
        } else if let Some(hex) = data.get("$bytes") {
            let bytes = hex.as_str().and_then(data::from_hex).ok_or_else(damaged)?;
            lua.create_string(bytes).map(Value::String)
        } else if data.is_array() || data.is_object() {
            let table = lua.create_table()?;
            for (key, item) in fields_of(data) {
                self.unpack_field(&table, &key, item)?;
            }
            Ok(Value::Table(table))
        } else {
            data::to_lua(lua, data)
        }
    }

    /// A field whose key is an object that is gone is left out.
    pub fn unpack_field(&mut self, table: &Table, key: &Json, item: &Json) -> mlua::Result<()> {
        match self.unpack(key)? {
            Value::Nil if key.is_object() => Ok(()),
            key => table.raw_set(key, self.unpack(item)?),
        }
    }
}
