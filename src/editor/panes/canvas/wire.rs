//! The shape of a wire, which both painting and hit testing need.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Color32, Pos2, Stroke, Vec2};

/// Below this zoom a card's own type would be too small, and it shows only its name.
pub const READABLE: f32 = 0.75;
/// Below this zoom wires are straight, and sockets cannot be hit.
pub const DETAILED: f32 = 0.33;

pub fn wire(from: Pos2, to: Pos2, onward: Vec2, stroke: Stroke) -> CubicBezierShape {
    let bend = onward * ((to - from).dot(onward).abs() * 0.5).max(12.0);
    CubicBezierShape::from_points_stroke(
        [from, from + bend, to - bend, to],
        false,
        Color32::TRANSPARENT,
        stroke,
    )
}
