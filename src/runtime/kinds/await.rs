//! Succeeds as soon as its test is true.

use super::prelude::*;
use crate::runtime::load::KindCode;
use crate::runtime::tick::restraint;

pub struct Await;

fn status(walk: &mut Walk, node: &CompiledNode, pass: Option<Pass>) -> Status {
    let KindCode::Test(test) = &node.definition.own else { return Status::Failure };
    match restraint::test(walk, node, test, pass) {
        Ok(true) => Status::Success,
        Ok(false) => Status::Running,
        Err(Failed) => Status::Failure,
    }
}

impl Behaviour for Await {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        status(walk, node, None)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        status(walk, node, Some(pass))
    }

    fn advance_undisturbed(&self, _: &mut Walk, _: &CompiledNode, _: Pass) -> Status {
        Status::Running
    }

    fn plan(&self, walk: &Walk, _: &CompiledNode, plan: Plan) -> Plan {
        if walk.is_quiet.get() { plan } else { Plan::Walk }
    }
}

impl NodeState for Await {}
