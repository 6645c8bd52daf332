//! Versions of a variant's file. Its base is not at hand, so they are compared override by override.

use std::collections::BTreeSet;

use super::diff::{ChangeKind, Difference, diff, field_edits, named};
use super::node_table::NodeTable;
use super::{fields, three_way};
use crate::tree::{Json, Node, Tree, Variant};

/// What could not be decided is in the result's `conflicts`.
pub fn merge_variants(base: &Variant, ours: &Variant, theirs: &Variant) -> Result<Variant, String> {
    let sides = [base, ours, theirs];
    let lists = sides.map(|side| &side.conflicts[..]);
    let mut conflicts = three_way::unsettled(lists);
    let [base, ours, theirs] =
        sides.map(|side| Variant { conflicts: Vec::new(), ..side.clone() }.to_fields());
    let no_nodes = Tree::default();
    let mut ancestor = NodeTable::new(&no_nodes);
    ancestor.doubt_what_both_settled(lists);
    let base = ancestor.with_doubts(None, base);
    let merged = fields::merge(None, Vec::new(), [&base, &ours, &theirs].map(Some), &mut conflicts);
    let merged = Variant::from_fields(merged.unwrap_or_default()).map_err(|fault| fault.message)?;
    Ok(Variant { conflicts, ..merged })
}

pub fn diff_variants(old: &Variant, new: &Variant) -> Vec<Difference> {
    let sides = [old, new];
    let headers = sides.map(|side| {
        let Variant { extends, note, loops, blackboard, args, unknown, .. } = side.clone();
        Variant { extends, note, loops, blackboard, args, unknown, ..Variant::default() }
            .to_fields()
    });
    let mut changes = Vec::new();
    for words in field_edits(&[], false, headers.map(Some)) {
        let words = format!("the tree: {words}");
        changes.push(Difference { kind: ChangeKind::Changed, nodes: Vec::new(), words });
    }
    for id in BTreeSet::from_iter(sides.iter().flat_map(|side| side.overrides.keys())) {
        let mut tell =
            |kind, words| changes.push(Difference { kind, nodes: vec![id.clone()], words });
        let branches = sides.map(|side| side.replacement(id));
        let patches = [0, 1].map(|side| {
            let fields = sides[side].overrides.get(id).filter(|_| branches[side].is_none());
            Some(Json::Object(fields.cloned().unwrap_or_default()))
        });
        for words in field_edits(&[], true, patches) {
            tell(ChangeKind::Changed, format!("the override of [{id}]: {words}"));
        }
        let in_place = |node: &Node| format!("{} in place of the base's [{id}]", named(node));
        match branches {
            [Some(old), Some(new)] => {
                let alone = |root: Node| Tree { root: Some(root.into()), ..Tree::default() };
                changes.extend(diff(&alone(old), &alone(new)));
            }
            [Some(old), None] => tell(ChangeKind::Removed, in_place(&old)),
            [None, Some(new)] => tell(ChangeKind::Added, in_place(&new)),
            [None, None] => {}
        }
    }
    let [old, new] = sides.map(|side| Tree { drafts: side.drafts.clone(), ..Tree::default() });
    changes.extend(diff(&old, &new));
    changes.sort_by_key(|change| change.kind);
    changes
}
