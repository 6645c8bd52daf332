//! The fields of whatever is selected: a node, the tree itself, or a part of the scene.

mod inputs;
mod node;
mod overrides;
mod role;
mod scene;
mod services;
mod tree;

use eframe::egui::{self, Ui};

use crate::editor::studio::Studio;
use crate::editor::widgets::{hint, problem_line};
use crate::tree::{FileId, FileKind, Problem, Severity};

#[derive(Default)]
pub struct Inspector {
    /// The name of the selected node, or the text of the comment, is to get the keyboard.
    renames: bool,
}

impl Inspector {
    pub fn start_renaming(&mut self) {
        self.renames = true;
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, inspector: &mut Inspector) {
    let renames = std::mem::take(&mut inspector.renames);
    let shows_scene = studio.active == FileKind::Scene && studio.edits_scene;
    let tree = studio.tree().cloned();
    let selected = studio.node().cloned();
    let file = if shows_scene {
        studio.active_file()
    } else {
        studio.trees.current.as_ref().map(FileId::tree)
    };
    let subject = file.as_ref().and_then(|file| studio.workspace.selection(file).last().cloned());

    // A scroll bar that floats over the rows would take the clicks of the buttons at their ends.
    let scroll = &mut ui.spacing_mut().scroll;
    scroll.floating_allocated_width = scroll.bar_width;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.push_id((&file, &subject), |ui| match (tree, &selected, &subject) {
            _ if shows_scene => scene::show(ui, studio),
            (Some(tree), Some(node), _) => node::show(ui, studio, &tree, node, renames),
            (Some(tree), _, Some(id)) if tree.layout.comments.contains_key(id) => {
                tree::comment(ui, studio, &tree, id, renames)
            }
            (Some(tree), ..) => tree::show(ui, studio, &tree),
            (None, ..) => hint(ui, "Select a node to see its fields."),
        });

        // Below the fields, so that none jumps while it is being typed in.
        ui.add_space(6.0);
        let is_shown = |id: Option<&String>| match selected.as_ref().filter(|_| !shows_scene) {
            Some(node) => node.with_services().any(|part| Some(&part.id) == id),
            None => id.is_none(),
        };
        let is_own = |problem: &&Problem| {
            Some(&problem.file) == file.as_ref()
                && is_shown(problem.node.as_ref().map(|(id, _)| id))
        };
        for problem in studio.workspace.checked.with_inherited().filter(is_own).take(6) {
            problem_line(ui, problem.severity, &problem.message);
        }
        for error in studio.player.errors.iter().filter_map(|entry| entry.error.as_ref()) {
            let node = error
                .node
                .as_ref()
                .filter(|node| is_shown(Some(&node.id)) && Some(FileId::tree(&node.tree)) == file);
            if node.is_some() {
                problem_line(ui, Severity::Error, &format!("In this run: {}", error.message));
            }
        }
    });
}
