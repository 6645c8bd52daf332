//! A scene taken apart into units, each of which is one tree on one agent, and which units can matter to which.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::site::{Part, Site, SiteMaker, Touch, Whose};
use super::talk::{Beginning, Focus, Relevance, add_conversations};
use crate::analysis::{KeySet, Summary};
use crate::nav::kind_of;
use crate::scene::{Agent, Demand, Rule, Stage};
use crate::tree::{FileId, Json};

/// Places in the list of a scene's agents and templates. None stands for all.
pub type Entries = Option<Arc<BTreeSet<usize>>>;

pub fn only(entry: usize) -> Entries {
    Some(Arc::new([entry].into()))
}

pub fn includes(entries: &Entries, entry: usize) -> bool {
    entries.as_ref().is_none_or(|entries| entries.contains(&entry))
}

/// Some names of one part of some agents' state.
#[derive(Clone, Debug)]
pub struct Resource {
    pub part: Part,
    pub entries: Entries,
    pub names: KeySet,
}

impl Resource {
    pub fn whole(part: Part, entries: Entries) -> Self {
        Self { part, entries, names: KeySet::anything() }
    }

    pub fn named(part: Part, entries: Entries, name: &str) -> Self {
        Self { part, entries, names: KeySet::one(name) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.part == other.part
            && self.names.overlaps(&other.names)
            && self
                .entries
                .as_ref()
                .zip(other.entries.as_ref())
                .is_none_or(|(a, b)| !a.is_disjoint(b))
    }
}

/// A tree with its subtrees on one agent, a conversation in Yarn, the host script, or a rule's test.
#[derive(Clone)]
pub struct Unit {
    /// None for the host script, and for a rule about the whole scene.
    pub entry: Option<usize>,
    pub tree: String,
    /// It, and its subtrees.
    pub trees: BTreeSet<String>,
    /// Of a conversation.
    pub beginning: Option<Beginning>,
    pub sites: Arc<[Site]>,
    pub summary: Summary,
    /// The agents whom it can name or come upon, its own included.
    pub known: Entries,
    pub reads: Vec<Resource>,
    pub writes: Vec<Resource>,
}

impl Unit {
    pub fn uses(&self, word: &str) -> bool {
        self.sites.iter().any(|site| site.uses(word))
    }

    pub fn hears(&self, event: &str) -> bool {
        self.sites.iter().any(|site| site.hears.contains(event))
    }

    pub fn may_write(&self, resource: &Resource) -> bool {
        self.writes.iter().any(|write| write.overlaps(resource))
    }

    /// Whether a name may get from it to the other, as a key's value or an event's data.
    fn may_tell(&self, other: &Self) -> bool {
        let carries = |write: &Touch, read: &Touch| {
            let is_shared = match write.part {
                Part::Key => {
                    self.entry == other.entry
                        || write.whose != Whose::Own
                        || read.whose != Whose::Own
                }
                part => matches!(part, Part::Shared | Part::Event | Part::Module | Part::Field),
            };
            is_shared && write.part == read.part && write.names.overlaps(&read.names)
        };
        let reads = || other.sites.iter().flat_map(|site| &site.reads);
        self.sites
            .iter()
            .flat_map(|site| &site.writes)
            .any(|write| reads().any(|read| carries(write, read)))
    }
}

pub struct Units {
    pub stage: Arc<Stage>,
    pub all: Vec<Unit>,
    /// The agent whose moves a proof makes. None if nobody is played, or a tree stands in for him.
    pub player: Option<usize>,
    pub has_stand_ins: bool,
    /// Doors are opened or shut, or somebody is put into another room. Otherwise who can reach whom never changes.
    pub rooms_change: bool,
    pub talk: Relevance,
    /// The first values of the variables that Yarn declares.
    pub variables: BTreeMap<String, Json>,
    entries_by_name: HashMap<String, usize>,
}

impl Units {
    pub fn new(stage: Arc<Stage>, maker: &SiteMaker, rules: &[Rule], focus: Focus) -> Self {
        let scene = stage.scene.clone();
        let player =
            scene.agents.iter().position(|agent| agent.player && agent.stand_in.is_empty());
        let has_stand_ins = player.is_none() && scene.agents.iter().any(|agent| agent.player);
        let entries_by_name = scene.all_agents().map(|agent| agent.name.clone()).zip(0..).collect();
        let mut units = Self {
            stage,
            all: Vec::new(),
            player,
            has_stand_ins,
            rooms_change: false,
            talk: Relevance::default(),
            variables: BTreeMap::new(),
            entries_by_name,
        };

        let mut made = HashMap::<&str, Unit>::new();
        for (entry, agent) in scene.all_agents().enumerate() {
            for tree in agent.all_trees().filter(|tree| has_stand_ins || agent.trees.contains(tree))
            {
                let make =
                    || unit_of_trees(maker, FileId::tree(tree), maker.project.with_subtrees(tree));
                let mut unit = made.entry(tree).or_insert_with(make).clone();
                unit.entry = Some(entry);
                for data in agent.args.values().chain(agent.bb.values()) {
                    unit.summary.add_data(data);
                }
                units.all.push(unit);
            }
        }
        if !scene.host.is_empty() {
            let summary = maker.project.summary_of_files([FileId::script(&scene.host)]);
            units.all.push(blank_unit([maker.site_of_host(&scene.host)].into(), summary));
        }
        let tests = rules.iter().filter_map(|rule| match rule.demand()? {
            Demand::Always(lua) | Demand::Eventually(lua) => Some(maker.site_of_expression(lua)),
            _ => None,
        });
        let pairs = add_conversations(&mut units, maker, &Vec::from_iter(tests), focus);
        units.rooms_change = units.all.iter().any(|unit| unit.uses("rooms"));
        units.all = units.all.iter().map(|unit| units.resolved(unit.clone())).collect();
        for pair in pairs {
            units.bind(pair);
        }
        units
    }

