//! Feels ahead for walls, and turns away before it meets one.

use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, cell_of, direction};

/// Radians from straight ahead.
const FEELERS: [f64; 3] = [0.0, -0.6, 0.6];

fn feeler_length(me: &Body) -> f64 {
    (me.spec.radius + 0.5 + me.velocity.length() * 0.35).min(8.0)
}

/// A push, of length 0 to about 1, away from the walls that lie along `way`.
fn repulsion(turn: &MotionContext, way: Point) -> Point {
    let me = turn.me;
    let length = feeler_length(turn.me);
    if turn.nav.grid.is_open_around(cell_of(me.at), length as i32 + 1) {
        return Point::ZERO;
    }
    let [ahead, left, right] = FEELERS.map(|angle| {
        1.0 - turn.nav.grid.reach(me.at, direction(angle).rotate(way), length) / length
    });
    let side = if left >= right { 1.0 } else { -1.0 };
    way.perp() * (left - right + side * ahead) - way * ahead * 0.5
}

/// `way`, which has length 1, bent so as to keep off walls.
pub fn along_walls(turn: &MotionContext, way: Point) -> Point {
    (way + 3.0 * repulsion(turn, way)).normalize_or(way)
}

/// By itself it goes on ahead. In a blend it only pushes.
pub struct AvoidWalls {
    pub in_blend: bool,
}

impl Motion for AvoidWalls {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let ahead = direction(turn.me.heading);
        let way =
            if self.in_blend { 3.0 * repulsion(turn, ahead) } else { along_walls(turn, ahead) };
        Ok(Intent::Go(way * turn.me.spec.speed))
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let feeler = |angle: f64| {
            OverlayShape::Trail(vec![
                me.at,
                me.at + direction(me.heading + angle) * feeler_length(me),
            ])
        };
        (Overlay::Steering, FEELERS.map(feeler).into())
    }
}
