//! Canonical text. Whatever is edited on its own gets a line of its own, so diffs stay small.

use super::number;
use crate::tree::{Json, limits};

/// Smaller lists and tables stay on one line.
const LINE: usize = 72;
/// Fields whose items always get a line each.
const LISTED: [&str; 18] = [
    "root",
    "children",
    "drafts",
    "blackboard",
    "offsets",
    "folded",
    "layout",
    "map",
    "rows",
    "places",
    "agents",
    "events",
    "templates",
    "zones",
    "doors",
    "routes",
    "waypoints",
    "quests",
];

/// Where indenting would take a file past its limit, it is all on one line.
pub fn write(data: &Json) -> String {
    let mut text = String::new();
    block(data, 0, true, &mut text);
    if text.len() >= limits::FILE_BYTES {
        text.clear();
        inline(data, &mut text, usize::MAX);
    }
    text.push('\n');
    text
}

fn block(data: &Json, depth: usize, listed: bool, text: &mut String) {
    let is_node = data.get("kind").is_some();
    let parts = parts(data);
    if parts.is_empty() || !(listed || is_node) {
        let start = text.len();
        if inline(data, text, start + LINE) || parts.is_empty() {
            return;
        }
        text.truncate(start);
    }
    let (open, close) = if data.is_array() { ('[', ']') } else { ('{', '}') };
    text.push(open);
    for (index, (key, part)) in parts.into_iter().enumerate() {
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        text.extend(std::iter::repeat_n("  ", depth + 1));
        write_key(key, text);
        block(part, depth + 1, key.is_some_and(|key| LISTED.contains(&key)), text);
    }
    text.push('\n');
    text.extend(std::iter::repeat_n("  ", depth));
    text.push(close);
}

/// Writes `data` on one line. Gives up, and returns false, once `text` is longer than `most`.
fn inline(data: &Json, text: &mut String, most: usize) -> bool {
    let parts = parts(data);
    if parts.is_empty() {
        let whole = data.as_f64().filter(|_| data.is_f64()).map(number);
        text.push_str(&whole.as_ref().unwrap_or(data).to_string());
        return text.len() <= most;
    }
    let (open, close) = if data.is_array() { ("[", "]") } else { ("{ ", " }") };
    for (index, (key, part)) in parts.into_iter().enumerate() {
        text.push_str(if index == 0 { open } else { ", " });
        write_key(key, text);
        if !inline(part, text, most) {
            return false;
        }
    }
    text.push_str(close);
    true
}

fn parts(data: &Json) -> Vec<(Option<&str>, &Json)> {
    match data {
        Json::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Json::Object(fields) => {
            fields.iter().map(|(key, part)| (Some(key.as_str()), part)).collect()
        }
        _ => Vec::new(),
    }
}

fn write_key(key: Option<&str>, text: &mut String) {
    if let Some(key) = key {
        text.push_str(&Json::from(key).to_string());
        text.push_str(": ");
    }
}
