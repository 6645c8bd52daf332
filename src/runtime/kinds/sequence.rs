//! Children in order, until one fails. Its frame says whether one that is no condition has succeeded.

use super::*;

named_state! {
    /// With `resume`: the child that was running when it was last aborted, or 0.
    resume_at,
}

#[derive(Clone, Copy)]
pub struct Sequence {
    resume: bool,
    /// How many conditions come before its first other child.
    leading: u32,
}

impl Sequence {
    fn run_from(self, walk: &mut Walk, node: &CompiledNode, mut child: Index) -> Status {
        while child < node.children.end {
            if self.resume && child == node.children.start + self.leading {
                child = child.max(std::mem::take(state_mut(walk.state, node).resume_at) as Index);
            }
            let status = walk.try_child(node, child);
            if !goes_on_after(walk, node, child, status) {
                return status;
            }
            child += 1;
        }
        let only_conditions = self.leading > 0 && self.leading as usize == node.children.len();
        if only_conditions || walk.frame(node).succeeded {
            Status::Success
        } else {
            Status::Skipped
        }
    }

    #[inline(always)]
    pub(in crate::runtime) fn leading_conditions_hold(
        self,
        walk: &mut Walk,
        node: &CompiledNode,
    ) -> bool {
        (node.children.start..node.children.start + self.leading).all(|child| {
            let child = walk.tree.node(child);
            matches!(child.rule, Rule::Condition(condition) if condition.gate(walk, child))
        })
    }
}

#[inline]
fn goes_on_after(walk: &mut Walk, node: &CompiledNode, child: Index, status: Status) -> bool {
    if status == Status::Success && !matches!(walk.tree.node(child).rule, Rule::Condition(_)) {
        walk.frame(node).succeeded = true;
    }
    matches!(status, Status::Success | Status::Skipped)
}

impl Behaviour for Sequence {
    fn new(node: &Node) -> Self {
        Self { resume: node.resume, leading: node.leading_conditions().count() as u32 }
    }

    fn state_size(self, _: u32) -> u32 {
        if self.resume { STATE_SIZE } else { 0 }
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        self.run_from(walk, node, node.children.start)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        let child = walk.frame(node).child;
        let status = walk.visit(child, pass);
        if goes_on_after(walk, node, child, status) {
            self.run_from(walk, node, child + 1)
        } else {
            status
        }
    }

    #[inline]
    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node) == Ok(true) && self.leading_conditions_hold(walk, node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        walk.plan_child(node, plan)
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        let resume_at = self.resume.then(|| state(writer.state, node).resume_at as Index);
        saved.resume =
            resume_at.filter(|child| node.children.contains(child)).map(|child| writer.id(child));
        if saved.running {
            let done = node.children.start..writer.state.frame(node).child.min(node.children.end);
            saved.done = done.map(|child| writer.id(child)).collect();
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
        match walk.resume_child(node, matches) {
            true => Status::Running,
            false => self.run_from(walk, node, saved.next_child(walk.tree, node)),
        }
    }

    #[inline]
    fn end(self, brain: &mut State, node: &CompiledNode, frame: Frame, status: Status) {
        if self.resume && status == Status::Aborted && frame.settled.is_none() {
            *state_mut(brain, node).resume_at = frame.child.into();
        }
    }

    fn restore_lasting(self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        if self.resume {
            *state_mut(walk.state, node).resume_at =
                walk.tree.child_named(node, saved.resume.as_ref()).unwrap_or(0).into();
        }
    }
}
