//! One game of one scene, tick by tick.

use std::cell::Ref;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use mlua::Value;

use super::calendar::Calendar;
use super::host::Host;
use super::saves::AgentNames;
use super::{Environment, Happening, Record, State, Watcher, WorldState};
use crate::chance::derive_seed;
use crate::nav::{BodyId, Clock};
use crate::runtime::tooling::Compilations;
use crate::runtime::{Reusable, data};
use crate::scene::Stage;
use crate::trace::{Level, What};
use crate::tree::Json;
use crate::{Brain, Bundle, Error, Library, Message, Ticket};

/// Bytes that a scene's scripts may hold.
const MEMORY: usize = 256 << 20;
/// Ticks that are left out at once, so that whoever runs the scene can still call it off.
const LONGEST_SLEEP: u64 = 10_000;

/// What every game of one scene starts from. Its scripts are compiled only once.
pub struct Setup {
    stage: Arc<Stage>,
    bundle: Arc<Bundle>,
    compiled: Reusable,
    /// Nothing outside the simulation replaces its methods or pauses its brains, so they may rely on its clock.
    is_self_contained: bool,
}

impl Setup {
    pub fn new(
        stage: Arc<Stage>,
        bundle: Bundle,
        compilations: Compilations,
        is_self_contained: bool,
    ) -> Self {
        Self {
            stage,
            compiled: Reusable::new(bundle.clone(), compilations),
            bundle: bundle.into(),
            is_self_contained,
        }
    }
}

pub struct Simulation {
    pub stage: Arc<Stage>,
    /// The trees and scripts that are running.
    pub(super) bundle: Arc<Bundle>,
    /// By the name of an entry of the scene's agents: the quests that its trees name.
    pub(super) quests: HashMap<String, BTreeSet<String>>,
    /// An agent whose brains tell their reasons, whichever brains it has.
    pub followed: Option<BodyId>,
    pub(super) host: Option<Host>,
    pub state: State,
    pub library: Library,
}

impl Simulation {
    /// The scene's world, with no brain in it yet. Add any watchers, and then [`begin`](Self::begin).
    pub fn new(setup: &Setup, seed: u64) -> Result<Self, Error> {
        let stage = setup.stage.clone();
        let library = Library::load_reusing(&setup.compiled)?;
        library.set_memory_limit(MEMORY);
        library.seed_callbacks(derive_seed(seed, "host"));
        for (key, value) in &stage.scene.shared {
            library.shared().raw_set(key.as_str(), data::to_lua(library.lua(), value)?)?;
        }
        let env = Environment::new(&library, stage.clone(), seed)?;
        library.set_object_ids(AgentNames(env.clone()));
        // A host script may replace `world:between`.
        if setup.is_self_contained && stage.scene.host.is_empty() {
            library.know_world(env.clone());
        }
        // In turns, a brain may go without a tick. While the clock stands, it has ticks in which no hour passes.
        if setup.is_self_contained && !stage.clock.turn_based && !stage.scene.clock.stops_for_talk {
            library.set_seconds_per_hour(stage.clock.day_seconds / 24.0);
        }
        record_from(&library, &env);
        let state = State {
            seed,
            env,
            agents: Vec::new(),
            present: Vec::new(),
            calendar: Calendar::new(&stage.scene.events, stage.clock, seed),
            stand_ins: Default::default(),
            copies: HashMap::new(),
            node_count: 0,
        };
        let bundle = setup.bundle.clone();
        Ok(Self {
            stage,
            bundle,
            quests: HashMap::new(),
            followed: None,
            host: None,
            state,
            library,
        })
    }

    /// Gives the scene's agents their brains, and starts its host script.
    pub fn begin(&mut self) -> Result<(), Error> {
        // The kit gives the variables that conversations declare their first values.
        if !self.bundle.dialogue.is_null() {
            self.library.kit_table()?;
        }
        self.populate()?;
        self.start_host()?;
        self.update_population()
    }

    pub fn add_watcher(&self, watcher: Rc<dyn Watcher>) {
        self.state.env.watchers.borrow_mut().push(watcher);
    }

    pub(super) fn start_host(&mut self) -> Result<(), Error> {
        let script = &self.stage.scene.host;
        if !script.is_empty() {
            self.host = Some(Host::start(&self.library, &self.state.env, script)?);
        }
        Ok(())
    }

