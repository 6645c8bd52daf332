//! The open list and the per-cell notes of a best-first search.
//! Distances are whole numbers, so that ties are exact and break the same way everywhere.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::nav::{Cell, Grid};

/// The ratio of these two is √2 to within 5e-11.
pub const STRAIGHT: u64 = 80_782;
pub const DIAGONAL: u64 = 114_243;

/// The length of the shortest way between two cells on open, plain ground.
#[inline]
pub fn octile(from: Cell, to: Cell) -> u64 {
    let gap = (to - from).abs();
    gap.min_element() as u64 * DIAGONAL + (gap.max_element() - gap.min_element()) as u64 * STRAIGHT
}

#[derive(Clone, Copy, Default)]
struct Note {
    distance: u64,
    parent: [u16; 2],
    /// Notes of an earlier search count as blank, so nothing is cleared between searches.
    search: u32,
}

#[derive(Default)]
pub struct Search {
    notes: Vec<Note>,
    /// The estimate of the whole way, what is left of it, and the cell.
    open: BinaryHeap<Reverse<(u64, u32, [u16; 2])>>,
    number: u32,
    width: usize,
    goal: Cell,
    pub effort: u64,
}

fn pack(cell: Cell) -> [u16; 2] {
    [cell.x as u16, cell.y as u16]
}

fn unpack([x, y]: [u16; 2]) -> Cell {
    Cell::new(x.into(), y.into())
}

impl Search {
    pub fn begin(&mut self, grid: &Grid, from: Cell, to: Cell) {
        let cells = grid.size().element_product() as usize;
        if self.notes.len() != cells || self.number == u32::MAX {
            (self.notes, self.number) = (vec![Note::default(); cells], 0);
        }
        (self.number, self.width, self.goal) = (self.number + 1, grid.size().x as usize, to);
        self.open.clear();
        self.offer(from, from, 0);
    }

    #[inline]
    fn note(&mut self, cell: Cell) -> &mut Note {
        &mut self.notes[cell.y as usize * self.width + cell.x as usize]
    }

    /// Notes that `cell` can be reached from `parent` at this distance from the start.
    #[inline]
    pub fn offer(&mut self, cell: Cell, parent: Cell, distance: u64) {
        let (search, left) = (self.number, octile(cell, self.goal));
        let note = self.note(cell);
        if note.search != search || distance < note.distance {
            *note = Note { distance, parent: pack(parent), search };
            self.open.push(Reverse((distance + left, left as u32, pack(cell))));
        }
    }

    /// The most promising cell, its parent, and its distance from the start.
    #[inline]
    pub fn take(&mut self) -> Option<(Cell, Cell, u64)> {
        loop {
            let Reverse((estimate, left, cell)) = self.open.pop()?;
            let note = *self.note(unpack(cell));
            if note.distance + u64::from(left) == estimate {
                self.effort += 1;
                return Some((unpack(cell), unpack(note.parent), note.distance));
            }
        }
    }

    /// The cells that lead from the start to `cell`.
    pub fn trail(&mut self, mut cell: Cell) -> Vec<Cell> {
        let mut cells = vec![cell];
        while unpack(self.note(cell).parent) != cell {
            cell = unpack(self.note(cell).parent);
            cells.push(cell);
        }
        cells.reverse();
        cells
    }
}
