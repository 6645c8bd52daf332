//! The preview's world: ground, paths, moving bodies and the clock.
//! It knows nothing of Lua or trees; whoever starts something is just an [`Owner`] to it.

mod body;
mod clock;
mod crowd;
mod grid;
mod landmarks;
mod life;
mod maths;
pub mod motion;
mod neighbours;
pub mod path;
mod seats;
mod senses;
mod server;
mod speech;
mod step;
mod turns;
mod zones;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

pub use body::{Body, BodyId, Build, kind_of};
pub use clock::Clock;
pub use grid::{Cell, Grid, cell_of, centre};
pub use landmarks::{Landmarks, Waypoint, Zone};
pub use maths::{Point, angle_of, direction, turn_between};
pub use neighbours::Neighbours;
pub use senses::{Glimpse, SLOWEST_REACTION};
pub use server::{Quest, Server};
pub use speech::{Answers, Dialogue, Line};
pub use turns::step_towards;

use crate::Ticket;
use crate::runtime::random::Random;
use crate::tree::Json;
use motion::Motion;
use neighbours::Neighbour;
use path::Finder;

/// Who began a move, dialogue or animation: an agent, and one run of one of its nodes.
/// With none, every node of the body's own agent hears how it ended.
pub type Owner = Option<(BodyId, Ticket)>;

/// Somewhere to go or look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Point(Point),
    Body(BodyId),
}

/// An event that the world raised for one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Raised {
    pub body: BodyId,
    pub event: &'static str,
    pub data: Json,
    pub owner: Owner,
}

pub struct World {
    /// Shared with the snapshots that the window draws.
    pub grid: Arc<Grid>,
    pub landmarks: Arc<Landmarks>,
    pub clock: Clock,
    /// In spawn order. A removed body keeps its place, so ids stay true.
    pub bodies: Vec<Body>,
    pub dialogues: Vec<Dialogue>,
    pub answers: Answers,
    /// Events since they were last taken.
    pub raised: Vec<Raised>,
    /// Bodies that have left the world since they were last taken.
    pub removed: Vec<BodyId>,
    pub server: Server,
    pub finder: RefCell<Finder>,
    names: HashMap<Arc<str>, BodyId>,
    families: HashMap<String, u32>,
    /// The dead, each with its last tick.
    leaving: Vec<(BodyId, u64)>,
    traced: Vec<BodyId>,
    /// No bubble or animation ends before this tick.
    speech_due: u64,
    neighbours: Neighbours,
    index_is_stale: bool,
    random: Random,
}

impl World {
    pub fn new(grid: Arc<Grid>, landmarks: Arc<Landmarks>, clock: Clock, seed: u64) -> Self {
        Self {
            grid,
            landmarks,
            clock,
            bodies: Vec::new(),
            dialogues: Vec::new(),
            answers: Answers::default(),
            raised: Vec::new(),
            finder: RefCell::default(),
            names: HashMap::new(),
            removed: Vec::new(),
            server: Server::default(),
            families: HashMap::new(),
            leaving: Vec::new(),
            traced: Vec::new(),
            speech_due: u64::MAX,
            neighbours: Neighbours::default(),
            index_is_stale: true,
            random: Random::new(derive_seed(seed, "world")),
        }
    }

    /// Adds a body at `at`, or as near to it as there is room.
    pub fn spawn(&mut self, name: &str, at: Point, build: Build) -> BodyId {
        self.spawn_all([(name.to_owned(), at, build)])[0]
    }

    /// As [`spawn`](Self::spawn), in time that grows only with the number of bodies.
    pub fn spawn_all(
        &mut self,
        bodies: impl IntoIterator<Item = (String, Point, Build)>,
    ) -> Vec<BodyId> {
        let mut seats = seats::Seats::new(&self.bodies);
        let mut ids = Vec::new();
        for (name, at, build) in bodies {
            let id = BodyId(self.bodies.len() as u32);
            let at = if self.clock.turn_based { centre(cell_of(at)) } else { at };
            let (at, crumbs) = (seats.take(&self.grid, at, &build), build.crumbs);
            let known = self.families.len() as u32;
            let family = *self.families.entry(kind_of(&name).to_owned()).or_insert(known);
            let random = Random::new((self.random.draw() * 1e15) as u64);
            let body = Body::new(id, name.into(), family, at, build, random);
            self.names.insert(body.name.clone(), id);
            self.bodies.push(body);
            if crumbs {
                self.keep_traces(id);
            }
            ids.push(id);
        }
        self.index_is_stale = true;
        ids
    }

