//! Runs straight away from a threat, and along any wall that is in the way.

use crate::nav::motion::steering::along_walls;
use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, Target, direction};

pub struct Flee {
    pub threat: Target,
    /// Cells at which it is safe.
    pub far: f64,
}

pub(super) fn run_from(turn: &MotionContext, danger: Point) -> Intent {
    let away = (turn.me.at - danger).try_normalize().unwrap_or_else(|| direction(turn.me.heading));
    Intent::Go(along_walls(turn, away) * turn.me.spec.speed)
}

impl Motion for Flee {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let threat = turn.perceive_threat(self.threat, self.far)?;
        Ok(run_from(turn, threat.at))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        (
            Overlay::Chases,
            vec![OverlayShape::Ring {
                at: nav.locate(self.threat).unwrap_or(me.at),
                radius: self.far,
            }],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.threat)
    }
}
