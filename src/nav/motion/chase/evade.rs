//! Runs from where a threat will be.

use super::flee::run_from;
use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Glimpse, Navigation, Point, Target};

pub struct Evade {
    pub threat: Target,
    /// Cells at which it is safe.
    pub far: f64,
}

/// No farther than halfway to the body, or it would run towards a threat that is about to pass it.
fn predicted_threat(me: &Body, threat: Glimpse) -> Point {
    threat.at + threat.velocity.clamp_length_max(me.at.distance(threat.at) / 2.0)
}

impl Motion for Evade {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let threat = turn.perceive_threat(self.threat, self.far)?;
        Ok(run_from(turn, predicted_threat(turn.me, threat)))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let threat = nav.perceive(me, self.threat);
        (
            Overlay::Chases,
            vec![
                OverlayShape::Ring { at: threat.at, radius: self.far },
                OverlayShape::Mark(predicted_threat(me, threat)),
            ],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.threat)
    }
}
