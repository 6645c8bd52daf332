//! The whole tree in a corner, while only a part of it is in view. A click or a drag goes there.

use eframe::egui::emath::RectTransform;
use eframe::egui::{self, Rect, StrokeKind, Ui, Vec2, vec2};

use super::layout::CardLayout;
use crate::editor::theme::colors;
use crate::editor::widgets::Camera;

pub fn show(ui: &Ui, sheet: &CardLayout, camera: &mut Camera) {
    let whole = sheet.bounds;
    if !whole.is_positive() || camera.view().expand(1.0).contains_rect(whole) {
        return;
    }
    let most = (camera.pane.size() * 0.28).min(vec2(170.0, 130.0));
    let size = (whole.size() * (most / whole.size()).min_elem()).max(most * 0.4);
    let map = Rect::from_min_size(camera.pane.max - size - Vec2::splat(10.0), size);
    let to_map = RectTransform::from_to(whole, map);
    let response = ui.interact(
        map.expand(4.0),
        ui.id().with("minimap"),
        egui::Sense::CLICK | egui::Sense::DRAG,
    );
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Minimap"));
    if let Some(pointer) = response.interact_pointer_pos() {
        camera.centre = to_map.inverse().transform_pos_clamped(pointer);
        camera.fitting = false;
    }

    let colors = colors(ui);
    let painter = ui.painter_at(map.expand(5.0));
    painter.rect(map.expand(4.0), 4, colors.panel, (1.0, colors.edge), StrokeKind::Inside);
    let mut mesh = egui::Mesh::default();
    for card in &sheet.cards {
        let rect = to_map.transform_rect(card.rect);
        let color = colors
            .panel
            .lerp_to_gamma(colors.of_kind(card.node.kind), if card.idle { 0.25 } else { 0.7 });
        mesh.add_colored_rect(
            Rect::from_min_size(rect.min, rect.size().max(Vec2::splat(1.0))),
            color,
        );
    }
    painter.add(mesh);
    let view = to_map.transform_rect(camera.view()).intersect(map.expand(2.0));
    painter.rect(
        view.expand(0.5),
        1,
        colors.text.gamma_multiply(0.08),
        (1.0, colors.text),
        StrokeKind::Middle,
    );
}
