//! Counts one run's steps.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{NodeReport, Span};
use crate::nav::BodyId;
use crate::sim::{Environment, Simulation};
use crate::trace::{BrainId, Event, What};
use crate::tree::Kind;
use crate::{NodeInfo, Status};

/// How one node has stood for one agent.
#[derive(Default)]
pub struct Entry {
    /// The tick in which each of its present runs began. Two brains of the agent may run the same tree.
    pub since: Vec<u64>,
    pub has_ended: bool,
}

pub type Entries = FxHashMap<(BodyId, Arc<NodeInfo>), Entry>;

pub struct Tally {
    env: Rc<Environment>,
    /// None once it is closed.
    counts: RefCell<Option<Counts>>,
}

struct Counts {
    nodes: Vec<NodeReport>,
    index: FxHashMap<String, FxHashMap<String, usize>>,
    entries: Entries,
    under_way: FxHashSet<BrainId>,
    seed: u64,
}

impl Counts {
    fn count(&mut self, node: &NodeInfo, status: Status, ticks: Option<u64>) {
        let Some(index) = self.index.get(&node.tree).and_then(|ids| ids.get(&node.id)) else {
            return;
        };
        let report = &mut self.nodes[*index];
        let Some(span) = ticks
            .or((report.kind == Kind::Condition).then_some(0))
            .map(|ticks| Span::of(ticks, self.seed))
        else {
            return;
        };
        report.runs = 1;
        match report.endings.get_mut(status.as_str()) {
            Some(known) => *known = known.plus(span),
            None => _ = report.endings.insert(status.as_str().to_owned(), span),
        }
    }
}

impl Tally {
    fn note(&self, Event { node, what, brain }: &Event) {
        let (Some(counts), Some(agent)) = (&mut *self.counts.borrow_mut(), self.env.current.get())
        else {
            return;
        };
        let tick = self.env.world.borrow().nav.clock.tick;
        match *what {
            _ if node.is_service => {}
            What::Enter => {
                counts.entries.entry((agent, node.clone())).or_default().since.push(tick)
            }
            What::Exit { status } => {
                let entry = counts.entries.entry((agent, node.clone())).or_default();
                entry.has_ended = true;
                if node.is_action || (node.is_activity && status == Status::Success) {
                    counts.under_way.insert(*brain);
                }
                let ticks = entry.since.pop().map(|since| tick - since);
                counts.count(node, status, ticks);
            }
            What::Pass { status } if status != Status::Skipped => counts.count(node, status, None),
            _ => {}
        }
    }

    pub fn attach(simulation: &Simulation, nodes: Vec<NodeReport>, seed: u64) -> Rc<Self> {
        let mut index = FxHashMap::<_, FxHashMap<_, _>>::default();
        for (place, node) in nodes.iter().enumerate() {
            index.entry(node.tree.clone()).or_default().insert(node.id.clone(), place);
        }
        let counts = Some(Counts {
            nodes,
            index,
            entries: Entries::default(),
            under_way: FxHashSet::default(),
            seed,
        })
        .into();
        let tally = Rc::new(Self { env: simulation.state.env.clone(), counts });
        let listener = tally.clone();
        simulation.library.on_event(move |event| listener.note(event));
        tally
    }

    pub fn close(&self) -> (Vec<NodeReport>, Entries, FxHashSet<BrainId>) {
        let Some(mut counts) = self.counts.take() else { return Default::default() };
        let entries = std::mem::take(&mut counts.entries);
        let now = self.env.world.borrow().nav.clock.tick;
        for ((_, node), entry) in &entries {
            // A loop that has only just come round again is not a run that failed to end.
            let unfinished = entry.since.iter().filter(|since| **since < now || !entry.has_ended);
            for since in unfinished {
                counts.count(node, Status::Running, Some(now - since));
            }
        }
        (counts.nodes, entries, counts.under_way)
    }
}
