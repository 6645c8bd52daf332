//! One moment of a run, as plain data for the window to draw.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::Talk;
use crate::explore::node_path::path;
use crate::explore::{NodeKey, NodePath, Playthrough, TreeUse};
use crate::nav::motion::{Overlay, OverlayShape};
use crate::nav::{Body, BodyId, Clock, Grid, Landmarks, Point, Zone};
use crate::project::Project;
use crate::project::map::ArtSource;
use crate::scene::{DIALOGUE_TREE, PropSpec, Stage};
use crate::sim::{Belongings, Blow, PropLook, WorldState};
use crate::trace::What;
use crate::tree::{Json, Node, Tree};
use crate::{Brain, Status};

/// Agents whose overlays are drawn.
const MOST_SKETCHED: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub id: BodyId,
    pub name: Arc<str>,
    pub at: Point,
    /// Where it was a tick ago, for drawing the moments between.
    pub was: Point,
    pub heading: f64,
    pub radius: f64,
    pub color: Option<[u8; 3]>,
    /// The same for all copies of one agent.
    pub family: u32,
    pub bubble: Option<Arc<str>>,
    pub animation: Option<Arc<str>>,
    pub trees: Arc<[String]>,
    /// Now, and when full.
    pub health: (f64, f64),
    /// The last that it has taken.
    pub blow: Option<Blow>,
    pub player: bool,
    pub belongings: Arc<Belongings>,
}

impl Figure {
    /// Its trees, without the one that Pleach makes for conversations.
    pub fn drawn_trees(&self) -> impl Iterator<Item = &String> {
        self.trees.iter().filter(|tree| *tree != DIALOGUE_TREE)
    }

    pub(super) fn of(world: &WorldState, body: &Body, dt: f64) -> Self {
        let agent = &world.agents[body.id.index()];
        Self {
            id: body.id,
            name: body.name.clone(),
            at: body.at,
            was: body.at - body.velocity * dt,
            heading: body.heading,
            radius: body.spec.radius,
            color: agent.color,
            family: body.family,
            bubble: agent.speech(),
            animation: agent.animation(),
            trees: Arc::default(),
            health: (agent.health, agent.max_health),
            blow: agent.last_blow,
            player: agent.player,
            belongings: agent.belongings.clone(),
        }
    }
}

/// The selected agent's running nodes, results and blackboard.
#[derive(Clone, Debug, PartialEq)]
pub struct Watched {
    pub id: BodyId,
    /// Each brain's tree, and how it stands.
    pub trees: Vec<(String, Status)>,
    pub running: HashSet<NodePath>,
    /// What it is doing, in the log's words.
    pub doing: Vec<String>,
    /// How each node last ended, and in which tick.
    pub results: HashMap<NodePath, (Status, u64)>,
    /// What remains of each cooldown, limit and timeout.
    pub counters: HashMap<NodePath, String>,
    /// The last score of each child of a running utility selector.
    pub scores: HashMap<NodePath, f64>,
    /// The states that are current, but have ended or have yet to be tried.
    pub resting: HashSet<NodePath>,
    pub bb: Json,
}

impl Watched {
    /// Whether a brain's tree is only waiting for its conditions, as a quest that is not yet offered does.
    pub fn is_waiting(&self, name: &str, tree: &Tree) -> bool {
        let result = |node: &Node| self.results.get(&TreeUse::root(name).node(&node.id)).copied();
        let was_held_back = |root: &Node| {
            root.leading_conditions()
                .any(|test| result(test).is_some_and(|(status, _)| status == Status::Failure))
        };
        self.trees.iter().any(|(own, status)| {
            own == name
                && (*status == Status::Skipped
                    || (*status == Status::Failure
                        && tree.loops
                        && tree.root.as_deref().is_some_and(was_held_back)))
        })
    }

