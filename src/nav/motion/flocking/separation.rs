//! Separation: away from mates that are too close.

use super::Mate;
use crate::nav::Point;

pub fn direction(mates: &[Mate], radius: f64) -> Point {
    let personal = (radius / 2.0).min(1.5);
    let push = |(offset, _): &Mate| {
        -offset.normalize_or_zero() * (1.0 - offset.length() / personal).max(0.0)
    };
    (3.0 * mates.iter().map(push).sum::<Point>()).clamp_length_max(2.0)
}
