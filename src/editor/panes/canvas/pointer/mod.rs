//! What the pointer does on the canvas, with one file for each kind of gesture.

mod click;
mod drag;
mod hit;
mod palette;

pub use drag::Drag;
use eframe::egui::{Pos2, Response, StrokeKind, Ui};
use hit::View;

use super::layout::CardLayout;
use crate::editor::request::{DialogRequest, Placement, Request};
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::Camera;
use crate::tree::{FileKind, Node, Spot};

/// The pointer over the canvas, in one frame.
struct CanvasPointer<'a> {
    ui: &'a Ui,
    response: &'a Response,
    studio: &'a Studio,
    view: View<'a>,
    on_screen: Pos2,
    /// On the plane.
    at: Pos2,
    /// The card that it is over.
    under: Option<usize>,
}

impl CanvasPointer<'_> {
    fn id_of(&self, card: usize) -> String {
        self.view.sheet.cards[card].node.id.clone()
    }

    fn adds_to_selection(&self) -> bool {
        self.ui.input(|input| input.modifiers.shift || input.modifiers.command)
    }

    fn pick_node_for(&self, spot: Spot) {
        self.studio.ask(DialogRequest::PickNode(Placement::At(spot), self.on_screen));
    }

    /// Marks a card as the one that a drop would go to.
    fn outline(&self, card: usize) {
        let camera = self.view.camera;
        let stroke = (1.5, colors(self.ui).text);
        let rect = camera.rect_to_screen(self.view.sheet.cards[card].rect).expand(3.0);
        self.ui.painter_at(camera.pane).rect_stroke(rect, 8, stroke, StrokeKind::Middle);
    }
}

pub fn handle(
    ui: &Ui,
    response: &Response,
    studio: &Studio,
    sheet: &CardLayout,
    camera: &mut Camera,
    drag: &mut Option<Drag>,
) {
    drag.take_if(|drag| drag.is_cancelled(ui, sheet));
    let Some(on_screen) = ui.ctx().pointer_latest_pos() else { return };
    let view = View { sheet, camera: *camera };
    let at = camera.to_plane(on_screen);
    let pointer = CanvasPointer {
        ui,
        response,
        studio,
        under: view.card_at(at, &(0..0)),
        view,
        on_screen,
        at,
    };
    if response.is_pointer_button_down_on() || response.clicked() {
        studio.ask_to_activate(FileKind::Tree);
        ui.memory_mut(|memory| memory.stop_text_input());
    }
    if let Some(index) = response.clicked().then(|| view.fold_button_at(at)).flatten() {
        return click::fold(&pointer, index);
    }
    if response.clicked() || response.secondary_clicked() {
        studio.request(Request::Select(click::selection(&pointer)));
    }
    if response.double_clicked() {
        return click::double(&pointer);
    }
    match response.dnd_hover_payload::<Node>() {
        Some(node) => palette::carry(&pointer, &node),
        None if response.hovered() && drag.is_none() => click::hover(&pointer),
        None => {}
    }
    drag::handle(&pointer, camera, drag);
}
