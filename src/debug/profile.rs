//! The time and the calls that each node's Lua takes, over all agents.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::NodeInfo;
use crate::explore::NodeKey;
use crate::explore::node_path::key;
use crate::trace::{Called, Event, What};

const EXPRESSIONS: &str = "(expressions)";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub calls: u64,
    pub time: Duration,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls + other.calls;
        self.time = self.time + other.time;
    }
}

/// The costliest first. A node's cost is summed over the uses of its tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub nodes: Vec<(Arc<NodeInfo>, Cost)>,
    pub scripts: Vec<(String, Cost)>,
}

#[derive(Default)]
pub struct Profiler {
    began: Cell<Option<Instant>>,
    nodes: RefCell<FxHashMap<Arc<NodeInfo>, Cost>>,
    scripts: RefCell<BTreeMap<String, Cost>>,
}

impl Profiler {
    pub fn note(&self, Event { node, what, .. }: &Event) {
        match what {
            What::Call { .. } => self.began.set(Some(Instant::now())),
            What::Return { called, .. } => {
                let cost = Cost {
                    calls: 1,
                    time: self.began.take().map(|began| began.elapsed()).unwrap_or_default(),
                };
                *self.nodes.borrow_mut().entry(node.clone()).or_default() += cost;
                let script = match called {
                    Called::TopLevel { script } | Called::Hook { script, .. } => script,
                    Called::Expression { .. } => EXPRESSIONS,
                };
                let mut scripts = self.scripts.borrow_mut();
                match scripts.get_mut(script) {
                    Some(known) => *known += cost,
                    None => drop(scripts.insert(script.to_owned(), cost)),
                }
            }
            _ => {}
        }
    }

    /// The present call has waited for the designer, so its time means nothing.
    pub fn discount_call(&self) {
        self.began.set(None);
    }

    pub fn clear(&self) {
        self.nodes.take();
        self.scripts.take();
    }

    pub fn profile(&self) -> Profile {
        let mut nodes = BTreeMap::<NodeKey, (Arc<NodeInfo>, Cost)>::new();
        for (node, cost) in &*self.nodes.borrow() {
            nodes.entry(key(node)).or_insert((node.clone(), Cost::default())).1 += *cost;
        }
        let mut profile = Profile {
            nodes: nodes.into_values().collect(),
            scripts: Vec::from_iter(self.scripts.borrow().clone()),
        };
        profile.nodes.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        profile.scripts.sort_by_key(|(_, cost)| std::cmp::Reverse(cost.time));
        profile
    }
}
