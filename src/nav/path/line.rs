//! Bresenham's line between two cells.

use crate::nav::Cell;

/// The cells after `from`, up to and including `to`.
pub fn line(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    let gap = (to - from).abs().as_i64vec2();
    let sign = (to - from).signum();
    let steps = gap.max_element();
    (1..=steps).map(move |step| from + ((2 * step * gap + steps) / (2 * steps)).as_ivec2() * sign)
}
