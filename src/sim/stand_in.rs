//! Plays the player when no person does. He goes first to whatever his trees are waiting for, and otherwise
//! tries in turn what he has left alone for longest. The world picks his answers.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{Simulation, Subject, WorldState};
use crate::chance::{Choice, decide, derive_seed, fraction_of};
use crate::nav::motion::{Aim, MoveTo};
use crate::nav::{BodyId, Point, Target};
use crate::scene::{Briefing, Interests, Purpose};
use crate::tree::Json;
use crate::{Brain, Error, NodeInfo};

/// Seconds for which he stands before he goes to what is wanted.
const SHORT_PAUSE: f64 = 0.5;
/// Seconds for which he stands before he tries something else.
const LONG_PAUSE: f64 = 3.0;
/// Seconds after which he gives up on getting somewhere.
const LONGEST_ERRAND: f64 = 60.0;

#[derive(Clone, Copy)]
enum Errand {
    Visit(Point),
    Meet(Subject),
}

struct Goal {
    errand: Errand,
    /// Its kind, its name and any tags.
    words: Vec<String>,
    /// It is among his interests.
    matters: bool,
    /// The tick in which he last set out for it.
    tried: u64,
}

impl Goal {
    fn spot(&self, world: &WorldState) -> Option<Point> {
        match self.errand {
            Errand::Visit(at) => Some(at),
            Errand::Meet(subject) => world.spot_of(subject),
        }
    }

    fn is_among(&self, words: &BTreeSet<String>) -> bool {
        self.words.iter().any(|word| words.contains(word))
    }
}

#[derive(Default)]
pub(super) struct StandIns {
    all: Vec<StandIn>,
    briefing: Arc<Briefing>,
}

impl StandIns {
    pub fn are_playing(&self) -> bool {
        !self.all.is_empty()
    }

    /// A save has stopped them on their way, so they may try the same again.
    pub fn start_afresh(&mut self, tick: u64) {
        for stand_in in &mut self.all {
            stand_in.waits_since = tick + 1;
        }
    }
}

struct StandIn {
    id: BodyId,
    /// None if he was told nothing, so that everything may matter.
    interests: Option<Interests>,
    goals: Vec<Goal>,
    /// How many agents have been made goals.
    agents_seen: usize,
    /// The nodes that his trees were last seen waiting in, since which tick, and the words that those nodes name.
    waits: Vec<Arc<NodeInfo>>,
    waits_since: u64,
    wanted: BTreeSet<String>,
    /// The last tick in which he was walking or talking.
    busy: u64,
    /// The last tick in which he set out.
    set_out: Option<u64>,
    errands: u32,
}

impl StandIn {
    fn new(id: BodyId, interests: Option<Interests>, world: &WorldState) -> Self {
        let likes_zones = interests.as_ref().is_some_and(|interests| interests.zones);
        let likes_items = interests.as_ref().is_some_and(|interests| interests.items);
        let mut stand_in = Self {
            id,
            interests,
            goals: Vec::new(),
            agents_seen: 0,
            waits: Vec::new(),
            waits_since: 1,
            wanted: BTreeSet::new(),
            busy: world.nav.clock.tick,
            set_out: None,
            errands: 0,
        };
        for (name, at) in &world.nav.landmarks.places {
            stand_in.add_goal(Errand::Visit(*at), vec![name.clone()], false);
        }
        for (name, zone) in &world.nav.landmarks.zones {
            stand_in.add_goal(Errand::Visit(zone.middle()), vec![name.clone()], likes_zones);
        }
        for (index, spec) in world.prop_specs.iter().enumerate() {
            let matters = likes_items && matches!(spec.purpose, Purpose::Item { .. });
            let words = vec![spec.kind.clone(), spec.name.clone()];
            stand_in.add_goal(Errand::Meet(Subject::Prop(index)), words, matters);
        }
        stand_in
    }

