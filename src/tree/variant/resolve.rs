//! Lays a variant over its base.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Variant, overrides, patch, with_services};
use crate::tree::{Json, Node, Tree};

/// Where a node of a variant comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Inherited,
    /// It is the base's, with some fields of the variant's.
    Overridden,
    /// It takes the place of the base's node and its branch.
    Replacement,
    /// It stands below a replacement, or in a draft.
    Own,
}

/// A variant, its base, and the tree that they come to.
#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedVariant {
    pub variant: Arc<Variant>,
    pub base: Arc<Tree>,
    pub tree: Arc<Tree>,
    /// The ids of the overrides that have no effect, since the base lacks their nodes or those stand in a replaced branch.
    pub orphans: Vec<String>,
    /// The ids that nodes of the variant's own have, and others too. In `tree`, each of these has been lengthened.
    pub clashes: Vec<String>,
    origins: HashMap<String, Origin>,
}

struct Resolver<'a> {
    variant: &'a Variant,
    taken: HashSet<String>,
    clashes: Vec<String>,
    origins: HashMap<String, Origin>,
}

impl Variant {
    /// The ids of the base's nodes and services that do not stand inside a replaced branch.
    pub(super) fn reachable_ids(&self, base: &Tree) -> HashSet<String> {
        let mut ids = HashSet::new();
        let mut waiting = Vec::from_iter(&base.root);
        while let Some(node) = waiting.pop() {
            ids.insert(node.id.clone());
            for (word, list) in [("children", &node.children), ("services", &node.services)] {
                if !self.gives(&node.id, word) {
                    waiting.extend(list);
                }
            }
        }
        ids
    }

    /// Whether the `children`, or the `services`, of the base's node are the variant's own.
    pub(super) fn gives(&self, id: &str, list: &str) -> bool {
        self.overrides.get(id).is_some_and(|fields| overrides::gives(fields, list))
    }
}

impl ResolvedVariant {
    /// It fails only past a limit.
    pub fn new(variant: Arc<Variant>, base: Arc<Tree>) -> Result<Self, String> {
        let taken = variant.reachable_ids(&base);
        let orphans = variant.overrides.keys().filter(|id| !taken.contains(*id)).cloned().collect();
        let mut resolver =
            Resolver { variant: &variant, taken, clashes: Vec::new(), origins: HashMap::new() };
        let root = base.root.as_ref().map(|root| resolver.branch(root));
        let mut drafts = variant.drafts.clone();
        resolver.adopt(&mut drafts);
        let tree = Tree {
            note: variant.note.clone(),
            loops: variant.loops.unwrap_or(base.loops),
            blackboard: patch::applied(&base.blackboard, &variant.blackboard)
                .map_err(|fault| fault.message)?,
            args: patch::applied(&base.args, &variant.args).map_err(|fault| fault.message)?,
            conflicts: variant.conflicts.clone(),
            unknown: variant.unknown.clone(),
            root,
            drafts,
            layout: patch::applied(&base.layout, &variant.layout).map_err(|fault| fault.message)?,
        };
        if let Some(excess) = tree.excess() {
            return Err(excess);
        }
        let Resolver { clashes, origins, .. } = resolver;
        Ok(Self { variant, base, tree: tree.into(), orphans, clashes, origins })
    }

    /// For a node or a service of its tree.
    pub fn origin(&self, id: &str) -> Origin {
        self.origins.get(id).copied().unwrap_or_default()
    }

    /// The base's node or service of this id.
    pub fn in_base(&self, id: &str) -> Option<&Node> {
        self.base.root.iter().flat_map(|root| with_services(root)).find(|node| node.id == id)
    }

    /// What the base has for the value that `path` leads to in the variant's file, which is null if it has nothing.
    /// None if the variant does not override just that value.
    pub fn overridden_value(&self, path: &[&str]) -> Option<Json> {
        let Self { variant, base, .. } = self;
        let (own, inherited, rest) = match path {
            ["loop"] => return variant.loops.map(|_| base.loops.into()),
            ["args", rest @ ..] => (&variant.args, patch::fields_of(&base.args), rest),
            ["blackboard", rest @ ..] => {
                (&variant.blackboard, patch::fields_of(&base.blackboard), rest)
            }
            ["overrides", id, rest @ ..] if self.origin(id) == Origin::Overridden => {
                let own = &variant.overrides[*id];
                patch::value_at(own, rest)?;
                (own, overrides::own_fields(self.in_base(id)?), rest)
            }
            _ => return None,
        };
        patch::value_at(own, rest)?;
        Some(patch::value_at(&inherited, rest).cloned().unwrap_or_default())
    }

    /// For each of the `orphans`, why it has no effect.
    pub fn orphan_words(&self) -> impl Iterator<Item = (&String, String)> {
        let nodes = self.base.root.iter().flat_map(|root| with_services(root));
        let hidden: HashMap<&String, &Node> =
            nodes.take_while(|_| !self.orphans.is_empty()).map(|node| (&node.id, node)).collect();
        self.orphans.iter().map(move |id| {
            let cause = match hidden.get(id) {
                Some(node) => format!("{} stands inside a branch that is replaced", node.mention()),
                None => format!("its base \"{}\" has no node of that id", self.variant.extends),
            };
            (id, format!("the override of \"{id}\" has no effect, since {cause}"))
        })
    }
}

impl Resolver<'_> {
    /// A branch in which nothing is overridden stays shared with the base.
    fn branch(&mut self, base: &Arc<Node>) -> Arc<Node> {
        let mut node = base.clone();
        if let Some(fields) = self.variant.overrides.get(&base.id) {
            let origin =
                if overrides::replaces(fields) { Origin::Replacement } else { Origin::Overridden };
            self.origins.insert(base.id.clone(), origin);
            node = overrides::apply(fields, base).into();
        }
        if let Some(children) = self.list(&base.id, "children", &node.children) {
            Arc::make_mut(&mut node).children = children;
        }
        if let Some(services) = self.list(&base.id, "services", &node.services) {
            Arc::make_mut(&mut node).services =
                services.iter().map(overrides::as_service).collect();
        }
        node
    }

    /// A node's children or services in the variant. None if they are the base's, unchanged.
    fn list(&mut self, id: &str, word: &str, list: &[Arc<Node>]) -> Option<Vec<Arc<Node>>> {
        if self.variant.gives(id, word) {
            let mut own = list.to_vec();
            self.adopt(&mut own);
            return Some(own);
        }
        let resolved = Vec::from_iter(list.iter().map(|node| self.branch(node)));
        resolved.iter().zip(list).any(|(new, old)| !Arc::ptr_eq(new, old)).then_some(resolved)
    }

    /// Notes these branches as the variant's own, and keeps their ids apart from all others.
    fn adopt(&mut self, nodes: &mut [Arc<Node>]) {
        for node in nodes.iter_mut().map(Arc::make_mut) {
            if self.taken.contains(&node.id) {
                self.clashes.push(node.id.clone());
                node.id = format!("{}_{}", node.id, self.clashes.len());
            }
            while !self.taken.insert(node.id.clone()) {
                node.id.push('_');
            }
            self.origins.insert(node.id.clone(), Origin::Own);
            self.adopt(&mut node.services);
            self.adopt(&mut node.children);
        }
    }
}
