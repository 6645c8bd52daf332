//! Cohesion: towards the middle of the mates.

use super::Mate;
use crate::nav::Point;

pub fn direction(mates: &[Mate], radius: f64) -> Point {
    (2.0 * mates.iter().map(|(offset, _)| *offset).sum::<Point>()
        / (mates.len().max(1) as f64 * radius))
        .clamp_length_max(1.0)
}
