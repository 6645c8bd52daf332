//! Tests a scene's rules at the end of each tick.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use mlua::{Table, Value};

use super::{Happening, Simulation};
use crate::Status;
use crate::nav::{BodyId, kind_of};
use crate::runtime::tooling::{Handle, LuaFault};
use crate::scene::{Demand, Rule};
use crate::trace::What;

/// Only an expression with one of these words can write to a table.
const WRITING_WORDS: [&str; 5] = ["function", "rawset", "table", "metatable", "require"];
/// Fields of the blackboards that are kept safe from such a rule.
const MOST_FIELDS: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Open,
    Met,
    Broken,
    /// Its deadline has passed, and it has not held since either.
    Overdue,
}

/// One rule, for one agent or for the scene.
struct Case {
    rule: usize,
    agent: Option<BodyId>,
    /// The last tick in which it may come to hold.
    deadline: Option<u64>,
    standing: Standing,
}

/// A `succeeds` rule whose tree has succeeded. It is noted with the agent, and once more with none.
type Success = (usize, Option<BodyId>);

#[derive(Default)]
pub(super) struct Judge {
    /// For each rule that has Lua: that, and whether it could write.
    tests: Vec<Option<(Result<Handle, LuaFault>, bool)>>,
    cases: Vec<Case>,
    /// How many agents have been given their cases.
    agents: usize,
    successes: Rc<RefCell<HashSet<Success>>>,
}

type Contents = Vec<(Table, Vec<(Value, Value)>)>;

/// What these tables hold, and the tables in them.
fn contents(mut waiting: Vec<Table>) -> Contents {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut room = MOST_FIELDS;
    while let Some(table) = waiting.pop() {
        let fields = Vec::from_iter(table.pairs::<Value, Value>().flatten().take(room + 1));
        if seen.insert(table.to_pointer()) && fields.len() <= room {
            room -= fields.len();
            waiting.extend(fields.iter().filter_map(|(_, value)| value.as_table().cloned()));
            found.push((table, fields));
        }
    }
    found
}

/// Puts back what has changed. True if nothing had.
fn restore(before: Contents) -> mlua::Result<bool> {
    let mut was_untouched = true;
    for (table, fields) in before {
        let is_same = |(key, old): &(Value, Value)| {
            table
                .raw_get::<Value>(key)
                .is_ok_and(|new| new == *old || old.as_number().is_some_and(f64::is_nan))
        };
        if table.pairs::<Value, Value>().count() != fields.len() || !fields.iter().all(is_same) {
            was_untouched = false;
            table.clear()?;
            for (key, value) in fields {
                table.raw_set(key, value)?;
            }
        }
    }
    Ok(was_untouched)
}

impl Simulation {
    pub(super) fn start_judging(&mut self) {
        let rules = &self.stage.scene.rules;
        let compile = |lua: &str| {
            (
                self.state.tooling.compile("/rule", lua),
                WRITING_WORDS.iter().any(|word| lua.contains(word)),
            )
        };
        self.judge.tests = rules.iter().map(|rule| rule.lua().map(compile)).collect();
        self.judge.cases = self.cases_for(None);
        let roots = Vec::from_iter(rules.iter().enumerate().filter_map(|(index, rule)| {
            let tree = rule.succeeds.clone()?;
            Some((index, self.project.tree(&tree)?.root.as_ref()?.id.clone(), tree))
        }));
        let state = self.state.clone();
        let successes = self.judge.successes.clone();
        if !roots.is_empty() {
            self.library.on_event(move |event| {
                if let What::Exit { status: Status::Success }
                | What::Pass { status: Status::Success } = event.what
                {
                    for (rule, ..) in roots
                        .iter()
                        .filter(|(_, id, tree)| (id, tree) == (&event.node.id, &event.node.tree))
                    {
                        successes
                            .borrow_mut()
                            .extend([(*rule, state.current.get()), (*rule, None)]);
                    }
                }
            });
        }
    }

