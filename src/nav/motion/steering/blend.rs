//! Several moves at once: the sum of their wishes, each times its weight.

use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, Target};

/// It ends when its first part does. Any other part that has nothing to do adds nothing.
pub struct Blend(pub Vec<(f64, Box<dyn Motion>)>);

impl Motion for Blend {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let mut sum = Point::ZERO;
        for (index, (weight, part)) in self.0.iter_mut().enumerate() {
            // Only the first part judges whether the body is getting anywhere.
            let progress = *turn.progress;
            let intent = part.steer(turn).unwrap_or_else(|end| end);
            if index > 0 {
                *turn.progress = progress;
            }
            match intent {
                Intent::Go(wish) => sum += wish * *weight,
                other if index == 0 => return Ok(other),
                _ => {}
            }
        }
        Ok(Intent::Go(sum))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        (Overlay::Steering, self.0.iter().flat_map(|(_, part)| part.sketch(nav, me).1).collect())
    }

    fn target(&self) -> Option<Target> {
        self.0.first()?.1.target()
    }
}