    /// The use of a tree that is to be shown. `trail` are the subtree nodes by which the designer came
    /// to it. Of the uses that end so, it is one that is running, or else the one that last did anything.
    pub fn use_of(&self, tree: &str, trail: &[NodeKey]) -> TreeUse {
        let running = self.running.iter().map(|(used, _)| (u64::MAX, used));
        let ended = self.results.iter().map(|((used, _), (_, tick))| (*tick, used));
        let fitting = running
            .chain(ended)
            .filter(|(_, used)| used.tree == tree && used.callers.ends_with(trail));
        let best = fitting.max_by_key(|&(tick, used)| (tick, std::cmp::Reverse(used)));
        best.map_or_else(
            || TreeUse { callers: trail.to_vec(), tree: tree.to_owned() },
            |(_, used)| used.clone(),
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub clock: Clock,
    /// The clock as it stood before each time that hours were skipped, or that it was stopped or started.
    pub earlier_clocks: Vec<Clock>,
    pub grid: Arc<Grid>,
    pub landmarks: Arc<Landmarks>,
    pub art: Option<Arc<ArtSource>>,
    pub figures: Vec<Figure>,
    pub props: Arc<[PropSpec]>,
    /// One for each of `props`.
    pub prop_looks: Vec<PropLook>,
    pub shapes: Vec<(Overlay, OverlayShape)>,
    pub watched: Option<Watched>,
    /// Dialogues wait for the designer.
    pub asks: bool,
    /// Stand-ins play the players' agents.
    pub has_stand_ins: bool,
    pub talk: Talk,
    pub shared: Json,
}

impl Snapshot {
    /// The clock in another tick of the same run.
    pub fn clock_at(&self, tick: u64) -> Clock {
        self.earlier_clocks.iter().find(|clock| tick <= clock.tick).unwrap_or(&self.clock).at(tick)
    }

    /// A scene as it would start, without running any script.
    pub fn of_stage(project: &Project, stage: &Stage) -> Self {
        let overlays = [Overlay::Zones, Overlay::Routes].into();
        Self {
            art: project.art(&stage.scene),
            ..Self::of_world(&WorldState::new(stage, 0), &overlays)
        }
    }

    fn of_world(world: &WorldState, overlays: &BTreeSet<Overlay>) -> Self {
        let present = || world.nav.bodies();
        let moves = present()
            .take(MOST_SKETCHED)
            .filter_map(|body| Some(body.motion.as_ref()?.sketch(&world.nav, body)));
        let seers = present().filter(|_| overlays.contains(&Overlay::Senses)).take(MOST_SKETCHED);
        let sketchers =
            present().filter(|_| overlays.contains(&Overlay::Tactics)).take(MOST_SKETCHED);
        let fixed = [
            (Overlay::Tactics, sketchers.flat_map(|body| world.sketched(body.id)).collect()),
            (Overlay::Senses, seers.map(|body| world.nav.sketch_sight(body)).collect()),
            (Overlay::Zones, world.nav.landmarks.zones.values().map(Zone::sketch).collect()),
            (Overlay::Routes, world.nav.landmarks.sketch_ways()),
        ];
        let wanted =
            fixed.into_iter().chain(moves).filter(|(overlay, _)| overlays.contains(overlay));
        let asks = world.answers == crate::scene::Answers::Designer;
        Self {
            clock: world.nav.clock,
            earlier_clocks: world.earlier_clocks.clone(),
            asks,
            has_stand_ins: !world.stand_ins.is_empty(),
            grid: world.nav.grid.clone(),
            landmarks: world.nav.landmarks.clone(),
            props: world.prop_specs.clone(),
            prop_looks: world.prop_looks().collect(),
            figures: present().map(|body| Figure::of(world, body, world.nav.clock.step)).collect(),
            shapes: wanted
                .flat_map(|(overlay, shapes)| shapes.into_iter().map(move |shape| (overlay, shape)))
                .collect(),
            talk: Talk::of(world),
            ..Self::default()
        }
    }
}

/// Makes snapshots of a run, with the details of one agent.
pub struct Viewer {
    art: Option<Arc<ArtSource>>,
    watched: Cell<Option<BodyId>>,
    /// How the watched agent's nodes last ended, and in which tick.
    results: RefCell<HashMap<NodePath, (Status, u64)>>,
}

impl Viewer {
    /// It listens to the run's brains from now on.
    pub fn attach(play: &Playthrough) -> Rc<Self> {
        let art = play.project().art(&play.simulation.stage.scene);
        let viewer = Rc::new(Self { art, watched: Cell::new(None), results: RefCell::default() });
        play.simulation.library.tell_every_skip(true);
        let listener = viewer.clone();
        let env = play.simulation.state.env.clone();
        play.simulation.library.on_event(move |event| {
            let (What::Exit { status } | What::Pass { status }) = event.what else { return };
            if listener.watched.get().is_some_and(|id| env.current.get() == Some(id)) {
                let tick = env.world.borrow().nav.clock.tick;
                listener.results.borrow_mut().insert(path(&event.node), (status, tick));
            }
        });
        viewer
    }

    /// `so_far` gives how the nodes of an agent ended while it was not watched.
    pub fn watch(
        &self,
        agent: Option<BodyId>,
        so_far: impl FnOnce() -> HashMap<NodePath, (Status, u64)>,
    ) {
        if self.watched.replace(agent) != agent {
            self.results.replace(so_far());
        }
    }

    pub fn snapshot(&self, play: &Playthrough, overlays: &BTreeSet<Overlay>) -> Snapshot {
        let simulation = &play.simulation;
        let agents = &simulation.state.agents;
        let watched = self.watched.get().filter(|id| id.index() < agents.len());
        let mut snapshot = Snapshot {
            art: self.art.clone(),
            watched: watched.map(|id| self.details(play, id)),
            shared: simulation.shared_blackboard(),
            ..Snapshot::of_world(&simulation.world(), overlays)
        };
        for figure in &mut snapshot.figures {
            figure.trees =
                agents.get(figure.id.index()).map(|agent| agent.trees.clone()).unwrap_or_default();
        }
        snapshot
    }

    fn details(&self, play: &Playthrough, id: BodyId) -> Watched {
        let brains = play.simulation.brains(id);
        let running = Vec::from_iter(brains.iter().flat_map(Brain::running));
        let captions = running.iter().filter_map(|node| play.caption(id, node));
        let counters = brains.iter().flat_map(Brain::counters);
        let scores = brains.iter().flat_map(Brain::scores);
        Watched {
            id,
            trees: brains.iter().map(|brain| (brain.tree().to_owned(), brain.status())).collect(),
            running: running.iter().map(|node| path(node)).collect(),
            doing: captions
                .map(|caption| caption.line.clone())
                .filter(|line| !line.is_empty())
                .collect(),
            results: self.results.borrow().clone(),
            counters: counters.map(|(node, text)| (path(&node), text)).collect(),
            scores: scores.map(|(node, score)| (path(&node), score)).collect(),
            resting: brains.iter().flat_map(Brain::resting).map(|node| path(&node)).collect(),
            bb: play.simulation.blackboard(id),
        }
    }
}
