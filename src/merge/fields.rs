//! Which parts of a node, or of a tree's header, count as fields of their own.

use std::collections::BTreeSet;

use serde_json::Map;

use super::items::{self, Aligned, Identity, is_line, within_override};
use crate::tree::{Conflict, Json, Side};

/// Stands for a value of the ancestor that is not known, and for every part of that value.
pub const UNKNOWN: &str = "\0unknown";
/// Ends a list of the ancestor whose order is not known.
pub const UNKNOWN_ORDER: &str = "\0unknown order";

/// The keys below `path`, if the values there are to be taken apart.
fn parts<'a>(
    of_node: bool,
    path: &[String],
    values: &[Option<&'a Json>],
) -> Option<BTreeSet<&'a String>> {
    let splits = match Vec::from_iter(path.iter().map(String::as_str))[..] {
        // In a variant, null removes the whole table.
        _ if values.iter().flatten().any(|value| value.is_null()) => false,
        [] => true,
        [field] if of_node => ["params", "args"].contains(&field),
        ["params" | "args", ..] if of_node => are_tables(values),
        _ if of_node => false,
        ["overrides"] => true,
        ["overrides", _] => {
            let replacements = values.iter().flatten().filter(|value| value.get("kind").is_some());
            [0, values.len()].contains(&replacements.count())
        }
        ["overrides", ..] => return parts(true, &path[2..], values),
        ["blackboard" | "args" | "layout"] | ["layout", "offsets" | "boxes" | "comments"] => true,
        ["blackboard" | "args", _] | ["layout", "comments", _] => {
            values.iter().rev().take(2).all(Option::is_some)
        }
        ["blackboard" | "args", _, "default", ..] => are_tables(values),
        _ => false,
    };
    splits.then(|| {
        values.iter().flatten().filter_map(|value| value.as_object()).flat_map(Map::keys).collect()
    })
}

/// Whether each holds fields that can change apart. Those of an expression or a point cannot.
fn are_tables(values: &[Option<&Json>]) -> bool {
    let is_table = |value: &Json| {
        value.is_object()
            && value.get("expr").is_none()
            && value.get("x").and(value.get("y")).is_none()
    };
    values.iter().all(|value| value.is_some_and(is_table))
}

/// Each field that differs, with its old and its new value.
pub fn differences(
    of_node: bool,
    path: Vec<String>,
    values: [Option<&Json>; 2],
) -> Vec<(Vec<String>, [Option<Json>; 2])> {
    if values[0] == values[1] {
        return Vec::new();
    }
    let Some(keys) = parts(of_node, &path, &values) else {
        return vec![(path, values.map(Option::<&Json>::cloned))];
    };
    let below = |key: &String| {
        differences(
            of_node,
            [&path[..], std::slice::from_ref(key)].concat(),
            values.map(|value| value?.get(key)),
        )
    };
    keys.into_iter().flat_map(below).collect()
}

/// The value of the side that has changed it. None if both have, each in its own way.
fn uncontested([base, ours, theirs]: [Option<&Json>; 3]) -> Option<Option<Json>> {
    if ours == base {
        Some(theirs.cloned())
    } else {
        (theirs == base || theirs == ours).then(|| ours.cloned())
    }
}

fn parts_at<'a>(values: [Option<&'a Json>; 3], key: &str) -> [Option<&'a Json>; 3] {
    values.map(|value| value?.get(key).or(value.filter(|it| *it == UNKNOWN)))
}

/// Merges base, ours and theirs. Where both changed one field, ours stands.
pub fn merge(
    node: Option<&str>,
    path: Vec<String>,
    values: [Option<&Json>; 3],
    conflicts: &mut Vec<Conflict>,
) -> Option<Json> {
    if let Some(value) = uncontested(values) {
        return value;
    }
    if let Some(keys) = parts(node.is_some(), &path, &values) {
        let below = |key: &String| {
            let path = [&path[..], std::slice::from_ref(key)].concat();
            Some((key.clone(), merge(node, path, parts_at(values, key), conflicts)?))
        };
        return Some(Json::Object(keys.into_iter().filter_map(below).collect()));
    }
    let is_words = path.get(1).is_some_and(|part| part == "comments")
        && path.get(3).is_none_or(|part| part == "text");
    if node.is_none() && path[0] == "layout" && !is_words {
        return values[1].cloned();
    }
    if let Some(lists) = lists(&path, values) {
        let merged = merge_list(node, path, lists, conflicts);
        let is_set = !merged.is_empty() || values[1..].iter().all(Option::is_some);
        return is_set.then(|| merged.into());
    }
    let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| favouring(side, values));
    if ours != theirs {
        let recorded = |value: Option<Json>| match value {
            Some(Json::Null) if node.is_none() => Conflict::removal(),
            value => value.unwrap_or_default(),
        };
        conflicts.push(Conflict::Field {
            node: node.map(str::to_owned),
            field: path,
            ours: recorded(ours.clone()),
            theirs: recorded(theirs),
        });
    }
    ours
}

