//! Plays the player when no person does. He goes first to whatever his trees are waiting for, and otherwise
//! tries in turn what he has left alone for longest. `World` picks his answers.

use std::sync::Arc;

use super::Simulation;
use crate::chance::{Choice, decide, derive_seed, fraction_of};
use crate::nav::motion::{Aim, MoveTo};
use crate::nav::{BodyId, Point, Target};
use crate::project::mentions::Mentions;
use crate::scene::Agent;
use crate::world::{Purpose, Subject, World};
use crate::{Brain, Error, NodeInfo};

/// Seconds for which he stands before he goes to what is wanted, and before he tries something else.
const PAUSES: [f64; 2] = [0.5, 3.0];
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
    /// His trees or the rules name it, or someone who cares about him does.
    matters: bool,
    /// The tick in which he last set out for it.
    tried: u64,
}

pub(super) struct StandIn {
    id: BodyId,
    goals: Vec<Goal>,
    /// What he and those who care about him name, and who those are.
    interests: (Mentions, Vec<String>),
    /// How many agents have been made goals.
    agents: usize,
    /// The nodes that his trees were last seen waiting in, since when, and what those name.
    waits: Vec<Arc<NodeInfo>>,
    waits_since: u64,
    wanted: Mentions,
    /// The last tick in which he was walking or talking, and in which he set out.
    busy: u64,
    set_out: Option<u64>,
    /// With no trees and no rules he has no quest, and leaves alone what does not matter.
    explores: bool,
    errands: u32,
}

impl Goal {
    fn spot(&self, world: &World) -> Option<Point> {
        match self.errand {
            Errand::Visit(at) => Some(at),
            Errand::Meet(subject) => world.spot_of(subject),
        }
    }

    fn is_in(&self, mentions: &Mentions) -> bool {
        self.words.iter().any(|word| mentions.words.contains(word))
    }
}

impl StandIn {
    fn add(&mut self, errand: Errand, words: Vec<String>, is_noticed: bool) {
        let mut goal = Goal { errand, words, matters: is_noticed, tried: 0 };
        goal.matters |= goal.is_in(&self.interests.0);
        if goal.matters || self.explores {
            self.goals.push(goal);
        }
    }

    /// A save has stopped him on his way, so he may try the same again.
    pub fn start_afresh(&mut self, tick: u64) {
        self.waits_since = tick + 1;
    }

    /// His usual pick first, and then the nearest of each other kind that matters. None while he is to wait.
    fn options(&self, world: &World) -> Vec<usize> {
        let clock = world.nav.clock;
        let here = world[self.id].at;
        let mut open = Vec::from_iter(self.goals.iter().enumerate().filter_map(|(index, goal)| {
            Some((goal.spot(world)?.distance(here).to_bits(), index, goal))
        }));
        open.sort_by_key(|(distance, index, _)| (*distance, *index));
        let wanted = open
            .iter()
            .find(|(.., goal)| goal.tried < self.waits_since && goal.is_in(&self.wanted));
        // Every other try goes to what matters, so that a large map does not keep him from it.
        let rank = |goal: &Goal| {
            (self.errands.is_multiple_of(2) && !goal.matters, goal.tried, !goal.matters)
        };
        let has_waited = clock.tick >= self.busy + clock.ticks_in(PAUSES[1]);
        let other = open.iter().filter(|_| has_waited).min_by_key(|(.., goal)| rank(goal));
        let Some(usual) = wanted.or(other) else { return Vec::new() };
        let mut kinds = std::collections::HashSet::new();
        let all = [usual].into_iter().chain(open.iter().filter(|(.., goal)| goal.matters));
        all.filter(|(.., goal)| kinds.insert(&goal.words[0])).map(|(_, index, _)| *index).collect()
    }
}

impl Simulation {
    /// Hands every player's agent to its stand-in, or takes it back.
    pub(super) fn set_stand_ins(&mut self, is_on: bool) -> Result<(), Error> {
        let scene = self.stage.scene.clone();
        self.stand_ins.clear();
        self.state.world.borrow_mut().stand_ins.clear();
        let bodies = scene
            .agents
            .iter()
            .enumerate()
            .flat_map(|entry| std::iter::repeat_n(entry, entry.1.count.unwrap_or(1) as usize));
        for ((entry, agent), id) in
            bodies.zip((0..).map(BodyId)).filter(|((_, agent), _)| agent.player)
        {
            let own = agent.trees.len().min(self.brains[id.index()].len());
            self.state.current.set(Some(id));
            self.brains[id.index()].split_off(own).iter_mut().try_for_each(Brain::stop)?;
            self.state.current.set(None);
            self.tree_names[id.index()] = agent.trees.as_slice().into();
            if !is_on || !self.world()[id].present {
                continue;
            }
            self.state.world.borrow_mut().stand_ins.insert(id, Default::default());
            if agent.stand_in.is_empty() {
                let stand_in = self.stand_in_for(id, entry, agent);
                self.stand_ins.push(stand_in);
            } else {
                let spawn = self
                    .spawn_for(id)
                    .seed(derive_seed(self.run.seed, &format!("stand-in {}", id.0)));
                self.brains[id.index()].push(self.library.spawn(&agent.stand_in, spawn)?);
                self.tree_names[id.index()] = agent.all_trees().cloned().collect();
            }
        }
        Ok(())
    }

