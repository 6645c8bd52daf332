//! One run of one scene, tick by tick.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use mlua::Value;

use super::api::{SceneState, addressee};
use super::debug::Debugger;
use super::host::Host;
use super::judge::Judge;
use super::lookahead::Lookahead;
use super::node_path::key;
use super::saves::Names;
use super::snapshot::Results;
use super::stand_in::StandIn;
use super::{Departure, Happening, Observer, Record, Run, Setup};
use crate::chance::derive_seed;
use crate::nav::{BodyId, Clock};
use crate::project::Project;
use crate::runtime::data;
use crate::scene::{Agent, Schedule, Stage};
use crate::trace::{Level, What};
use crate::tree::limits::SCENE_NODES;
use crate::tree::{Json, Meta, Type};
use crate::world::World;
use crate::{Brain, Error, Library, Message, Reloading, Spawn};

/// Bytes that a scene's scripts may hold.
const MEMORY: usize = 256 << 20;

pub struct Simulation {
    /// The files that are running: each as it last was without errors.
    pub(super) project: Project,
    pub(crate) stage: Stage,
    /// How this run began and what was done to it, with any cues that are still to come.
    pub(super) run: Run,
    pub(super) cues_played: usize,
    pub(super) reloading: Reloading,
    /// Indexed by body id.
    pub(crate) brains: Vec<Vec<Brain>>,
    /// The agents that have been given their brains and have not left, in spawn order.
    pub(crate) present: Vec<BodyId>,
    pub(super) tree_names: Vec<Arc<[String]>>,
    pub(super) host: Option<Host>,
    pub(super) results: Rc<Results>,
    pub(super) debugger: Option<Rc<Debugger>>,
    /// The agent whose brains give their reasons.
    pub(super) explained: Option<BodyId>,
    pub(crate) schedule: Schedule,
    pub(super) setup: Arc<Setup>,
    pub(super) observer: Option<Observer>,
    pub(super) judge: Judge,
    lookahead: Lookahead,
    /// The nodes of all brains together.
    brain_nodes: usize,
    pub(super) stand_ins: Vec<StandIn>,
    /// The bodies that each entry of the scene's agents became, while they are there.
    groups: HashMap<String, BTreeSet<BodyId>>,
    /// The quests of each of those entries.
    quests: HashMap<String, BTreeSet<String>>,
    pub(crate) state: Rc<SceneState>,
    pub(crate) library: Library,
}

impl Simulation {
    /// Sets the scene up, before its first tick.
    pub fn new(project: &Project, scene: &str, seed: u64) -> Result<Self, Error> {
        Self::start(&Setup::new(project, scene)?, Run::new(project.clone(), scene, seed), None)
    }

    /// Sets up a run of the scene that `setup` was made for. Its cues are played as their ticks come.
    pub fn start(setup: &Arc<Setup>, run: Run, observer: Option<Observer>) -> Result<Self, Error> {
        let stage = setup.stage.clone();
        let seed = run.seed;
        let library = Library::load_reusing(&setup.bundle)?;
        library.set_memory_limit(MEMORY);
        library.seed_callbacks(derive_seed(seed, "host"));
        for (key, value) in &stage.scene.shared {
            library.shared().raw_set(key.as_str(), data::to_lua(library.lua(), value)?)?;
        }
        let state = SceneState::new(&library, stage.world(seed), stage.templates.clone())?;
        library.set_object_ids(Names(state.clone()));
        // A host script may replace `world:between`, and in turns a brain may go without a tick.
        if stage.scene.host.is_empty() && !setup.is_shipped {
            let state = state.clone();
            library.vouch_for_hour(move || state.world.borrow().nav.clock.hour());
        }
        if !stage.clock.turn_based && !setup.is_shipped {
            library.vouch_for_pace(stage.clock.day_seconds / 24.0);
        }
        let mut simulation = Self {
            project: setup.project.clone(),
            setup: setup.clone(),
            observer,
            judge: Judge::default(),
            lookahead: Lookahead::default(),
            brain_nodes: 0,
            stand_ins: Vec::new(),
            schedule: Schedule::new(&stage.scene.events, stage.clock, seed),
            results: Rc::default(),
            brains: Vec::new(),
            present: Vec::new(),
            tree_names: Vec::new(),
            groups: HashMap::new(),
            quests: HashMap::new(),
            host: None,
            debugger: None,
            explained: None,
            run,
            cues_played: 0,
            reloading: Reloading::StartAgain,
            stage,
            state,
            library,
        };
        simulation.listen();
        simulation.start_judging();
        simulation.deciding(0, |simulation| {
            simulation.populate()?;
            simulation.start_host()?;
            simulation.come_and_go()
        })?;
        simulation.admit_newcomers();
        Ok(simulation)
    }

