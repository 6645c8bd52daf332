//! Turns a path of cells into a few straight legs that a body can walk.

use crate::nav::{Cell, Grid, Point, cell_of, centre};

/// Cells; no leg spans more, which keeps the cost in step with the path's length.
const LONGEST_LEG: usize = 48;

/// The points to head for, after `from` and ending in `to`. `cells` lead from the one to the other.
/// A leg keeps `radius` from walls, and cuts across no ground that costs more than it replaces.
pub fn smooth(grid: &Grid, cells: &[Cell], from: Point, to: Point, radius: f64) -> Vec<Point> {
    let mut points = vec![from];
    points.extend(cells.iter().copied().map(centre));
    points.push(to);

    let mut legs = Vec::new();
    let mut anchor = 0;
    while anchor + 1 < points.len() {
        let cost = |index: usize| grid.cost(cell_of(points[index]));
        let mut reach = anchor + 1;
        while reach + 1 < points.len()
            && reach - anchor < LONGEST_LEG
            && cost(reach + 1) == cost(anchor + 1)
        {
            let dearest = cost(anchor + 1);
            let start = points[anchor];
            let end = points[reach + 1];
            if !grid.is_clear(start, end, radius)
                || !(grid.is_even() || grid.sweep(start, end, 0.05, |cost| cost <= dearest))
            {
                break;
            }
            reach += 1;
        }
        legs.push(points[reach]);
        anchor = reach;
    }
    legs.dedup();
    legs
}
