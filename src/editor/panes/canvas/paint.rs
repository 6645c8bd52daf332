//! Paints a tree: its comments, its wires, and as much of each card as the zoom lets be read.

use std::collections::HashSet;

use eframe::egui::{Align2, FontId, Rect, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::card::CardPainter;
use super::distant;
use super::glow::Glow;
use super::layout::{Card, CardLayout, Flow};
use super::pointer::Drag;
use super::wire::{DETAILED, READABLE, wire};
use crate::Status;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, announce};
use crate::tree::Origin;

pub fn paint(
    ui: &Ui,
    studio: &Studio,
    sheet: &CardLayout,
    glows: &[Glow],
    camera: Camera,
    drag: Option<&Drag>,
) {
    let colors = colors(ui);
    let painter = ui.painter_at(camera.pane);
    painter.rect_filled(camera.pane, 4, colors.canvas);
    if sheet.tree.nodes().nth(1).is_none() {
        let words = "Click a node in the palette, or press Space, to add it.";
        painter.text(
            camera.pane.center_bottom() - vec2(0.0, 24.0),
            Align2::CENTER_CENTER,
            words,
            FontId::proportional(13.0),
            colors.faint,
        );
    }

    let selected: HashSet<&String> = studio.selection().iter().collect();
    let rect_of = |index: usize| {
        camera.rect_to_screen(
            sheet.cards[index].rect.translate(drag.map_or(Vec2::ZERO, |drag| drag.shift_of(index))),
        )
    };
    let zoom = camera.zoom;
    let is_detailed = zoom >= DETAILED;

    for note in &sheet.notes {
        let shift = drag.map_or(Vec2::ZERO, |drag| drag.shift_of_note(&note.id));
        let [rect, title] =
            [note.rect, note.title].map(|rect| camera.rect_to_screen(rect.translate(shift)));
        if !rect.intersects(camera.pane) {
            continue;
        }
        let edge = if selected.contains(&note.id) {
            Stroke::new(2.0, colors.selection)
        } else {
            Stroke::new(1.0, colors.condition.gamma_multiply(0.45))
        };
        painter.rect(
            rect,
            6.0 * zoom,
            colors.condition.gamma_multiply(0.07),
            edge,
            StrokeKind::Inside,
        );
        if is_detailed {
            let font = FontId::proportional((26.0 * zoom.max(READABLE)).round() / 2.0);
            let words = painter.layout(
                note.text.chars().take(2000).collect(),
                font,
                colors.text,
                title.width() - 14.0 * zoom,
            );
            painter.with_clip_rect(title).galley(
                title.min + vec2(7.0, 3.0) * zoom,
                words,
                colors.text,
            );
            announce(ui, title.intersect(camera.pane), &note.id, || {
                format!("Comment {}", note.text)
            });
        }
    }

    // A subtree that is open in place stands on a ground of its own.
    for (index, card) in sheet.cards.iter().enumerate().filter(|(_, card)| !card.is_own()) {
        if card.parent.is_some_and(|parent| sheet.cards[parent].usage != card.usage) {
            let ground = (index..card.end).map(rect_of).fold(Rect::NOTHING, Rect::union);
            let fill = colors.composite.gamma_multiply(0.09);
            painter.rect_filled(ground.expand(2.0 * zoom), 6.0 * zoom, fill);
        }
    }

    // Running wires go on top of the others.
    for loud in [false, true] {
        for (index, card) in sheet.cards.iter().enumerate() {
            let is_running = glows[index].status == Some(Status::Running);
            let Some(parent) = card.parent.filter(|_| is_running == loud && !card.is_stacked)
            else {
                continue;
            };
            let (from, _) = sheet.sockets(rect_of(parent));
            let (_, to) = sheet.sockets(rect_of(index));
            if !Rect::from_two_pos(from, to).expand(20.0).intersects(camera.pane) {
                continue;
            }
            let quiet = colors.wire.gamma_multiply(if card.idle { 0.45 } else { 1.0 });
            let stroke = if loud {
                Stroke::new((2.6 * zoom).max(1.5), colors.running)
            } else {
                Stroke::new((1.4 * zoom).max(0.7), quiet)
            };
            match sheet.flow {
                Flow::List => {
                    let end = pos2((to.x - 3.0).max(from.x), to.y);
                    let stroke = Stroke::new(stroke.width * 0.6, stroke.color);
                    painter.line(vec![from, pos2(from.x, to.y), end], stroke)
                }
                _ if is_detailed => painter.add(wire(from, to, sheet.onward(), stroke)),
                _ => painter.line_segment([from, to], stroke),
            };
        }
    }

    let all = (0..sheet.cards.len()).map(|index| (index, rect_of(index)));
    let in_view =
        Vec::from_iter(all.filter(|(_, rect)| rect.expand(120.0).intersects(camera.pane)));
    let cards = CardPainter { painter: &painter, colors, zoom, sheet };
    if zoom >= READABLE {
        // The marks on a decorator's edge lie over the card that it stands on.
        for (index, rect) in in_view.iter().rev() {
            cards.paint(*index, *rect, &glows[*index]);
        }
    } else {
        distant::paint(ui, &cards, &in_view, glows, &selected);
    }
    for (index, rect) in in_view {
        let card = &sheet.cards[index];
        if zoom >= READABLE && card.is_own() && selected.contains(&card.node.id) {
            let ring = rect.expand(if sheet.flow == Flow::List { 0.0 } else { 3.0 });
            painter.rect_stroke(ring, 7.0 * zoom, (2.0, colors.selection), StrokeKind::Middle);
        }
        if is_detailed && (sheet.flow != Flow::List || rect.intersects(camera.pane)) {
            let id = (card.usage, &card.node.id);
            announce(ui, rect.intersect(camera.pane), id, || spoken(card, &glows[index]));
        }
    }
}

/// What a screen reader says of a card.
fn spoken(card: &Card, glow: &Glow) -> String {
    let origin = match card.origin {
        Some(Origin::Overridden) => ", overridden",
        Some(Origin::Replacement) => ", replaced",
        _ => "",
    };
    let state = glow.status.map(|status| status.as_str()).or(glow.counter.as_deref());
    let state = state.map(|words| format!(", {words}")).unwrap_or_default();
    format!("Node {}{origin}{state}", card.face.title)
}
