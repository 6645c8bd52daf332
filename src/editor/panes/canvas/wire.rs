//! The shape of a wire, which both painting and hit testing need.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Color32, Pos2, Stroke, Vec2};

/// Below this zoom words cannot be read, and cards are plain blocks.
pub const LEGIBLE: f32 = 0.33;

pub fn wire(from: Pos2, to: Pos2, onward: Vec2, stroke: Stroke) -> CubicBezierShape {
    let bend = onward * ((to - from).dot(onward).abs() * 0.5).max(12.0);
    CubicBezierShape::from_points_stroke(
        [from, from + bend, to - bend, to],
        false,
        Color32::TRANSPARENT,
        stroke,
    )
}
