//! Which cells can reach which, so that a hopeless search is refused without searching.

use super::STEPS;
use crate::nav::{Cell, Grid};

/// A number for each cell, the same throughout one connected stretch of ground.
pub fn label(grid: &Grid) -> Vec<u32> {
    let size = grid.size();
    let (mut labels, mut waiting) = (vec![0; size.element_product() as usize], Vec::new());
    for (seed, label) in
        (0..size.y).flat_map(|y| (0..size.x).map(move |x| Cell::new(x, y))).zip(1..)
    {
        waiting.push(seed);
        while let Some(cell) = waiting.pop() {
            if let Some(index) =
                grid.index(cell).filter(|index| labels[*index] == 0 && grid.is_open(cell))
            {
                labels[index] = label;
                // With no corner cut, a diagonal step joins nothing that straight ones do not.
                waiting.extend(STEPS[..4].iter().map(|step| cell + *step));
            }
        }
    }
    labels
}
