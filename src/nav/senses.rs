//! What a body can see and find, how late it notices, and how well it aims.

use std::collections::{BTreeSet, VecDeque};
use std::f64::consts::TAU;

use super::motion::OverlayShape;
use super::{Body, BodyId, Navigation, Point, Target, angle_of, direction, turn_between};
use crate::chance::Choice;

/// Seconds; nobody reacts more slowly.
pub const SLOWEST_REACTION: f64 = 5.0;
/// Crumbs that a trail holds, and the cells between two of them.
const CRUMBS: usize = 64;
const CRUMB_GAP: f64 = 0.5;

/// Where something is, and how it is moving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glimpse {
    pub at: Point,
    pub velocity: Point,
}

/// A body's past. It is kept only from when somebody takes an interest.
#[derive(Default)]
pub struct Traces {
    /// One for each tick, newest first.
    glimpses: VecDeque<Glimpse>,
    /// Newest first.
    pub crumbs: VecDeque<Point>,
}

impl Body {
    /// Where it would aim at something that it sees there: off by up to its aim error.
    pub fn aim(&mut self, seen: Point) -> Point {
        let error = (2.0 * self.random.choose(Choice::Noise) - 1.0) * self.spec.aim_error;
        self.at + direction(error).rotate(seen - self.at)
    }
}

impl Navigation {
    pub fn keep_traces(&mut self, id: BodyId) {
        if let Some(body) = self.get_mut(id).filter(|body| body.traces.is_none()) {
            body.traces = Some(Box::default());
            self.traced.push(id);
        }
    }

    pub(super) fn step_traces(&mut self) {
        if self.traced.is_empty() {
            return;
        }
        let longest = self.clock.ticks_in(SLOWEST_REACTION) as usize + 1;
        let mut traced = std::mem::take(&mut self.traced);
        traced.retain(|id| {
            let Some(Body { at, velocity, traces: Some(traces), .. }) = self.get_mut(*id) else {
                return false;
            };
            traces.glimpses.push_front(Glimpse { at: *at, velocity: *velocity });
            traces.glimpses.truncate(longest);
            if traces.crumbs.front().is_none_or(|last| last.distance(*at) >= CRUMB_GAP) {
                traces.crumbs.push_front(*at);
                traces.crumbs.truncate(CRUMBS);
            }
            true
        });
        self.traced = traced;
    }

    /// The target as it was one reaction time of `me` ago. One that has been removed seems to be where `me` is.
    pub fn perceive(&self, me: &Body, target: Target) -> Glimpse {
        match target {
            Target::Point(at) => Glimpse { at, velocity: Point::ZERO },
            Target::Body(id) => self.glimpse(me, self.get(id).unwrap_or(me)),
        }
    }

    /// The other as it was one reaction time of `me` ago.
    pub fn glimpse(&self, me: &Body, other: &Body) -> Glimpse {
        let delay = self.clock.ticks_in(me.spec.reaction) as usize;
        let traces = other.traces.as_ref().filter(|_| delay > 0);
        let past = traces.and_then(|traces| traces.glimpses.get(delay).or(traces.glimpses.back()));
        past.copied().unwrap_or(Glimpse { at: other.at, velocity: other.velocity })
    }

    /// Whether a blow or shot that was aimed at this point lands on the other.
    pub fn strikes(&self, me: &Body, aimed: Point, other: &Body) -> bool {
        let line = (aimed - me.at).normalize_or_zero();
        let offset = other.at - me.at;
        line.dot(offset) >= 0.0
            && line.perp_dot(offset).abs() <= other.spec.radius
            && self.grid.is_clear(me.at, other.at, 0.0)
    }

    /// Whether the point is in range, within the cone, and behind no wall.
    pub fn can_see(&self, me: &Body, point: Point) -> bool {
        let offset = point - me.at;
        let in_cone = || {
            me.spec.fov >= TAU
                || offset == Point::ZERO
                || turn_between(me.heading, angle_of(offset)).abs() <= me.spec.fov / 2.0
        };
        offset.length() <= me.spec.sight && in_cone() && self.grid.is_clear(me.at, point, 0.0)
    }

    /// The living bodies but `id` within `range` of `at`, nearest first; ties go by spawn order.
    /// If `words` are given, each body has one of them for its name, its kind or a tag.
    pub fn around(
        &self,
        id: BodyId,
        at: Point,
        range: f64,
        words: Option<&[String]>,
    ) -> Vec<(f64, BodyId)> {
        let mut found = Vec::new();
        let mut note = |body: &Body| {
            if body.id != id && body.is_alive() && body.at.distance_squared(at) <= range * range {
                found.push((body.at.distance(at), body.id));
            }
        };
        let named = || words.into_iter().flatten().filter_map(|word| self.by_word.get(word));
        // Whichever is likely to be shorter is gone through: those so named, or those in range.
        if words.is_some() && named().map(BTreeSet::len).sum::<usize>() as f64 <= range * range {
            for id in named().flatten() {
                note(&self[*id]);
            }
        } else {
            self.neighbours.near(at, range, |near| {
                let body = &self.bodies[near.slot as usize];
                if words.is_none_or(|words| words.iter().any(|word| body.is_a(word))) {
                    note(body);
                }
                true
            });
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        found.dedup();
        found
    }

    /// What the body can see, cut off by walls.
    pub fn sketch_sight(&self, me: &Body) -> OverlayShape {
        self.sketch_fan(me.at, me.heading, me.spec.fov, me.spec.sight)
    }

    /// A cone of `width` radians, cut off by walls.
    pub fn sketch_fan(&self, at: Point, heading: f64, width: f64, range: f64) -> OverlayShape {
        const RAYS: u32 = 48;
        let ray = |step: u32| {
            let way = direction(heading + width * (f64::from(step) / f64::from(RAYS) - 0.5));
            at + way * self.grid.reach(at, way, range.min(200.0))
        };
        OverlayShape::Fan { at, edge: (0..=RAYS).map(ray).collect() }
    }
}
