//! When a walker has come as near as the crowd round its goal lets it.

use super::{MotionContext, cells_of, length_of};
use crate::nav::path::{Reached, STEPS};
use crate::nav::{Body, Cell, Point, cell_of, centre};

/// Cells inside a doorway from which a jostle cannot put a walker out again in one step.
const THRESHOLD: f64 = 0.45;
/// Cells by which a way must be longer than the straight line, for it to lead round a wall.
const ROUNDABOUT: f64 = 1.5;
/// Cells that are looked through for a place in a crowd.
const MOST_SEARCHED: usize = 4096;
/// Cells by which a walker will go farther from the goal, to get round the crowd.
const BACKING: f64 = 2.0;

/// Whether the body is a part of the crowd that stands on a goal and round it.
pub fn stands_round(body: &Body, goal: Point, walker: &Body) -> bool {
    body.is_gathered_at(goal)
        || (body.held || body.motion.is_none())
            && body.at.distance(goal) < body.spec.radius + walker.spec.radius
}

/// Whether the walker touches one of that crowd.
pub fn is_crowded_out(turn: &MotionContext, goal: Point) -> bool {
    let me = turn.me;
    let mut crowded = false;
    // After a long struggle, it is enough that only a body or so is between them.
    let between = if turn.progress.in_vain > 20.0 { 1.5 } else { 0.05 };
    let reach = me.spec.radius + between + turn.stride().min(me.spec.radius);
    turn.nav.neighbours.near(me.at, reach + 0.5, |near| {
        crowded = near.id != me.id
            && me.spec.solid
            && near.radius > 0.0
            && near.at.distance(me.at) < reach + near.radius
            && stands_round(&turn.nav.bodies[near.slot as usize], goal, me)
            && turn.nav.grid.is_clear(me.at, near.at, 0.0);
        !crowded
    });
    crowded
}

/// Whether those who stand nearer to the goal leave no room worth pushing on for.
pub fn is_packed(turn: &MotionContext, goal: Point) -> bool {
    let distance = turn.me.at.distance(goal);
    let mut covered = 0.0;
    let open = (distance - 2.0 * turn.me.spec.radius - turn.stride().min(1.0)).max(0.0);
    turn.nav.neighbours.near(goal, distance, |near| {
        if turn.nav.bodies[near.slot as usize].motion.is_none() {
            covered += near.radius * near.radius;
        }
        true
    });
    covered >= 0.4 * open * open
}

/// Whether a wall parts the walker from the goal at the end of its way, so that it may not stop here.
/// A crowd that has filled all the room there is reaches round a corner, but never out of a doorway.
pub fn is_shut_out(turn: &MotionContext, way: &[Point], goal: Point) -> bool {
    let grid = &turn.nav.grid;
    let at = turn.me.at;
    let is_on_threshold = |step: &Cell| {
        let inward = step.as_dvec2();
        let from = cell_of(at) - *step;
        cell_of(at - inward * THRESHOLD) == from
            && (goal - at).dot(inward) > 0.0
            && grid.can_step(from, *step)
            && grid.is_doorway(from, *step)
    };
    turn.progress.strain < 0.5 && length_of(at, way) > at.distance(goal) + ROUNDABOUT
        || STEPS[..4].iter().any(is_on_threshold)
        || grid.doorway_on(cells_of(at, way, turn.nav.clock.turn_based)).is_some()
}

/// The middles of the cells that lead round the crowd to the free one that is nearest to the goal,
/// last first, if that is more than `gain` cells nearer than the walker is. Nearness is as one walks.
pub fn way_to_seat(
    turn: &MotionContext,
    goal: Point,
    gain: f64,
    is_free: impl Fn(Cell) -> bool,
) -> Option<Vec<Point>> {
    let grid = &turn.nav.grid;
    let from = cell_of(turn.me.at);
    let mut own = f64::INFINITY;
    let is_beyond = |cell, distance| {
        if cell == from {
            own = distance;
        }
        distance > own + BACKING
    };
    let (around, _) =
        Reached::search(grid, cell_of(goal), None, MOST_SEARCHED, |_, _| true, is_beyond);
    let mut best = (around.distance(from)? - gain, None);
    let allowed = |_, to| around.distance(to).is_some() && is_free(to);
    let (reached, _) = Reached::search(grid, from, None, MOST_SEARCHED, allowed, |cell, _| {
        if let Some(distance) = around.distance(cell).filter(|distance| *distance < best.0) {
            best = (distance, Some(cell));
        }
        false
    });
    Some(reached.way_to(best.1?).map(centre).collect())
}
