//! Stops its child and fails when time is up.

use super::decorator::Decorator;
use super::prelude::*;

named_state! {
    /// The time on the brain's clock at which it fails. Its guard sets it.
    deadline,
}

pub struct Timeout;

impl Decorator for Timeout {
    fn deadline(&self, brain: &BrainState, node: &CompiledNode) -> Option<f64> {
        Some(state(brain, node).deadline)
    }
}

impl NodeState for Timeout {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            saved[Quantity::Deadline] = state(writer.state, node).deadline;
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        *state_mut(walk.state, node).deadline = saved[Quantity::Deadline];
        Ok(())
    }

    fn prepare(&self, walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).deadline = guard::amount(walk, node)? + walk.state.clock;
        Ok(())
    }

    fn remaining(&self, brain: &BrainState, node: &CompiledNode) -> Option<String> {
        brain
            .is_running(node)
            .then(|| format!("{:.1} s left", (state(brain, node).deadline - brain.clock).max(0.0)))
    }

    fn has_deadline(&self) -> bool {
        true
    }
}
