//! What a slice can tell of a running game: the facts that make up a situation's key, and what is still to come by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use mlua::{Table, Value};

use super::moves::Repertoire;
use super::site::Part;
use super::slice::{AgentScope, Slice};
use super::talk::Talk;
use crate::analysis::KeySet;
use crate::explore::Playthrough;
use crate::nav::path::Regions;
use crate::nav::{BodyId, Clock, Owner, cell_of, kind_of};
use crate::runtime::{NodeStanding, data};
use crate::scene::{DIALOGUE_TREE, Purpose};
use crate::sim::{Simulation, WorldState, addressee};
use crate::tree::{Incidental, Json};
use crate::{Brain, Error};

/// A wait of more days than this is taken never to end.
const LONGEST_WAIT: f64 = 60.0;

#[derive(Clone, Default)]
pub struct View {
    pub facts: Vec<u64>,
    /// The run's ticks at which the times that are running end.
    pub dues: BTreeSet<u64>,
    /// The facts that nothing keeps within bounds, each with words for what it is of.
    pub unbounded: Vec<(String, u64)>,
    /// The most by which a count exceeds the last value that the facts tell apart.
    pub excess: f64,
    /// Somebody walks or talks, or an event is on its way.
    pub is_busy: bool,
    /// Some script keeps something that no fact can stand for.
    pub has_hidden_state: bool,
}

impl View {
    pub fn key(&self) -> u64 {
        digest(&self.facts)
    }

    pub fn add(&mut self, fact: impl Hash) {
        self.facts.push(digest(&fact));
    }

    pub fn first_due(&self) -> Option<u64> {
        self.dues.first().copied()
    }

    pub fn add_unbounded(&mut self, what: String, fact: impl Hash) {
        self.unbounded.push((what, digest(&fact)));
    }
}

fn digest(fact: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    fact.hash(&mut hasher);
    hasher.finish()
}

/// What stays the same from one look to the next.
pub struct Viewer<'a> {
    slice: &'a Slice,
    /// The map's rooms, with every door shut. None if nobody can be shut in or out.
    rooms: Option<Regions>,
    /// The indexes of the items on the ground that count, each with that of the first which is as good as it.
    ground: Vec<(usize, usize)>,
    most_copies: Vec<usize>,
    counts_kills: bool,
    counts_claims: bool,
    /// Counts are told apart for so much beyond their ceilings.
    pub headroom: f64,
}

impl<'a> Viewer<'a> {
    pub fn new(slice: &'a Slice, repertoire: &Repertoire) -> Self {
        let stage = &slice.units.stage;
        let rooms = (slice.units.rooms_change && !stage.grid.is_endless()).then(|| {
            let mut grid = (*stage.grid).clone();
            for door in stage.landmarks.doors.values() {
                grid.set_door(*door, 0);
            }
            Regions::new(&grid)
        });
        let taken_by_trees = if slice.uses("ground") {
            slice.names_read(Part::Ground, None)
        } else {
            KeySet::default()
        };
        let counts = |prop: &usize| {
            let spec = &stage.props[*prop];
            matches!(spec.purpose, Purpose::Item { .. })
                && (repertoire.props.contains(prop)
                    || repertoire.put_off.contains(prop)
                    || taken_by_trees.contains(&spec.kind))
        };
        let most =
            |entry| if slice.units.is_template(entry) { slice.most_copies(entry) } else { 0 };
        Self {
            slice,
            rooms,
            ground: (0..stage.props.len())
                .filter(counts)
                .map(|prop| (prop, repertoire.first_alike(prop)))
                .collect(),
            most_copies: (0..slice.agents.len()).map(most).collect(),
            counts_kills: slice.uses("kills"),
            counts_claims: slice.uses("things"),
            headroom: 0.0,
        }
    }

