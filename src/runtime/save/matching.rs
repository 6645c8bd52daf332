//! Pairs saved nodes with a tree's. They are matched by id, so the tree may have changed since the save.

use std::collections::{BTreeSet, HashMap};

use super::file::SaveFile;
use super::node::SavedNode;
use crate::runtime::load::{Compiled, CompiledNode};

/// Whether one list of subtree nodes is the other with some left out.
fn differ_by_subtrees(a: &[String], b: &[String]) -> bool {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let mut rest = longer.iter();
    shorter.iter().all(|id| rest.any(|other| other == id))
}

/// For each of the tree's nodes, the index of the one among `saved` with the same id, kind and script.
/// It may have been moved into a subtree, or out of one. A count of runs outlasts a change of script.
pub fn match_nodes(tree: &Compiled, saved: &[SavedNode]) -> Vec<Option<usize>> {
    let own = Vec::from_iter(tree.nodes.iter().map(SavedNode::blank));
    let mut places: HashMap<_, usize> =
        saved.iter().map(|kept| (&kept.within, &kept.id, &kept.kind)).zip(0..).collect();
    let mut found =
        Vec::from_iter(own.iter().map(|node| places.remove(&(&node.within, &node.id, &node.kind))));
    let mut unmatched = HashMap::<_, BTreeSet<usize>>::new();
    for ((_, id, kind), index) in places {
        unmatched.entry((id, kind)).or_default().insert(index);
    }
    for ((node, own), found) in tree.nodes.iter().zip(&own).zip(&mut found) {
        let mut namesakes = unmatched.get(&(&own.id, &own.kind)).into_iter().flatten().copied();
        *found = found
            .or_else(|| {
                namesakes.find(|index| differ_by_subtrees(&saved[*index].within, &own.within))
            })
            .filter(|index| saved[*index].script == own.script || node.counts_runs);
    }
    found
}

/// For each node of `old`, whether `new` lacks the same node.
pub fn lacks_match(old: &Compiled, new: &Compiled) -> Vec<bool> {
    let known = Vec::from_iter(new.nodes.iter().map(SavedNode::blank));
    match_nodes(old, &known).iter().map(Option::is_none).collect()
}

/// A save laid over a tree, while it is being restored.
pub struct Matches<'f> {
    pub file: &'f SaveFile,
    /// For each of the tree's nodes, the index of the saved one.
    pub found: Vec<Option<usize>>,
    /// For each of the tree's nodes, whether it or one below it was running.
    pub wanted: Vec<bool>,
    /// For each saved node, the run that it has become, or 0.
    pub runs: Vec<u64>,
    /// The ids of saved states that are gone. Their machines have said what became of them.
    pub gone_states: Vec<String>,
}

impl<'f> Matches<'f> {
    pub fn new(tree: &Compiled, file: &'f SaveFile) -> Self {
        let found = match_nodes(tree, &file.nodes);
        let mut wanted = vec![false; tree.nodes.len()];
        // Children come after their parents.
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            wanted[index] = found[index].is_some_and(|saved| file.nodes[saved].running)
                || node.children.clone().any(|child| wanted[child as usize]);
        }
        Self { file, found, wanted, runs: vec![0; file.nodes.len()], gone_states: Vec::new() }
    }

    pub fn saved(&self, node: &CompiledNode) -> Option<&'f SavedNode> {
        Some(&self.file.nodes[self.found[node.index as usize]?])
    }
}
