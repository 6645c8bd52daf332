//! Tells a doorway from other narrow places, so that a crowd in a room does not count as reaching out of it.

use super::path::STEPS;
use super::{Cell, Grid};

/// Cells across the widest doorway, and of the wall that must run on beside it.
const WIDEST: i32 = 16;
const WALL: i32 = 2;

impl Grid {
    /// The first doorway through which a chain of neighbouring cells enters a room: the cell outside, and the step in.
    pub fn doorway_on(&self, mut cells: impl Iterator<Item = Cell>) -> Option<(Cell, Cell)> {
        let mut from = cells.next().filter(|_| !self.is_endless())?;
        cells.find_map(|to| {
            let step = to - std::mem::replace(&mut from, to);
            let parts = [step.with_y(0), step.with_x(0)].map(|part| (to - part, part));
            parts
                .into_iter()
                .find(|&(from, part)| part != Cell::ZERO && self.is_doorway(from, part))
        })
    }

    /// Whether a straight step from the cell leads through a gap in a straight wall, into a room
    /// that is at least three cells each way.
    pub fn is_doorway(&self, from: Cell, step: Cell) -> bool {
        let inside = from + step;
        let is_gap = |cell: Cell| self.can_step(cell, -step);
        let mut width = 1;
        let mut wall = 0;
        for side in [step.perp(), -step.perp()] {
            let mut cell = inside;
            while width <= WIDEST && self.can_step(cell, side) && is_gap(cell + side) {
                cell += side;
                width += 1;
            }
            for _ in 0..WALL {
                if !self.can_step(cell, side) {
                    break;
                } else if is_gap(cell + side) {
                    return false;
                }
                cell += side;
                wall += 1;
            }
        }
        let is_floor = |middle: Cell| STEPS.iter().all(|next| self.can_step(middle, *next));
        wall >= WALL && (-1..=1).any(|aside| is_floor(inside + step + step.perp() * aside))
    }
}
