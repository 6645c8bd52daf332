//! Children side by side. Its frame says whether one of them has succeeded, and whether one has failed.

use super::*;
use crate::tree::Until;

#[derive(Clone, Copy)]
pub struct Parallel {
    until: Until,
}

impl Parallel {
    /// `step` says how a child stands now, unless it had ended before.
    fn step_children<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        mut step: impl FnMut(&mut Walk<'a>, Index) -> Option<Status>,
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
    fn new(node: &Node) -> Self {
        Self { until: node.until.unwrap_or(Until::All) }
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        self.step_children(walk, node, |walk, child| Some(walk.try_node(child)))
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        self.step_children(walk, node, |walk, child| {
            walk.is_running(child).then(|| walk.visit(child, pass))
        })
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        let running = node.children.clone().filter(|child| walk.is_running(*child));
        // Gates in one branch are tested only after the pass has been through those before it.
        match running.fold(plan, |plan, child| walk.plan_below(child, plan)) {
            Plan::Update(shortcut) if shortcut.watcher != NONE => Plan::Walk,
            plan => plan,
        }
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        let ended =
            node.children.clone().filter(|child| saved.running && !writer.is_running(*child));
        saved.done = ended.map(|child| writer.id(child)).collect();
    }

    fn restore<'a>(
        self,
        _: &mut Walk<'a>,
        _: &'a CompiledNode,
        _: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let is_done = saved.is_done_with(walk.tree);
        self.step_children(walk, node, |walk, child| match walk.resume(child, matches) {
            true => Some(Status::Running),
            false => (!is_done(&child)).then(|| walk.try_node(child)),
        })
    }

    fn is_parallel(self) -> bool {
        true
    }
}
