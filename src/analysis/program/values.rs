//! The values that a bundle reads, and that a game must set.

use std::collections::BTreeSet;

use super::{Given, Program, ValueSlot};
use crate::tree::{Json, Type, placeholders};

impl Program<'_> {
    /// What the bundle reads and, in the preview, gets from a scene; and the shared keys that nothing in it writes.
    /// Each is `shared`, `bb` or `args`, and the key.
    pub fn values_to_give(&self) -> BTreeSet<(&'static str, String)> {
        let mut read = BTreeSet::new();
        for site in self.sites().filter(|site| !self.syntax(*site).nodes[site.id].is_target) {
            read.extend(self.slots(site));
        }
        for (slot, of) in &self.types {
            let (ValueSlot::Param(user, _), Type::Text | Type::Lines) = (slot, of) else {
                continue;
            };
            for given in self.values.get(slot).into_iter().flatten() {
                if let Given::Data(data, _) = given {
                    note_braces(data, self.nodes[*user].0, &mut read);
                }
            }
        }
        let mut values = BTreeSet::new();
        for slot in read {
            let is_from_scene = self.filled_by_scenes.contains(&slot);
            match slot {
                ValueSlot::Shared(ref key) if is_from_scene || !self.values.contains_key(&slot) => {
                    values.insert(("shared", key.clone()))
                }
                ValueSlot::Key(key) if is_from_scene => values.insert(("bb", key)),
                ValueSlot::Arg(tree, arg) if is_from_scene => {
                    values.insert(("args", format!("{arg} of {tree}")))
                }
                _ => false,
            };
        }
        values
    }
}

/// Notes the keys that stand as `{gold}` or `{shared.weather}` in a text or a dialogue of this tree.
fn note_braces(data: &Json, tree: &str, read: &mut BTreeSet<ValueSlot>) {
    match data {
        Json::String(text) => {
            for path in placeholders(text) {
                read.insert(match path.split_once('.') {
                    Some(("shared", key)) => ValueSlot::Shared(key.to_owned()),
                    Some(("args", arg)) => ValueSlot::Arg(tree.to_owned(), arg.to_owned()),
                    Some(("bb", key)) => ValueSlot::Key(key.to_owned()),
                    _ => ValueSlot::Key(path.to_owned()),
                });
            }
        }
        Json::Array(lines) => {
            for line in lines {
                note_braces(line, tree, read);
            }
        }
        Json::Object(line) => {
            for part in line.values() {
                note_braces(part, tree, read);
            }
        }
        _ => {}
    }
}
