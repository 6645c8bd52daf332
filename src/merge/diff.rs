//! What changed between two versions, in a designer's words. Layout is passed over.

use std::collections::HashSet;

use super::fields::differences;
use super::items::{Identity, origins};
use super::node_table::NodeTable;
use crate::project::words::transition_words;
use crate::tree::{
    Json, Node, Parent, Transition, Tree, field_words, label, sentence, value_words,
};

/// Children that are named in one line.
const MOST_NAMED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Added,
    Removed,
    Moved,
    Reordered,
    Changed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub kind: ChangeKind,
    /// The ids of the new version's nodes that show it. For a removal, that is the parent.
    pub nodes: Vec<String>,
    pub words: String,
}

impl ChangeKind {
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind.word(), self.words)
    }
}

pub fn named(node: &Node) -> String {
    format!("“{}”", label(node, None))
}

/// With its id, since many nodes read alike.
fn subject(node: &Node) -> String {
    format!("{} [{}]", named(node), node.id)
}

fn place(side: &NodeTable, id: &str) -> String {
    match side.parent_node(id) {
        Some(parent) => format!("under {}", named(parent)),
        None if side.parent(id) == Some(&Parent::Root) => "at the root".to_owned(),
        None => "among the drafts".to_owned(),
    }
}

/// Each branch that only `side` has, as its nodes and its words.
fn branches<'a>(side: &NodeTable<'a>, other: &NodeTable) -> Vec<(Vec<&'a Node>, String)> {
    let is_own = |node: &Node| !other.has(&node.id);
    let tops = side
        .tree
        .nodes()
        .filter(|node| is_own(node) && !side.parent_node(&node.id).is_some_and(is_own));
    let branch = |top: &'a Node| {
        let nodes = Vec::from_iter(top.walk_where(is_own));
        let below = Vec::from_iter(nodes.iter().skip(1).take(MOST_NAMED).map(|node| named(node)));
        let with = match nodes.len() - 1 - below.len() {
            _ if below.is_empty() => String::new(),
            0 => format!(", with {}", below.join(", ")),
            more => format!(", with {} and {more} more", below.join(", ")),
        };
        (nodes, format!("{} {}{with}", subject(top), place(side, &top.id)))
    };
    tops.map(branch).collect()
}

/// What became of each item of a list of transitions or of lines. None for any other field, or if only their order differs.
fn item_edits(
    sides: &[NodeTable],
    field: &[String],
    values: &[Option<Json>; 2],
) -> Option<Vec<String>> {
    let identity = Identity::of(field);
    let is_told_apart =
        |item: &Json| identity == Identity::Transition || item.get("text").is_some();
    let [old, new] = values.each_ref().map(|list| match list {
        None => Some(&[][..]),
        Some(list) => Some(&list.as_array().filter(|items| items.iter().all(is_told_apart))?[..]),
    });
    let (old, new) = (old?, new?);
    let words = |item: &Json| match serde_json::from_value::<Transition>(item.clone())
        .ok()
        .filter(|_| identity == Identity::Transition)
    {
        Some(way) => {
            let state = sides
                .iter()
                .rev()
                .find_map(|side| side.entries.get(way.to.as_str()))
                .map(|entry| named(entry.node));
            let goal = way
                .end
                .map(|end| format!("{end:?}").to_lowercase())
                .or(state)
                .unwrap_or(way.to.clone());
            format!(
                "transition{} to {goal} ({})",
                if field[0] == "next" { "" } else { " from any state" },
                transition_words(&way)
            )
        }
        None => format!("line {}", item["text"]),
    };
    let origins = origins(identity, old, new);
    let kept = HashSet::<usize>::from_iter(origins.iter().flatten().copied());
    let gone = (0..old.len())
        .filter(|index| !kept.contains(index))
        .map(|index| format!("no longer has the {}", words(&old[index])));
    let others = new.iter().zip(&origins).filter_map(|(item, origin)| match *origin {
        None => Some(format!("has a new {}", words(item))),
        Some(was) if old[was] == *item => None,
        Some(was) => Some(format!("the {} is now the {}", words(&old[was]), words(item))),
    });
    Some(Vec::from_iter(gone.chain(others))).filter(|edits| !edits.is_empty())
}

