//! A parallel that succeeds once so many of its children have.

use super::parallel::Parallel;
use super::*;

named_state! {
    successes,
    /// The children that have failed or were skipped.
    losses,
}

#[derive(Clone, Copy)]
pub struct SomeOf {
    need: u32,
    parallel: Parallel,
}

impl SomeOf {
    fn result(self, brain: &State, node: &CompiledNode) -> Option<Status> {
        let own = state(brain, node);
        let need = f64::from(self.need);
        let too_few_left = node.children.len() as f64 - own.losses < need;
        (own.successes >= need || too_few_left).then(|| Status::of(own.successes >= need))
    }

    /// `step` says how a child stands now, unless it had ended before.
    fn step_children<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        mut step: impl FnMut(&mut Walk<'a>, Index) -> Option<Status>,
    ) -> Status {
        for child in node.children.clone() {
            match step(walk, child) {
                None | Some(Status::Running) => continue,
                Some(Status::Success) => *state_mut(walk.state, node).successes += 1.0,
                Some(_) => *state_mut(walk.state, node).losses += 1.0,
            }
            if let Some(result) = self.result(walk.state, node) {
                return result;
            }
        }
        // After a restore into a changed tree, it may be decided though no child has just ended.
        self.result(walk.state, node).unwrap_or(Status::Running)
    }
}

impl Behaviour for SomeOf {
    fn new(node: &Node) -> Self {
        Self { need: node.need.unwrap_or(1), parallel: Parallel::new(node) }
    }

    fn state_size(self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        let own = state_mut(walk.state, node);
        *own.successes = 0.0;
        *own.losses = 0.0;
        self.step_children(walk, node, |walk, child| Some(walk.try_node(child)))
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        self.step_children(walk, node, |walk, child| {
            walk.is_running(child).then(|| walk.visit(child, pass))
        })
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        self.parallel.plan(walk, node, plan)
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        self.parallel.save(writer, node, saved);
        if saved.running {
            saved.spent = state(writer.state, node).successes;
        }
    }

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
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let is_done = saved.is_done_with(walk.tree);
        let own = state_mut(walk.state, node);
        let ended = node.children.clone().filter(&is_done).count();
        *own.successes = saved.spent;
        *own.losses = ended as f64 - saved.spent;
        self.step_children(walk, node, |walk, child| match walk.resume(child, matches) {
            true => Some(Status::Running),
            false => (!is_done(&child)).then(|| walk.try_node(child)),
        })
    }

    fn remaining(self, brain: &State, node: &CompiledNode, is_running: bool) -> Option<String> {
        is_running.then(|| format!("{} of {} so far", state(brain, node).successes, self.need))
    }

    fn is_parallel(self) -> bool {
        true
    }
}
