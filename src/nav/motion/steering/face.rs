//! Turns on the spot to look at a target.

use crate::nav::Failure;
use crate::nav::motion::{Intent, Motion, Overlay, Shape, Turn};
use crate::nav::{Body, Navigation, Target, angle_of, turn_between};

pub struct Face(pub Target);

impl Motion for Face {
    fn steer(&mut self, turn: &mut Turn) -> Result<Intent, Intent> {
        let offset = turn.nav.locate(self.0).ok_or(Intent::Fail(Failure::Gone))? - turn.me.at;
        let is_facing =
            offset.length() < 1e-9 || turn_between(turn.me.heading, angle_of(offset)).abs() < 0.02;
        Ok(if is_facing { Intent::Done } else { Intent::Face(angle_of(offset)) })
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<Shape>) {
        (Overlay::Steering, vec![Shape::Trail(vec![me.at, nav.locate(self.0).unwrap_or(me.at)])])
    }

    fn travels(&self) -> bool {
        false
    }
}
