//! What all searches of one proof have in common, and how its goals are shared out among them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::goal::{Goal, goals_of, goals_of_lines};
use super::notes::Fault;
use super::report::{Finding, Report, Unreached};
use super::site::SiteMaker;
use super::story;
use super::talk::Focus;
use super::units::Units;
use super::{Proof, Reductions};
use crate::explore::sweep::{NodeReport, place_of};
use crate::explore::{NodeKey, Playthrough, PreparedScene, Run};
use crate::scene::{Rule, Surprise};
use crate::sim::Happening;

pub struct Plan {
    pub whole: Arc<PreparedScene>,
    /// The whole scene, with nothing done to it.
    pub run: Run,
    /// The scene's own, and then the suggested ones.
    pub rules: Vec<Rule>,
    pub surprises: Vec<Surprise>,
    pub units: Arc<Units>,
    /// The same, for finding out which lines of Yarn can be heard.
    pub line_units: Arc<Units>,
    pub player_name: Option<String>,
    pub last_tick: u64,
    pub reductions: Reductions,
    /// The goals of each search. A goal is searched with any other that needs all of its units.
    pub searches: Vec<Vec<Goal>>,
    /// Parents first.
    nodes: Vec<NodeReport>,
    /// Those that some agent runs who is in no search.
    idle_trees: BTreeSet<String>,
    blank_report: Report,
}

impl Plan {
    pub fn new(proof: &Proof) -> Result<Self, String> {
        let own = proof.project.stage(&proof.scene).map_err(|problem| problem.to_string())?.scene;
        let rules = [&own.rules[..], &proof.suggested.rules].concat();
        let surprises = [&own.surprises[..], &proof.suggested.surprises].concat();
        let project = &proof.project;
        let whole = PreparedScene::new(project, &proof.scene).map_err(|error| error.to_string())?;
        let run = Run {
            start: proof.start.clone(),
            ..Run::new(project.clone(), &proof.scene, proof.seed)
        };
        let play =
            Playthrough::start(&whole, run.clone(), None).map_err(|error| error.to_string())?;
        let maker = SiteMaker { project, meta_of: &|script| play.simulation.library.meta(script) };
        let units_for = |focus| {
            let focus = if proof.reductions.skips_chatter { focus } else { Focus::Everything };
            Arc::new(Units::new(whole.stage.clone(), &maker, &rules, focus))
        };
        let units = units_for(Focus::Effects);
        let has_yarn = units.all.iter().any(|unit| unit.beginning.is_some());
        let line_units = if has_yarn { units_for(Focus::Lines) } else { units.clone() };
        let mut searches = share_out(goals_of(&units, &maker, &rules));
        let searched = BTreeSet::from_iter(
            searches.iter().flatten().flat_map(|goal| goal.units.iter().copied()),
        );
        let idle = (0..units.all.len())
            .filter(|unit| !searched.contains(unit) && proof.reductions.leaves_trees_out);
        let idle = Vec::from_iter(idle.map(|unit| &units.all[unit]));
        searches.extend(share_out(goals_of_lines(&line_units)));
        let nodes = NodeReport::of_all(project, &play.cards().map_err(|error| error.to_string())?);
        let idle_trees = idle.iter().flat_map(|unit| unit.trees.iter().cloned()).collect();
        let blank_report = Report {
            scene: proof.scene.clone(),
            files: run.fingerprint(),
            seed: proof.seed,
            parts: vec![proof.part[0]],
            of_parts: proof.part[1],
            rules: rules.iter().map(Rule::words).collect(),
            surprises: surprises.iter().map(Surprise::words).collect(),
            idle_trees: idle.iter().filter(|unit| unit.beginning.is_none()).count() as u64,
            is_whole: true,
            ..Report::default()
        };
        Ok(Self {
            player_name: units.player.map(|player| units.agent(player).names().remove(0)),
            last_tick: proof.ticks.unwrap_or(u64::MAX),
            reductions: proof.reductions,
            whole,
            run,
            rules,
            surprises,
            units,
            line_units,
            searches,
            nodes,
            idle_trees,
            blank_report,
        })
    }

    pub fn blank_report(&self) -> Report {
        self.blank_report.clone()
    }

    pub fn is_suggested(&self, surprise: usize) -> bool {
        surprise >= self.units.stage.scene.surprises.len()
    }

