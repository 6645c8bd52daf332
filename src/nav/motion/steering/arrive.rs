//! Straight at a target, slowing down so as to stop there.

use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, MoveFailure, Navigation, Target};

pub struct Arrive {
    pub aim: Aim,
    /// Cells; it slows down inside this distance, or sooner if its force is weak.
    pub slow: f64,
}

impl Motion for Arrive {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let Aim { target, near } = self.aim;
        let reach = turn.reach(target, near);
        let spot = if reach > 0.0 {
            turn.pursue(self.aim)?.at
        } else {
            turn.check_progress()?;
            turn.nav.locate(target).ok_or(Intent::Fail(MoveFailure::Gone))?
        };
        let share = ((spot.distance(turn.me.at) - reach) / self.slow.max(1e-9)).clamp(0.1, 1.0);
        Ok(match turn.stop_at(spot) {
            Intent::Go(velocity) => {
                Intent::Go(velocity.clamp_length_max(share * turn.me.spec.speed))
            }
            end => end,
        })
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let at = nav.locate(self.aim.target).unwrap_or(me.at);
        (
            Overlay::Steering,
            vec![
                OverlayShape::Trail(vec![me.at, at]),
                OverlayShape::Ring { at, radius: self.slow },
            ],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.aim.target)
    }
}
