//! A disabled node of any kind. It is always skipped, and so has no run to advance or to save.

use super::*;

#[derive(Clone, Copy)]
pub struct Disabled;

impl Behaviour for Disabled {
    fn new(_: &Node) -> Self {
        Self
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

    fn gate<'a>(self, _: &mut Walk<'a>, _: &'a CompiledNode) -> bool {
        false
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
