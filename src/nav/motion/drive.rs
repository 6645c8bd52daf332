//! Keeps one velocity, as a held key or a ball does.

use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point};

pub struct Drive {
    velocity: Point,
    /// In turns it is one step, taken when it is first asked.
    asked: bool,
}

impl Drive {
    pub fn new(velocity: Point) -> Self {
        Self { velocity, asked: false }
    }
}

impl Motion for Drive {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let has_stepped = turn.nav.clock.turn_based && std::mem::replace(&mut self.asked, true);
        Ok(if has_stepped { Intent::Done } else { Intent::Go(self.velocity) })
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        (Overlay::Steering, vec![OverlayShape::Trail(vec![me.at, me.at + self.velocity / 2.0])])
    }

    fn sidesteps(&self) -> bool {
        false
    }

    fn travels(&self) -> bool {
        self.velocity != Point::ZERO
    }
}
