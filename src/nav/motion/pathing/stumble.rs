//! Straight at the goal if it is in sight, and otherwise a random step.

use crate::nav::MoveFailure;
use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::path::STEPS;
use crate::nav::{Body, Navigation, Point, Target, cell_of, centre};

/// Steps to one neighbouring cell after another, each picked by chance.
#[derive(Default)]
pub(super) struct RandomSteps {
    /// Where it is stepping, and the seconds that it has tried.
    pub to: Option<(Point, f64)>,
}

impl RandomSteps {
    pub fn step(&mut self, turn: &mut MotionContext) -> Intent {
        // Another body may hold the cell, so no step is tried for long.
        let patience = 3.0 / turn.me.spec.speed.max(0.1);
        if let Some((to, tried)) = self.to.as_mut().filter(|(_, tried)| *tried < patience)
            && let Some(intent) = turn.pass(*to)
        {
            *tried += turn.dt;
            return intent;
        }
        let here = cell_of(turn.me.at);
        let open: Vec<_> =
            STEPS.into_iter().filter(|step| turn.nav.grid.can_step(here, *step)).collect();
        self.to = open
            .get((turn.random.choose(crate::chance::Choice::Noise) * open.len() as f64) as usize)
            .map(|step| (centre(here + *step), 0.0));
        self.to.and_then(|(to, _)| turn.pass(to)).unwrap_or(Intent::Fail(MoveFailure::NoPath))
    }
}

/// Seconds of random steps after which a stumbler looks whether his goal can be reached at all.
const DOUBT_AFTER: f64 = 30.0;

pub struct Stumble {
    aim: Aim,
    /// Seconds of random steps since he last looked.
    stumbled: f64,
    steps: RandomSteps,
}

impl Stumble {
    pub fn new(aim: Aim) -> Self {
        Self { aim, stumbled: 0.0, steps: RandomSteps::default() }
    }

    fn is_walled_off(&self, turn: &MotionContext, goal: Point) -> bool {
        let reach = self.aim.near.unwrap_or(0.0) + 1.0;
        let closest =
            turn.nav.finder.borrow_mut().closest(&turn.nav.grid, cell_of(turn.me.at), goal, reach);
        closest.is_some_and(|cell| centre(cell).distance(goal) > reach)
    }
}

impl Motion for Stumble {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let goal = turn.pursue(self.aim)?.at;
        if turn.is_in_sight(goal) {
            self.steps.to = None;
            return Ok(Intent::Go(turn.seek(goal)));
        }
        self.stumbled += turn.dt;
        if self.stumbled >= DOUBT_AFTER {
            self.stumbled = 0.0;
            if self.is_walled_off(turn, goal) {
                return Err(Intent::Fail(MoveFailure::Blocked));
            }
        }
        Ok(self.steps.step(turn))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let goal = nav.locate(self.aim.target).unwrap_or(me.at);
        (
            Overlay::Pathing,
            vec![
                OverlayShape::Trail(vec![me.at, self.steps.to.map_or(goal, |(to, _)| to)]),
                OverlayShape::Mark(goal),
            ],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.aim.target)
    }
}
