//! Cards and wires.

use std::collections::HashSet;

use eframe::egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2, vec2,
};

use super::face::{INDENT, PADDING, TextRole};
use super::glow::Glow;
use super::layout::{Card, CardLayout};
use super::pointer::Drag;
use super::wire::{LEGIBLE, wire};
use crate::Status;
use crate::editor::command::Command;
use crate::editor::studio::Studio;
use crate::editor::theme::{Colors, colors, icon_of};
use crate::editor::widgets::{Camera, announce, one_line, rounded};
use crate::tree::{Arity, Origin, Severity};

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
    if sheet.cards.len() < 2 {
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
    let legible = camera.zoom >= LEGIBLE;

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
        if legible {
            let font = FontId::proportional((26.0 * zoom).round() / 2.0);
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

    // Running wires go on top of the others.
    for loud in [false, true] {
        for (index, card) in sheet
            .cards
            .iter()
            .enumerate()
            .filter(|(index, _)| (glows[*index].status == Some(Status::Running)) == loud)
        {
            let Some(parent) = card.parent else { continue };
            let (from, _) = sheet.sockets(rect_of(parent));
            let (_, to) = sheet.sockets(rect_of(index));
            let quiet = colors.wire.gamma_multiply(if card.idle { 0.45 } else { 1.0 });
            let stroke = if loud {
                Stroke::new((2.6 * zoom).max(1.5), colors.running)
            } else {
                Stroke::new((1.4 * zoom).max(0.7), quiet)
            };
            match Rect::from_two_pos(from, to).expand(20.0).intersects(camera.pane) {
                true if legible => _ = painter.add(wire(from, to, sheet.onward(), stroke)),
                true => _ = painter.line_segment([from, to], stroke),
                false => {}
            }
        }
    }
    for (index, card) in sheet.cards.iter().enumerate() {
        let rect = rect_of(index);
        let glow = &glows[index];
        if !rect.expand(120.0).intersects(camera.pane) {
            continue;
        }
        if selected.contains(&card.node.id) {
            painter.rect_stroke(
                rect.expand(3.0),
                8.0 * zoom,
                (2.0, colors.selection),
                StrokeKind::Middle,
            );
        }
        if legible {
            CardPainter { painter: &painter, colors, zoom, sheet }.card(card, rect, glow);
            announce(ui, rect.intersect(camera.pane), &card.node.id, || {
                format!(
                    "Node {}{}{}",
                    card.face.title,
                    match card.origin {
                        Some(Origin::Overridden) => ", overridden",
                        Some(Origin::Replacement) => ", replaced",
                        _ => "",
                    },
                    glow.status
                        .map(|status| status.as_str())
                        .or(glow.counter.as_deref())
                        .map(|words| format!(", {words}"))
                        .unwrap_or_default()
                )
            });
        } else {
            let plain = colors
                .card
                .lerp_to_gamma(colors.of_kind(card.node.kind), 0.5 - 0.7 * dimness(card));
            let plain = tint(colors, glow).unwrap_or(plain);
            let color = if glow.status == Some(Status::Running) { colors.running } else { plain };
            painter.rect_filled(
                Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(1.5))),
                0,
                color,
            );
        }
    }
}

/// How far a card fades into the canvas.
fn dimness(card: &Card) -> f32 {
    match card.origin {
        _ if card.idle => 0.5,
        Some(Origin::Inherited) => 0.36,
        _ => 0.0,
    }
}

/// For a change, or for a sweep's heat.
fn tint(colors: &Colors, glow: &Glow) -> Option<Color32> {
    let (color, share) = match (glow.change, glow.heat) {
        (Some(kind), _) => (super::review::color_of(colors, kind), 0.4),
        (_, Some(0.0)) => (colors.failure, 0.3),
        (_, heat) => (colors.selection, 0.05 + 0.2 * heat?),
    };
    Some(colors.card.lerp_to_gamma(color, share))
}

struct CardPainter<'a> {
    painter: &'a Painter,
    colors: &'a Colors,
    zoom: f32,
    sheet: &'a CardLayout,
}

