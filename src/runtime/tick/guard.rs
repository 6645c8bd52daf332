//! The tests that decide whether a node may run: its guard, its gate and its recheck.

use super::walk::{Failed, Pass, Walk};
use super::{calls, emit, inputs};
use crate::chance::Choice;
use crate::runtime::load::{ChildRole, CompiledNode, Expression, Index, NumberSource};
use crate::runtime::report::{Hook, What};

/// Tests a node that is not running: `when`, then its values, then `detect()`, then its kind's own test.
#[inline(always)]
pub fn evaluate(walk: &mut Walk, node: &CompiledNode) -> Result<bool, Failed> {
    Ok(when(walk, node)? && (node.has_simple_guard || rest_of_guard(walk, node)?))
}

/// As [`evaluate`], where an error counts as closed.
#[inline(always)]
pub fn is_open(walk: &mut Walk, node: &CompiledNode) -> bool {
    evaluate(walk, node) == Ok(true)
}

fn rest_of_guard(walk: &mut Walk, node: &CompiledNode) -> Result<bool, Failed> {
    inputs::fill_params(walk, node, &[])?;
    walk.tree.behaviour(node).prepare(walk, node)?;
    Ok(detect(walk, node)? && walk.tree.behaviour(node).admits(walk, node))
}

#[inline(always)]
fn when(walk: &mut Walk, node: &CompiledNode) -> Result<bool, Failed> {
    match &node.definition.when {
        Some(when) => {
            let run = walk.guard_run(node);
            as_guard(walk, node, |walk| calls::test(walk, node, run, when))
        }
        None => Ok(true),
    }
}

fn detect(walk: &mut Walk, node: &CompiledNode) -> Result<bool, Failed> {
    match calls::copy_script(walk, node)?.get(Hook::Detect) {
        Some(hook) => {
            let run = walk.run_of(node);
            let call = |walk: &mut Walk| calls::call_hook(walk, node, Hook::Detect, hook, run, &[]);
            Ok(as_guard(walk, node, call)?.is_true())
        }
        None => Ok(true),
    }
}

/// Runs a node's `when` or `detect()`, in which each event is heard only until it has opened that guard.
#[inline(always)]
fn as_guard<T>(walk: &mut Walk, node: &CompiledNode, test: impl FnOnce(&mut Walk) -> T) -> T {
    let used_up = &walk.core.sandbox.surroundings.used_up;
    if walk.has_events {
        used_up.set(walk.core.openings.borrow().get(&node.index).copied().unwrap_or(0));
    }
    let result = test(walk);
    if walk.has_events {
        used_up.set(0);
    }
    result
}

/// Notes that the node's guard has opened, which uses up one of each event that it has heard.
#[inline]
pub fn count_opening(walk: &Walk, node: &CompiledNode) {
    if walk.has_events
        && (node.definition.when.is_some() || walk.hooks(node).get(Hook::Detect).is_some())
    {
        *walk.core.openings.borrow_mut().entry(node.index).or_default() += 1;
    }
}

#[inline]
pub fn draw_chance(walk: &mut Walk, node: &CompiledNode) -> Result<bool, Failed> {
    match &node.definition.chance {
        Some(chance) => {
            let chance = calls::read_number(walk, node, chance)?;
            walk.unsettle();
            let drawn = walk.core.sandbox.surroundings.choose(Choice::Chance(chance));
            emit::reason(walk, node, || What::Chance { chance, drawn });
            Ok(chance > drawn)
        }
        None => Ok(true),
    }
}

/// The node's `times` or `seconds`; infinite if it has none.
pub fn amount(walk: &mut Walk, node: &CompiledNode) -> Result<f64, Failed> {
    node.definition
        .amount
        .as_ref()
        .map_or(Ok(f64::INFINITY), |amount| calls::read_number(walk, node, amount))
}

/// The node's weight or its score.
pub fn weight(walk: &mut Walk, node: &CompiledNode) -> Result<f64, Failed> {
    let ChildRole::Number(weight) = &node.definition.role else { return Ok(1.0) };
    if let NumberSource::Computed(expression) = weight {
        evaluate_params_for(walk, node, expression)?;
    }
    calls::read_number(walk, node, weight)
}

/// Evaluates the node's parameters, if the expression may read them. Those of a running node stay fixed.
pub fn evaluate_params_for(
    walk: &mut Walk,
    node: &CompiledNode,
    expression: &Expression,
) -> Result<(), Failed> {
    if expression.code.uses.params && walk.run_of(node) == 0 {
        inputs::fill_params(walk, node, &[])
    } else {
        Ok(())
    }
}

/// Evaluates an await's test or a transition's. `heard` knows only the event of `pass` meanwhile.
pub fn test(
    walk: &mut Walk,
    node: &CompiledNode,
    test: &Expression,
    pass: Option<Pass>,
) -> Result<bool, Failed> {
    let audible = &walk.core.sandbox.surroundings.audible;
    let all = audible.replace(match pass {
        Some(Pass::Event { index, .. }) => (index, index + 1),
        _ => (0, 0),
    });
    let holds = calls::test(walk, node, walk.run_of(node), test);
    audible.set(all);
    holds
}

/// Whether the tests of a running node with `recheck` are true.
pub fn recheck_holds(walk: &mut Walk, node: &CompiledNode) -> bool {
    when(walk, node) == Ok(true)
        && detect(walk, node) == Ok(true)
        && leading_conditions_hold(walk, node)
}

/// Whether a running node with `recheck` may go on. `has_failed` says that an event pass has found that it may not.
pub fn passes_recheck(walk: &mut Walk, node: &CompiledNode, has_failed: bool) -> bool {
    let holds = recheck_holds(walk, node) && !has_failed;
    emit::reason(walk, node, || What::Recheck { holds });
    holds
}

/// Whether a condition's test comes out as it wants.
#[inline(always)]
pub fn condition_holds(walk: &mut Walk, condition: &CompiledNode) -> bool {
    evaluate(walk, condition).is_ok_and(|open| open != condition.negate)
}

/// Whether the conditions that a sequence begins with all hold. True for a node of another kind.
#[inline(always)]
pub fn leading_conditions_hold(walk: &mut Walk, node: &CompiledNode) -> bool {
    let first = node.children.start;
    (first..first + node.leading_conditions)
        .all(|child| condition_holds(walk, walk.tree.node(child)))
}

/// Whether a node that is not running could get going. It draws no random number.
#[inline]
pub fn gate(walk: &mut Walk, index: Index) -> bool {
    let tree = walk.tree;
    tree.behaviours[index as usize].gate(walk, tree.node(index))
}

/// The usual gate: the node's guard is open, and so is the gate of one of its children.
pub fn any_child_could_start(walk: &mut Walk, node: &CompiledNode) -> bool {
    is_open(walk, node) && node.children.clone().any(|child| gate(walk, child))
}
