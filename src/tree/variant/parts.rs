//! What a variant's file holds, as nodes, for whatever searches or rewrites the nodes of a file.

use std::collections::HashMap;

use super::{Variant, overrides};
use crate::tree::{Node, Tree};

impl Variant {
    /// A tree whose drafts are the overrides, each as a node with just the fields that it gives, and then the variant's
    /// own drafts. With the `resolved` tree, each also has the kind, the name, the script and the subtree that it has
    /// there, which tell what its values mean.
    pub fn parts(&self, resolved: Option<&Tree>) -> Tree {
        let nodes = resolved.into_iter().flat_map(Tree::nodes_and_services);
        let whole: HashMap<&String, &Node> = nodes.map(|node| (&node.id, node)).collect();
        let mut parts = Tree::default();
        for (id, fields) in &self.overrides {
            let mut part = overrides::as_node(id, fields).unwrap_or_default();
            if let Some(whole) = whole.get(id).filter(|_| !overrides::replaces(fields)) {
                part.kind = whole.kind;
                for (own, inherited) in [
                    (&mut part.name, &whole.name),
                    (&mut part.script, &whole.script),
                    (&mut part.tree, &whole.tree),
                ] {
                    if own.is_empty() {
                        own.clone_from(inherited);
                    }
                }
            }
            parts.drafts.push(part.into());
        }
        parts.drafts.extend(self.drafts.iter().cloned());
        parts
    }

    /// The variant with the values of its [`parts`](Self::parts), which may have been changed. No override gains a field.
    pub fn with_parts(&self, mut parts: Tree) -> Self {
        let drafts = parts.drafts.split_off(self.overrides.len());
        let mut variant = Self { drafts, ..self.clone() };
        for (fields, part) in variant.overrides.values_mut().zip(&parts.drafts) {
            *fields = overrides::with_values_of(fields, part);
        }
        variant
    }
}