    /// Runs one tick. An error means that the game cannot go on.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.stage.scene.clock.stops_for_talk {
            self.stop_clock_for_talk()?;
        }
        self.state.env.world.borrow_mut().nav.clock.tick += 1;
        let clock = self.clock();
        if self.state.calendar.next_due() <= clock.game_tick() {
            self.post_scene_events(clock.game_tick())?;
        }
        if self.has_news() {
            self.update_population()?;
            self.deliver()?;
        }
        if self.state.stand_ins.are_playing() {
            self.move_stand_ins();
        }
        self.state.env.stow_items()?;
        self.tick_brains(clock)?;
        if let Some(host) = &self.host {
            host.call(&self.state.env, "update", clock.step);
        }
        self.step_world(clock.step)?;
        if self.has_news() {
            self.post_world_events()?;
            self.update_population()?;
        }
        self.library.ensure_alive()
    }

    fn tick_brains(&mut self, clock: Clock) -> Result<(), Error> {
        // In turns the hero goes first, and the others only once he has spent an action point.
        let hero = self.stage.scene.turns.as_ref().and_then(|turns| self.world().find(&turns.hero));
        if let Some(hero) = hero
            && !self.take_turn(hero, clock)?
        {
            return Ok(());
        }
        for place in 0..self.state.present.len() {
            let id = self.state.present[place];
            if !clock.turn_based {
                self.tick_agent(id, clock)?;
            } else if Some(id) != hero {
                self.take_turn(id, clock)?;
            }
        }
        Ok(())
    }

    fn tick_agent(&mut self, id: BodyId, clock: Clock) -> Result<(), Error> {
        if self.brains(id).is_empty() || self.has_just_left(id) {
            return Ok(());
        }
        self.with_brains(id, |brain| brain.tick(clock.step).map(drop))
    }

    /// True if the agent has spent an action point, or is dead.
    fn take_turn(&mut self, id: BodyId, clock: Clock) -> Result<bool, Error> {
        self.state.env.world.borrow_mut().nav.begin_turn(id);
        self.tick_agent(id, clock)?;
        let mut world = self.state.env.world.borrow_mut();
        world.nav.end_turn(id);
        Ok(world[id].points < world[id].spec.action_points || !world[id].is_alive())
    }

    /// Whether the agent has left in this tick. His brains are stopped at its end.
    fn has_just_left(&self, id: BodyId) -> bool {
        let world = self.world();
        !world.removed.is_empty() && !world[id].present
    }

    /// Whether an event is on its way, or somebody has come or gone. In most ticks none is and nobody has.
    fn has_news(&self) -> bool {
        let env = &self.state.env;
        let world = env.world.borrow();
        world.has_raised()
            || !world.removed.is_empty()
            || !env.newcomers.borrow().is_empty()
            || !env.outbox.borrow().is_empty()
    }

    /// Calls `work` on each of an agent's brains. What they record or begin meanwhile belongs to that agent.
    pub(super) fn with_brains(
        &mut self,
        id: BodyId,
        mut work: impl FnMut(&mut Brain) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let env = &self.state.env;
        let brains = &mut self.state.agents[id.index()].brains;
        env.current.set(Some(id));
        env.tell_fate(id);
        if self.followed == Some(id) {
            for brain in brains.iter_mut() {
                brain.trace(Level::Reasons);
            }
        }
        let result = brains.iter_mut().enumerate().try_for_each(|(place, brain)| {
            env.current_brain.set(place);
            work(brain)
        });
        env.current.set(None);
        result
    }

    /// Leaves out the ticks before `limit` in which everybody only waits for a time. The game is the same as if it
    /// had stepped through them.
    pub fn sleep(&mut self, limit: u64) {
        let clock = self.clock();
        let mut ticks = limit.saturating_sub(clock.tick + 1).min(LONGEST_SLEEP);
        for brain in self.state.present.iter().flat_map(|id| self.brains(*id)) {
            ticks = ticks.min(brain.idle_ticks(clock.step));
            if ticks == 0 {
                return;
            }
        }
        if self.host.is_some()
            || self.state.stand_ins.are_playing()
            || clock.turn_based
            || self.has_news()
            || self.library.is_kit_busy()
            || self.may_stop_or_start_clock()
        {
            return;
        }
        let next_event = clock.tick_of_game_tick(self.state.calendar.next_due());
        let due = next_event.min(self.world().next_due());
        self.pass(ticks.min(due.saturating_sub(clock.tick + 1)));
    }

    /// Moves every clock on by so many ticks, and runs none of them. The caller knows that they would change nothing.
    pub fn pass(&mut self, ticks: u64) {
        let clock = self.clock();
        for id in &self.state.present {
            for brain in &mut self.state.agents[id.index()].brains {
                brain.rest(clock.step, ticks);
            }
        }
        self.state.env.world.borrow_mut().nav.clock.tick += ticks;
    }

    /// Lets time pass at once until the clock next shows this hour. Nobody moves meanwhile, and each of the scene's
    /// events that falls in between comes once, in the next tick.
    pub fn skip_to_hour(&mut self, hour: f64) {
        let clock = self.clock();
        let ticks =
            clock.ticks_in((hour - clock.hour()).rem_euclid(24.0) * clock.day_seconds / 24.0);
        for brain in self.state.agents.iter_mut().flat_map(|agent| &mut agent.brains) {
            brain.skip(clock.seconds_in(ticks));
        }
        let mut world = self.state.env.world.borrow_mut();
        world.earlier_clocks.push(clock);
        world.nav.clock.skipped = clock.skipped.saturating_add(ticks);
    }

    pub fn clock(&self) -> Clock {
        self.world().nav.clock
    }

    pub fn world(&self) -> Ref<'_, WorldState> {
        self.state.env.world.borrow()
    }

    /// None for an agent who has left, or has only just been spawned.
    pub fn brains(&self, id: BodyId) -> &[Brain] {
        self.state.agents.get(id.index()).map_or(&[], |agent| &agent.brains)
    }

    /// The agent and the place of the brain that has begun the dialogue which this agent is in.
    pub fn dialogue_owner(&self, id: BodyId) -> Option<(BodyId, usize)> {
        let name = self.world()[id].name.clone();
        let (owner, run): (String, u64) = self.library.kit().call("talk_owner", &*name).ok()?;
        let owner = self.world().ever_named(&owner)?;
        let holds_it = |brain: &Brain| brain.holds(Ticket::from_id(run));
        Some((owner, self.brains(owner).iter().position(holds_it)?))
    }

    /// The globals of the scene's host script.
    pub fn host_globals(&self) -> Option<Value> {
        self.host.as_ref().map(|host| Value::Table(host.globals.clone()))
    }

    pub fn blackboard(&self, id: BodyId) -> Json {
        data::to_json(&Value::Table(self.state.env.blackboard(id)))
    }

    pub fn shared_blackboard(&self) -> Json {
        data::to_json(&Value::Table(self.library.shared().clone()))
    }

    /// Sets a key of an agent's blackboard, or with no agent of the shared one.
    pub fn set_key(&self, agent: Option<BodyId>, key: &str, value: &Json) -> Result<(), Error> {
        let board =
            agent.map_or_else(|| self.library.shared().clone(), |id| self.state.env.blackboard(id));
        Ok(board.raw_set(key, data::to_lua(self.library.lua(), value)?)?)
    }

    pub fn record(&self, agent: Option<BodyId>, what: Happening) {
        self.state.env.record(agent, what);
    }

    /// What has happened since this was last asked.
    pub fn take_records(&mut self) -> Vec<Record> {
        self.state.env.records.take()
    }

    /// Records where each agent is, and its blackboard.
    pub fn record_finals(&mut self) {
        let present = Vec::from_iter(self.world().nav.bodies().map(|body| (body.id, body.at)));
        for (id, at) in present {
            self.record(Some(id), Happening::Final { at, bb: self.blackboard(id) });
        }
    }
}

impl Drop for Simulation {
    /// A watcher may hold the environment, which would otherwise keep both alive.
    fn drop(&mut self) {
        self.state.env.watchers.take();
    }
}

/// Records what scripts print, their errors, and each node that starts or ends.
fn record_from(library: &Library, env: &Rc<Environment>) {
    let listener = env.clone();
    library.on_message(move |message| {
        let what = match message {
            Message::Print(text) => Happening::Print(text.to_owned()),
            Message::Warning(text) => Happening::Warning(text.to_owned()),
            Message::Error(error) => Happening::Error(error.clone().into()),
        };
        listener.record(listener.current.get(), what);
    });
    let listener = env.clone();
    library.trace(Level::Steps);
    library.tell_every_skip(false);
    library.on_event(move |event| {
        // Messages come by the listener above, which also hears those of the host script.
        if matches!(event.what, What::Enter | What::Exit { .. })
            && let Some(what) = Happening::of_step(&event.what, Some(&event.node), None)
        {
            listener.record(listener.current.get(), what);
        }
    });
}
