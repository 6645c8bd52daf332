//! A selector that tries its children by score. It keeps each child's last score, and then its [`Spent`] mark.
//! Its frame says whether a child has failed.

use super::spent::Spent;
use super::*;

#[derive(Clone, Copy)]
pub struct Utility {
    /// With `interrupt`, by how much a child must beat the running one.
    margin: Option<f64>,
}

fn spent(node: &CompiledNode) -> Spent<'_> {
    Spent { node, first: node.children.len() }
}

fn score(brain: &State, node: &CompiledNode, child: Index) -> f64 {
    brain.numbers(node)[(child - node.children.start) as usize]
}

fn evaluate_scores<'a>(walk: &mut Walk<'a>, node: &'a CompiledNode) -> Result<(), Failed> {
    for (place, child) in node.children.clone().enumerate() {
        walk.state.numbers_mut(node)[place] = walk.weight(walk.tree.node(child))?;
    }
    walk.explain(node, || {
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
fn run_best<'a>(walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
    while evaluate_scores(walk, node).is_ok() {
        let mut best = (0.0, NONE);
        for child in node.children.clone().filter(|child| !spent(node).holds(walk.state, *child)) {
            if score(walk.state, node, child) > best.0 {
                best = (score(walk.state, node, child), child);
            }
        }
        if best.1 == NONE {
            return if walk.frame(node).failed { Status::Failure } else { Status::Skipped };
        }
        let status = walk.try_child(node, best.1);
        if !passes_over(walk, node, best.1, status) {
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
        let is_open = walk.gate(child);
        spent(node).add(walk.state, child, is_open);
    }
    is_spent
}

/// The first child that could run, and beats the running one by more than `margin`.
fn challenger(walk: &mut Walk, node: &CompiledNode, running: Index, margin: f64) -> Option<Index> {
    for child in node.children.clone() {
        if spent(node).holds(walk.state, child) {
            let is_open = walk.gate(child);
            spent(node).note(walk.state, child, is_open);
        }
    }
    let bar = (score(walk.state, node, running) + margin).max(0.0);
    node.children.clone().find(|&child| {
        score(walk.state, node, child) > bar
            && !spent(node).holds(walk.state, child)
            && walk.gate(child)
    })
}

impl Behaviour for Utility {
    fn new(node: &Node) -> Self {
        let margin = node.margin.as_ref().and_then(|margin| margin.as_f64());
        Self { margin: node.interrupt.then_some(margin.unwrap_or(0.0)) }
    }

    fn state_size(self, children: u32) -> u32 {
        2 * children
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        spent(node).clear(walk.state);
        walk.frame(node).failed = false;
        run_best(walk, node)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        let running = walk.frame(node).child;
        if let (Some(margin), Pass::Update { .. }) = (self.margin, pass) {
            if evaluate_scores(walk, node).is_err() {
                return Status::Failure;
            }
            let found_earlier = std::mem::replace(&mut walk.frame(node).stopped_by, NONE);
            let better = challenger(walk, node, running, margin).unwrap_or(found_earlier);
            if better != NONE {
                walk.explain(walk.tree.node(better), || What::Outscores);
                walk.abort(running);
                return self.start(walk, node);
            }
        }
        let status = walk.visit(running, pass);
        if passes_over(walk, node, running, status) { run_best(walk, node) } else { status }
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        let could_start = |walk: &mut Walk, child| {
            walk.weight(walk.tree.node(child)).is_ok_and(|score| score > 0.0) && walk.gate(child)
        };
        walk.guard(node) == Ok(true) && node.children.clone().any(|child| could_start(walk, child))
    }

    fn would_stop<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Option<Index> {
        let margin = self.margin?;
        let running = walk.frame(node).child;
        // A score that cannot be worked out fails the selector.
        let Ok(own) = walk.weight(walk.tree.node(running)) else { return Some(running) };
        let bar = (own + margin).max(0.0);
        for child in node.children.clone().filter(|child| *child != running) {
            let Ok(score) = walk.weight(walk.tree.node(child)) else { return Some(running) };
            if score > bar && spent(node).could_be_freed(walk.state, child) && walk.gate(child) {
                return Some(child);
            }
        }
        None
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if self.margin.is_some() { Plan::Walk } else { walk.plan_child(node, plan) }
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        spent(node).save(writer, saved);
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        spent(node).restore(walk, saved);
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        if walk.resume_child(node, matches) { Status::Running } else { run_best(walk, node) }
    }

    fn scores<'s>(self, brain: &'s State, node: &CompiledNode) -> &'s [f64] {
        &brain.numbers(node)[..node.children.len()]
    }
}
