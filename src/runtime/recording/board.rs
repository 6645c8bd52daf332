//! Finds what has changed on a blackboard since the last look.

use std::collections::BTreeMap;

use mlua::Table;

use crate::runtime::sandbox::{Sandbox, Seen, Slot};
use crate::tree::Json;

/// A blackboard as it was at the last look.
#[derive(Default)]
pub struct BlackboardWatch {
    keys: BTreeMap<Vec<u8>, (Seen, Json)>,
}

impl BlackboardWatch {
    /// The keys that differ, in order, each with its new value; null for one that is gone. `slot` holds the blackboard.
    pub fn changes(&mut self, sandbox: &Sandbox, slot: Slot) -> Vec<(String, Json)> {
        let mut stale = Vec::new();
        let mut kept = 0;
        sandbox.vm.scan(slot, |name, seen| {
            let known = self.keys.get(name);
            kept += usize::from(known.is_some());
            if known.is_none_or(|(was, _)| *was != seen) {
                stale.push((name.to_vec(), seen));
            }
        });
        if stale.is_empty() && kept == self.keys.len() {
            return Vec::new();
        }
        let Ok(table) = sandbox.store.get::<Table>(slot) else { return Vec::new() };
        let read = |name: &[u8]| {
            let value = sandbox.lua.create_string(name).and_then(|name| table.raw_get(name));
            value.unwrap_or_default()
        };
        let mut changes = BTreeMap::new();
        if kept < self.keys.len() {
            let gone = self.keys.extract_if(.., |name, _| mlua::Value::is_nil(&read(name)));
            changes.extend(gone.map(|(name, _)| (name, Json::Null)));
        }
        for (name, seen) in stale {
            let value = sandbox.describe(&read(&name));
            let old = self.keys.insert(name.clone(), (seen, value.clone()));
            if old.is_none_or(|(_, old)| old != value) {
                changes.insert(name, value);
            }
        }
        changes.into_iter().map(|(name, value)| (text_of(&name), value)).collect()
    }

    /// As it was at the last look.
    pub fn values(&self) -> serde_json::Map<String, Json> {
        self.keys.iter().map(|(name, (_, value))| (text_of(name), value.clone())).collect()
    }
}

fn text_of(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}
