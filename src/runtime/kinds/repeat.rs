//! One child, in rounds. Its frame says whether the last round succeeded.

use super::prelude::*;
use crate::tree::Until;

named_state! {
    /// Its `times`, as its guard read them; infinite if it has none.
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
    pub fn new(node: &Node) -> Self {
        Self { until: node.until.map(|until| Status::of(until == Until::Success)) }
    }

    /// A round that ends in the pass in which it began makes the next one wait for the next tick.
    fn begin_round(self, walk: &mut Walk, node: &CompiledNode) -> Status {
        *state_mut(walk.state, node).round_began = walk.state.cold.walks as f64;
        match lifecycle::try_only_child(walk, node) {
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
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::any_child_could_start(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        *state_mut(walk.state, node).rounds_done = 0.0;
        if state(walk.state, node).times > 0.0 {
            self.begin_round(walk, node)
        } else {
            Status::Skipped
        }
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        if walk.is_running(node.children.start) {
            return match lifecycle::visit_child(walk, node, pass) {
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

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if walk.is_running(node.children.start) {
            plan::of_child(walk, node, plan)
        } else {
            Plan::Walk
        }
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let was_between_rounds = saved.running && saved.child.is_none();
        if restore::resume_child(walk, node, matches) || was_between_rounds {
            Status::Running
        } else {
            self.begin_round(walk, node)
        }
    }
}

impl NodeState for Repeat {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            let own = state(writer.state, node);
            saved[Quantity::Times] = own.times;
            saved[Quantity::Rounds] = own.rounds_done;
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let times =
            saved.map_or_else(|| guard::amount(walk, node), |saved| Ok(saved[Quantity::Times]))?;
        let own = state_mut(walk.state, node);
        *own.times = times;
        *own.rounds_done = saved.map_or(0.0, |saved| saved[Quantity::Rounds]);
        *own.round_began = 0.0;
        Ok(())
    }

    fn prepare(&self, walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
        *state_mut(walk.state, node).times = guard::amount(walk, node)?;
        Ok(())
    }
}
