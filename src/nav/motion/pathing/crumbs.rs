//! Follows the breadcrumbs that another body leaves. With none about, it casts around at random.

use super::stumble::RandomSteps;
use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, BodyId, Navigation, Point, Target};

/// Cells within which it goes from crumb to crumb.
const SCENT: f64 = 1.2;

pub struct Crumbs {
    quarry: BodyId,
    near: Option<f64>,
    steps: RandomSteps,
}

impl Crumbs {
    /// The quarry's traces must be kept: see [`Navigation::keep_traces`].
    pub fn new(quarry: BodyId, near: Option<f64>) -> Self {
        Self { quarry, near, steps: RandomSteps::default() }
    }

    /// The quarry itself, then its crumbs from the newest.
    fn trail(&self, nav: &Navigation) -> impl Iterator<Item = Point> {
        nav.get(self.quarry).into_iter().flat_map(|quarry| {
            let crumbs = quarry.traces.iter().flat_map(|traces| traces.crumbs.iter().copied());
            [quarry.at].into_iter().chain(crumbs)
        })
    }
}

impl Motion for Crumbs {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        turn.pursue(Aim { target: Target::Body(self.quarry), near: self.near })?;
        let me = turn.me;
        let within =
            |range: f64| self.trail(turn.nav).filter(move |crumb| crumb.distance(me.at) <= range);
        let freshest =
            within(SCENT.max(1.5 * turn.stride())).find(|crumb| turn.is_in_sight(*crumb));
        let nearest = || {
            within(me.spec.sight)
                .filter(|crumb| turn.is_in_sight(*crumb))
                .min_by(|a, b| a.distance(me.at).total_cmp(&b.distance(me.at)))
        };
        Ok(match freshest.or_else(nearest) {
            Some(crumb) => Intent::Go(turn.seek(crumb)),
            None => self.steps.step(turn),
        })
    }

    fn sketch(&self, nav: &Navigation, _: &Body) -> (Overlay, Vec<OverlayShape>) {
        (
            Overlay::Pathing,
            self.trail(nav).map(|at| OverlayShape::Ring { at, radius: 0.07 }).collect(),
        )
    }

    fn target(&self) -> Option<Target> {
        Some(Target::Body(self.quarry))
    }
}
