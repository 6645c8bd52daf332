//! Finds room for new bodies.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{Body, BodySpec, Cell, Grid, Point, cell_of};

pub struct Seats {
    taken: HashMap<Cell, Vec<(Point, f64)>>,
    /// For each crowded spot, the search outwards from it, to be taken up where it stopped.
    searches: HashMap<[u64; 2], (VecDeque<Cell>, HashSet<Cell>)>,
}

impl Seats {
    pub fn new(bodies: &[Body]) -> Self {
        let mut seats = Self { taken: HashMap::new(), searches: HashMap::new() };
        for body in bodies.iter().filter(|body| body.spec.solid) {
            seats.taken.entry(cell_of(body.at)).or_default().push((body.at, body.spec.radius));
        }
        seats
    }

    fn is_free(taken: &HashMap<Cell, Vec<(Point, f64)>>, at: Point, radius: f64) -> bool {
        let around = (-1..=1).flat_map(|y| (-1..=1).map(move |x| cell_of(at) + Cell::new(x, y)));
        around
            .filter_map(|cell| taken.get(&cell))
            .flatten()
            .all(|(other, size)| other.distance(at) >= radius + size)
    }

    /// `wanted`, or the nearest free spot a whole number of steps from it. With no room anywhere,
    /// the body stands in the others.
    pub fn take(&mut self, grid: &Grid, wanted: Point, spec: &BodySpec) -> Point {
        let spot = |step: Cell| grid.keep_clear(wanted + step.as_dvec2(), spec.radius);
        let mut found = spot(Cell::ZERO);
        if !spec.solid {
            return found;
        }
        if !Self::is_free(&self.taken, found, spec.radius) {
            let start = || (VecDeque::from([Cell::ZERO]), HashSet::from([Cell::ZERO]));
            let (waiting, seen) =
                self.searches.entry(wanted.to_array().map(f64::to_bits)).or_insert_with(start);
            found = loop {
                let Some(step) = waiting.pop_front() else { return found };
                let next = super::path::STEPS
                    .into_iter()
                    .filter(|next| grid.can_step(cell_of(wanted) + step, *next));
                waiting.extend(next.map(|next| step + next).filter(|next| seen.insert(*next)));
                if Self::is_free(&self.taken, spot(step), spec.radius) {
                    break spot(step);
                }
            };
        }
        self.taken.entry(cell_of(found)).or_default().push((found, spec.radius));
        found
    }
}
