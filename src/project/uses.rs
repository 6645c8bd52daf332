//! Which files a tree or a scene depends on, and the bundle that holds just those.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Content, Project, lua};
use crate::Bundle;
use crate::runtime::verify::subtree_of;
use crate::tree::{FileId, FileKind};

/// Files, with everything that they use. Some may be missing or unreadable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Uses(pub BTreeSet<FileId>);

impl Project {
    pub fn uses(&self, roots: impl IntoIterator<Item = FileId>) -> Uses {
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(file) = waiting.pop() {
            if !found.contains(&file) {
                waiting.extend(self.direct_uses(&file));
                found.insert(file);
            }
        }
        Uses(found)
    }

    pub fn direct_uses(&self, file: &FileId) -> Vec<FileId> {
        let mut found = Vec::new();
        match self.content(file) {
            Some(Content::Tree(tree)) => {
                for node in tree.live_nodes() {
                    found.extend(subtree_of(node).map(FileId::tree));
                    found.extend((!node.script.is_empty()).then(|| FileId::script(&node.script)));
                    found.extend(
                        node.expressions().iter().flat_map(|(_, text)| self.modules_of(text)),
                    );
                }
            }
            Some(Content::Script(source)) => found = self.modules_of(source),
            Some(Content::Scene(scene)) => found = scene.files(),
            Some(Content::Map | Content::Language(_)) | None => {}
        }
        found
    }

    /// The script that `require(name)` loads.
    pub fn module(&self, name: &str) -> FileId {
        let exact = FileId::script(name);
        if self.files.contains_key(&exact) { exact } else { FileId::script(name.replace('.', "/")) }
    }

    fn modules_of(&self, source: &str) -> Vec<FileId> {
        if !source.contains("require") {
            return Vec::new();
        }
        let facts = lua::facts(source);
        if facts.requires_anything {
            return self.names(FileKind::Script).map(FileId::script).collect();
        }
        facts.requires.iter().map(|(name, _)| self.module(name)).collect()
    }

    /// Those of the files that are readable trees and scripts, without what only the editor needs.
    pub fn bundle(&self, uses: &Uses) -> Bundle {
        let mut bundle = Bundle::default();
        for file in &uses.0 {
            match self.content(file) {
                Some(Content::Tree(tree)) => {
                    drop(bundle.trees.insert(file.name.clone(), Arc::new(tree.stripped())))
                }
                Some(Content::Script(source)) => {
                    drop(bundle.scripts.insert(file.name.clone(), source.clone()))
                }
                _ => {}
            }
        }
        bundle
    }
}
