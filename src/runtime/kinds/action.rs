//! A script that runs until it finishes itself.

use super::*;

use crate::runtime::sandbox::Arg;
use crate::runtime::script::Hook;
use crate::runtime::state::Shortcut;

#[derive(Clone, Copy)]
pub struct Action;

/// The time on the brain's clock until which its `update` is left out, if that is so now.
#[inline]
fn skips_until(walk: &Walk, node: &CompiledNode) -> Option<f64> {
    let (function, time) = walk.self_object(node)?.skipped()?;
    (walk.core.sandbox.vm.identity(walk.hooks(node).get(Hook::Update)?) == function).then_some(time)
}

impl Behaviour for Action {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    /// An action has no children to start. Its `enter` has already decided whether it goes on running.
    fn start<'a>(self, _: &mut Walk<'a>, _: &'a CompiledNode) -> Status {
        Status::Running
    }

    #[inline]
    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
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
            .map_or(Status::Running, |function| walk.act(node, hook, function, run, args))
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node) == Ok(true)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if let Some(time) = skips_until(walk, node) {
            walk.wake_by(time);
            return plan;
        }
        match (walk.hooks(node).get(Hook::Update), plan) {
            (None, _) => plan,
            (Some(hook), Plan::Nothing) => {
                let args = walk.args_slot(node);
                let Frame { node, run, .. } = *walk.state.frame(node);
                Plan::Update(Shortcut { node, hook, args, run, watcher: NONE })
            }
            (Some(_), _) => Plan::Walk,
        }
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
