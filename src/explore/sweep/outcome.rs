//! How one run came out.

use mlua::Value;
use serde::{Deserialize, Serialize};

use super::{Finding, Tuning};
use crate::explore::Playthrough;
use crate::explore::rules::RuleTest;
use crate::runtime::tooling::LuaFault;
use crate::tree::Json;
use crate::tree::json::{is_default, number};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its place among the tuning's combinations.
    pub combination: usize,
    pub seed: u64,
    pub ticks: u64,
    /// Its time was up before `until` came true.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timed_out: bool,
    /// For each measure: a number, true or false, or null if it had an error.
    pub values: Vec<Json>,
}

impl Outcome {
    pub(super) fn key(&self) -> (usize, u64) {
        (self.combination, self.seed)
    }
}

/// A tuning's Lua, compiled for one run.
pub struct Gauges<'a> {
    until: Option<RuleTest>,
    measures: Vec<(&'a str, RuleTest)>,
    pub errors: Vec<Finding>,
}

impl<'a> Gauges<'a> {
    pub fn new(tuning: &'a Tuning, play: &Playthrough) -> Self {
        let compile = |lua| RuleTest::new(&play.simulation, lua);
        let measures = tuning.measures.iter().map(|one| (one.name.as_str(), compile(&one.lua)));
        Self {
            until: (!tuning.until.is_empty()).then(|| compile(&tuning.until)),
            measures: measures.collect(),
            errors: Vec::new(),
        }
    }

    pub fn has_until(&self) -> bool {
        self.until.is_some()
    }

    /// An error in `until` ends the run too.
    pub fn is_over(&mut self, play: &Playthrough) -> bool {
        let Some(until) = &self.until else { return false };
        until.holds(&play.simulation, None).unwrap_or_else(|fault| {
            self.errors.push(finding(play, "\"until\"".to_owned(), &fault));
            true
        })
    }

    pub fn read(&mut self, play: &Playthrough, combination: usize, is_over: bool) -> Outcome {
        let mut values = Vec::new();
        for (name, test) in &self.measures {
            let value = test.value(&play.simulation, None).and_then(reading);
            values.push(value.unwrap_or_else(|fault| {
                self.errors.push(finding(play, format!("the measure \"{name}\""), &fault));
                Json::Null
            }));
        }
        Outcome {
            combination,
            seed: play.run.seed,
            ticks: play.clock().tick,
            timed_out: self.has_until() && !is_over,
            values,
        }
    }
}

fn reading(value: Value) -> Result<Json, LuaFault> {
    let found = match value {
        Value::Nil => return Ok(false.into()),
        Value::Boolean(truth) => return Ok(truth.into()),
        // An agent that was looked for is there.
        Value::UserData(_) => return Ok(true.into()),
        Value::Integer(whole) => return Ok(whole.into()),
        Value::Number(amount) if amount.is_finite() => return Ok(number(amount)),
        Value::Number(amount) => amount.to_string(),
        other => format!("a {}", other.type_name()),
    };
    Err(LuaFault::new(format!("it must give a number, or true or false, but gave {found}")))
}

fn finding(play: &Playthrough, place: String, fault: &LuaFault) -> Finding {
    let words = format!("{place} has an error: {}", fault.message);
    Finding { place, ..Finding::new(play.run.seed, play.clock().tick, None, words) }
}
