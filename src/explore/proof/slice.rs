//! The part of a scene that can matter to some goals: which trees run, and what tells its situations apart.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::goal::Goal;
use super::site::{Part, Site};
use super::talk::TalkScope;
use super::time::TimeUse;
use super::units::{Resource, Unit, Units, includes};
use crate::Ticket;
use crate::analysis::KeySet;
use crate::nav::BodyId;
use crate::project::{Content, Project};
use crate::scene::{Purpose, Scene, Surprise};
use crate::sim::Simulation;
use crate::tree::{FileId, Json};

/// What counts of the agents of one entry.
#[derive(Default)]
pub struct AgentScope {
    pub trees: BTreeSet<String>,
    pub keys: KeySet,
    pub items: KeySet,
    pub quests: KeySet,
    pub events: KeySet,
    pub fields: KeySet,
    pub has_life: bool,
    pub has_place: bool,
}

impl AgentScope {
    pub fn counts(&self) -> bool {
        self.has_life
            || self.has_place
            || !self.trees.is_empty()
            || !self.keys.is_empty()
            || !self.items.is_empty()
            || !self.quests.is_empty()
    }
}

/// What is known of all the sites of the nodes that have one id.
#[derive(Default)]
pub struct NodeScope {
    /// Some site looks at how long the node has run.
    pub is_timed: bool,
    /// The numbers with which the project's own Lua may compare that.
    pub thresholds: Vec<f64>,
}

pub struct Slice {
    pub units: Arc<Units>,
    /// Its own units, and the tests of its goals.
    pub members: Vec<Unit>,
    pub reads: Vec<Resource>,
    /// By entry.
    pub agents: Vec<AgentScope>,
    pub shared: KeySet,
    pub nodes: HashMap<String, NodeScope>,
    /// The first site of each script, by its name.
    pub scripts: HashMap<String, Site>,
    pub time: TimeUse,
    pub talk: TalkScope,
    /// The indexes of the scene's events that count.
    pub events: Vec<usize>,
    /// The zones that are tested.
    pub zones: Vec<String>,
    /// The distances from the player that a sense may tell apart. Empty if nothing senses where he is.
    pub ranges: Vec<f64>,
    /// The project's scripts whose variables count.
    pub stateful: BTreeSet<String>,
    ceilings: RefCell<HashMap<(u8, String), f64>>,
}

impl Slice {
    pub fn new(units: &Arc<Units>, chosen: &BTreeSet<usize>, goals: &[Goal]) -> Self {
        let mut members = Vec::from_iter(chosen.iter().map(|unit| units.all[*unit].clone()));
        members.extend(goals.iter().filter_map(|goal| goal.test.clone()));
        let mut reads = units.player_reads();
        reads.extend(
            members
                .iter()
                .flat_map(|unit| &unit.reads)
                .chain(goals.iter().flat_map(|goal| &goal.reads))
                .cloned(),
        );
        let mut slice = Self {
            units: units.clone(),
            talk: TalkScope::of(units, &members),
            members,
            reads,
            agents: Vec::new(),
            shared: KeySet::default(),
            nodes: HashMap::new(),
            scripts: HashMap::new(),
            time: TimeUse::default(),
            events: Vec::new(),
            zones: Vec::new(),
            ranges: Vec::new(),
            stateful: BTreeSet::new(),
            ceilings: RefCell::default(),
        };
        slice.shared = slice.names_read(Part::Shared, None);
        slice.agents = (0..units.entry_count()).map(|entry| slice.scope_of(entry)).collect();
        slice.note_sites();
        slice.note_places();
        let events = units.stage.scene.events.iter().enumerate();
        // Whose draw it is cannot be told for an event, so each that has a chance counts.
        let counted = events.filter(|(_, event)| {
            event.chance.is_some()
                || slice.hears(&event.to, &event.event)
                || event.set.keys().any(|key| slice.shared.contains(key))
        });
        slice.events = counted.map(|(index, _)| index).collect();
        slice.time = TimeUse::of(&slice);
        slice
    }

    pub fn scene(&self) -> &Scene {
        &self.units.stage.scene
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.members.iter().flat_map(|unit| unit.sites.iter())
    }

    pub fn uses(&self, word: &str) -> bool {
        self.members.iter().any(|unit| unit.uses(word))
    }

    pub fn names_read(&self, part: Part, entry: Option<usize>) -> KeySet {
        let mut names = KeySet::default();
        for read in self.reads.iter().filter(|read| read.part == part) {
            if entry.is_none_or(|entry| includes(&read.entries, entry)) {
                names.extend(&read.names);
            }
        }
        names
    }

