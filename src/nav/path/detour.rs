//! A* round other bodies, which come and go too often for anything to be worked out beforehand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::STEPS;
use super::search::octile;
use crate::nav::{Cell, Grid};

/// The cells of a shortest path through `allowed` cells to `to`, or else to whichever cell is
/// closest to it of the `most` that are looked at.
pub fn towards(
    grid: &Grid,
    from: Cell,
    to: Cell,
    most: usize,
    allowed: impl Fn(Cell) -> bool,
) -> Vec<Cell> {
    let (mut parents, mut best) = (FxHashMap::default(), from);
    let mut open = BinaryHeap::from([(Reverse(0), 0, from.to_array(), from.to_array())]);
    let gap = |cell: Cell| (to - cell).as_i64vec2().length_squared();
    while let Some((_, distance, cell, parent)) = open.pop().filter(|_| parents.len() < most) {
        let cell = Cell::from(cell);
        if parents.contains_key(&cell) {
            continue;
        }
        parents.insert(cell, Cell::from(parent));
        best = std::cmp::min_by_key(best, cell, |cell| gap(*cell));
        if gap(best) <= 2 && (best == to || !allowed(to) && grid.can_step(best, to - best)) {
            break;
        }
        for next in
            STEPS.into_iter().filter(|step| grid.can_step(cell, *step)).map(|step| cell + step)
        {
            if !parents.contains_key(&next) && allowed(next) {
                let distance = distance + octile(cell, next) * u64::from(grid.cost(next));
                open.push((
                    Reverse(distance + octile(next, to)),
                    distance,
                    next.to_array(),
                    cell.to_array(),
                ));
            }
        }
    }
    let back = |cell: &Cell| parents.get(cell).copied().filter(|parent| parent != cell);
    let mut cells: Vec<Cell> = std::iter::successors(Some(best), back).collect();
    cells.reverse();
    cells
}
