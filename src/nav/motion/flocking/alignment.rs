//! Alignment: the way that the mates are going.

use super::Mate;
use crate::nav::Point;

pub fn direction(mates: &[Mate]) -> Point {
    mates.iter().map(|(_, velocity)| *velocity).sum::<Point>().normalize_or_zero()
}
