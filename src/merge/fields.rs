//! Which parts of a node, or of a tree's header, count as fields of their own.

use std::collections::{BTreeSet, HashMap};

use serde_json::Map;

use super::order;
use crate::tree::{Conflict, Json};

/// Stands for a value of the ancestor that is not known, and for every part of that value.
pub const UNKNOWN: &str = "\0unknown";

/// The keys below `path`, if the values there are to be taken apart.
fn parts<'a>(
    of_node: bool,
    path: &[String],
    values: &[Option<&'a Json>],
) -> Option<BTreeSet<&'a String>> {
    let splits = match Vec::from_iter(path.iter().map(String::as_str))[..] {
        [] => true,
        [field] if of_node => ["params", "args"].contains(&field),
        _ if of_node => false,
        ["blackboard" | "args" | "layout"] | ["layout", "offsets" | "boxes" | "comments"] => true,
        ["blackboard" | "args", _] | ["layout", "comments", _] => {
            values.iter().rev().take(2).all(Option::is_some)
        }
        _ => false,
    };
    splits.then(|| {
        values.iter().flatten().filter_map(|value| value.as_object()).flat_map(Map::keys).collect()
    })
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

/// Merges base, ours and theirs. Where both changed one field, ours stands.
pub fn merge(
    node: Option<&str>,
    path: Vec<String>,
    values: [Option<&Json>; 3],
    conflicts: &mut Vec<Conflict>,
) -> Option<Json> {
    let [base, ours, theirs] = values;
    if ours == base {
        return theirs.cloned();
    } else if theirs == base || theirs == ours {
        return ours.cloned();
    }
    if let Some(keys) = parts(node.is_some(), &path, &values) {
        let below = |key: &String| {
            let path = [&path[..], std::slice::from_ref(key)].concat();
            let parts = values.map(|value| value?.get(key).or(value.filter(|it| *it == UNKNOWN)));
            Some((key.clone(), merge(node, path, parts, conflicts)?))
        };
        return Some(Json::Object(keys.into_iter().filter_map(below).collect()));
    }
    if let Some(merged) = node.and_then(|_| merge_items(&path, values)) {
        return Some(merged)
            .filter(|merged| merged.as_array().is_some_and(|items| !items.is_empty()));
    }
    let is_words = path.get(1).is_some_and(|part| part == "comments")
        && path.get(3).is_none_or(|part| part == "text");
    if node.is_some() || path[0] != "layout" || is_words {
        let [ours, theirs] = [ours, theirs].map(|value| value.cloned().unwrap_or_default());
        conflicts.push(Conflict::Field {
            node: node.map(str::to_owned),
            field: path,
            ours,
            theirs,
        });
    }
    ours.cloned()
}

/// A list of transitions or of a dialogue's lines, with a key for each item: where a transition leads, or a
/// line's id. None for any other value.
pub fn keyed_items<'a>(path: &[String], list: Option<&'a Json>) -> Option<Vec<(String, &'a Json)>> {
    let are_transitions = matches!(path, [field] if field == "next" || field == "from_any");
    let mut counts = HashMap::<String, usize>::new();
    let keyed = |item: &'a Json| {
        let name = if are_transitions {
            format!("{}{}", item["to"], item["end"])
        } else {
            item.get("text").and(item["id"].as_str())?.to_owned()
        };
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        Some((format!("{name} {count}"), item))
    };
    list.map_or(Some(&[][..]), |list| list.as_array().map(Vec::as_slice))?
        .iter()
        .map(keyed)
        .collect()
}

/// Merges such lists item by item. None if the sides disagree on an item or on the order.
fn merge_items(path: &[String], values: [Option<&Json>; 3]) -> Option<Json> {
    let [base, ours, theirs] = values.map(|list| keyed_items(path, list));
    let lists = [base?, ours?, theirs?];
    let sides = lists.each_ref().map(|list| {
        HashMap::<&str, &Json>::from_iter(list.iter().map(|(key, item)| (key.as_str(), *item)))
    });
    let mut kept = HashMap::new();
    for key in sides.iter().flat_map(HashMap::keys) {
        let item = match sides.each_ref().map(|side| side.get(key)) {
            [base, ours, theirs] if ours == base => theirs,
            [base, ours, theirs] => (theirs == base || theirs == ours).then_some(ours)?,
        };
        kept.extend(item.map(|item| (*key, *item)));
    }
    let keys = lists.each_ref().map(|list| {
        list.iter().map(|(key, _)| key.as_str()).filter(|key| kept.contains_key(key)).collect()
    });
    let (keys, agree) = order::merge(keys);
    agree.then(|| keys.iter().map(|key| kept[key].clone()).collect())
}
