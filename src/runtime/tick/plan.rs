//! Most ticks need no walk. After each change, a brain works out what its next tick has to do.

use super::walk::Walk;
use crate::runtime::load::{CompiledNode, Index, ROOT};
use crate::runtime::state::{Plan, Root};

pub fn make(walk: &Walk) -> Plan {
    match walk.state.cold.root {
        Root::Due(_) if walk.is_quiet.get() => Plan::Nothing,
        Root::Due(_) => Plan::Walk,
        Root::Running => of_branch(walk, ROOT, Plan::Nothing),
        Root::Ended | Root::Stopped => Plan::Nothing,
    }
}

/// Adds to `plan` what this running branch needs.
pub fn of_branch(walk: &Walk, index: Index, plan: Plan) -> Plan {
    let node = walk.tree.node(index);
    let frame = walk.state.frame(node);
    if node.is_restless
        || (node.recheck && !walk.is_quiet.get())
        || frame.node != index
        || frame.settled.is_some()
    {
        return Plan::Walk;
    }
    walk.tree.behaviour(node).plan(walk, node, plan)
}

/// The usual plan: a tick has only the running child to attend to.
pub fn of_child(walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
    of_branch(walk, walk.state.frame(node).child, plan)
}

/// The plan holds only until this time on the brain's clock. It is given up a little early, so
/// that the walk alone decides in which tick the time has come.
pub fn wake_by(walk: &Walk, time: f64) {
    walk.wake.set(walk.wake.get().min(time * (1.0 - 1e-12) - 1e-6));
}
