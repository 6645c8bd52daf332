//! The tree in view, its selection, and the way back from a subtree.

use std::collections::HashSet;
use std::sync::Arc;

use super::Studio;
use crate::NodeInfo;
use crate::editor::gestures::{self, TreeChange};
use crate::editor::request::{DialogRequest, Gesture, Request};
use crate::editor::spreading::spread;
use crate::explore::{NodePath, TreeUse};
use crate::project::Content;
use crate::project::extraction::ensure_not_overridden;
use crate::project::inlining::inline;
use crate::tree::{Edit, FileId, FileKind, Kind, Node, Tree};

impl Studio {
    pub fn tree(&self) -> Option<&Arc<Tree>> {
        self.workspace.tree(self.trees.current.as_ref()?)
    }

    /// The node that was selected last.
    pub fn node(&self) -> Option<&Node> {
        self.tree()?.node(self.selection().last()?)
    }

    /// The words on a node's card.
    pub fn title_of(&self, node: &Node) -> String {
        crate::project::words::title(node, self.workspace.checked.meta(&node.script))
    }

    /// Asks for the node's fields to be replaced, as a part of the present gesture.
    pub fn ask_to_set(&self, node: Node) {
        self.request(Request::EditTree(vec![Edit::Set { node: node.into() }], self.gesture()));
    }

    /// As [`ask_to_set`](Self::ask_to_set), and the other selected nodes get the same change.
    pub fn ask_to_set_selection(&self, before: &Node, after: Node) {
        let Some(tree) = self.tree() else { return };
        let selected = HashSet::<&String>::from_iter(self.selection());
        let below = tree
            .nodes()
            .flat_map(|parent| parent.children.iter().map(move |child| (&**child, Some(parent))));
        let others = tree.tops().map(|top| (top, None)).chain(below);
        let others = others.filter(|(node, _)| selected.contains(&node.id) && node.id != before.id);
        let changed = others.map(|other| spread([before, &after], other, &self.workspace.checked));
        let mut edits = Vec::from_iter(changed.map(|node| Edit::Set { node: node.into() }));
        edits.push(Edit::Set { node: after.into() });
        self.request(Request::EditTree(edits, self.gesture()));
    }

    /// Makes the change, or says why it cannot be made.
    pub fn apply_or_tell(&mut self, change: Result<TreeChange, impl std::fmt::Display>) {
        match change {
            Ok(change) => self.apply(change),
            Err(cause) => self.tell(Ok(format!("That cannot be done: {cause}."))),
        }
    }

    pub fn inline_subtree(&mut self, tree: &Tree, id: &str) {
        let project = self.workspace.edited();
        let base = self.trees.current.clone().unwrap_or_default();
        let change = tree
            .node(id)
            .map_or(Ok(()), |node| ensure_not_overridden(&project, &base, node))
            .and_then(|()| inline(&project, tree, id))
            .and_then(|inlined| {
                gestures::inline(tree, inlined).ok_or("the node is gone".to_owned())
            });
        self.apply_or_tell(change);
    }

    /// Opens a subtree at this node, whose path leads from the tree in view.
    pub fn step_into_path(&mut self, (used, id): NodePath) {
        if self.came_from().is_none() {
            self.trail.clear();
        }
        self.trail.extend(used.callers);
        self.reveal(&FileId::tree(used.tree), None, Some(&id));
    }

    /// The tree and the node from which the designer stepped into the tree in view.
    pub fn came_from(&self) -> Option<&(String, String)> {
        self.trail.last().filter(|(tree, id)| {
            let node = self.workspace.tree(tree).and_then(|tree| tree.node(id));
            node.is_some_and(|node| Some(&node.tree) == self.trees.current.as_ref())
        })
    }

    /// The selected nodes of the tree in view.
    pub fn selection(&self) -> &[String] {
        self.trees
            .current
            .as_ref()
            .map_or(&[], |name| self.workspace.selection(&FileId::tree(name)))
    }

