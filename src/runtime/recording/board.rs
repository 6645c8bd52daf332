//! Finds what has changed on a blackboard since the last look. It is quick enough to look in every tick.

use std::collections::HashMap;

use mlua::{Table, Value};

use crate::runtime::sandbox::{Sandbox, Seen, Slot};
use crate::tree::Json;

/// A blackboard as it was at the last look.
#[derive(Default)]
pub struct BlackboardWatch {
    /// In the order in which Lua gave them, which stays the same until a key is added or removed.
    fields: Vec<WatchedField>,
}

struct WatchedField {
    name: Vec<u8>,
    seen: Seen,
    value: Json,
}

/// A key that has another value. Null stands for none.
pub struct KeyChange {
    pub key: String,
    pub old: Json,
    pub new: Json,
}

impl BlackboardWatch {
    /// The changes, in the order of their keys. `slot` holds the blackboard, and `describe` makes data of a value.
    pub fn changes(
        &mut self,
        sandbox: &Sandbox,
        slot: Slot,
        describe: impl Fn(&Value) -> Json,
    ) -> Vec<KeyChange> {
        let mut displaced = HashMap::new();
        let mut stale = Vec::new();
        let mut place = 0;
        sandbox.vm.scan(slot, |name, seen| {
            let is_in_place = self.fields.get(place).is_some_and(|field| field.name == name);
            let mut is_stale = false;
            if !is_in_place {
                displaced
                    .extend(self.fields.drain(place..).map(|field| (field.name.clone(), field)));
                self.fields.push(displaced.remove(name).unwrap_or_else(|| {
                    is_stale = true;
                    WatchedField { name: name.to_vec(), seen, value: Json::Null }
                }));
            }
            if std::mem::replace(&mut self.fields[place].seen, seen) != seen || is_stale {
                stale.push(place);
            }
            place += 1;
        });
        if stale.is_empty() && displaced.is_empty() && place == self.fields.len() {
            return Vec::new();
        }
        let mut changes = Vec::new();
        for gone in displaced.into_values().chain(self.fields.drain(place..)) {
            changes.push(KeyChange { key: text_of(&gone.name), old: gone.value, new: Json::Null });
        }
        let Ok(table) = sandbox.store.get::<Table>(slot) else { return changes };
        for place in stale {
            let field = &mut self.fields[place];
            let value = sandbox.lua.create_string(&field.name).and_then(|name| table.raw_get(name));
            let new = describe(&value.unwrap_or_default());
            if new != field.value {
                let old = std::mem::replace(&mut field.value, new.clone());
                changes.push(KeyChange { key: text_of(&field.name), old, new });
            }
        }
        changes.sort_by(|a, b| a.key.cmp(&b.key));
        changes
    }

    /// As it was at the last look, in the order of its keys.
    pub fn values(&self) -> serde_json::Map<String, Json> {
        let mut fields = Vec::from_iter(&self.fields);
        fields.sort_by_key(|field| &field.name);
        fields.into_iter().map(|field| (text_of(&field.name), field.value.clone())).collect()
    }
}

fn text_of(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}
