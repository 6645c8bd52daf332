//! The two ways to name a node: where it is written, and where it runs.

use crate::NodeInfo;

/// A node in its file: a tree's name and a node's id. Breakpoints and reports name nodes so.
pub type NodeKey = (String, String);

pub fn key(node: &NodeInfo) -> NodeKey {
    (node.tree.clone(), node.id.clone())
}

/// One use of a tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreeUse {
    /// The subtree nodes that lead to it, outermost first. A brain's own tree has none.
    pub callers: Vec<NodeKey>,
    pub tree: String,
}

/// A node in one use of its tree. Results and reasons are kept by this.
pub type NodePath = (TreeUse, String);

impl TreeUse {
    /// The use of a tree by a brain that runs it.
    pub fn root(tree: &str) -> Self {
        Self { callers: Vec::new(), tree: tree.to_owned() }
    }

    pub fn of(node: &NodeInfo) -> Self {
        Self { callers: node.callers().into_iter().map(key).collect(), tree: node.tree.clone() }
    }

    pub fn node(&self, id: &str) -> NodePath {
        (self.clone(), id.to_owned())
    }
}

pub fn path(node: &NodeInfo) -> NodePath {
    (TreeUse::of(node), node.id.clone())
}
