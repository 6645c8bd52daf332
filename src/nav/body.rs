//! A body: where it is, what it can do, and what it is doing.

use std::sync::Arc;

use super::motion::Motion;
use super::senses::Traces;
use super::traffic::{RightOfWay, Traffic};
use super::{Clock, MoveProgress, Owner, Point};
use crate::chance::Random;
use crate::prefetch::prefetch;

/// A body's place in spawn order. It is never given again, though the body's slot in memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u32);

impl BodyId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a body is made with.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct BodySpec {
    /// Cells a second.
    pub speed: f64,
    /// The most that velocity may change in a second. With none, eight times the speed.
    pub force: Option<f64>,
    /// Radians a second.
    pub turn_rate: f64,
    /// Cells; at most half of one, so that it fits wherever a path leads.
    pub radius: f64,
    /// Whether other bodies must go round it.
    pub solid: bool,
    /// The heading that it starts with.
    pub facing: f64,
    /// Cells, and the radians of its cone.
    pub sight: f64,
    pub fov: f64,
    /// Seconds by which what it perceives is out of date.
    pub reaction: f64,
    /// Radians, to either side.
    pub aim_error: f64,
    /// For each turn.
    pub action_points: u32,
    /// A player drives it, so in turns it never steps aside by itself.
    pub played: bool,
    /// It leaves a trail from the start, before anyone follows it.
    pub crumbs: bool,
    pub tags: Vec<String>,
}

impl Default for BodySpec {
    fn default() -> Self {
        Self {
            speed: 3.0,
            force: None,
            turn_rate: 900f64.to_radians(),
            radius: 0.3,
            solid: true,
            facing: 0.0,

            sight: 8.0,
            fov: std::f64::consts::TAU,
            reaction: 0.0,
            aim_error: 0.0,
            action_points: 1,

            played: false,
            crumbs: false,
            tags: Vec::new(),
        }
    }
}

impl BodySpec {
    pub fn force(&self) -> f64 {
        self.force.unwrap_or(8.0 * self.speed)
    }
}

/// The fields that moving reads come first, up to the spec's `solid`, so that they lie together in memory.
#[repr(C, align(64))]
pub struct Body {
    pub id: BodyId,
    /// The same for all copies of one agent.
    pub family: u32,
    pub at: Point,
    pub velocity: Point,
    /// Radians from east, turning towards south.
    pub heading: f64,
    pub motion: Option<Box<dyn Motion>>,
    /// Where it stands when it has no move. Nudged away, it drifts back.
    pub(super) rest: Point,
    pub(super) traffic: Traffic,
    pub(super) progress: MoveProgress,
    /// False once it has been removed.
    pub present: bool,
    /// It stands still, and its move waits, as while it is in a dialogue.
    pub held: bool,
    /// It is within reach of its place at a thing.
    pub at_thing: bool,
    pub random: Random,
    pub spec: BodySpec,
    pub mover: Option<Owner>,
    /// The goal that it stopped at or near, so that others bound there may stop behind it.
    pub(super) settled_for: Option<Point>,
    pub name: Arc<str>,
    pub(super) dead: bool,
    /// How many of its moves have failed, or been stopped while getting nowhere, since one last arrived.
    pub setbacks: u32,
    /// Action points left in this turn.
    pub points: u32,
    pub traces: Option<Box<Traces>>,
    /// The indexes of the zones that it is in, and where it stood when they were worked out.
    pub(super) zones: Vec<usize>,
    pub(super) zoned_at: Option<Point>,
}

impl Body {
    pub(super) fn new(
        id: BodyId,
        name: Arc<str>,
        family: u32,
        at: Point,
        spec: BodySpec,
        random: Random,
    ) -> Self {
        Self {
            id,
            at,
            velocity: Point::ZERO,
            heading: spec.facing,
            family,

            points: spec.action_points,
            traces: None,
            zones: Vec::new(),
            zoned_at: None,
            spec,
            present: true,
            dead: false,
            held: false,
            at_thing: false,
            setbacks: 0,
            motion: None,
            mover: None,
            rest: at,
            settled_for: None,
            traffic: Traffic::default(),
            progress: MoveProgress::default(),
            random,
            name,
        }
    }

    /// Prefetches the fields that moving reads. The pointer may be past the last body.
    pub(super) fn prefetch(body: *const Self) {
        const READ: usize = std::mem::offset_of!(Body, spec.facing);
        for offset in (0..READ).step_by(64) {
            prefetch(body.addr() + offset);
        }
    }

    /// Ends its move, and tells nobody.
    pub fn come_to_rest(&mut self) {
        if self.motion.take().is_some() {
            self.rest = self.at;
            self.progress = MoveProgress::default();
            self.traffic.rank = RightOfWay::IDLE;
        }
    }

    /// In turns, whether others must go round it. One that stands where a walk ended steps aside.
    pub(super) fn stands_ground(&self, clock: &Clock) -> bool {
        let is_placed = self.motion.is_none() && self.settled_for.is_none();
        clock.turn_based && (is_placed || self.is_planted() || self.spec.played)
    }

    /// Where it stands; or, if it has been nudged aside, where it will go back to.
    pub fn post(&self) -> Point {
        if self.motion.is_some() { self.at } else { self.rest }
    }

    /// Whether it has a move that is meant to take it somewhere.
    pub fn is_travelling(&self) -> bool {
        self.motion.as_ref().is_some_and(|motion| motion.travels())
    }

    /// Whether it talks or uses a thing, so that nobody can push it.
    #[inline]
    pub(super) fn is_planted(&self) -> bool {
        self.held
            || self.at_thing
                && self.at == self.post()
                && self.traffic.aside.is_none()
                && !self.is_travelling()
    }

    /// Whether it stands where it ended a walk to this goal.
    pub(super) fn is_gathered_at(&self, goal: Point) -> bool {
        self.settled_for == Some(goal) && self.at.distance(self.rest) < 1.0
    }

    pub fn is_alive(&self) -> bool {
        self.present && !self.dead
    }

    /// Its name without its number.
    pub fn kind(&self) -> &str {
        kind_of(&self.name)
    }

    /// Its name, its kind and its tags.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        [&*self.name, self.kind()].into_iter().chain(self.spec.tags.iter().map(String::as_str))
    }

    /// Whether `word` is its name, its kind or one of its tags.
    pub fn is_a(&self, word: &str) -> bool {
        self.words().any(|own| own == word)
    }
}

pub fn kind_of(name: &str) -> &str {
    name.rsplit_once('#').map_or(name, |(kind, _)| kind)
}
