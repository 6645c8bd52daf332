//! A whole tree file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::json::{self, Fault, Format, PathPart};
use super::{Conflict, Declarations, Json, Node, Param, Unknown, limits, migrate, strip};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
pub struct Tree {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// Whether the root is tried again when it ends.
    #[serde(rename = "loop", default = "yes", skip_serializing_if = "Clone::clone")]
    pub loops: bool,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub blackboard: Declarations,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub args: Declarations,
    /// What a merge has left to be settled in the editor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    #[serde(flatten)]
    pub unknown: Unknown,
    /// Absent only while a tree is being drawn.
    pub root: Option<Arc<Node>>,
    /// Branches that are not wired to the root: kept, never run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drafts: Vec<Arc<Node>>,
    #[serde(default, skip_serializing_if = "Layout::is_default")]
    pub layout: Arc<Layout>,
}

fn yes() -> bool {
    true
}

/// What only the canvas needs. Nodes are laid out automatically, and then moved by these hints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a layout")]
pub struct Layout {
    #[serde(skip_serializing_if = "json::is_default")]
    pub direction: Direction,
    /// By node id. A child's is its shift from its automatic place, and carries its branch along;
    /// a draft's is its place on the canvas.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub offsets: BTreeMap<String, [i32; 2]>,
    /// By a state's id: where its box stands in its machine's diagram.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub boxes: BTreeMap<String, [i32; 2]>,
    /// Ids of the nodes whose children are hidden.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub folded: BTreeSet<String>,
    /// By an id that no node has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub comments: BTreeMap<String, Comment>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Words on the canvas.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a comment such as {\"text\": \"...\"}")]
pub struct Comment {
    pub text: String,
    /// The ids of the branches that its box stands round.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
    /// Where it stands if none of them is in view.
    pub at: [i32; 2],
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Layout {
    fn is_default(&self) -> bool {
        json::is_default(self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    #[default]
    LeftToRight,
    TopDown,
}

/// Where a node stands, or is to stand.
#[derive(Clone, Debug, PartialEq)]
pub enum Spot {
    Root,
    /// Unwired, at this place on the canvas.
    Draft([i32; 2]),
    /// Before the child that has this index now; past the end means last.
    Child {
        parent: String,
        index: usize,
    },
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            note: String::new(),
            loops: true,
            blackboard: BTreeMap::new(),
            args: BTreeMap::new(),
            conflicts: Vec::new(),
            unknown: BTreeMap::new(),
            root: None,
            drafts: Vec::new(),
            layout: Arc::default(),
        }
    }
}

impl Tree {
    pub const FORMAT: Format = Format { name: "pleach-tree", version: 3 };

    #[cfg(feature = "internals")]
    pub fn read(text: &str) -> Result<Self, Fault> {
        Self::from_json(json::parse(text)?).map_err(|fault| fault.located_in(text))
    }

    pub fn from_json(mut data: Json) -> Result<Self, Fault> {
        migrate::to_version_3(&mut data);
        let version = Self::FORMAT.take_header(&mut data)?;
        let mut tree: Self = match json::from_json(&data) {
            Ok(tree) => tree,
            Err(fault) => json::from_json(migrate::tree(data, version)).map_err(|_| fault)?,
        };
        if let Some(excess) = tree.excess() {
            return Err(Fault::new(excess));
        }
        tree.settle_ids()?;
        Ok(tree)
    }

    pub fn to_json(&self) -> Json {
        Self::FORMAT.wrap(self)
    }

    /// The canonical text of the file.
    pub fn write(&self) -> String {
        json::write(&self.to_json())
    }

    /// The root, then each draft.
    pub fn tops(&self) -> impl Iterator<Item = &Node> {
        self.root.iter().chain(&self.drafts).map(Arc::as_ref)
    }

    /// Every node, drafts included.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.tops().flat_map(Node::walk)
    }

    /// Every node, each followed by its services.
    pub fn nodes_and_services(&self) -> impl Iterator<Item = &Node> {
        self.nodes().flat_map(Node::with_services)
    }

