//! A selector that tries its children by score. It keeps each child's last score, and then its [`Spent`] mark.
//! Its frame says whether a child has failed.

use super::prelude::*;
use super::spent::Spent;

#[derive(Clone, Copy)]
pub struct Utility {
    /// With `interrupt`, by how much a child must beat the running one.
    margin: Option<f64>,
}

impl Utility {
    pub fn new(node: &Node) -> Self {
        let margin = node.margin.as_ref().and_then(|margin| margin.as_f64());
        Self { margin: node.interrupt.then_some(margin.unwrap_or(0.0)) }
    }
}

fn spent(node: &CompiledNode) -> Spent<'_> {
    Spent { node, first: node.children.len() }
}

fn score(brain: &BrainState, node: &CompiledNode, child: Index) -> f64 {
    brain.numbers(node)[(child - node.children.start) as usize]
}

fn evaluate_scores(walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
    for (place, child) in node.children.clone().enumerate() {
        walk.state.numbers_mut(node)[place] = guard::weight(walk, walk.tree.node(child))?;
    }
    emit::reason(walk, node, || {
        let scored = |child| {
            (
                walk.tree.node(child).info.clone(),
                score(walk.state, node, child).clamp(-1e300, 1e300),
            )
        };
        What::Scores { scores: node.children.clone().map(scored).collect() }
    });
    Ok(())
}

/// Tries the best child that is not spent, until one runs or succeeds.
fn run_best(walk: &mut Walk, node: &CompiledNode) -> Status {
    while evaluate_scores(walk, node).is_ok() {
        let mut best = None;
        let mut best_score = 0.0;
        for child in node.children.clone() {
            let score = score(walk.state, node, child);
            if score > best_score && !spent(node).holds(walk.state, child) {
                best = Some(child);
                best_score = score;
            }
        }
        let Some(best) = best else {
            return if walk.frame(node).failed { Status::Failure } else { Status::Skipped };
        };
        let status = lifecycle::try_child(walk, node, best);
        if !passes_over(walk, node, best, status) {
            return status;
        }
    }
    Status::Failure
}

/// Whether the selector goes on to another child after this one stands so. If it does, this one is spent.
fn passes_over(walk: &mut Walk, node: &CompiledNode, child: Index, status: Status) -> bool {
    let is_spent = matches!(status, Status::Failure | Status::Skipped);
    if is_spent {
        walk.frame(node).failed |= status == Status::Failure;
        let is_open = guard::gate(walk, child);
        spent(node).add(walk.state, child, is_open);
    }
    is_spent
}

/// The first child that could run, and beats the running one by more than `margin`.
fn challenger(walk: &mut Walk, node: &CompiledNode, running: Index, margin: f64) -> Option<Index> {
    for child in node.children.clone() {
        if spent(node).holds(walk.state, child) {
            let is_open = guard::gate(walk, child);
            spent(node).note(walk.state, child, is_open);
        }
    }
    let bar = (score(walk.state, node, running) + margin).max(0.0);
    node.children.clone().find(|&child| {
        score(walk.state, node, child) > bar
            && !spent(node).holds(walk.state, child)
            && guard::gate(walk, child)
    })
}

impl Behaviour for Utility {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        let could_start = |walk: &mut Walk, child| {
            guard::weight(walk, walk.tree.node(child)).is_ok_and(|score| score > 0.0)
                && guard::gate(walk, child)
        };
        guard::is_open(walk, node) && node.children.clone().any(|child| could_start(walk, child))
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        spent(node).clear(walk.state);
        walk.frame(node).failed = false;
        run_best(walk, node)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let running = walk.frame(node).child;
        if let (Some(margin), Pass::Update { .. }) = (self.margin, pass) {
            if evaluate_scores(walk, node).is_err() {
                return Status::Failure;
            }
            let found_earlier = std::mem::replace(&mut walk.frame(node).stopped_by, NONE);
            let better = challenger(walk, node, running, margin).unwrap_or(found_earlier);
            if better != NONE {
                return self.act(walk, node, Claim::of(better), pass);
            }
        }
        self.advance_undisturbed(walk, node, pass)
    }

    fn act(&self, walk: &mut Walk, node: &CompiledNode, claim: Claim, _: Pass) -> Status {
        emit::reason(walk, walk.tree.node(claim.child), || What::Outscores);
        let running = walk.frame(node).child;
        lifecycle::abort(walk, running);
        self.start(walk, node)
    }

    #[inline]
    fn advance_undisturbed(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let running = walk.frame(node).child;
        let status = lifecycle::visit(walk, running, pass);
        if passes_over(walk, node, running, status) { run_best(walk, node) } else { status }
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if self.margin.is_some() && !walk.is_quiet.get() {
            Plan::Walk
        } else {
            plan::of_child(walk, node, plan)
        }
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        if restore::resume_child(walk, node, matches) {
            Status::Running
        } else {
            run_best(walk, node)
        }
    }

    fn would_stop(&self, walk: &mut Walk, node: &CompiledNode) -> Option<Index> {
        let margin = self.margin?;
        let running = walk.frame(node).child;
        // A score that cannot be worked out fails the selector.
        let Ok(own) = guard::weight(walk, walk.tree.node(running)) else { return Some(running) };
        let bar = (own + margin).max(0.0);
        for child in node.children.clone().filter(|child| *child != running) {
            let Ok(score) = guard::weight(walk, walk.tree.node(child)) else {
                return Some(running);
            };
            if score > bar
                && spent(node).could_be_freed(walk.state, child)
                && guard::gate(walk, child)
            {
                return Some(child);
            }
        }
        None
    }
}

impl NodeState for Utility {
    fn state_size(&self, children: u32) -> u32 {
        2 * children
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        spent(node).save(writer, saved);
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        spent(node).restore(walk, saved);
        Ok(())
    }

    fn scores<'s>(&self, brain: &'s BrainState, node: &CompiledNode) -> &'s [f64] {
        &brain.numbers(node)[..node.children.len()]
    }
}
