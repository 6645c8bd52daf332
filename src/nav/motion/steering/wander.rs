//! Strolls with no goal: it heads for a point that drifts round a ring in front of it.

use super::along_walls;
use crate::chance::Choice;
use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, direction};

/// Cells to the ring, and its radius.
const AHEAD: f64 = 2.0;
const RING: f64 = 0.35;
/// Radians that the point may drift in a second's root.
const DRIFT: f64 = 5.0;

pub struct Wander {
    /// A share of its top speed.
    pace: f64,
    /// It turns back when it is farther than this from that spot.
    leash: Option<(Point, f64)>,
    angle: f64,
}

impl Wander {
    pub fn new(pace: f64, leash: Option<(Point, f64)>) -> Self {
        Self { pace, leash, angle: 0.0 }
    }

    fn wander_target(&self, me: &Body) -> Point {
        me.at + direction(me.heading) * AHEAD + direction(me.heading + self.angle) * RING
    }
}

impl Motion for Wander {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let me = turn.me;
        let dt = turn.dt;
        self.angle += (2.0 * turn.random.choose(Choice::Noise) - 1.0) * DRIFT * dt.sqrt();
        let mut way = (self.wander_target(me) - me.at).normalize();
        if turn.nav.clock.turn_based {
            way = direction(self.angle);
        }
        if let Some((home, range)) =
            self.leash.filter(|(home, range)| home.distance(me.at) > 0.7 * range)
        {
            let strain = (home.distance(me.at) / range - 0.7) / 0.3;
            way =
                (way + (home - me.at).normalize() * strain.min(9.0) * 1.5).normalize_or(way.perp());
        }
        Ok(Intent::Go(along_walls(turn, way) * me.spec.speed * self.pace))
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let mut shapes = vec![
            OverlayShape::Ring { at: me.at + direction(me.heading) * AHEAD, radius: RING },
            OverlayShape::Mark(self.wander_target(me)),
        ];
        shapes.extend(self.leash.map(|(at, radius)| OverlayShape::Ring { at, radius }));
        (Overlay::Steering, shapes)
    }
}