    fn stand_in_for(&self, id: BodyId, entry: usize, player: &Agent) -> StandIn {
        let scene = &self.stage.scene;
        let mentions = self.setup.mentions();
        let world = self.world();
        let mut interests = (mentions[entry].clone(), Vec::new());
        for lua in scene.rules.iter().filter_map(|rule| rule.lua()) {
            interests.0.add_lua(lua);
        }
        for (agent, own) in scene.all_agents().zip(mentions) {
            let is_met = own.words.contains("Interact")
                || (own.names(player) && own.calls_any(&["talk_to", "add_item", "carries"]));
            if is_met {
                interests.0.words.extend(own.words.iter().cloned());
                interests.1.push(agent.name.clone());
            }
        }
        let explores = !player.trees.is_empty() || !scene.rules.is_empty();
        let mut stand_in = StandIn {
            id,
            goals: Vec::new(),
            interests,
            agents: 0,
            waits: Vec::new(),
            waits_since: 1,
            wanted: Mentions::default(),
            busy: world.nav.clock.tick,
            set_out: None,
            explores,
            errands: 0,
        };
        let hears = |event| stand_in.interests.0.words.contains(event);
        let hears_zones = hears("ZoneEnter");
        let hears_items = hears("PickedUp");
        let marks = &world.nav.landmarks;
        let zones = marks.zones.iter().map(|(name, zone)| (name, zone.middle(), hears_zones));
        for (name, at, is_noticed) in
            marks.places.iter().map(|(name, at)| (name, *at, false)).chain(zones)
        {
            stand_in.add(Errand::Visit(at), vec![name.clone()], is_noticed);
        }
        for (index, spec) in world.prop_specs.iter().enumerate() {
            let is_noticed = hears_items && matches!(spec.purpose, Purpose::Item { .. });
            stand_in.add(
                Errand::Meet(Subject::Prop(index)),
                vec![spec.kind.clone(), spec.name.clone()],
                is_noticed,
            );
        }
        stand_in
    }

    /// Takes in who has come, and what his trees are waiting for now.
    fn look_round(&self, stand_in: &mut StandIn, world: &World) {
        for id in (std::mem::replace(&mut stand_in.agents, world.agents.len())..world.agents.len())
            .map(|id| BodyId(id as u32))
        {
            let body = &world[id];
            let words = Vec::from_iter(
                [body.kind(), &body.name]
                    .map(str::to_owned)
                    .into_iter()
                    .chain(body.spec.tags.clone()),
            );
            if id != stand_in.id {
                let is_noticed = words[..2].iter().any(|word| stand_in.interests.1.contains(word));
                stand_in.add(Errand::Meet(Subject::Agent(id)), words, is_noticed);
            }
        }
        let waits = self.brains[stand_in.id.index()].iter().flat_map(Brain::waits);
        let waits = Vec::from_iter(waits.flat_map(|wait| wait.path.into_iter().chain([wait.node])));
        if waits != stand_in.waits {
            stand_in.wanted = Mentions::default();
            let nodes =
                waits.iter().filter_map(|info| self.project.tree(&info.tree)?.node(&info.id));
            for node in nodes {
                stand_in.wanted.add_node(node);
            }
            stand_in.waits = waits;
            stand_in.waits_since = world.nav.clock.tick;
        }
    }

    pub(super) fn move_stand_ins(&mut self) {
        let mut stand_ins = std::mem::take(&mut self.stand_ins);
        for stand_in in &mut stand_ins {
            let mut world = self.state.world.borrow_mut();
            let id = stand_in.id;
            let clock = world.nav.clock;
            let body = &world[id];
            let is_lost = body.mover.is_none()
                && stand_in
                    .set_out
                    .is_some_and(|tick| clock.tick > tick + clock.ticks_in(LONGEST_ERRAND));
            if !body.is_alive() || body.held || (body.motion.is_some() && !is_lost) {
                stand_in.busy = clock.tick;
                continue;
            } else if !(clock.tick - stand_in.busy).is_multiple_of(clock.ticks_in(PAUSES[0])) {
                continue;
            }
            self.look_round(stand_in, &world);
            let options = stand_in.options(&world);
            if options.is_empty() {
                continue;
            }
            let fraction = decide(Choice::Errand(options.len()), fraction_of(0, options.len()));
            let goal = &mut stand_in.goals[options[(fraction * options.len() as f64) as usize]];
            goal.tried = clock.tick;
            stand_in.busy = clock.tick;
            stand_in.set_out = Some(clock.tick);
            stand_in.errands += 1;
            world.call_off_errand(id);
            world.nav.stop(id, None);
            match goal.errand {
                Errand::Meet(subject) => world.approach(id, subject),
                Errand::Visit(at) => world.nav.begin_move(
                    id,
                    None,
                    Box::new(MoveTo::new(Aim { target: Target::Point(at), near: None })),
                ),
            }
        }
        self.stand_ins = stand_ins;
    }
}
