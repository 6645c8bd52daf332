//! The changes that can be made to a tree. One function checks and applies them all.

use std::collections::HashSet;
use std::sync::Arc;

use super::json::PathPart;
use super::{Arity, Declarations, Layout, Node, Side, Spot, Tree};

/// Canvas points between drafts that are added together, for each leaf.
const DRAFT_SPACING: i32 = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Adds branches whose ids are new to the tree, one after another from a spot.
    Add {
        nodes: Vec<Node>,
        to: Spot,
    },
    Move {
        id: String,
        to: Spot,
    },
    /// Removes nodes and their branches.
    Remove {
        ids: HashSet<String>,
    },
    Disable {
        ids: HashSet<String>,
        disabled: bool,
    },
    /// Replaces the fields of the node with this one's id. Its children stay.
    Set {
        node: Box<Node>,
    },
    SetHeader {
        note: String,
        loops: bool,
        blackboard: Declarations,
        args: Declarations,
    },
    SetLayout(Layout),
    /// Decides one of the tree's conflicts.
    Settle {
        index: usize,
        side: Side,
    },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error("there is no node \"{0}\" any more")]
    Missing(String),
    #[error("the id \"{0}\" is empty or already in use")]
    BadId(String),
    #[error("{0} nodes take no children")]
    Leaf(String),
    #[error("{0} nodes take only one child")]
    Full(String),
    #[error("a node cannot go under itself")]
    Cycle,
    #[error("the tree already has a root")]
    SecondRoot,
    #[error("a variant cannot do without its root; replace that instead")]
    RootOfVariant,
    #[error("their value does not fit {0}")]
    Unfit(String),
    #[error("{0}")]
    TooLarge(String),
}

impl Tree {
    /// The tree after all of `edits`, or why one of them cannot be made.
    pub fn edited(&self, edits: impl IntoIterator<Item = Edit>) -> Result<Self, EditError> {
        let mut tree = self.clone();
        let mut removed = false;
        for edit in edits {
            removed |= matches!(edit, Edit::Remove { .. } | Edit::Settle { .. });
            tree.apply(edit)?;
        }
        tree.mend_transitions(|id| self.node(id).is_some());
        if removed {
            tree.forget_layout_of_removed_nodes();
        }
        tree.excess().map_or(Ok(tree), |excess| Err(EditError::TooLarge(excess)))
    }

    pub(super) fn apply(&mut self, edit: Edit) -> Result<(), EditError> {
        match edit {
            Edit::Add { nodes, to } => {
                let mut taken: HashSet<&str> =
                    self.nodes_and_services().map(|node| node.id.as_str()).collect();
                if let Some(bad) = nodes
                    .iter()
                    .flat_map(Node::walk)
                    .flat_map(Node::with_services)
                    .find(|new| new.id.is_empty() || !taken.insert(&new.id))
                {
                    return Err(EditError::BadId(bad.id.clone()));
                }
                self.put(nodes.into_iter().map(Arc::new).collect(), to)
            }
            Edit::Move { id, mut to } => {
                if let (
                    Some(Spot::Child { parent: old, index: was }),
                    Spot::Child { parent, index },
                ) = (self.spot(&id), &mut to)
                    && old == *parent
                    && was < *index
                {
                    *index -= 1;
                }
                let node = self.take(&id)?;
                if matches!(&to, Spot::Child { parent, .. } if node.walk().any(|below| below.id == *parent))
                {
                    return Err(EditError::Cycle);
                }
                self.put(vec![node], to)
            }
            Edit::Remove { ids } => {
                self.root.take_if(|root| ids.contains(&root.id));
                self.drafts.retain(|draft| !ids.contains(&draft.id));
                self.change_nodes(|node| {
                    let kept = |child: &&Arc<Node>| !ids.contains(&child.id);
                    (!node.children.iter().all(|child| kept(&child))).then(|| Node {
                        children: node.children.iter().filter(kept).cloned().collect(),
                        ..node.clone()
                    })
                });
                Ok(())
            }
            Edit::Disable { ids, disabled } => {
                self.change_nodes(|node| {
                    ids.contains(&node.id).then(|| Node { disabled, ..node.clone() })
                });
                Ok(())
            }
            Edit::Set { node } => {
                let old = self.node_mut(&node.id)?;
                *old = Node { children: std::mem::take(&mut old.children), ..*node };
                Ok(())
            }
            Edit::SetHeader { note, loops, blackboard, args } => {
                self.note = note;
                self.loops = loops;
                self.blackboard = blackboard;
                self.args = args;
                Ok(())
            }
            Edit::Settle { index, side } => self.settle(index, side),
            Edit::SetLayout(layout) => {
                self.layout = Arc::new(layout);
                Ok(())
            }
        }
    }

    /// Replaces each node for which `change` gives one, drafts included. The rest stay shared.
    pub fn change_nodes(&mut self, change: impl Fn(&Node) -> Option<Node>) {
        for top in self.root.iter_mut().chain(&mut self.drafts) {
            if let Some(new) = changed(top, &change) {
                *top = new.into();
            }
        }
    }

