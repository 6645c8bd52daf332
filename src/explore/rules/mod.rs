//! Tests a scene's rules at the end of each tick.

mod test;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::run::Captioner;
use crate::analysis::LuaText;
use crate::nav::{BodyId, kind_of};
use crate::project::Project;
use crate::runtime::tooling::LuaFault;
use crate::scene::{Demand, Rule, Scene};
use crate::sim::{Happening, Record, Simulation, Watcher};
use crate::trace::What;
use crate::words::data_words;
use crate::{NodeInfo, Status};
pub(super) use test::RuleTest;

/// One rule, for one agent or for the scene.
struct Case {
    rule: usize,
    agent: Option<BodyId>,
    /// The last tick in which it may come to hold.
    deadline: Option<u64>,
    /// It has been met, or has broken.
    is_settled: bool,
}

/// The index of a rule, and an agent. Whatever is noted for an agent is noted for no agent too.
type RuleAndAgent = (usize, Option<BodyId>);

/// What has happened so far of that which rules ask about.
struct Evidence {
    scene: Arc<Scene>,
    /// The rules whose trees have succeeded.
    successes: RefCell<HashSet<RuleAndAgent>>,
    /// How often the server has been told each rule's message.
    times_told: RefCell<HashMap<RuleAndAgent, u32>>,
}

impl Watcher for Evidence {
    fn on_record(&self, agent: Option<BodyId>, record: &mut Record) {
        let Happening::Notify { message, .. } = &record.what else { return };
        for (index, rule) in self.scene.rules.iter().enumerate() {
            if rule.notifies.as_ref() == Some(message) {
                for whom in BTreeSet::from([agent, None]) {
                    *self.times_told.borrow_mut().entry((index, whom)).or_default() += 1;
                }
            }
        }
    }
}

pub struct Judge {
    /// For each rule, its Lua if it has any.
    tests: Vec<Option<RuleTest>>,
    cases: Vec<Case>,
    /// How many agents have been given their cases.
    agents: usize,
    evidence: Rc<Evidence>,
    pub remit: Remit,
}

/// What a judge leaves alone. A proof changes this as it goes.
#[derive(Default)]
pub struct Remit {
    /// By their indexes.
    pub ignored: BTreeSet<usize>,
    pub waives_deadlines: bool,
    /// Rules with no deadline are not tested, since these ticks have been judged before.
    pub is_repeating: bool,
}

impl Judge {
    /// It watches the simulation from now on.
    pub(super) fn attach(simulation: &Simulation, project: &Project) -> Self {
        let scene = simulation.stage.scene.clone();
        let tests =
            scene.rules.iter().map(|rule| Some(RuleTest::new(simulation, rule.lua()?))).collect();
        let evidence = Rc::new(Evidence {
            scene,
            successes: RefCell::default(),
            times_told: RefCell::default(),
        });
        let mut judge =
            Self { tests, cases: Vec::new(), agents: 0, evidence, remit: Remit::default() };
        judge.add_cases(simulation, None);
        judge.listen_for_successes(simulation, project);
        if judge.has_rules() {
            simulation.add_watcher(judge.evidence.clone());
        }
        judge
    }

    fn rules(&self) -> &[Rule] {
        &self.evidence.scene.rules
    }

    pub fn has_rules(&self) -> bool {
        self.rules().iter().any(Rule::is_judged_in_runs)
    }

    fn listen_for_successes(&self, simulation: &Simulation, project: &Project) {
        let root_of = |(index, rule): (usize, &Rule)| {
            let tree = rule.succeeds.clone()?;
            Some((index, project.tree(&tree)?.root.as_ref()?.id.clone(), tree))
        };
        let roots = Vec::from_iter(self.rules().iter().enumerate().filter_map(root_of));
        if roots.is_empty() {
            return;
        }
        let env = simulation.state.env.clone();
        let evidence = self.evidence.clone();
        simulation.library.on_event(move |event| {
            let (What::Exit { status: Status::Success } | What::Pass { status: Status::Success }) =
                event.what
            else {
                return;
            };
            for (rule, id, tree) in &roots {
                if *id == event.node.id && *tree == event.node.tree {
                    evidence
                        .successes
                        .borrow_mut()
                        .extend([(*rule, env.current.get()), (*rule, None)]);
                }
            }
        });
    }

    /// An agent that is spawned later has its whole time from then.
    fn add_cases(&mut self, simulation: &Simulation, agent: Option<BodyId>) {
        let clock = simulation.clock();
        let name = agent.map(|id| simulation.world()[id].name.clone()).unwrap_or_default();
        for (index, rule) in self.evidence.scene.rules.iter().enumerate() {
            if rule.is_judged_in_runs() && (rule.agent == *name || rule.agent == kind_of(&name)) {
                let ticks = clock.ticks_in(rule.within.unwrap_or(clock.day_seconds));
                let deadline = rule.has_deadline().then_some(clock.tick + ticks);
                self.cases.push(Case { rule: index, agent, deadline, is_settled: false });
            }
        }
    }

    pub(super) fn admit_newcomers(&mut self, simulation: &Simulation) {
        while self.has_rules() && self.agents < simulation.state.agents.len() {
            self.add_cases(simulation, Some(BodyId(self.agents as u32)));
            self.agents += 1;
        }
    }

    fn times_told(&self, case: &Case) -> u32 {
        self.evidence.times_told.borrow().get(&(case.rule, case.agent)).copied().unwrap_or(0)
    }

