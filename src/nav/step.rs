//! One tick: every move says what it wants, then all bodies move within their limits. Where fast
//! bodies are close together, the tick is cut into several such steps.

use super::crowd::{STRIDE, WIDEST};
use super::motion::{Intent, MotionContext};
use super::sidestep::sidestep;
use super::traffic::RightOfWay;
use super::{
    Body, BodyId, MoveEvent, MoveFailure, Navigation, Notice, Point, angle_of, direction,
    turn_between,
};
use crate::prefetch::prefetch;

/// In a large crowd a tick mostly waits for memory, so bodies are prefetched this many ahead.
const AHEAD: usize = 6;
/// Steps in a tick. A body that would need more to keep clear of its company goes less far.
const MOST_STEPS: f64 = 256.0;
/// Cells' worth of walking in vain after which one that was nudged from its place stays where it is.
const RESIGNED: f64 = 2.0;

impl Navigation {
    /// Moves the bodies, and notes the zones that they have entered and left.
    pub fn step(&mut self) {
        self.tidy();
        self.seats.forget();
        if self.clock.turn_based {
            self.settle_right_of_way();
        } else if self.is_in_motion() {
            self.step_bodies();
        }
        self.step_traces();
        self.step_zones();
    }

    #[inline(never)]
    fn step_bodies(&mut self) {
        let steps = self.steps_needed();
        self.crowd.begin_tick(&self.bodies, &self.neighbours, self.clock.step, steps);
        for _ in 0..steps {
            self.settle_right_of_way();
            self.move_bodies(self.clock.step / f64::from(steps));
            if steps > 1 && !self.is_in_motion() {
                break;
            }
        }
    }

    /// Whether anybody has a move, or has yet to come to rest.
    pub fn is_in_motion(&self) -> bool {
        self.bodies.iter().any(Body::is_in_motion)
    }

    /// Whether a step would change nothing.
    pub fn is_at_rest(&self) -> bool {
        !self.is_in_motion() && self.traced.is_empty() && self.are_zones_known()
    }

    /// Whether the body could meet another solid one in going so far, if that one goes no farther.
    fn may_collide(&self, body: &Body, distance: f64) -> bool {
        let mut found = false;
        if body.spec.solid && distance > STRIDE * body.spec.radius {
            self.neighbours.near(body.at, 2.0 * (distance + WIDEST), |other| {
                found = other.radius > 0.0 && other.id != body.id;
                !found
            });
        }
        found
    }

    fn steps_needed(&self) -> u32 {
        self.bodies.iter().filter(|body| body.is_in_motion()).fold(1.0, |most: f64, body| {
            let stride = body.spec.speed * self.clock.step;
            let steps = stride / (STRIDE * body.spec.radius);
            if steps > most && self.may_collide(body, stride) {
                steps.ceil().min(MOST_STEPS)
            } else {
                most
            }
        }) as u32
    }

    fn move_bodies(&mut self, dt: f64) {
        let mut intents = std::mem::take(&mut self.intents);
        intents.clear();
        intents.extend(
            (0..self.bodies.len()).map(|slot| (self.bodies[slot].at, self.intent_of(slot, dt))),
        );
        for (slot, (_, intent)) in intents.iter_mut().enumerate() {
            Body::prefetch(self.bodies.as_ptr().wrapping_add(slot + AHEAD));
            let Some(intent) = intent else { continue };
            let mut shift = follow(&mut self.bodies[slot], *intent, dt);
            let body = &self.bodies[slot];
            if self.may_collide(body, shift.length() - 1e-9) {
                shift = shift.clamp_length_max(STRIDE * body.spec.radius);
                *intent = Intent::Shift(shift);
            }
            let to = self.grid.slide(body.at, shift, body.spec.radius);
            let body = &mut self.bodies[slot];
            // A wall may have stopped its last step.
            if matches!(intent, Intent::Land(_)) && !self.grid.is_clear(to, body.at + shift, 0.0) {
                *intent = Intent::Shift(shift);
            }
            body.velocity = if body.motion.is_some() { (to - body.at) / dt } else { Point::ZERO };
            body.at =
                if body.motion.is_none() && to.distance(body.rest) < 1e-9 { body.rest } else { to };
        }
        self.reindex();
        if self.crowd.make_room(
            &mut self.bodies,
            |slot| intents[slot].0,
            &self.grid,
            &self.neighbours,
        ) {
            self.reindex();
        }
        for (slot, (before, intent)) in intents.iter().enumerate() {
            match *intent {
                Some(last @ (Intent::Land(_) | Intent::Done | Intent::Fail(_))) => {
                    self.conclude(self.ids[slot], last);
                }
                Some(Intent::Shift(shift)) => self.bodies[slot].note_return(*before, shift),
                _ => {}
            }
        }
        self.intents = intents;
    }

