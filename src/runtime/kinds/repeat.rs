//! One child, in rounds. Its frame says whether the last round succeeded.

use super::*;
use crate::tree::Until;

named_state! {
    /// As its guard read them; infinite if it has none.
    times,
    rounds_done,
    /// The walk in which the last round began.
    round_began,
}

#[derive(Clone, Copy)]
pub struct Repeat {
    until: Option<Status>,
}

impl Repeat {
    /// A round that ends in the pass in which it began makes the next one wait for the next tick.
    fn begin_round(self, walk: &mut Walk, node: &CompiledNode) -> Status {
        *state_mut(walk.state, node).round_began = walk.state.cold.walks as f64;
        walk.trace_cause(node, None);
        match walk.try_only_child(node) {
            Status::Running => Status::Running,
            status => self.end_round(walk, node, status).unwrap_or(Status::Running),
        }
    }

    /// The repeat's own result, if this round was its last.
    fn end_round(self, walk: &mut Walk, node: &CompiledNode, status: Status) -> Option<Status> {
        let NamedState { times, rounds_done, .. } = state(walk.state, node);
        if status == Status::Skipped {
            return Some(if rounds_done > 0.0 {
                Status::of(walk.frame(node).succeeded)
            } else {
                status
            });
        }
        walk.frame(node).succeeded = status == Status::Success;
        *state_mut(walk.state, node).rounds_done += 1.0;
        (self.until == Some(status) || rounds_done + 1.0 >= times).then_some(status)
    }
}

impl Behaviour for Repeat {
    fn new(node: &Node) -> Self {
        Self { until: node.until.map(|until| Status::of(until == Until::Success)) }
    }

    fn state_size(self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        *state_mut(walk.state, node).rounds_done = 0.0;
        if state(walk.state, node).times > 0.0 {
            self.begin_round(walk, node)
        } else {
            Status::Skipped
        }
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        if walk.is_running(node.children.start) {
            return match walk.visit_child(node, pass) {
                Status::Running => Status::Running,
                status => self
                    .end_round(walk, node, status)
                    .unwrap_or_else(|| self.begin_round(walk, node)),
            };
        }
        let is_due = matches!(pass, Pass::Update { .. })
            && walk.state.cold.walks as f64 > state(walk.state, node).round_began;
        if is_due { self.begin_round(walk, node) } else { Status::Running }
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if walk.is_running(node.children.start) { walk.plan_child(node, plan) } else { Plan::Walk }
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            let own = state(writer.state, node);
            saved.amount = own.times;
            saved.spent = own.rounds_done;
        }
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let times = saved.map_or_else(|| walk.amount(node), |saved| Ok(saved.amount))?;
        let own = state_mut(walk.state, node);
        *own.times = times;
        *own.rounds_done = saved.map_or(0.0, |saved| saved.spent);
        *own.round_began = 0.0;
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let was_between_rounds = saved.running && saved.child.is_none();
        if walk.resume_child(node, matches) || was_between_rounds {
            Status::Running
        } else {
            self.begin_round(walk, node)
        }
    }

    fn prepare<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).times = walk.amount(node)?;
        Ok(())
    }
}