    /// `talkers` are the agents whose dialogues belong to the slice.
    pub fn look(&mut self, play: &Playthrough, talkers: &[BodyId]) -> Result<View, Error> {
        let simulation = &play.simulation;
        let world = simulation.world();
        let mut look = Look {
            slice: self.slice,
            simulation,
            world: &world,
            clock: world.nav.clock,
            headroom: self.headroom,
            view: View::default(),
        };
        look.add_world(&self.ground);
        let player = self
            .slice
            .units
            .player
            .and_then(|player| world.find(&self.slice.units.agent(player).names()[0]));
        let asks_player = |agent: BodyId| {
            let dialogue = world.dialogues.iter().find(|dialogue| dialogue.agent == agent);
            dialogue.zip(player).is_some_and(|(dialogue, player)| {
                dialogue.asks(player) && self.slice.is_real_question(dialogue)
            })
        };
        let talks = self.slice.talks(simulation)?;
        for talk in &talks {
            self.slice.add_talk(talk, &mut look.view)?;
            look.view.is_busy |= !asks_player(talk.agent);
        }
        look.view.is_busy |= !talkers.iter().all(|agent| asks_player(*agent));
        self.slice.add_yarn_memory(simulation, &mut look.view)?;
        let mut copies = BTreeMap::<(usize, u64), usize>::new();
        for body in world.bodies() {
            let Some(entry) = self.slice.units.entry_of(&body.name) else { continue };
            let scope = &self.slice.agents[entry];
            let is_spawned = self.slice.units.is_template(entry);
            if !scope.counts() || (is_spawned && !body.present) {
                continue;
            }
            let first = look.view.facts.len();
            look.add_agent(body.id, scope)?;
            self.add_whereabouts(&mut look, body.id, scope, player);
            let is_in_yarn = |talk: &Talk| talk.is_held && talk.agent == body.id;
            if talkers.contains(&body.id) && !talks.iter().any(is_in_yarn) {
                let dialogue = world.dialogues.iter().find(|dialogue| dialogue.agent == body.id);
                look.view.add(dialogue.map(|drawn| ("talks", drawn.answer, drawn.choices.len())));
            }
            if is_spawned {
                *copies.entry((entry, digest(&look.view.facts.split_off(first)))).or_default() += 1;
            } else {
                for fact in &mut look.view.facts[first..] {
                    *fact = digest(&(body.id.0, *fact));
                }
            }
        }
        for ((entry, standing), count) in copies {
            look.view.add((entry, standing, count.min(self.most_copies[entry])));
        }
        let mut view = look.view;
        let body = |agent: Option<BodyId>| {
            agent.map(|id| id.0).filter(|_| agent.is_some_and(|id| !self.is_spawned(&world, id)))
        };
        let mut rules = Vec::from_iter(
            play.judge.unmet().map(|(rule, agent, _)| (rule, body(agent), u32::MAX)),
        );
        rules.extend(
            play.judge.tallies().into_iter().map(|(rule, agent, times)| (rule, body(agent), times)),
        );
        rules.sort_unstable();
        rules.dedup();
        view.add(rules);
        Ok(view)
    }

    fn is_spawned(&self, world: &WorldState, id: BodyId) -> bool {
        let units = &self.slice.units;
        units.entry_of(&world[id].name).is_some_and(|entry| units.is_template(entry))
    }

