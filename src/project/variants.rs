//! Finds the base of each variant, and keeps the trees that they come to.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Content, Project};
use crate::tree::{FileId, FileKind, Hints, Origin, ResolvedVariant, Tree, Variant, limits};

/// By name: what each variant comes to, or why it comes to nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variants(BTreeMap<String, Result<Arc<ResolvedVariant>, String>>);

/// Every tree file by name, with none for one that cannot be read.
pub type TreeFiles<'a> = BTreeMap<&'a str, Option<&'a Content>>;

/// A variant and the variants above it, nearest first, and the tree at the top.
type Lineage<'a> = (Vec<(&'a str, &'a Arc<Variant>)>, &'a Arc<Tree>);

fn lineage<'a>(
    files: &TreeFiles<'a>,
    mut name: &'a str,
    hints: &Hints,
) -> Result<Lineage<'a>, String> {
    let mut chain: Vec<(&str, _)> = Vec::new();
    loop {
        if let Some(start) = chain.iter().position(|(other, _)| *other == name) {
            let cycle = Vec::from_iter(chain[start..].iter().map(|(name, _)| *name)).join(" → ");
            return Err(format!(
                "a variant cannot extend itself, but there is a cycle: {cycle} → {name}"
            ));
        }
        match files.get(name) {
            Some(Some(Content::Tree(tree))) => return Ok((chain, tree)),
            Some(Some(Content::Variant(_))) if chain.len() == limits::VARIANT_DEPTH => {
                return Err(format!(
                    "variants extend each other past the limit of {} levels",
                    limits::VARIANT_DEPTH
                ));
            }
            Some(Some(Content::Variant(variant))) => {
                chain.push((name, variant));
                name = &variant.extends;
            }
            Some(_) => return Err(format!("its base \"{name}\" cannot be read")),
            None => {
                let hint = hints.near(name, files.keys());
                return Err(format!("there is no tree \"{name}\" to extend{hint}"));
            }
        }
    }
}

impl Variants {
    /// The variants among `files`. One whose file and base are still those that `self` has is not worked out again.
    pub fn updated(&self, files: &TreeFiles) -> Self {
        let mut found = Self::default();
        let hints = Hints::default();
        for (name, content) in files {
            if matches!(content, Some(Content::Variant(_))) {
                let resolved =
                    lineage(files, name, &hints).and_then(|lineage| found.add(lineage, self));
                if let Err(cause) = resolved {
                    found.0.insert((*name).to_owned(), Err(cause));
                }
            }
        }
        found
    }

    fn add(&mut self, (chain, top): Lineage, earlier: &Self) -> Result<(), String> {
        let mut base = top.clone();
        for (name, variant) in chain.into_iter().rev() {
            let is_current = |known: &&Arc<ResolvedVariant>| {
                Arc::ptr_eq(&known.variant, variant) && Arc::ptr_eq(&known.base, &base)
            };
            let resolve = || match earlier.get(name).filter(is_current) {
                Some(known) => Ok(known.clone()),
                None => ResolvedVariant::new(variant.clone(), base.clone()).map(Arc::new),
            };
            base = self.0.entry(name.to_owned()).or_insert_with(resolve).clone()?.tree.clone();
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Arc<ResolvedVariant>> {
        self.0.get(name)?.as_ref().ok()
    }

    /// Why the variant comes to nothing, if it does.
    pub fn fault(&self, name: &str) -> Option<&String> {
        self.0.get(name)?.as_ref().err()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Result<Arc<ResolvedVariant>, String>)> {
        self.0.iter()
    }

    /// This variant and each above it, nearest first. It is empty for any other tree.
    pub fn lineage<'a>(
        &'a self,
        name: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a Arc<ResolvedVariant>)> {
        let step = |name: &'a str| Some((name, self.get(name)?));
        std::iter::successors(step(name), move |(_, last)| step(&last.variant.extends))
    }

    /// The variants of this tree, and theirs in turn.
    pub fn below<'a>(
        &'a self,
        base: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a Arc<ResolvedVariant>)> {
        let is_below =
            move |name: &&String| self.lineage(name).any(|(_, one)| one.variant.extends == base);
        self.0.keys().filter(is_below).filter_map(|name| Some((name.as_str(), self.get(name)?)))
    }

    /// The ids of this tree's nodes whose fields a variant below it overrides.
    pub fn overridden_ids<'a>(&'a self, base: &'a str) -> HashSet<&'a String> {
        let mut ids = HashSet::new();
        for (_, resolved) in self.below(base) {
            let own = resolved.variant.overrides.keys();
            ids.extend(own.filter(|id| resolved.origin(id) == Origin::Overridden));
        }
        ids
    }

    /// The nearest tree, from this one upwards, whose file gives the node or any of its fields.
    pub fn author_of<'a>(&'a self, tree: &'a str, id: &str) -> &'a str {
        let inherits =
            self.lineage(tree).take_while(|(_, one)| one.origin(id) == Origin::Inherited);
        inherits.last().map_or(tree, |(_, one)| &one.variant.extends)
    }
}

impl Project {
    pub fn tree_files(&self) -> TreeFiles<'_> {
        let trees = self.files.iter().filter(|(id, _)| id.kind == FileKind::Tree);
        trees.map(|(id, file)| (id.name.as_str(), file.content.as_ref().ok())).collect()
    }

    /// As [`tree`](Self::tree), for a file of any kind.
    pub fn tree_in(&self, file: &FileId) -> Option<&Arc<Tree>> {
        self.tree(&file.name).filter(|_| file.kind == FileKind::Tree)
    }

    /// What the file holds, if it is a variant.
    pub fn variant(&self, name: &str) -> Option<&Arc<Variant>> {
        match self.content(&FileId::tree(name))? {
            Content::Variant(variant) => Some(variant),
            _ => None,
        }
    }

    /// The same project with each variant written out in full, so that no change to a base reaches it.
    pub fn written_out(mut self) -> Self {
        for (name, resolved) in std::mem::take(&mut self.variants).0 {
            if let (Some(file), Ok(resolved)) = (self.files.get_mut(&FileId::tree(name)), resolved)
            {
                file.content = Ok(Content::Tree(resolved.tree.clone()));
            }
        }
        self
    }

    /// A variant whose base is to be deleted, with all that the base gave it. It extends the base's own base, if there
    /// is one, and is otherwise written out in full.
    pub fn without_base(&self, variant: &Arc<Variant>) -> Option<Content> {
        let base = self.tree(&variant.extends)?;
        let tree = ResolvedVariant::new(variant.clone(), base.clone()).ok()?.tree;
        let Some(middle) = self.variants.get(&variant.extends) else {
            return Some(Content::Tree(tree));
        };
        let Variant { conflicts, unknown, .. } = Variant::clone(variant);
        let rebased = Variant { conflicts, unknown, ..middle.variant_for(&tree).ok()? };
        Some(Content::Variant(rebased.into()))
    }
}
