//! Stops its child and fails when time is up.

use super::*;

named_state! {
    /// The time on the brain's clock at which it fails. Its guard sets it.
    deadline,
}

#[derive(Clone, Copy)]
pub struct Timeout;

fn is_over(brain: &State, node: &CompiledNode) -> bool {
    brain.clock + SLACK >= state(brain, node).deadline
}

impl Behaviour for Timeout {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        walk.try_only_child(node)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        if is_over(walk.state, node) && matches!(pass, Pass::Update { .. }) {
            walk.explain(node, || What::TimedOut);
            return Status::Failure;
        }
        walk.visit_child(node, pass)
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        walk.wake_by(state(walk.state, node).deadline);
        walk.plan_child(node, plan)
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            saved.amount = state(writer.state, node).deadline;
        }
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        *state_mut(walk.state, node).deadline = saved.amount;
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        walk.resume_only_child(node, matches)
    }

    fn prepare<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).deadline = walk.amount(node)? + walk.state.clock;
        Ok(())
    }

    fn would_stop<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Option<Index> {
        is_over(walk.state, node).then_some(node.children.start)
    }

    fn remaining(self, brain: &State, node: &CompiledNode, is_running: bool) -> Option<String> {
        is_running
            .then(|| format!("{:.1} s left", (state(brain, node).deadline - brain.clock).max(0.0)))
    }

    fn has_deadline(self) -> bool {
        true
    }
}