    /// `at` is in an open cell.
    pub fn teleport(&mut self, id: BodyId, at: Point) {
        let at = if self.clock.turn_based {
            centre(cell_of(at))
        } else {
            self.grid.keep_clear(at, self[id].build.radius)
        };
        let body = &mut self[id];
        (body.at, body.rest, body.settled_for) = (at, at, None);
        self.index_is_stale = true;
    }

    fn refresh_index(&mut self) {
        if std::mem::take(&mut self.index_is_stale) {
            self.neighbours.rebuild(self.bodies.iter().filter_map(Neighbour::of));
        }
    }

    pub fn find(&self, name: &str) -> Option<BodyId> {
        self.names.get(name).copied()
    }

    /// A place or an agent by name. A place wins.
    pub fn target_named(&self, name: &str) -> Option<Target> {
        let place = self.landmarks.spot(name).map(Target::Point);
        place.or_else(|| self.find(name).map(Target::Body))
    }

    pub fn locate(&self, target: Target) -> Point {
        match target {
            Target::Point(point) => point,
            Target::Body(id) => self[id].at,
        }
    }

    pub fn raise(&mut self, body: BodyId, event: &'static str, data: Json, owner: Owner) {
        self.raised.push(Raised { body, event, data, owner });
    }

    /// Gives the body to `owner`. Whoever else had it hears that it was replaced.
    pub fn begin_move(&mut self, id: BodyId, owner: Owner, motion: Box<dyn Motion>) {
        if self[id].mover != owner {
            self.fail_move(id, "replaced");
        }
        if let Some(Target::Body(quarry)) =
            motion.target().filter(|_| self[id].build.reaction > 0.0)
        {
            self.keep_traces(quarry);
        }
        let body = &mut self[id];
        (body.motion, body.mover, body.settled_for) = (Some(motion), owner, None);
        if !body.is_alive() {
            self.fail_move(id, "died");
        }
    }

    /// Ends the body's move if `owner` began it.
    pub fn stop(&mut self, id: BodyId, owner: Owner) {
        if self[id].mover == owner {
            self[id].come_to_rest();
        }
    }

    /// Ends any move. Its owner hears why, unless it is `caller`.
    pub fn halt(&mut self, id: BodyId, caller: Owner) {
        self.stop(id, caller);
        self.fail_move(id, "halted");
    }

    /// Ends every move, dialogue and animation, and tells nobody.
    pub fn drop_activities(&mut self, is_meant: impl Fn(BodyId) -> bool) {
        self.dialogues.retain(|dialogue| !is_meant(dialogue.agent));
        for body in self.bodies.iter_mut().filter(|body| is_meant(body.id)) {
            body.come_to_rest();
            body.animations.clear();
        }
    }

    fn fail_move(&mut self, id: BodyId, reason: &str) {
        self.end_move(id, "MoveFail", serde_json::json!({ "reason": reason }));
    }

    fn end_move(&mut self, id: BodyId, event: &'static str, data: Json) {
        if self[id].motion.is_some() {
            self.raise(id, event, data, self[id].mover);
            self[id].come_to_rest();
        }
    }
}

impl std::ops::Index<BodyId> for World {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        &self.bodies[id.index()]
    }
}

impl std::ops::IndexMut<BodyId> for World {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.bodies[id.index()]
    }
}

/// A seed for one named user of chance, so that adding another changes nobody else's draws.
pub fn derive_seed(seed: u64, name: &str) -> u64 {
    let bytes = seed.to_le_bytes().into_iter().chain(name.bytes());
    // FNV-1a, cut to what a Lua number holds exactly.
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    }) >> 12
}
