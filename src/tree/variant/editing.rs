//! A variant is edited as the tree that it comes to. Its overrides then follow from comparing that with the base.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::{Fields, ResolvedVariant, Variant, overrides, patch};
use crate::tree::conflict::with_field;
use crate::tree::{Edit, EditError, Node, Side, Tree};

pub struct EditedVariant {
    pub variant: Variant,
    /// A node that has taken the place of one of the base's has traded ids with that. These are the new ids, by the old.
    pub new_ids: HashMap<String, String>,
}

impl ResolvedVariant {
    /// The variant after all of `edits` to its tree, or why one of them cannot be made. Below the root,
    /// the nodes in `kept_ids` trade their ids with no other.
    pub fn edited(
        &self,
        edits: Vec<Edit>,
        kept_ids: &HashSet<&String>,
    ) -> Result<EditedVariant, EditError> {
        if let [Edit::Settle { index, side }] = edits[..] {
            let variant = self.variant.settled(index, side)?;
            return Ok(EditedVariant { variant, new_ids: HashMap::new() });
        }
        let mut replaced = HashSet::new();
        for edit in &edits {
            if let Edit::Add { nodes, .. } = edit {
                replaced.extend(nodes.iter().map(|node| node.id.clone()));
            }
        }
        let mut tree = self.tree.edited(edits)?;
        let new_ids = self.traded_ids(&tree, kept_ids);
        change_ids(&mut tree, &new_ids);
        replaced.extend(new_ids.keys().cloned());
        Ok(EditedVariant { variant: self.variant_with(&tree, &replaced)?, new_ids })
    }

    /// The variant of the same base that comes to `tree`.
    pub fn variant_for(&self, tree: &Tree) -> Result<Variant, EditError> {
        let mut tree = tree.clone();
        let new_ids = self.traded_ids(&tree, &HashSet::new());
        change_ids(&mut tree, &new_ids);
        self.variant_with(&tree, &new_ids.into_keys().collect())
    }

    /// The nodes in `replaced` are new, however much they are like the base's nodes of their ids.
    fn variant_with(&self, tree: &Tree, replaced: &HashSet<String>) -> Result<Variant, EditError> {
        let Self { variant: old, base, .. } = self;
        let mut applied = old.overrides.clone();
        let orphans = Vec::from_iter(self.orphans.iter().filter_map(|id| applied.remove_entry(id)));
        let mut comparison = Comparison { old: &applied, replaced, overrides: BTreeMap::new() };
        match (&base.root, &tree.root) {
            (Some(inherited), Some(wanted)) => comparison.node(inherited, wanted),
            (None, None) => {}
            _ => return Err(EditError::RootOfVariant),
        }
        let mut variant = Variant {
            note: tree.note.clone(),
            blackboard: updated(&old.blackboard, &base.blackboard, &tree.blackboard),
            args: updated(&old.args, &base.args, &tree.args),
            overrides: comparison.overrides,
            drafts: tree.drafts.clone(),
            layout: updated(&old.layout, &base.layout, &tree.layout),
            ..Variant::clone(old)
        };
        if tree.loops != self.tree.loops {
            variant.loops = (tree.loops != base.loops).then_some(tree.loops);
        }
        let reachable = variant.reachable_ids(base);
        variant.overrides.extend(orphans.into_iter().filter(|(id, _)| !reachable.contains(id)));
        variant.canonical().map_err(|fault| EditError::TooLarge(fault.message))
    }

    /// An override names a node by its id. So that a wrapper, or any other new node, replaces only the branch in whose
    /// place it stands, and not its parent's too, it trades ids with the base's node.
    fn traded_ids(&self, tree: &Tree, kept_ids: &HashSet<&String>) -> HashMap<String, String> {
        let inherited: HashSet<&String> = self.base.nodes().map(|node| &node.id).collect();
        let mut new_ids = HashMap::new();
        let mut waiting = Vec::from_iter(self.base.root.iter().zip(&tree.root));
        while let Some((base, node)) = waiting.pop() {
            if base.id != node.id {
                new_ids.insert(base.id.clone(), node.id.clone());
                new_ids.insert(node.id.clone(), base.id.clone());
                continue;
            }
            let children: HashSet<&String> = node.children.iter().map(|child| &child.id).collect();
            let is_in_its_place = |(old, new): (&Arc<Node>, &Arc<Node>)| {
                let is_stand_in = !inherited.contains(&new.id) && !children.contains(&old.id);
                old.id == new.id || (is_stand_in && !kept_ids.contains(&old.id))
            };
            let pairs = base.children.iter().zip(&node.children);
            if !self.variant.gives(&base.id, "children")
                && base.kind == node.kind
                && base.children.len() == node.children.len()
                && pairs.clone().all(is_in_its_place)
            {
                waiting.extend(pairs);
            }
        }
        new_ids
    }
}

