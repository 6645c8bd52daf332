//! Ways of moving, one to a file. Each says what it wants; `step.rs` applies the body's limits.

mod chase;
mod crowded;
mod drive;
mod flocking;
mod move_to;
mod pathing;
mod pattern;
mod skirting;
mod steering;

#[cfg(feature = "internals")]
pub use chase::meeting_point;
pub use chase::{AxisChase, Evade, Flee, Intercept, LineChase};
pub use drive::Drive;
pub use flocking::Flock;
pub use move_to::MoveTo;
pub use pathing::{Crumbs, Navigate, Route, RouteMode, Stumble, Trace};
pub use pattern::{Instruction, Pattern};
pub use steering::{Arrive, AvoidWalls, Blend, Face, Seek, Wander};

use super::grid::touches;
use super::{
    Body, Cell, Glimpse, MoveEvent, MoveFailure, MoveProgress, Navigation, Point, Target, cell_of,
    centre,
};
use crate::chance::Random;

/// What a move wants of its body in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    /// This velocity, as nearly as force and turn rate allow.
    Go(Point),
    /// Exactly this displacement.
    Shift(Point),
    /// This last displacement, and then `MoveFinish`.
    Land(Point),
    /// Stand, and turn to this heading.
    Face(f64),
    /// `MoveFinish`.
    Done,
    /// `MoveFail`, with this reason.
    Fail(MoveFailure),
}

/// Where a move is bound, and how near is near enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    pub target: Target,
    pub near: Option<f64>,
}

/// What a move may look at.
pub struct MotionContext<'a> {
    pub nav: &'a Navigation,
    pub me: &'a Body,
    /// Seconds until it is asked again: a tick, or in a crowd a part of one.
    pub dt: f64,
    pub random: &'a mut Random,
    pub progress: &'a mut MoveProgress,
    /// An event for the move's owner, other than its end.
    pub news: &'a mut Option<MoveEvent>,
}

impl MotionContext<'_> {
    /// How far the body can go before it is asked again.
    pub fn stride(&self) -> f64 {
        self.me.spec.speed * self.dt
    }

    /// Full speed towards `point`.
    pub fn seek(&self, point: Point) -> Point {
        (point - self.me.at).normalize_or_zero() * self.me.spec.speed
    }

    /// The fastest speed from which the body can still stop within `distance`.
    pub fn braking_speed(&self, distance: f64) -> f64 {
        (self.me.spec.force() * distance).sqrt().min(distance / self.dt).min(self.me.spec.speed)
    }

    /// The target as the body perceives it; or the move's end, if it is gone, has been reached or
    /// cannot be.
    pub fn pursue(&mut self, Aim { target, near }: Aim) -> Result<Glimpse, Intent> {
        let spot = self.nav.locate(target).ok_or(Intent::Fail(MoveFailure::Gone))?;
        let reach = self.reach(target, near).max(0.2).max(0.6 * self.stride());
        if self.has_reached(target, spot, near, reach) {
            return Err(Intent::Done);
        }
        self.check_progress()?;
        Ok(self.nav.perceive(self.me, target))
    }

    /// The error is the end of a move that has got nowhere for too long.
    pub fn check_progress(&mut self) -> Result<(), Intent> {
        let nav = self.nav;
        let me = self.me;
        self.progress.note_pursuit(self.dt, me, &nav.clock, || {
            let mut latest = 0;
            nav.neighbours.near(me.at, 1.5, |near| {
                latest = latest.max(nav.bodies[near.slot as usize].progress.headway);
                true
            });
            latest
        })
    }

    /// The threat as the body perceives it; or the move's end, if it is gone or `far` cells off, or
    /// if the body is cornered.
    pub fn perceive_threat(&mut self, threat: Target, far: f64) -> Result<Glimpse, Intent> {
        let spot = self.nav.locate(threat).filter(|spot| spot.distance(self.me.at) < far);
        self.progress.note_flight(spot.ok_or(Intent::Done)?, self.dt, self.me, &self.nav.clock)?;
        Ok(self.nav.perceive(self.me, threat))
    }

    /// In turns, cells count and diagonal ones are adjacent; otherwise `reach` does. No wall may be between.
    pub fn has_reached(&self, target: Target, spot: Point, near: Option<f64>, reach: f64) -> bool {
        if self.nav.clock.turn_based {
            let least = if matches!(target, Target::Body(_)) { 1.0 } else { 0.0 };
            let cells = f64::from((cell_of(spot) - cell_of(self.me.at)).abs().max_element());
            // The line may graze a corner, but not pass between two that meet.
            let [from, to] = [self.me.at, spot].map(|point| centre(cell_of(point)));
            let is_clear = |side: f64| {
                let shift = (to - from).normalize_or_zero().perp() * side;
                self.nav.grid.is_clear(from + shift, to + shift, 0.0)
            };
            return cells <= near.unwrap_or(0.0).max(least) && (is_clear(0.01) || is_clear(-0.01));
        }
        self.me.at.distance(spot) <= reach && self.nav.grid.is_clear(self.me.at, spot, 0.0)
    }

    /// Whether the body can go straight there.
    pub fn is_in_sight(&self, point: Point) -> bool {
        self.nav.grid.is_clear(self.me.at, point, self.me.spec.radius.min(0.25))
    }

    /// Whether a door that has changed since `version` is shut across a way, which is given last
    /// point first, or is open and near enough to shorten it.
    pub fn is_touched_by_door(&self, version: u32, way: &[Point]) -> bool {
        let grid = &self.nav.grid;
        let at = self.me.at;
        grid.doors_since(version).any(|door| {
            if grid.is_open(door) {
                let through = |end: &Point| at.distance(centre(door)) + end.distance(centre(door));
                way.first().is_some_and(|end| through(end) < length_of(at, way))
            } else {
                legs_of(at, way).any(|(from, to)| touches(from, to, door, self.me.spec.radius))
            }
        })
    }

    /// Heads for a point that is only to be passed. None once it is close.
    pub fn pass(&self, point: Point) -> Option<Intent> {
        let distance = point.distance(self.me.at);
        let is_close = distance <= 0.25 || skirting::is_taken(self, point);
        (!is_close).then(|| Intent::Go(self.seek(point).clamp_length_max(distance / self.dt)))
    }

    /// Heads for a point, slows down, and stops exactly on it.
    pub fn stop_at(&self, point: Point) -> Intent {
        let me = self.me;
        let dt = self.dt;
        let distance = point.distance(self.me.at);
        match self.nav.clock.turn_based {
            true if cell_of(point) == cell_of(me.at) => Intent::Done,
            false
                if distance
                    <= (me.velocity.length() + me.spec.force() * dt).min(me.spec.speed) * dt =>
            {
                Intent::Land(point - me.at)
            }
            _ => Intent::Go(self.seek(point).clamp_length_max(self.braking_speed(distance))),
        }
    }

    /// How near is near enough: `near` if given, and never nearer than two bodies can stand.
    pub fn reach(&self, target: Target, near: Option<f64>) -> f64 {
        match target {
            Target::Point(_) => near.unwrap_or(0.0),
            Target::Body(id) => {
                let touching =
                    self.me.spec.radius + self.nav.get(id).map_or(0.0, |other| other.spec.radius);
                near.unwrap_or(touching + 0.4).max(touching + 0.1)
            }
        }
    }
}

