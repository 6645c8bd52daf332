//! Lists, item by item: a dialogue's lines, a state's transitions, or the lines of a text.

use std::collections::{HashMap, VecDeque};

use super::order;
use crate::tree::{Json, Line};

/// Pairs of items that are compared to find which was reworded. In a longer stretch, their order decides.
const MOST_COMPARED: usize = 400;

/// What the items of a list are known by.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// Where a transition leads, or else when it is taken.
    Transition,
    /// An `id`, or else the item's words and place.
    Id,
}

impl Identity {
    pub fn of(path: &[String]) -> Self {
        match within_override(path).unwrap_or(path) {
            [field] if field == "next" || field == "from_any" => Self::Transition,
            _ => Self::Id,
        }
    }
}

/// For a path into one of a variant's overrides, the rest of it, which is a path into a node.
pub fn within_override(path: &[String]) -> Option<&[String]> {
    path.get(2..).filter(|_| path[0] == "overrides")
}

pub fn is_line(item: &Json) -> bool {
    item.is_string() || item.get("text").is_some()
}

/// A line that was typed without an id has the one that the editor would write for it.
fn id_of(item: &Json) -> Option<String> {
    match item.get("id") {
        Some(id) => Some(id.as_str().map_or_else(|| id.to_string(), str::to_owned)),
        None if is_line(item) => Line::all_in(item).pop().map(|line| line.id),
        None => None,
    }
}

fn destination(way: &Json) -> Option<String> {
    Some(format!("{}{}", way["to"], way["end"]))
}

fn trigger(way: &Json) -> Option<String> {
    Some(format!("{}{}", way["on"], way["when"]))
}

struct ItemMatcher<'a> {
    old: &'a [Json],
    new: &'a [Json],
    origins: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl ItemMatcher<'_> {
    fn pair(&mut self, old: usize, new: usize) {
        self.origins[new] = Some(old);
        self.is_taken[old] = true;
    }

    fn pair_equal_ends(&mut self) {
        let shorter = self.old.len().min(self.new.len());
        let head = (0..shorter).take_while(|&index| self.old[index] == self.new[index]).count();
        for index in 0..head {
            self.pair(index, index);
        }
        for (old, new) in (head..self.old.len()).rev().zip((head..self.new.len()).rev()) {
            if self.old[old] != self.new[new] {
                break;
            }
            self.pair(old, new);
        }
    }

    fn pair_by(&mut self, key: impl Fn(&Json) -> Option<String>) {
        let mut free = HashMap::<String, VecDeque<usize>>::new();
        for (old, item) in self.old.iter().enumerate() {
            if let Some(key) = key(item).filter(|_| !self.is_taken[old]) {
                free.entry(key).or_default().push_back(old);
            }
        }
        for (new, item) in self.new.iter().enumerate() {
            if self.origins[new].is_none()
                && let Some(old) = key(item).and_then(|key| free.get_mut(&key)?.pop_front())
            {
                self.pair(old, new);
            }
        }
    }

    /// An item that stands where one without an id has gone is that one, reworded.
    fn pair_by_place(&mut self) {
        let mut start = 0;
        while start < self.new.len() {
            let length = self.origins[start..].iter().take_while(|old| old.is_none()).count();
            let first = self.origins[..start].last().copied().flatten().map_or(0, |old| old + 1);
            let gone = (first..self.old.len()).take_while(|&old| !self.is_taken[old]);
            if length > 0 {
                let gone = Vec::from_iter(gone.filter(|&old| self.old[old].get("id").is_none()));
                self.pair_alike(&gone, &Vec::from_iter(start..start + length));
            }
            start += length + 1;
        }
    }

    fn pair_alike(&mut self, gone: &[usize], come: &[usize]) {
        let mut pairs = Vec::from_iter(gone.iter().zip(come).map(|(&old, &new)| (0.0, old, new)));
        if gone.len() != come.len() && gone.len() * come.len() <= MOST_COMPARED {
            pairs.clear();
            for &old in gone {
                for &new in come {
                    let [before, after] = [&self.old[old], &self.new[new]].map(Json::to_string);
                    pairs.push((strsim::sorensen_dice(&before, &after), old, new));
                }
            }
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        for (_, old, new) in pairs {
            if !self.is_taken[old] && self.origins[new].is_none() {
                self.pair(old, new);
            }
        }
    }
}

/// For each item of `new`, the index of the item of `old` that it came from.
pub fn origins(identity: Identity, old: &[Json], new: &[Json]) -> Vec<Option<usize>> {
    let mut matcher =
        ItemMatcher { old, new, origins: vec![None; new.len()], is_taken: vec![false; old.len()] };
    matcher.pair_equal_ends();
    matcher.pair_by(|item| Some(item.to_string()));
    if identity == Identity::Transition {
        matcher.pair_by(destination);
        matcher.pair_by(trigger);
    } else {
        matcher.pair_by(id_of);
        matcher.pair_by_place();
    }
    matcher.origins
}

/// A key for each item of a side. What both sides have added gets the same key in both.
fn keys(identity: Identity, base: &[Json], side: &[Json]) -> Vec<String> {
    let mut counts = HashMap::<String, usize>::new();
    let mut last_old = None;
    let mut keys = Vec::new();
    for (item, origin) in side.iter().zip(origins(identity, base, side)) {
        if let Some(old) = origin {
            last_old = origin;
            keys.push(old.to_string());
            continue;
        }
        let name = match item.get("id") {
            _ if identity == Identity::Transition => trigger(item).unwrap_or_default(),
            Some(id) => id.to_string(),
            None => format!("{item} after {last_old:?}"),
        };
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        keys.push(format!("{name} {count}"));
    }
    keys
}

/// The items of three versions of a list, side by side.
pub struct Aligned<'a> {
    /// Each item as base, ours and theirs have it, in the merged order. What one side has deleted
    /// and the other has left alone is not among them.
    pub items: Vec<[Option<&'a Json>; 3]>,
    /// If the sides disagree on the order, ours stands, and these indexes into `items` are theirs.
    pub their_order: Option<Vec<usize>>,
}

/// Takes base, ours and theirs.
pub fn align(identity: Identity, lists: [&[Json]; 3], knows_order: bool) -> Aligned<'_> {
    let keys = lists.map(|list| keys(identity, lists[0], list));
    let mut versions = HashMap::<&str, [Option<&Json>; 3]>::new();
    for side in 0..3 {
        for (key, item) in keys[side].iter().zip(lists[side]) {
            versions.entry(key).or_default()[side] = Some(item);
        }
    }
    versions.retain(|_, [base, ours, theirs]| match (ours, theirs) {
        (None, other) | (other, None) => other.is_some() && other != base,
        _ => true,
    });
    let [mut base, ours, theirs] = keys.each_ref().map(|keys| {
        Vec::from_iter(keys.iter().map(String::as_str).filter(|key| versions.contains_key(key)))
    });
    if !knows_order {
        base.clear();
    }
    let (merged, agree) = order::merge([base.clone(), ours.clone(), theirs.clone()]);
    let their_order = (!agree).then(|| {
        let places = HashMap::<&str, usize>::from_iter(merged.iter().copied().zip(0..));
        order::merge([base, theirs, ours]).0.iter().map(|key| places[key]).collect()
    });
    Aligned { items: merged.iter().map(|key| versions[key]).collect(), their_order }
}
