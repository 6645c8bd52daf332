//! Carrying a node in from the palette.

use super::CanvasPointer;
use crate::editor::gestures::{self, has_room};
use crate::editor::request::Request;
use crate::tree::Node;

/// Let go on a card, it goes under or beside that. On a wire, it goes in between if it takes children.
/// A service, or a script for a parent, goes on the card itself.
pub(super) fn carry(pointer: &CanvasPointer, node: &Node) {
    let CanvasPointer { view, at, under, .. } = pointer;
    let tree = &pointer.view.sheet.tree;
    let on_wire = view.wire_at(*at, &(0..0)).filter(|_| under.is_none());
    if let Some(card) = under.or(on_wire) {
        pointer.outline(card);
    }
    if pointer.response.dnd_release_payload::<Node>().is_none() {
        return;
    }
    let target = under.map(|card| &*view.sheet.cards[card].node);
    if let Some(change) = pointer.studio.attachment(node, target) {
        return pointer.studio.request(Request::Change(change));
    }
    let spot = under.and_then(|card| view.spot_on(card, *at));
    let spot =
        spot.or_else(|| tree.spot(&pointer.id_of(on_wire?))).unwrap_or_else(|| view.draft_at(*at));
    let wrapped = on_wire
        .filter(|_| has_room(node))
        .and_then(|child| gestures::wrap(tree, &pointer.id_of(child), node.clone()));
    let change = wrapped.unwrap_or_else(|| gestures::add(tree, vec![node.clone()], spot, [0, 0]));
    pointer.studio.request(Request::Change(change));
}
