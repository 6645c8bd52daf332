//! A test. Its guard is its result, so it is never entered, and has no run to advance or to save.

use super::*;

#[derive(Clone, Copy)]
pub struct Condition {
    pub negate: bool,
}

impl Behaviour for Condition {
    fn new(node: &Node) -> Self {
        Self { negate: node.negate }
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    fn start<'a>(self, _: &mut Walk<'a>, _: &'a CompiledNode) -> Status {
        Status::Skipped
    }

    fn advance<'a>(self, _: &mut Walk<'a>, _: &'a CompiledNode, _: Pass) -> Status {
        Status::Skipped
    }

    #[inline(always)]
    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node).is_ok_and(|open| open != self.negate)
    }

    fn plan(self, _: &Walk, _: &CompiledNode, plan: Plan) -> Plan {
        plan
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
        _: &mut Walk<'a>,
        _: &'a CompiledNode,
        _: &SavedNode,
        _: &mut Matches,
    ) -> Status {
        Status::Skipped
    }
}
