//! Children until one succeeds. Its frame says whether one has failed.

use super::prelude::*;
use crate::chance::Choice;
use crate::runtime::state::Shortcut;

use crate::tree::Mode;

/// Weights are capped, so that the sum of any number of them is still a number.
const HEAVIEST: f64 = 1e300;

#[derive(Clone, Copy, PartialEq)]
pub enum Selector {
    Priority,
    Interrupting,
    Weighted,
}

/// Its state is a mark for each child. When it interrupts, that is 1 if the child's gate was last
/// seen open. When it is weighted, it is the child's weight, or 0 once the child has been tried.
#[inline]
pub fn marks<'s>(brain: &'s mut BrainState, node: &CompiledNode) -> &'s mut [f64] {
    &mut brain.numbers_mut(node)[..node.children.len()]
}

impl Selector {
    pub fn new(node: &Node) -> Self {
        match node.mode {
            Some(Mode::Weighted) => Self::Weighted,
            _ if node.interrupt => Self::Interrupting,
            _ => Self::Priority,
        }
    }

    /// Goes on with `first`, or when weighted, with a draw among the untried.
    fn run_from(self, walk: &mut Walk, node: &CompiledNode, mut first: Index) -> Status {
        loop {
            let next = match self {
                Self::Weighted => draw_child(walk, node),
                Self::Priority | Self::Interrupting => (first < node.children.end).then_some(first),
            };
            let Some(child) = next else { break };
            let status = lifecycle::try_child(walk, node, child);
            if !self.passes_over(walk, node, child, status) {
                return status;
            }
            first = child + 1;
        }
        if walk.frame(node).failed { Status::Failure } else { Status::Skipped }
    }

    fn interrupt(self, walk: &mut Walk, node: &CompiledNode, higher: Index) -> Status {
        let running = walk.frame(node).child;
        lifecycle::abort(walk, running);
        walk.frame(node).failed = false;
        walk.frame(node).stopped_by = NONE;
        self.run_from(walk, node, higher)
    }

    /// Whether the selector goes on to another child after this one stands so.
    #[inline]
    fn passes_over(
        self,
        walk: &mut Walk,
        node: &CompiledNode,
        child: Index,
        status: Status,
    ) -> bool {
        if matches!(status, Status::Running | Status::Success) {
            return false;
        }
        walk.frame(node).failed |= status == Status::Failure;
        // The last child is never to the left of another.
        if self == Self::Interrupting && child + 1 < node.children.end {
            note_gate(walk, node, child, false);
        }
        true
    }
}

/// One draw, in proportion to the weights of the untried children.
pub fn draw_child(walk: &mut Walk, node: &CompiledNode) -> Option<Index> {
    let weights = &walk.state.numbers(node)[..node.children.len()];
    let last = weights.iter().rposition(|weight| *weight > 0.0)?;
    let drawn = walk.core.sandbox.surroundings.choose(Choice::Weighted(weights));
    let mut mark = drawn * weights.iter().sum::<f64>();
    let hit = weights.iter().position(|weight| {
        mark -= weight;
        mark < 0.0
    });
    let place = hit.unwrap_or(last);
    let picked = node.children.start + place as Index;
    emit::reason(walk, walk.tree.node(picked), || {
        let untried = node.children.clone().zip(weights).filter(|(_, weight)| **weight > 0.0);
        What::Draw {
            weights: untried
                .map(|(child, weight)| (walk.tree.node(child).info.clone(), *weight))
                .collect(),
        }
    });
    marks(walk.state, node)[place] = 0.0;
    Some(picked)
}

/// Tests and notes a child's gate. It interrupts if it was noted closed and is now open.
#[inline]
fn note_gate(walk: &mut Walk, node: &CompiledNode, child: Index, may_interrupt: bool) -> bool {
    let open = guard::gate(walk, child);
    let noted = std::mem::replace(
        &mut marks(walk.state, node)[(child - node.children.start) as usize],
        open.into(),
    );
    let was_open = may_interrupt && noted != 0.0;
    let interrupts = may_interrupt && open && noted == 0.0;
    emit::reason(walk, walk.tree.node(child), || What::Gate { open, was_open, interrupts });
    interrupts
}

