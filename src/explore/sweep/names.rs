//! Names that tell a report's nodes apart.

use std::collections::HashMap;

use super::NodeReport;

/// A node that so many of its ancestors do not tell apart gets its id.
const MOST_ANCESTORS: usize = 3;

/// For each node, the index of its parent.
pub fn parents(nodes: &[NodeReport]) -> Vec<Option<usize>> {
    let indexes: HashMap<_, _> =
        nodes.iter().enumerate().map(|(index, node)| ((&node.tree, &node.id), index)).collect();
    let parent = |node: &NodeReport| indexes.get(&(&node.tree, node.parent.as_ref()?)).copied();
    nodes.iter().map(parent).collect()
}

/// For each key, how many have it.
fn counts<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> HashMap<K, usize> {
    let mut counts = HashMap::new();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    counts
}

/// For each node its label, which among like siblings has its number.
fn labels(nodes: &[NodeReport]) -> Vec<String> {
    let keys = || nodes.iter().map(|node| (&node.tree, &node.parent, &node.label));
    let alike = counts(keys());
    let mut seen = HashMap::new();
    let numbered = keys().map(|key| {
        let number = seen.entry(key).or_insert(0);
        *number += 1;
        if alike[&key] > 1 { format!("{} ({number})", key.2) } else { key.2.clone() }
    });
    numbered.collect()
}

/// For each node a name that no other in its tree has: its label, after as many of its ancestors' as that takes.
pub fn distinct(nodes: &[NodeReport]) -> Vec<String> {
    let parents = parents(nodes);
    let labels = labels(nodes);
    let mut names = labels.clone();
    let mut next_above = parents.clone();
    for round in 0..=MOST_ANCESTORS {
        let keys = || nodes.iter().map(|node| &node.tree).zip(&names);
        let alike = counts(keys());
        let is_shared = Vec::from_iter(keys().map(|key| alike[&key] > 1));
        for index in (0..nodes.len()).filter(|index| is_shared[*index]) {
            if round == MOST_ANCESTORS {
                names[index] += &format!(" #{}", nodes[index].id);
            } else if let Some(above) = next_above[index] {
                names[index] = format!("{} › {}", labels[above], names[index]);
                next_above[index] = parents[above];
            }
        }
    }
    names
}
