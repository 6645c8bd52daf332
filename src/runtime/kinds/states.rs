//! A state machine. Its frame's child is the current state, which is running, resting or waiting. While the state
//! rests, the frame says whether it has succeeded or failed.

use std::collections::BTreeSet;

use super::prelude::*;
use crate::runtime::load::{ChildRole, CompiledTransition, KindCode, TransitionTarget};
use crate::runtime::report::Message;
use crate::runtime::tick::{commitment, locals, restraint};
use crate::tree::On;

named_state! {
    /// The time on the brain's clock at which the current state became that.
    since,
    /// While the current state waits: the first walk whose update pass may try it. Otherwise 0.
    due_in,
}

pub struct States;

fn from_any(machine: &CompiledNode) -> &[CompiledTransition] {
    if let KindCode::FromAny(transitions) = &machine.definition.own { transitions } else { &[] }
}

fn next(state: &CompiledNode) -> &[CompiledTransition] {
    if let ChildRole::State { next, .. } = &state.definition.role { next } else { &[] }
}

fn watches(state: &CompiledNode) -> impl Iterator<Item = &CompiledTransition> {
    next(state).iter().filter(|transition| transition.on.is_none())
}

/// Whether the transition is for a state that has ended so.
fn fits(transition: &CompiledTransition, ending: On) -> bool {
    transition.on == Some(ending) || transition.on == Some(On::End)
}

/// A machine for the length of one pass.
struct MachinePass<'w, 'a> {
    walk: &'w mut Walk<'a>,
    node: &'w CompiledNode,
    /// None in the pass in which it was entered, whose event it must not hear.
    pass: Option<Pass>,
    /// The transitions from any state, up to the first that has been true in this pass.
    from_any: &'w [CompiledTransition],
}

/// What a machine does next within a pass.
enum MachineStep {
    GoTo(TransitionTarget),
    /// The current state has been tried or visited, and stands so.
    Follow(Status),
}

impl<'w, 'a> MachinePass<'w, 'a> {
    fn new(walk: &'w mut Walk<'a>, node: &'w CompiledNode, pass: Option<Pass>) -> Self {
        Self { walk, node, pass, from_any: from_any(node) }
    }

    fn current(&mut self) -> (Index, &'w CompiledNode) {
        let index = self.walk.frame(self.node).child;
        (index, self.walk.tree.node(index))
    }

