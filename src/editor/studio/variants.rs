//! Editing a variant, and telling what an edit does to the variants of a tree.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::Studio;
use crate::editor::gestures::{self, TreeChange};
use crate::project::{Content, Variants};
use crate::tree::{Arity, Edit, FileId, FileKind, Node, Origin, ResolvedVariant, Tree};

impl Studio {
    /// The tree in view, if it is a variant.
    pub fn variant(&self) -> Option<&Arc<ResolvedVariant>> {
        self.workspace.variant(self.trees.current.as_ref()?)
    }

    /// Where the variant's file has the overrides of this node and of its services.
    pub fn overrides_of(&self, node: &Node) -> Vec<Vec<String>> {
        let is_overridden = |part: &&Node| {
            let origin = self.variant().map(|resolved| resolved.origin(&part.id));
            matches!(origin, Some(Origin::Overridden | Origin::Replacement))
        };
        let path = |part: &Node| vec!["overrides".to_owned(), part.id.clone()];
        node.with_services().filter(is_overridden).map(path).collect()
    }

    /// Takes these values out of the variant in view, as one undo step.
    pub fn revert(&mut self, paths: &[Vec<String>]) {
        let (Some(name), Some(resolved)) = (&self.trees.current, self.variant()) else { return };
        let reverted = paths
            .iter()
            .fold(resolved.variant.clone(), |variant, path| variant.without(path).into());
        // A node that was moved out of a branch may now share its id with the one that has come back.
        let settled = ResolvedVariant::new(reverted.clone(), resolved.base.clone())
            .ok()
            .filter(|after| !after.clashes.is_empty())
            .and_then(|after| after.variant_for(&after.tree).ok());
        let content = Content::Variant(settled.map_or(reverted, Arc::new));
        self.workspace.change(&FileId::tree(name), |document| document.edit(content, None, None));
        self.active = FileKind::Tree;
    }

    /// In a variant, a node of the base is first only disabled, since removing it would replace its parent's whole branch.
    pub fn delete_selection(&mut self, tree: &Tree) {
        let selection = self.selection().to_vec();
        let is_from_base = |node: &&Node| {
            !node.disabled
                && self.variant().is_some_and(|resolved| resolved.origin(&node.id) != Origin::Own)
        };
        let branches = gestures::selected_branches(tree, &selection);
        let ids = HashSet::from_iter(
            branches.into_iter().filter(is_from_base).map(|node| node.id.clone()),
        );
        if ids.is_empty() {
            // A decorator is drawn as a part of its child's card, and goes alone.
            let is_decorator =
                |node: &&Node| selection.len() == 1 && node.kind.arity() == Arity::One;
            let unwrapped =
                self.node().filter(is_decorator).and_then(|node| gestures::unwrap(tree, node).ok());
            return self.apply(unwrapped.unwrap_or_else(|| gestures::delete(tree, &selection)));
        }
        let is_own = |id: &String| {
            tree.layout.comments.contains_key(id)
                || self.variant().is_some_and(|resolved| resolved.origin(id) == Origin::Own)
        };
        let own = Vec::from_iter(selection.into_iter().filter(is_own));
        let mut edits = gestures::delete(tree, &own).edits;
        let selection = Some(Vec::from_iter(ids.iter().cloned()));
        edits.push(Edit::Disable { ids, disabled: true });
        self.apply(TreeChange { edits, selection });
        self.tell(Ok(
            "It belongs to the base, so this variant has disabled it. Delete again to remove it."
                .to_owned(),
        ));
    }

    /// Says so if an edit to the tree `name` has cut a branch off from its base, or has orphaned an override of one of
    /// its variants. `before` has the variants as they were.
    pub(super) fn tell_of_variants(&mut self, name: &str, before: &Variants) {
        let after = &self.workspace.variants;
        let mut lost = BTreeSet::new();
        for (variant, now) in after.below(name) {
            let Some(then) = before.get(variant) else { continue };
            let orphans = now.orphans.iter().filter(|id| !then.orphans.contains(id));
            for node in orphans.filter_map(|id| then.in_base(id)) {
                lost.insert(format!("{variant} overrides “{}”", self.title_of(node)));
            }
        }
        let cut_off = before.get(name).zip(after.get(name)).and_then(|(then, now)| {
            let is_new = |id: &&String| {
                now.origin(id) == Origin::Replacement && then.origin(id) != Origin::Replacement
            };
            let replaced = now.variant.overrides.keys().filter(is_new);
            replaced.filter_map(|id| now.in_base(id)).find(|node| !node.children.is_empty())
        });
        if !lost.is_empty() {
            let lost = Vec::from_iter(lost.into_iter().take(5)).join("; ");
            self.tell(Err(format!(
                "A variant needs what has just gone: {lost}. Undo this, or open the variant and remove its override."
            )));
        } else if let Some(node) = cut_off {
            self.tell(Ok(format!(
                "The branch of “{}” is now this variant's own, so changes to the base no longer reach it.",
                self.title_of(node)
            )));
        }
    }
}