    /// The nodes and services that can run: wired to the root, and not disabled.
    pub fn live_nodes(&self) -> impl Iterator<Item = &Node> {
        self.root.iter().flat_map(|root| root.walk_enabled())
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes().find(|node| node.id == id)
    }

    pub fn parent(&self, id: &str) -> Option<&Node> {
        self.nodes().find(|node| node.children.iter().any(|child| child.id == id))
    }

    pub fn spot(&self, id: &str) -> Option<Spot> {
        if self.root.as_ref().is_some_and(|root| root.id == id) {
            return Some(Spot::Root);
        }
        if self.drafts.iter().any(|draft| draft.id == id) {
            return Some(Spot::Draft(self.layout.offsets.get(id).copied().unwrap_or_default()));
        }
        let parent = self.parent(id)?;
        let index = parent.children.iter().position(|child| child.id == id)?;
        Some(Spot::Child { parent: parent.id.clone(), index })
    }

    /// Its `args`, as the parameters of a subtree node that uses it.
    pub fn params(&self) -> Vec<Param> {
        self.args.iter().map(|(name, arg)| arg.as_param(name)).collect()
    }

    /// The tree without what only the editor needs.
    pub fn stripped(&self) -> Self {
        let root = self.root.as_ref().map(strip::stripped);
        let mut tree = Self { root, loops: self.loops, ..Self::default() };
        for (kept, declared) in
            [(&mut tree.blackboard, &self.blackboard), (&mut tree.args, &self.args)]
        {
            kept.clone_from(declared);
            for declaration in kept.values_mut() {
                declaration.help.clear();
                declaration.unknown.clear();
            }
        }
        tree
    }

    /// The limit that this tree is past, if any.
    pub fn excess(&self) -> Option<String> {
        let count = self.nodes_and_services().count();
        if count > limits::NODES {
            return Some(format!(
                "the tree has {count} nodes, past the limit of {}",
                limits::NODES
            ));
        }
        let depth = self.tops().map(Node::depth).max()?;
        (depth > limits::DEPTH)
            .then(|| format!("the tree is {depth} nodes deep, past the limit of {}", limits::DEPTH))
    }

    /// Refuses an id that is used twice, and gives each node without one an id from its position.
    fn settle_ids(&mut self) -> Result<(), Fault> {
        let mut taken = HashSet::new();
        if let Some(root) = &self.root {
            claim_ids(root, &mut vec![PathPart::from("root")], &mut taken)?;
        }
        for (index, draft) in self.drafts.iter().enumerate() {
            claim_ids(draft, &mut vec!["drafts".into(), index.into()], &mut taken)?;
        }
        if let Some(root) = &mut self.root {
            derive_ids(root, "root", &mut taken);
        }
        for (index, draft) in self.drafts.iter_mut().enumerate() {
            derive_ids(draft, &format!("draft{}", index + 1), &mut taken);
        }
        Ok(())
    }
}

fn claim_ids(
    node: &Node,
    path: &mut Vec<PathPart>,
    taken: &mut HashSet<String>,
) -> Result<(), Fault> {
    if !node.id.is_empty() && !taken.insert(node.id.clone()) {
        path.push("id".into());
        let message = format!("two nodes have the id \"{}\"; change or remove one", node.id);
        return Err(Fault::new(message).at(path.clone()));
    }
    for (field, list) in [("services", &node.services), ("children", &node.children)] {
        for (index, child) in list.iter().enumerate() {
            path.extend([field.into(), index.into()]);
            claim_ids(child, path, taken)?;
            path.truncate(path.len() - 2);
        }
    }
    Ok(())
}

pub(super) fn derive_ids(node: &mut Arc<Node>, position: &str, taken: &mut HashSet<String>) {
    let node = Arc::make_mut(node);
    if node.id.is_empty() {
        node.id = position.to_owned();
        while !taken.insert(node.id.clone()) {
            node.id.push('_');
        }
    }
    for (index, service) in node.services.iter_mut().enumerate() {
        derive_ids(service, &format!("{position}.service{}", index + 1), taken);
    }
    for (index, child) in node.children.iter_mut().enumerate() {
        derive_ids(child, &format!("{position}.{}", index + 1), taken);
    }
}
