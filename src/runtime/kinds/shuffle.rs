//! A sequence that draws the order of its children. It keeps a mark for each, which is 1 while that child is untried.
//! After those comes, with `resume`, the child that was running when it was last aborted, or 0.

use super::prelude::*;
use super::selector::{draw_child, marks};
use super::sequence::{goes_on_after, result};

pub struct Shuffle {
    resume: bool,
}

fn resume_at<'s>(brain: &'s mut BrainState, node: &CompiledNode) -> &'s mut f64 {
    &mut brain.numbers_mut(node)[node.children.len()]
}

fn first_drawn(node: &CompiledNode) -> Index {
    node.children.start + node.leading_conditions
}

fn mark_untried(brain: &mut BrainState, node: &CompiledNode, is_tried: impl Fn(Index) -> bool) {
    for (child, mark) in node.children.clone().zip(marks(brain, node)) {
        *mark = f64::from(child >= first_drawn(node) && !is_tried(child));
    }
}

/// Goes on with `next`, if that is given, and then with draws among the untried.
fn run_from(walk: &mut Walk, node: &CompiledNode, mut next: Option<Index>) -> Status {
    while let Some(child) = next.take().or_else(|| draw_child(walk, node)) {
        let status = lifecycle::try_child(walk, node, child);
        if !goes_on_after(walk, node, child, status) {
            return status;
        }
    }
    result(walk, node)
}

impl Shuffle {
    pub fn new(node: &Node) -> Self {
        Self { resume: node.resume }
    }
}

impl Behaviour for Shuffle {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node) && guard::leading_conditions_hold(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        for condition in node.children.start..first_drawn(node) {
            let status = lifecycle::try_child(walk, node, condition);
            if !goes_on_after(walk, node, condition, status) {
                return status;
            }
        }
        let aborted = std::mem::take(resume_at(walk.state, node)) as Index;
        if aborted == 0 {
            mark_untried(walk.state, node, |_| false);
        }
        run_from(walk, node, (aborted != 0).then_some(aborted))
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let child = walk.frame(node).child;
        let status = lifecycle::visit(walk, child, pass);
        if goes_on_after(walk, node, child, status) { run_from(walk, node, None) } else { status }
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        plan::of_child(walk, node, plan)
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        let is_resumed = restore::resume_child(walk, node, matches);
        let current = match is_resumed {
            true => Some(walk.frame(node).child),
            false => walk.tree.child_named(node, saved.child.as_ref()),
        };
        let is_done = saved.is_done_with(walk.tree);
        mark_untried(walk.state, node, |child| Some(child) == current || is_done(&child));
        if is_resumed { Status::Running } else { run_from(walk, node, current) }
    }
}

impl NodeState for Shuffle {
    fn state_size(&self, children: u32) -> u32 {
        children + 1
    }

    fn end(&self, brain: &mut BrainState, node: &CompiledNode, frame: &Frame, status: Status) {
        let is_drawn = (first_drawn(node)..node.children.end).contains(&frame.child);
        if self.resume && status == Status::Aborted && frame.settled.is_none() && is_drawn {
            *resume_at(brain, node) = frame.child.into();
        }
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        let numbers = writer.state.numbers(node);
        let aborted = numbers[node.children.len()] as Index;
        saved.resume = (aborted != 0).then(|| writer.id(aborted));
        if saved.running || aborted != 0 {
            let current = if saved.running { writer.state.frame(node).child } else { aborted };
            let tried = node.children.clone().zip(numbers).filter(|(_, mark)| **mark == 0.0);
            let done = tried.map(|(child, _)| child).filter(|child| *child != current);
            saved.done = done.map(|child| writer.id(child)).collect();
        }
    }

    fn restore_lasting(&self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        let aborted = walk.tree.child_named(node, saved.resume.as_ref());
        if let Some(aborted) = aborted.filter(|child| self.resume && *child >= first_drawn(node)) {
            *resume_at(walk.state, node) = aborted.into();
            let is_done = saved.is_done_with(walk.tree);
            mark_untried(walk.state, node, |child| child == aborted || is_done(&child));
        }
    }
}
