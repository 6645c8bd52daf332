//! Searches round other bodies, which come and go too often for anything to be worked out beforehand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::STEPS;
use super::search::{STRAIGHT, octile};
use crate::nav::{Cell, Grid};

/// The cells that a search has reached, each with the one before it and its distance from the start.
pub struct Reached(FxHashMap<Cell, (Cell, u64)>);

impl Reached {
    /// Goes from `from` by `allowed` steps, the most promising first: towards `aim`, or with none evenly
    /// all round. It stops after `most` cells, or at the first cell that `is_end`, which it also returns.
    pub fn search(
        grid: &Grid,
        from: Cell,
        aim: Option<Cell>,
        most: usize,
        allowed: impl Fn(Cell, Cell) -> bool,
        mut is_end: impl FnMut(Cell, f64) -> bool,
    ) -> (Self, Option<Cell>) {
        let mut reached = FxHashMap::default();
        let mut open = BinaryHeap::from([(Reverse(0), 0, from.to_array(), from.to_array())]);
        while let Some((_, distance, cell, parent)) = open.pop().filter(|_| reached.len() < most) {
            let cell = Cell::from(cell);
            let Entry::Vacant(entry) = reached.entry(cell) else { continue };
            entry.insert((Cell::from(parent), distance));
            if is_end(cell, distance as f64 / STRAIGHT as f64) {
                return (Self(reached), Some(cell));
            }
            for step in STEPS {
                let next = cell + step;
                if !reached.contains_key(&next) && grid.can_step(cell, step) && allowed(cell, next)
                {
                    let cost = if aim.is_some() { grid.cost(next) } else { 1 };
                    let distance = distance + octile(cell, next) * u64::from(cost);
                    let whole = distance + aim.map_or(0, |aim| octile(next, aim));
                    open.push((Reverse(whole), distance, next.to_array(), cell.to_array()));
                }
            }
        }
        (Self(reached), None)
    }

    /// Cells from the start.
    pub fn distance(&self, cell: Cell) -> Option<f64> {
        self.0.get(&cell).map(|(_, distance)| *distance as f64 / STRAIGHT as f64)
    }

    /// The cells that lead to a reached one, last first, and without the start.
    pub fn way_to(&self, end: Cell) -> impl Iterator<Item = Cell> {
        let parent = |cell: &Cell| self.0.get(cell).map(|(parent, _)| *parent);
        std::iter::successors(Some(end), parent).take_while(move |cell| parent(cell) != Some(*cell))
    }
}
