//! Points and angles. Trigonometry comes from `libm`, which gives the same bits on every system.

use std::f64::consts::{PI, TAU};

/// In cells: x runs right and y down.
pub type Point = glam::DVec2;

/// Radians from east, turning towards south.
pub fn angle_of(vector: Point) -> f64 {
    libm::atan2(vector.y, vector.x)
}

pub fn direction(angle: f64) -> Point {
    Point::new(libm::cos(angle), libm::sin(angle))
}

/// The shorter turn that takes `from` to `to`, between -π and π.
pub fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// How far a point is from the segment between two others.
pub fn gap_to_segment(point: Point, from: Point, to: Point) -> f64 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(1e-18);
    point.distance(from + along * share.clamp(0.0, 1.0))
}
