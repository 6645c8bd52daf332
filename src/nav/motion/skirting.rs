//! Ways round those who talk or use a thing, and in turns round all who stand their ground.

use super::{MotionContext, legs_of};
use crate::nav::maths::gap_to_segment;
use crate::nav::neighbours::Neighbour;
use crate::nav::path::Reached;
use crate::nav::{Cell, Point, cell_of, centre};

/// Cells that are looked through for a way round.
const MOST_SEARCHED: usize = 20_000;
/// Cells of its way on which a walker who is held up looks for the cause.
const AHEAD: f64 = 2.0;
/// As shares of two radii: the gap that a walker can just get through, and the one that it aims for.
const SQUEEZE: f64 = 0.95;
const BERTH: f64 = 1.1;

/// Whether `test` holds for a planted body within `range` of a point. It is given the sum of the two radii.
fn any_planted(
    turn: &MotionContext,
    at: Point,
    range: f64,
    mut test: impl FnMut(&Neighbour, f64) -> bool,
) -> bool {
    let mut found = false;
    turn.nav.neighbours.near(at, range, |near| {
        found = near.radius > 0.0
            && near.id != turn.me.id
            && turn.nav.bodies[near.slot as usize].is_planted()
            && test(near, near.radius + turn.me.spec.radius);
        !found
    });
    found && turn.me.spec.solid
}

/// Whether a planted body stands on the point, and the walker has come up to that body.
pub fn is_taken(turn: &MotionContext, point: Point) -> bool {
    let at = turn.me.at;
    at.distance(point) < 2.0
        && any_planted(turn, point, 1.0, |near, touching| {
            near.at.distance(point) < touching && near.at.distance(at) < touching + 0.25
        })
        && turn.nav.grid.is_clear(at, point, 0.0)
}

/// Whether a planted body is on the straight way between two points. One who stands on the goal is
/// walked up to, and does not count.
pub fn is_barred(turn: &MotionContext, from: Point, to: Point, goal: Point) -> bool {
    any_planted(turn, from.midpoint(to), from.distance(to) / 2.0 + 1.0, |near, touching| {
        gap_to_segment(near.at, from, to) < SQUEEZE * touching && near.at.distance(goal) >= touching
    })
}

/// The same, for the first stretch of a way that is given last point first.
pub fn is_barred_ahead(turn: &MotionContext, way: &[Point], goal: Point) -> bool {
    let mut left = AHEAD;
    legs_of(turn.me.at, way).any(|(from, to)| {
        let length = std::mem::replace(&mut left, 0.0);
        left = (length - from.distance(to)).max(0.0);
        length > 0.0 && is_barred(turn, from, from + (to - from).clamp_length_max(length), goal)
    })
}

/// Where the walker would pass through the cell: at its middle, or as near as planted bodies allow.
fn passing_point(turn: &MotionContext, cell: Cell) -> Point {
    if cell == cell_of(turn.me.at) {
        return turn.me.at;
    }
    let mut point = centre(cell);
    any_planted(turn, point, 1.1, |near, touching| {
        let offset = point - near.at;
        point += offset.normalize_or_zero() * (BERTH * touching - offset.length()).max(0.0);
        false
    });
    let inside = point.clamp(centre(cell) - 0.499, centre(cell) + 0.499);
    turn.nav.grid.keep_clear(inside, turn.me.spec.radius)
}

/// The points of a way to within `reach` of the goal that passes no planted body, last first.
pub fn way_round(turn: &MotionContext, goal: Point, reach: f64) -> Option<Vec<Point>> {
    let grid = &turn.nav.grid;
    let point = |cell| passing_point(turn, cell);
    let allowed = |from, to| !is_barred(turn, point(from), point(to), goal);
    let is_end = |cell, _| {
        let at = point(cell);
        at.distance(goal) <= reach.max(1.5)
            && grid.is_clear(
                at,
                goal,
                if at.distance(goal) <= reach { 0.0 } else { turn.me.spec.radius },
            )
            && (at.distance(goal) <= reach || !is_barred(turn, at, goal, goal))
    };
    let from = cell_of(turn.me.at);
    let (reached, end) =
        Reached::search(grid, from, Some(cell_of(goal)), MOST_SEARCHED, allowed, is_end);
    Some([goal].into_iter().chain(reached.way_to(end?).map(point)).collect())
}

/// In turns, the middles of the cells that lead to the goal, or up to whoever holds it, last first.
pub fn steps_round(
    turn: &MotionContext,
    goal: Cell,
    is_free: impl Fn(Cell) -> bool,
) -> Option<Vec<Point>> {
    let grid = &turn.nav.grid;
    let is_end = |cell: Cell, _| {
        let step = goal - cell;
        step == Cell::ZERO
            || step.abs().max_element() == 1 && !is_free(goal) && grid.can_step(cell, step)
    };
    let from = cell_of(turn.me.at);
    let (reached, end) =
        Reached::search(grid, from, Some(goal), 5 * MOST_SEARCHED, |_, to| is_free(to), is_end);
    Some(reached.way_to(end?).map(centre).collect())
}
