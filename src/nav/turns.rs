//! Turn-based scenes: bodies go cell by cell, and each step costs an action point.

use std::f64::consts::FRAC_PI_4;

use super::motion::Intent;
use super::{Body, BodyId, Cell, Navigation, Point, angle_of, cell_of, centre, direction};

/// The one of the eight steps that is nearest to this way.
pub fn step_towards(way: Point) -> Cell {
    if way.length() < 1e-9 {
        Cell::ZERO
    } else {
        direction((angle_of(way) / FRAC_PI_4).round() * FRAC_PI_4).round().as_ivec2()
    }
}

impl Navigation {
    /// The living, solid body whose middle is in the cell.
    pub fn occupant(&self, cell: Cell) -> Option<&Body> {
        self.bodies_in(cell).into_iter().map(|slot| &self.bodies[slot]).find(|body| body.is_alive())
    }

    pub fn begin_turn(&mut self, id: BodyId) {
        if let Some(body) = self.get_mut(id) {
            body.points = body.spec.action_points;
            body.velocity = Point::ZERO;
        }
    }

    /// False, and nothing is spent, if the body has too few points. In real time all is free.
    pub fn spend(&mut self, id: BodyId, points: u32) -> bool {
        let cost = if self.clock.turn_based { points } else { 0 };
        self.get_mut(id)
            .filter(|body| body.points >= cost)
            .map(|body| body.points -= cost)
            .is_some()
    }

    /// Steps at once into a neighbouring cell. False if it is blocked, or no point is left.
    pub fn take_step(&mut self, id: BodyId, step: Cell) -> bool {
        let Some(body) = self.get(id).filter(|body| body.is_alive() && !body.held) else {
            return false;
        };
        let from = cell_of(body.at);
        let is_free = self.grid.can_step(from, step)
            && !(body.spec.solid && self.occupant(from + step).is_some());
        if step == Cell::ZERO || !is_free || !self.spend(id, 1) {
            return false;
        }
        self[id].heading = angle_of(step.as_dvec2());
        self[id].settled_for = None;
        if self.clock.turn_based {
            self[id].velocity += step.as_dvec2();
            self.place(id, centre(from + step));
        } else {
            self.teleport(id, centre(from + step));
        }
        true
    }

    /// Spends the body's remaining points on its move, or one on making way.
    pub fn end_turn(&mut self, id: BodyId) {
        if let Some(&Body { at, settled_for, traffic, .. }) = self.get(id)
            && let Some(aside) = traffic.aside
        {
            if self.take_step(id, step_towards(aside.to - at)) {
                self[id].settled_for = settled_for.and(Some(self[id].at));
            }
            // Its walk may have come to its end, or to the end of its patience.
            if let last @ (Intent::Done | Intent::Fail(_)) = self.ask(id, self.clock.step) {
                self.conclude(id, last);
            }
            return;
        }
        while self.get(id).is_some_and(|body| body.motion.is_some() && !body.held) {
            let intent = self.ask(id, self.clock.step);
            let way = match intent {
                Intent::Go(way) | Intent::Shift(way) | Intent::Land(way) => step_towards(way),
                Intent::Face(angle) => return self[id].heading = angle,
                Intent::Done | Intent::Fail(_) => return self.conclude(id, intent),
            };
            // One that cannot go diagonally slides along whichever axis is free.
            if ![way, way.with_y(0), way.with_x(0)].into_iter().any(|step| self.take_step(id, step))
            {
                return;
            }
        }
    }
}
