//! A tree as a table of nodes by id.

use std::collections::HashMap;

use super::fields::{UNKNOWN, UNKNOWN_ORDER};
use crate::tree::{Conflict, Json, Move, Node, Parent, Tree};

pub struct NodeEntry<'a> {
    pub node: &'a Node,
    pub parent: Parent,
    /// The sibling after it.
    next: Option<&'a str>,
}

pub struct NodeTable<'a> {
    pub tree: &'a Tree,
    pub entries: HashMap<&'a str, NodeEntry<'a>>,
    /// By node, or none for the tree: the conflicts that leave a part of it unknown.
    doubts: HashMap<Option<&'a str>, Vec<&'a Conflict>>,
}

impl<'a> NodeTable<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let lists = tree.nodes().map(|node| (Parent::Under(node.id.clone()), &node.children[..]));
        let mut entries = HashMap::new();
        for (parent, list) in
            lists.chain([(Parent::Root, tree.root.as_slice()), (Parent::Drafts, &tree.drafts)])
        {
            for (index, node) in list.iter().enumerate() {
                let next = list.get(index + 1).map(|next| next.id.as_str());
                entries.insert(node.id.as_str(), NodeEntry { node, parent: parent.clone(), next });
            }
        }
        Self { tree, entries, doubts: HashMap::new() }
    }

    /// After a criss-cross, git makes an ancestor up by merging several, and that may leave conflicts.
    /// Where both sides have settled one, the ancestor's own value is nobody's starting point.
    pub fn doubt_what_both_settled(&mut self, [base, ours, theirs]: [&'a [Conflict]; 3]) {
        for conflict in base {
            if !ours.contains(conflict) && !theirs.contains(conflict) {
                self.doubt(conflict);
            }
        }
    }

    /// Makes what this conflict is about unknown, so that neither side counts as unchanged there.
    fn doubt(&mut self, conflict: &'a Conflict) {
        self.doubts.entry(conflict.node()).or_default().push(conflict);
        if let Conflict::Place { moves, .. } = conflict {
            for step in moves {
                if let Some(entry) = self.entries.get_mut(step.id.as_str()) {
                    entry.parent = Parent::Under(UNKNOWN.to_owned());
                }
            }
        }
    }

    pub fn knows_order(&self, parent: &Parent) -> bool {
        let Parent::Under(id) = parent else { return true };
        let mut doubts = self.doubts.get(&Some(id.as_str())).into_iter().flatten();
        !doubts.any(|conflict| matches!(conflict, Conflict::Order { .. }))
    }

    pub fn with_doubts(&self, node: Option<&str>, mut fields: Json) -> Json {
        for conflict in self.doubts.get(&node).into_iter().flatten() {
            // Any other doubt adds a field, so that a side which keeps the node has changed it.
            let path = match conflict {
                Conflict::Field { field, .. }
                | Conflict::Item { field, .. }
                | Conflict::Items { field, .. } => field.as_slice(),
                _ => &[UNKNOWN.to_owned()],
            };
            let place = path.iter().try_fold(&mut fields, |data, key| {
                Some(data.as_object_mut()?.entry(key).or_insert_with(|| serde_json::json!({})))
            });
            match (conflict, place) {
                (Conflict::Item { index, ours, theirs, .. }, Some(Json::Array(items))) => {
                    if let Some(item) = items.get_mut(*index) {
                        *item = in_doubt(ours, theirs);
                    }
                }
                (Conflict::Items { .. }, Some(Json::Array(items))) => {
                    items.push(UNKNOWN_ORDER.into());
                }
                (_, Some(place)) => *place = UNKNOWN.into(),
                (_, None) => {}
            }
        }
        fields
    }

    pub fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id)
    }

    pub fn parent(&self, id: &str) -> Option<&Parent> {
        self.entries.get(id).map(|entry| &entry.parent)
    }

    pub fn parent_node(&self, id: &str) -> Option<&'a Node> {
        let Parent::Under(parent) = self.parent(id)? else { return None };
        Some(self.entries.get(parent.as_str())?.node)
    }

    pub fn children(&self, parent: &Parent) -> Vec<&'a str> {
        let list = match parent {
            Parent::Root => self.tree.root.as_slice(),
            Parent::Drafts => &self.tree.drafts,
            Parent::Under(id) => {
                self.entries.get(id.as_str()).map_or(&[][..], |entry| &entry.node.children)
            }
        };
        list.iter().map(|node| node.id.as_str()).collect()
    }

    /// What puts the node where it stands here.
    pub fn move_of(&self, id: &str) -> Option<Move> {
        let entry = self.entries.get(id)?;
        Some(Move {
            id: id.to_owned(),
            to: entry.parent.clone(),
            before: entry.next.map(str::to_owned),
        })
    }

    /// Its own fields.
    pub fn fields(&self, id: &str) -> Option<Json> {
        let bare = Node { children: Vec::new(), ..self.entries.get(id)?.node.clone() };
        Some(self.with_doubts(Some(id), serde_json::to_value(bare).ok()?))
    }

    /// The tree's own fields.
    pub fn header(&self) -> Json {
        let bare =
            Tree { root: None, drafts: Vec::new(), conflicts: Vec::new(), ..self.tree.clone() };
        let mut header = serde_json::to_value(bare).unwrap_or_default();
        header["loop"] = self.tree.loops.into();
        self.with_doubts(None, header)
    }
}

/// An item of a list, with whatever its two versions disagree on unknown.
fn in_doubt(ours: &Json, theirs: &Json) -> Json {
    let mut item = if ours.is_null() { theirs.clone() } else { ours.clone() };
    let Some(fields) = item.as_object_mut() else { return UNKNOWN.into() };
    fields.insert(UNKNOWN.to_owned(), UNKNOWN.into());
    if let (Some(own), Some(other)) = (ours.as_object(), theirs.as_object()) {
        for key in own.keys().chain(other.keys()).filter(|key| own.get(*key) != other.get(*key)) {
            fields.insert(key.clone(), UNKNOWN.into());
        }
    }
    item
}
