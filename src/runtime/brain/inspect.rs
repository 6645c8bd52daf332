//! What the simulation and the tools may ask of a brain, beyond a game's calls.

use std::sync::Arc;

use super::api::Brain;
use super::instance::{Instance, Reloading};
use super::spawn::Ticket;
use crate::runtime::load::{CompiledNode, NONE, ROOT};
use crate::runtime::report::{BrainId, Error, Hook, Level, NodeInfo, Status};
use crate::runtime::save::Save;
use crate::runtime::tick::sleep;
use crate::tree::Kind;

/// A running action, await or choice, or a resting machine, as the search for stuck agents sees it.
pub struct Wait {
    pub node: Arc<NodeInfo>,
    /// From the root down to it.
    pub path: Vec<Arc<NodeInfo>>,
    pub ticket: Ticket,
    pub script: String,
    pub has_update: bool,
    /// A node above it has a deadline.
    pub is_timed: bool,
}

impl Brain {
    #[doc(hidden)]
    pub fn id(&self) -> BrainId {
        self.instance.borrow().state.cold.id
    }

    /// This brain tells at least this much.
    #[doc(hidden)]
    pub fn trace(&mut self, level: Level) {
        self.instance.borrow_mut().state.set_level(level);
    }

    /// For how many ticks of `dt` it is sure to have nothing to do, unless it is sent an event.
    pub(crate) fn idle_ticks(&self, dt: f64) -> u64 {
        let Instance { state, core, .. } = &*self.instance.borrow();
        if state.has_events || state.epoch != core.epoch.get() || state.is_woken() {
            return 0;
        }
        (0.999 * sleep::idle_seconds(core, state) / dt - 1.0) as u64
    }

    /// Does what so many idle ticks would do. The clock is summed as they would sum it.
    pub(crate) fn rest(&mut self, dt: f64, ticks: u64) {
        let state = &mut self.instance.borrow_mut().state;
        state.ticks += ticks;
        for _ in 0..ticks {
            state.clock += dt;
        }
        if let Some(signals) = &state.signals {
            signals.clock.set(state.clock);
        }
    }

    /// Moves its clock on, as if so many seconds had passed between two ticks.
    pub(crate) fn skip(&mut self, seconds: f64) {
        self.instance.borrow_mut().state.clock += seconds;
    }

    /// How often its library has called Lua, and how often it has walked its tree.
    #[cfg(feature = "internals")]
    pub fn work_done(&self) -> [u64; 2] {
        let instance = self.instance.borrow();
        [instance.core.sandbox.meter.call_number().into(), instance.state.cold.walks]
    }

    pub(crate) fn node_count(&self) -> usize {
        self.tree.nodes.len()
    }

    /// Whether its tree starts again once it has ended.
    pub(crate) fn loops(&self) -> bool {
        self.tree.loops
    }

    /// Whether it will never do anything more.
    pub(crate) fn has_ended(&self) -> bool {
        !self.tree.loops
            && matches!(self.status(), Status::Success | Status::Failure | Status::Aborted)
    }

    /// The seconds that its ticks add up to.
    pub(crate) fn clock(&self) -> f64 {
        self.instance.borrow().state.clock
    }

    /// Before a reload: saves what the brain is to go on from afterwards.
    pub(crate) fn set_aside(&mut self, how: Reloading) -> Result<Save, Error> {
        self.instance.borrow_mut().set_aside(how)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.instance.borrow().is_stopped()
    }

    /// The running nodes that wait for something, from left to right.
    pub(crate) fn waits(&self) -> Vec<Wait> {
        let instance = self.instance.borrow();
        let Instance { state, tree, .. } = &*instance;
        let mut waits = Vec::new();
        let mut unvisited = vec![(ROOT, Vec::new(), false)];
        while let Some((index, mut path, is_timed)) = unvisited.pop() {
            let node = tree.node(index);
            if !state.is_running(node) {
                continue;
            }
            path.push(node.info.clone());
            let is_timed_below = is_timed || tree.behaviour(node).has_deadline();
            for child in node.children.clone().rev() {
                unvisited.push((child, path.clone(), is_timed_below));
            }
            let frame = state.frame(node);
            let resting = resting_state(&instance, node);
            let script = match node.kind {
                Kind::Action => node.definition.script.as_ref(),
                Kind::Choice if frame.child == NONE => node.definition.script.as_ref(),
                Kind::Await => None,
                _ if resting.is_some() => None,
                _ => continue,
            };
            waits.push(Wait {
                node: resting.unwrap_or(node).info.clone(),
                path,
                ticket: Ticket(frame.run),
                script: script.map(|script| script.name.to_string()).unwrap_or_default(),
                has_update: script.is_some()
                    && state.cold.copies[node.copy as usize].get(Hook::Update).is_some(),
                is_timed,
            });
        }
        waits
    }

    /// The states that are current, but are not running.
    pub(crate) fn resting(&self) -> Vec<Arc<NodeInfo>> {
        let instance = self.instance.borrow();
        let states = instance.running_nodes().filter_map(|node| resting_state(&instance, node));
        states.map(|state| state.info.clone()).collect()
    }

    /// The last score of each child of each running utility selector.
    #[doc(hidden)]
    pub fn scores(&self) -> Vec<(Arc<NodeInfo>, f64)> {
        let instance = self.instance.borrow();
        let Instance { state, tree, .. } = &*instance;
        let scored = instance
            .running_nodes()
            .flat_map(|node| node.children.clone().zip(tree.behaviour(node).scores(state, node)));
        scored.map(|(child, score)| (tree.node(child).info.clone(), *score)).collect()
    }

    /// What remains of each cooldown, limit and timeout that is counting.
    #[doc(hidden)]
    pub fn counters(&self) -> Vec<(Arc<NodeInfo>, String)> {
        let Instance { state, tree, .. } = &*self.instance.borrow();
        let counter = |node: &CompiledNode| {
            Some((node.info.clone(), tree.behaviour(node).remaining(state, node)?))
        };
        tree.nodes.iter().filter_map(counter).collect()
    }

    /// As [`save`](Self::save), for a brain that is to go on in this library with what the kit holds for its nodes.
    pub(crate) fn save_with_runs(&self) -> Result<Save, Error> {
        Ok(self.instance.borrow().save()?)
    }
}

/// The current state of a running machine, if that state is not running.
fn resting_state<'a>(brain: &'a Instance, machine: &CompiledNode) -> Option<&'a CompiledNode> {
    let current = brain.tree.nodes.get(brain.state.frame(machine).child as usize)?;
    (machine.kind == Kind::States && !brain.state.is_running(current)).then_some(current)
}
