//! Hovering, clicking and double-clicking.

use super::CanvasPointer;
use super::hit::CanvasHit;
use crate::editor::command::Command;
use crate::editor::request::Request;

/// The id of the comment that the pointer is over.
fn comment(CanvasPointer { view, at, .. }: &CanvasPointer) -> Option<String> {
    match view.hit(*at, &(0..0)) {
        CanvasHit::Note(index) => Some(view.sheet.notes[index].id.clone()),
        _ => None,
    }
}

/// What is selected after a click.
pub(super) fn selection(pointer: &CanvasPointer) -> Vec<String> {
    let mut selection = pointer.studio.selection().to_vec();
    let node = pointer.under.map(|card| pointer.id_of(card));
    let was_selected = node.as_ref().is_some_and(|id| selection.contains(id));
    let adding = pointer.adds_to_selection();
    match node.or_else(|| comment(pointer)) {
        _ if pointer.response.secondary_clicked() && was_selected => {}
        Some(id) if adding && was_selected => selection.retain(|other| *other != id),
        Some(id) if adding => selection.push(id),
        id => selection = id.into_iter().collect(),
    }
    selection
}

pub(super) fn double(pointer: &CanvasPointer) {
    match pointer.under {
        Some(_) => pointer.studio.request(Request::Run(Command::OpenNode)),
        None if comment(pointer).is_some() => pointer.studio.request(Request::Run(Command::Rename)),
        None => pointer.pick_node_for(pointer.view.draft_at(pointer.at)),
    }
}

/// Shows a card's words in full, with its note and its problem.
pub(super) fn hover(CanvasPointer { view, response, under, .. }: &CanvasPointer) {
    let Some(card) = under.map(|index| &view.sheet.cards[index]) else { return };
    let problem = card.problem.as_ref().map_or("", |(_, words)| words);
    let lines = card
        .face
        .lines
        .iter()
        .map(|(_, line)| line.as_str())
        .chain([&card.node.note, problem.trim()]);
    (*response)
        .clone()
        .on_hover_text_at_pointer(Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n"));
}
