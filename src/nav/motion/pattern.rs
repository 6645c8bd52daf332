//! A list of steps, turns and pauses, played once or looped.

use crate::nav::MoveFailure;
use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, direction, turn_between};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// Cells ahead.
    Step(f64),
    /// Radians to the right.
    Turn(f64),
    /// Seconds.
    Wait(f64),
}

/// Where the instructions so far should have left the body. Going by this and not by where it
/// really is, a loop never drifts.
type PatternPose = (Point, f64);

impl Instruction {
    fn after(self, (at, heading): PatternPose) -> PatternPose {
        match self {
            Self::Step(cells) => (at + direction(heading) * cells, heading),
            Self::Turn(angle) => (at, heading + angle),
            Self::Wait(_) => (at, heading),
        }
    }
}

pub struct Pattern {
    instructions: Vec<Instruction>,
    looped: bool,
    next: usize,
    pose: Option<PatternPose>,
    waited: f64,
}

impl Pattern {
    pub fn new(instructions: Vec<Instruction>, looped: bool) -> Self {
        Self { instructions, looped, next: 0, pose: None, waited: 0.0 }
    }

    /// None once the instruction has been carried out.
    fn carry_out(
        &mut self,
        turn: &MotionContext,
        instruction: Instruction,
        (at, heading): PatternPose,
    ) -> Option<Intent> {
        match instruction {
            Instruction::Step(_) if !turn.is_in_sight(at) => {
                Some(Intent::Fail(MoveFailure::Blocked))
            }
            Instruction::Step(_) => match turn.stop_at(at) {
                Intent::Land(last) => (last.length() > 1e-6).then_some(Intent::Shift(last)),
                intent => Some(intent).filter(|intent| *intent != Intent::Done),
            },
            Instruction::Turn(_) => (turn_between(turn.me.heading, heading).abs() > 1e-6)
                .then_some(Intent::Face(heading)),
            Instruction::Wait(seconds) => {
                self.waited += turn.dt;
                (self.waited <= seconds + 1e-9).then_some(Intent::Go(Point::ZERO))
            }
        }
    }
}

impl Motion for Pattern {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        // One round at most, in case none of the instructions takes any time.
        for _ in 0..=self.instructions.len() {
            if self.looped && self.next == self.instructions.len() {
                self.next = 0;
            }
            let instruction = *self.instructions.get(self.next).ok_or(Intent::Done)?;
            let goal = instruction.after(*self.pose.get_or_insert((turn.me.at, turn.me.heading)));
            if let Some(intent) = self.carry_out(turn, instruction, goal) {
                if matches!(instruction, Instruction::Step(_)) {
                    turn.check_progress()?;
                }
                return Ok(intent);
            }
            turn.progress.stall = Default::default();
            self.pose = Some(goal);
            self.next += 1;
            self.waited = 0.0;
        }
        Ok(Intent::Go(Point::ZERO))
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let (done, left) = self.instructions.split_at(self.next);
        let mut pose = self.pose.unwrap_or((me.at, me.heading));
        let corners = left.iter().chain(done.iter().filter(|_| self.looped)).map(|instruction| {
            pose = instruction.after(pose);
            pose.0
        });
        (Overlay::Patterns, vec![OverlayShape::Trail([me.at].into_iter().chain(corners).collect())])
    }

    fn travels(&self) -> bool {
        self.instructions.iter().any(|one| matches!(one, Instruction::Step(_)))
    }
}