    pub fn agent(&self, entry: usize) -> &Agent {
        let scene = &self.stage.scene;
        scene.agents.get(entry).unwrap_or_else(|| &scene.templates[entry - scene.agents.len()])
    }

    pub fn entry_count(&self) -> usize {
        self.stage.scene.agents.len() + self.stage.scene.templates.len()
    }

    pub fn is_template(&self, entry: usize) -> bool {
        entry >= self.stage.scene.agents.len()
    }

    /// Of an entry's own name, or of a body's.
    pub fn entry_of(&self, name: &str) -> Option<usize> {
        self.entries_by_name.get(name).or_else(|| self.entries_by_name.get(kind_of(name))).copied()
    }

    /// Of a scene's event or surprise, which with no name is for everyone.
    pub fn entries_called(&self, name: &str) -> Entries {
        self.entry_of(name).and_then(only)
    }

    pub fn unit_of_rule(&self, maker: &SiteMaker, agent: &str, lua: &str) -> Unit {
        let mut summary = Summary::default();
        summary.add_expression(lua);
        let unit = blank_unit([maker.site_of_expression(lua)].into(), summary);
        self.resolved(Unit { entry: self.entry_of(agent), ..unit })
    }

    /// Those that are in every search.
    pub fn always_running(&self) -> impl Iterator<Item = usize> {
        let is_needed =
            |unit: &Unit| unit.entry.is_none_or(|entry| self.agent(entry).stand_in == unit.tree);
        (0..self.all.len()).filter(move |unit| is_needed(&self.all[*unit]))
    }

    /// What the player's moves themselves hang on.
    pub fn player_reads(&self) -> Vec<Resource> {
        let of = |player| {
            [(Part::Place, only(player)), (Part::Life, only(player)), (Part::Door, None)]
                .map(|(part, entries)| Resource::whole(part, entries))
        };
        self.player.into_iter().flat_map(of).collect()
    }

    /// The seeds, and every unit that may write what one of them reads or one of `reads`, and so on.
    pub fn closure(
        &self,
        seeds: impl IntoIterator<Item = usize>,
        mut reads: Vec<Resource>,
    ) -> BTreeSet<usize> {
        let mut found = BTreeSet::from_iter(seeds.into_iter().chain(self.always_running()));
        reads.extend(self.player_reads());
        reads.extend(found.iter().flat_map(|unit| self.all[*unit].reads.clone()));
        while let Some(read) = reads.pop() {
            for (index, unit) in self.all.iter().enumerate() {
                if !found.contains(&index) && unit.may_write(&read) {
                    found.insert(index);
                    reads.extend(unit.reads.iter().cloned());
                }
            }
        }
        found
    }

    fn known_to(&self, unit: &Unit) -> Entries {
        let scene = &self.stage.scene;
        let mut summary = unit.summary.clone();
        let mut known = BTreeSet::from_iter(unit.entry);
        for (_, data) in
            scene.shared_values().filter(|(key, _)| unit.summary.shared.reads.contains(key))
        {
            summary.add_data(data);
        }
        for data in scene
            .events
            .iter()
            .map(|event| &event.data)
            .chain(scene.surprises.iter().map(|surprise| &surprise.data))
        {
            summary.add_data(data);
        }
        // A node of `std/` with plain parameters can do nothing with a name that it is told.
        if unit.sites.iter().any(|site| site.is_custom) {
            for teller in self.all.iter().filter(|teller| teller.may_tell(unit)) {
                summary.add_texts_of(&teller.summary);
                summary.calls.methods.extend(teller.summary.calls.methods.iter().cloned());
                known.extend(teller.entry);
            }
            known.extend(self.player.filter(|_| unit.hears("Interact")));
        }
        let is_host =
            unit.sites.iter().any(|site| !scene.host.is_empty() && site.script == scene.host);
        if is_host || summary.calls.searches() {
            return None;
        }
        let is_named =
            |entry: &usize| summary.may_name(&self.agent(*entry).name, &self.agent(*entry).tags);
        known.extend((0..self.entry_count()).filter(is_named));
        Some(Arc::new(known))
    }

