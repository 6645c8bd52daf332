//! Whether a walk is getting anywhere, and when it gives up.

use std::f64::consts::PI;

use super::crowd::STRIDE;
use super::motion::Intent;
use super::{Body, Clock, Failure};

/// Seconds, and at least as many ticks and cells' worth of walking, for which a walk waits.
const PATIENCE: f64 = 30.0;
/// How many times as long it waits while those around it are getting on.
const QUEUEING: f64 = 100.0;
/// Cells by which a walker must come nearer for that to count.
const GAIN: f64 = 0.1;
/// Cells by which it may be jostled back and still have to make that good.
const JOSTLE: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Cells that it could have walked since it last came nearer.
    pub in_vain: f64,
    /// The last tick in which it, or somebody that it waits for, was nearer to the goal than ever.
    pub headway: u64,
    /// The least way that has ever been left, and what was left when it last came nearer.
    best: f64,
    mark: f64,
    /// Seconds spent not coming nearer since the tick of headway that is noted with them.
    waited: (u64, f64),
    /// The same, since its own last headway.
    queued: f64,
}

impl Default for Progress {
    fn default() -> Self {
        let unknown = f64::INFINITY;
        Self {
            in_vain: 0.0,
            headway: 0,
            best: unknown,
            mark: unknown,
            waited: (0, 0.0),
            queued: 0.0,
        }
    }
}

impl Progress {
    /// The goal or the ground has changed, so earlier distances say nothing.
    pub fn aim_anew(&mut self) {
        self.best = f64::INFINITY;
    }

    /// Notes how far is left to go. The error is that the walk is blocked.
    pub fn note(
        &mut self,
        left: f64,
        pace: f64,
        dt: f64,
        me: &Body,
        clock: &Clock,
    ) -> Result<(), Intent> {
        if left < self.best - GAIN {
            (self.best, self.headway, self.queued) = (left, clock.tick, 0.0);
        }
        if self.waited.0 != self.headway {
            self.waited = (self.headway, 0.0);
        }
        if left < self.mark - GAIN {
            (self.mark, self.in_vain) = (left, 0.0);
            return Ok(());
        }
        self.mark = self.mark.max(left - JOSTLE);
        // From a standstill, it has first to turn and to gather speed.
        let start = pace.min(me.spec.turn_rate / 4.0).min(me.spec.force().sqrt());
        self.in_vain +=
            if clock.turn_based { 1.0 } else { (start * dt).min(STRIDE * me.spec.radius) };
        (self.waited.1, self.queued) = (self.waited.1 + dt, self.queued + dt);
        let cell = if pace > 0.0 { 1.0 / pace } else { 0.0 };
        let patience = PATIENCE * cell.max(clock.step).max(1.0) + PI / me.spec.turn_rate;
        if self.waited.1.max(self.queued / QUEUEING) > patience {
            Err(Intent::Fail(Failure::Blocked))
        } else {
            Ok(())
        }
    }
}