/// The values as lists whose items can change apart. A list of numbers, such as a point, is one value.
fn lists<'a>(path: &[String], values: [Option<&'a Json>; 3]) -> Option<[&'a [Json]; 3]> {
    let path = match within_override(path) {
        // A list that an override leaves out is the base's, which is not at hand.
        Some(inner) if inner.is_empty() || values.contains(&None) => return None,
        Some(inner) => inner,
        None => path,
    };
    if path[0] == "hours" || !values.iter().flatten().any(|value| value.is_array()) {
        return None;
    }
    let [base, ours, theirs] = values.map(|value| match value {
        None => Some(&[][..]),
        Some(Json::Array(items)) => Some(&items[..]),
        Some(one) => (is_line(one) && one != UNKNOWN).then(|| std::slice::from_ref(one)),
    });
    let lists = [base?, ours?, theirs?];
    let mut items = lists.into_iter().flatten();
    // Two lists that have nothing to go by but their places are not joined into one.
    let can_be_matched = Identity::of(path) == Identity::Transition
        || values[0].is_some()
        || path[0] == "was"
        || items.clone().all(|item| item.get("id").is_some());
    (can_be_matched && !items.any(Json::is_number)).then_some(lists)
}

/// Each item that the sides disagree on is a conflict of its own, and so is their order.
fn merge_list(
    node: Option<&str>,
    field: Vec<String>,
    [base, ours, theirs]: [&[Json]; 3],
    conflicts: &mut Vec<Conflict>,
) -> Vec<Json> {
    let without_mark = base.strip_suffix(&[Json::from(UNKNOWN_ORDER)]);
    let lists = [without_mark.unwrap_or(base), ours, theirs];
    let Aligned { items, their_order } =
        items::align(Identity::of(&field), lists, without_mark.is_none());
    let node = node.map(str::to_owned);
    let first_conflict = conflicts.len();
    let mut merged = Vec::new();
    for (index, versions) in items.into_iter().enumerate() {
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| item_favouring(side, versions));
        merged.push(if ours.is_null() { theirs.clone() } else { ours.clone() });
        if ours != theirs {
            let node = node.clone();
            let field = field.clone();
            conflicts.push(Conflict::Item { node, field, index, ours, theirs });
        }
    }
    if let Some(order) = their_order {
        let theirs = order.into_iter().map(|index| merged[index].clone()).collect();
        conflicts.insert(first_conflict, Conflict::Items { node, field, theirs });
    }
    merged
}

/// One item with the changes of both sides, and those of `side` where they collide. Null if it is gone.
fn item_favouring(side: Side, versions: [Option<&Json>; 3]) -> Json {
    if let Some(item) = uncontested(versions) {
        return item.unwrap_or_default();
    }
    // The editor writes a line that was typed as bare words back as a table.
    let has_table = versions.iter().flatten().any(|item| item.is_object());
    let tables = versions.map(|item| match item? {
        Json::String(text) if has_table => Some(serde_json::json!({ "text": text })),
        other => Some(other.clone()),
    });
    let mut values = tables.each_ref().map(Option::as_ref);
    let nothing = Json::Object(Map::new());
    if values[0].is_none() {
        values[0] = Some(&nothing);
    }
    if !are_tables(&values) {
        return favouring(side, versions).unwrap_or_default();
    }
    let fields = table_favouring(side, values);
    // A transition leads to a state or ends its machine, so the two fields are one.
    if fields.contains_key("to") && fields.contains_key("end") {
        return favouring(side, versions).unwrap_or_default();
    }
    fields.into()
}

/// The fields of a table, each with the changes of both sides, and those of `side` where they collide.
fn table_favouring(side: Side, tables: [Option<&Json>; 3]) -> Map<String, Json> {
    let keys = tables[1..].iter().flatten().filter_map(|item| item.as_object()).flat_map(Map::keys);
    let field = |key: &String| {
        let values = parts_at(tables, key);
        let all = |is_it: fn(&Json) -> bool| values.iter().flatten().all(|value| is_it(value));
        let value = match key.as_str() {
            _ if let Some(value) = uncontested(values) => value?,
            // The item is a service, or a node of a variant's own.
            "params" | "args" if all(Json::is_object) => table_favouring(side, values).into(),
            "children" | "services" if all(Json::is_array) => {
                let lists =
                    values.map(|list| list.and_then(Json::as_array).map_or(&[][..], |list| list));
                let items =
                    aligned_for(side, lists).into_iter().map(|item| item_favouring(side, item));
                items.filter(|item| !item.is_null()).collect()
            }
            _ => favouring(side, values)?,
        };
        Some((key.clone(), value))
    };
    keys.filter_map(field).collect()
}

/// The versions of each item, in the order of `side` where the two disagree on that.
fn aligned_for(side: Side, lists: [&[Json]; 3]) -> Vec<[Option<&Json>; 3]> {
    let Aligned { items, their_order } = items::align(Identity::Id, lists, true);
    match their_order.filter(|_| side == Side::Theirs) {
        Some(order) => order.into_iter().map(|index| items[index]).collect(),
        None => items,
    }
}

/// The value of `side`, unless only the other has changed it. A text of several lines gets the changes of both.
fn favouring(side: Side, values: [Option<&Json>; 3]) -> Option<Json> {
    if let Some(value) = uncontested(values) {
        return value;
    }
    let own = if side == Side::Ours { values[1] } else { values[2] };
    let [Some(base), Some(ours), Some(theirs)] = values.map(|value| value?.as_str()) else {
        return own.cloned();
    };
    let lines = [base, ours, theirs].map(|text| Vec::from_iter(text.split('\n').map(Json::from)));
    if base == UNKNOWN || lines.iter().all(|lines| lines.len() == 1) {
        return own.cloned();
    }
    let lines = aligned_for(side, lines.each_ref().map(Vec::as_slice));
    let merged = Vec::from_iter(lines.into_iter().filter_map(|line| favouring(side, line)));
    Some(Vec::from_iter(merged.iter().filter_map(Json::as_str)).join("\n").into())
}
