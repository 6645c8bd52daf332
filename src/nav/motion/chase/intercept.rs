//! Heads for where the prey will be.

use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Glimpse, Navigation, Point, Target};

/// Seconds; no guess looks farther ahead.
const HORIZON: f64 = 10.0;

/// Where the prey will be after the time that it takes to close the range at the closing speed.
/// When the two move alike that speed is nothing, so it is never taken as less than
/// half the hunter's own.
pub fn meeting_point(hunter: Glimpse, speed: f64, prey: Glimpse) -> Point {
    let closing = (prey.velocity - hunter.velocity).length().max(0.5 * speed).max(1e-9);
    prey.at + prey.velocity * (hunter.at.distance(prey.at) / closing).min(HORIZON)
}

fn predict(me: &Body, other: Glimpse) -> Point {
    meeting_point(Glimpse { at: me.at, velocity: me.velocity }, me.spec.speed, other)
}

pub struct Intercept(pub Aim);

impl Motion for Intercept {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let me = turn.me;
        let prey = turn.pursue(self.0)?;
        let guess = predict(me, prey);
        // A guess behind the hunter means that the prey is coming straight at it.
        Ok(Intent::Go(turn.seek(if (guess - me.at).dot(prey.at - me.at) > 0.0 {
            guess
        } else {
            prey.at
        })))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let prey = nav.perceive(me, self.0.target);
        (
            Overlay::Chases,
            vec![
                OverlayShape::Trail(vec![me.at, predict(me, prey), prey.at]),
                OverlayShape::Mark(predict(me, prey)),
            ],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.0.target)
    }
}
