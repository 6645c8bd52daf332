//! Paints one card in full, or as a row.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Align2, Color32, CornerRadius, FontId, Painter, Pos2, Rect, Stroke, StrokeKind,
    TextFormat, Vec2, vec2,
};
use egui_phosphor::regular as icon;

use super::face::{INDENT, PADDING, TextRole};
use super::glow::Glow;
use super::layout::{Card, CardLayout, Flow};
use crate::Status;
use crate::editor::command::Command;
use crate::editor::theme::{Colors, icon_of};
use crate::editor::widgets::{one_line, rounded};
use crate::tree::{Arity, Origin, Severity};

/// How far a card fades into the canvas.
pub fn dimness(card: &Card) -> f32 {
    match card.origin {
        _ if card.idle => 0.5,
        Some(Origin::Inherited) => 0.36,
        _ => 0.0,
    }
}

/// For a change, or for a sweep's heat.
pub fn tint(colors: &Colors, glow: &Glow) -> Option<Color32> {
    let (color, share) = match (glow.change, glow.heat) {
        (Some(kind), _) => (super::review::color_of(colors, kind), 0.4),
        (_, Some(0.0)) => (colors.failure, 0.3),
        (_, heat) => (colors.selection, 0.05 + 0.2 * heat?),
    };
    Some(colors.card.lerp_to_gamma(color, share))
}

fn origin_mark(card: &Card) -> Option<&'static str> {
    match card.origin? {
        Origin::Overridden => Some(icon::PENCIL_SIMPLE),
        Origin::Replacement => Some(Command::Replace.icon()),
        _ => None,
    }
}

pub fn severity(card: &Card, glow: &Glow) -> Option<Severity> {
    let of_check = card.problem.as_ref().map(|(severity, _)| *severity);
    glow.has_failed.then_some(Severity::Error).or(of_check)
}

