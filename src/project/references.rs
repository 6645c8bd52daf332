//! Where files name each other, and how those names are changed.

use std::sync::Arc;

use super::{Content, Project};
use crate::analysis::write::quote;
use crate::analysis::{Context, LuaText, Occurrence, Requires};
use crate::tree::{FileId, FileKind, Node, Tree};

impl Project {
    /// `content` with each reference to `from` naming `to` instead; none if it has no such
    /// reference. With no `to` the references are cleared, except those in Lua and Yarn, and a variant of `from` takes over
    /// all that it had from there.
    pub fn retarget(&self, content: &Content, from: &FileId, to: Option<&str>) -> Option<Content> {
        let new = match content {
            Content::Tree(tree) => {
                Content::Tree(self.retarget_tree(Tree::clone(tree), from, to).into())
            }
            Content::Variant(variant)
                if to.is_none() && FileId::tree(&variant.extends) == *from =>
            {
                let freed = self.without_base(variant)?;
                self.retarget(&freed, from, to).unwrap_or(freed)
            }
            Content::Variant(variant) => {
                let mut variant =
                    variant.with_parts(self.retarget_tree(variant.parts(None), from, to));
                if from.kind == FileKind::Tree {
                    rename(&mut variant.extends, from, to);
                }
                Content::Variant(variant.into())
            }
            // A playtest is a script that can also name a scene.
            Content::Script(source) => {
                Content::Script(self.retarget_lua(LuaText::Playtest(source), from, to?).into())
            }
            Content::Scene(scene) => {
                let mut scene = Arc::unwrap_or_clone(scene.clone());
                let agents = scene.agents.iter_mut().chain(&mut scene.templates);
                for agent in agents.filter(|_| from.kind == FileKind::Tree) {
                    agent.trees.retain_mut(|tree| !rename(tree, from, to) || to.is_some());
                    rename(&mut agent.stand_in, from, to);
                }
                for tree in scene.rules.iter_mut().filter_map(|rule| rule.succeeds.as_mut()) {
                    _ = from.kind == FileKind::Tree && rename(tree, from, to);
                }
                match from.kind {
                    FileKind::Script => _ = rename(&mut scene.host, from, to),
                    FileKind::Map => _ = rename(&mut scene.map.file, from, to),
                    _ => {}
                }
                Content::Scene(scene.into())
            }
            Content::Start(save) => super::starts::retarget(save, from, to?),
            // A file that takes a deleted one's place has its own texts.
            Content::Language(sheet) if !self.files.contains_key(&FileId::new(from.kind, to?)) => {
                Content::Language(sheet.with_file_renamed(from, to?).into())
            }
            Content::Dialogue(own) => Content::Dialogue(self.retarget_yarn(own, from, to?).into()),
            Content::Map | Content::Language(_) => return None,
        };
        (new != *content).then_some(new)
    }

    /// Whether the node runs the file, or requires it in an expression.
    pub fn node_names(&self, node: &Node, file: &FileId) -> bool {
        match file.kind {
            FileKind::Tree => node.tree == file.name,
            FileKind::Script => {
                node.script == file.name
                    || node.expressions().iter().any(|(_, text)| {
                        !self.references_in(LuaText::Expression(text), file).is_empty()
                    })
            }
            _ => false,
        }
    }

    fn retarget_tree(&self, mut tree: Tree, from: &FileId, to: Option<&str>) -> Tree {
        tree.change_nodes(|node| {
            self.node_names(node, from).then(|| self.retarget_node(node.clone(), from, to))
        });
        tree
    }

    fn retarget_node(&self, mut node: Node, from: &FileId, to: Option<&str>) -> Node {
        rename(
            if from.kind == FileKind::Tree { &mut node.tree } else { &mut node.script },
            from,
            to,
        );
        if let Some(to) = to {
            for text in node.expressions_mut() {
                *text = self.retarget_lua(LuaText::Expression(text), from, to);
            }
        }
        node
    }

    /// The strings that name the file.
    pub fn references_in(&self, lua: LuaText, file: &FileId) -> Vec<Occurrence> {
        let names_it = |name: &Occurrence| match name.context {
            Context::Module => self.module(&name.text) == *file,
            Context::Argument(parameter) => match parameter.names {
                Some("scenes") => FileId::scene(&name.text) == *file,
                Some("starts") => FileId::start(&name.text) == *file,
                _ => false,
            },
            _ => false,
        };
        let may_name_it = match file.kind {
            FileKind::Script => lua.requires() != Requires::default(),
            kind => matches!(kind, FileKind::Scene | FileKind::Start),
        };
        if may_name_it {
            lua.occurrences().into_iter().filter(names_it).collect()
        } else {
            Vec::new()
        }
    }

    fn retarget_lua(&self, lua: LuaText, from: &FileId, to: &str) -> String {
        let mut text = lua.as_str().to_owned();
        for name in self.references_in(lua, from).into_iter().rev() {
            text.replace_range(name.span, &quote(to));
        }
        text
    }
}

/// True if `name` was that of `from`.
fn rename(name: &mut String, from: &FileId, to: Option<&str>) -> bool {
    let named = *name == from.name;
    if named {
        to.unwrap_or_default().clone_into(name);
    }
    named
}