/// What became of each of a node's services. None for any other field.
fn service_edits(field: &[String], values: &[Option<Json>; 2]) -> Option<Vec<String>> {
    if field != ["services"] {
        return None;
    }
    let [old, new] = values.each_ref().map(|list| match list {
        None => Some(&[][..]),
        Some(list) => list.as_array().map(Vec::as_slice),
    });
    let (old, new) = (old?, new?);
    let words = |service: &Json| {
        let script = || sentence(service["script"].as_str().unwrap_or_default());
        let name = service["name"].as_str().map_or_else(script, str::to_owned);
        format!("service “{name}” [{}]", service["id"].as_str().unwrap_or_default())
    };
    let origins = origins(Identity::Id, old, new);
    let kept = HashSet::<usize>::from_iter(origins.iter().flatten().copied());
    let gone = (0..old.len()).filter(|index| !kept.contains(index));
    let mut edits =
        Vec::from_iter(gone.map(|index| format!("no longer has the {}", words(&old[index]))));
    for (service, origin) in new.iter().zip(&origins) {
        let Some(was) = origin else {
            edits.push(format!("has a new {}", words(service)));
            continue;
        };
        let changes = field_edits(&[], true, [Some(old[*was].clone()), Some(service.clone())]);
        edits.extend(changes.iter().map(|change| format!("in the {}, {change}", words(service))));
    }
    if !origins.iter().flatten().is_sorted() {
        let order = Vec::from_iter(new.iter().take(MOST_NAMED).map(words));
        edits.push(format!("its services are reordered: now {}", order.join(", then ")));
    }
    Some(edits).filter(|edits| !edits.is_empty())
}

/// Words for each field that differs. `sides` give the names of the states that transitions lead to.
pub fn field_edits(sides: &[NodeTable], of_node: bool, values: [Option<Json>; 2]) -> Vec<String> {
    let found = differences(of_node, Vec::new(), values.each_ref().map(Option::as_ref));
    let words = |(field, values): (Vec<String>, [Option<Json>; 2])| {
        let by_item = service_edits(&field, &values).or_else(|| item_edits(sides, &field, &values));
        by_item.filter(|_| of_node).unwrap_or_else(|| {
            let change = match values.map(|value| value.as_ref().map(value_words)) {
                [Some(old), Some(new)] => format!("from {old} to {new}"),
                [None, new] => format!("is now {}", new.unwrap_or_default()),
                [old, None] => format!("is no longer {}", old.unwrap_or_default()),
            };
            vec![format!("{} {change}", field_words(&field))]
        })
    };
    found.into_iter().filter(|(field, _)| of_node || field[0] != "layout").flat_map(words).collect()
}

pub fn diff(old: &Tree, new: &Tree) -> Vec<Difference> {
    let sides @ [old, new] = &[old, new].map(NodeTable::new);
    let mut changes = Vec::new();
    let mut tell = |kind, nodes: &[&Node], words| {
        changes.push(Difference {
            kind,
            nodes: nodes.iter().map(|node| node.id.clone()).collect(),
            words,
        });
    };
    for words in field_edits(sides, false, sides.each_ref().map(|side| Some(side.header()))) {
        tell(ChangeKind::Changed, &[], format!("the tree: {words}"));
    }
    for (nodes, words) in branches(new, old) {
        tell(ChangeKind::Added, &nodes, words);
    }
    for (nodes, words) in branches(old, new) {
        tell(ChangeKind::Removed, old.parent_node(&nodes[0].id).as_slice(), words);
    }
    for node in new.tree.nodes().filter(|node| old.has(&node.id)) {
        let id = node.id.as_str();
        let here = Parent::Under(node.id.clone());
        if old.parent(id) != new.parent(id) {
            tell(
                ChangeKind::Moved,
                &[node],
                format!("{}: it was {}, and is {}", subject(node), place(old, id), place(new, id)),
            );
        }
        let stayed = |id: &&str| old.parent(id) == new.parent(id);
        let [before, after] = sides
            .each_ref()
            .map(|side| Vec::from_iter(side.children(&here).into_iter().filter(stayed)));
        if let Some(first) = before.iter().zip(&after).position(|(old, new)| old != new) {
            let last =
                before.iter().zip(&after).rposition(|(old, new)| old != new).unwrap_or(first);
            let order = Vec::from_iter(
                after[first..=last].iter().take(MOST_NAMED).map(|id| named(new.entries[id].node)),
            );
            tell(
                ChangeKind::Reordered,
                &[node],
                format!("the children of {}: now {}", subject(node), order.join(", then ")),
            );
        }
        for words in field_edits(sides, true, sides.each_ref().map(|side| side.fields(id))) {
            tell(ChangeKind::Changed, &[node], format!("{}: {words}", subject(node)));
        }
    }
    changes.sort_by_key(|change| change.kind);
    changes
}