    /// Ends a move whose intent is final.
    pub(super) fn conclude(&mut self, id: BodyId, intent: Intent) {
        let body = &mut self[id];
        if let Intent::Fail(reason) = intent {
            body.setbacks = body.setbacks.saturating_add(u32::from(reason != MoveFailure::Gone));
            return self.end_move(id, MoveEvent::MoveFail(reason));
        }
        if body.is_travelling() {
            body.setbacks = 0;
        }
        if let Some(motion) = &body.motion {
            body.settled_for = motion.goal();
        }
        self.end_move(id, MoveEvent::MoveFinish);
    }

    fn intent_of(&mut self, slot: usize, dt: f64) -> Option<Intent> {
        Body::prefetch(self.bodies.as_ptr().wrapping_add(slot + AHEAD));
        if let Some(next) = self.bodies.get(slot + 2)
            && let Some(motion) = &next.motion
        {
            let address = std::ptr::from_ref(&**motion).addr();
            prefetch(address);
            prefetch(address + 64);
            self.neighbours.prefetch(next.at);
        }
        let body = &self.bodies[slot];
        let at = body.at;
        let aside = body.traffic.aside;
        let stride = body.spec.speed.max(1.0) * dt;
        let own = match body.motion {
            _ if !body.is_in_motion() => return None,
            _ if body.held => Intent::Shift(Point::ZERO),
            Some(_) => self.ask(body.id, dt),
            None => Intent::Shift((body.rest - at).clamp_length_max(stride / 2.0)),
        };
        Some(match (own, aside) {
            (Intent::Done | Intent::Fail(_), _) | (_, None) => own,
            (_, Some(aside)) => Intent::Shift((aside.to - at).clamp_length_max(stride)),
        })
    }

    /// What the body's move wants now.
    pub(super) fn ask(&mut self, id: BodyId, dt: f64) -> Intent {
        let Some(slot) = self.slot(id) else { return Intent::Done };
        let Some(mut motion) = self.bodies[slot].motion.take() else { return Intent::Done };
        let me = &self.bodies[slot];
        let mut random = me.random;
        let mut progress = me.progress;
        let mut news = None;
        let mut turn = MotionContext {
            nav: self,
            me,
            dt,
            random: &mut random,
            progress: &mut progress,
            news: &mut news,
        };
        let intent = match motion.steer(&mut turn).unwrap_or_else(|end| end) {
            Intent::Go(wanted) if !self.clock.turn_based => {
                Intent::Go(sidestep(self, me, wanted, motion.as_ref()))
            }
            other => other,
        };
        let me = &mut self.bodies[slot];
        if let Some(event) = news {
            // Each stretch of a route is a walk of its own, or a patrol would outrank everybody.
            me.traffic.rank = RightOfWay::new(self.clock.tick, id);
            self.notices.push(Notice { body: id, event, owner: me.mover });
        }
        me.traffic.rank.has_way = !motion.way().is_empty();
        me.motion = Some(motion);
        me.random = random;
        me.progress = progress;
        intent
    }
}

impl Body {
    pub(super) fn is_in_motion(&self) -> bool {
        self.motion.is_some()
            || self.rest != self.at
            || self.velocity != Point::ZERO
            || self.traffic.aside.is_some()
    }

    /// One with no move, who cannot get back to where it stood, stays where it is, unless it uses a thing there.
    fn note_return(&mut self, before: Point, shift: Point) {
        if self.motion.is_none() && self.traffic.aside.is_none() {
            let made = (self.at - before).dot(shift.normalize_or_zero());
            self.progress.in_vain += (shift.length() - made).max(0.0);
            if self.progress.in_vain > RESIGNED && !self.at_thing || self.at == self.rest {
                if self.at.distance(self.rest) > 1.0 {
                    self.settled_for = None;
                }
                self.rest = self.at;
                self.progress.in_vain = 0.0;
            }
        }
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
    let needed = turn_between(body.heading, angle);
    let most = body.spec.turn_rate * dt;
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
