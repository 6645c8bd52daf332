//! When a walker has come as near as the crowd round its goal lets it.

use super::Turn;
use crate::nav::{Body, Point};

/// Whether the body is a part of the crowd that stands on a goal and round it.
pub fn stands_round(body: &Body, goal: Point, walker: &Body) -> bool {
    body.is_gathered_at(goal)
        || body.motion.is_none() && body.at.distance(goal) < body.spec.radius + walker.spec.radius
}

/// Whether the walker touches one of that crowd.
pub fn is_crowded_out(turn: &Turn, goal: Point) -> bool {
    let (me, mut crowded) = (turn.me, false);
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
pub fn is_packed(turn: &Turn, goal: Point) -> bool {
    let (distance, mut covered) = (turn.me.at.distance(goal), 0.0);
    let open = (distance - 2.0 * turn.me.spec.radius - turn.stride().min(1.0)).max(0.0);
    turn.nav.neighbours.near(goal, distance, |near| {
        if turn.nav.bodies[near.slot as usize].motion.is_none() {
            covered += near.radius * near.radius;
        }
        true
    });
    covered >= 0.4 * open * open
}
