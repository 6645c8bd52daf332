//! Hovering, clicking and double-clicking.

use super::CanvasPointer;
use super::hit::CanvasHit;
use crate::editor::command::Command;
use crate::editor::gestures;
use crate::editor::request::Request;
use crate::tree::Kind;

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
    let sheet = pointer.view.sheet;
    let drawn = pointer.view.drawn_card_at(pointer.at);
    if let Some(inner) = drawn.filter(|index| !sheet.cards[*index].is_own()) {
        return pointer.studio.request(Request::StepInto(sheet.path(inner)));
    }
    match pointer.under {
        Some(_) => pointer.studio.request(Request::Run(Command::OpenNode)),
        None if comment(pointer).is_some() => pointer.studio.request(Request::Run(Command::Rename)),
        None => pointer.pick_node_for(pointer.view.draft_at(pointer.at)),
    }
}

pub(super) fn fold(CanvasPointer { view, studio, .. }: &CanvasPointer, index: usize) {
    let node = &view.sheet.cards[index].node;
    studio.request(match node.kind {
        Kind::Subtree => Request::ToggleSubtree(view.sheet.path(index)),
        _ => Request::Change(gestures::toggle_fold(&view.sheet.tree, node)),
    });
}

/// Shows a card's words in full, with its note and its problem.
pub(super) fn hover(CanvasPointer { view, response, at, .. }: &CanvasPointer) {
    let Some(card) = view.drawn_card_at(*at).map(|index| &view.sheet.cards[index]) else { return };
    let advice = if card.is_own() { "" } else { "Double-click to edit it in its own tree." };
    let problem = card.problem.as_ref().map_or("", |(_, words)| words);
    let lines = card.face.lines.iter().map(|(_, line)| line.as_str()).chain([
        &card.node.note,
        problem.trim(),
        advice,
    ]);
    (*response)
        .clone()
        .on_hover_text_at_pointer(Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n"));
}