    fn add_goal(&mut self, errand: Errand, words: Vec<String>, matters: bool) {
        let interests = self.interests.as_ref();
        let mut goal = Goal { errand, words, matters, tried: 0 };
        goal.matters |= interests.is_none_or(|interests| goal.is_among(&interests.words));
        if goal.matters || interests.is_some_and(|interests| interests.explores) {
            self.goals.push(goal);
        }
    }

    /// Makes a goal of each agent who has come since he last looked.
    fn notice_newcomers(&mut self, world: &WorldState) {
        for id in (self.agents_seen as u32..world.agents.len() as u32).map(BodyId) {
            if id == self.id {
                continue;
            }
            let body = &world[id];
            let mut words = vec![body.kind().to_owned(), body.name.to_string()];
            let is_waiting =
                |interests: &Interests| words.iter().any(|word| interests.waiting.contains(word));
            let matters = self.interests.as_ref().is_some_and(is_waiting);
            words.extend(body.spec.tags.iter().cloned());
            self.add_goal(Errand::Meet(Subject::Agent(id)), words, matters);
        }
        self.agents_seen = world.agents.len();
    }

    /// Whether he stands idle, and this is a tick in which he looks for something to do.
    fn is_ready(&mut self, world: &WorldState) -> bool {
        let clock = world.nav.clock;
        let body = &world[self.id];
        let is_overdue =
            self.set_out.is_some_and(|tick| clock.tick > tick + clock.ticks_in(LONGEST_ERRAND));
        let is_lost = body.mover.is_none() && is_overdue;
        if !body.is_alive() || body.held || (body.motion.is_some() && !is_lost) {
            self.busy = clock.tick;
            return false;
        }
        (clock.tick - self.busy).is_multiple_of(clock.ticks_in(SHORT_PAUSE))
    }

    /// Indexes into his goals: his usual pick first, and then the nearest of each other kind that matters.
    /// There are none while he is to wait.
    fn options(&self, world: &WorldState) -> Vec<usize> {
        let clock = world.nav.clock;
        let here = world[self.id].at;
        let distance = |goal: &Goal| Some(goal.spot(world)?.distance(here).to_bits());
        let mut open = Vec::from_iter(
            self.goals.iter().enumerate().filter(|(_, goal)| goal.spot(world).is_some()),
        );
        open.sort_by_cached_key(|(_, goal)| distance(goal));
        let mut usual = open
            .iter()
            .find(|(_, goal)| goal.tried < self.waits_since && goal.is_among(&self.wanted));
        if usual.is_none() && clock.tick >= self.busy + clock.ticks_in(LONG_PAUSE) {
            // Every other try goes to what matters, so that a large map does not keep him from it.
            let insists = self.errands.is_multiple_of(2);
            usual = open
                .iter()
                .min_by_key(|(_, goal)| (insists && !goal.matters, goal.tried, !goal.matters));
        }
        let Some(usual) = usual else { return Vec::new() };
        let mut kinds = HashSet::new();
        let all = std::iter::once(usual).chain(open.iter().filter(|(_, goal)| goal.matters));
        all.filter(|(_, goal)| kinds.insert(&goal.words[0])).map(|(index, _)| *index).collect()
    }

    fn choose_errand(&mut self, world: &mut WorldState) {
        let options = self.options(world);
        if options.is_empty() {
            return;
        }
        let fraction = decide(Choice::Errand(options.len()), fraction_of(0, options.len()));
        let goal = &mut self.goals[options[(fraction * options.len() as f64) as usize]];
        let tick = world.nav.clock.tick;
        goal.tried = tick;
        self.busy = tick;
        self.set_out = Some(tick);
        self.errands += 1;
        world.call_off_errand(self.id);
        world.nav.stop(self.id, None);
        match goal.errand {
            Errand::Meet(subject) => world.approach(self.id, subject),
            Errand::Visit(at) => {
                let aim = Aim { target: Target::Point(at), near: None };
                world.nav.begin_move(self.id, None, Box::new(MoveTo::new(aim)));
            }
        }
    }
}

