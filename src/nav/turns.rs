//! Turn-based scenes: bodies go cell by cell, and each step costs an action point.

use std::f64::consts::FRAC_PI_4;

use super::motion::Intent;
use super::{BodyId, Cell, Navigation, Point, angle_of, cell_of, centre, direction};

/// The one of the eight steps that is nearest to this way.
pub fn step_towards(way: Point) -> Cell {
    if way.length() < 1e-9 {
        Cell::ZERO
    } else {
        direction((angle_of(way) / FRAC_PI_4).round() * FRAC_PI_4).round().as_ivec2()
    }
}

impl Navigation {
    pub fn is_occupied(&self, cell: Cell) -> bool {
        self.bodies
            .iter()
            .any(|body| body.is_alive() && body.spec.solid && cell_of(body.at) == cell)
    }

    pub fn begin_turn(&mut self, id: BodyId) {
        if let Some(body) = self.get_mut(id) {
            (body.points, body.velocity) = (body.spec.action_points, Point::ZERO);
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
        let is_free =
            self.grid.can_step(from, step) && !(body.spec.solid && self.is_occupied(from + step));
        if step == Cell::ZERO || !is_free || !self.spend(id, 1) {
            return false;
        }
        self.teleport(id, centre(from + step));
        self[id].heading = angle_of(step.as_dvec2());
        if self.clock.turn_based {
            self[id].velocity += step.as_dvec2();
        }
        true
    }

    /// Spends the body's remaining points on its move.
    pub fn end_turn(&mut self, id: BodyId) {
        while self.get(id).is_some_and(|body| body.motion.is_some() && !body.held) {
            let intent = self.ask(id);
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