    fn add_whereabouts(
        &mut self,
        look: &mut Look,
        id: BodyId,
        scope: &AgentScope,
        player: Option<BodyId>,
    ) {
        let world = look.world;
        let body = &world[id];
        if self.counts_kills {
            let mut kills = BTreeMap::<&str, f64>::new();
            for victim in world.victims(id) {
                *kills.entry(world[*victim].kind()).or_default() += 1.0;
            }
            let most = self
                .slice
                .sites()
                .filter(|site| site.uses("kills"))
                .map(|site| site.largest_number())
                .fold(1.0, f64::max);
            look.view.add(Vec::from_iter(
                kills.into_iter().map(|(kind, count)| (kind, count.min(most + 1.0) as u64)),
            ));
        }
        if self.counts_claims && !scope.trees.is_empty() {
            let claims = world.agents[id.index()]
                .claims
                .iter()
                .map(|claim| (claim.prop, claim.seat.is_some()));
            let counted = self.slice.names_read(Part::Thing, None);
            look.view.add(Vec::from_iter(
                claims.filter(|(prop, _)| counted.contains(&world.prop_specs[*prop].kind)),
            ));
        }
        if !scope.has_place || !body.present {
            return;
        }
        for zone in &self.slice.zones {
            look.view.add((zone, world.nav.landmarks.zones[zone].contains(body.at)));
        }
        if let Some(rooms) = &mut self.rooms {
            look.view.add(("room", rooms.of(&world.nav.grid, cell_of(body.at))));
        }
        if let Some(player) = player.filter(|player| *player != id && !self.slice.ranges.is_empty())
        {
            let gap = world[player].at.distance(body.at);
            look.view
                .add(("range", self.slice.ranges.iter().filter(|range| gap <= **range).count()));
        }
    }
}

/// One look at a game.
struct Look<'a> {
    slice: &'a Slice,
    simulation: &'a Simulation,
    world: &'a WorldState,
    clock: Clock,
    headroom: f64,
    view: View,
}

