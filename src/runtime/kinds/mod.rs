//! How each kind of node behaves, one to a file. A kind decides results; it never calls `enter` or
//! `exit` itself.

/// Declares the numbers that a brain keeps for each node of a kind. `state` reads them by name,
/// `state_mut` changes them, and `STATE_SIZE` counts them. Each starts as 0, and outlasts a run.
macro_rules! named_state {
    ($($(#[$doc:meta])* $field:ident,)+) => {
        struct NamedState<T> { $($(#[$doc])* $field: T),+ }

        const STATE_SIZE: u32 = [$(stringify!($field)),+].len() as u32;

        #[inline]
        fn state(brain: &State, node: &CompiledNode) -> NamedState<f64> {
            let [$($field),+] = *brain.numbers(node).first_chunk().expect("the kind has asked for these");
            NamedState { $($field),+ }
        }

        #[inline]
        fn state_mut<'s>(brain: &'s mut State, node: &CompiledNode) -> NamedState<&'s mut f64> {
            let [$($field),+] = brain.numbers_mut(node).first_chunk_mut().expect("the kind has asked for these");
            NamedState { $($field),+ }
        }
    };
}

mod action;
mod r#await;
mod choice;
mod condition;
mod cooldown;
mod disabled;
mod force;
mod invert;
mod limit;
mod parallel;
mod repeat;
mod schedule;
mod selector;
mod sequence;
mod some;
mod spent;
mod states;
mod subtree;
mod timeout;
mod utility;

use super::Status;
use super::compile::{CompiledNode, Index, NONE};
use super::hooks::Failed;
use super::save::{Matches, SavedNode, Writer};
use super::state::{Frame, Plan, State};
use super::trace::What;
use super::walk::{Pass, SLACK, Walk};
use crate::tree::{Field, Kind, Node};

/// What a kind must say. Its value holds the node's own fields, and all brains share it.
pub(super) trait Behaviour: Copy {
    fn new(node: &Node) -> Self;

    /// How many numbers a brain keeps for the node.
    fn state_size(self, children: u32) -> u32;

    /// What the node does once it has been entered.
    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status;

    /// What the running node does with a pass.
    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status;

    /// Whether the node, which is not running, could get going. It must draw nothing.
    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool;

    /// What a tick with no events must do for the running node, added to `plan`.
    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan;

    /// Adds the node's own state to a save. `saved.running` says whether it is running.
    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode);

    /// Takes up what `save` wrote of a run. With no `saved`, the node has been put round a running one since.
    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed>;

    /// Enters the restored node's running children, or goes on without those that are gone.
    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status;

    /// Works out the node's own values. It is part of the guard, between `when` and `detect`.
    fn prepare<'a>(self, _: &mut Walk<'a>, _: &'a CompiledNode) -> Result<(), Failed> {
        Ok(())
    }

    /// The last part of the guard, for a kind whose row in the table `closes`.
    fn admits(self, _: &mut Walk, _: &CompiledNode) -> bool {
        true
    }

    /// If an update pass would now stop the running node's branch: the child that would take over, or else the one
    /// that would be stopped. It must note nothing.
    fn would_stop<'a>(self, _: &mut Walk<'a>, _: &'a CompiledNode) -> Option<Index> {
        None
    }

    /// Notes, as a run ends, what later runs need to know.
    fn end(self, _: &mut State, _: &CompiledNode, _: Frame, _: Status) {}

    /// Takes up what `save` wrote for later runs. It is called whether or not the node was running.
    fn restore_lasting(self, _: &mut Walk, _: &CompiledNode, _: &SavedNode) {}

    /// For a kind that counts the runs in which an action was entered: `saved.spent` once the saved
    /// run is counted too. Such a count outlasts a reload, and a change of script.
    fn count_saved_run(self, _saved: &SavedNode, _clock: f64) -> Option<f64> {
        None
    }

    /// What its card shows while it is counting.
    fn remaining(self, _: &State, _: &CompiledNode, _is_running: bool) -> Option<String> {
        None
    }

    /// Each child's score as it was last worked out, for a kind that has scores.
    fn scores<'s>(self, _: &'s State, _: &CompiledNode) -> &'s [f64] {
        &[]
    }

    /// Whether several of its children may run at once.
    fn is_parallel(self) -> bool {
        false
    }

    /// Whether it ends by itself when a time is up, so that nothing below it is stuck.
    fn has_deadline(self) -> bool {
        false
    }
}

macro_rules! rules {
    ($($module:ident::$name:ident),*) => {
        /// The behaviour of one node.
        #[derive(Clone, Copy)]
        pub(super) enum Rule { Disabled(disabled::Disabled),
            Utility(utility::Utility),
            Some(some::SomeOf), $($name($module::$name)),* }

        impl Rule {
            pub fn of(node: &Node) -> Self {
                match node.kind {
                    _ if node.disabled => Self::Disabled(Behaviour::new(node)),
                    _ if node.reads(Field::Score) => Self::Utility(Behaviour::new(node)),
                    _ if node.reads(Field::Need) => Self::Some(Behaviour::new(node)),
                    $(Kind::$name => Self::$name(Behaviour::new(node))),*
                }
            }
        }

        /// Calls a method of [`Behaviour`] on whichever kind a rule holds.
        macro_rules! dispatch {
            ($rule:expr, $method:ident $arguments:tt) => {{
                use $crate::runtime::kinds::{Behaviour, Rule};
                match $rule {
                    Rule::Disabled(own) => own.$method $arguments,
                    Rule::Utility(own) => own.$method $arguments,
                    Rule::Some(own) => own.$method $arguments,
                    $(Rule::$name(own) => own.$method $arguments),*
                }
            }};
        }
        pub(super) use dispatch;
    };
}

rules! {
    action::Action, condition::Condition,
    r#await::Await, subtree::Subtree, sequence::Sequence, selector::Selector,
    parallel::Parallel,
    schedule::Schedule,
    states::States,
    choice::Choice, invert::Invert, force::Force, repeat::Repeat, cooldown::Cooldown,
    timeout::Timeout, limit::Limit
}

impl Rule {
    pub fn counts_runs(self) -> bool {
        dispatch!(self, count_saved_run(&SavedNode::default(), 0.0)).is_some()
    }
}

/// The steps that kinds with children have in common.
impl<'a> Walk<'a> {
    /// Tries `child` as the one child that is running.
    #[inline]
    fn try_child(&mut self, node: &CompiledNode, child: Index) -> Status {
        self.frame(node).child = child;
        self.try_node(child)
    }

    #[inline]
    fn try_only_child(&mut self, node: &CompiledNode) -> Status {
        self.try_child(node, node.children.start)
    }

    #[inline]
    fn visit_child(&mut self, node: &CompiledNode, pass: Pass) -> Status {
        let child = self.frame(node).child;
        self.visit(child, pass)
    }

    /// The usual gate: the node's guard is open, and so is the gate of one of its children.
    fn any_child_could_start(&mut self, node: &'a CompiledNode) -> bool {
        self.guard(node) == Ok(true) && node.children.clone().any(|child| self.gate(child))
    }

    /// The usual plan: a tick has only the running child to attend to.
    fn plan_child(&self, node: &CompiledNode, plan: Plan) -> Plan {
        self.plan_below(self.state.frame(node).child, plan)
    }

    /// Enters a restored node's only child, or tries it if it was not running.
    fn resume_only_child(&mut self, node: &CompiledNode, matches: &mut Matches) -> Status {
        if self.resume_child(node, matches) { Status::Running } else { self.try_only_child(node) }
    }
}
