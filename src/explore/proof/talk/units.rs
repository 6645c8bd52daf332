//! Each way in which a conversation begins is a unit of the player's, since it asks about him and runs its commands for him.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Focus, Relevance};
use crate::analysis::KeySet;
use crate::explore::proof::site::{Part, Site, SiteMaker, Whose};
use crate::explore::proof::units::{Resource, Unit, Units, includes, unit_of_trees};
use crate::project::{FUNCTIONS_SCRIPT, Uses, outline_name, place_in_yarn, title_of_outline};
use crate::scene::DIALOGUE_TREE;
use crate::tree::{FileId, FileKind, Kind};
use crate::yarn::{Program, StepKind};

#[derive(Clone)]
pub struct Beginning {
    pub title: String,
    /// The agents and things whose `dialogue` it is. There are none if a tree begins it.
    pub holders: Vec<String>,
    /// It, and all that it may lead to.
    pub titles: BTreeSet<String>,
}

/// What a title may lead to.
struct Reach {
    titles: BTreeSet<String>,
    /// The trees that its commands run.
    trees: BTreeSet<String>,
}

fn reach_of(maker: &SiteMaker, title: &str, shipped: &Uses) -> Reach {
    let mut reach = Reach { titles: BTreeSet::new(), trees: BTreeSet::new() };
    for file in &maker.project.uses([outline_name(title)]).0 & &shipped.0 {
        if let Some(title) = title_of_outline(&file) {
            reach.titles.insert(title.to_owned());
        } else if file.kind == FileKind::Tree && file.name != DIALOGUE_TREE {
            reach.trees.insert(file.name);
        }
    }
    reach
}

/// The site of one line of Yarn.
struct LineSite {
    place: super::Place,
    is_command: bool,
    site: Site,
}

/// That of a command has the id of the node which runs it.
fn sites_of_title(maker: &SiteMaker, program: &Program, title: &str) -> Vec<LineSite> {
    let mut runners = HashMap::new();
    for (_, node) in program.nodes_titled(title) {
        for step in &node.steps {
            if let StepKind::Command { call: Some(call), .. } = &step.kind {
                runners.insert((node.file.as_str(), step.line), &call.node);
            }
        }
    }
    let mut sites = Vec::new();
    let outline = maker.project.tree(&outline_name(title).name);
    for node in outline.into_iter().flat_map(|tree| tree.live_nodes()) {
        let Some((file, line)) = place_in_yarn(&node.id) else { continue };
        let runner = runners.get(&(file, line)).filter(|_| node.kind != Kind::Condition);
        for mut site in maker.sites_of(node) {
            if let Some(runner) = runner {
                site.node.clone_from(runner);
            }
            sites.push(LineSite {
                place: (file.to_owned(), line),
                is_command: runner.is_some(),
                site,
            });
        }
    }
    sites
}

fn add_shared_reads<'a>(variables: &mut KeySet, sites: impl IntoIterator<Item = &'a Site>) {
    let reads = sites.into_iter().flat_map(|site| &site.reads);
    for read in reads.filter(|read| read.part == Part::Shared) {
        variables.extend(&read.names);
    }
}

