//! Search-as-you-type for a node, a file or a command.

use std::collections::HashMap;

use eframe::egui::{Pos2, Ui};

use super::Dialog;
use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::gestures::{self, TreeChange};
use crate::editor::pane::Pane;
use crate::editor::picker::{Picker, PickerItem};
use crate::editor::request::{Placement, Request};
use crate::editor::studio::Studio;
use crate::editor::theme::{colors, icon_of};
use crate::project::search::texts_of;
use crate::project::words::test_words;
use crate::tree::{Arity, Edit, Node};

pub struct NodePicker {
    placement: Placement,
    place: Pos2,
    picker: Picker,
}

impl NodePicker {
    pub fn new(placement: Placement, place: Pos2) -> Self {
        Self { placement, place, picker: Picker::default() }
    }
}

impl Dialog for NodePicker {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let Some(tree) = studio.tree().cloned() else { return true };
        let (prompt, mut choices) = match self.placement {
            Placement::ServiceOf(_) => {
                ("Type to find a script", controls::service_choices(studio, colors(ui)))
            }
            _ => ("Type to find a node", controls::node_choices(studio, colors(ui))),
        };
        let is_service = |node: &Node| {
            studio.workspace.checked.meta(&node.script).is_some_and(|meta| meta.service)
        };
        choices.retain(|choice| match &self.placement {
            Placement::At(_) | Placement::ServiceOf(_) => true,
            _ if is_service(&choice.value) => false,
            Placement::Replacing(_) => true,
            Placement::Round(_) => choice.value.kind.arity() != Arity::None,
            Placement::Instead(id) => {
                tree.node(id).is_some_and(|node| gestures::can_become(node, choice.value.kind))
            }
        });
        let Some(mut node): Option<Node> = self.picker.show(ui, prompt, choices) else {
            return false;
        };
        studio.fill_in_quest(&mut node);
        match &self.placement {
            Placement::At(spot) => {
                studio.request(Request::AddNodes(vec![node], Some(spot.clone())))
            }
            Placement::Round(id) => {
                if let Some(change) = gestures::wrap(&tree, id, node) {
                    studio.apply(change);
                }
            }
            Placement::Replacing(id) => {
                if let Some(change) = gestures::replace(&tree, id, node) {
                    studio.apply(change);
                }
            }
            Placement::ServiceOf(id) => {
                if let Some(owner) = tree.node(id) {
                    studio.apply(gestures::add_service(&tree, owner, node));
                }
            }
            Placement::Instead(id) => {
                let set = tree
                    .node(id)
                    .map(|old| Edit::Set { node: gestures::recast(old.clone(), node).into() });
                studio.apply(TreeChange::keeping_selection(set.into_iter().collect()));
            }
        }
        true
    }

    fn place(&self) -> Option<Pos2> {
        Some(self.place)
    }
}

/// Selects a node of the tree in view, and scrolls to it.
#[derive(Default)]
pub struct GoToNode(Picker);

impl Dialog for GoToNode {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let (Some(name), Some(tree)) = (&studio.trees.current, studio.tree()) else { return true };
        let mut named_above = HashMap::<&String, &String>::new();
        for node in tree.nodes() {
            let name = Some(&node.name).filter(|name| !name.is_empty());
            if let Some(name) = name.or(named_above.get(&node.id).copied()) {
                named_above.extend(node.children.iter().map(|child| (&child.id, name)));
            }
        }
        let choices = tree.nodes().map(|node| PickerItem {
            icon: (colors(ui).of_kind(node.kind), icon_of(node)),
            title: studio.title_of(node),
            aside: named_above
                .get(&node.id)
                .map_or(String::new(), |name| name.chars().take(18).collect()),
            help: node
                .guard()
                .map_or(node.note.clone(), |guard| format!("If {}", test_words(guard))),
            keywords: format!("\n{}", Vec::from_iter(texts_of(node)).join(" ")),
            synonyms: Vec::new(),
            value: &node.id,
        });
        let choices = choices.collect();
        let Some(id) = self.0.show(ui, "Type a node's name", choices) else { return false };
        studio.request(Request::reveal_node(name, id));
        true
    }
}

#[derive(Default)]
pub struct GoToFile(Picker);

impl Dialog for GoToFile {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let own = studio.workspace.saved.files.iter().filter(|(_, file)| file.path.is_some());
        let choices = own.map(|(file, _)| PickerItem {
            icon: (colors(ui).selection, Pane::showing(file.kind).icon()),
            title: file.name.clone(),
            aside: file.kind.word().to_owned(),
            help: String::new(),
            keywords: format!("{} {}", file.name, file.kind.word()),
            synonyms: Vec::new(),
            value: file,
        });
        let Some(file) = self.0.show(ui, "Type a file's name", choices.collect()) else {
            return false;
        };
        studio.request(Request::Open(file.clone()));
        true
    }
}

#[derive(Default)]
pub struct Commands(Picker);

impl Dialog for Commands {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let choice = |command: &Command| PickerItem {
            icon: (
                if studio.can(*command) { colors(ui).selection } else { colors(ui).edge },
                command.icon(),
            ),
            title: command.words().to_owned(),
            aside: command.keys(ui.ctx()),
            help: if studio.can(*command) {
                String::new()
            } else {
                "It has nothing to act on just now.".to_owned()
            },
            keywords: String::new(),
            synonyms: Vec::new(),
            value: *command,
        };
        let mut choices: Vec<_> = Command::ALL.iter().map(choice).collect();
        choices.sort_by_key(|choice| !choice.help.is_empty());
        let picked = self.0.show(ui, "Type to find a command", choices);
        let Some(command) = picked.filter(|command| studio.can(*command)) else { return false };
        studio.request(Request::Run(command));
        true
    }
}
