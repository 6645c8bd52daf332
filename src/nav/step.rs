//! One tick: every move says what it wants, then all bodies move within their limits.

use super::crowd::{self, Disc};
use super::motion::{Intent, Turn};
use super::neighbours::Neighbour;
use super::{Body, BodyId, Event, Navigation, Notice, Point, angle_of, direction, turn_between};
use crate::prefetch::prefetch;

/// In a large crowd a tick mostly waits for memory, so bodies are prefetched this many ahead.
const AHEAD: usize = 6;

impl Navigation {
    /// Moves the bodies, and notes the zones that they have entered and left.
    pub fn step(&mut self) {
        self.close_gaps();
        if !self.clock.turn_based {
            self.move_bodies();
        }
        self.step_traces();
        self.step_zones();
    }

    fn move_bodies(&mut self) {
        let intents: Vec<Option<Intent>> =
            (0..self.bodies.len()).map(|slot| self.intent_of(slot)).collect();
        if intents.iter().all(Option::is_none) {
            return;
        }
        let (dt, mut discs) = (self.clock.step, Vec::with_capacity(intents.len()));
        self.neighbours.rebuild(self.bodies.iter_mut().zip(&intents).enumerate().map(
            |(slot, (body, intent))| {
                Body::prefetch(std::ptr::from_ref(body).wrapping_add(AHEAD));
                let shift = intent.map(|intent| follow(body, intent, dt));
                discs.push(Disc::after(body, shift, &self.grid, dt));
                Neighbour::of(body, slot)
            },
        ));
        crowd::make_room(&mut self.bodies, &mut discs, &self.grid, &mut self.neighbours, dt);
        self.index_is_stale = false;

        for (slot, intent) in intents.into_iter().enumerate() {
            if let Some(last @ (Intent::Land(_) | Intent::Done | Intent::Fail(_))) = intent {
                self.conclude(self.ids[slot], last);
            }
        }
    }

    /// Ends a move whose intent is final.
    pub(super) fn conclude(&mut self, id: BodyId, intent: Intent) {
        if let Intent::Fail(reason) = intent {
            return self.end_move(id, Event::MoveFail(reason));
        }
        self[id].settled_for = self[id].motion.as_ref().and_then(|motion| motion.goal());
        self.end_move(id, Event::MoveFinish);
    }

    fn intent_of(&mut self, slot: usize) -> Option<Intent> {
        Body::prefetch(self.bodies.as_ptr().wrapping_add(slot + AHEAD));
        if let Some(next) = self.bodies.get(slot + 2) {
            next.motion.iter().for_each(|motion| {
                let address = std::ptr::from_ref(&**motion).addr();
                [address, address + 64].into_iter().for_each(prefetch);
            });
            self.neighbours.prefetch(next.at);
        }
        let body = &self.bodies[slot];
        if body.motion.is_some() {
            return Some(if body.held { Intent::Shift(Point::ZERO) } else { self.ask(body.id) });
        }
        let back = (body.rest - body.at)
            .clamp_length_max(body.spec.speed.max(1.0) * self.clock.step / 2.0);
        (back != Point::ZERO || body.velocity != Point::ZERO).then_some(Intent::Shift(back))
    }

    /// What the body's move wants now.
    pub(super) fn ask(&mut self, id: BodyId) -> Intent {
        self.refresh_index();
        let Some(mut motion) = self[id].motion.take() else { return Intent::Done };
        let (mut random, mut news) = (self[id].random, None);
        let intent = match motion
            .steer(&mut Turn { nav: self, me: &self[id], random: &mut random, news: &mut news })
            .unwrap_or_else(|end| end)
        {
            Intent::Go(wanted) if !self.clock.turn_based => {
                Intent::Go(crowd::sidestep(self, &self[id], wanted, motion.as_ref()))
            }
            other => other,
        };
        (self[id].motion, self[id].random) = (Some(motion), random);
        self.notices.extend(news.map(|event| Notice { body: id, event, owner: self[id].mover }));
        intent
    }
}

/// Turns the body, and returns the shift that its limits allow.
fn follow(body: &mut Body, intent: Intent, dt: f64) -> Point {
    match intent {
        Intent::Go(wanted) => steer(body, wanted, dt) * dt,
        Intent::Shift(shift) | Intent::Land(shift) => {
            if body.motion.is_some() && shift != Point::ZERO {
                turn(body, angle_of(shift), dt);
            }
            shift
        }
        Intent::Face(angle) => {
            turn(body, angle, dt);
            Point::ZERO
        }
        Intent::Done | Intent::Fail(_) => Point::ZERO,
    }
}

/// Turns towards `angle` as far as the turn rate allows. Returns how far is still to go.
fn turn(body: &mut Body, angle: f64, dt: f64) -> f64 {
    let (needed, most) = (turn_between(body.heading, angle), body.spec.turn_rate * dt);
    let turned = needed.clamp(-most, most);
    body.heading = turn_between(0.0, body.heading + turned);
    needed - turned
}

/// The velocity nearest to `wanted` under the body's limits of speed, turn rate and force.
fn steer(body: &mut Body, wanted: Point, dt: f64) -> Point {
    let mut wanted = wanted.clamp_length_max(body.spec.speed);
    if wanted != Point::ZERO {
        let left = turn(body, angle_of(wanted), dt);
        if left != 0.0 {
            // It can only go the way that it faces, and slows down to come round.
            wanted = direction(body.heading) * wanted.length() * libm::cos(left).max(0.0);
        }
    }
    let velocity =
        body.velocity + (wanted - body.velocity).clamp_length_max(body.spec.force() * dt);
    velocity.clamp_length_max(body.spec.speed)
}