    /// The words on a node's card.
    pub fn card<'a>(&'a self, tree: &str, id: &'a str) -> &'a str {
        self.nodes
            .iter()
            .find(|node| node.tree == tree && node.id == id)
            .map_or(id, |node| &node.label)
    }

    /// The nodes of these trees that have not run, unless an agent who is in no search may run them.
    pub fn unreached(
        &self,
        trees: &BTreeSet<String>,
        reached: &HashMap<NodeKey, bool>,
    ) -> Vec<Unreached> {
        let is_missed = |node: &&NodeReport| {
            !self.idle_trees.contains(&node.tree)
                && trees.contains(&node.tree)
                && !reached.contains_key(&(node.tree.clone(), node.id.clone()))
        };
        let unreached = |node: &NodeReport| {
            let own = self.whole.project.tree(&node.tree).and_then(|tree| tree.node(&node.id));
            let lines = own
                .and_then(|own| own.params.get("lines")?.as_plain())
                .map(lines_in)
                .unwrap_or_default();
            Unreached {
                tree: node.tree.clone(),
                id: node.id.clone(),
                label: node.label.clone(),
                parent: node.parent.clone(),
                lines,
            }
        };
        self.nodes.iter().filter(is_missed).map(unreached).collect()
    }

    /// The trees that are in no search are run for one day as the seed has it, with the player idle, to see their errors.
    pub fn errors_of_idle_trees(&self, goes_on: impl Fn() -> bool) -> Vec<Finding> {
        let clock = self.units.stage.clock;
        let last = clock.ticks_in(clock.day_seconds).min(self.last_tick);
        let mut faults = Vec::<(Fault, u64)>::new();
        let play = (self.blank_report.idle_trees > 0)
            .then(|| Playthrough::start(&self.whole, self.run.clone(), None).ok());
        let Some(mut play) = play.flatten() else { return Vec::new() };
        play.judge.remit.ignored = (0..self.rules.len()).collect();
        while play.clock().tick < last && goes_on() {
            let fatal = play.step().err();
            let tick = play.clock().tick;
            for record in play.take_records() {
                let Happening::Error(error) = record.what else { continue };
                let node = error.node.as_ref().map(|node| (node.tree.clone(), node.id.clone()));
                let fault = Fault {
                    place: place_of(&error),
                    words: error.to_string(),
                    agent: record.agent.as_deref().map(str::to_owned),
                    node,
                };
                if faults.iter().all(|(known, _)| known.place != fault.place) {
                    faults.push((fault, tick));
                }
            }
            if let Some(fatal) = fatal {
                faults.push((
                    Fault {
                        place: "the run".to_owned(),
                        words: format!("the run was ended: {fatal}"),
                        ..Fault::default()
                    },
                    tick,
                ));
                break;
            }
            play.simulation.sleep(last);
        }
        let finding =
            |(fault, ticks)| story::finding(&Run { ticks, ..self.run.clone() }, fault, Vec::new());
        faults.into_iter().filter_map(finding).collect()
    }
}

fn lines_in(data: &crate::tree::Json) -> Vec<String> {
    let lines = data.as_array().map_or(std::slice::from_ref(data), Vec::as_slice);
    lines
        .iter()
        .filter_map(|line| Some(line.get("text").unwrap_or(line).as_str()?.to_owned()))
        .collect()
}

fn share_out(goals: Vec<Goal>) -> Vec<Vec<Goal>> {
    let mut largest = Vec::<BTreeSet<usize>>::new();
    for goal in &goals {
        let is_inside = |other: &Goal| {
            goal.units.len() < other.units.len() && goal.units.is_subset(&other.units)
        };
        if !largest.contains(&goal.units) && !goals.iter().any(is_inside) {
            largest.push(goal.units.clone());
        }
    }
    let mut searches = vec![Vec::new(); largest.len()];
    for goal in goals {
        if let Some(place) = largest.iter().position(|units| goal.units.is_subset(units)) {
            searches[place].push(goal);
        }
    }
    searches
}

/// One search for each set of units that some of these goals need.
pub fn split(goals: &[Goal]) -> Vec<Vec<Goal>> {
    let mut searches = Vec::<Vec<Goal>>::new();
    for goal in goals {
        match searches.iter_mut().find(|search| search[0].units == goal.units) {
            Some(search) => search.push(goal.clone()),
            None => searches.push(vec![goal.clone()]),
        }
    }
    searches
}
