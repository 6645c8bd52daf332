//! Whether a move is getting anywhere, and when it gives up.

use std::f64::consts::PI;

use super::crowd::STRIDE;
use super::motion::Intent;
use super::{Body, Clock, MoveFailure, Point};

/// Seconds, and at least as many ticks and cells' worth of walking, for which a walk waits.
const PATIENCE: f64 = 30.0;
/// How many times as long it waits while those around it are getting on.
const QUEUEING: f64 = 100.0;
/// Seconds without headway after which a move that is stopped counts as having got nowhere.
const STALLED: f64 = 1.5;
/// Cells by which a walker must come nearer for that to count.
const GAIN: f64 = 0.1;
/// Cells by which it may be jostled back and still have to make that good.
const JOSTLE: f64 = 0.6;
/// Cells that a move with no path must go, or gain on a threat, for that to count.
const STIR: f64 = 1.0;
const ESCAPE: f64 = 0.5;

/// How long a move that follows no path has been getting nowhere.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stall {
    /// Where the body stood when it last got on; in flight, when it was last asked.
    at: Option<Point>,
    /// Cells that its own steps have gained on the threat since it last got on.
    gained: f64,
    seconds: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct MoveProgress {
    /// Cells that it could have walked since it last came nearer.
    pub in_vain: f64,
    /// The last tick in which it, or somebody that it waits for, was nearer to the goal than ever.
    pub headway: u64,
    /// A wall parts it from its goal, so the crowd that is there must move up and let it in.
    pub is_shut_out: bool,
    /// It has found no way round those who use a thing, so they must let it by.
    pub is_hemmed_in: bool,
    /// The share of its patience that it has used up.
    pub strain: f64,
    pub stall: Stall,
    /// The least way that has ever been left, and what was left when it last came nearer.
    best: f64,
    mark: f64,
    /// Seconds spent not coming nearer since the tick of headway that is noted with them.
    waited: (u64, f64),
    /// The same, since its own last headway.
    queued: f64,
}

impl Default for MoveProgress {
    fn default() -> Self {
        let unknown = f64::INFINITY;
        Self {
            in_vain: 0.0,
            headway: 0,
            is_shut_out: false,
            is_hemmed_in: false,
            strain: 0.0,
            stall: Stall::default(),
            best: unknown,
            mark: unknown,
            waited: (0, 0.0),
            queued: 0.0,
        }
    }
}

impl MoveProgress {
    /// The goal or the ground has changed, so earlier distances say nothing.
    pub fn aim_anew(&mut self) {
        self.best = f64::INFINITY;
        self.is_shut_out = false;
        self.is_hemmed_in = false;
    }

    pub fn is_stalled(&self) -> bool {
        self.waited.1.max(self.stall.seconds) > STALLED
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
            self.best = left;
            self.headway = clock.tick;
            self.queued = 0.0;
        }
        if self.waited.0 != self.headway {
            self.waited = (self.headway, 0.0);
            self.strain = 0.0;
        }
        if left < self.mark - GAIN {
            self.mark = left;
            self.in_vain = 0.0;
            return Ok(());
        }
        self.mark = self.mark.max(left - JOSTLE);
        // From a standstill, it has first to turn and to gather speed.
        let start = pace.min(me.spec.turn_rate / 4.0).min(me.spec.force().sqrt());
        self.in_vain +=
            if clock.turn_based { 1.0 } else { (start * dt).min(STRIDE * me.spec.radius) };
        self.waited.1 += dt;
        self.queued += dt;
        self.strain = self.waited.1.max(self.queued / QUEUEING) / patience(pace, me, clock);
        blocked_if(self.strain > 1.0)
    }

    /// Notes a step of a move that makes for something with no path. The error is that it is blocked.
    /// `headway_around` gives the last tick in which one of those beside it got on.
    pub fn note_pursuit(
        &mut self,
        dt: f64,
        me: &Body,
        clock: &Clock,
        headway_around: impl FnOnce() -> u64,
    ) -> Result<(), Intent> {
        if self.stall.at.is_none_or(|at| at.distance(me.at) >= STIR) {
            self.stall = Stall { at: Some(me.at), ..Stall::default() };
            self.headway = clock.tick;
            self.queued = 0.0;
        }
        self.stall.seconds += dt;
        self.queued += dt;
        let patience = patience(me.spec.speed, me, clock);
        if self.stall.seconds > patience {
            self.headway = self.headway.max(headway_around());
            self.stall.seconds = (clock.tick - self.headway) as f64 * clock.step;
        }
        blocked_if(self.stall.seconds.max(self.queued / QUEUEING) > patience)
    }

    /// Notes a step of a flight. Only the body's own steps count, so a threat that keeps up does not end it.
    pub fn note_flight(
        &mut self,
        threat: Point,
        dt: f64,
        me: &Body,
        clock: &Clock,
    ) -> Result<(), Intent> {
        let stall = &mut self.stall;
        let before = stall.at.replace(me.at).unwrap_or(me.at);
        stall.gained += threat.distance(me.at) - threat.distance(before);
        stall.seconds += dt;
        if stall.gained >= ESCAPE {
            stall.gained = 0.0;
            stall.seconds = 0.0;
        }
        blocked_if(stall.seconds > patience(me.spec.speed, me, clock))
    }
}

/// Seconds without headway for which a move waits.
fn patience(pace: f64, me: &Body, clock: &Clock) -> f64 {
    let cell = if pace > 0.0 { 1.0 / pace } else { 0.0 };
    PATIENCE * cell.max(clock.step).max(1.0) + PI / me.spec.turn_rate
}

fn blocked_if(is_blocked: bool) -> Result<(), Intent> {
    if is_blocked { Err(Intent::Fail(MoveFailure::Blocked)) } else { Ok(()) }
}