    fn put(&mut self, mut nodes: Vec<Arc<Node>>, to: Spot) -> Result<(), EditError> {
        for node in &nodes {
            if self.layout.offsets.contains_key(&node.id) {
                Arc::make_mut(&mut self.layout).offsets.remove(&node.id);
            }
        }
        match to {
            Spot::Root if self.root.iter().chain(&nodes).count() > 1 => {
                return Err(EditError::SecondRoot);
            }
            Spot::Root => self.root = self.root.take().or(nodes.pop()),
            Spot::Draft([x, mut y]) => {
                for node in nodes {
                    Arc::make_mut(&mut self.layout).offsets.insert(node.id.clone(), [x, y]);
                    let leaves = node.walk().filter(|node| node.children.is_empty()).count();
                    y = y.saturating_add(DRAFT_SPACING * leaves as i32);
                    self.drafts.push(node);
                }
            }
            Spot::Child { parent, index } => {
                let parent = self.node_mut(&parent)?;
                let index = index.min(parent.children.len());
                match parent.kind.arity() {
                    Arity::None => return Err(EditError::Leaf(parent.kind.word().to_owned())),
                    Arity::One if parent.children.len() + nodes.len() > 1 => {
                        return Err(EditError::Full(parent.kind.word().to_owned()));
                    }
                    _ => drop(parent.children.splice(index..index, nodes)),
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, id: &str) -> Result<Arc<Node>, EditError> {
        if let Some(root) = self.root.take_if(|root| root.id == id) {
            return Ok(root);
        }
        if let Some(index) = self.drafts.iter().position(|draft| draft.id == id) {
            return Ok(self.drafts.remove(index));
        }
        match self.spot(id) {
            Some(Spot::Child { parent, index }) => {
                Ok(self.node_mut(&parent)?.children.remove(index))
            }
            _ => Err(EditError::Missing(id.to_owned())),
        }
    }

    /// The way to a node or a service in the tree's JSON.
    pub fn path_to(&self, id: &str) -> Option<Vec<PathPart>> {
        if let Some((owner, index)) = self.place_of_service(id) {
            return Some(
                [self.path_to(&owner.id)?, vec!["services".into(), index.into()]].concat(),
            );
        }
        let mut indexes = Vec::new();
        let top = self.tops().position(|top| trail(top, id, &mut indexes))?;
        let start = match top.checked_sub(self.root.iter().len()) {
            Some(draft) => vec!["drafts".into(), draft.into()],
            None => vec!["root".into()],
        };
        Some(
            start
                .into_iter()
                .chain(
                    indexes.into_iter().rev().flat_map(|index| ["children".into(), index.into()]),
                )
                .collect(),
        )
    }

    /// The node that has the service, and its index among that node's services.
    pub fn place_of_service(&self, id: &str) -> Option<(&Node, usize)> {
        self.nodes().find_map(|node| {
            Some((node, node.services.iter().position(|service| service.id == id)?))
        })
    }

    fn node_mut(&mut self, id: &str) -> Result<&mut Node, EditError> {
        let mut path = Vec::new();
        let top =
            self.root.iter_mut().chain(&mut self.drafts).find(|top| trail(top, id, &mut path));
        let top = Arc::make_mut(top.ok_or_else(|| EditError::Missing(id.to_owned()))?);
        Ok(path.iter().rev().fold(top, |node, &index| Arc::make_mut(&mut node.children[index])))
    }

    fn forget_layout_of_removed_nodes(&mut self) {
        let ids: HashSet<&str> = self.nodes().map(|node| node.id.as_str()).collect();
        let mut layout = Layout::clone(&self.layout);
        layout.offsets.retain(|id, _| ids.contains(id.as_str()));
        layout.boxes.retain(|id, _| ids.contains(id.as_str()));
        layout.folded.retain(|id| ids.contains(id.as_str()));
        for comment in layout.comments.values_mut() {
            comment.nodes.retain(|id| ids.contains(id.as_str()));
        }
        self.layout = Arc::new(layout);
    }
}

/// The branch with `change` made to each node, parents first; none if that changes nothing.
fn changed(node: &Node, change: &impl Fn(&Node) -> Option<Node>) -> Option<Node> {
    let mut own = change(node);
    for index in 0..own.as_ref().unwrap_or(node).services.len() {
        if let Some(service) = change(&own.as_ref().unwrap_or(node).services[index]) {
            own.get_or_insert_with(|| node.clone()).services[index] = service.into();
        }
    }
    for index in 0..own.as_ref().unwrap_or(node).children.len() {
        if let Some(child) = changed(&own.as_ref().unwrap_or(node).children[index], change) {
            own.get_or_insert_with(|| node.clone()).children[index] = child.into();
        }
    }
    own
}

/// Whether `id` is in this branch. If so, `path` gets the child indexes that lead to it, last first.
fn trail(node: &Node, id: &str, path: &mut Vec<usize>) -> bool {
    if node.id == id {
        return true;
    }
    let index = node.children.iter().position(|child| trail(child, id, path));
    path.extend(index);
    index.is_some()
}
