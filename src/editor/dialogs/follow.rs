//! After a place, a route or an agent is renamed: should the nodes that name it follow?

use eframe::egui::Ui;

use super::{Dialog, buttons};
use crate::editor::studio::Studio;
use crate::project::Content;
use crate::project::scene::Thing;
use crate::tree::{FileId, FileKind, Node, Tree, Type, Value};

pub struct FollowName {
    old: String,
    new: String,
    trees: Vec<(FileId, Tree)>,
}

impl FollowName {
    /// None unless some tree of the scene in view has the old name as a parameter or an argument.
    pub fn new(studio: &Studio, thing: &Thing, old: String, new: String) -> Option<Self> {
        let own = match thing {
            Thing::Agent(_) | Thing::Template(_) => Type::Agent,
            Thing::Route(_) => Type::Route,
            Thing::Usable(_) => Type::Thing,
            Thing::Item(_) => Type::Item,
            Thing::Waypoint(_) => return None,
            _ => Type::Place,
        };
        let (project, checked, named) =
            (studio.workspace.edited(), &studio.workspace.checked, Value::plain(&*old));
        let fits = |of: &Type| *of == own || (*of == Type::Target && own != Type::Route);
        let follow = |node: &Node| {
            let mut changed = node.clone();
            let params = changed.params.iter_mut().filter(|(name, _)| {
                checked
                    .meta(&node.script)
                    .and_then(|meta| meta.param(name))
                    .is_some_and(|param| fits(&param.of))
            });
            let args = changed.args.iter_mut().filter(|(name, _)| {
                project
                    .tree(&node.tree)
                    .and_then(|tree| tree.args.get(*name))
                    .is_some_and(|arg| fits(&arg.of))
            });
            let count = params
                .chain(args)
                .filter(|(_, value)| **value == named)
                .map(|(_, value)| *value = Value::plain(&*new))
                .count();
            (count > 0).then_some(changed)
        };
        let files = project
            .uses(studio.player.scene.iter().map(FileId::scene))
            .0
            .into_iter()
            .filter(|file| file.kind == FileKind::Tree);
        let change = |file: FileId| {
            let before = project.tree(&file.name)?;
            let mut tree = Tree::clone(before);
            tree.change_nodes(follow);
            (tree != **before).then_some((file, tree))
        };
        let trees: Vec<_> = files.filter_map(change).collect();
        (!trees.is_empty()).then_some(Self { old, new, trees })
    }
}

impl Dialog for FollowName {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading(format!("Use {} in the trees too?", self.new));
        let names: Vec<&str> =
            self.trees.iter().map(|(file, _)| file.name.as_str()).take(12).collect();
        ui.label(format!(
            "Nodes still name {} in: {}. Other scenes may run these trees too.",
            self.old,
            names.join(", ")
        ));
        let pressed = buttons(ui, "", &["Change them", "Leave them"]);
        for (file, tree) in
            self.trees.drain(..if pressed == Some("Change them") { self.trees.len() } else { 0 })
        {
            studio
                .workspace
                .change(&file, |document| document.edit(Content::Tree(tree.into()), None, None));
        }
        pressed.is_some()
    }
}
