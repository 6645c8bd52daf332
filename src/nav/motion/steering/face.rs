//! Turns on the spot to look at a target.

use crate::nav::MoveFailure;
use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Target, angle_of, turn_between};

pub struct Face(pub Target);

impl Motion for Face {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let offset = turn.nav.locate(self.0).ok_or(Intent::Fail(MoveFailure::Gone))? - turn.me.at;
        let is_facing =
            offset.length() < 1e-9 || turn_between(turn.me.heading, angle_of(offset)).abs() < 0.02;
        Ok(if is_facing { Intent::Done } else { Intent::Face(angle_of(offset)) })
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        (
            Overlay::Steering,
            vec![OverlayShape::Trail(vec![me.at, nav.locate(self.0).unwrap_or(me.at)])],
        )
    }

    fn travels(&self) -> bool {
        false
    }
}
