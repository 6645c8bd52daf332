//! What a sweep found. It holds only counts, least seeds and sorted runs, so parts add up the same in any order.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Outcome, Tuning};
use crate::project::{Project, read_text};
use crate::tree::json::{self, Fault, Format, is_default};
use crate::tree::{Kind, Mode, limits};
use crate::{NodeInfo, ScriptError};

const FORMAT: Format = Format { name: "pleach-sweep", version: 3 };

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub scene: String,
    /// Stands for the texts of the scene, its trees and its scripts, and for its map.
    pub files: String,
    /// The length of each run, unless `until` ends it sooner.
    pub ticks: u64,
    pub tick_seconds: f64,
    /// The scene counts in seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_seconds: bool,
    /// The first and last of each stretch, in order.
    pub seeds: Vec<[u64; 2]>,
    pub stuck: Vec<Finding>,
    pub errors: Vec<Finding>,
    /// Of the scene's rules.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broken: Vec<Finding>,
    /// Trees that never got going, or never ended though they do not loop.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unfinished: Vec<Finding>,
    /// Tree by tree, parents first.
    pub nodes: Vec<NodeReport>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tuning: Option<Tuning>,
    /// With a tuning, every run: by combination, and then by seed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcomes: Vec<Outcome>,
}

/// One fault, as the lowest seed that has it shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What makes two findings the same.
    pub place: String,
    pub words: String,
    /// How many runs have it.
    pub runs: u64,
    pub seed: u64,
    /// The first of the tuning's that has it with that seed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub combination: usize,
    pub tick: u64,
    pub agent: Option<String>,
    /// A tree's name and a node's id.
    pub node: Option<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeReport {
    pub tree: String,
    pub id: String,
    pub label: String,
    pub kind: Kind,
    /// None for a root.
    pub parent: Option<String>,
    /// It is a weighted selector.
    #[serde(default, skip_serializing_if = "is_default")]
    pub weighted: bool,
    /// It is a utility selector.
    #[serde(default, skip_serializing_if = "is_default")]
    pub utility: bool,
    /// In how many runs it was entered, or for a condition tested.
    pub runs: u64,
    /// By how it ended; `running` if it had not when the time was up.
    pub endings: BTreeMap<String, Span>,
}

/// Some runs of a node, and their lengths in ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub count: u64,
    pub ticks: u64,
    pub shortest: u64,
    pub longest: u64,
    /// The lowest that has one of them. Older reports have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: Option<u64>,
}

impl Span {
    pub fn of(ticks: u64, seed: u64) -> Self {
        Self { count: 1, ticks, shortest: ticks, longest: ticks, seed: Some(seed) }
    }

    pub fn plus(self, other: Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if self.count == 0 { other } else { self };
        }
        Self {
            count: self.count.saturating_add(other.count),
            ticks: self.ticks.saturating_add(other.ticks),
            shortest: self.shortest.min(other.shortest),
            longest: self.longest.max(other.longest),
            seed: self.seed.into_iter().chain(other.seed).min(),
        }
    }
}

/// What makes two errors the same.
pub(crate) fn place_of(error: &ScriptError) -> String {
    match (&error.script, error.line, &error.node) {
        (Some(script), Some(line), _) => format!("{script}:{line}"),
        (_, _, Some(node)) => format!("{}, node {}", node.tree, node.id),
        (script, ..) => script.clone().unwrap_or_default(),
    }
}

impl Finding {
    /// Within one run, only the first finding of each place counts.
    pub(super) fn add_to(self, all: &mut Vec<Self>) {
        if all.iter().all(|known| known.place != self.place) {
            all.push(self);
        }
    }

    pub(super) fn new(seed: u64, tick: u64, agent: Option<&str>, words: String) -> Self {
        Self { words, runs: 1, seed, tick, agent: agent.map(str::to_owned), ..Self::default() }
    }
}

impl NodeReport {
    /// Services and disabled nodes are left out.
    pub(crate) fn of_all(project: &Project, infos: &[Arc<NodeInfo>]) -> Vec<Self> {
        let mut labels = BTreeMap::<&str, HashMap<&str, &str>>::new();
        for info in infos {
            labels.entry(&info.tree).or_default().insert(&info.id, &info.label);
        }
        let mut reports = Vec::new();
        for (name, labels) in labels {
            let mut parents = HashMap::new();
            let mut services = HashSet::new();
            for node in project.tree(name).into_iter().flat_map(|tree| tree.live_nodes()) {
                services.extend(node.services.iter().map(|service| &service.id));
                if services.contains(&node.id) {
                    continue;
                }
                parents.extend(node.children.iter().map(|child| (&child.id, node.id.clone())));
                reports.push(Self {
                    tree: name.to_owned(),
                    id: node.id.clone(),
                    label: labels.get(node.id.as_str()).copied().unwrap_or(&node.id).to_owned(),
                    kind: node.kind,
                    parent: parents.remove(&node.id),
                    weighted: node.kind == Kind::Selector && node.mode == Some(Mode::Weighted),
                    utility: node.kind == Kind::Selector && node.mode == Some(Mode::Utility),
                    ..Self::default()
                });
            }
        }
        reports
    }

