//! A script that runs beside its node, and cannot end it. Only an error makes it stand otherwise than running.

use super::prelude::*;
use crate::runtime::report::Hook;
use crate::runtime::sandbox::Arg;
use crate::runtime::tick::calls;

named_state! {
    /// The seconds that update passes have added up to since its last `update`.
    waited,
}

pub struct Service {
    every: f64,
}

impl Service {
    pub fn new(node: &Node) -> Self {
        Self { every: node.every.as_ref().and_then(|every| every.as_f64()).unwrap_or(0.0) }
    }
}

impl Behaviour for Service {
    fn gate(&self, _: &mut Walk, _: &CompiledNode) -> bool {
        true
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let own_run = walk.frame(node).run;
        let (hook, args) = match pass {
            Pass::Event { run: Some(run), .. } if run != own_run => return Status::Running,
            Pass::Event { values, .. } => {
                (Hook::Trigger, &[Arg::Slot(values), Arg::Slot(values.plus(1))][..])
            }
            Pass::Update { dt } => {
                let waited = state_mut(walk.state, node).waited;
                *waited += dt;
                if *waited + SLACK < self.every {
                    return Status::Running;
                }
                (Hook::Update, &[Arg::Number(std::mem::take(waited))][..])
            }
        };
        let Some(function) = walk.hooks(node).get(hook) else { return Status::Running };
        calls::call_hook(walk, node, hook, function, own_run, args)
            .map_or(Status::Failure, |_| Status::Running)
    }
}

impl NodeState for Service {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn due_in(&self, brain: &BrainState, node: &CompiledNode) -> Option<f64> {
        Some(self.every - state(brain, node).waited)
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        saved[Quantity::Waited] = state(writer.state, node).waited;
    }

    fn restore_lasting(&self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        *state_mut(walk.state, node).waited = saved[Quantity::Waited];
    }
}
