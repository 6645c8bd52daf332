//! The map as bits, by rows and by columns, so that a search can scan 56 cells at a time.

use super::STEPS;
use crate::nav::{Cell, Grid};

/// Cells read at once, and the padding at each end of a line, so that a read never runs off it.
const WINDOW: i32 = 56;
const PAD: i32 = 64;

/// A bit for each cell of each row, or of each column. One more line lies on either side.
struct BitLines {
    bytes: Vec<u8>,
    stride: usize,
}

impl BitLines {
    fn new(length: i32, count: i32, fill: u8) -> Self {
        let stride = (length + 2 * PAD + 64) as usize / 8;
        Self { bytes: vec![fill; stride * (count as usize + 2)], stride }
    }

    #[inline(always)]
    fn byte(&self, along: i32, line: i32) -> usize {
        (line + 1) as usize * self.stride + (along + PAD) as usize / 8
    }

    #[inline(always)]
    fn set(&mut self, along: i32, line: i32, is_set: bool) {
        let at = self.byte(along, line);
        self.bytes[at] = self.bytes[at] & !(1 << (along & 7)) | u8::from(is_set) << (along & 7);
    }

    /// At least 57 cells from `along` on, the first in the lowest bit.
    #[inline(always)]
    fn read(&self, along: i32, line: i32) -> u64 {
        let at = self.byte(along, line);
        let mut word = [0; 8];
        word.copy_from_slice(&self.bytes[at..at + 8]);
        u64::from_le_bytes(word) >> (along & 7)
    }
}

/// Fills the lines of rows and of columns, a byte at a time.
struct BitWriter {
    lines: [BitLines; 2],
    height: i32,
    /// For each column, the bits of the rows since its last byte.
    pending: Vec<u8>,
}

impl BitWriter {
    fn new(Cell { x: width, y: height }: Cell, fill: u8) -> Self {
        let lines = [BitLines::new(width, height, fill), BitLines::new(height, width, fill)];
        Self { lines, height, pending: vec![0; width as usize] }
    }

    /// Flips the bits of these cells of a row. The rows come in order.
    fn flip(&mut self, y: i32, cells: &[bool]) {
        let [rows, columns] = &mut self.lines;
        let first = rows.byte(0, y);
        for (byte, eight) in rows.bytes[first..].iter_mut().zip(cells.chunks(8)) {
            *byte ^= eight.iter().rev().fold(0, |bits, is_set| bits << 1 | u8::from(*is_set));
        }
        for (bits, is_set) in self.pending.iter_mut().zip(cells) {
            *bits |= u8::from(*is_set) << (y & 7);
        }
        if y & 7 == 7 || y + 1 == self.height {
            for (x, bits) in (0..).zip(&mut self.pending) {
                let at = columns.byte(y, x);
                columns.bytes[at] ^= std::mem::take(bits);
            }
        }
    }
}

/// Each pair is by rows, and by columns. A border is an open cell with a neighbour of another cost,
/// or one that a fence touches.
pub struct Bits {
    walls: [BitLines; 2],
    borders: [BitLines; 2],
    /// The share of the cells that were borders at first.
    pub patchiness: f64,
}

impl Bits {
    pub fn new(grid: &Grid) -> Self {
        let Cell { x: width, y: height } = grid.size();
        let mut walls = BitWriter::new(grid.size(), u8::MAX);
        let mut borders = BitWriter::new(grid.size(), 0);
        let mut border_count = 0;
        let mut are_open = vec![false; width as usize];
        let mut differs = vec![false; width as usize];
        for y in 0..height {
            let row = grid.row(y);
            differs.fill(false);
            for step in STEPS.into_iter().filter(|_| !grid.is_even()) {
                let own = usize::from(step.x < 0);
                let theirs = usize::from(step.x > 0);
                let beside = grid.row(y + step.y).get(theirs..).unwrap_or_default();
                for ((differs, own), other) in
                    differs[own..].iter_mut().zip(&row[own..]).zip(beside)
                {
                    *differs |= (*other != 0) & (other != own);
                }
            }
            for (x, differs) in (0..).zip(&mut differs).take_while(|_| !grid.fences().is_empty()) {
                *differs |= grid.fences().touch(Cell::new(x, y));
            }
            for ((differs, is_open), cost) in differs.iter_mut().zip(&mut are_open).zip(row) {
                *is_open = *cost != 0;
                *differs &= *is_open;
            }
            border_count += differs.iter().map(|differs| u32::from(*differs)).sum::<u32>();
            walls.flip(y, &are_open);
            borders.flip(y, &differs);
        }
        let patchiness = f64::from(border_count) / f64::from(width * height);
        Self { walls: walls.lines, borders: borders.lines, patchiness }
    }

    /// Takes in a change to one cell.
    pub fn update(&mut self, grid: &Grid, door: Cell) {
        set(&mut self.walls, door, !grid.is_open(door));
        for cell in STEPS.into_iter().chain([Cell::ZERO]).map(|step| door + step) {
            let differs = |step: &Cell| ![0, grid.cost(cell)].contains(&grid.cost(cell + *step));
            let is_border = STEPS.iter().any(differs) || grid.fences().touch(cell);
            set(&mut self.borders, cell, grid.is_open(cell) && is_border);
        }
    }

    #[inline(always)]
    pub fn is_border(&self, cell: Cell) -> bool {
        self.borders[0].read(cell.x, cell.y) & 1 != 0
    }

    /// Going straight on from a cell, the first that is a wall or a border, or beside which a wall
    /// has just ended; and whether it is open.
    #[inline(always)]
    pub fn scan(&self, cell: Cell, step: Cell) -> (Cell, bool) {
        let axis = usize::from(step.x == 0);
        let mut from = cell[axis];
        let line = cell[1 - axis];
        let forward = step[axis] > 0;
        loop {
            // The cell `from` is bit 0 going forward, and bit 56 going back.
            let start = if forward { from } else { from - WINDOW };
            let walls = |line| self.walls[axis].read(start, line);
            let [before, own, after] = [walls(line - 1), walls(line), walls(line + 1)];
            let ended =
                |walls: u64| if forward { (walls << 1) & !walls } else { (walls >> 1) & !walls };
            let stops = (own | ended(before) | ended(after) | self.borders[axis].read(start, line))
                & (((1 << WINDOW) - 1) << u32::from(forward));
            if stops != 0 {
                let bit = if forward { stops.trailing_zeros() } else { stops.ilog2() };
                let along = start + bit as i32;
                let stop = if axis == 0 { cell.with_x(along) } else { cell.with_y(along) };
                return (stop, own >> bit & 1 == 0);
            }
            from += if forward { WINDOW } else { -WINDOW };
        }
    }
}

#[inline(always)]
fn set([rows, columns]: &mut [BitLines; 2], cell: Cell, is_set: bool) {
    rows.set(cell.x, cell.y, is_set);
    columns.set(cell.y, cell.x, is_set);
}