impl Variant {
    fn settled(&self, index: usize, side: Side) -> Result<Self, EditError> {
        let mut variant = self.clone();
        if index < variant.conflicts.len()
            && let Some(change) = variant.conflicts.remove(index).field_change(side)
        {
            let unfit = |_| EditError::Unfit(crate::tree::field_words(&change.field));
            return with_field(&variant, &change.field, change.new_value)?
                .canonical()
                .map_err(unfit);
        }
        Ok(variant)
    }
}

fn updated<T: serde::Serialize>(old: &Fields, base: &T, wanted: &T) -> Fields {
    patch::updated(old, &patch::fields_of(base), &patch::fields_of(wanted), patch::ALL_BY_NAME)
}

/// Transitions and the layout follow their nodes.
fn change_ids(tree: &mut Tree, new_ids: &HashMap<String, String>) {
    if new_ids.is_empty() {
        return;
    }
    let new_id = |id: &String| new_ids.get(id).unwrap_or(id).clone();
    tree.change_nodes(|node| {
        let mut changed = Node { id: new_id(&node.id), ..node.clone() };
        for way in changed.transitions_mut() {
            way.to = new_id(&way.to);
        }
        (changed != *node).then_some(changed)
    });
    let layout = Arc::make_mut(&mut tree.layout);
    layout.offsets = layout.offsets.iter().map(|(id, offset)| (new_id(id), *offset)).collect();
    layout.folded = layout.folded.iter().map(new_id).collect();
}

fn has_same_ids(one: &[Arc<Node>], other: &[Arc<Node>]) -> bool {
    one.iter().map(|node| &node.id).eq(other.iter().map(|node| &node.id))
}

/// Whether fields alone can make the one node into the other.
fn has_same_shape(one: &Node, other: &Node) -> bool {
    one.kind == other.kind && has_same_ids(&one.children, &other.children)
}

struct Comparison<'a> {
    /// The overrides that had an effect before.
    old: &'a BTreeMap<String, Fields>,
    replaced: &'a HashSet<String>,
    overrides: BTreeMap<String, Fields>,
}

impl Comparison<'_> {
    /// Notes the overrides that make `wanted` of the base's branch, which has the same id.
    fn node(&mut self, base: &Arc<Node>, wanted: &Arc<Node>) {
        if Arc::ptr_eq(base, wanted) {
            return;
        }
        let mut old = self.old.get(&base.id).cloned().unwrap_or_default();
        let before = overrides::apply(&old, base);
        if overrides::gives(&old, "children") && before == **wanted {
            self.overrides.insert(base.id.clone(), old);
            return;
        }
        // A replacement that its shape did not call for was made on purpose, and stays one.
        let is_replaced = self.replaced.contains(&base.id)
            || !has_same_shape(base, wanted)
            || (overrides::replaces(&old) && has_same_shape(base, &before));
        if is_replaced {
            if base != wanted {
                self.overrides.insert(base.id.clone(), overrides::replacement(&old, base, wanted));
            }
            return;
        }
        if overrides::gives(&old, "children") {
            old.clear();
        }
        let mut own = Node::clone(wanted);
        let has_own_list =
            old.contains_key("services") && has_same_ids(&base.services, &before.services);
        if has_same_ids(&base.services, &wanted.services) && !has_own_list {
            own.services.clone_from(&base.services);
            self.list(&base.services, &wanted.services);
        }
        self.overrides.insert(base.id.clone(), overrides::updated(&old, base, &own));
        self.list(&base.children, &wanted.children);
    }

    fn list(&mut self, base: &[Arc<Node>], wanted: &[Arc<Node>]) {
        for (base, wanted) in base.iter().zip(wanted) {
            self.node(base, wanted);
        }
    }
}
