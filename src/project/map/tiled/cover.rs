//! Which cells a shape stands for.

use crate::nav::{Cell, Fence, Grid, Point, cell_of};

/// Cells by which a line may miss the edge between two cells and still lie on it: a pixel in sixteen.
const SNAP: f64 = 0.07;
/// The thickness of the thickest shape that counts as a line, in cells.
const THIN: f64 = 0.25;

/// What a shape does to the map.
#[derive(Clone, Copy)]
pub enum Mark {
    /// A stretch of one row gets a cost, or with 0 becomes a wall.
    Run {
        first: Cell,
        length: i32,
        cost: u8,
    },
    Fence(Fence),
}

/// The cells whose centres the shape covers. Where it passes between two neighbouring centres
/// without covering either, the cell that it passes through counts too, so nobody walks through it.
/// A wall that runs along the edge between the two is a fence instead, and takes neither.
/// A shape that is smaller still has the cell of its middle.
///
/// The corners are in cells. `work` is increased by the steps that it took.
pub fn cover(corners: &[Point], is_closed: bool, cost: u8, work: &mut u64) -> Vec<Mark> {
    if corners.len() < 2 || !corners.iter().all(|corner| corner.is_finite()) {
        return Vec::new();
    }
    let mut marks = Vec::new();
    for (across, along) in [(0, 1), (1, 0)] {
        let mut crossings = crossings(corners, is_closed, across, along, work);
        crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for ends in crossings.chunks(if is_closed { 2 } else { 1 }) {
            let (line, from) = ends[0];
            let (_, to) = ends[ends.len() - 1];
            let first = first_centre(from);
            let end = first_centre(to);
            let middle = within_reach(from.midpoint(to));
            let mut cell = Cell::splat(line);
            if cost == 0 && to - from <= THIN && (middle - middle.round()).abs() <= SNAP {
                cell[across] = middle.round() as i32;
                marks.push(Mark::Fence(Fence { cell, axis: across }));
            } else if first == end {
                cell[across] = middle.floor() as i32;
                marks.push(Mark::Run { first: cell, length: 1, cost });
            } else if across == 0 {
                marks.push(Mark::Run { first: cell.with_x(first), length: end - first, cost });
            }
        }
    }
    if marks.is_empty() {
        let middle = corners.iter().sum::<Point>() / corners.len() as f64;
        marks.push(Mark::Run { first: cell_of(middle.map(within_reach)), length: 1, cost });
    }
    marks
}

/// Nothing farther out can come to lie on a map.
fn within_reach(at: f64) -> f64 {
    at.clamp(-1.0 - Grid::LONGEST_SIDE as f64, 1.0 + Grid::LONGEST_SIDE as f64)
}

/// The first cell whose centre is not before `at`. Turning a shape may leave it a hair off.
fn first_centre(at: f64) -> i32 {
    (within_reach(at) - 0.5 - 1e-9).ceil() as i32
}

/// Where the edges cross each line of centres: the line's place `along`, and the position `across`.
fn crossings(
    corners: &[Point],
    is_closed: bool,
    across: usize,
    along: usize,
    work: &mut u64,
) -> Vec<(i32, f64)> {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let mut found = Vec::new();
    for (a, b) in edges.take(corners.len() - usize::from(!is_closed)) {
        let lines = first_centre(a[along].min(b[along]))..first_centre(a[along].max(b[along]));
        *work += 100 * (1 + lines.len() as u64);
        if *work > super::MOST_WORK {
            return Vec::new();
        }
        found.extend(lines.map(|line| {
            let share = (f64::from(line) + 0.5 - a[along]) / (b[along] - a[along]);
            (line, a[across] + share.clamp(0.0, 1.0) * (b[across] - a[across]))
        }));
    }
    found
}
