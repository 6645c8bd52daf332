//! A state machine. Its frame's child is the current state, which is running, resting or waiting. While the state
//! rests, the frame says whether it has succeeded or failed.

use std::collections::BTreeSet;

use super::*;
use crate::runtime::Message;
use crate::runtime::definition::{Own, Role, Target, Way};
use crate::tree::On;

named_state! {
    /// The time on the brain's clock at which the current state became that.
    since,
    /// While the current state waits: the first walk whose update pass may try it. Otherwise 0.
    due_in,
}

#[derive(Clone, Copy)]
pub struct States;

fn from_any(machine: &CompiledNode) -> &[Way] {
    if let Own::FromAny(ways) = &machine.definition.own { ways } else { &[] }
}

fn next(state: &CompiledNode) -> &[Way] {
    if let Role::State { next, .. } = &state.definition.role { next } else { &[] }
}

fn watches(state: &CompiledNode) -> impl Iterator<Item = &Way> {
    next(state).iter().filter(|way| way.on.is_none())
}

/// Whether the transition is for a state that has ended so.
fn fits(way: &Way, ending: On) -> bool {
    way.on == Some(ending) || way.on == Some(On::End)
}

/// A machine for the length of one pass.
struct Machine<'w, 'a> {
    walk: &'w mut Walk<'a>,
    node: &'a CompiledNode,
    /// None in the pass in which it was entered, whose event it must not hear.
    pass: Option<Pass>,
    /// The transitions from any state, up to the first that has been true in this pass.
    from_any: &'a [Way],
}

/// What a machine does next within a pass.
enum Move {
    GoTo(Target),
    /// The current state has been tried or visited, and stands so.
    Follow(Status),
}

impl<'w, 'a> Machine<'w, 'a> {
    fn new(walk: &'w mut Walk<'a>, node: &'a CompiledNode, pass: Option<Pass>) -> Self {
        Self { walk, node, pass, from_any: from_any(node) }
    }

    fn current(&mut self) -> (Index, &'a CompiledNode) {
        let index = self.walk.frame(self.node).child;
        (index, self.walk.tree.node(index))
    }

    /// The first of the current state's own transitions that fits. `self.elapsed` counts on while the state rests.
    #[inline]
    fn first_own(&mut self, ways: impl IntoIterator<Item = &'a Way>) -> Option<&'a Way> {
        let (index, current) = self.current();
        ways.into_iter().find(|way| {
            let Some(when) = &way.when else { return true };
            let lingers = when.code.needs.self_object
                && !self.walk.is_running(index)
                && self.walk.self_slot(current).is_ok();
            let count_from =
                |walk: &Walk, since| walk.self_object(current).map(|me| me.count_from(since));
            if lingers {
                count_from(self.walk, Some(state(self.walk.state, self.node).since));
            }
            let holds = self.walk.test(current, when, self.pass) == Ok(true);
            if lingers {
                count_from(self.walk, None);
            }
            holds
        })
    }

    fn take(&mut self, way: &Way, from_any: bool) -> Move {
        let (index, current) = self.current();
        let to = || match way.target {
            Target::State(place) => {
                Some(self.walk.tree.node(self.node.children.start + place).info.clone())
            }
            Target::End(_) => None,
        };
        self.walk.explain(current, || What::Transition { from_any, number: way.number, to: to() });
        self.walk.abort(index);
        Move::GoTo(way.target)
    }

    /// Takes the first true transition from any state, unless that leads to the current one.
    #[inline]
    fn leave_any_state(&mut self) -> Option<Move> {
        let ways = self.from_any;
        let first = ways.iter().position(|way| {
            let when = way.when.as_ref();
            when.is_some_and(|when| self.walk.test(self.node, when, self.pass) == Ok(true))
        })?;
        self.from_any = &ways[..first];
        let here = Target::State(self.current().0 - self.node.children.start);
        (ways[first].target != here).then(|| self.take(&ways[first], true))
    }

    /// Tests the transitions that may be taken at any time. A resting state's endings are among them.
    #[inline]
    fn watch(&mut self) -> Option<Move> {
        if let Some(step) = self.leave_any_state() {
            return Some(step);
        }
        let Frame { succeeded, failed, .. } = *self.walk.frame(self.node);
        let ways = next(self.current().1).iter().filter(|way| {
            way.on.is_none()
                || (succeeded && fits(way, On::Success))
                || (failed && fits(way, On::Failure))
        });
        self.first_own(ways).map(|way| self.take(way, false))
    }

    /// Goes from state to state, until one runs, rests or has to wait, or the machine ends.
    fn run(&mut self, mut step: Move) -> Status {
        let node = self.node;
        let mut tried = BTreeSet::new();
        loop {
            step = match step {
                Move::GoTo(Target::End(status)) | Move::Follow(status @ Status::Running) => {
                    return status;
                }
                Move::GoTo(Target::State(place)) => {
                    let index = node.children.start + place;
                    let waits = !tried.insert(place);
                    let clock = self.walk.state.clock;
                    let walks = self.walk.state.cold.walks as f64;
                    let own = state_mut(self.walk.state, node);
                    *own.since = clock;
                    *own.due_in = if waits { walks + 1.0 } else { 0.0 };
                    let frame = self.walk.frame(node);
                    frame.child = index;
                    frame.succeeded = false;
                    frame.failed = false;
                    if waits {
                        self.walk.explain(self.walk.tree.node(index), || What::Waits);
                        return Status::Running;
                    }
                    Move::Follow(self.walk.try_node(index))
                }
                Move::Follow(status) => {
                    if let Some(away) = self.leave_any_state() {
                        step = away;
                        continue;
                    }
                    let current = self.current().1;
                    let ending = if status == Status::Success { On::Success } else { On::Failure };
                    let ways = next(current);
                    if let Some(way) = self.first_own(ways.iter().filter(|way| fits(way, ending))) {
                        step = self.take(way, false);
                        continue;
                    }
                    if !ways.iter().any(|way| way.on.is_none() || fits(way, ending)) {
                        return status;
                    }
                    let frame = self.walk.frame(node);
                    frame.succeeded = ending == On::Success;
                    frame.failed = ending == On::Failure;
                    self.walk.explain(current, || What::Rests);
                    return Status::Running;
                }
            };
        }
    }
}

/// Whether a node has this id, or has been put round one that has.
fn holds_id(walk: &Walk, index: Index, id: &str) -> bool {
    let node = walk.tree.node(index);
    node.info.id == id
        || (!matches!(node.rule, Rule::Subtree(_))
            && node.children.clone().any(|child| holds_id(walk, child, id)))
}

/// Goes on from a save that stands in a state which is gone.
fn start_heir<'a>(walk: &mut Walk<'a>, node: &'a CompiledNode, id: &String) -> Status {
    let heir = node.children.clone().find(|state| {
        let role = &walk.tree.node(*state).definition.role;
        matches!(role, Role::State { was, .. } if was.contains(id))
    });
    if let Some(heir) = heir {
        return start_at(walk, node, heir - node.children.start);
    }
    let words = format!(
        "the save stands in state \"{id}\", which tree \"{}\" no longer has, so node \"{}\" fails; \
         list that id in the \"was\" of the state that takes over",
        node.info.tree, node.info.id
    );
    walk.core.sandbox.surroundings.tell(Message::Warning(&words));
    Status::Failure
}