    /// An agent that is spawned later has its whole time from then.
    fn cases_for(&self, agent: Option<BodyId>) -> Vec<Case> {
        let clock = self.clock();
        let name = agent.map(|id| self.world()[id].name.clone()).unwrap_or_default();
        let rules = self
            .stage
            .scene
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| [&*name, kind_of(&name)].contains(&&*rule.agent));
        let deadline =
            |rule: &Rule| clock.tick + clock.ticks_in(rule.within.unwrap_or(clock.day_seconds));
        rules
            .map(|(index, rule)| Case {
                rule: index,
                agent,
                deadline: rule.has_deadline().then(|| deadline(rule)),
                standing: Standing::Open,
            })
            .collect()
    }

    pub(super) fn admit_newcomers(&mut self) {
        for id in std::mem::replace(&mut self.judge.agents, self.brains.len())..self.brains.len() {
            let cases = self.cases_for(Some(BodyId(id as u32)));
            self.judge.cases.extend(cases);
        }
    }

    fn evaluate(
        &self,
        (compiled, may_write): &(Result<Handle, LuaFault>, bool),
        agent: Option<BodyId>,
    ) -> Result<bool, LuaFault> {
        let state = &self.state;
        let context = agent
            .map_or_else(|| [Value::Nil, state.world_object(), Value::Nil], |id| state.context(id));
        let before = may_write.then(|| {
            contents(
                context[2].as_table().into_iter().chain([self.library.shared()]).cloned().collect(),
            )
        });
        let compiled = compiled.as_ref().map_err(LuaFault::clone)?;
        state.is_judging.set(true);
        let value = state.tooling.evaluate("a rule", compiled, context, Value::Nil);
        state.is_judging.set(false);
        if !before.map_or(Ok(true), restore)? {
            return Err(LuaFault::new("it writes to a blackboard, and a rule may only look"));
        }
        Ok(!matches!(value?, Value::Nil | Value::Boolean(false)))
    }

    fn times_told(&self, message: &str, agent: Option<BodyId>) -> u32 {
        let counts = &self.world().server.counted[message];
        agent.map_or_else(|| counts.values().sum(), |id| counts.get(&id).copied().unwrap_or(0))
    }

    fn holds(&self, case: &Case) -> Result<bool, LuaFault> {
        match (&self.judge.tests[case.rule], self.stage.scene.rules[case.rule].demand()) {
            (Some(test), _) => self.evaluate(test, case.agent),
            (_, Some(Demand::Notifies(message, most))) => {
                Ok(self.times_told(message, case.agent) <= most)
            }
            _ => Ok(self.judge.successes.borrow().contains(&(case.rule, case.agent))),
        }
    }

    /// How things stand with a rule that has just broken.
    fn grounds(&self, case: &Case) -> String {
        let rule = &self.stage.scene.rules[case.rule];
        let mut grounds = Vec::from_iter(rule.notifies.iter().map(|message| {
            format!("{message} was told {}×", self.times_told(message, case.agent))
        }));
        let Some(id) = case.agent else { return grounds.join("; ") };
        let bb = self.blackboard(id);
        let name = self.world()[id].name.clone();
        let keys = rule
            .lua()
            .into_iter()
            .flat_map(|lua| crate::analysis::facts(lua).bb_reads)
            .map(|(key, _)| key);
        grounds.extend(
            std::collections::BTreeSet::from_iter(keys)
                .iter()
                .map(|key| format!("{key} is {}", crate::project::words::data_words(&bb[key]))),
        );
        let items = self.world().agents[id.index()].belongings.items.clone();
        let named = items.iter().filter(|(item, _)| {
            rule.lua().is_some_and(|lua| lua.contains("carries") && lua.contains(*item))
        });
        grounds.extend(named.map(|(item, count)| format!("{name} carries {count} × {item}")));
        let brains = self.brains[id.index()]
            .iter()
            .filter(|brain| rule.succeeds.as_ref().is_none_or(|tree| tree == brain.tree()));
        for brain in brains.filter(|_| rule.has_deadline()) {
            let waits = Vec::from_iter(
                brain.waits().iter().map(|wait| format!("“{}”", self.card(&wait.node))),
            );
            grounds.push(match brain.status() {
                _ if !waits.is_empty() => format!("{name} is still in {}", waits.join(" and ")),
                Status::Skipped => format!("{} is still waiting to begin", brain.tree()),
                _ if !brain.has_ended() => format!("{} goes round and round", brain.tree()),
                status => format!("{} has ended: {status}", brain.tree()),
            });
        }
        grounds.extend((!self.world()[id].present).then(|| format!("{name} is gone")));
        grounds.join("; ")
    }

    /// Each rule breaks at most once for each agent.
    pub(super) fn judge_tick(&mut self) {
        if self.stage.scene.rules.is_empty() {
            return;
        }
        self.admit_newcomers();
        let tick = self.clock().tick;
        for index in 0..self.judge.cases.len() {
            let case = &self.judge.cases[index];
            let held = self.holds(case);
            let standing = match (&held, case.deadline) {
                (Ok(true), Some(_)) => Standing::Met,
                _ if case.standing == Standing::Overdue => continue,
                (Ok(false), Some(deadline)) if tick >= deadline => Standing::Overdue,
                (Ok(true), None) | (Ok(false), Some(_)) => continue,
                _ => Standing::Broken,
            };
            if standing != Standing::Met {
                let grounds = held.err().map_or_else(
                    || self.grounds(case),
                    |fault| format!("it has an error: {}", fault.message),
                );
                let rule = self.stage.scene.rules[case.rule].words();
                let colon = if grounds.is_empty() { "" } else { ": " };
                let words = format!("the rule “{rule}” is broken{colon}{grounds}");
                self.state.record(
                    case.agent,
                    Happening::Broken {
                        rule: case.rule,
                        is_late: standing == Standing::Overdue,
                        words,
                    },
                );
            }
            self.judge.cases[index].standing = standing;
        }
        // What must always hold of an agent is not asked any more once it has left.
        let world = self.state.world.borrow();
        self.judge.cases.retain(|case| {
            matches!(case.standing, Standing::Open | Standing::Overdue)
                && (case.deadline.is_some() || case.agent.is_none_or(|id| world[id].present))
        });
    }

    /// Whether some rule has yet to hold, and still has time to.
    pub fn has_open_deadline(&self) -> bool {
        self.judge
            .cases
            .iter()
            .any(|case| case.standing == Standing::Open && case.deadline.is_some())
    }

    /// Whether the rule has missed its deadline, and has not held since either.
    pub fn is_overdue(&self, rule: usize) -> bool {
        self.judge.cases.iter().any(|case| case.rule == rule && case.standing == Standing::Overdue)
    }
}
