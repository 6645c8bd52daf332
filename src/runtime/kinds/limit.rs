//! Lets its child run only so many times.

use super::*;

named_state! {
    /// As its guard last read them.
    times,
    /// Those that succeeded, or in which an action was entered.
    runs,
}

#[derive(Clone, Copy)]
pub struct Limit;

impl Behaviour for Limit {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        walk.try_only_child(node)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        walk.visit_child(node, pass)
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        walk.plan_child(node, plan)
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        let own = state(writer.state, node);
        saved.spent = own.runs;
        if saved.running {
            saved.amount = own.times;
        }
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        *state_mut(walk.state, node).times = saved.amount;
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        walk.resume_only_child(node, matches)
    }

    fn prepare<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).times = walk.amount(node)?;
        Ok(())
    }

    fn admits(self, walk: &mut Walk, node: &CompiledNode) -> bool {
        let own = state(walk.state, node);
        let is_open = own.runs < own.times;
        if !is_open {
            walk.explain(node, || What::Closed { seconds: None });
        }
        is_open
    }

    fn end(self, brain: &mut State, node: &CompiledNode, frame: Frame, status: Status) {
        if status == Status::Success || frame.acted {
            *state_mut(brain, node).runs += 1.0;
        }
    }

    fn restore_lasting(self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        *state_mut(walk.state, node).runs = saved.spent;
    }

    fn count_saved_run(self, saved: &SavedNode, _: f64) -> Option<f64> {
        Some(saved.spent + 1.0)
    }

    fn remaining(self, brain: &State, node: &CompiledNode, _: bool) -> Option<String> {
        let NamedState { times, runs } = state(brain, node);
        (runs > 0.0).then(|| format!("{} left", (times - runs).max(0.0).ceil()))
    }
}
