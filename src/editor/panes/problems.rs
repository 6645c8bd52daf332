//! What `pleach check` would say of the project as it is being edited.

use eframe::egui::{self, Ui};

use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::widgets::{hint, problem_line};
use crate::tree::Problem;

/// More than anyone reads; drawing thousands would slow every frame.
const MOST_SHOWN: usize = 200;

/// With its node as the card names it.
fn words_of(studio: &Studio, problem: &Problem) -> String {
    let tree = studio.workspace.tree(&problem.file.name);
    let mut problem = problem.clone();
    if let Some((id, mention)) = &mut problem.node
        && let Some(node) = tree.and_then(|tree| tree.node(id))
    {
        *mention = format!("node \"{}\"", studio.title_of(node));
    }
    problem.to_string()
}

pub fn show(ui: &mut Ui, studio: &Studio) {
    let checked = studio.workspace.checked.clone();
    if checked.problems.is_empty() {
        return hint(ui, "No problems. They show here as you edit.");
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for problem in checked
            .errors()
            .chain(checked.problems.iter().filter(|problem| !problem.is_error()))
            .take(MOST_SHOWN)
        {
            if problem_line(ui, problem.severity, &words_of(studio, problem))
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .clicked()
            {
                studio.request(Request::reveal(
                    &problem.file,
                    problem.line,
                    problem.node.as_ref().map(|(id, _)| id.as_str()),
                ));
            }
        }
        if checked.problems.len() > MOST_SHOWN {
            hint(ui, &format!("…and {} more.", checked.problems.len() - MOST_SHOWN));
        }
    });
}
