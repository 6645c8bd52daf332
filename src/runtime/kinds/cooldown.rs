//! Is skipped for a while after its child has run.

use super::*;

named_state! {
    /// As its guard last read them.
    seconds,
    /// The time on the brain's clock at which it may run again.
    opens_at,
}

#[derive(Clone, Copy)]
pub struct Cooldown;

impl Behaviour for Cooldown {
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
        saved.spent = own.opens_at;
        if saved.running {
            saved.amount = own.seconds;
        }
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let Some(saved) = saved else { return self.prepare(walk, node) };
        *state_mut(walk.state, node).seconds = saved.amount;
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
        *state_mut(walk.state, node).seconds = walk.amount(node)?;
        Ok(())
    }

    fn admits(self, walk: &mut Walk, node: &CompiledNode) -> bool {
        let opens_at = state(walk.state, node).opens_at;
        let clock = walk.state.clock;
        let is_open = clock + SLACK >= opens_at;
        if !is_open {
            walk.explain(node, || What::Closed { seconds: Some(opens_at - clock) });
        }
        is_open
    }

    fn end(self, brain: &mut State, node: &CompiledNode, frame: Frame, status: Status) {
        if status == Status::Success || frame.acted {
            *state_mut(brain, node).opens_at = brain.clock + state(brain, node).seconds;
        }
    }

    fn restore_lasting(self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        *state_mut(walk.state, node).opens_at = saved.spent;
    }

    fn count_saved_run(self, saved: &SavedNode, clock: f64) -> Option<f64> {
        Some(clock + saved.amount)
    }

    fn remaining(self, brain: &State, node: &CompiledNode, _: bool) -> Option<String> {
        let opens_at = state(brain, node).opens_at;
        (opens_at > brain.clock + SLACK).then(|| format!("{:.1} s left", opens_at - brain.clock))
    }
}
