//! A parallel that succeeds once so many of its children have.

use super::parallel::Parallel;
use super::prelude::*;

named_state! {
    successes,
    /// The children that have failed or were skipped.
    losses,
}

#[derive(Clone, Copy)]
pub struct SomeOf {
    need: u32,
    parallel: Parallel,
}

impl SomeOf {
    pub fn new(node: &Node) -> Self {
        Self { need: node.need.unwrap_or(1), parallel: Parallel::new(node) }
    }

    fn result(self, brain: &BrainState, node: &CompiledNode) -> Option<Status> {
        let own = state(brain, node);
        let need = f64::from(self.need);
        let too_few_left = node.children.len() as f64 - own.losses < need;
        (own.successes >= need || too_few_left).then(|| Status::of(own.successes >= need))
    }

    /// `step` says how a child stands now, unless it had ended before.
    fn step_children(
        self,
        walk: &mut Walk,
        node: &CompiledNode,
        mut step: impl FnMut(&mut Walk, Index) -> Option<Status>,
    ) -> Status {
        for child in node.children.clone() {
            match step(walk, child) {
                None | Some(Status::Running) => continue,
                Some(Status::Success) => *state_mut(walk.state, node).successes += 1.0,
                Some(_) => *state_mut(walk.state, node).losses += 1.0,
            }
            if let Some(result) = self.result(walk.state, node) {
                return result;
            }
        }
        // After a restore into a changed tree, it may be decided though no child has just ended.
        self.result(walk.state, node).unwrap_or(Status::Running)
    }
}

impl Behaviour for SomeOf {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::any_child_could_start(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        let own = state_mut(walk.state, node);
        *own.successes = 0.0;
        *own.losses = 0.0;
        self.step_children(walk, node, |walk, child| Some(lifecycle::try_node(walk, child)))
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        self.step_children(walk, node, |walk, child| {
            walk.is_running(child).then(|| lifecycle::visit(walk, child, pass))
        })
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        self.parallel.plan(walk, node, plan)
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let is_done = saved.is_done_with(walk.tree);
        let own = state_mut(walk.state, node);
        let ended = node.children.clone().filter(&is_done).count();
        *own.successes = saved[Quantity::Successes];
        *own.losses = ended as f64 - saved[Quantity::Successes];
        self.step_children(walk, node, |walk, child| {
            if restore::resume(walk, child, matches) {
                Some(Status::Running)
            } else {
                (!is_done(&child)).then(|| lifecycle::try_node(walk, child))
            }
        })
    }

    fn is_parallel(&self) -> bool {
        true
    }
}

impl NodeState for SomeOf {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        self.parallel.save(writer, node, saved);
        if saved.running {
            saved[Quantity::Successes] = state(writer.state, node).successes;
        }
    }

    fn remaining(&self, brain: &BrainState, node: &CompiledNode) -> Option<String> {
        brain
            .is_running(node)
            .then(|| format!("{} of {} so far", state(brain, node).successes, self.need))
    }
}