impl Behaviour for Selector {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::any_child_could_start(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        if *self == Self::Weighted {
            for (place, child) in node.children.clone().enumerate() {
                let Ok(weight) = guard::weight(walk, walk.tree.node(child)) else {
                    return Status::Failure;
                };
                marks(walk.state, node)[place] = weight.clamp(0.0, HEAVIEST);
            }
        }
        self.run_from(walk, node, node.children.start)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        if *self == Self::Interrupting && matches!(pass, Pass::Update { .. }) {
            let interrupter = match walk.tested.take_if(|(frame, _)| *frame == node.frame) {
                Some((_, found_earlier)) => found_earlier,
                None => self.interrupter(walk, node),
            };
            if let Some(higher) = interrupter {
                return self.interrupt(walk, node, higher);
            }
        }
        self.advance_undisturbed(walk, node, pass)
    }

    #[inline(always)]
    fn advance_undisturbed(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let child = walk.frame(node).child;
        let status = lifecycle::visit(walk, child, pass);
        if self.passes_over(walk, node, child, status) {
            self.run_from(walk, node, child + 1)
        } else {
            status
        }
    }

    fn act(&self, walk: &mut Walk, node: &CompiledNode, claim: Claim, _: Pass) -> Status {
        note_gate(walk, node, claim.child, true);
        self.interrupt(walk, node, claim.child)
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        let frame = walk.state.frame(node);
        match (plan, plan::of_child(walk, node, plan)) {
            (_, below) if walk.is_quiet.get() => below,
            (_, below) if *self != Self::Interrupting || frame.child == node.children.start => {
                below
            }
            _ if node.has_commitments => Plan::Walk,
            (Plan::Nothing, Plan::Update(below)) if below.watcher == NONE => {
                Plan::Update(Shortcut { watcher: frame.node, ..below })
            }
            (Plan::Nothing, Plan::Nothing) => {
                Plan::Update(Shortcut { watcher: frame.node, ..Shortcut::IDLE })
            }
            _ => Plan::Walk,
        }
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        match self {
            _ if restore::resume_child(walk, node, matches) => Status::Running,
            Self::Weighted => self.start(walk, node),
            Self::Priority | Self::Interrupting => {
                self.run_from(walk, node, saved.next_child(walk.tree, node))
            }
        }
    }

    /// Tests the gates to the left of the running child, up to the first that interrupts.
    fn interrupter(&self, walk: &mut Walk, node: &CompiledNode) -> Option<Index> {
        let Frame { child, stopped_by, .. } = *walk.frame(node);
        (node.children.start..child)
            .find(|higher| note_gate(walk, node, *higher, true) || *higher == stopped_by)
    }

    fn would_stop(&self, walk: &mut Walk, node: &CompiledNode) -> Option<Index> {
        if *self != Self::Interrupting {
            return None;
        }
        (node.children.start..walk.frame(node).child).find(|higher| {
            marks(walk.state, node)[(higher - node.children.start) as usize] == 0.0
                && guard::gate(walk, *higher)
        })
    }
}

impl NodeState for Selector {
    fn state_size(&self, children: u32) -> u32 {
        if *self == Self::Priority { 0 } else { children }
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running && *self != Self::Priority {
            saved.marks = writer.marks(node, writer.state.numbers(node));
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        if *self != Self::Priority {
            restore::marks(walk, node, 0, saved.map_or(&[], |saved| &saved.marks));
            for mark in marks(walk.state, node).iter_mut() {
                *mark = mark.clamp(0.0, HEAVIEST);
            }
        }
        Ok(())
    }
}
