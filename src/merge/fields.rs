//! Which parts of a node, or of a tree's header, count as fields of their own.

use std::collections::BTreeSet;

use serde_json::Map;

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
        ["blackboard" | "args" | "layout"] | ["layout", "offsets" | "comments"] => true,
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
