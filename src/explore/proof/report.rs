//! What a proof played, and what it found. The reports of its parts add up in any order.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Proof;
use super::cast::Role;
use super::play::Player;
use crate::explore::{NodeKey, Run};
use crate::project::read_text;
use crate::tree::json::{self, Format};
use crate::tree::limits;

const FORMAT: Format = Format { name: "pleach-proof", version: 1 };

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub scene: String,
    /// Stands for the texts of the scene, its trees and its scripts.
    pub files: String,
    pub seed: u64,
    /// The length of a story, unless a deadline needed longer.
    pub seconds: f64,
    /// The parts that it holds, in order, and how many there are in all.
    pub parts: Vec<u32>,
    pub of_parts: u32,
    pub rules: Vec<String>,
    pub surprises: Vec<String>,
    /// The agents whose choices were explored, and how many others there are.
    pub kept_to: Vec<String>,
    pub others: u64,
    pub stories: u64,
    /// Every story with up to so many departures was played, and had no fault.
    pub covered: Option<u32>,
    /// No story is left.
    pub is_whole: bool,
    /// In so many, a deadline was missed only because the player put things off.
    pub put_off: u64,
    pub findings: Vec<Finding>,
    /// Parents first.
    pub unreached: Vec<Unreached>,
}

/// One fault, and the shortest story that was found to show it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What makes two findings the same.
    pub place: String,
    pub words: String,
    pub story: Vec<String>,
    pub departures: u32,
    pub tick: u64,
    pub when: String,
    pub agent: Option<String>,
    pub node: Option<NodeKey>,
    /// It plays to the fault. A report's file does not hold it.
    #[serde(skip)]
    pub run: Option<Run>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub tree: String,
    pub id: String,
    pub label: String,
    pub parent: Option<String>,
}

impl Report {
    pub(super) fn blank(proof: &Proof, player: &Player) -> Self {
        let stage = &player.setup.stage;
        let matters = |name: &str| player.cast.role_of(name) > Role::Extra;
        let others = stage.scene.agents.iter().filter(|agent| !matters(&agent.name));
        Self {
            scene: proof.scene.clone(),
            files: player.own.fingerprint(),
            seed: proof.seed,
            seconds: stage.clock.at(proof.ticks).time(),
            parts: vec![proof.part[0]],
            of_parts: proof.part[1],
            rules: stage.scene.rules.iter().map(|rule| rule.words()).collect(),
            surprises: stage.scene.surprises.iter().map(|surprise| surprise.words()).collect(),
            kept_to: stage
                .scene
                .all_agents()
                .map(|agent| agent.name.clone())
                .filter(|name| matters(name))
                .collect(),
            others: others.map(|agent| u64::from(agent.count.unwrap_or(1))).sum(),
            ..Self::default()
        }
    }

    pub fn add(&mut self, other: Self) -> Result<(), String> {
        if (&self.scene, &self.files) != (&other.scene, &other.files) {
            return Err("they were made from different scenes, maps, trees or scripts".to_owned());
        } else if (self.seed, self.seconds, self.of_parts)
            != (other.seed, other.seconds, other.of_parts)
        {
            return Err(
                "they differ in their seed, their length or their number of parts".to_owned()
            );
        } else if let Some(part) = other.parts.iter().find(|part| self.parts.contains(part)) {
            return Err(format!("part {part} would be counted twice"));
        }
        self.covered = match (self.is_whole, other.is_whole) {
            (true, true) => self.covered.max(other.covered),
            (true, false) => other.covered,
            (false, true) => self.covered,
            (false, false) => self.covered.min(other.covered),
        };
        self.is_whole &= other.is_whole;
        self.stories = self.stories.saturating_add(other.stories);
        self.put_off = self.put_off.saturating_add(other.put_off);
        self.unreached.retain(|node| other.unreached.contains(node));
        self.parts.extend(other.parts);
        self.parts.sort();
        self.findings.extend(other.findings);
        self.findings
            .sort_by_key(|one| (one.place.clone(), one.departures, one.tick, one.story.clone()));
        self.findings.dedup_by(|later, first| later.place == first.place);
        Ok(())
    }

    pub fn write(&self) -> String {
        json::write(&FORMAT.wrap(self))
    }

    pub fn open(path: &Path) -> Result<Self, String> {
        let read = |text: String| {
            json::parse(&text)
                .and_then(|data| FORMAT.open(data))
                .map_err(|fault| fault.located_in(&text))
        };
        read_text(path, limits::FILE_BYTES).and_then(read).map_err(|fault| fault.in_file(path))
    }
}
