//! Fences: walls of no thickness, which stand between two cells and take neither.

use std::sync::Arc;

use super::{Cell, Point};

/// The west side of a cell if `axis` is 0, and its north side if it is 1. It bars steps along that axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fence {
    pub cell: Cell,
    pub axis: usize,
}

impl Fence {
    /// The side that a straight step from the cell crosses.
    pub fn across(cell: Cell, step: Cell) -> Self {
        Self { cell: cell.max(cell + step), axis: usize::from(step.x == 0) }
    }

    pub fn ends(self) -> [Point; 2] {
        [self.cell, self.cell + Cell::AXES[1 - self.axis]].map(|end| end.as_dvec2())
    }

    pub fn nearest_to(self, point: Point) -> Point {
        let [low, high] = self.ends();
        point.clamp(low, high)
    }

    /// Whether the segment crosses it, or passes closer to it than `radius`. A point on a fence is
    /// on the side of the cell that it is in.
    pub fn touches(self, from: Point, to: Point, radius: f64) -> bool {
        let line = f64::from(self.cell[self.axis]);
        if (from[self.axis] < line) != (to[self.axis] < line) {
            let crossing = from.lerp(to, (line - from[self.axis]) / (to - from)[self.axis]);
            if crossing.distance(self.nearest_to(crossing)) < 1e-9 {
                return true;
            }
        }
        let of_ends = self.ends().map(|end| super::maths::gap_to_segment(end, from, to));
        let of_stops = [from, to].map(|stop| stop.distance(self.nearest_to(stop)));
        of_ends.into_iter().chain(of_stops).any(|gap| gap < radius - 1e-9)
    }
}

/// The fences of one map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fences {
    width: usize,
    /// For each cell, a bit for each axis. It is empty if there is no fence.
    sides: Arc<[u8]>,
}

impl Fences {
    /// `sides` holds whole rows of `width` cells: 1 for a fence on the west, plus 2 for one on the north.
    pub fn new(width: usize, sides: Vec<u8>) -> Self {
        if sides.iter().all(|bits| *bits == 0) {
            return Self::default();
        }
        Self { width, sides: sides.into() }
    }

    pub fn sides(&self) -> &[u8] {
        &self.sides
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sides.is_empty()
    }

    pub fn has(&self, Fence { cell, axis }: Fence) -> bool {
        let is_inside = (cell.x as usize) < self.width && cell.y >= 0;
        let bits = || self.sides.get(cell.y as usize * self.width + cell.x as usize);
        is_inside && bits().is_some_and(|bits| bits >> axis & 1 == 1)
    }

    /// Those on the cell's west and north sides.
    pub fn of(&self, cell: Cell) -> impl Iterator<Item = Fence> {
        [0, 1].map(|axis| Fence { cell, axis }).into_iter().filter(|fence| self.has(*fence))
    }

    /// Whether one ends at the cell's north-west corner.
    fn meet_at(&self, cell: Cell) -> bool {
        [(cell, 0), (cell - Cell::Y, 0), (cell, 1), (cell - Cell::X, 1)]
            .into_iter()
            .any(|(cell, axis)| self.has(Fence { cell, axis }))
    }

    /// Whether one touches the cell, if only at a corner.
    pub fn touch(&self, cell: Cell) -> bool {
        let corners = [Cell::ZERO, Cell::X, Cell::Y, Cell::ONE];
        !self.is_empty() && corners.into_iter().any(|corner| self.meet_at(cell + corner))
    }

    /// Whether one of the eight steps would cross a fence, or cut the corner at its end.
    #[inline]
    pub fn bar(&self, from: Cell, step: Cell) -> bool {
        match (step.x, step.y) {
            _ if self.is_empty() => false,
            (0, 0) => false,
            (0, _) | (_, 0) => self.has(Fence::across(from, step)),
            _ => self.meet_at(from.max(from + step)),
        }
    }
}