    /// All of its runs.
    pub fn total(&self) -> Span {
        self.endings.values().copied().fold(Span::default(), Span::plus)
    }
}

fn add_findings(all: &mut Vec<Finding>, more: Vec<Finding>) {
    for new in more {
        match all.iter_mut().find(|known| known.place == new.place) {
            Some(known) => {
                let runs = known.runs.saturating_add(new.runs);
                if (new.seed, new.combination) < (known.seed, known.combination) {
                    *known = new;
                }
                known.runs = runs;
            }
            None => all.push(new),
        }
    }
    all.sort_by(|a, b| a.place.cmp(&b.place));
}

impl Report {
    pub fn runs(&self) -> u64 {
        if self.tuning.is_some() {
            return self.outcomes.len() as u64;
        }
        self.seeds.iter().fold(0, |runs: u64, [first, last]| {
            runs.saturating_add(last.saturating_sub(*first)).saturating_add(1)
        })
    }

    pub fn is_clean(&self) -> bool {
        self.stuck.is_empty() && self.errors.is_empty() && self.broken.is_empty()
    }

    pub fn add(&mut self, other: Self) -> Result<(), String> {
        let is_same_node =
            |(a, b): (&NodeReport, &NodeReport)| (&a.tree, &a.id) == (&b.tree, &b.id);
        if self.scene != other.scene {
            return Err(format!(
                "one is of scene \"{}\" and one of \"{}\"",
                self.scene, other.scene
            ));
        } else if self.ticks != other.ticks {
            return Err(format!("one has runs of {} ticks and one of {}", self.ticks, other.ticks));
        } else if self.tuning != other.tuning {
            return Err("they differ in what they vary or measure, in when a run ends, or in whether they list their runs".to_owned());
        } else if self.files != other.files
            || self.nodes.len() != other.nodes.len()
            || !self.nodes.iter().zip(&other.nodes).all(is_same_node)
        {
            return Err(
                "they were made from different versions of the scene, its map, its trees or its scripts"
                    .to_owned(),
            );
        }
        self.take_in(other)
    }

    /// As [`add`](Self::add), for a part of the same sweep.
    pub(super) fn take_in(&mut self, other: Self) -> Result<(), String> {
        for [first, last] in other.seeds {
            let index = self.seeds.partition_point(|[_, end]| *end < first);
            if let Some([next, _]) = self.seeds.get(index).filter(|[next, _]| *next <= last) {
                return Err(format!("seed {} would be counted twice", first.max(*next)));
            }
            self.seeds.insert(index, [first, last]);
            for index in [index + 1, index] {
                if let Some(&[[first, end], [next, last]]) =
                    self.seeds.get(index.wrapping_sub(1)..index + 1)
                    && end.checked_add(1) == Some(next)
                {
                    self.seeds.splice(index - 1..=index, [[first, last]]);
                }
            }
        }
        for (own, more) in self.nodes.iter_mut().zip(other.nodes) {
            own.runs = own.runs.saturating_add(more.runs);
            for (ending, span) in more.endings {
                let known = own.endings.entry(ending).or_default();
                *known = known.plus(span);
            }
        }
        let joint = self.outcomes.len().saturating_sub(1);
        self.outcomes.extend(other.outcomes);
        if !self.outcomes[joint..].is_sorted_by_key(Outcome::key) {
            self.outcomes.sort_by_key(Outcome::key);
        }
        add_findings(&mut self.stuck, other.stuck);
        add_findings(&mut self.errors, other.errors);
        add_findings(&mut self.broken, other.broken);
        add_findings(&mut self.unfinished, other.unfinished);
        Ok(())
    }

    pub fn write(&self) -> String {
        json::write(&FORMAT.wrap(self))
    }

    pub fn read(text: &str) -> Result<Self, Fault> {
        let report = json::parse(text).and_then(|data| FORMAT.open(data)).and_then(Self::verified);
        report.map_err(|fault| fault.located_in(text))
    }

    fn verified(self) -> Result<Self, Fault> {
        let tuning = self.tuning.clone().unwrap_or_default();
        tuning.verify_size().map_err(|cause| Fault::new(cause).within(&["tuning"]))?;
        let fits = |outcome: &Outcome| {
            outcome.combination < tuning.combinations()
                && outcome.values.len() == tuning.measures.len()
        };
        if self.outcomes.iter().all(fits) && self.outcomes.is_sorted_by_key(Outcome::key) {
            return Ok(self);
        }
        Err(Fault::new("the runs are out of order, or do not fit what was varied and measured")
            .within(&["outcomes"]))
    }

    pub fn open(path: &Path) -> Result<Self, String> {
        read_text(path, limits::FILE_BYTES)
            .and_then(|text| Self::read(&text))
            .map_err(|fault| fault.in_file(path))
    }
}
