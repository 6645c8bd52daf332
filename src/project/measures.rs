//! Faults in a scene's `until` and measures.

use std::collections::BTreeSet;

use crate::analysis::{LUA_GLOBALS, LuaText};
use crate::nav::kind_of;
use crate::runtime::tooling::syntax_fault;
use crate::scene::Scene;
use crate::tree::{composed, did_you_mean};

const MOST_MEASURES: usize = 20;

impl Scene {
    /// Whatever would keep a sweep from reading them, or make what it reads meaningless.
    pub fn faults_of_measures(&self) -> Vec<String> {
        let count = self.measures.len();
        if count > MOST_MEASURES {
            return vec![format!("there are {count} measures, past the limit of {MOST_MEASURES}")];
        }
        let mut faults = Vec::new();
        if !self.until.is_empty() {
            faults.extend(self.fault_in(&self.until).map(|fault| format!("\"until\" {fault}")));
        }
        for (name, lua) in &self.measures {
            let fault = match name.as_str() {
                "seed" | "seconds" => {
                    Some("needs another name; every sweep has that column".into())
                }
                _ if name.trim().is_empty() => Some("needs a name".to_owned()),
                _ if lua.trim().is_empty() => Some("needs its Lua".to_owned()),
                _ => self.fault_in(lua),
            };
            faults.extend(fault.map(|fault| format!("the measure \"{name}\" {fault}")));
        }
        faults
    }

    fn fault_in(&self, lua: &str) -> Option<String> {
        if let Some(fault) = syntax_fault(lua) {
            return Some(format!("is not Lua: {fault}"));
        }
        let facts = LuaText::Expression(lua).facts();
        let globals = BTreeSet::from_iter(["world", "shared"].into_iter().chain(LUA_GLOBALS));
        if let Some(name) = facts.globals.iter().find(|name| !globals.contains(name.as_str())) {
            let mut hint = did_you_mean(name, &globals);
            if hint.is_empty() {
                hint = "; start from world or shared, as in world:find(\"hero\")".to_owned();
            }
            return Some(format!("reads {name}, which is always nil here{hint}"));
        }
        let words = self.all_agents().flat_map(|agent| agent.tags.iter().chain([&agent.name]));
        let words = BTreeSet::from_iter(words.map(|word| composed(word)));
        let is_known = |word: &str| words.contains(&composed(word));
        let mut named = facts.named("tags").chain(facts.named("agents"));
        let unknown = named.find(|word| !is_known(word) && !is_known(kind_of(word)))?;
        let hint = did_you_mean(unknown, &words);
        Some(format!("names \"{unknown}\", but no agent has that name or tag{hint}"))
    }
}
