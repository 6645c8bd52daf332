//! Succeeds as soon as its test is true.

use super::*;
use crate::runtime::definition::Own;

#[derive(Clone, Copy)]
pub struct Await;

fn status(walk: &mut Walk, node: &CompiledNode, pass: Option<Pass>) -> Status {
    let Own::Test(test) = &node.definition.own else { return Status::Failure };
    match walk.test(node, test, pass) {
        Ok(true) => Status::Success,
        Ok(false) => Status::Running,
        Err(Failed) => Status::Failure,
    }
}

impl Behaviour for Await {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        status(walk, node, None)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        status(walk, node, Some(pass))
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node) == Ok(true)
    }

    fn plan(self, _: &Walk, _: &CompiledNode, _: Plan) -> Plan {
        Plan::Walk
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
        Status::Running
    }
}
