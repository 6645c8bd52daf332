//! Is skipped for a while after its child has run.

use super::decorator::Decorator;
use super::prelude::*;

named_state! {
    /// Its `seconds`, as its guard last read them.
    seconds,
    /// The time on the brain's clock at which it may run again.
    opens_at,
}

pub struct Cooldown;

impl Decorator for Cooldown {}

impl NodeState for Cooldown {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        let own = state(writer.state, node);
        saved[Quantity::OpensAt] = own.opens_at;
        if saved.running {
            saved[Quantity::Seconds] = own.seconds;
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        *state_mut(walk.state, node).seconds = saved[Quantity::Seconds];
        Ok(())
    }

    fn prepare(&self, walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).seconds = guard::amount(walk, node)?;
        Ok(())
    }

    fn admits(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        let opens_at = state(walk.state, node).opens_at;
        let clock = walk.state.clock;
        let is_open = clock + SLACK >= opens_at;
        if !is_open {
            if walk.is_quiet.get() {
                plan::wake_by(walk, opens_at);
            }
            emit::reason(walk, node, || What::Closed { seconds: Some(opens_at - clock) });
        }
        is_open
    }

    fn end(&self, brain: &mut BrainState, node: &CompiledNode, frame: &Frame, status: Status) {
        if status == Status::Success || frame.acted {
            *state_mut(brain, node).opens_at = brain.clock + state(brain, node).seconds;
        }
    }

    fn restore_lasting(&self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        *state_mut(walk.state, node).opens_at = saved[Quantity::OpensAt];
    }

    fn keep_on_reload(&self, saved: &SavedNode, clock: f64, kept: &mut SavedNode) {
        let has_run = saved.running && saved.acted;
        kept[Quantity::OpensAt] =
            if has_run { clock + saved[Quantity::Seconds] } else { saved[Quantity::OpensAt] };
    }

    fn counts_runs(&self) -> bool {
        true
    }

    fn remaining(&self, brain: &BrainState, node: &CompiledNode) -> Option<String> {
        let opens_at = state(brain, node).opens_at;
        (opens_at > brain.clock + SLACK).then(|| format!("{:.1} s left", opens_at - brain.clock))
    }
}
