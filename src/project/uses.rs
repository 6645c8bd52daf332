//! Which files a tree or a scene depends on, and the bundle that holds just those.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Content, Project, outline_name, title_of_outline};
use crate::Bundle;
use crate::analysis::{LuaText, Required};
use crate::runtime::verify::subtree_of;
use crate::tree::{FileId, FileKind, Problem, composed};

/// Files, with everything that they use. Some may be missing or unreadable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Uses(pub BTreeSet<FileId>);

impl Uses {
    fn gather(
        roots: impl IntoIterator<Item = FileId>,
        direct: impl Fn(&FileId) -> Vec<FileId>,
    ) -> Self {
        let mut found = BTreeSet::new();
        let mut waiting = Vec::from_iter(roots);
        while let Some(file) = waiting.pop() {
            if !found.contains(&file) {
                waiting.extend(direct(&file));
                found.insert(file);
            }
        }
        Self(found)
    }
}

impl Project {
    pub fn uses(&self, roots: impl IntoIterator<Item = FileId>) -> Uses {
        Uses::gather(roots, |file| self.direct_uses(file))
    }

    /// Without the modules that only a scene's rules and measures require, since a game gets neither.
    pub fn uses_in_game(&self, roots: impl IntoIterator<Item = FileId>) -> Uses {
        Uses::gather(roots, |file| self.direct_uses_in_game(file))
    }

    /// Without the trees, scripts, scenes and playtests that are not among `uses`, so that a check passes them by.
    pub fn narrowed_to(&self, uses: &Uses) -> Self {
        let trees = uses.0.iter().filter(|file| file.kind == FileKind::Tree);
        let lineages = trees.flat_map(|tree| self.variants.lineage(&tree.name));
        let bases =
            BTreeSet::from_iter(lineages.map(|(_, one)| FileId::tree(&one.variant.extends)));
        let is_needed = |file: &FileId| match file.kind {
            FileKind::Tree | FileKind::Script | FileKind::Scene | FileKind::Playtest => {
                uses.0.contains(file) || bases.contains(file)
            }
            _ => true,
        };
        let files = self.files.iter().filter(|(id, file)| is_needed(id) || file.path.is_none());
        let mut narrow = Self {
            root: self.root.clone(),
            files: files.map(|(id, file)| (id.clone(), file.clone())).collect(),
            dialogue: self.dialogue.clone(),
            ..Self::default()
        };
        narrow.variants = self.variants.updated(&narrow.tree_files());
        narrow
    }

    /// The name of the tree, and those of all its subtrees.
    pub fn with_subtrees(&self, tree: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut waiting = vec![tree];
        while let Some(name) = waiting.pop() {
            if let Some(tree) = self.tree(name).filter(|_| found.insert(name.to_owned())) {
                waiting.extend(tree.live_nodes().filter_map(subtree_of));
            }
        }
        found
    }

    pub fn direct_uses(&self, file: &FileId) -> Vec<FileId> {
        let mut found = self.direct_uses_in_game(file);
        if let Some(Content::Scene(scene)) = self.content(file) {
            found.extend(
                scene.expressions().flat_map(|text| self.modules_of(LuaText::Expression(text))),
            );
        }
        found
    }

    fn direct_uses_in_game(&self, file: &FileId) -> Vec<FileId> {
        let mut found = Vec::new();
        match self.content(file) {
            // A variant runs as it is written out, so its base is not among what it uses.
            _ if let Some(tree) = self.tree_in(file) => {
                found = self.uses_of_outline(&file.name);
                for node in tree.live_nodes() {
                    found.extend(self.outlines_of(node));
                    found.extend(subtree_of(node).map(FileId::tree));
                    found.extend((!node.script.is_empty()).then(|| FileId::script(&node.script)));
                    found.extend(
                        node.expressions()
                            .iter()
                            .flat_map(|(_, text)| self.modules_of(LuaText::Expression(text))),
                    );
                }
            }
            Some(Content::Script(source)) => found = self.modules_of(LuaText::Script(source)),
            Some(Content::Scene(scene)) => {
                found = scene.files();
                found.extend(scene.conversations().into_values().map(outline_name));
            }
            _ => {}
        }
        found
    }

