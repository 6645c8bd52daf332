//! When a node that is due may not start: below a node that is about to stop its branch, and once the agent is gone.
//! Such a node counts as running, though it is never entered.

use std::cell::Cell;
use std::rc::Rc;

use super::Status;
use super::compile::{CompiledNode, Index, NONE};
use super::kinds::{Rule, dispatch};
use super::sandbox::DIED;
use super::walk::{Pass, Walk};

/// Tells an agent's brains that he has died or left. Give each of them a clone with
/// [`Spawn::life`](crate::Spawn::life). A function that a script calls may hold one too.
#[derive(Clone, Default)]
pub struct Life(Rc<Cell<Fate>>);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    #[default]
    Alive,
    Dead,
    Left,
}

impl Life {
    /// The agent is alive.
    pub fn new() -> Self {
        Self::default()
    }

    /// From now on, his brains start only what the event `Died` sets off.
    pub fn die(&self) {
        self.0.set(self.0.get().max(Fate::Dead));
    }

    /// From now on, his brains start no node.
    pub fn leave(&self) {
        self.0.set(Fate::Left);
    }
}

impl<'a> Walk<'a> {
    #[inline]
    fn fate(&self) -> Fate {
        self.state.cold.life.as_ref().map_or(Fate::Alive, |life| life.0.get())
    }

    #[inline]
    pub(super) fn is_restrained(&self) -> bool {
        self.is_held || self.fate() != Fate::Alive
    }

    /// How a node stands that is due while the walk is restrained. None if it may be tried as usual.
    #[cold]
    pub(super) fn restrain(&mut self, index: Index, node: &'a CompiledNode) -> Option<Status> {
        if self.is_held || self.fate() == Fate::Left {
            return Some(Status::Running);
        }
        if matches!(node.rule, Rule::Condition(_) | Rule::Disabled(_)) {
            return None;
        }
        let follows_death = &self.core.sandbox.surroundings.follows_death;
        if !follows_death.get() {
            if !self.gate(index) {
                follows_death.set(false);
                return Some(self.passed(node, node.if_closed));
            }
            if !follows_death.get() {
                return Some(Status::Running);
            }
        }
        let first = &mut self.state.cold.first_run_after_death;
        *first = (*first).min(self.core.runs.get() + 1);
        None
    }

    /// Notes whether what this running node does next follows from its agent's death.
    #[inline]
    pub(super) fn trace_cause(&self, node: &CompiledNode, pass: Option<Pass>) {
        if self.fate() != Fate::Dead {
            return;
        }
        let sandbox = &self.core.sandbox;
        let is_told = match (node.rule, pass) {
            (Rule::Action(_) | Rule::Choice(_), Some(Pass::Event { values, .. })) => {
                sandbox.store.get::<mlua::LuaString>(values).is_ok_and(|name| name == DIED)
            }
            _ => false,
        };
        let is_later = self.state.frame(node).run >= self.state.cold.first_run_after_death;
        sandbox.surroundings.follows_death.set(is_told || is_later);
    }

    /// Asks, in an event pass, whether the update pass is to stop this running node's branch. A yes stands until then.
    pub(super) fn is_to_stop(&mut self, index: Index, node: &'a CompiledNode) -> bool {
        let cause = self.frame(node).stopped_by;
        if node.recheck && cause != index && !self.recheck_holds(node) {
            self.frame(node).stopped_by = index;
        } else if cause == NONE {
            let child = dispatch!(node.rule, would_stop(self, node));
            self.frame(node).stopped_by = child.unwrap_or(NONE);
        }
        self.frame(node).stopped_by != NONE
    }
}