/// Adds every text that `data` holds.
fn add_texts(data: &Json, texts: &mut BTreeSet<String>) {
    let mut waiting = vec![data];
    while let Some(data) = waiting.pop() {
        match data {
            Json::String(text) => _ = texts.insert(text.clone()),
            Json::Array(items) => waiting.extend(items),
            Json::Object(fields) => waiting.extend(fields.values()),
            _ => {}
        }
    }
}

impl Simulation {
    /// Gives stand-ins what is known of the trees that are running now.
    pub fn brief_stand_ins(&mut self, briefing: Arc<Briefing>) {
        self.state.stand_ins.briefing = briefing;
    }

    /// Hands every player's agent to its stand-in, or takes it back.
    pub fn use_stand_ins(&mut self, are_used: bool) -> Result<(), Error> {
        let stage = self.stage.clone();
        let reader = self.world().present_reader();
        self.state.stand_ins.all.clear();
        self.state.env.world.borrow_mut().stand_ins.clear();
        let bodies = stage
            .cast
            .iter()
            .map(|cast| &cast.agent)
            .flat_map(|agent| std::iter::repeat_n(agent, agent.count.unwrap_or(1) as usize));
        for (agent, id) in bodies.zip((0..).map(BodyId)).filter(|(agent, _)| agent.player) {
            self.stop_brains_after(id, agent.trees.len())?;
            self.state.agents[id.index()].trees = agent.trees.as_slice().into();
            if !are_used || !self.world()[id].present {
                continue;
            }
            self.state.env.world.borrow_mut().stand_ins.insert(id, Default::default());
            if agent.stand_in.is_empty() {
                let interests = self.state.stand_ins.briefing.players.get(&agent.name).cloned();
                let stand_in = StandIn::new(id, interests, &self.world());
                self.state.stand_ins.all.push(stand_in);
            } else {
                let seed = derive_seed(self.state.seed, &format!("stand-in {}", id.0));
                let brain =
                    self.library.spawn(&agent.stand_in, self.spawn_options(id).seed(seed))?;
                self.state.agents[id.index()].brains.push(brain);
                self.state.agents[id.index()].trees = agent.all_trees().cloned().collect();
            }
        }
        self.follow_reader(reader)
    }

    /// Stops and removes an agent's brains but for the first so many.
    fn stop_brains_after(&mut self, id: BodyId, kept: usize) -> Result<(), Error> {
        let brains = &mut self.state.agents[id.index()].brains;
        self.state.env.current.set(Some(id));
        for mut brain in brains.split_off(kept.min(brains.len())) {
            brain.stop()?;
        }
        self.state.env.current.set(None);
        Ok(())
    }

    pub(super) fn move_stand_ins(&mut self) {
        let mut all = std::mem::take(&mut self.state.stand_ins.all);
        for stand_in in &mut all {
            let mut world = self.state.env.world.borrow_mut();
            if !stand_in.is_ready(&world) {
                continue;
            }
            stand_in.notice_newcomers(&world);
            let waits = self.brains(stand_in.id).iter().flat_map(Brain::waits);
            let waits =
                Vec::from_iter(waits.flat_map(|wait| wait.path.into_iter().chain([wait.node])));
            if waits != stand_in.waits {
                stand_in.wanted = self.words_in(&waits);
                stand_in.waits = waits;
                stand_in.waits_since = world.nav.clock.tick;
            }
            stand_in.choose_errand(&mut world);
        }
        self.state.stand_ins.all = all;
    }

    /// The texts among these nodes' values, and the names in their expressions.
    fn words_in(&self, nodes: &[Arc<NodeInfo>]) -> BTreeSet<String> {
        let mut words = BTreeSet::new();
        for info in nodes {
            let Some(node) = self.bundle.trees.get(&info.tree).and_then(|tree| tree.node(&info.id))
            else {
                continue;
            };
            for data in
                node.params.values().chain(node.args.values()).filter_map(|value| value.as_plain())
            {
                add_texts(data, &mut words);
            }
            let expressions = self.state.stand_ins.briefing.expressions.get(&info.tree);
            if let Some(names) = expressions.and_then(|nodes| nodes.get(&info.id)) {
                words.extend(names.iter().cloned());
            }
        }
        words
    }
}