pub struct CardPainter<'a> {
    pub painter: &'a Painter,
    pub colors: &'a Colors,
    pub zoom: f32,
    pub sheet: &'a CardLayout,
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

    pub fn paint(&self, index: usize, rect: Rect, glow: &Glow) {
        let card = &self.sheet.cards[index];
        match card.face.form.widest {
            Some(_) => self.card(index, rect, glow),
            None => self.row(card, rect, glow),
        }
        if let Some(button) = self.sheet.fold_button(index) {
            let at = rect.min + (button.center() - card.rect.min) * self.zoom;
            let glyph = if card.end > index + 1 { icon::CARET_DOWN } else { icon::CARET_RIGHT };
            match card.face.form.widest {
                Some(_) => self.badge(at, glyph, self.colors.text, self.colors.canvas),
                None => {
                    _ = self.words(at, Align2::CENTER_CENTER, glyph, 11.0, self.colors.faint, 16.0)
                }
            }
        }
    }

    fn row(&self, card: &Card, rect: Rect, glow: &Glow) {
        let colors = self.colors;
        let is_running = glow.status == Some(Status::Running);
        let dimness = if is_running { 0.0 } else { dimness(card) };
        let dim = |color: Color32| color.lerp_to_gamma(colors.canvas, dimness);
        let running = is_running.then(|| colors.canvas.lerp_to_gamma(colors.running, 0.2));
        if let Some(fill) = running.or(tint(colors, glow)) {
            self.painter.rect_filled(rect.shrink(0.5), 3, fill);
        }
        let family = dim(colors.of_kind(card.node.kind));
        let glyph_at = rect.left_center() + vec2(18.0, 0.0);
        self.words(glyph_at, Align2::CENTER_CENTER, icon_of(&card.node), 14.0, family, 20.0);

        let score = glow.score.map(|(score, _)| format!("score {}", rounded(score)));
        let figure = glow.counter.as_deref().or(score.as_deref()).or(card.odds.as_deref());
        let marks = [
            glow.status.map(|status| colors.of_status(status)),
            severity(card, glow).map(|severity| colors.of_severity(severity)),
            glow.has_breakpoint.then_some((colors.failure, icon::HAND_PALM)),
            origin_mark(card).map(|glyph| (colors.decorator, glyph)),
            figure.map(|words| (colors.text, words)),
            (card.idle && card.parent.is_none()).then_some((colors.faint, "not connected")),
        ];
        let mut end = rect.right_center() - vec2(5.0, 0.0);
        for (color, words) in marks.into_iter().flatten() {
            let room = rect.width() * 0.3;
            end.x = self.words(end, Align2::RIGHT_CENTER, words, 12.0, color, room).left() - 5.0;
        }
        let start = rect.left_center() + vec2(INDENT, 0.0);
        let wrap = TextWrapping::truncate_at_width((end.x - start.x).max(0.0));
        let mut job = LayoutJob { wrap, ..LayoutJob::default() };
        for (role, words) in &card.face.lines {
            let font = FontId::proportional(role.font_size());
            let format = TextFormat::simple(font, dim(role.ink(colors)));
            let gap = if *role == TextRole::Title { 0.0 } else { 8.0 };
            job.append(words, gap, TextFormat { valign: Align::Center, ..format });
        }
        let galley = self.painter.layout_job(job);
        self.painter.galley(start - vec2(0.0, galley.size().y / 2.0), galley, colors.text);
    }

    /// A leaf's stands after it. Any other card has no room beside it, so there it stands on the edge.
    fn counter(&self, index: usize, rect: Rect, glow: &Glow) {
        let Some(words) = &glow.counter else { return };
        let zoom = self.zoom;
        if self.sheet.cards[index].end == index + 1 && self.sheet.flow == Flow::Across {
            let at = rect.right_center() + vec2(11.0 * zoom, 0.0);
            self.words(at, Align2::LEFT_CENTER, words, 12.0, self.colors.text, f32::INFINITY);
        } else if let Some(share) = glow.heat {
            let at = rect.right_top() + vec2(-8.0, 11.0) * zoom;
            self.badge(at, &format!("{:.0}%", share * 100.0), self.colors.text, self.colors.canvas);
        } else {
            let galley = one_line(self.painter, words, 11.0 * zoom, self.colors.text, rect.width());
            let at = rect.right_top() - vec2(24.0 * zoom, 0.0);
            let plate = Align2::RIGHT_CENTER.anchor_size(at, galley.size() + vec2(6.0, 0.0));
            self.painter.rect_filled(plate, 3, self.colors.canvas);
            self.painter.galley(plate.min + vec2(3.0, 0.0), galley, self.colors.text);
        }
    }

    fn card(&self, index: usize, rect: Rect, glow: &Glow) {
        let colors = self.colors;
        let zoom = self.zoom;
        let card = &self.sheet.cards[index];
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
        let is_on_stack = self.sheet.cards.get(index + 1).is_some_and(|next| next.is_stacked);
        let [top, bottom] = [card.is_stacked, is_on_stack]
            .map(|is_joined| if is_joined { 0 } else { (6.0 * zoom) as u8 });
        self.painter.rect(
            rect,
            CornerRadius { nw: top, ne: top, sw: bottom, se: bottom },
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
        self.counter(index, rect, glow);
        let (out, into) = self.sheet.sockets(rect);
        if self.sheet.has_outlet(index) {
            self.painter.circle(
                out,
                4.5 * zoom,
                colors.canvas,
                (1.5, dim(colors.of_kind(node.kind))),
            );
        }
        match card.parent.map(|parent| &self.sheet.cards[parent].node) {
            Some(_) if card.is_stacked || self.sheet.flow == Flow::List => {}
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
            self.badge(at, icon::LOCK_SIMPLE, dim(colors.text), colors.canvas);
        }
        if let Some(glyph) = origin_mark(card) {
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
                icon::HAND_PALM,
                colors.canvas,
                colors.failure,
            );
        }
        if let Some((color, glyph)) =
            severity(card, glow).map(|severity| colors.of_severity(severity))
        {
            self.badge(rect.right_top() + vec2(2.0, 3.0) * zoom, glyph, colors.canvas, color);
        }
    }
}
