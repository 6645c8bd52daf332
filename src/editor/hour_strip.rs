//! The 24 hours of a day from left to right, on which a schedule's entries are drawn.

use eframe::egui::{Align2, Color32, FontId, Painter, Rangef, Rect, Ui, pos2, vec2};

use super::theme::{Colors, colors};
use super::widgets::one_line;
use crate::nav::Clock;
use crate::tree::DAY_MINUTES;

pub const SCALE_HEIGHT: f32 = 16.0;

#[derive(Clone, Copy)]
pub struct HourStrip {
    pub across: Rangef,
}

/// From 1 to 7.
pub fn weekday(clock: Clock) -> u8 {
    ((clock.day() - 1) % 7 + 1) as u8
}

impl HourStrip {
    /// It fills the width of `ui`, after a column of names.
    pub fn after(ui: &Ui, names: f32) -> Self {
        let room = ui.available_rect_before_wrap().x_range();
        Self {
            across: Rangef::new(room.min + names, (room.max - 14.0).max(room.min + names + 48.0)),
        }
    }

    pub fn x(self, minute: u32) -> f32 {
        self.across.min + self.across.span() * minute as f32 / DAY_MINUTES as f32
    }

    pub fn minutes_in(self, points: f32) -> f32 {
        points / self.across.span() * DAY_MINUTES as f32
    }

    /// Where a stretch stands on the day that it begins, and on the next if it crosses midnight.
    pub fn parts(self, (from, length): (u32, u32), down: Rangef) -> [Option<Rect>; 2] {
        let part = |from: u32, to: u32| {
            (from < to).then(|| Rect::from_x_y_ranges(self.x(from)..=self.x(to), down))
        };
        [
            part(from, (from + length).min(DAY_MINUTES)),
            part(0, (from + length).saturating_sub(DAY_MINUTES)),
        ]
    }

    /// Allocates the row of hours above the entries.
    pub fn scale(self, ui: &mut Ui) {
        let (row, _) = ui.allocate_exact_size(
            vec2(ui.available_width(), SCALE_HEIGHT),
            eframe::egui::Sense::hover(),
        );
        for hour in (0..=24).step_by(self.hours_apart()) {
            let at = pos2(self.x(hour * 60), row.center().y);
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                format!("{hour:02}"),
                FontId::proportional(11.0),
                colors(ui).faint,
            );
        }
    }

    fn hours_apart(self) -> usize {
        [1, 2, 3]
            .into_iter()
            .find(|hours| self.across.span() / 24.0 * *hours as f32 >= 26.0)
            .unwrap_or(6)
    }

    pub fn paint_ground(self, painter: &Painter, colors: &Colors, down: Rangef) {
        painter.rect_filled(Rect::from_x_y_ranges(self.across, down), 0, colors.canvas);
        for hour in (0..=24).step_by(self.hours_apart()) {
            painter.vline(self.x(hour * 60), down, (1.0, colors.edge.gamma_multiply(0.5)));
        }
    }

    pub fn paint_now(self, painter: &Painter, colors: &Colors, down: Rangef, clock: Clock) {
        painter.vline(self.x((clock.hour() * 60.0) as u32), down, (2.0, colors.running));
    }
}

pub fn paint_bar(painter: &Painter, colors: &Colors, rect: Rect, fill: Color32, words: &str) {
    painter.rect_filled(rect.shrink2(vec2(0.5, 0.0)), 3, fill);
    if rect.width() > 24.0 && rect.height() > 10.0 {
        let galley = one_line(painter, words, 11.5, colors.text, rect.width() - 8.0);
        painter.galley(rect.left_center() + vec2(5.0, -galley.size().y / 2.0), galley, colors.text);
    }
}

/// The name at the start of a row.
pub fn paint_name(painter: &Painter, row: Rect, strip: HourStrip, words: &str, color: Color32) {
    let galley = one_line(painter, words, 12.5, color, strip.across.min - row.left() - 10.0);
    painter.galley(row.left_center() + vec2(4.0, -galley.size().y / 2.0), galley, color);
}