/// The straight legs from `at` along a way that is given last point first.
pub fn legs_of(mut at: Point, way: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    way.iter().rev().map(move |next| (std::mem::replace(&mut at, *next), *next))
}

/// The cells that such a way passes through, beginning with that of `at`. Only in turns are steps diagonal.
pub fn cells_of(at: Point, way: &[Point], in_turns: bool) -> impl Iterator<Item = Cell> {
    let onward = legs_of(at, way).flat_map(move |(from, to)| {
        let mut cell = cell_of(from);
        let end = cell_of(to);
        std::iter::from_fn(move || {
            let left = (cell != end).then(|| (end - cell).signum())?;
            // Of the cell's two far sides, the line leaves by the one that it meets first.
            let exits = (centre(cell) + left.as_dvec2() / 2.0 - from) / (to - from);
            let across = left.y == 0 || left.x != 0 && exits.x <= exits.y;
            cell += if in_turns {
                left
            } else if across {
                left.with_y(0)
            } else {
                left.with_x(0)
            };
            Some(cell)
        })
    });
    [cell_of(at)].into_iter().chain(onward)
}

fn length_of(at: Point, way: &[Point]) -> f64 {
    legs_of(at, way).map(|(from, to)| from.distance(to)).sum()
}

/// A mark on the ground that shows what a move is up to.
#[derive(Clone, Debug, PartialEq)]
pub enum OverlayShape {
    Trail(Vec<Point>),
    Ring {
        at: Point,
        radius: f64,
    },
    Mark(Point),
    /// A few words above a point.
    Label {
        at: Point,
        words: std::sync::Arc<str>,
    },
    /// A bar above a point, filled from 0 to 1.
    Meter {
        at: Point,
        share: f64,
    },
    /// The area swept from `at` out to each point of `edge`.
    Fan {
        at: Point,
        edge: Vec<Point>,
    },
}

/// The overlays that can be switched on.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Overlay {
    Paths,
    Chases,
    Steering,
    Flocking,
    Patterns,
    Pathing,
    Senses,
    /// What scripts sketch: noises, calls, meters, tokens and the spots that agents pick.
    Tactics,
    Zones,
    Routes,
}

impl Overlay {
    pub const ALL: [Self; 10] = [
        Self::Paths,
        Self::Chases,
        Self::Steering,
        Self::Flocking,
        Self::Patterns,
        Self::Pathing,
        Self::Senses,
        Self::Tactics,
        Self::Zones,
        Self::Routes,
    ];
    /// Those that are on at first.
    pub const USUAL: [Self; 6] =
        [Self::Paths, Self::Chases, Self::Patterns, Self::Pathing, Self::Tactics, Self::Zones];
}

pub trait Motion {
    /// An error is an intent too: it lets a move end early with `?`.
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent>;

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>);

    /// The point at which it means to stop.
    fn goal(&self) -> Option<Point> {
        None
    }

    /// The points that it has still to pass, last first. Others make way for a move that has any.
    fn way(&self) -> &[Point] {
        &[]
    }

    /// Whom or where it is after. It does not step round that body.
    fn target(&self) -> Option<Target> {
        None
    }

    /// Whether it is meant to take the body somewhere, and not only to turn it or keep it standing.
    fn travels(&self) -> bool {
        true
    }

    /// Whether it leaves its course to pass other bodies, or to let them pass.
    fn sidesteps(&self) -> bool {
        true
    }
}
