//! An edit to one node's fields, made to the other selected nodes too.

use std::collections::BTreeMap;

use super::gestures::{can_become, recast};
use crate::project::Checked;
use crate::tree::{Field, Node, Preset, Value};

/// These name other nodes, and so mean nothing elsewhere.
const OWN_FIELDS: [Field; 3] = [Field::FromAny, Field::Next, Field::Was];

fn follow<T: Clone + PartialEq>(before: &T, after: &T, other: &mut T) {
    if before != after {
        other.clone_from(after);
    }
}

fn follow_values(
    [before, after]: [&BTreeMap<String, Value>; 2],
    other: &mut BTreeMap<String, Value>,
    takes: impl Fn(&str) -> bool,
) {
    for name in before.keys().chain(after.keys()).filter(|name| takes(name)) {
        match after.get(name) {
            now if now == before.get(name) => {}
            Some(value) => _ = other.insert(name.clone(), value.clone()),
            None => _ = other.remove(name),
        }
    }
}

/// `other` with each field that differs between `before` and `after`, as far as it has such a field.
pub fn spread(
    [before, after]: [&Node; 2],
    (other, parent): (&Node, Option<&Node>),
    checked: &Checked,
) -> Node {
    let mut node = other.clone();
    if Preset::of(before) != Preset::of(after) {
        return if can_become(other, after.kind) {
            recast(node, Preset::of(after).node())
        } else {
            node
        };
    }
    follow(&before.name, &after.name, &mut node.name);
    follow(&before.note, &after.note, &mut node.note);
    follow(&before.when, &after.when, &mut node.when);
    follow(&before.chance, &after.chance, &mut node.chance);
    follow(&before.recheck, &after.recheck, &mut node.recheck);
    follow(&before.uninterruptible, &after.uninterruptible, &mut node.uninterruptible);
    follow(&before.required, &after.required, &mut node.required);
    follow(&before.disabled, &after.disabled, &mut node.disabled);
    if other.kind == before.kind {
        follow(&before.script, &after.script, &mut node.script);
    }
    let meta = checked.meta(&node.script);
    let is_alike = node.script == after.script;
    follow_values([&before.params, &after.params], &mut node.params, |name| {
        is_alike || meta.is_some_and(|meta| meta.param(name).is_some())
    });
    follow_values([&before.args, &after.args], &mut node.args, |_| other.tree == before.tree);
    for field in Field::ALL.iter().copied().filter(|field| *field != Field::Args) {
        let reader = if Field::ROLE.contains(&field) { parent } else { Some(other) };
        if !OWN_FIELDS.contains(&field)
            && before.differs(after, field)
            && reader.is_some_and(|reader| reader.reads(field))
        {
            node.swap(&mut after.clone(), field);
        }
    }
    // A service goes by its place among those that run the same script.
    for (old, new) in before.services.iter().zip(&after.services) {
        let is_edit = old.id == new.id && old != new;
        let own = node.services.iter_mut().find(|own| is_edit && own.script == old.script);
        if let Some(own) = own {
            let mut service = spread([old, new], (own, None), checked);
            follow(&old.every, &new.every, &mut service.every);
            *own = service.into();
        }
    }
    node
}