/// Adds the units, unresolved. `rules` stand for what the rules look at. Returns the pairs of units of which one begins the other.
pub fn add_conversations(
    units: &mut Units,
    maker: &SiteMaker,
    rules: &[Site],
    focus: Focus,
) -> Vec<[usize; 2]> {
    let stage = units.stage.clone();
    let mut holders = BTreeMap::<&str, Vec<String>>::new();
    for (name, title) in stage.scene.conversations() {
        holders.entry(title).or_default().push(name.to_owned());
    }
    let mut begun = BTreeMap::<(usize, String), bool>::new();
    for (index, unit) in units.all.iter().enumerate() {
        for site in unit.sites.iter() {
            for title in &site.begins {
                *begun.entry((index, title.clone())).or_default() |= site.script != "std/bark";
            }
        }
    }
    let firsts =
        BTreeSet::from_iter(holders.keys().copied().chain(begun.keys().map(|(_, title)| &**title)));
    if firsts.is_empty() {
        return Vec::new();
    }
    let program = maker.project.dialogue();
    let shipped = maker.project.uses([FileId::scene(&stage.name)]);
    let reaches = BTreeMap::from_iter(
        firsts.into_iter().map(|title| (title, reach_of(maker, title, &shipped))),
    );
    let titles =
        BTreeSet::from_iter(reaches.values().flat_map(|reach| reach.titles.iter().cloned()));
    let line_sites = HashMap::<_, _>::from_iter(
        titles.iter().map(|title| (title, sites_of_title(maker, program, title))),
    );
    let mut blanks = BTreeMap::from_iter(reaches.iter().map(|(title, reach)| {
        (*title, unit_of_trees(maker, outline_name(title), reach.trees.clone()))
    }));

    let mut variables = KeySet::default();
    let trees = units.all.iter().chain(blanks.values()).flat_map(|unit| unit.sites.iter());
    let commands =
        line_sites.values().flatten().filter(|line| line.is_command).map(|line| &line.site);
    add_shared_reads(&mut variables, trees.chain(commands).chain(rules));
    if maker.project.script(FUNCTIONS_SCRIPT).is_some() {
        add_shared_reads(&mut variables, [&maker.site_of_host(FUNCTIONS_SCRIPT)]);
    }
    let relevance = Relevance::of(program, &titles, variables, focus);

    for (first, unit) in &mut blanks {
        let mut sites = unit.sites.to_vec();
        for title in &reaches[first].titles {
            let Some(counted) = relevance.titles.get(title) else { continue };
            let counts = |line: &&LineSite| {
                counted.lines.contains(&line.place) || counted.watched.contains(&line.place)
            };
            sites.extend(line_sites[title].iter().filter(counts).map(|line| line.site.clone()));
            sites.push(site_of_memory(program, title, &relevance));
            for speech in program.nodes_titled(title).flat_map(|(_, node)| node.speeches()) {
                let speaker = speech.speaker.to_lowercase();
                let agents =
                    stage.scene.all_agents().filter(|agent| agent.name.to_lowercase() == speaker);
                unit.summary.texts.words.extend(agents.map(|agent| agent.name.clone()));
            }
        }
        unit.sites = sites.into();
        unit.tree = DIALOGUE_TREE.to_owned();
    }

    let players =
        Vec::from_iter((0..units.entry_count()).filter(|entry| units.agent(*entry).player));
    let unit_of = |title: &str, entry, holders: Vec<String>, site: Site| {
        let mut unit = blanks[title].clone();
        unit.entry = Some(entry);
        unit.sites = unit.sites.iter().cloned().chain([site]).collect();
        unit.summary.texts.words.extend(holders.iter().cloned());
        let titles = reaches[title].titles.clone();
        unit.beginning = Some(Beginning { title: title.to_owned(), holders, titles });
        unit
    };
    let mut pairs = Vec::new();
    for ((index, title), holds_talkers) in &begun {
        let beginner = units.resolved(units.all[*index].clone());
        // The project's own functions see the agent whose node holds the conversation.
        let own = blanks[&**title]
            .sites
            .iter()
            .filter(|site| site.scripts.iter().any(|name| name == FUNCTIONS_SCRIPT));
        units.all[*index].sites = beginner.sites.iter().chain(own).cloned().collect();
        for entry in if players.is_empty() { beginner.entry.as_slice() } else { &players } {
            let player = units.agent(*entry);
            let may_hold_him = includes(&beginner.known, *entry)
                || blanks[&**title].summary.may_name(&player.name, &player.tags);
            let mut site = Site::default();
            site.uses.extend((*holds_talkers && may_hold_him).then_some("talk"));
            pairs.push([*index, units.all.len()]);
            units.all.push(unit_of(title, *entry, Vec::new(), site));
        }
    }
    for (title, holders) in holders {
        let mut site =
            Site { uses: ["talk"].into(), hears: KeySet::one("Interact"), ..Site::default() };
        site.words.extend(holders.iter().cloned());
        site.read(Part::Event, Whose::Own, KeySet::one("Interact"));
        units.all.extend(
            players.iter().map(|entry| unit_of(title, *entry, holders.clone(), site.clone())),
        );
    }
    for (name, variable) in &program.variables {
        units.variables.extend(variable.default.clone().map(|default| (name.clone(), default)));
    }
    units.talk = relevance;
    pairs
}

/// What the kit remembers of a title, and of those that it asks about.
fn site_of_memory(program: &Program, title: &str, relevance: &Relevance) -> Site {
    let counted = &relevance.titles[title];
    let title_of = |name: &String| program.nodes.get(name).map_or(name, |node| &node.title).clone();
    let mut read =
        KeySet { named: counted.visits.keys().map(title_of).collect(), is_anything: false };
    read.named
        .extend((!counted.once.is_empty() || !counted.groups.is_empty()).then(|| title.to_owned()));
    let mut site = Site::default();
    site.read(Part::Yarn, Whose::Anyone, read);
    site.write(Part::Yarn, Whose::Anyone, KeySet::one(title));
    site.uses.extend(counted.reads_stages.then_some("stages"));
    site
}

impl Units {
    /// Neither of the two is in a search without the other.
    pub fn bind(&mut self, pair: [usize; 2]) {
        let bond = Resource::named(Part::Yarn, None, &format!("unit {}", pair[1]));
        for unit in pair {
            let Unit { reads, writes, .. } = &mut self.all[unit];
            reads.push(bond.clone());
            writes.push(bond.clone());
        }
    }
}