impl Look<'_> {
    fn add_due_in(&mut self, seconds: f64) {
        if seconds >= 0.0 && seconds <= LONGEST_WAIT * self.clock.day_seconds {
            self.view.dues.insert(self.clock.tick + self.clock.ticks_in(seconds).max(1));
        }
    }

    /// The size of this count up to which it is told apart.
    fn ceiling(&mut self, part: Part, name: &str, count: f64) -> f64 {
        let ceiling = self.slice.ceiling(part, name) + self.headroom;
        self.view.excess = self.view.excess.max(count.abs() + 1.0 - ceiling);
        ceiling
    }

    fn add_due_at(&mut self, game_tick: u64) {
        self.add_due_in(self.clock.seconds_in(game_tick.saturating_sub(self.clock.game_tick())));
    }

    fn add_world(&mut self, ground: &[(usize, usize)]) {
        let Self { slice, simulation, world, clock, .. } = *self;
        self.view.add(slice.time.stretch(clock));
        for tick in slice.time.next_changes(clock) {
            self.add_due_at(tick);
        }
        let calendar = &simulation.state.calendar;
        for event in &slice.events {
            let window = calendar.windows.iter().find(|window| window.event == *event);
            let is_open = window.is_some_and(|window| window.first <= clock.game_tick() + 1);
            let due = window
                .map(|window| if is_open { window.last } else { window.first - 1 })
                .or(calendar.due_of(*event));
            self.view.add((event, due.is_some(), is_open));
            if let Some(due) = due {
                self.add_due_at(due);
            }
        }
        let mut taken = Vec::new();
        for (prop, first_alike) in ground.iter().filter(|(prop, _)| !world.is_there(*prop)) {
            taken.push(*first_alike);
            self.add_due_at(world.props[*prop].back_in);
        }
        taken.sort_unstable();
        for alike in taken.chunk_by(|one, next| one == next) {
            self.view.add(("taken", alike));
        }
        for (name, door) in world.nav.landmarks.doors.iter().filter(|_| slice.units.rooms_change) {
            self.view.add((name, world.nav.grid.is_open(*door)));
        }
        self.add_board(Part::Shared, simulation.library.shared(), &slice.shared);
        for script in &slice.stateful {
            self.add_variables(script, script, &simulation.state.env.tooling.loaded_module(script));
        }
        if let Some(globals) = simulation.host_globals() {
            self.add_variables("the host script", "host", &globals);
            self.view.is_busy = true;
        }
    }

    fn add_variables(&mut self, owner: &str, label: impl Hash, holder: &Value) {
        let digest = self.simulation.state.env.tooling.digest(holder);
        self.view.has_hidden_state |= digest.is_none();
        self.view.add_unbounded(format!("what {owner} keeps in its variables"), digest);
        self.view.add((label, digest));
    }

    fn add_board(&mut self, part: Part, board: &Table, keys: &KeySet) {
        let mut values = BTreeMap::new();
        if keys.is_anything {
            if let Json::Object(all) = data::to_json(&Value::Table(board.clone())) {
                values.extend(all);
            }
        } else {
            let value =
                |key: &String| data::to_json(&board.raw_get(key.as_str()).unwrap_or_default());
            values.extend(keys.named.iter().map(|key| (key.clone(), value(key))));
        }
        for (key, value) in values {
            let ceiling =
                value.as_f64().map_or(f64::INFINITY, |count| self.ceiling(part, &key, count));
            let is_whole = value.as_f64().is_some_and(|count| count.fract() == 0.0);
            if !value.is_null() && !value.is_boolean() && (!is_whole || ceiling.is_infinite()) {
                self.view
                    .add_unbounded(format!("the key \"{key}\""), self.digest_of(&value, ceiling));
            }
            self.view.add((part as u8, &key, self.digest_of(&value, ceiling)));
        }
    }

    /// A spawned agent stands in it by his kind and health, and not by his number.
    fn digest_of(&self, value: &Json, ceiling: f64) -> u64 {
        let inner = |value| self.digest_of(value, f64::INFINITY);
        match value {
            Json::Number(number) => digest(
                &number.as_f64().map(|number| (number.clamp(-ceiling, ceiling) + 0.0).to_bits()),
            ),
            Json::String(name) if name.contains('#') => {
                let units = &self.slice.units;
                let is_spawned = units.entry_of(name).is_some_and(|entry| units.is_template(entry));
                match self.world.ever_named(name).filter(|_| is_spawned) {
                    Some(id) => digest(&(
                        kind_of(name),
                        self.world[id].present,
                        self.world.agents[id.index()].health.to_bits(),
                    )),
                    None => digest(name),
                }
            }
            Json::Array(items) => digest(&Vec::from_iter(items.iter().map(inner))),
            Json::Object(fields) => {
                digest(&BTreeMap::from_iter(fields.iter().map(|(key, item)| (key, inner(item)))))
            }
            other => digest(other),
        }
    }

    fn add_agent(&mut self, id: BodyId, scope: &AgentScope) -> Result<(), Error> {
        let Self { slice, simulation, world, .. } = *self;
        let env = &simulation.state.env;
        let body = &world[id];
        let agent = &world.agents[id.index()];
        self.view.add((body.present, body.is_alive(), agent.health.to_bits(), &agent.relations));
        if slice.uses("damage") {
            self.view.add(agent.damage_taken.to_bits());
        }
        self.view.is_busy |= body.present && !body.is_alive();
        self.view.add(world.server.progress.get(&id).filter(|progress| !progress.is_empty()));
        self.add_board(Part::Key, &env.blackboard(id), &scope.keys);
        if let Ok(fields) = env.object(id).user_value::<Table>() {
            self.add_board(Part::Field, &fields, &scope.fields);
        }
        for (item, count) in
            agent.belongings.items.iter().filter(|(item, _)| scope.items.contains(item))
        {
            let ceiling = self.ceiling(Part::Item, item, *count as f64);
            self.view.add((item, (*count as f64).min(ceiling) as u64));
            if ceiling.is_infinite() {
                self.view.add_unbounded(format!("the count of {item}"), count);
            }
        }
        let mut journal = Vec::from_iter(
            agent.belongings.journal.iter().filter(|entry| scope.quests.contains(&entry.quest)),
        );
        journal.retain(|entry| entry.status != crate::QuestStatus::Waiting);
        journal.sort_by_key(|entry| &entry.quest);
        for entry in journal {
            self.view.add((
                &entry.quest,
                entry.status,
                slice.uses("stages").then_some(&entry.stage),
                Vec::from_iter(entry.objectives.iter().map(|objective| objective.have)),
            ));
        }
        for pending in env.outbox.borrow().iter().filter(|pending| pending.to == id) {
            let is_for_a_node = |ticket| slice.holds(simulation, id, ticket);
            if pending.ticket.map_or(scope.events.contains(&pending.event), is_for_a_node) {
                let data = data::to_json(&env.tooling.value(&pending.data)?);
                self.view.add((&pending.event, self.digest_of(&data, f64::INFINITY)));
                self.view.is_busy = true;
            }
        }
        self.add_activities(id);
        for brain in simulation.brains(id).iter().filter(|brain| scope.trees.contains(brain.tree()))
        {
            self.add_brain(brain)?;
        }
        Ok(())
    }

    /// The moves and animations whose ends some node is to hear.
    fn add_activities(&mut self, id: BodyId) {
        let Self { slice, simulation, world, clock, .. } = *self;
        let is_ours = |owner: Option<Owner>| {
            owner
                .map(addressee)
                .is_some_and(|(agent, ticket)| slice.holds(simulation, agent, ticket))
        };
        let is_moving = world[id].motion.is_some() && is_ours(world[id].mover);
        let animations =
            world.agents[id.index()].animations.iter().filter(|(_, _, owner)| is_ours(*owner));
        let ends = Vec::from_iter(animations.map(|(_, last, _)| *last));
        self.view.add((is_moving, ends.len()));
        self.view.is_busy |= is_moving;
        for last in ends {
            self.add_due_in(clock.seconds_in(last.saturating_sub(clock.tick) + 1));
        }
    }

    fn add_brain(&mut self, brain: &Brain) -> Result<(), Error> {
        let standing = brain.standing(self.clock.day() as f64, self.clock.hour())?;
        // The tree of conversations is given who has which, and keeps its last command.
        let arguments = standing.arguments.iter().filter(|_| brain.tree() != DIALOGUE_TREE);
        let arguments = Vec::from_iter(arguments.map(|value| self.digest_of(value, f64::INFINITY)));
        self.view.add((
            brain.tree(),
            standing.is_running,
            standing.ending.map(|status| status.as_str()),
            arguments,
        ));
        for node in &standing.nodes {
            self.add_node(brain.tree(), node);
        }
        let slice = self.slice;
        if !slice.stateful.is_empty() {
            for (node, hook, is_restored) in
                brain.hooks_of(|script| slice.stateful.contains(script))
            {
                self.add_variables(&format!("node \"{node}\""), (node, is_restored), &hook);
            }
        }
        Ok(())
    }

    fn add_node(&mut self, tree: &str, node: &NodeStanding) {
        let slice = self.slice;
        let script = slice.scripts.get(&node.script);
        let keeps_memory = script.is_none_or(|script| match script.incidental {
            Some(Incidental::Time) => script.fractions.is_some(),
            incidental => incidental.is_none(),
        });
        let values = node.values.iter().chain(keeps_memory.then_some(&node.memory));
        let values = Vec::from_iter(values.map(|value| self.digest_of(value, f64::INFINITY)));
        let scope = slice.nodes.get(&node.id).filter(|scope| scope.is_timed && node.is_running);
        let thresholds = scope.map_or(&[][..], |scope| &scope.thresholds);
        let passed = thresholds.iter().filter(|seconds| **seconds <= node.elapsed).count();
        if script.is_some_and(|script| script.is_custom) {
            self.view.add_unbounded(format!("what node \"{}\" of {tree} keeps", node.id), &values);
        }
        self.view.add((tree, &node.progress, values, passed));

        if let Some(seconds) = node.due_in {
            self.add_due_in(seconds.max(0.0));
        }
        if node.will_retry {
            self.add_due_in(self.clock.day_seconds / 48.0);
        }
        if scope.is_some() {
            let mut held = super::site::Site { numbers: thresholds.to_vec(), ..Default::default() };
            for value in node.values.iter().chain([&node.memory]) {
                held.add_data(value);
            }
            for seconds in held.numbers {
                self.add_due_in(seconds - node.elapsed);
            }
        }
    }
}
