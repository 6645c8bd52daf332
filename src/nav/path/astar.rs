//! A*: exact on any terrain.

use super::STEPS;
use super::search::{Search, octile};
use crate::nav::{Cell, Grid};

/// Both cells are open cells of the map.
pub fn find(
    search: &mut Search,
    grid: &Grid,
    from: Cell,
    to: Cell,
    allowed: impl Fn(Cell) -> bool,
) -> Option<Vec<Cell>> {
    search.begin(grid, from, to);
    while let Some((cell, _, distance)) = search.take() {
        if cell == to {
            return Some(search.trail(cell));
        }
        for next in STEPS
            .into_iter()
            .filter(|step| grid.can_step(cell, *step))
            .map(|step| cell + step)
            .filter(|next| allowed(*next))
        {
            search.offer(next, cell, distance + octile(cell, next) * u64::from(grid.cost(next)));
        }
    }
    None
}
