//! One search: some goals, and the slice of the scene that can matter to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use petgraph::graph::{EdgeIndex, NodeIndex};

use super::dead_ends::DeadEnds;
use super::game::Game;
use super::goal::{Aim, Goal};
use super::graph::{gaining_rounds, shortest_story, stalling};
use super::moves::{Act, Move, Repertoire};
use super::notes::Fault;
use super::plan::Plan;
use super::report::{Finding, Outcome, Report, Verdict};
use super::search::{Limits, Model, Search};
use super::slice::Slice;
use super::story::{self, Claim, Shown};
use crate::explore::PreparedScene;
use crate::project::outline_name;
use crate::words::rounded;

/// A search that can no longer end in a proof goes on for so many more situations, to look for faults.
const MORE_WITHOUT_PROOF: usize = 2000;
/// The situations that are searched for lines which have not been heard.
const MOST_FOR_LINES: usize = 3000;
/// The rounds of moves that are played out, for one goal, in search of one that really gains.
const MOST_ROUNDS: usize = 50;

pub struct Inquiry {
    pub plan: Arc<Plan>,
    pub goals: Vec<Goal>,
    /// It only finds out which lines of Yarn can be heard.
    is_for_lines: bool,
    pub slice: Slice,
    pub repertoire: Repertoire,
    /// The indexes of the plan's surprises that can make a difference.
    pub surprises: Vec<usize>,
    /// The scene with only the slice's trees.
    pub prepared: Arc<PreparedScene>,
    /// No rule looks at the clock, so ticks in which everybody waits need not be run.
    pub may_sleep: bool,
    /// Nothing looks at the time but to compare it with a number that is known.
    pub may_pass_lulls: bool,
}

/// It is told how many situations have been seen, and says whether to go on.
pub type Listener<'a> = &'a dyn Fn(usize) -> bool;

/// A search as it goes, and what has come of it.
pub struct Proceedings<'a> {
    pub inquiry: &'a Inquiry,
    pub game: Game<'a>,
    pub search: Search<Game<'a>>,
    pub listener: Listener<'a>,
    pub is_cancelled: bool,
    /// By the place of each fault, the moves that first showed it.
    faults: BTreeMap<String, Vec<Move>>,
    pub findings: Vec<Finding>,
    pub doubts: Vec<String>,
}

impl Inquiry {
    pub fn new(plan: &Arc<Plan>, goals: Vec<Goal>) -> Result<Self, String> {
        let mut units =
            BTreeSet::from_iter(goals.iter().flat_map(|goal| goal.units.iter().copied()));
        if !plan.reductions.leaves_trees_out {
            units.extend(0..plan.units.all.len());
        }
        let is_for_lines = goals.iter().any(|goal| goal.aim == Aim::HearsLines);
        let slice =
            Slice::new(if is_for_lines { &plan.line_units } else { &plan.units }, &units, &goals);
        let project = slice.cut_from(&plan.whole.project);
        let tests = || {
            goals.iter().filter_map(|goal| goal.test.as_ref()).flat_map(|test| test.sites.iter())
        };
        Ok(Self {
            plan: plan.clone(),
            is_for_lines,
            repertoire: Repertoire::of(&slice, &goals, plan.reductions),
            surprises: (0..plan.surprises.len())
                .filter(|index| slice.feels(&plan.surprises[*index]))
                .filter(|index| !(is_for_lines && plan.surprises[*index].save))
                .collect(),
            prepared: PreparedScene::new(&project, &plan.run.scene)
                .map_err(|error| error.to_string())?,
            may_sleep: tests().all(|site| site.clock.is_empty() && !site.uses("hour")),
            may_pass_lulls: plan.reductions.passes_lulls
                && slice.time.reckoned.is_none()
                && !slice
                    .sites()
                    .any(|site| site.has_services || (site.is_custom && site.reads_elapsed)),
            slice,
            goals,
        })
    }

