//! Dragging a card, a wire, a comment, or a box round what is to be selected.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Key, PointerButton, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2};

use super::super::layout::{CardLayout, Flow};
use super::super::wire::wire;
use super::CanvasPointer;
use super::hit::{CanvasHit, View};
use crate::editor::gestures::{self, TreeChange, has_room};
use crate::editor::request::Request;
use crate::editor::theme::colors;
use crate::editor::widgets::Camera;
use crate::tree::{Edit, Layout, Spot, Tree};

pub struct Drag {
    held: CanvasHit,
    /// On the plane.
    from: Pos2,
    to: Pos2,
    /// The cards that move with the pointer.
    branch: Range<usize>,
    /// The id of the comment that moves with the pointer.
    note: Option<String>,
    /// The tree that the indexes belong to.
    tree: Arc<Tree>,
}

impl Drag {
    pub fn shift_of_note(&self, id: &String) -> Vec2 {
        if self.note.as_ref() == Some(id) { self.to - self.from } else { Vec2::ZERO }
    }

    pub fn shift_of(&self, card: usize) -> Vec2 {
        if self.branch.contains(&card) { self.to - self.from } else { Vec2::ZERO }
    }

    pub(super) fn is_cancelled(&self, ui: &Ui, sheet: &CardLayout) -> bool {
        !Arc::ptr_eq(&self.tree, &sheet.tree) || ui.input(|input| input.key_pressed(Key::Escape))
    }
}

pub(super) fn handle(pointer: &CanvasPointer, camera: &mut Camera, drag: &mut Option<Drag>) {
    if pointer.response.drag_started_by(PointerButton::Primary) {
        *drag = Some(begin(pointer));
    }
    let Some(going) = drag else { return };
    going.to = pointer.at;
    let target = pointer
        .view
        .card_at(pointer.at, &going.branch)
        .filter(|_| going.held != CanvasHit::Nothing);
    paint(pointer, going, target);
    if let Some(ended) = drag.take_if(|_| !pointer.response.dragged()) {
        if let Some(change) = release(pointer, ended, target, camera) {
            pointer.studio.request(Request::Change(change));
        }
        pointer.ui.ctx().request_repaint();
    }
}

fn begin(pointer: &CanvasPointer) -> Drag {
    let view = &pointer.view;
    let origin = pointer.ui.input(|input| input.pointer.press_origin());
    let from = origin.map_or(pointer.at, |origin| view.camera.to_plane(origin));
    let held = match view.hit(from, &(0..0)) {
        CanvasHit::Card(index) => CanvasHit::Card(view.sheet.top_of_stack(index)),
        other => other,
    };
    let mut branch = 0..0;
    let mut note = None;
    match held {
        CanvasHit::Card(index) => {
            branch = index..view.sheet.cards[index].end;
            pointer.studio.request(Request::Select(vec![pointer.id_of(index)]));
        }
        CanvasHit::Note(index) if view.sheet.notes[index].is_loose => {
            note = Some(view.sheet.notes[index].id.clone())
        }
        _ => {}
    }
    Drag { held, from, to: pointer.at, branch, note, tree: view.sheet.tree.clone() }
}

/// `target` is the card that it is over.
fn paint(pointer: &CanvasPointer, drag: &Drag, target: Option<usize>) {
    let View { sheet, camera } = pointer.view;
    let ui = pointer.ui;
    let painter = ui.painter_at(camera.pane);
    let stroke = Stroke::new(2.0, colors(ui).selection);
    let sockets = |index: usize| sheet.sockets(camera.rect_to_screen(sheet.cards[index].rect));
    if let Some(card) = target {
        pointer.outline(card);
    }
    match drag.held {
        CanvasHit::Out(index) => {
            _ = painter.add(wire(sockets(index).0, pointer.on_screen, sheet.onward(), stroke))
        }
        CanvasHit::In(index) => {
            _ = painter.add(wire(pointer.on_screen, sockets(index).1, sheet.onward(), stroke))
        }
        CanvasHit::Nothing => {
            let area = camera.rect_to_screen(Rect::from_two_pos(drag.from, drag.to));
            painter.rect(
                area,
                2,
                stroke.color.gamma_multiply(0.12),
                (1.0, stroke.color),
                StrokeKind::Inside,
            );
        }
        CanvasHit::Card(index) if target.is_none() => {
            if let Some(card) = wire_for(&pointer.view, index, drag) {
                pointer.outline(card);
            }
        }
        CanvasHit::Card(_) | CanvasHit::Note(_) => {}
    }
}

