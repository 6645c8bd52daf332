//! Children side by side. Its frame says whether one of them has succeeded, and whether one has failed.

use super::prelude::*;
use crate::tree::Until;

#[derive(Clone, Copy)]
pub struct Parallel {
    until: Until,
}

impl Parallel {
    pub fn new(node: &Node) -> Self {
        Self { until: node.until.unwrap_or(Until::All) }
    }

    /// `step` says how a child stands now, unless it had ended before.
    fn step_children(
        self,
        walk: &mut Walk,
        node: &CompiledNode,
        mut step: impl FnMut(&mut Walk, Index) -> Option<Status>,
    ) -> Status {
        let mut any_running = false;
        for child in node.children.clone() {
            let Some(status) = step(walk, child) else { continue };
            match status {
                Status::Running => any_running = true,
                Status::Success if self.until == Until::All => walk.frame(node).succeeded = true,
                Status::Failure if self.until == Until::Any => walk.frame(node).failed = true,
                Status::Success | Status::Failure => return status,
                Status::Skipped | Status::Aborted => {}
            }
        }
        match *walk.frame(node) {
            _ if any_running => Status::Running,
            frame if frame.succeeded || frame.failed => Status::of(frame.succeeded),
            _ => Status::Skipped,
        }
    }
}

impl Behaviour for Parallel {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::any_child_could_start(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        self.step_children(walk, node, |walk, child| Some(lifecycle::try_node(walk, child)))
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        self.step_children(walk, node, |walk, child| {
            walk.is_running(child).then(|| lifecycle::visit(walk, child, pass))
        })
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        let running = node.children.clone().filter(|child| walk.is_running(*child));
        // Gates in one branch are tested only after the pass has been through those before it.
        match running.fold(plan, |plan, child| plan::of_branch(walk, child, plan)) {
            Plan::Update(shortcut) if shortcut.watcher != NONE => Plan::Walk,
            plan => plan,
        }
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let is_done = saved.is_done_with(walk.tree);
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

impl NodeState for Parallel {
    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        let ended =
            node.children.clone().filter(|child| saved.running && !writer.is_running(*child));
        saved.done = ended.map(|child| writer.id(child)).collect();
    }
}
