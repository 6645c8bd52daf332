//! Walkers see each other coming and step aside early. Since all keep right, crowds form lanes.

use super::motion::Motion;
use super::traffic::HELD_UP;
use super::{Body, Navigation, Point, Target, cell_of};

/// Others that one body heeds at a time.
const MOST_HEEDED: usize = 16;

/// `wanted`, bent so as to pass whoever is in the way.
pub fn sidestep(nav: &Navigation, me: &Body, wanted: Point, motion: &dyn Motion) -> Point {
    let speed = wanted.length().min(me.spec.speed);
    if !me.spec.solid || speed < 1e-6 || !motion.sidesteps() {
        return wanted;
    }
    let ahead = wanted.normalize();
    let to_goal = motion.goal().map_or(f64::INFINITY, |goal| goal.distance(me.at));
    let range = (1.0 + speed * 0.3).min(3.0).min(to_goal);
    let mut swerve = 0.0;
    let mut heeded = 0;
    let mut pace = speed;
    nav.neighbours.near(me.at, range, |near| {
        let offset = near.at - me.at;
        let forward = offset.dot(ahead);
        let aside = ahead.perp_dot(offset);
        let room = me.spec.radius + near.radius + 0.15;
        let closing = speed - near.velocity.dot(ahead) > 0.1 * speed;
        let is_quarry = motion.target() == Some(Target::Body(near.id));
        if forward > 0.0 && aside.abs() < room && closing && near.radius > 0.0 && !is_quarry {
            // One who stands clear beyond the next corner is not in the way. A swerve for him could
            // keep the walker from ever reaching that corner.
            if let [.., _, corner] = *motion.way()
                && forward > corner.distance(me.at)
                && corner.distance(near.at) >= me.spec.radius + near.radius
            {
                return true;
            }
            heeded += 1;
            let other = &nav.bodies[near.slot as usize];
            let is_queue = me.progress.in_vain.max(other.progress.in_vain) > HELD_UP;
            if is_queue && other.course().dot(ahead) > 0.0 {
                // Nobody pushes past a queue, or presses on the one who is before them in it.
                let touching = me.spec.radius + near.radius;
                if other.precedence() > me.precedence() && aside.abs() < 0.9 * touching {
                    let gap = (offset.length() / touching - 1.1).max(0.0);
                    pace = pace.min(near.velocity.dot(ahead).max(0.0) + 2.0 * gap * speed);
                }
                return heeded < MOST_HEEDED;
            }
            // A swerve may be what keeps a walker from getting on, so in the end it tries pushing.
            if me.progress.strain > 0.25 && !other.is_planted() && other.motion.is_none() {
                return heeded < MOST_HEEDED;
            }
            // Head on, both keep right.
            let side = if aside > 0.05 { -1.0 } else { 1.0 };
            let open = nav.grid.is_open(cell_of(near.at + ahead.perp() * side * room));
            swerve +=
                if open { side } else { -side } * (room - aside.abs()) / forward.max(0.4) * 1.5;
        }
        heeded < MOST_HEEDED
    });
    let bent = (ahead + ahead.perp() * f64::clamp(swerve, -1.5, 1.5)).normalize();
    if swerve == 0.0 || !nav.grid.is_open(cell_of(me.at + bent * (me.spec.radius + 0.3))) {
        if pace < speed { ahead * pace } else { wanted }
    } else {
        bent * pace
    }
}