    /// Whether the ticket is of a node in one of the slice's brains of this agent.
    pub fn holds(&self, simulation: &Simulation, agent: BodyId, ticket: Ticket) -> bool {
        let entry = self.units.entry_of(&simulation.world()[agent].name);
        let is_ours =
            |tree: &str| entry.is_some_and(|entry| self.agents[entry].trees.contains(tree));
        simulation.brains(agent).iter().any(|brain| is_ours(brain.tree()) && brain.holds(ticket))
    }

    fn hears(&self, to: &str, event: &str) -> bool {
        !event.is_empty() && self.names_read(Part::Event, self.units.entry_of(to)).contains(event)
    }

    /// Whether it can make any difference here.
    pub fn feels(&self, surprise: &Surprise) -> bool {
        let keys = match self.units.entry_of(&surprise.to) {
            Some(entry) => &self.agents[entry].keys,
            None => &self.shared,
        };
        let removed = surprise.remove.as_ref().and_then(|name| self.units.entry_of(name));
        surprise.save
            || surprise.event.as_ref().is_some_and(|event| self.hears(&surprise.to, event))
            || surprise.set.iter().flatten().any(|(key, _)| keys.contains(key))
            || removed.is_some_and(|entry| self.agents[entry].counts())
    }

    fn scope_of(&self, entry: usize) -> AgentScope {
        let names = |part| self.names_read(part, Some(entry));
        let own =
            self.members.iter().filter(|unit| unit.entry == Some(entry) && !unit.tree.is_empty());
        AgentScope {
            trees: own.map(|unit| unit.tree.clone()).collect(),
            keys: names(Part::Key),
            items: names(Part::Item),
            quests: names(Part::Quest),
            events: names(Part::Event),
            fields: names(Part::Field),
            has_life: !names(Part::Life).is_empty(),
            has_place: !names(Part::Place).is_empty(),
        }
    }

    fn note_sites(&mut self) {
        for site in self.members.iter().flat_map(|unit| unit.sites.iter()) {
            let node = self.nodes.entry(site.node.clone()).or_default();
            node.is_timed |= site.reads_elapsed;
            if site.reads_elapsed && site.is_custom {
                node.thresholds.extend(&site.numbers);
            }
            if site.keeps_state || site.reads_restored {
                self.stateful.extend(site.scripts.iter().cloned());
            }
            let first = self.scripts.entry(site.script.clone()).or_insert_with(|| site.clone());
            first.numbers.extend(&site.numbers);
            first.is_open |= site.is_open;
        }
    }

    fn note_places(&mut self) {
        let tests_zones =
            |unit: &&Unit| unit.uses("zones") || unit.hears("ZoneEnter") || unit.hears("ZoneExit");
        let all = || self.units.stage.landmarks.zones.keys();
        let mut zones = BTreeSet::new();
        for unit in self.members.iter().filter(tests_zones) {
            let is_choosy =
                |site: &Site| !site.is_open && all().any(|zone| site.words.contains(zone));
            let mut testing = unit.sites.iter().filter(|site| {
                site.uses("zones")
                    || site.hears.contains("ZoneEnter")
                    || site.hears.contains("ZoneExit")
            });
            let names_all = testing.all(is_choosy);
            zones.extend(
                all().filter(|zone| !names_all || unit.summary.texts.may_hold(zone)).cloned(),
            );
        }
        self.zones = zones.into_iter().collect();

        let mut ranges = Vec::new();
        for unit in self.sensing() {
            ranges.extend(
                unit.entry.map(|entry| self.units.agent(entry).sight.unwrap_or(f64::INFINITY)),
            );
            ranges.extend(
                unit.sites.iter().filter(|site| site.uses("senses")).flat_map(|site| &site.numbers),
            );
            ranges.push(f64::INFINITY);
        }
        self.ranges = ranges;
    }

    /// The units that may sense where the player is.
    pub fn sensing(&self) -> impl Iterator<Item = &Unit> {
        let senses_him = |unit: &&Unit| {
            unit.uses("senses")
                && self.units.player.is_some_and(|player| includes(&unit.known, player))
        };
        self.members.iter().filter(senses_him)
    }

    /// The numbers and texts that the scene gives, and that the trees hand round as values.
    pub fn data(&self) -> Site {
        let scene = self.scene();
        let mut data = Site::default();
        let counted = (0..self.agents.len()).filter(|entry| self.agents[*entry].counts());
        let of_agents = counted
            .map(|entry| self.units.agent(entry))
            .flat_map(|agent| agent.args.values().chain(agent.bb.values()));
        let of_events = scene
            .events
            .iter()
            .map(|event| &event.data)
            .chain(scene.surprises.iter().map(|surprise| &surprise.data));
        for value in of_agents.chain(of_events).chain(scene.shared_values().map(|(_, value)| value))
        {
            data.add_data(value);
        }
        for (_, value) in self.units.variables.iter().filter(|(key, _)| self.shared.contains(key)) {
            data.add_data(value);
        }
        for site in self.sites().filter(|site| site.is_custom || !site.reads_elapsed) {
            data.numbers.extend(&site.numbers);
            data.words.extend(site.words.iter().cloned());
        }
        data
    }

