//! Swaps its child's success and failure.

use super::*;

fn swap(child: Status) -> Status {
    match child {
        Status::Success | Status::Failure => Status::of(child == Status::Failure),
        other => other,
    }
}

#[derive(Clone, Copy)]
pub struct Invert;

impl Behaviour for Invert {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        swap(walk.try_only_child(node))
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        swap(walk.visit_child(node, pass))
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node) == Ok(true)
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
        swap(walk.resume_only_child(node, matches))
    }
}