    /// As [`start`](Self::start), for a run that people read: it keeps checkpoints and captions.
    pub fn replay(run: &Run) -> Result<Self, Error> {
        let simulation = Self::start(&Setup::new(&run.project, &run.scene)?, run.clone(), None)?;
        simulation.state.checkpoints.replace(Some(Default::default()));
        simulation
            .state
            .captions
            .borrow_mut()
            .insert(Default::default())
            .read(&run.project, &simulation.library);
        simulation.library.trace(Level::Params);
        Ok(simulation)
    }

    /// What would replay it up to now.
    pub fn run(&self) -> Run {
        let checkpoints = self.checkpoints().to_vec().into();
        Run { ticks: self.clock().tick, checkpoints, ..self.run.clone() }
    }

    pub(super) fn checkpoints(&self) -> std::cell::Ref<'_, [u32]> {
        let kept = self.state.checkpoints.borrow();
        std::cell::Ref::map(kept, |kept| kept.as_ref().map_or(&[][..], |kept| &kept.all))
    }

    pub fn departure(&self) -> Option<Departure> {
        self.state.checkpoints.borrow().as_ref()?.departure
    }

    /// Every node that an agent of the scene could run, once.
    pub fn nodes(&self) -> Result<Vec<Arc<crate::NodeInfo>>, Error> {
        let trees: BTreeSet<&String> =
            self.stage.scene.all_agents().flat_map(|agent| &agent.trees).collect();
        let mut nodes = Vec::new();
        let mut seen = HashSet::new();
        for tree in trees {
            nodes.extend(
                self.library.nodes(tree)?.into_iter().filter(|node| seen.insert(key(node))),
            );
        }
        Ok(nodes)
    }

    /// As [`nodes`](Self::nodes), with the words on their cards as their labels.
    pub fn cards(&self) -> Result<Vec<Arc<crate::NodeInfo>>, Error> {
        let mut captions = super::captions::Captions::default();
        let mut nodes = self.nodes()?;
        captions.read(&self.project, &self.library);
        for node in &mut nodes {
            Arc::make_mut(node).label = captions.card(node);
        }
        Ok(nodes)
    }

    /// The words on a node's card, or in a run that keeps no captions its label.
    pub fn card(&self, node: &crate::NodeInfo) -> String {
        self.state
            .captions
            .borrow()
            .as_ref()
            .map_or_else(|| node.label.clone(), |captions| captions.card(node))
    }

    fn listen(&self) {
        let state = self.state.clone();
        self.library.on_message(move |message| {
            let what = match message {
                Message::Print(text) => Happening::Print(text.to_owned()),
                Message::Warning(text) => Happening::Note(format!("warning: {text}")),
                Message::Error(error) => Happening::Error(error.clone().into()),
            };
            state.record(state.current.get(), what);
        });
        let state = self.state.clone();
        let results = self.results.clone();
        self.library.trace(Level::Steps);
        let mut params = Default::default();
        self.library.on_event(move |event| {
            let agent = state.current.get();
            let node = &event.node;
            match event.what {
                What::Params { params: ref given } => params = given.clone(),
                What::Enter => {
                    if let Some((captions, id)) = state.captions.borrow_mut().as_mut().zip(agent) {
                        captions.begin(id, node, &std::mem::take(&mut params));
                    }
                    state.record(agent, Happening::Enter(node.clone()))
                }
                What::Exit { status } => state.record(agent, Happening::Exit(node.clone(), status)),
                _ => {}
            }
            if let What::Exit { status } | What::Pass { status } = event.what {
                results.note(agent, node, status, || state.world.borrow().nav.clock.tick);
            }
        });
    }

    fn populate(&mut self) -> Result<(), Error> {
        for cast in self.stage.cast.clone() {
            for _ in 0..cast.agent.count.unwrap_or(1) {
                self.state.add_actor(self.library.lua(), &cast.agent.bb)?;
                self.add_brains(&cast.agent)?;
            }
        }
        Ok(())
    }

    /// Gives brains to those who have been spawned, and stops those of the removed.
    fn come_and_go(&mut self) -> Result<(), Error> {
        let mut has_any_left = false;
        // A brain's last `exit` may spawn or remove someone else.
        loop {
            for template in self.state.newcomers.take() {
                self.add_brains(&self.stage.templates[template].agent.clone())?;
            }
            let Some(id) = self.state.world.borrow_mut().removed.pop() else { break };
            self.with_brains(id, Brain::stop)?;
            let brains = std::mem::take(&mut self.brains[id.index()]);
            self.brain_nodes -= brains.iter().map(Brain::node_count).sum::<usize>();
            has_any_left = true;
            if let Some(group) = self.groups.get_mut(self.state.world.borrow()[id].kind()) {
                group.remove(&id);
            }
        }
        if has_any_left {
            let world = self.state.world.borrow();
            self.present.retain(|id| world[*id].present);
        }
        Ok(())
    }

    pub(super) fn spawn_for(&self, id: BodyId) -> Spawn {
        let actor = &self.state.actors.borrow()[id.index()];
        Spawn::new()
            .agent(Value::UserData(actor.object.clone()))
            .world(self.state.world_object())
            .bb(actor.bb.clone())
            .life(actor.life.clone())
            .name(&*self.world()[id].name)
    }

    /// For the next body that has none.
    fn add_brains(&mut self, agent: &Agent) -> Result<(), Error> {
        let id = BodyId(self.brains.len() as u32);
        self.groups.entry(agent.name.clone()).or_default().insert(id);
        self.present.push(id);
        let name = self.state.world.borrow()[id].name.clone();
        self.state.tooling.enlist(&Value::UserData(self.state.object(id)))?;
        let spawn = self.spawn_for(id);
        let mut brains = Vec::new();
        for (index, tree) in agent.trees.iter().enumerate() {
            let declared = |(arg, _): &(&String, &Json)| {
                self.project.tree(tree).is_some_and(|tree| tree.args.contains_key(*arg))
            };
            let spawn =
                spawn.clone().seed(derive_seed(self.run.seed, &format!("brain {index} of {name}")));
            let spawn = agent
                .args
                .iter()
                .filter(declared)
                .fold(spawn, |spawn, (arg, value)| spawn.arg(arg, value.clone()));
            let brain = self.library.spawn(tree, spawn)?;
            self.count_nodes(0, brain.node_count())?;
            brains.push(brain);
        }
        if !self.quests.contains_key(&agent.name) {
            self.quests.insert(agent.name.clone(), self.quests_in(&agent.trees));
        }
        for quest in &self.quests[&agent.name] {
            self.state.world.borrow_mut().journal_entry(id, quest);
        }
        self.brains.push(brains);
        self.tree_names.push(agent.trees.as_slice().into());
        Ok(())
    }

    /// Notes that a brain of `old` nodes now has `new` ones.
    pub(super) fn count_nodes(&mut self, old: usize, new: usize) -> Result<(), Error> {
        self.brain_nodes = self.brain_nodes - old + new;
        if self.brain_nodes > SCENE_NODES {
            let words =
                format!("the agents' trees have more nodes in all than the limit of {SCENE_NODES}");
            return Err(mlua::Error::runtime(words).into());
        }
        Ok(())
    }

    /// The quests that these trees name. A journal lists them as waiting from the start.
    fn quests_in(&self, trees: &[String]) -> BTreeSet<String> {
        let mut waiting = Vec::from_iter(trees);
        let mut seen = HashSet::new();
        let mut quests = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            for node in self
                .project
                .tree(name)
                .filter(|_| seen.insert(name))
                .into_iter()
                .flat_map(|tree| tree.live_nodes())
            {
                waiting.extend((!node.tree.is_empty()).then_some(&node.tree));
                let Some(quest) =
                    node.params.get("quest").and_then(|value| value.as_plain()?.as_str())
                else {
                    continue;
                };
                let is_declared =
                    |meta: Meta| meta.param("quest").is_some_and(|param| param.of == Type::Quest);
                quests.extend(
                    self.library
                        .meta(&node.script)
                        .is_some_and(is_declared)
                        .then(|| quest.to_owned()),
                );
            }
        }
        quests
    }

    pub(super) fn start_host(&mut self) -> Result<(), Error> {
        let script = &self.stage.scene.host;
        if !script.is_empty() {
            self.host =
                Some(Host::start(&self.library, &self.state, script, &self.state.world_object())?);
        }
        Ok(())
    }

    pub fn clock(&self) -> Clock {
        self.state.world.borrow().nav.clock
    }

    pub fn world(&self) -> std::cell::Ref<'_, World> {
        self.state.world.borrow()
    }

    /// Runs one tick. An error means that the run cannot go on.
    pub fn step(&mut self) -> Result<(), Error> {
        self.deciding(self.clock().tick + 1, Self::tick)
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.play_cues()?;
        self.state.world.borrow_mut().nav.clock.tick += 1;
        let clock = self.clock();
        if self.schedule.next_due() <= clock.tick {
            self.post_scheduled(clock.tick)?;
        }
        if self.has_news() {
            self.come_and_go()?;
            self.deliver()?;
        }
        if !self.stand_ins.is_empty() {
            self.move_stand_ins();
        }
        // The hero goes first, and the others only once it has done something that costs a turn.
        let hero = self.stage.scene.turns.as_ref().and_then(|turns| self.world().find(&turns.hero));
        if hero.map_or(Ok(true), |hero| self.take_turn(hero))? {
            for place in 0..self.present.len() {
                let id = self.present[place];
                self.lookahead.fetch_after(id.index(), &self.brains, clock.tick);
                if Some(id) == hero {
                    continue;
                } else if clock.turn_based {
                    self.take_turn(id)?;
                } else if !self.brains[id.index()].is_empty() && !self.has_just_left(id) {
                    self.with_brains(id, |brain| brain.tick(clock.step).map(drop))?;
                }
            }
        }
        if let Some(host) = &self.host {
            host.call(&self.state, "update", clock.step);
        }
        self.state.world.borrow_mut().step();
        if self.has_news() {
            self.post_raised()?;
            self.come_and_go()?;
        }
        self.judge_tick();
        if let Some(kept) = &mut *self.state.checkpoints.borrow_mut() {
            kept.end_tick(&self.world(), &self.run.checkpoints);
        }
        self.library.ensure_alive()
    }

    /// Whether an event is on its way, or somebody has come or gone. In most ticks none is and nobody has.
    pub(super) fn has_news(&self) -> bool {
        let state = &self.state;
        let world = self.world();
        world.has_raised()
            || !world.removed.is_empty()
            || !state.newcomers.borrow().is_empty()
            || !state.outbox.borrow().is_empty()
    }

    /// Those who left in an earlier tick have no brains any more.
    fn has_just_left(&self, id: BodyId) -> bool {
        let world = self.world();
        !world.removed.is_empty() && !world[id].present
    }

    /// Ticks an agent's brains. True if it has spent an action point, or is dead.
    fn take_turn(&mut self, id: BodyId) -> Result<bool, Error> {
        let clock = self.clock();
        let present = self.world()[id].present;
        if clock.turn_based {
            self.state.world.borrow_mut().nav.begin_turn(id);
        }
        if present {
            self.with_brains(id, |brain| brain.tick(clock.step).map(drop))?;
        }
        let mut world = self.state.world.borrow_mut();
        if clock.turn_based {
            world.nav.end_turn(id);
        }
        Ok(world[id].points < world[id].spec.action_points || !world[id].is_alive())
    }

    /// Calls `work` on each of an agent's brains. What they record or begin meanwhile belongs to that agent.
    pub(super) fn with_brains(
        &mut self,
        id: BodyId,
        work: impl FnMut(&mut Brain) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.state.current.set(Some(id));
        self.state.tell_fate(id);
        if self.explained == Some(id) {
            for brain in &mut self.brains[id.index()] {
                brain.trace(Level::Reasons);
            }
        }
        let result = self.brains[id.index()].iter_mut().try_for_each(work);
        self.state.current.set(None);
        result
    }

    fn post_scheduled(&mut self, tick: u64) -> Result<(), Error> {
        for event in self.schedule.take(tick) {
            for (key, value) in &event.set {
                self.library
                    .shared()
                    .raw_set(key.as_str(), data::to_lua(self.library.lua(), value)?)?;
                self.note(format!(
                    "The world's {key} is now {}",
                    crate::project::words::data_words(value)
                ));
            }
            if event.event.is_empty() {
                continue;
            }
            for id in self.bodies_called(&event.to) {
                self.announce(id, &event.event, &event.data, None)?;
            }
        }
        Ok(())
    }

    /// One agent, all copies of one, or with no name everyone.
    pub(super) fn bodies_called(&self, name: &str) -> Vec<BodyId> {
        let world = self.world();
        match self.groups.get(name) {
            _ if name.is_empty() => self.present.clone(),
            Some(group) => group.iter().copied().collect(),
            None => world.find(name).into_iter().collect(),
        }
    }

    fn post_raised(&mut self) -> Result<(), Error> {
        let raised = self.state.world.borrow_mut().take_raised();
        raised.into_iter().try_for_each(|raised| {
            self.announce(raised.body, raised.event, &raised.data, raised.owner)
        })
    }

    /// Posts an event of the world's, and shows it to the host.
    pub(super) fn announce(
        &self,
        id: BodyId,
        event: &str,
        data: &Json,
        owner: Option<crate::nav::Owner>,
    ) -> Result<(), Error> {
        let data = data::to_lua(self.library.lua(), data)?;
        let (to, ticket) =
            owner.map(addressee).map_or((id, None), |(agent, ticket)| (agent, Some(ticket)));
        self.state.post(to, event.to_owned(), data.clone(), ticket)?;
        if let Some(host) = &self.host {
            host.call(&self.state, "on_event", (self.state.object(id), event, data));
        }
        Ok(())
    }

    pub(super) fn deliver(&mut self) -> Result<(), Error> {
        for pending in self.state.outbox.take() {
            if !self.state.world.borrow()[pending.to].present {
                continue;
            }
            let data = self.state.tooling.value(&pending.data)?;
            let brains = &mut self.brains[pending.to.index()];
            let dropped = pending
                .ticket
                .is_some_and(|ticket| !brains.iter().any(|brain| brain.holds(ticket)));
            for brain in brains {
                match pending.ticket {
                    Some(ticket) => brain.send_to(ticket, &pending.event, &data)?,
                    None => brain.send(&pending.event, &data)?,
                }
            }
            if let Some(debugger) = &self.debugger {
                debugger.event(pending.to, &pending.event, &data);
            }
            self.state.record(
                Some(pending.to),
                Happening::Event { name: pending.event, data: data::to_json(&data), dropped },
            );
        }
        Ok(())
    }

    pub fn blackboard(&self, id: BodyId) -> Json {
        let bb = self.state.actors.borrow()[id.index()].bb.clone();
        data::to_json(&Value::Table(bb))
    }

    /// What has happened since this was last asked.
    pub fn take_records(&mut self) -> Vec<Record> {
        self.state.records.take()
    }

    /// Records where each agent is, and its blackboard. Brains are left as they are.
    pub fn record_finals(&mut self) {
        let present: Vec<_> = self.world().nav.bodies().map(|body| (body.id, body.at)).collect();
        for (id, at) in present {
            self.state.record(Some(id), Happening::Final { at, bb: self.blackboard(id) });
        }
    }
}
