//! The line-of-sight chase: along the cells of a Bresenham line to the prey, drawn anew when it moves.

use crate::nav::MoveFailure;
use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::path::line;
use crate::nav::{Body, Cell, Navigation, Target, cell_of, centre};

/// Cells of the line that are laid out at a time.
const LOOKAHEAD: usize = 256;

pub struct LineChase {
    aim: Aim,
    prey: Cell,
    /// Last first.
    cells: Vec<Cell>,
}

impl LineChase {
    pub fn new(aim: Aim) -> Self {
        Self { aim, prey: Cell::ZERO, cells: Vec::new() }
    }
}

impl Motion for LineChase {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let prey = turn.pursue(self.aim)?.at;
        let here = cell_of(turn.me.at);
        self.cells.pop_if(|next| *next == here);
        if self.prey != cell_of(prey)
            || self.cells.last().is_none_or(|next| (*next - here).abs().max_element() > 1)
        {
            self.prey = cell_of(prey);
            self.cells = line(here, self.prey).take(LOOKAHEAD).collect();
            self.cells.reverse();
        }
        match self.cells[..] {
            [.., next] if !turn.nav.grid.is_open(next) => Err(Intent::Fail(MoveFailure::Blocked)),
            [_, .., next] => Ok(Intent::Go(turn.seek(centre(next)))),
            _ => Ok(Intent::Go(turn.seek(prey))),
        }
    }

    fn sketch(&self, _: &Navigation, _: &Body) -> (Overlay, Vec<OverlayShape>) {
        (
            Overlay::Chases,
            self.cells
                .iter()
                .map(|cell| OverlayShape::Ring { at: centre(*cell), radius: 0.15 })
                .collect(),
        )
    }

    fn target(&self) -> Option<Target> {
        Some(self.aim.target)
    }
}
