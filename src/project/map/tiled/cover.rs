//! Which cells a shape stands for.

use crate::nav::{Cell, Grid, Point, cell_of};

/// The first cell of a stretch of one row, and its length.
pub type Run = (Cell, i32);

/// The cells whose centres the shape covers. Where it passes between two neighbouring centres
/// without covering either, as a fence does, the cell that it passes through counts too, so nobody
/// walks through it. A shape that is smaller still has the cell of its middle.
///
/// The corners are in cells. `work` is increased by the steps that it took.
pub fn cover(corners: &[Point], is_closed: bool, work: &mut u64) -> Vec<Run> {
    if corners.len() < 2 || !corners.iter().all(|corner| corner.is_finite()) {
        return Vec::new();
    }
    let mut runs = Vec::new();
    for (across, along) in [(0, 1), (1, 0)] {
        let mut crossings = crossings(corners, is_closed, across, along, work);
        crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for ends in crossings.chunks(if is_closed { 2 } else { 1 }) {
            let ((line, from), (_, to)) = (ends[0], ends[ends.len() - 1]);
            let (first, end) = (first_centre(from), first_centre(to));
            let mut cell = Cell::splat(line);
            if first == end {
                cell[across] = within_reach((from + to) / 2.0).floor() as i32;
                runs.push((cell, 1));
            } else if across == 0 {
                runs.push((cell.with_x(first), end - first));
            }
        }
    }
    if runs.is_empty() {
        let middle = corners.iter().sum::<Point>() / corners.len() as f64;
        runs.push((cell_of(middle.map(within_reach)), 1));
    }
    runs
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