    pub fn run(&self, mut limits: Limits, listener: Listener) -> Report {
        let mut game = Game::new(self, false);
        if self.is_for_lines {
            game.listen();
            limits.situations = limits.situations.min(MOST_FOR_LINES);
        }
        // The root stands for the time before the first tick, which is no situation.
        limits.situations = limits.situations.saturating_add(1);
        let search = Search::new(&mut game, Vec::new(), limits);
        let reckoned =
            self.slice.time.reckoned.map(|field| {
                format!("Lua reckons with world.{field}, and not every time was tried")
            });
        let mut proceedings = Proceedings {
            inquiry: self,
            game,
            search,
            listener,
            is_cancelled: false,
            faults: BTreeMap::new(),
            findings: Vec::new(),
            doubts: reckoned.into_iter().collect(),
        };
        proceedings.explore();
        if self.is_for_lines { proceedings.conclude_on_lines() } else { proceedings.conclude() }
    }
}

impl<'a> Proceedings<'a> {
    pub fn explore(&mut self) {
        let Self { inquiry, game, search, listener, is_cancelled, faults, doubts, .. } = self;
        let has_doubt = game.has_doubt.clone();
        has_doubt.set(has_doubt.get() || !doubts.is_empty());
        let notes = game.driver.notes.clone();
        search.run(game, |search, edge| {
            for place in search.graph[edge].effect.faults.clone() {
                faults.entry(place).or_insert_with(|| search.moves_so_far());
            }
            let count = search.graph.node_count();
            if has_doubt.get() || !faults.is_empty() {
                search.limits.situations = search.limits.situations.min(count + MORE_WITHOUT_PROOF);
            }
            let has_failed = |goal: &Goal| {
                goal.rule.is_some_and(|rule| faults.contains_key(&Fault::place_of_rule(rule)))
            };
            *is_cancelled = !listener(count - 1);
            !*is_cancelled
                && !notes.has_heard_all()
                && (faults.is_empty() || !inquiry.goals.iter().all(has_failed))
        });
    }

    /// What is left of such a search casts no doubt on any rule.
    fn conclude_on_lines(mut self) -> Report {
        for (place, moves) in std::mem::take(&mut self.faults) {
            self.tell_fault(&place, moves);
        }
        let unheard = self.game.driver.notes.hearing.take().unwrap_or_default().into_unheard();
        let is_whole =
            self.search.is_whole() && self.doubts.is_empty() && self.game.doubts.is_empty();
        let titles = self.inquiry.slice.talk.titles.iter();
        Report {
            situations: self.search.graph.node_count() as u64 - 1,
            bytes: self.search.bytes() as u64,
            searched: titles.map(|title| outline_name(title).name).collect(),
            has_open_lines: !is_whole && !unheard.is_empty(),
            unreached: if is_whole { unheard } else { Vec::new() },
            findings: self.findings,
            ..self.inquiry.plan.blank_report()
        }
    }

    fn conclude(mut self) -> Report {
        let inquiry = self.inquiry;
        let mut stages = Vec::new();
        for (index, goal) in inquiry.goals.iter().enumerate() {
            let has_failed =
                goal.rule.is_some_and(|rule| self.faults.contains_key(&Fault::place_of_rule(rule)));
            let is_repeated = goal.rule.is_none()
                && inquiry.goals[..index].iter().any(|earlier| earlier.aim == goal.aim);
            let mut dead_ends = DeadEnds::new(index);
            match &goal.aim {
                _ if self.is_cancelled || is_repeated || has_failed => {}
                Aim::Quest { .. } | Aim::CanBeMet | Aim::CanLeaveTalk => {
                    dead_ends.look_for(&mut self)
                }
                Aim::NoFarming { .. } => self.look_for_farming(index),
                Aim::IsMetInTime => self.look_for_delays(index),
                Aim::Holds | Aim::NoError | Aim::HearsLines => {}
            }
            stages.push(if matches!(goal.aim, Aim::Quest { .. }) {
                dead_ends.stages(&self)
            } else {
                Vec::new()
            });
        }
        let reached = self.game.driver.notes.take_nodes();
        for (place, moves) in std::mem::take(&mut self.faults) {
            self.tell_fault(&place, moves);
        }
        self.doubts.append(&mut self.game.doubts);
        if !self.search.is_whole() && self.findings.is_empty() && self.doubts.is_empty() {
            self.doubts.push(self.why_it_stopped().to_owned());
        }
        let is_whole = self.search.is_whole() && self.doubts.is_empty();
        let mut report = Report {
            situations: self.search.graph.node_count() as u64 - 1,
            bytes: self.search.bytes() as u64,
            is_whole,
            ..inquiry.plan.blank_report()
        };
        for (goal, stages) in inquiry.goals.iter().zip(stages) {
            let Some(rule) = goal.rule else { continue };
            let has_fault =
                self.findings.iter().any(|finding| finding.place == Fault::place_of_rule(rule));
            let outcome = if has_fault {
                Outcome::Fault
            } else if is_whole {
                Outcome::Proved
            } else {
                Outcome::NotProved
            };
            report.add_verdict(Verdict { rule, outcome, stages });
        }
        report.searched =
            inquiry.slice.members.iter().flat_map(|unit| unit.trees.iter().cloned()).collect();
        if is_whole {
            report.unreached = inquiry.plan.unreached(&report.searched, &reached);
        }
        Report { findings: self.findings, doubts: self.doubts.into_iter().collect(), ..report }
    }

