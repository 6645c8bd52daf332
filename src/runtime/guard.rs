//! The tests that decide whether a node may run: its guard, its gate and its recheck.

use super::compile::{CompiledNode, Index};
use super::definition::{Number, Role};
use super::hooks::Failed;
use super::kinds::{Rule, dispatch};
use super::sandbox::Slot;
use super::script::{Expression, Hook};
use super::trace::What;
use super::walk::{Pass, Walk};
use crate::chance::Choice;

impl<'a> Walk<'a> {
    /// `when`, then the node's values, then `detect()`, then its kind's own test.
    /// The node is not running.
    #[inline(always)]
    pub(super) fn guard(&mut self, node: &'a CompiledNode) -> Result<bool, Failed> {
        Ok(self.when(node)? && (node.plain || self.rest_of_guard(node)?))
    }

    fn rest_of_guard(&mut self, node: &'a CompiledNode) -> Result<bool, Failed> {
        self.evaluate_params(node)?;
        dispatch!(node.rule, prepare(self, node))?;
        Ok(self.detect(node)? && dispatch!(node.rule, admits(self, node)))
    }

    /// The node's `times` or `seconds`; infinite if it has none.
    pub(super) fn amount(&mut self, node: &CompiledNode) -> Result<f64, Failed> {
        node.definition
            .amount
            .as_ref()
            .map_or(Ok(f64::INFINITY), |amount| self.read_number(node, amount))
    }

    #[inline(always)]
    fn when(&mut self, node: &'a CompiledNode) -> Result<bool, Failed> {
        match &node.definition.when {
            Some(when) => {
                let reply = self.as_guard(node, |walk| walk.evaluate(node, when, Slot::NIL, false));
                Ok(reply?.is_true())
            }
            None => Ok(true),
        }
    }

    fn detect(&mut self, node: &'a CompiledNode) -> Result<bool, Failed> {
        match self.copy_script(node)?.get(Hook::Detect) {
            Some(hook) => {
                let run = self.run_of(node);
                let call = |walk: &mut Self| walk.call_hook(node, Hook::Detect, hook, run, &[]);
                Ok(self.as_guard(node, call)?.is_true())
            }
            None => Ok(true),
        }
    }

    /// Runs a node's `when` or `detect()`, in which each event is heard only until it has opened that guard.
    #[inline(always)]
    fn as_guard<T>(&mut self, node: &CompiledNode, test: impl FnOnce(&mut Self) -> T) -> T {
        let used_up = &self.core.sandbox.surroundings.used_up;
        if self.has_events {
            used_up.set(self.core.openings.borrow().get(&node.index).copied().unwrap_or(0));
        }
        let result = test(self);
        if self.has_events {
            used_up.set(0);
        }
        result
    }

    /// The node is about to be entered, or as a condition has succeeded.
    #[inline]
    pub(super) fn count_opening(&self, node: &CompiledNode) {
        if self.has_events
            && (node.definition.when.is_some() || self.hooks(node).get(Hook::Detect).is_some())
        {
            *self.core.openings.borrow_mut().entry(node.index).or_default() += 1;
        }
    }

    #[inline]
    pub(super) fn draw_chance(&mut self, node: &'a CompiledNode) -> Result<bool, Failed> {
        match &node.definition.chance {
            Some(chance) => {
                let chance = self.read_number(node, chance)?;
                let drawn = self.core.sandbox.surroundings.choose(Choice::Chance(chance));
                self.explain(node, || What::Chance { chance, drawn });
                Ok(chance > drawn)
            }
            None => Ok(true),
        }
    }

    /// The node's weight or its score.
    pub(super) fn weight(&mut self, node: &'a CompiledNode) -> Result<f64, Failed> {
        let Role::Number(weight) = &node.definition.role else { return Ok(1.0) };
        if let Number::Computed(expression) = weight {
            self.evaluate_params_for(node, expression)?;
        }
        self.read_number(node, weight)
    }

    /// Evaluates the node's parameters, if the expression may read them. Those of a running node stay fixed.
    pub(super) fn evaluate_params_for(
        &mut self,
        node: &'a CompiledNode,
        expression: &Expression,
    ) -> Result<(), Failed> {
        if expression.code.needs.params && self.run_of(node) == 0 {
            self.evaluate_params(node)
        } else {
            Ok(())
        }
    }

    /// Evaluates an await's test or a transition's. `heard` knows only the event of `pass` meanwhile.
    pub(super) fn test(
        &mut self,
        node: &CompiledNode,
        test: &Expression,
        pass: Option<Pass>,
    ) -> Result<bool, Failed> {
        let audible = &self.core.sandbox.surroundings.audible;
        let all = audible.replace(match pass {
            Some(Pass::Event { index, .. }) => (index, index + 1),
            _ => (0, 0),
        });
        let reply = self.evaluate_as(node, self.run_of(node), test, Slot::NIL, false);
        audible.set(all);
        Ok(reply?.is_true())
    }

    /// Whether the tests of a running node with `recheck` are true.
    pub(super) fn recheck_holds(&mut self, node: &'a CompiledNode) -> bool {
        self.when(node) == Ok(true)
            && self.detect(node) == Ok(true)
            && match node.rule {
                Rule::Sequence(sequence) => sequence.leading_conditions_hold(self, node),
                _ => true,
            }
    }

    /// Whether a running node with `recheck` may go on. `has_failed` says that an event pass has found that it may not.
    pub(super) fn passes_recheck(&mut self, node: &'a CompiledNode, has_failed: bool) -> bool {
        let holds = self.recheck_holds(node) && !has_failed;
        self.explain(node, || What::Recheck { holds });
        holds
    }

    /// Whether a node that is not running could get going. It draws nothing.
    pub(super) fn gate(&mut self, index: Index) -> bool {
        let node = self.tree.node(index);
        dispatch!(node.rule, gate(self, node))
    }
}
