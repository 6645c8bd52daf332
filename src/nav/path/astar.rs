//! A*, cell by cell, for ground whose cost changes too often for jumps to pay.

use super::search::{Bounds, DIAGONAL, PathSearch, STRAIGHT};
use crate::nav::{Cell, Grid};

/// Both cells are open cells of the map.
pub fn find(
    search: &mut PathSearch,
    grid: &Grid,
    [from, to]: [Cell; 2],
    bounds: &mut Bounds,
) -> Option<Vec<Cell>> {
    search.begin(grid, from, to);
    while let Some((cell, _, distance)) = search.take(bounds) {
        if cell == to {
            return Some(search.trail(cell));
        }
        let three = |y: i32| {
            let row = grid.row(y);
            [-1, 0, 1].map(|x| row.get((cell.x + x) as usize).copied().unwrap_or(0))
        };
        let [[up_left, up, up_right], [left, _, right], [down_left, down, down_right]] =
            [-1, 0, 1].map(|y| three(cell.y + y));
        let mut go = |x, y, length: u64, cost: u8| {
            let step = Cell::new(x, y);
            if cost != 0 && bounds.contains(cell + step) && !grid.fences().bar(cell, step) {
                search.offer(cell + step, cell, distance + length * u64::from(cost));
            }
        };
        let past = |cost: u8, a: u8, b: u8| if a.min(b) == 0 { 0 } else { cost };
        go(1, 0, STRAIGHT, right);
        go(0, 1, STRAIGHT, down);
        go(-1, 0, STRAIGHT, left);
        go(0, -1, STRAIGHT, up);
        go(1, 1, DIAGONAL, past(down_right, down, right));
        go(-1, 1, DIAGONAL, past(down_left, down, left));
        go(-1, -1, DIAGONAL, past(up_left, up, left));
        go(1, -1, DIAGONAL, past(up_right, up, right));
    }
    None
}