    /// Counts from this up are taken as one. It lies above all that the scene starts with and all that each node could add
    /// or ask for, so only what can be had again and again gets so far.
    pub fn ceiling(&self, part: Part, name: &str) -> f64 {
        let key = (part as u8, name.to_owned());
        *self.ceilings.borrow_mut().entry(key).or_insert_with(|| self.work_out_ceiling(part, name))
    }

    fn work_out_ceiling(&self, part: Part, name: &str) -> f64 {
        let largest_value = self.data().largest_number();
        let mut ceiling = 1.0;
        for site in self.sites() {
            let has = |touches: &[super::site::Touch]| {
                touches.iter().any(|touch| touch.part == part && touch.names.contains(name))
            };
            if has(&site.reads) && site.scales {
                return f64::INFINITY;
            } else if has(&site.reads) || has(&site.writes) {
                ceiling +=
                    site.largest_number().max(1.0) + if site.is_open { largest_value } else { 0.0 };
            }
        }
        if part != Part::Item {
            return ceiling + largest_value;
        }
        let carried = self
            .scene()
            .all_agents()
            .filter_map(|agent| Some(agent.items.get(name)? * agent.count.unwrap_or(1)));
        let lying = self.units.stage.props.iter().filter(|prop| prop.kind == name).map(|prop| {
            match prop.purpose {
                Purpose::Item { count, regrow: None } => count,
                _ => 0,
            }
        });
        ceiling + carried.chain(lying).map(f64::from).sum::<f64>()
    }

    /// Of spawned agents who stand alike, so many or more are taken as one.
    pub fn most_copies(&self, entry: usize) -> usize {
        let agent = self.units.agent(entry);
        let is_named = |word: &String| *word == agent.name || agent.tags.contains(word);
        let in_sites =
            self.sites().filter(|site| site.words.iter().any(is_named)).map(Site::largest_number);
        let in_quests = self
            .scene()
            .quests
            .values()
            .filter(|quest| is_named(&quest.kill))
            .map(|quest| f64::from(quest.count));
        in_sites.chain(in_quests).fold(1.0, f64::max) as usize + 1
    }

    /// The project, in whose scene only this slice's trees and conversations run. The keys that the others declare are kept.
    pub fn cut_from(&self, project: &Project) -> Project {
        let mut scene = self.scene().clone();
        for (key, default) in &self.units.variables {
            scene.shared.entry(key.clone()).or_insert_with(|| default.clone());
        }
        let agents = scene.agents.iter_mut().chain(&mut scene.templates);
        let titles = agents.map(|agent| &mut agent.dialogue);
        let titles = titles.chain(scene.items.values_mut().map(|item| &mut item.dialogue));
        for title in titles.chain(scene.things.values_mut().map(|thing| &mut thing.dialogue)) {
            if !self.talk.met.contains(title) {
                title.clear();
            }
        }
        for (entry, agent) in scene.agents.iter_mut().chain(&mut scene.templates).enumerate() {
            let scope = &self.agents[entry];
            let is_his = |unit: &&Unit| unit.entry == Some(entry);
            let all = || self.units.all.iter().filter(is_his);
            let is_cut = all().count()
                > self.members.iter().filter(is_his).filter(|unit| !unit.tree.is_empty()).count();
            if is_cut && !scope.keys.is_empty() {
                let trees = all().flat_map(|unit| [&unit.tree].into_iter().chain(&unit.trees));
                for (key, default) in trees.flat_map(|tree| defaults_of(project, tree)) {
                    agent.bb.entry(key).or_insert(default);
                }
            }
            agent.trees.retain(|tree| scope.trees.contains(tree));
            agent.args.retain(|name, _| {
                agent
                    .trees
                    .iter()
                    .any(|tree| project.tree(tree).is_some_and(|tree| tree.args.contains_key(name)))
            });
        }
        let mut project = project.clone();
        project.set(&FileId::scene(&self.units.stage.name), Content::Scene(scene.into()));
        project
    }
}

fn defaults_of(project: &Project, tree: &str) -> Vec<(String, Json)> {
    let declared = project.tree(tree).into_iter().flat_map(|tree| &tree.blackboard);
    let declared = declared.filter(|(_, declared)| !declared.default.is_null());
    declared.map(|(key, declared)| (key.clone(), declared.default.clone())).collect()
}
