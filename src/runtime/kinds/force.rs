//! Ends the same way whether its child succeeds or fails.

use super::*;
use crate::tree::Outcome;

#[derive(Clone, Copy)]
pub struct Force {
    result: Status,
}

impl Force {
    fn impose(self, child: Status) -> Status {
        if matches!(child, Status::Success | Status::Failure) { self.result } else { child }
    }
}

impl Behaviour for Force {
    fn new(node: &Node) -> Self {
        Self { result: Status::of(node.result != Some(Outcome::Failure)) }
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        self.impose(walk.try_only_child(node))
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        self.impose(walk.visit_child(node, pass))
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        walk.plan_child(node, plan)
    }

    fn save(self, _: &mut Writer, _: &CompiledNode, _: &mut SavedNode) {}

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
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        self.impose(walk.resume_only_child(node, matches))
    }
}
