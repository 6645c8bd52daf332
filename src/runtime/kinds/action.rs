//! A script that runs until it finishes itself.

use super::prelude::*;
use crate::runtime::report::Hook;
use crate::runtime::sandbox::Arg;
use crate::runtime::state::Shortcut;
use crate::runtime::tick::calls;

pub struct Action;

/// The time on the brain's clock until which its `update` is left out, if that is so now.
#[inline]
fn skips_until(walk: &Walk, node: &CompiledNode) -> Option<f64> {
    let (function, time) = walk.self_object(node)?.skipped()?;
    (walk.core.sandbox.vm.identity(walk.hooks(node).get(Hook::Update)?) == function).then_some(time)
}

impl Behaviour for Action {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let run = walk.frame(node).run;
        let settled =
            walk.settled.take_if(|(settled, _)| *settled == run).map(|(_, status)| status);
        if let Some(status) = settled.or_else(|| walk.verdict(node)) {
            return status;
        }
        let (hook, args) = match pass {
            Pass::Event { values, .. } => {
                (Hook::Trigger, &[Arg::Slot(values), Arg::Slot(values.plus(1))][..])
            }
            Pass::Update { .. } if skips_until(walk, node).is_some() => return Status::Running,
            Pass::Update { dt } => (Hook::Update, &[Arg::Number(dt)][..]),
        };
        walk.hooks(node)
            .get(hook)
            .map_or(Status::Running, |function| calls::act(walk, node, hook, function, run, args))
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if let Some(time) = skips_until(walk, node) {
            plan::wake_by(walk, time);
            return plan;
        }
        match (walk.hooks(node).get(Hook::Update), plan) {
            (None, _) => plan,
            (Some(hook), Plan::Nothing) => {
                let args = walk.args_slot(node);
                let source = node.definition.script.as_ref().map_or(0, |script| script.code.source);
                let Frame { node, run, .. } = *walk.state.frame(node);
                Plan::Update(Shortcut { node, hook, source, args, run, watcher: NONE })
            }
            (Some(_), _) => Plan::Walk,
        }
    }
}

impl NodeState for Action {}
