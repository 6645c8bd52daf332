//! The open list and the per-cell notes of a best-first search.
//! Distances are whole numbers, so that ties are exact and break the same way everywhere.

use super::corridor::Corridor;
use super::open::Open;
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

/// A cell of a map, in four bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PackedCell(u32);

impl From<Cell> for PackedCell {
    #[inline]
    fn from(cell: Cell) -> Self {
        Self((cell.x as u32) << 16 | cell.y as u32)
    }
}

impl From<PackedCell> for Cell {
    #[inline]
    fn from(PackedCell(bits): PackedCell) -> Self {
        Cell::new((bits >> 16) as i32, (bits & 0xffff) as i32)
    }
}

/// More than any distance: a path through every cell of the largest map, at the highest cost.
pub const BEYOND: u64 = 1 << 49;

/// What a search is held to.
#[derive(Clone, Copy)]
pub enum Bounds<'a> {
    /// It gives up after taking so many cells.
    Cells(u64),
    Corridor(&'a Corridor),
}

impl Bounds<'_> {
    /// The cell is on the map, or next to it.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        match self {
            Self::Cells(_) => true,
            Self::Corridor(corridor) => corridor.contains(cell),
        }
    }
}

#[derive(Default)]
pub struct PathSearch {
    /// For each cell, by how much its distance from the start is less than `ceiling`. That rises with
    /// each search, so the notes of earlier ones count as blank and nothing has to be cleared.
    leads: Vec<u64>,
    parents: Vec<u32>,
    ceiling: u64,
    /// The estimate of the whole way, what is left of it, and the cell.
    open: Open,
    width: usize,
    goal: Cell,
    pub effort: u64,
}

impl PathSearch {
    pub fn begin(&mut self, grid: &Grid, from: Cell, to: Cell) {
        let cells = grid.size().element_product() as usize;
        if self.leads.len() != cells || self.ceiling.checked_add(BEYOND).is_none() {
            self.leads = vec![0; cells];
            self.parents = vec![0; cells];
            self.ceiling = 0;
        }
        self.ceiling += BEYOND;
        self.width = grid.size().x as usize;
        self.goal = to;
        self.open.clear();
        self.offer(from, from, 0);
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width + cell.x as usize
    }

    /// Notes that `cell` can be reached from `parent` at this distance from the start.
    #[inline(always)]
    pub fn offer(&mut self, cell: Cell, parent: Cell, distance: u64) {
        let index = self.index(cell);
        let lead = self.ceiling - distance;
        if lead > self.leads[index] {
            self.leads[index] = lead;
            self.parents[index] = PackedCell::from(parent).0;
            let left = octile(cell, self.goal);
            let ties = left << 32 | u64::from(PackedCell::from(cell).0);
            self.open.push(u128::from(distance + left) << 64 | u128::from(ties));
        }
    }

    /// The most promising cell, its parent, and its distance from the start.
    #[inline]
    pub fn take(&mut self, bounds: &mut Bounds) -> Option<(Cell, Cell, u64)> {
        if let Bounds::Cells(left) = bounds {
            *left = left.checked_sub(1)?;
        }
        loop {
            let entry = self.open.pop()?;
            let cell = Cell::from(PackedCell(entry as u32));
            let left = entry as u64 >> 32;
            let index = self.index(cell);
            let distance = (entry >> 64) as u64 - left;
            if self.leads[index] == self.ceiling - distance {
                self.effort += 1;
                return Some((cell, PackedCell(self.parents[index]).into(), distance));
            }
        }
    }

    /// The cells that lead from the start to `cell`.
    pub fn trail(&self, cell: Cell) -> Vec<Cell> {
        let back = |cell: &Cell| {
            Some(PackedCell(self.parents[self.index(*cell)]).into()).filter(|parent| parent != cell)
        };
        let mut cells: Vec<Cell> = std::iter::successors(Some(cell), back).collect();
        cells.reverse();
        cells
    }
}
