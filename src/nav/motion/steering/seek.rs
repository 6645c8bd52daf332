//! Full speed straight at a target.

use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Target};

pub struct Seek(pub Aim);

impl Motion for Seek {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let goal = turn.pursue(self.0)?.at;
        Ok(Intent::Go(turn.seek(goal)))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        (
            Overlay::Steering,
            vec![OverlayShape::Trail(vec![me.at, nav.locate(self.0.target).unwrap_or(me.at)])],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.0.target)
    }
}
