//! The basic chase: close the gap on each axis, or to evade, widen it.

use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, Target};

pub enum AxisChase {
    Close(Aim),
    /// Until the threat is so many cells off.
    Widen(Target, f64),
}

impl AxisChase {
    fn other(&self) -> Target {
        match self {
            Self::Close(aim) => aim.target,
            Self::Widen(threat, _) => *threat,
        }
    }
}

impl Motion for AxisChase {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let way = match *self {
            Self::Close(aim) => {
                // An axis that is level to within half a stride is left alone, or it would tremble.
                let gap = turn.pursue(aim)?.at - turn.me.at;
                let level = (turn.stride() / 2.0).clamp(0.1, 0.5);
                Point::select(gap.abs().cmpgt(Point::splat(level)), gap.signum(), Point::ZERO)
            }
            Self::Widen(threat, far) => {
                (turn.me.at - turn.perceive_threat(threat, far)?.at).signum()
            }
        };
        Ok(Intent::Go(way.normalize_or_zero() * turn.me.spec.speed))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let other = nav.locate(self.other()).unwrap_or(me.at);
        let gap = other - me.at;
        (
            Overlay::Chases,
            vec![OverlayShape::Trail(vec![
                me.at,
                me.at + gap.signum() * gap.abs().min_element(),
                other,
            ])],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.other())
    }
}
