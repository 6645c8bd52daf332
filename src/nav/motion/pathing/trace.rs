//! Heads for the goal, and traces round whatever is in the way, with the wall on its right, until
//! the goal is in sight or it stands nearer than where it met the wall.

use crate::nav::MoveFailure;
use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Cell, Grid, Navigation, Target, cell_of, centre};

/// Cells of its way that the overlay shows.
const REMEMBERED: usize = 200;

struct Tracing {
    facing: Cell,
    /// Steps to the goal from where it met the wall.
    to_beat: i32,
    /// Its first step along the wall. To take that again is to have gone right round.
    first: Option<(Cell, Cell)>,
}

pub struct Trace {
    aim: Aim,
    goal: Cell,
    /// The cells that it has made for; the last is where it is going.
    way: Vec<Cell>,
    tracing: Option<Tracing>,
}

impl Trace {
    pub fn new(aim: Aim) -> Self {
        Self { aim, goal: Cell::ZERO, way: Vec::new(), tracing: None }
    }

    /// None if the goal cannot be reached.
    fn next_cell(&mut self, grid: &Grid, here: Cell) -> Option<Cell> {
        let gap = self.goal - here;
        let distance = gap.abs().element_sum();
        self.tracing.take_if(|tracing| distance < tracing.to_beat);
        let mut nearer = [gap.with_y(0), gap.with_x(0)];
        nearer.sort_by_key(|part| -part.abs().element_sum());
        let free =
            nearer.iter().find(|part| **part != Cell::ZERO && grid.can_step(here, part.signum()));
        if let Some(part) = free.filter(|_| self.tracing.is_none()) {
            return Some(here + part.signum());
        }
        let tracing = self.tracing.get_or_insert(Tracing {
            facing: -nearer[0].signum().perp(),
            to_beat: distance,
            first: None,
        });
        let ahead = tracing.facing;
        tracing.facing = [ahead.perp(), ahead, -ahead.perp(), -ahead]
            .into_iter()
            .find(|step| grid.can_step(here, *step))?;
        let step = (here, tracing.facing);
        (tracing.first != Some(step)).then(|| {
            tracing.first.get_or_insert(step);
            here + step.1
        })
    }
}

impl Motion for Trace {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let goal = turn.pursue(self.aim)?.at;
        if std::mem::replace(&mut self.goal, cell_of(goal)) != cell_of(goal) {
            self.tracing = None;
        }
        if turn.is_in_sight(goal) || cell_of(turn.me.at) == self.goal {
            self.way = Vec::new();
            self.tracing = None;
            return Ok(Intent::Go(turn.seek(goal)));
        }
        if let Some(intent) = self.way.last().and_then(|next| turn.pass(centre(*next))) {
            return Ok(intent);
        }
        let next = self
            .next_cell(&turn.nav.grid, cell_of(turn.me.at))
            .ok_or(Intent::Fail(MoveFailure::NoPath))?;
        self.way.drain(..self.way.len().saturating_sub(REMEMBERED));
        self.way.push(next);
        Ok(turn.pass(centre(next)).unwrap_or(Intent::Go(turn.seek(goal))))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        (
            Overlay::Pathing,
            vec![
                OverlayShape::Trail(self.way.iter().copied().map(centre).collect()),
                OverlayShape::Mark(nav.locate(self.aim.target).unwrap_or(me.at)),
            ],
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.aim.target)
    }
}
