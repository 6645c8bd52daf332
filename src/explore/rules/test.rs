//! A rule's Lua, which is run so that it cannot change the game.

use std::cell::RefCell;
use std::collections::HashSet;

use mlua::{Table, Value};
use rustc_hash::FxHashMap;

use crate::analysis::LuaText;
use crate::nav::BodyId;
use crate::runtime::tooling::{Handle, LuaFault, Memo, Purity};
use crate::sim::Simulation;

/// Fields of the blackboards that are kept safe from a test that may write.
const MOST_FIELDS: usize = 2000;

pub struct RuleTest {
    compiled: Result<Handle, LuaFault>,
    may_write: bool,
    purity: Option<Purity>,
    /// For each agent that it has been asked about.
    memos: RefCell<FxHashMap<Option<BodyId>, Memo>>,
}

impl RuleTest {
    pub fn new(simulation: &Simulation, lua: &str) -> Self {
        Self {
            compiled: simulation.state.env.tooling.compile("/rule", lua),
            may_write: LuaText::Expression(lua).facts().may_write_tables,
            purity: simulation.state.env.tooling.purity(lua),
            memos: RefCell::default(),
        }
    }

    pub fn holds(&self, simulation: &Simulation, agent: Option<BodyId>) -> Result<bool, LuaFault> {
        let work_out =
            || Ok(!matches!(self.value(simulation, agent)?, Value::Nil | Value::Boolean(false)));
        let Some(purity) = &self.purity else { return work_out() };
        let env = &simulation.state.env;
        let mut memos = self.memos.borrow_mut();
        let memo = memos.entry(agent).or_default();
        let actors = env.actors.borrow();
        let is_pure =
            env.tooling.refresh(memo, purity, agent.map(|id| &actors[id.index()].held_bb));
        drop(actors);
        if !is_pure {
            return work_out();
        }
        if memo.answer.is_none() {
            memo.answer = Some(work_out()?.into());
        }
        Ok(memo.answer == Some(1.0))
    }

    pub fn value(&self, simulation: &Simulation, agent: Option<BodyId>) -> Result<Value, LuaFault> {
        let env = &simulation.state.env;
        let compiled = self.compiled.as_ref().map_err(LuaFault::clone)?;
        let mut before = Contents::new();
        if self.may_write {
            let mut boards = Vec::from_iter(agent.map(|id| env.blackboard(id)));
            boards.push(simulation.library.shared().clone());
            before = contents(boards);
        }
        env.is_read_only.set(true);
        let value = env.tooling.evaluate("a rule", compiled, env.context(agent), Value::Nil);
        env.is_read_only.set(false);
        if !restore(before)? {
            return Err(LuaFault::new("it writes to a blackboard, and a rule may only look"));
        }
        value
    }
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
