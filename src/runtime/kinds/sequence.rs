//! Children in order, until one fails. Its frame says whether one that is no condition has succeeded.

use super::prelude::*;

named_state! {
    /// With `resume`: the child that was running when it was last aborted, or 0.
    resume_at,
}

#[derive(Clone, Copy)]
pub struct Sequence {
    resume: bool,
}

impl Sequence {
    pub fn new(node: &Node) -> Self {
        Self { resume: node.resume }
    }

    fn run_from(self, walk: &mut Walk, node: &CompiledNode, mut child: Index) -> Status {
        while child < node.children.end {
            if self.resume && child == node.children.start + node.leading_conditions {
                child = child.max(std::mem::take(state_mut(walk.state, node).resume_at) as Index);
            }
            let status = lifecycle::try_child(walk, node, child);
            if !goes_on_after(walk, node, child, status) {
                return status;
            }
            child += 1;
        }
        result(walk, node)
    }
}

/// How a sequence ends whose children have all had their turn.
#[inline]
pub fn result(walk: &mut Walk, node: &CompiledNode) -> Status {
    let only_conditions =
        node.leading_conditions > 0 && node.leading_conditions as usize == node.children.len();
    if only_conditions || walk.frame(node).succeeded { Status::Success } else { Status::Skipped }
}

#[inline]
pub fn goes_on_after(walk: &mut Walk, node: &CompiledNode, child: Index, status: Status) -> bool {
    if status == Status::Success && walk.tree.node(child).kind != Kind::Condition {
        walk.frame(node).succeeded = true;
    }
    matches!(status, Status::Success | Status::Skipped)
}

impl Behaviour for Sequence {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node) && guard::leading_conditions_hold(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        self.run_from(walk, node, node.children.start)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let child = walk.frame(node).child;
        let status = lifecycle::visit(walk, child, pass);
        if goes_on_after(walk, node, child, status) {
            self.run_from(walk, node, child + 1)
        } else {
            status
        }
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        plan::of_child(walk, node, plan)
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        if restore::resume_child(walk, node, matches) {
            Status::Running
        } else {
            self.run_from(walk, node, saved.next_child(walk.tree, node))
        }
    }
}

impl NodeState for Sequence {
    fn state_size(&self, _: u32) -> u32 {
        if self.resume { STATE_SIZE } else { 0 }
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        let resume_at = self.resume.then(|| state(writer.state, node).resume_at as Index);
        saved.resume =
            resume_at.filter(|child| node.children.contains(child)).map(|child| writer.id(child));
        if saved.running {
            let done = node.children.start..writer.state.frame(node).child.min(node.children.end);
            saved.done = done.map(|child| writer.id(child)).collect();
        }
    }

    fn end(&self, brain: &mut BrainState, node: &CompiledNode, frame: &Frame, status: Status) {
        if self.resume && status == Status::Aborted && frame.settled.is_none() {
            *state_mut(brain, node).resume_at = frame.child.into();
        }
    }

    fn restore_lasting(&self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        if self.resume {
            *state_mut(walk.state, node).resume_at =
                walk.tree.child_named(node, saved.resume.as_ref()).unwrap_or(0).into();
        }
    }
}