    /// The first of the current state's own transitions that fits. `self.elapsed` counts on while the state rests.
    #[inline]
    fn first_own(
        &mut self,
        transitions: impl IntoIterator<Item = &'w CompiledTransition>,
    ) -> Option<&'w CompiledTransition> {
        let (index, current) = self.current();
        transitions.into_iter().find(|transition| {
            let Some(when) = &transition.when else {
                return restraint::allows_transition(self.walk, self.node);
            };
            let is_resting = when.code.uses.self_object
                && !self.walk.is_running(index)
                && locals::self_slot(self.walk, current).is_ok();
            if is_resting && let Some(me) = self.walk.self_object(current) {
                me.count_from(Some(state(self.walk.state, self.node).since));
            }
            let holds = restraint::test(self.walk, current, when, self.pass) == Ok(true);
            if is_resting && let Some(me) = self.walk.self_object(current) {
                me.count_from(None);
            }
            holds && restraint::allows_transition(self.walk, self.node)
        })
    }

    fn take(&mut self, transition: &CompiledTransition, from_any: bool) -> MachineStep {
        self.walk.unsettle();
        let (index, current) = self.current();
        let to = || match transition.target {
            TransitionTarget::State(place) => {
                Some(self.walk.tree.node(self.node.children.start + place).info.clone())
            }
            TransitionTarget::End(_) => None,
        };
        emit::reason(self.walk, current, || What::Transition {
            from_any,
            number: transition.number,
            to: to(),
        });
        lifecycle::abort(self.walk, index);
        MachineStep::GoTo(transition.target)
    }

    /// The first true transition from any state, unless that leads to the current one.
    #[inline]
    fn first_from_any(&mut self) -> Option<&'w CompiledTransition> {
        let transitions = self.from_any;
        let first = transitions.iter().position(|transition| {
            let when = transition.when.as_ref();
            when.is_some_and(|when| {
                restraint::test(self.walk, self.node, when, self.pass) == Ok(true)
            }) && restraint::allows_leaving_any_state(self.walk)
        })?;
        self.from_any = &transitions[..first];
        self.walk.unsettle();
        let here = TransitionTarget::State(self.current().0 - self.node.children.start);
        Some(&transitions[first]).filter(|transition| transition.target != here)
    }

    /// The first true one of the transitions that may be taken at any time, and whether it is from any state.
    /// A resting state's endings are among them.
    #[inline]
    fn watch(&mut self) -> Option<(&'w CompiledTransition, bool)> {
        if let Some(transition) = self.first_from_any() {
            return Some((transition, true));
        }
        let Frame { succeeded, failed, .. } = *self.walk.frame(self.node);
        let transitions = next(self.current().1).iter().filter(|transition| {
            transition.on.is_none()
                || (succeeded && fits(transition, On::Success))
                || (failed && fits(transition, On::Failure))
        });
        self.first_own(transitions).map(|transition| (transition, false))
    }

    /// Goes from state to state, until one runs, rests or has to wait, or the machine ends.
    fn run(&mut self, mut step: MachineStep) -> Status {
        let node = self.node;
        let mut tried = BTreeSet::new();
        loop {
            step = match step {
                MachineStep::GoTo(TransitionTarget::End(status))
                | MachineStep::Follow(status @ Status::Running) => {
                    return status;
                }
                MachineStep::GoTo(TransitionTarget::State(place)) => {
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
                        emit::reason(self.walk, self.walk.tree.node(index), || What::Waits);
                        return Status::Running;
                    }
                    MachineStep::Follow(lifecycle::try_node(self.walk, index))
                }
                MachineStep::Follow(status) => {
                    if let Some(transition) = self.first_from_any() {
                        step = self.take(transition, true);
                        continue;
                    }
                    let current = self.current().1;
                    let ending = if status == Status::Success { On::Success } else { On::Failure };
                    let transitions = next(current);
                    if let Some(transition) = self
                        .first_own(transitions.iter().filter(|transition| fits(transition, ending)))
                    {
                        step = self.take(transition, false);
                        continue;
                    }
                    if !transitions
                        .iter()
                        .any(|transition| transition.on.is_none() || fits(transition, ending))
                    {
                        return status;
                    }
                    let frame = self.walk.frame(node);
                    frame.succeeded = ending == On::Success;
                    frame.failed = ending == On::Failure;
                    emit::reason(self.walk, current, || What::Rests);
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
        || (node.kind != Kind::Subtree
            && node.children.clone().any(|child| holds_id(walk, child, id)))
}

/// Goes on from a save that stands in a state which is gone.
fn start_heir(walk: &mut Walk, node: &CompiledNode, id: &String) -> Status {
    let heir = node.children.clone().find(|state| {
        let role = &walk.tree.node(*state).definition.role;
        matches!(role, ChildRole::State { was, .. } if was.contains(id))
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
fn start_at(walk: &mut Walk, node: &CompiledNode, place: u32) -> Status {
    if node.children.is_empty() {
        return Status::Skipped;
    }
    MachinePass::new(walk, node, None).run(MachineStep::GoTo(TransitionTarget::State(place)))
}

impl Behaviour for States {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        start_at(walk, node, 0)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        let mut machine = MachinePass::new(walk, node, Some(pass));
        let current = machine.current().0;
        let due_in = state(machine.walk.state, node).due_in;
        let step = match machine.watch() {
            Some((transition, from_any)) => machine.take(transition, from_any),
            None if machine.walk.is_running(current) => {
                match lifecycle::visit(machine.walk, current, pass) {
                    Status::Running => return Status::Running,
                    status => MachineStep::Follow(status),
                }
            }
            None if due_in > 0.0
                && machine.walk.state.cold.walks as f64 >= due_in
                && matches!(pass, Pass::Update { .. }) =>
            {
                MachineStep::GoTo(TransitionTarget::State(current - node.children.start))
            }
            None => return Status::Running,
        };
        machine.run(step)
    }

    fn claim(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass, _: bool) -> Option<Claim> {
        let (transition, from_any) = MachinePass::new(walk, node, Some(pass)).watch()?;
        let child = match transition.target {
            TransitionTarget::State(place) => node.children.start + place,
            TransitionTarget::End(_) => node.index,
        };
        Some(Claim { child, transition: Some((transition.number, from_any)) })
    }

    fn advance_undisturbed(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        match lifecycle::visit_child(walk, node, pass) {
            // A transition that was held off goes before the state's ending.
            _ if commitment::is_to_act(walk, node) => Status::Running,
            status => MachinePass::new(walk, node, Some(pass)).run(MachineStep::Follow(status)),
        }
    }

    fn act(&self, walk: &mut Walk, node: &CompiledNode, claim: Claim, pass: Pass) -> Status {
        let mut machine = MachinePass::new(walk, node, Some(pass));
        let (number, is_from_any) = claim.transition.unwrap_or_default();
        let list = if is_from_any { from_any(node) } else { next(machine.current().1) };
        let place = list.partition_point(|transition| transition.number < number);
        if is_from_any {
            machine.from_any = &list[..place];
        }
        let step = machine.take(&list[place], is_from_any);
        machine.run(step)
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        let current = walk.state.frame(node).child;
        let has_watches =
            !from_any(node).is_empty() || watches(walk.tree.node(current)).next().is_some();
        let is_quiet = walk.is_quiet.get();
        match walk.is_running(current) {
            true if is_quiet || !has_watches => plan::of_child(walk, node, plan),
            false if is_quiet && state(walk.state, node).due_in == 0.0 => plan,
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
        if restore::resume_child(walk, node, matches) {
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
        if let Ok(memory) = restore::value(walk, current, &saved.held) {
            // An error here has been reported, and leaves the state with an empty memory.
            let _ = locals::resume_self(walk, current, Some((0.0, memory)));
            locals::end_self(walk, current);
        }
        Status::Running
    }
}

impl NodeState for States {
    fn state_size(&self, _: u32) -> u32 {
        STATE_SIZE
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        let own = state(writer.state, node);
        let current = writer.state.frame(node).child;
        if saved.running && node.children.contains(&current) {
            saved.resume = Some(writer.id(current));
            saved[Quantity::StateBegan] = own.since;
            saved[Quantity::IsWaiting] = own.due_in.min(1.0);
            if !writer.is_running(current) {
                saved.held = writer.memory(writer.tree.node(current));
            }
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let since = saved.map_or(walk.state.clock, |saved| saved[Quantity::StateBegan]);
        let own = state_mut(walk.state, node);
        *own.since = since;
        *own.due_in = saved.map_or(0.0, |saved| saved[Quantity::IsWaiting].min(1.0));
        Ok(())
    }
}
