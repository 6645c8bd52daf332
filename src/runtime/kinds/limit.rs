//! Lets its child run only so many times.

use super::decorator::Decorator;
use super::prelude::*;

named_state! {
    /// Its `times`, as its guard last read them.
    times,
    /// The runs that succeeded, or in which an action was entered.
    runs,
}

pub struct Limit;

impl Decorator for Limit {}

impl NodeState for Limit {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        let own = state(writer.state, node);
        saved[Quantity::Runs] = own.runs;
        if saved.running {
            saved[Quantity::Times] = own.times;
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        *state_mut(walk.state, node).times = saved[Quantity::Times];
        Ok(())
    }

    fn prepare(&self, walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).times = guard::amount(walk, node)?;
        Ok(())
    }

    fn admits(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        let own = state(walk.state, node);
        let is_open = own.runs < own.times;
        if !is_open {
            emit::reason(walk, node, || What::Closed { seconds: None });
        }
        is_open
    }

    fn end(&self, brain: &mut BrainState, node: &CompiledNode, frame: &Frame, status: Status) {
        if status == Status::Success || frame.acted {
            *state_mut(brain, node).runs += 1.0;
        }
    }

    fn restore_lasting(&self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        *state_mut(walk.state, node).runs = saved[Quantity::Runs];
    }

    fn keep_on_reload(&self, saved: &SavedNode, _: f64, kept: &mut SavedNode) {
        kept[Quantity::Runs] = saved[Quantity::Runs] + f64::from(saved.running && saved.acted);
    }

    fn counts_runs(&self) -> bool {
        true
    }

    fn remaining(&self, brain: &BrainState, node: &CompiledNode) -> Option<String> {
        let NamedState { times, runs } = state(brain, node);
        (runs > 0.0).then(|| format!("{} left", (times - runs).max(0.0).ceil()))
    }
}
