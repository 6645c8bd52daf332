//! The world: navigation, and on it names, health, speech, things, a mirror of the kit and a stand-in for the server.
//! It knows nothing of Lua or trees.

mod agent;
mod events;
mod interact;
mod life;
mod mirror;
mod props;
mod server;
mod sketches;
mod speech;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use agent::{Agent, Blow};
pub use events::Raised;
pub use interact::Subject;
pub use mirror::{Belongings, Dialogue};
pub use props::{Prop, PropLook};
pub use server::Server;
pub use sketches::{Drawing, Stroke};

use crate::Saying;
use crate::chance::{Random, derive_seed};
use crate::nav::{Body, BodyId, BodySpec, Clock, Glimpse, Navigation, Point, Target};
use crate::scene::{AgentSpec, Answers, PropSpec, Stage};
use crate::tree::in_either_form;

/// Indexing it gives an agent's body, or that body as it was when the agent left, since scripts may still hold it.
pub struct WorldState {
    pub nav: Navigation,
    /// Everyone who has been spawned, by id.
    pub agents: Vec<Agent>,
    /// Changes whenever anybody's items or journal do.
    pub belongings_revision: u64,
    pub dialogues: Vec<Dialogue>,
    /// The lines that have lately been barked, each with the tick in which it ends.
    pub barks: Vec<(Arc<Saying>, u64)>,
    pub answers: Answers,
    /// The agent for whom the lines of his conversations wait.
    pub reader: Option<BodyId>,
    /// The agents that a stand-in plays, and how often he has given each answer.
    pub stand_ins: HashMap<BodyId, HashMap<String, u32>>,
    /// Those who have left since they were last taken.
    pub removed: Vec<BodyId>,
    /// The clock as it stood before each time that hours were skipped, or that it was stopped or started.
    pub earlier_clocks: Vec<Clock>,
    pub server: Server,
    pub prop_specs: Arc<[PropSpec]>,
    pub props: Vec<Prop>,
    /// By name, and by kind.
    props_by_word: FxHashMap<String, Vec<usize>>,
    props_by_name: FxHashMap<String, usize>,
    /// Those who have a claim.
    claimants: BTreeSet<BodyId>,
    /// Who has picked which item up, and how many, since the kit was last told.
    pub picked_up: Vec<(BodyId, usize, u32)>,
    /// Players' agents that are walking up to something.
    errands: Vec<(BodyId, Subject)>,
    raised: Vec<Raised>,
    /// Everyone who has been spawned, whether or not he is still there.
    names: FxHashMap<Arc<str>, BodyId>,
    /// The dead, each with its last tick.
    leaving: Vec<(BodyId, u64)>,
    /// No bubble or animation ends before this tick.
    speech_due: u64,
    sketches: HashMap<BodyId, Vec<sketches::Sketch>>,
    pub random: Random,
}

impl WorldState {
    /// The world before its first tick.
    pub fn new(stage: &Stage, seed: u64) -> Self {
        let mut world = Self {
            nav: Navigation::new(stage.grid.clone(), stage.landmarks.clone(), stage.clock),
            agents: Vec::new(),
            belongings_revision: 0,
            dialogues: Vec::new(),
            barks: Vec::new(),
            answers: stage.scene.answers,
            reader: None,
            stand_ins: HashMap::new(),
            removed: Vec::new(),
            earlier_clocks: Vec::new(),
            server: Server::default(),
            prop_specs: Arc::default(),
            props: Vec::new(),
            props_by_word: FxHashMap::default(),
            props_by_name: FxHashMap::default(),
            claimants: BTreeSet::new(),
            picked_up: Vec::new(),
            errands: Vec::new(),
            raised: Vec::new(),
            names: FxHashMap::default(),
            leaving: Vec::new(),
            speech_due: u64::MAX,
            sketches: HashMap::new(),
            random: Random::new(derive_seed(seed, "world")),
        };
        world.server.quests = stage.scene.quests.clone();
        world.set_props(stage.props.clone());
        world.spawn(stage.cast.iter().flat_map(|cast| {
            cast.agent.names().into_iter().map(|name| (name, cast.at, cast.spec.clone()))
        }));
        world
    }

    /// Adds each named agent at its point, or as near to it as there is room.
    pub fn spawn(&mut self, agents: impl IntoIterator<Item = (String, Point, AgentSpec)>) {
        let bodies = agents.into_iter().map(|(name, at, spec)| {
            self.agents.push(Agent::new(&spec));
            (name.into(), at, BodySpec { played: spec.player, ..spec.body }, self.random.split())
        });
        for id in self.nav.spawn(bodies) {
            self.names.insert(self.nav[id].name.clone(), id);
        }
    }

    /// No step before this tick changes anything, unless a script or the kit does.
    pub fn next_due(&self) -> u64 {
        let is_quiet = self.nav.is_at_rest() && self.errands.is_empty() && self.leaving.is_empty();
        if is_quiet { self.speech_due } else { 0 }
    }

    /// The body of everyone who has been spawned, in spawn order.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        (0..self.agents.len() as u32).map(|id| &self[BodyId(id)])
    }

    /// The agent of this name, unless he has left.
    pub fn find(&self, name: &str) -> Option<BodyId> {
        self.ever_named(name).filter(|id| self.nav.get(*id).is_some())
    }

    pub fn ever_named(&self, name: &str) -> Option<BodyId> {
        in_either_form(name, |name| self.names.get(name).copied())
    }

    /// Whether the target is an agent who has died or left.
    pub fn is_gone(&self, target: Target) -> bool {
        matches!(target, Target::Body(id) if !self[id].is_alive())
    }

    /// A place, or an agent who is or was there, by name. A place wins.
    pub fn target_named(&self, name: &str) -> Option<Target> {
        let place = in_either_form(name, |name| self.nav.landmarks.spot(name)).map(Target::Point);
        place.or_else(|| self.ever_named(name).map(Target::Body))
    }

    /// Where the target is, or last was.
    pub fn locate(&self, target: Target) -> Point {
        match target {
            Target::Point(point) => point,
            Target::Body(id) => self[id].at,
        }
    }

    /// As [`Navigation::perceive`], for those who have left too.
    pub fn perceive(&self, id: BodyId, target: Target) -> Glimpse {
        match target {
            Target::Point(_) => self.nav.perceive(&self[id], target),
            Target::Body(other) => self.nav.glimpse(&self[id], &self[other]),
        }
    }

    /// Where the agent would aim at what it perceives of the target.
    pub fn aim(&mut self, id: BodyId, target: Target) -> Point {
        let seen = self.perceive(id, target).at;
        self[id].aim(seen)
    }

    /// Ends the moves, animations and sketches of some agents, and tells nobody.
    pub fn drop_activities(&mut self, is_meant: impl Fn(BodyId) -> bool) {
        for id in (0..self.agents.len() as u32).map(BodyId).filter(|id| is_meant(*id)) {
            self[id].come_to_rest();
            self.agents[id.index()].animations.clear();
            self.sketches.remove(&id);
        }
    }
}

impl std::ops::Index<BodyId> for WorldState {
    type Output = Body;

    #[inline]
    fn index(&self, id: BodyId) -> &Body {
        self.nav
            .get(id)
            .or_else(|| self.agents[id.index()].remains.as_deref())
            .expect("an agent has a body or its remains")
    }
}

impl std::ops::IndexMut<BodyId> for WorldState {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        self.agents[id.index()].remains.as_deref_mut().unwrap_or_else(|| &mut self.nav[id])
    }
}
