//! Navigation: ground, paths, steering, crowds and senses, with the clock that they move by.
//! It knows nothing of Lua, trees or quests. Whoever begins a move is only an [`Owner`] to it.

mod bodies;
mod body;
mod clock;
mod crowd;
mod doorways;
mod event;
mod fences;
mod grid;
mod landmarks;
mod maths;
pub mod motion;
mod neighbours;
pub mod path;
mod progress;
mod seats;
mod senses;
mod sidestep;
mod step;
mod traffic;
mod turns;
mod zones;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use body::{Body, BodyId, BodySpec, kind_of};
pub use clock::Clock;
pub use event::{MoveEvent, MoveFailure, Notice, Owner};
pub use fences::{Fence, Fences};
pub use grid::{Cell, Grid, cell_of, centre};
pub use landmarks::{Landmarks, Waypoint, Zone};
pub use maths::{Point, angle_of, direction, turn_between};
use neighbours::Neighbours;
pub use progress::MoveProgress;
pub use senses::{Glimpse, SLOWEST_REACTION};

use motion::Motion;
use path::Pathfinder;
use progress::Stall;

/// Somewhere to go or look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Point(Point),
    Body(BodyId),
}

/// Indexing it with the id of a removed body panics. Its methods take any id, and do nothing for such a one.
#[derive(Default)]
pub struct Navigation {
    /// Shared with the snapshots that the window draws.
    pub grid: Arc<Grid>,
    pub landmarks: Arc<Landmarks>,
    pub clock: Clock,
    /// What has happened since these were last taken.
    pub notices: Vec<Notice>,
    pub finder: RefCell<Pathfinder>,
    /// In spawn order. A removed body leaves a gap, which the next step closes.
    bodies: Vec<Body>,
    /// The id of each slot's body, apart from the bodies so that it is quick to search.
    ids: Vec<BodyId>,
    has_gaps: bool,
    spawned: u32,
    /// For each kind of body a number, and how many there have been.
    families: FxHashMap<String, (u32, usize)>,
    traced: Vec<BodyId>,
    /// The bodies, by each name, kind and tag.
    by_word: FxHashMap<String, BTreeSet<BodyId>>,
    neighbours: Neighbours,
    seats: seats::Seats,
    zones: zones::ZoneIndex,
    crowd: crowd::Crowd,
    /// Working memory for a step: where each body stood, and what it wants.
    intents: Vec<(Point, Option<motion::Intent>)>,
}

impl Navigation {
    pub fn new(grid: Arc<Grid>, landmarks: Arc<Landmarks>, clock: Clock) -> Self {
        Self { zones: zones::ZoneIndex::new(&landmarks), grid, landmarks, clock, ..Self::default() }
    }

    /// Where the target is, unless it has been removed.
    pub fn locate(&self, target: Target) -> Option<Point> {
        match target {
            Target::Point(point) => Some(point),
            Target::Body(id) => self.get(id).filter(|body| body.is_alive()).map(|body| body.at),
        }
    }

    /// Gives the body to `owner`. Whoever else had it hears that it was replaced.
    pub fn begin_move(&mut self, id: BodyId, owner: Option<Owner>, motion: Box<dyn Motion>) {
        let Some(body) = self.get(id).filter(|body| body.is_alive()) else {
            return self.notices.push(Notice {
                body: id,
                event: MoveEvent::MoveFail(MoveFailure::Died),
                owner,
            });
        };
        let reacts_late = body.spec.reaction > 0.0;
        if body.mover != owner {
            self.end_move(id, MoveEvent::MoveFail(MoveFailure::Replaced));
        }
        if let Some(Target::Body(quarry)) = motion.target().filter(|_| reacts_late) {
            self.keep_traces(quarry);
        }
        let rank = traffic::RightOfWay::new(self.clock.tick, id);
        let body = &mut self[id];
        if body.motion.is_none() {
            body.traffic.rank = rank;
            body.progress = MoveProgress::default();
        }
        if body.motion.as_ref().is_some_and(|old| old.target() != motion.target()) {
            body.progress.stall = Stall::default();
        }
        body.progress.aim_anew();
        body.motion = Some(motion);
        body.mover = owner;
        body.settled_for = None;
    }

    /// Ends the body's move if `owner` began it.
    pub fn stop(&mut self, id: BodyId, owner: Option<Owner>) {
        if let Some(body) = self.get_mut(id).filter(|body| body.mover == owner) {
            body.setbacks = body.setbacks.saturating_add(body.progress.is_stalled().into());
            body.come_to_rest();
        }
    }

    /// Ends any move. Its owner hears why, unless it is `caller`.
    pub fn halt(&mut self, id: BodyId, caller: Option<Owner>) {
        self.stop(id, caller);
        self.end_move(id, MoveEvent::MoveFail(MoveFailure::Halted));
    }

    /// The body can no longer move or be found, but takes up room until it is removed.
    pub fn kill(&mut self, id: BodyId) {
        self.end_move(id, MoveEvent::MoveFail(MoveFailure::Died));
        if let Some(body) = self.get_mut(id) {
            body.dead = true;
        }
    }

    fn end_move(&mut self, id: BodyId, event: MoveEvent) {
        if let Some(body) = self.get_mut(id).filter(|body| body.motion.is_some()) {
            body.come_to_rest();
            let owner = body.mover;
            self.notices.push(Notice { body: id, event, owner });
        }
    }
}