    /// Applies edits to the tree in view as one undo step, or says why they cannot be made.
    pub fn edit_tree(
        &mut self,
        edits: Vec<Edit>,
        selection: Option<Vec<String>>,
        gesture: Gesture,
    ) {
        let Some(name) = self.trees.current.clone() else { return };
        let Some(before) = self.workspace.tree(&name).cloned() else { return };
        self.active = FileKind::Tree;
        let mut selection = selection.unwrap_or_else(|| self.selection().to_vec());
        let kept_ids = self.workspace.variants.overridden_ids(&name);
        let edited = match self.variant() {
            None => before.edited(edits).map(|tree| Content::Tree(tree.into())),
            Some(resolved) => resolved.edited(edits, &kept_ids).map(|edited| {
                for id in &mut selection {
                    *id = edited.new_ids.get(id).unwrap_or(id).clone();
                }
                Content::Variant(edited.variant.into())
            }),
        };
        let content = match edited {
            Ok(content) => content,
            Err(refusal) => return self.tell(Ok(format!("That cannot be done: {refusal}."))),
        };
        let variants = self.workspace.variants.clone();
        self.workspace.change(&FileId::tree(&name), |document| {
            document.edit(content, Some(selection), gesture)
        });
        self.tell_of_variants(&name, &variants);

        let mut orphans = self.tree().map(|after| before.orphans(after)).unwrap_or_default();
        // No game can have been saved in a state that the file never had.
        let saved = self.workspace.saved.tree(&name);
        orphans.retain(|orphan| {
            saved.is_some_and(|saved| orphan.ids().any(|id| saved.node(id).is_some()))
        });
        if !orphans.is_empty() {
            self.ask(DialogRequest::Heirs(orphans));
        }
    }

    pub fn select(&mut self, selection: Vec<String>) {
        if let Some(name) = &self.trees.current {
            self.workspace.select(&FileId::tree(name), selection);
        }
    }

    /// One gesture on the tree in view: one undo step.
    pub fn apply(&mut self, TreeChange { edits, selection }: TreeChange) {
        if selection.is_some()
            && let Some(name) = &self.trees.current
        {
            self.request(Request::FollowSelection(name.clone()));
        }
        self.edit_tree(edits, selection, None);
    }

    /// What adding `new` at the node `target` comes to, if its script is meant to go on a node: a service, or a
    /// script for a parent. None for a node that is added in the usual way.
    pub fn attachment(&self, new: &Node, target: Option<&Node>) -> Option<TreeChange> {
        let meta = self.workspace.checked.meta(&new.script)?;
        let tree = self.tree()?;
        if meta.service {
            Some(gestures::add_service(tree, target.or(tree.root.as_deref())?, new.clone()))
        } else if meta.on_parent {
            gestures::put_script_on(tree, target?, new.clone())
        } else {
            None
        }
    }

    /// Which use of the tree in view the selected agent's statuses and reasons are shown for.
    pub fn use_in_view(&self, tree: &str) -> TreeUse {
        let trail = if self.came_from().is_some() { &self.trail[..] } else { &[] };
        self.watched().map_or_else(|| TreeUse::root(tree), |watched| watched.use_of(tree, trail))
    }

    /// Shows a node as if the designer had stepped through the subtree nodes above it.
    pub fn reveal_use(&mut self, node: &NodeInfo) {
        self.trail = TreeUse::of(node).callers;
        self.reveal(&FileId::tree(&node.tree), None, Some(&node.id));
    }

    pub fn step_back(&mut self) {
        if let Some((tree, id)) = self.trail.pop() {
            self.reveal(&FileId::tree(tree), None, Some(&id));
        }
    }

    /// Opens the selected node's subtree or script.
    pub fn step_into(&mut self) {
        let (Some(tree), Some(node)) = (self.trees.current.clone(), self.node().cloned()) else {
            return;
        };
        let file = if node.kind == Kind::Subtree {
            FileId::tree(&node.tree)
        } else {
            FileId::script(&node.script)
        };
        if self.workspace.saved.files.contains_key(&file) {
            if file.kind == FileKind::Tree {
                if self.came_from().is_none() {
                    self.trail.clear();
                }
                self.trail.push((tree, node.id.clone()));
            }
            self.open(&file);
        }
    }
}
