//! Jump point search (Harabor and Grastien, 2011), for ground of even cost. It scans 56 cells at a
//! time as bits, and passes over the turning points of diagonals without queueing them.

use super::STEPS;
use super::search::{Search, octile};
use crate::nav::{Cell, Grid};

/// Cells read at once, and the wall that pads each end of a line so that a read never runs off it.
const WINDOW: i32 = 56;
const PAD: i32 = 64;

/// Rows, or columns, with a set bit for each wall. A line of wall lies on either side.
#[derive(Default)]
struct Lines {
    bytes: Vec<u8>,
    stride: usize,
}

impl Lines {
    fn new(length: i32, count: i32, is_open: impl Fn(i32, i32) -> bool) -> Self {
        let stride = (length + 2 * PAD + 64) as usize / 8;
        let mut bytes = vec![u8::MAX; stride * (count as usize + 2)];
        for line in 0..count {
            for along in (0..length).filter(|along| is_open(*along, line)) {
                bytes[(line + 1) as usize * stride + (along + PAD) as usize / 8] &=
                    !(1 << ((along + PAD) % 8));
            }
        }
        Self { bytes, stride }
    }

    /// At least 57 cells from `along` on, the first in the lowest bit.
    #[inline(always)]
    fn walls(&self, along: i32, line: i32) -> u64 {
        let at = (line + 1) as usize * self.stride + (along + PAD) as usize / 8;
        let mut word = [0; 8];
        word.copy_from_slice(&self.bytes[at..at + 8]);
        u64::from_le_bytes(word) >> ((along + PAD) & 7)
    }

    /// From `along`, going up or down the line: the first cell that is the goal, or beside which a
    /// wall has just ended. None if a wall comes first.
    #[inline(always)]
    fn jump(&self, along: i32, line: i32, forward: bool, goal: Cell) -> Option<i32> {
        let mut from = along;
        let (stop, blocked) = loop {
            // The cell `from` is bit 0 going forward, and bit 56 going back.
            let start = if forward { from } else { from - WINDOW };
            let [before, own, after] =
                [line - 1, line, line + 1].map(|line| self.walls(start, line));
            let ended =
                |walls: u64| if forward { (walls << 1) & !walls } else { (walls >> 1) & !walls };
            let stops =
                (own | ended(before) | ended(after)) & (((1 << WINDOW) - 1) << u32::from(forward));
            if stops != 0 {
                let bit = if forward { stops.trailing_zeros() } else { stops.ilog2() };
                break (start + bit as i32, own >> bit & 1 != 0);
            }
            from += if forward { WINDOW } else { -WINDOW };
        };
        let passes_goal = goal.y == line
            && if forward {
                along < goal.x && goal.x <= stop
            } else {
                stop <= goal.x && goal.x < along
            };
        if passes_goal { Some(goal.x) } else { (!blocked).then_some(stop) }
    }
}

#[derive(Default)]
pub struct Bits {
    rows: Lines,
    columns: Lines,
}

impl Bits {
    pub fn new(grid: &Grid) -> Self {
        let size = grid.size();
        Self {
            rows: Lines::new(size.x, size.y, |x, y| grid.is_open(Cell::new(x, y))),
            columns: Lines::new(size.y, size.x, |y, x| grid.is_open(Cell::new(x, y))),
        }
    }

    #[inline(always)]
    fn straight(&self, from: Cell, step: Cell, goal: Cell) -> Option<Cell> {
        match step.y {
            0 => self.rows.jump(from.x, from.y, step.x > 0, goal).map(|x| from.with_x(x)),
            _ => self
                .columns
                .jump(from.y, from.x, step.y > 0, Cell::new(goal.y, goal.x))
                .map(|y| from.with_y(y)),
        }
    }
}

/// The corners of a shortest path; between two of them it goes diagonally first.
/// Both cells are open cells of the map.
pub fn find(
    search: &mut Search,
    grid: &Grid,
    bits: &Bits,
    from: Cell,
    to: Cell,
) -> Option<Vec<Cell>> {
    search.begin(grid, from, to);
    while let Some((cell, parent, distance)) = search.take() {
        if cell == to {
            return Some(search.trail(cell));
        }
        let mut offer = |found: Option<Cell>| {
            found
                .into_iter()
                .for_each(|next| search.offer(next, cell, distance + octile(cell, next)))
        };
        let mut explore = |step: Cell| {
            if step.x == 0 || step.y == 0 {
                return offer(bits.straight(cell, step, to));
            }
            let mut at = cell;
            while grid.can_step(at, step) {
                at += step;
                offer((at == to).then_some(to));
                offer(bits.straight(at, step.with_y(0), to));
                offer(bits.straight(at, step.with_x(0), to));
            }
        };
        if cell == parent {
            STEPS.into_iter().for_each(explore);
            continue;
        }
        let gap = cell - parent;
        let onward = if gap.x.abs() > gap.y.abs() { gap.with_y(0) } else { gap.with_x(0) }.signum();
        explore(onward);
        for side in [onward.perp(), -onward.perp()] {
            if grid.is_open(cell + side) && !grid.is_open(cell + side - onward) {
                explore(side);
                explore(side + onward);
            }
        }
    }
    None
}
