//! Jump point search (Harabor and Grastien, 2011). It passes over the turning points of diagonals
//! without queueing them, stops wherever the cost of the ground changes or a fence stands, and
//! remembers where each jump point leads.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::STEPS;
use super::bits::Bits;
use super::search::{Bounds, PackedCell, PathSearch, octile};
use crate::nav::{Cell, Grid};

/// Jumps that are remembered. Beyond that all are forgotten.
const MOST_JUMPS: usize = 8 << 20;

/// Where one can jump from a cell, having come to it in one direction.
struct Fan {
    jumps: Range<u32>,
    /// The corners of the ground that was looked at. A door elsewhere cannot change the jumps.
    seen: [PackedCell; 2],
    /// The grid's version when that was last checked.
    version: u32,
}

#[derive(Default)]
pub struct Jumps {
    fans: FxHashMap<(PackedCell, [i8; 2]), Fan>,
    /// Where each jump ends, and its length on plain ground.
    jumps: Vec<(PackedCell, u32)>,
}

/// Calls `land` for each cell that can be jumped to. It makes no jump that begins or turns outside `bounds`.
/// Returns the corners of the ground looked at.
fn fan_out(
    grid: &Grid,
    bits: &Bits,
    (cell, onward): (Cell, Cell),
    goal: Option<Cell>,
    bounds: Bounds,
    mut land: impl FnMut(Cell),
) -> [Cell; 2] {
    let mut seen = [cell; 2];
    let mut explore = |step: Cell| {
        let mut straight = |from: Cell, step: Cell, land: &mut dyn FnMut(Cell)| {
            if !bounds.contains(from + step) {
                return;
            }
            let (stop, is_open) = bits.scan(from, step);
            seen = [seen[0].min(stop), seen[1].max(stop)];
            match goal
                .filter(|goal| *goal != from && *goal == goal.clamp(from.min(stop), from.max(stop)))
            {
                Some(goal) => land(goal),
                None if is_open => land(stop),
                None => {}
            }
        };
        if step.x == 0 || step.y == 0 {
            if !grid.fences().bar(cell, step) {
                straight(cell, step, &mut land);
            }
            return;
        }
        let mut at = cell;
        while bounds.contains(at + step) && grid.can_step(at, step) {
            at += step;
            if Some(at) == goal || bits.is_border(at) {
                land(at);
                break;
            }
            straight(at, step.with_y(0), &mut land);
            straight(at, step.with_x(0), &mut land);
        }
        seen = [seen[0].min(at), seen[1].max(at)];
    };
    if onward == Cell::ZERO {
        for step in STEPS {
            explore(step);
        }
    } else {
        explore(onward);
        for side in [onward.perp(), -onward.perp()] {
            if grid.is_open(cell + side) && !grid.is_open(cell + side - onward) {
                explore(side);
                explore(side + onward);
            }
        }
    }
    [(seen[0] - 1).max(Cell::ZERO), seen[1] + 1]
}

impl Jumps {
    /// The corners of a shortest path; between two of them it goes diagonally first.
    /// Both cells are open cells of the map.
    pub fn find(
        &mut self,
        search: &mut PathSearch,
        grid: &Grid,
        bits: &Bits,
        [from, to]: [Cell; 2],
        bounds: &mut Bounds,
    ) -> Option<Vec<Cell>> {
        search.begin(grid, from, to);
        // A jump crosses ground of one cost, which is that of its end.
        let cost = |end: Cell| if grid.is_even() { 1 } else { u64::from(grid.cost(end)) };
        let has_borders = !grid.is_even() || !grid.fences().is_empty();
        while let Some((cell, parent, distance)) = search.take(bounds) {
            if cell == to {
                return Some(search.trail(cell));
            }
            let gap = if has_borders && bits.is_border(cell) { Cell::ZERO } else { cell - parent };
            let onward =
                if gap.x.abs() > gap.y.abs() { gap.with_y(0) } else { gap.with_x(0) }.signum();
            let is_worth_keeping = cell != from && matches!(bounds, Bounds::Cells(_));
            match is_worth_keeping.then(|| self.fan(grid, bits, cell, onward, to)).flatten() {
                Some(jumps) => {
                    for &(end, length) in jumps {
                        search.offer(
                            end.into(),
                            cell,
                            distance + u64::from(length) * cost(end.into()),
                        );
                    }
                }
                None => drop(fan_out(grid, bits, (cell, onward), Some(to), *bounds, |end| {
                    if bounds.contains(end) {
                        search.offer(end, cell, distance + octile(cell, end) * cost(end));
                    }
                })),
            }
        }
        None
    }

    /// The remembered jumps from a cell, unless the goal may lie in their way.
    #[inline]
    fn fan(
        &mut self,
        grid: &Grid,
        bits: &Bits,
        cell: Cell,
        onward: Cell,
        goal: Cell,
    ) -> Option<&[(PackedCell, u32)]> {
        if self.jumps.len() > MOST_JUMPS {
            *self = Self::default();
        }
        let jumps = &mut self.jumps;
        let version = grid.version();
        let mut work_out = || {
            let first = jumps.len() as u32;
            let seen = fan_out(grid, bits, (cell, onward), None, Bounds::Cells(u64::MAX), |end| {
                jumps.push((end.into(), octile(cell, end) as u32));
            });
            Fan { jumps: first..jumps.len() as u32, seen: seen.map(PackedCell::from), version }
        };
        let key = (cell.into(), onward.to_array().map(|step| step as i8));
        let fan = self.fans.entry(key).or_insert_with(&mut work_out);
        let sees =
            |fan: &Fan, cell: Cell| cell == cell.clamp(fan.seen[0].into(), fan.seen[1].into());
        if fan.version != version {
            if grid.doors_since(fan.version).any(|door| sees(fan, door)) {
                *fan = work_out();
            }
            fan.version = version;
        }
        (!sees(fan, goal)).then(|| &self.jumps[fan.jumps.start as usize..fan.jumps.end as usize])
    }
}