    fn holds(&self, simulation: &Simulation, case: &Case) -> Result<bool, LuaFault> {
        if let Some(test) = &self.tests[case.rule] {
            return test.holds(simulation, case.agent);
        }
        match self.rules()[case.rule].demand() {
            Some(Demand::Notifies(_, most)) => Ok(self.times_told(case) <= most),
            _ => Ok(self.evidence.successes.borrow().contains(&(case.rule, case.agent))),
        }
    }

    /// How things stand with a rule that has just broken.
    fn grounds(
        &self,
        simulation: &Simulation,
        captioner: Option<&Captioner>,
        case: &Case,
    ) -> Vec<String> {
        let rule = &self.rules()[case.rule];
        let mut grounds = Vec::new();
        if let Some(message) = &rule.notifies {
            grounds.push(format!("{message} was told {}×", self.times_told(case)));
        }
        let Some(id) = case.agent else { return grounds };
        let name = simulation.world()[id].name.clone();
        if let Some(lua) = rule.lua() {
            grounds.extend(values_read(simulation, id, lua));
        }
        let card = |node: &NodeInfo| {
            captioner.map_or_else(|| node.label.clone(), |captioner| captioner.card(node))
        };
        for brain in simulation.brains(id) {
            let tree = brain.tree();
            if !rule.has_deadline() || rule.succeeds.as_ref().is_some_and(|meant| meant != tree) {
                continue;
            }
            let waits =
                Vec::from_iter(brain.waits().iter().map(|wait| format!("“{}”", card(&wait.node))));
            grounds.push(match brain.status() {
                _ if !waits.is_empty() => format!("{name} is still in {}", waits.join(" and ")),
                Status::Skipped => format!("{tree} is still waiting to begin"),
                _ if !brain.has_ended() => format!("{tree} goes round and round"),
                status => format!("{tree} has ended: {status}"),
            });
        }
        if !simulation.world()[id].present {
            grounds.push(format!("{name} is gone"));
        }
        grounds
    }

    /// Records each rule that breaks, at most once for each agent.
    pub(super) fn end_tick(&mut self, simulation: &Simulation, captioner: Option<&Captioner>) {
        self.admit_newcomers(simulation);
        let tick = simulation.clock().tick;
        for index in 0..self.cases.len() {
            let case = &self.cases[index];
            let is_skipped = self.remit.is_repeating && case.deadline.is_none();
            if is_skipped || self.remit.ignored.contains(&case.rule) {
                continue;
            }
            let held = self.holds(simulation, case);
            let is_broken = match (&held, case.deadline) {
                (Ok(true), Some(_)) => false,
                (Ok(false), Some(deadline)) if tick < deadline || self.remit.waives_deadlines => {
                    continue;
                }
                (Ok(true), None) => continue,
                _ => true,
            };
            if is_broken {
                let grounds = match held {
                    Ok(_) => self.grounds(simulation, captioner, case).join("; "),
                    Err(fault) => format!("it has an error: {}", fault.message),
                };
                let colon = if grounds.is_empty() { "" } else { ": " };
                let words = format!(
                    "the rule “{}” is broken{colon}{grounds}",
                    self.rules()[case.rule].words()
                );
                simulation.record(case.agent, Happening::Broken { rule: case.rule, words });
            }
            self.cases[index].is_settled = true;
        }
        // What must always hold of an agent is not asked any more once it has left.
        let world = simulation.world();
        self.cases.retain(|case| {
            !case.is_settled
                && (case.deadline.is_some() || case.agent.is_none_or(|id| world[id].present))
        });
    }

    /// Whether some rule has yet to hold, and still has time to.
    pub fn has_open_deadline(&self) -> bool {
        self.cases.iter().any(|case| case.deadline.is_some())
    }

    /// For each rule with a deadline that has yet to hold for some agent: its index, the agent and the deadline.
    pub fn unmet(&self) -> impl Iterator<Item = (usize, Option<BodyId>, u64)> {
        let heeded = self.cases.iter().filter(|case| !self.remit.ignored.contains(&case.rule));
        heeded.filter_map(|case| Some((case.rule, case.agent, case.deadline?)))
    }

    /// For each rule about a message, and each agent: how often he has sent it, counting no further than the rule does.
    pub fn tallies(&self) -> Vec<(usize, Option<BodyId>, u32)> {
        let mut tallies = Vec::new();
        for (&(rule, agent), times) in self.evidence.times_told.borrow().iter() {
            if !self.remit.ignored.contains(&rule) {
                tallies.push((rule, agent, self.rules()[rule].at_most.unwrap_or(1).min(*times)));
            }
        }
        tallies
    }
}

/// The agent's keys and items that a rule's test asks about, each with its value.
fn values_read(simulation: &Simulation, id: BodyId, lua: &str) -> Vec<String> {
    let bb = simulation.blackboard(id);
    let facts = LuaText::Expression(lua).facts();
    let keys = BTreeSet::from_iter(facts.bb.names_read());
    let mut values =
        Vec::from_iter(keys.iter().map(|key| format!("{key} is {}", data_words(&bb[*key]))));
    let world = simulation.world();
    for (item, count) in &world.agents[id.index()].belongings.items {
        if facts.named("items").any(|named| named == item) {
            values.push(format!("{} carries {count} × {item}", world[id].name));
        }
    }
    values
}
