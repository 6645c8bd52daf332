//! The defaults for a kind that has one child.

use super::prelude::*;

/// A node that runs its only child once, and ends as that child does.
pub trait Decorator: NodeState {
    /// Whether it can get going only if its child can.
    const NEEDS_OPEN_CHILD: bool = true;

    /// How the node stands when its child stands so.
    fn map(&self, child: Status) -> Status {
        child
    }

    /// The time on the brain's clock at which the running node aborts its child and fails.
    fn deadline(&self, _: &BrainState, _: &CompiledNode) -> Option<f64> {
        None
    }
}

fn is_out_of_time(decorator: &impl Decorator, brain: &BrainState, node: &CompiledNode) -> bool {
    decorator.deadline(brain, node).is_some_and(|deadline| brain.clock + SLACK >= deadline)
}

impl<D: Decorator> Behaviour for D {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
            && (!D::NEEDS_OPEN_CHILD || guard::gate(walk, node.children.start))
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        self.map(lifecycle::try_only_child(walk, node))
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        if matches!(pass, Pass::Update { .. }) && is_out_of_time(self, walk.state, node) {
            emit::reason(walk, node, || What::TimedOut);
            return Status::Failure;
        }
        self.map(lifecycle::visit_child(walk, node, pass))
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if let Some(deadline) = self.deadline(walk.state, node) {
            plan::wake_by(walk, deadline);
        }
        plan::of_child(walk, node, plan)
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        if restore::resume_child(walk, node, matches) {
            Status::Running
        } else {
            self.start(walk, node)
        }
    }

    fn would_stop(&self, walk: &mut Walk, node: &CompiledNode) -> Option<Index> {
        is_out_of_time(self, walk.state, node).then_some(node.children.start)
    }
}
