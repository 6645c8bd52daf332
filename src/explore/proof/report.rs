//! What a proof has searched, and what it has found. The reports of its parts add up in any order.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::QuestStatus;
use crate::explore::{NodeKey, Run};
use crate::project::{place_in_yarn, read_text, title_of_outline};
use crate::tree::json::{self, Format, is_default};
use crate::tree::{FileId, limits};

const FORMAT: Format = Format { name: "pleach-proof", version: 2 };

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub scene: String,
    /// Stands for the texts of the scene, its trees and its scripts.
    pub files: String,
    pub seed: u64,
    /// The parts that it holds, in order, and how many there are in all.
    pub parts: Vec<u32>,
    pub of_parts: u32,
    pub rules: Vec<String>,
    pub surprises: Vec<String>,
    /// In the order of the rules. Version 1 has none.
    #[serde(default)]
    pub verdicts: Vec<Verdict>,
    /// Version 1 counted stories.
    #[serde(alias = "stories")]
    pub situations: u64,
    /// No situation is left, and there is no doubt.
    pub is_whole: bool,
    /// Why it is not whole.
    #[serde(default)]
    pub doubts: BTreeSet<String>,
    /// How many of the agents' trees cannot matter to the rules, and the names of the others.
    #[serde(default)]
    pub idle_trees: u64,
    #[serde(default)]
    pub searched: BTreeSet<String>,
    pub findings: Vec<Finding>,
    /// By tree, and parents first.
    pub unreached: Vec<Unreached>,
    /// The search for some lines of Yarn was cut short, so more may be out of reach.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_open_lines: bool,
    /// Roughly what its searches held. A report's file does not say.
    #[serde(skip)]
    pub bytes: u64,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Proved,
    NotProved,
    Fault,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Its index among the report's rules.
    pub rule: usize,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stages: Vec<Stage>,
}

/// One way in which a quest can stand in the journal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub status: QuestStatus,
    pub words: String,
    /// The places of the stages that follow it.
    pub next: BTreeSet<usize>,
    /// The quest can be lost while it stands so.
    pub is_dead_end: bool,
}

/// One fault, and a story that shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What makes two findings the same.
    pub place: String,
    pub words: String,
    pub story: Vec<String>,
    pub tick: u64,
    pub when: String,
    pub agent: Option<String>,
    pub node: Option<NodeKey>,
    /// It plays to the fault. A report's file does not hold it.
    #[serde(skip)]
    pub run: Option<Run>,
}

/// A node. For a line of Yarn, it is a node of the outline of its title.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub tree: String,
    pub id: String,
    pub label: String,
    pub parent: Option<String>,
    /// What is said in it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lines: Vec<String>,
}

impl Unreached {
    /// The name of its file and its line there, if it is a line of Yarn.
    pub fn place_in_yarn(&self) -> Option<(&str, u32)> {
        title_of_outline(&FileId::tree(&self.tree))?;
        place_in_yarn(&self.id)
    }

    /// Such as `quests/herbs`, or `smith.yarn, line 12`.
    pub fn whereabouts(&self) -> String {
        self.place_in_yarn()
            .map_or(self.tree.clone(), |(file, line)| format!("{file}.yarn, line {line}"))
    }
}

impl Report {
    /// Adds the report on other parts of the same proof.
    pub fn add(&mut self, other: Self) -> Result<(), String> {
        if (&self.scene, &self.files) != (&other.scene, &other.files) {
            return Err("they were made from different scenes, maps, trees or scripts".to_owned());
        } else if (self.seed, self.of_parts, &self.rules, &self.surprises)
            != (other.seed, other.of_parts, &other.rules, &other.surprises)
        {
            return Err(
                "they differ in their seed, their rules or their number of parts".to_owned()
            );
        } else if let Some(part) = other.parts.iter().find(|part| self.parts.contains(part)) {
            return Err(format!("part {part} would be counted twice"));
        }
        self.parts.extend(&other.parts);
        self.parts.sort();
        self.merge(other);
        Ok(())
    }

    /// Takes in what other searches have come to.
    pub(super) fn merge(&mut self, mut other: Self) {
        self.is_whole &= other.is_whole;
        self.has_open_lines |= other.has_open_lines;
        self.situations = self.situations.saturating_add(other.situations);
        self.bytes += other.bytes;
        self.doubts.append(&mut other.doubts);
        self.unreached
            .retain(|node| !other.searched.contains(&node.tree) || other.unreached.contains(node));
        other.unreached.retain(|node| !self.searched.contains(&node.tree));
        self.unreached.append(&mut other.unreached);
        self.unreached.sort_by(|a, b| a.tree.cmp(&b.tree));
        self.searched.append(&mut other.searched);
        for verdict in other.verdicts {
            self.add_verdict(verdict);
        }
        self.findings.extend(other.findings);
        self.findings.sort_by_key(|one| {
            (one.place.len(), one.place.clone(), one.story.len(), one.tick, one.story.clone())
        });
        self.findings.dedup_by(|later, first| later.place == first.place);
    }

    /// A rule has the worst outcome of all its searches.
    pub(super) fn add_verdict(&mut self, verdict: Verdict) {
        match self.verdicts.binary_search_by_key(&verdict.rule, |known| known.rule) {
            Ok(place) if verdict.outcome > self.verdicts[place].outcome => {
                self.verdicts[place] = verdict
            }
            Ok(_) => {}
            Err(place) => self.verdicts.insert(place, verdict),
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self.is_whole {
            _ if !self.findings.is_empty() => Outcome::Fault,
            true => Outcome::Proved,
            false => Outcome::NotProved,
        }
    }

    pub fn write(&self) -> String {
        json::write(&FORMAT.wrap(self))
    }

    pub fn open(path: &Path) -> Result<Self, String> {
        let read = |text: String| {
            let report: Self = json::parse(&text)
                .and_then(|data| FORMAT.open(data))
                .map_err(|fault| fault.located_in(&text))?;
            match report.verdicts.iter().all(|verdict| verdict.rule < report.rules.len()) {
                true => Ok(report),
                false => {
                    Err(json::Fault::new("a verdict is about a rule that the report does not have"))
                }
            }
        };
        read_text(path, limits::FILE_BYTES).and_then(read).map_err(|fault| fault.in_file(path))
    }
}