    fn why_it_stopped(&self) -> &'static str {
        if self.is_cancelled {
            "it was cancelled"
        } else if self.search.bytes() >= self.search.limits.bytes {
            "the limit of memory was reached"
        } else if self.search.is_full() {
            "the limit of situations was reached"
        } else if self.inquiry.plan.last_tick == u64::MAX {
            "a limit was reached"
        } else {
            "the limit of time was reached"
        }
    }

    pub fn has_finding(&self, goal: &Goal) -> bool {
        self.findings
            .iter()
            .any(|finding| Some(&finding.place) == goal.rule.map(Fault::place_of_rule).as_ref())
    }

    /// The first of these stories that shows the claim, pared down.
    pub fn shortest(
        &self,
        stories: impl IntoIterator<Item = Vec<Move>>,
        claim: &Claim,
        keeps_deadlines: bool,
    ) -> Option<Shown> {
        let mut game = Game::new(self.inquiry, false);
        game.driver.keeps_deadlines = keeps_deadlines;
        let shown = stories.into_iter().find_map(|moves| story::read(&mut game, &moves, claim))?;
        Some(story::pared(&mut game, shown, claim))
    }

    /// The shortest story that the graph has for a situation, and one that has really led there.
    pub fn stories_to(&self, situation: NodeIndex) -> Vec<Vec<Move>> {
        let shortest =
            shortest_story(&self.search.graph, |at| at == situation).map(|(_, moves)| moves);
        shortest.into_iter().chain([self.search.played_way_to(situation)]).collect()
    }

    /// A story that has not come out the same in the whole scene is no finding, and leaves the matter in doubt.
    pub fn add_finding(&mut self, finding: Option<Finding>, what: &str) {
        match finding {
            Some(finding) => self.findings.push(finding),
            None => self.doubts.push(format!(
                "a story that seemed to show {what} did not play the same in the whole scene"
            )),
        }
    }

    fn tell_fault(&mut self, place: &str, first_moves: Vec<Move>) {
        let graph = &self.search.graph;
        let showing = |at| {
            graph.edges(at).find(|edge| edge.weight().effect.faults.iter().any(|own| own == place))
        };
        let shortest = shortest_story(graph, |at| showing(at).is_some()).and_then(|(at, moves)| {
            Some([moves, vec![showing(at)?.weight().played.clone()]].concat())
        });
        let claim = Claim::Fault(place.to_owned());
        let shown = self.shortest(shortest.into_iter().chain([first_moves]), &claim, false);
        let finding = shown.and_then(|shown| {
            story::tell(self.inquiry, &shown, &claim, false, |_, _| Fault::default())
        });
        self.add_finding(finding, &format!("a fault of {place}"));
    }

    fn look_for_farming(&mut self, index: usize) {
        let goal = &self.inquiry.goals[index];
        let Aim::NoFarming { agent, count } = &goal.aim else { return };
        let is_repeated = self.inquiry.goals[..index].iter().any(|earlier| earlier.aim == goal.aim);
        if is_repeated || self.has_finding(goal) {
            return;
        }
        let claim = Claim::Gain { agent: agent.clone(), count: count.clone() };
        let rounds = Vec::from_iter(
            gaining_rounds(&self.search.graph, |edge| edge.effect.gain(index)).take(MOST_ROUNDS),
        );
        if rounds.is_empty() {
            return;
        }
        let twice = |(at, round): &(NodeIndex, Vec<Move>)| {
            Vec::from_iter(
                self.stories_to(*at).into_iter().map(|moves| [&moves[..], round, round].concat()),
            )
        };
        let shown = self.shortest(rounds.iter().flat_map(twice), &claim, false);
        let ending = |_: &Game, shown: &Shown| Fault {
            place: goal.rule.map(Fault::place_of_rule).unwrap_or_default(),
            words: format!(
                "now all is as it was before, but {agent} has {} more {}, and can do so again and again",
                rounded(shown.gain),
                count.name()
            ),
            agent: Some(agent.clone()),
            node: None,
        };
        let finding =
            shown.and_then(|shown| story::tell(self.inquiry, &shown, &claim, false, ending));
        self.add_finding(finding, &format!("that {} can be farmed", count.name()));
    }

    /// No key holds the time, so the plays that put the rule off longest are each played to its deadline.
    fn look_for_delays(&mut self, index: usize) {
        let Some(rule) = self.inquiry.goals[index].rule else { return };
        let graph = &self.search.graph;
        let plan = &self.inquiry.plan;
        let ticks = |edge: EdgeIndex| {
            let played = &graph[edge].played;
            let is_endless =
                matches!(played.act, Act::Surprise(surprise) if plan.surprises[surprise].again);
            let (_, to) = graph.edge_endpoints(edge)?;
            (!is_endless && !graph[to].mark[index].is_met).then_some(played.ticks.into())
        };
        let stalling = stalling(graph, ticks);
        let place = Fault::place_of_rule(rule);
        let mut game = Game::new(self.inquiry, false);
        game.driver.keeps_deadlines = true;
        let mut stall = |moves: Vec<Move>| {
            let mut played = Vec::new();
            let mut given = moves.into_iter();
            game.replay(&[]);
            loop {
                let key = game.driver.view.key();
                let next =
                    given.next().or_else(|| Some(graph[*stalling.moves.get(&key)?].played.clone()));
                let next = next.unwrap_or_else(|| {
                    if played.is_empty() { Act::Begin } else { Act::Wait }.into()
                });
                played.push(game.play(&next.afresh()).played);
                let is_unmet = game
                    .driver
                    .play
                    .as_ref()
                    .is_some_and(|play| play.judge.unmet().any(|(own, ..)| own == rule));
                if game.faults.iter().any(|fault| fault.place == place) {
                    return Some(played);
                } else if !is_unmet || game.driver.is_over {
                    return None;
                }
            }
        };
        let to_rounds = stalling
            .rounds
            .iter()
            .filter_map(|at| Some(shortest_story(graph, |own| own == *at)?.1));
        let Some(moves) = [Vec::new()]
            .into_iter()
            .chain(to_rounds)
            .take_while(|_| (self.listener)(graph.node_count() - 1))
            .find_map(&mut stall)
        else {
            return self.require_some_way(index);
        };
        let claim = Claim::Fault(place.clone());
        let shown = self.shortest([moves], &claim, true);
        let finding = shown.and_then(|shown| {
            story::tell(self.inquiry, &shown, &claim, true, |_, _| Fault::default())
        });
        self.add_finding(finding, &format!("a fault of {place}"));
    }

    /// A search that was cut short must at least have seen the goal met.
    pub fn require_some_way(&mut self, index: usize) {
        let goal = &self.inquiry.goals[index];
        let Some(rule) = goal.rule else { return };
        if DeadEnds::new(index).is_ever_met(&self.search)
            || !(self.listener)(self.search.graph.node_count() - 1)
        {
            return;
        }
        let words = format!(
            "no way was found to meet the rule “{}” before {}",
            self.inquiry.plan.rules[rule].words(),
            self.why_it_stopped()
        );
        let agent =
            Some(self.inquiry.plan.rules[rule].agent.clone()).filter(|agent| !agent.is_empty());
        let fault = Fault { place: Fault::place_of_rule(rule), words, agent, node: None };
        let run = crate::explore::Run { ticks: 1, ..self.inquiry.plan.run.clone() };
        self.add_finding(story::finding(&run, fault, Vec::new()), "no way");
    }
}