fn release(
    pointer: &CanvasPointer,
    drag: Drag,
    target: Option<usize>,
    camera: &mut Camera,
) -> Option<TreeChange> {
    let view = &pointer.view;
    let sheet = pointer.view.sheet;
    let tree = &pointer.view.sheet.tree;
    match (drag.held, target) {
        (CanvasHit::Out(from) | CanvasHit::In(from), Some(to)) if from == to => None,
        (CanvasHit::Out(parent), Some(child)) | (CanvasHit::In(child), Some(parent)) => {
            let spot = view.spot_under(parent, sheet.cards[child].rect.center());
            Some(gestures::connect(tree, &pointer.id_of(child), spot))
        }
        (CanvasHit::Out(parent), None) => {
            pointer.pick_node_for(view.spot_under(parent, drag.to));
            None
        }
        (CanvasHit::In(child), None) => {
            let card = &sheet.cards[child];
            let corner = drag.to - (sheet.sockets(card.rect).1 - card.rect.min);
            card.parent.map(|_| {
                TreeChange::moving(&card.node.id, Spot::Draft([corner.x as i32, corner.y as i32]))
            })
        }
        (CanvasHit::Card(index), _) => {
            if index == 0 && tree.root.is_some() && target.is_none() {
                // The root cannot move, so dragging it moves the view.
                camera.centre -= drag.to - drag.from;
                camera.fitting = false;
            }
            drop_card(view, index, &drag)
        }
        (CanvasHit::Note(index), _) => drag.note.map(|id| {
            let mut layout = Layout::clone(&tree.layout);
            let corner = sheet.notes[index].rect.min + (drag.to - drag.from);
            layout.comments.entry(id.clone()).or_default().at = [corner.x as i32, corner.y as i32];
            TreeChange { edits: vec![Edit::SetLayout(layout)], selection: Some(vec![id]) }
        }),
        (CanvasHit::Nothing, _) => {
            let area = Rect::from_two_pos(drag.from, drag.to);
            let kept = pointer.studio.selection().iter().filter(|_| pointer.adds_to_selection());
            let boxed = sheet
                .cards
                .iter()
                .filter(|card| card.is_own() && card.rect.intersects(area))
                .map(|card| &card.node.id);
            pointer.studio.request(Request::Select(kept.chain(boxed).cloned().collect()));
            None
        }
    }
}

/// The wire that a dragged card is over. Those of its own siblings count only if it has no
/// children yet, since passing them is how it is reordered.
fn wire_for(view: &View, index: usize, drag: &Drag) -> Option<usize> {
    let card = &view.sheet.cards[index];
    let is_empty_parent = has_room(&card.node) && card.node.children.is_empty();
    view.wire_at(drag.to, &drag.branch)
        .filter(|child| is_empty_parent || view.sheet.cards[*child].parent != card.parent)
}

/// A card let go: on another, on a wire, past a sibling, or just a little way off.
fn drop_card(view: &View, index: usize, drag: &Drag) -> Option<TreeChange> {
    let card = &view.sheet.cards[index];
    let tree = &view.sheet.tree;
    let shift = drag.to - drag.from;
    let id = &card.node.id;
    let onto = view.card_at(drag.to, &drag.branch).filter(|other| {
        card.parent.is_none()
            || view.sheet.cards[*other].parent != card.parent
            || has_room(&view.sheet.cards[*other].node)
    });
    if let Some(spot) = onto.and_then(|other| view.spot_on(other, drag.to)) {
        return Some(gestures::connect(tree, id, spot));
    }
    if let Some(child) = wire_for(view, index, drag).map(|child| &view.sheet.cards[child].node.id) {
        return if has_room(&card.node) {
            gestures::insert_above(tree, child, &card.node)
        } else {
            Some(TreeChange::moving(id, tree.spot(child)?))
        };
    }
    let mut layout = Layout::clone(&tree.layout);
    match (card.parent, tree.spot(id)?) {
        (Some(parent), Spot::Child { index: was, .. }) => {
            let spot = view.spot_under(parent, card.rect.center() + shift);
            if matches!(spot, Spot::Child { index, .. } if index != was && index != was + 1) {
                return Some(TreeChange::moving(id, spot));
            }
            if view.sheet.flow == Flow::List {
                return None;
            }
            let [x, y] = layout.offsets.entry(id.clone()).or_default();
            *x = x.saturating_add(shift.x as i32);
            *y = y.saturating_add(shift.y as i32);
        }
        (_, Spot::Root) => return None,
        _ if view.sheet.flow == Flow::List => return None,
        _ => drop(layout.offsets.insert(
            id.clone(),
            [(card.rect.left() + shift.x) as i32, (card.rect.top() + shift.y) as i32],
        )),
    }
    Some(TreeChange::keeping_selection(vec![Edit::SetLayout(layout)]))
}
