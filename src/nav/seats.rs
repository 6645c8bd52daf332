//! Finds room for a body that is spawned or teleported.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::STEPS;
use super::{BodyId, Cell, Navigation, Point, cell_of, centre};

/// For each crowded spot, the search outwards from it, to be taken up where it stopped.
#[derive(Default)]
pub struct Seats(FxHashMap<[u64; 2], (VecDeque<Cell>, FxHashSet<Cell>)>);

impl Seats {
    /// Bodies have moved or left, so there may be room where there was none.
    pub fn forget(&mut self) {
        self.0.clear();
    }
}

impl Navigation {
    /// `wanted`, or the nearest free spot a whole number of steps from it. With no room anywhere,
    /// the body stands in the others.
    pub(super) fn seat(&mut self, id: BodyId, wanted: Point, radius: f64, solid: bool) -> Point {
        let Self { grid, neighbours, seats, clock, .. } = self;
        let wanted = if clock.turn_based { centre(cell_of(wanted)) } else { wanted };
        let spot = |step: Cell| grid.keep_clear(wanted + step.as_dvec2(), radius);
        let is_free = |at: Point| {
            let mut is_free = true;
            neighbours.near(at, radius + 0.5, |other| {
                is_free = other.id == id
                    || other.radius == 0.0
                    || other.at.distance(at) >= radius + other.radius;
                is_free
            });
            is_free
        };
        if !solid || is_free(spot(Cell::ZERO)) {
            return spot(Cell::ZERO);
        }
        let start = || ([Cell::ZERO].into(), [Cell::ZERO].into_iter().collect());
        let (waiting, seen) =
            seats.0.entry(wanted.to_array().map(f64::to_bits)).or_insert_with(start);
        while let Some(step) = waiting.pop_front() {
            let next =
                STEPS.into_iter().filter(|next| grid.can_step(cell_of(wanted) + step, *next));
            waiting.extend(next.map(|next| step + next).filter(|next| seen.insert(*next)));
            if is_free(spot(step)) {
                return spot(step);
            }
        }
        spot(Cell::ZERO)
    }
}