/// Starts at this place among the states, as a machine that has just been entered.
fn start_at<'a>(walk: &mut Walk<'a>, node: &'a CompiledNode, place: u32) -> Status {
    if node.children.is_empty() {
        return Status::Skipped;
    }
    Machine::new(walk, node, None).run(Move::GoTo(Target::State(place)))
}

impl Behaviour for States {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        start_at(walk, node, 0)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        let mut machine = Machine::new(walk, node, Some(pass));
        let current = machine.current().0;
        let due_in = state(machine.walk.state, node).due_in;
        let step = match machine.watch() {
            Some(step) => step,
            None if machine.walk.is_running(current) => match machine.walk.visit(current, pass) {
                Status::Running => return Status::Running,
                status => Move::Follow(status),
            },
            None if due_in > 0.0
                && machine.walk.state.cold.walks as f64 >= due_in
                && matches!(pass, Pass::Update { .. }) =>
            {
                Move::GoTo(Target::State(current - node.children.start))
            }
            None => return Status::Running,
        };
        machine.run(step)
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node) == Ok(true)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        let current = walk.state.frame(node).child;
        let has_watches =
            !from_any(node).is_empty() || watches(walk.tree.node(current)).next().is_some();
        if has_watches || !walk.is_running(current) {
            Plan::Walk
        } else {
            walk.plan_child(node, plan)
        }
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        let own = state(writer.state, node);
        let current = writer.state.frame(node).child;
        if saved.running && node.children.contains(&current) {
            saved.resume = Some(writer.id(current));
            saved.amount = own.since;
            saved.spent = own.due_in.min(1.0);
            if !writer.is_running(current) {
                saved.held = writer.memory(writer.tree.node(current));
            }
        }
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let since = saved.map_or(walk.state.clock, |saved| saved.amount);
        let own = state_mut(walk.state, node);
        *own.since = since;
        *own.due_in = saved.map_or(0.0, |saved| saved.spent.min(1.0));
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        if walk.resume_child(node, matches) {
            return Status::Running;
        }
        let Some(id) = &saved.resume else { return start_at(walk, node, 0) };
        let Some(index) = node.children.clone().find(|state| holds_id(walk, *state, id)) else {
            matches.gone_states.push(id.clone());
            return start_heir(walk, node, id);
        };
        if saved.child.is_some() {
            return start_at(walk, node, index - node.children.start);
        }
        walk.frame(node).child = index;
        let current = walk.tree.node(index);
        if let Ok(memory) = walk.saved_value(current, &saved.held) {
            // An error here has been reported, and leaves the state with an empty memory.
            let _ = walk.resume_self(current, Some((0.0, memory)));
            walk.end_self(current);
        }
        Status::Running
    }
}