    /// The script that `require(name)` loads.
    pub fn module(&self, name: &str) -> FileId {
        let exact = FileId::script(name);
        if self.files.contains_key(&exact) { exact } else { FileId::script(name.replace('.', "/")) }
    }

    /// Where nothing bounds a computed name, these are all the scripts.
    pub fn modules_of(&self, lua: LuaText) -> Vec<FileId> {
        let requires = lua.requires();
        if requires.unbounded().is_some() {
            return self.names(FileKind::Script).map(FileId::script).collect();
        }
        let mut found = Vec::from_iter(requires.names().map(|(name, _)| self.module(name)));
        for (required, _) in &requires.calls {
            match required {
                Required::Optional(name) => {
                    found.extend(
                        Some(self.module(name)).filter(|file| self.files.contains_key(file)),
                    );
                }
                Required::Beginning(beginning) => {
                    let beginnings = [composed(beginning), composed(&beginning.replace('.', "/"))];
                    let fits = |name: &&str| beginnings.iter().any(|start| name.starts_with(start));
                    found.extend(self.names(FileKind::Script).filter(fits).map(FileId::script));
                }
                Required::Name(_) | Required::Anything => {}
            }
        }
        found
    }

    /// A problem for each `require` in this file that may load any script. The preview can run it,
    /// but an export would have to give players every script of the project.
    pub fn unbounded_requires(&self, file: &FileId) -> Vec<Problem> {
        const CAUSE: &str = "this require may load any script, so no export can tell which the game needs; \
             begin its name with a fixed folder, as in require(\"loot/\" .. kind)";
        let mut problems = Vec::new();
        match self.content(file) {
            Some(Content::Script(source)) if file.kind == FileKind::Script => {
                if let Some(line) = unbounded_line(LuaText::Script(source)) {
                    let message = format!(
                        "{CAUSE}, or list the scripts in meta: requires = {{ \"loot/wolf\", \"loot/bear\" }}"
                    );
                    problems.push(Problem::error(file, message).at_line(line));
                }
            }
            Some(Content::Tree(_) | Content::Variant(_)) => {
                for node in self.tree(&file.name).into_iter().flat_map(|tree| tree.live_nodes()) {
                    let is_unbounded =
                        |(_, text): &(_, &str)| unbounded_line(LuaText::Expression(text)).is_some();
                    if node.expressions().iter().any(is_unbounded) {
                        let message =
                            format!("{CAUSE}, or move it into a script that has meta.requires");
                        problems.push(Problem::error(file, message).at_node(node));
                    }
                }
            }
            _ => {}
        }
        for problem in &mut problems {
            problem.path = self.shown_path(file);
        }
        problems
    }

    /// Those of the files that are readable trees and scripts, without what only the editor needs.
    pub fn bundle(&self, uses: &Uses) -> Bundle {
        let mut bundle = Bundle::default();
        for file in &uses.0 {
            match self.content(file) {
                _ if title_of_outline(file).is_some() => {}
                _ if let Some(tree) = self.tree_in(file) => {
                    bundle.trees.insert(file.name.clone(), Arc::new(tree.stripped()));
                }
                Some(Content::Script(source)) => {
                    bundle.scripts.insert(file.name.clone(), source.clone());
                }
                _ => {}
            }
        }
        self.add_dialogue(&mut bundle, uses);
        let scenes = self.names(FileKind::Scene).filter_map(|name| self.scene(name));
        super::accents::in_bundle(&mut bundle, scenes.map(Arc::as_ref));
        self.add_texts(&mut bundle);
        bundle
    }

    /// Gives the bundle the tables for the texts of its trees and its conversations.
    pub fn add_texts(&self, bundle: &mut Bundle) {
        bundle.texts = Arc::new(self.text_tables(bundle));
        super::dialogue::add_plurals(bundle);
    }
}

/// None for Lua that does not compile, whose own error says more.
fn unbounded_line(lua: LuaText) -> Option<u32> {
    lua.requires().unbounded().filter(|_| lua.facts().is_parsed)
}