    /// Works out whose state its sites touch.
    pub fn resolved(&self, mut unit: Unit) -> Unit {
        unit.known = self.known_to(&unit);
        let resource = |touch: &Touch| {
            let entries = match (touch.whose, unit.entry) {
                (Whose::Own, Some(entry)) => only(entry),
                (Whose::Anyone, _) => None,
                _ => unit.known.clone(),
            };
            let mut names = touch.names.clone();
            if matches!(touch.part, Part::Ground | Part::Thing) {
                let props =
                    self.stage.props.iter().filter(|prop| touch.names.named.contains(&prop.name));
                names.named.extend(props.map(|prop| prop.kind.clone()));
            }
            Resource { part: touch.part, entries, names }
        };
        let mut reads =
            Vec::from_iter(unit.sites.iter().flat_map(|site| &site.reads).map(resource));
        let writes = Vec::from_iter(unit.sites.iter().flat_map(|site| &site.writes).map(resource));
        reads.push(Resource::whole(Part::Life, unit.known.clone()));
        if unit.hears("ZoneEnter") || unit.hears("ZoneExit") {
            reads.push(Resource::whole(Part::Place, unit.entry.and_then(only)));
        }
        if unit.hears("Interact") && self.player.is_some() {
            let is_choosy = |site: &Site| {
                !site.hears.contains("Interact") || !self.subjects_named_by(site).is_empty()
            };
            let meets_anyone = unit.entry == self.player && !unit.sites.iter().all(is_choosy);
            let met = if meets_anyone { None } else { unit.known.clone() };
            reads.push(Resource::whole(Part::Life, met.clone()));
            reads.extend(self.rooms_change.then(|| Resource::whole(Part::Place, met)));
        }
        // Whoever takes an item from the ground keeps the player from it.
        let items = reads.iter().filter(|read| read.part == Part::Item && self.player.is_some());
        reads.extend(Vec::from_iter(items.map(|read| Resource {
            part: Part::Ground,
            entries: None,
            ..read.clone()
        })));
        Unit { reads: merged(reads), writes: merged(writes), ..unit }
    }

    /// The agents and things for whose `Interact` alone a node of `std/` waits. Empty if it may wait for any.
    pub fn subjects_named_by<'a>(&self, site: &'a Site) -> Vec<&'a String> {
        let is_subject = |word: &&String| {
            self.entry_of(word).is_some_and(|entry| Some(entry) != self.player)
                || self.stage.props.iter().any(|prop| prop.name == **word || prop.kind == **word)
        };
        site.words.iter().filter(|_| !site.is_custom).filter(is_subject).collect()
    }
}

/// One for each part and each set of agents.
fn merged(all: Vec<Resource>) -> Vec<Resource> {
    let mut merged = Vec::<Resource>::new();
    for resource in all {
        match merged
            .iter_mut()
            .find(|known| known.part == resource.part && known.entries == resource.entries)
        {
            Some(known) => known.names.extend(&resource.names),
            None => merged.push(resource),
        }
    }
    merged
}

fn blank_unit(sites: Arc<[Site]>, summary: Summary) -> Unit {
    Unit {
        entry: None,
        tree: String::new(),
        trees: BTreeSet::new(),
        beginning: None,
        sites,
        summary,
        known: None,
        reads: Vec::new(),
        writes: Vec::new(),
    }
}

/// `trees` are all that `top` runs.
pub fn unit_of_trees(maker: &SiteMaker, top: FileId, trees: BTreeSet<String>) -> Unit {
    let project = maker.project;
    let mut declared = Site::default();
    let mut sites = Vec::new();
    for tree in trees.iter().filter_map(|name| project.tree(name)) {
        for declaration in tree.args.values().chain(tree.blackboard.values()) {
            declared.add_data(&declaration.default);
        }
        sites.extend(tree.live_nodes().flat_map(|node| maker.sites_of(node)));
    }
    sites.push(declared);
    let unit = blank_unit(sites.into(), project.summary_of_files([top.clone()]));
    Unit { tree: top.name, trees, ..unit }
}