impl CardPainter<'_> {
    fn words(
        &self,
        at: Pos2,
        anchor: Align2,
        text: &str,
        size: f32,
        color: Color32,
        width: f32,
    ) -> Rect {
        let galley = one_line(self.painter, text, size * self.zoom, color, width);
        let rect = anchor.anchor_size(at, galley.size());
        self.painter.galley(rect.min, galley, color);
        rect
    }

    /// A small round label.
    fn badge(&self, at: Pos2, text: &str, ink: Color32, fill: Color32) {
        let galley = one_line(self.painter, text, 11.5 * self.zoom, ink, f32::INFINITY);
        let size =
            vec2((galley.size().x + 5.0 * self.zoom).max(16.0 * self.zoom), 16.0 * self.zoom);
        self.painter.rect(
            Rect::from_center_size(at, size),
            8.0 * self.zoom,
            fill,
            (1.0, self.colors.edge),
            StrokeKind::Inside,
        );
        self.painter.galley(at - galley.size() / 2.0, galley, ink);
    }

    fn card(&self, card: &Card, rect: Rect, glow: &Glow) {
        let colors = self.colors;
        let zoom = self.zoom;
        let node = &card.node;
        let dimness = if glow.status == Some(Status::Running) { 0.0 } else { dimness(card) };
        let dim = |color: Color32| color.lerp_to_gamma(colors.canvas, dimness);
        let status = glow.status.map(|status| colors.of_status(status));
        let tinted = |base: Color32, share: f32| {
            let base = tint(colors, glow).unwrap_or(base);
            status.map_or(base, |(color, _)| base.lerp_to_gamma(color, share * glow.strength))
        };
        let border = Stroke::new(
            if glow.status == Some(Status::Running) { 2.0 } else { 1.0 },
            dim(tinted(colors.edge.lerp_to_gamma(colors.of_kind(node.kind), 0.35), 1.0)),
        );
        self.painter.rect(
            rect,
            6.0 * zoom,
            dim(tinted(colors.of_card(node.kind), 0.12)),
            border,
            StrokeKind::Inside,
        );

        let mut at = rect.min + vec2(INDENT, PADDING) * zoom;
        let middle = vec2(-11.0, TextRole::Title.height() / 2.0) * zoom;
        self.words(
            at + middle,
            Align2::CENTER_CENTER,
            icon_of(node),
            15.0,
            dim(colors.of_kind(node.kind)),
            f32::INFINITY,
        );
        for (index, (role, line)) in card.face.lines.iter().enumerate() {
            let height = role.height() * zoom;
            let ink = dim(role.ink(colors));
            if *role == TextRole::Service {
                let across = rect.x_range().shrink(3.0 * zoom);
                let plate = Rect::from_x_y_ranges(across, at.y..=at.y + height);
                self.painter.rect_filled(
                    plate,
                    0,
                    dim(colors.card.lerp_to_gamma(colors.decorator, 0.2)),
                );
            }
            if card.face.service_starts.contains(&index) {
                let middle = at + vec2(-11.0 * zoom, height / 2.0);
                self.words(
                    middle,
                    Align2::CENTER_CENTER,
                    Command::AddService.icon(),
                    12.0,
                    ink,
                    f32::INFINITY,
                );
            }
            self.words(
                at + vec2(0.0, height / 2.0),
                Align2::LEFT_CENTER,
                line,
                role.font_size(),
                ink,
                f32::INFINITY,
            );
            at.y += height;
        }
        // It stands where there is room: after a leaf, and above a parent.
        if let Some(words) = &glow.counter {
            let is_after =
                card.end == self.sheet.index[&node.id] + 1 && self.sheet.onward() == Vec2::X;
            let (anchor, spot) = if is_after {
                (Align2::LEFT_CENTER, rect.right_center() + vec2(9.0 * zoom, 0.0))
            } else {
                (Align2::CENTER_BOTTOM, rect.center_top() - vec2(0.0, 2.0))
            };
            let galley =
                one_line(self.painter, words, (12.0 * zoom).max(11.0), colors.text, f32::INFINITY);
            let plate = anchor.anchor_size(spot, galley.size() + vec2(6.0, 0.0));
            self.painter.rect_filled(plate, 3, colors.canvas);
            self.painter.galley(plate.min + vec2(3.0, 0.0), galley, colors.text);
        }
        let (out, into) = self.sheet.sockets(rect);
        if node.kind.arity() != Arity::None {
            self.painter.circle(
                out,
                4.5 * zoom,
                colors.canvas,
                (1.5, dim(colors.of_kind(node.kind))),
            );
        }
        match card.parent.map(|parent| &self.sheet.cards[parent].node) {
            Some(_) if let Some((score, share)) = glow.score => {
                let size = vec2(44.0, 15.0) * zoom;
                let bar = Rect::from_center_size(
                    into - self.sheet.onward() * (size / 2.0 + Vec2::splat(2.0 * zoom)),
                    size,
                );
                let hue = if glow.status == Some(Status::Running) {
                    colors.running
                } else {
                    colors.composite
                };
                self.painter.rect(
                    bar,
                    3.0 * zoom,
                    colors.canvas,
                    (1.0, colors.edge),
                    StrokeKind::Outside,
                );
                self.painter.rect_filled(
                    bar.split_left_right_at_fraction(share).0,
                    3.0 * zoom,
                    colors.canvas.lerp_to_gamma(hue, 0.55),
                );
                self.words(
                    bar.center(),
                    Align2::CENTER_CENTER,
                    &rounded(score),
                    11.5,
                    colors.text,
                    bar.width(),
                );
            }
            Some(_) if card.odds.is_some() => {
                let odds = card.odds.as_deref().unwrap_or_default();
                self.badge(
                    into - self.sheet.onward() * 9.0 * zoom,
                    odds,
                    dim(colors.text),
                    colors.canvas,
                );
            }
            Some(parent) if parent.kind.arity() == Arity::Many => {
                self.badge(into, &(card.place + 1).to_string(), dim(colors.faint), colors.canvas);
            }
            Some(_) => _ = self.painter.circle_filled(into, 3.5 * zoom, dim(colors.wire)),
            None if self.sheet.tree.root.as_ref().is_some_and(|root| root.id == node.id) => {}
            None => {
                self.painter.circle(into, 4.5 * zoom, colors.canvas, (1.5, colors.wire));
                self.words(
                    rect.left_top() - vec2(0.0, 4.0),
                    Align2::LEFT_BOTTOM,
                    "not connected",
                    11.0,
                    colors.faint,
                    f32::INFINITY,
                );
            }
        }
        if let Some((color, glyph)) = status {
            self.badge(
                rect.right_top() + vec2(-12.0, 11.0) * zoom,
                glyph,
                colors.canvas.lerp_to_gamma(color, 0.4 + 0.6 * glow.strength),
                colors.canvas,
            );
        }
        if node.uninterruptible {
            let at = rect.left_bottom() + vec2(9.0, -1.0) * zoom;
            self.badge(at, egui_phosphor::regular::LOCK_SIMPLE, dim(colors.text), colors.canvas);
        }
        let mark = match card.origin {
            Some(Origin::Overridden) => Some(egui_phosphor::regular::PENCIL_SIMPLE),
            Some(Origin::Replacement) => Some(Command::Replace.icon()),
            _ => None,
        };
        if let Some(glyph) = mark {
            self.badge(
                rect.right_bottom() - vec2(9.0, 1.0) * zoom,
                glyph,
                colors.canvas,
                colors.decorator,
            );
        }
        if glow.has_breakpoint {
            self.badge(
                rect.left_top() + vec2(8.0, 1.0) * zoom,
                egui_phosphor::regular::HAND_PALM,
                colors.canvas,
                colors.failure,
            );
        }
        let severity = glow
            .has_failed
            .then_some(Severity::Error)
            .or(card.problem.as_ref().map(|(severity, _)| *severity));
        if let Some((color, glyph)) = severity.map(|severity| colors.of_severity(severity)) {
            self.badge(rect.right_top() + vec2(2.0, 3.0) * zoom, glyph, colors.canvas, color);
        }
    }
}
