//! A walk's calls into Lua: the top levels of scripts, their hooks, and expressions.

use super::emit::Callee;
use super::walk::{Failed, Walk};
use super::{emit, faults, locals, plain};
use crate::runtime::load::{
    CompiledNode, Expression, Hooks, HooksOwner, LuaCode, NONE, NumberSource, ParamSource,
};
use crate::runtime::report::{Hook, Level, Status};
use crate::runtime::sandbox::{Arg, LuaFault, Reply, Slot};

/// Whether the node's script has spent a budget, and is not to be called until it is reloaded.
#[inline]
pub fn is_switched_off(node: &CompiledNode) -> bool {
    node.copy != NONE && node.definition.script.as_ref().is_some_and(|script| script.code.off.get())
}

/// The hooks of the brain's copy of the node's script. It makes the copy if this is its first use.
#[inline]
pub fn copy_script(walk: &mut Walk, node: &CompiledNode) -> Result<Hooks, Failed> {
    if is_switched_off(node) {
        return Err(Failed);
    }
    let hooks = walk.hooks(node);
    if hooks.owner != HooksOwner::Nobody || node.copy == NONE {
        return Ok(hooks);
    }
    let hooks = match node.definition.common_hooks.get() {
        Some((hooks, _)) => *hooks,
        None => run_top_level(walk, node)?,
    };
    walk.state.cold.copies[node.copy as usize] = hooks;
    Ok(hooks)
}

/// Makes a copy of the node's script. One that turns out to keep no state is shared with all brains.
fn run_top_level(walk: &mut Walk, node: &CompiledNode) -> Result<Hooks, Failed> {
    let sandbox = &walk.core.sandbox;
    let definition = &node.definition;
    let Some(script) = &definition.script else { return Ok(Hooks::default()) };
    let me = locals::self_slot(walk, node)?;
    let params = walk.params_slot(node);
    let code = &script.code;
    let args = [Arg::Slot(me), Arg::Slot(params)];
    call(walk, node, Callee::TopLevel, (code, code.function.slot), 0, &args, true)
        .ok_or_else(|| faults::hook_failed(walk, node, Hook::Detect))?;
    let bits = sandbox.vm.number(Slot::RESULT).unwrap_or(0.0) as u8;
    let first = sandbox.store.reserve(bits.count_ones());
    let mut hooks = Hooks { first, bits, owner: HooksOwner::Brain };
    let slots = Hook::ALL.map(|hook| hooks.get(hook));
    for (slot, index) in slots.into_iter().zip(0..) {
        if let Some(slot) = slot {
            sandbox.vm.copy(Slot::HOOKS.plus(index), slot);
        }
    }
    let fixed_params =
        if matches!(definition.params, ParamSource::Fixed(_)) { params } else { Slot::NIL };
    if definition.inert
        && slots.into_iter().flatten().all(|slot| sandbox.vm.is_stateless(slot, fixed_params))
    {
        hooks.owner = HooksOwner::Node;
        definition.common_hooks.get_or_init(|| (hooks, sandbox.store.adopt(first, hooks.count())));
    }
    Ok(hooks)
}

/// None if Lua raised an error. With `keep`, the value is left in [`Slot::RESULT`].
#[inline(always)]
fn call(
    walk: &mut Walk,
    node: &CompiledNode,
    part: Callee,
    (code, function): (&LuaCode, Slot),
    run: u64,
    args: &[Arg],
    keep: bool,
) -> Option<Reply> {
    let sandbox = &walk.core.sandbox;
    if walk.tree.uses_args && walk.bound_scope != node.scope {
        walk.bind_args(node.scope, walk.args_slot(node));
    }
    sandbox.surroundings.run.set(run);
    walk.last_read.set(None);
    if !walk.core.has_memory() {
        None
    } else if walk.level >= Level::Calls {
        emit::traced_call(walk, node, part, (code, function), args, keep)
    } else {
        sandbox.vm.call(code.source, function, args, keep)
    }
}

#[inline(always)]
pub fn call_hook(
    walk: &mut Walk,
    node: &CompiledNode,
    hook: Hook,
    function: Slot,
    run: u64,
    args: &[Arg],
) -> Result<Reply, Failed> {
    let script = node.definition.script.as_ref().ok_or(Failed)?;
    if script.code.off.get() && (hook != Hook::Exit || script.exit_off.get()) {
        return Err(Failed);
    }
    call(walk, node, Callee::Hook(hook), (&script.code, function), run, args, false)
        .ok_or_else(|| faults::hook_failed(walk, node, hook))
}

/// Calls one of an action's hooks, and returns how the action stands afterwards.
#[inline(always)]
pub fn act(
    walk: &mut Walk,
    node: &CompiledNode,
    hook: Hook,
    function: Slot,
    run: u64,
    args: &[Arg],
) -> Status {
    let Ok(reply) = call_hook(walk, node, hook, function, run, args) else {
        return Status::Failure;
    };
    if walk.state.is_woken()
        && let Some(verdict) = walk.verdict(node)
    {
        return verdict;
    }
    match reply {
        Reply::Nil | Reply::Running => Status::Running,
        Reply::True | Reply::Success => Status::Success,
        Reply::False | Reply::Failure => Status::Failure,
        Reply::Other => faults::bad_return(walk, node, hook, function),
    }
}

#[inline(always)]
pub fn evaluate(
    walk: &mut Walk,
    node: &CompiledNode,
    expression: &Expression,
    params: Slot,
    keep: bool,
) -> Result<Reply, Failed> {
    let run = if node.recheck { walk.run_of(node) } else { 0 };
    evaluate_as(walk, node, run, expression, params, keep)
}

/// `run` is the run whose tickets and own events the expression sees.
#[inline(always)]
pub fn evaluate_as(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    expression: &Expression,
    params: Slot,
    keep: bool,
) -> Result<Reply, Failed> {
    let code = &expression.code;
    if code.off.get() {
        return Err(Failed);
    }
    if let Some(test) = expression.plain.as_ref().filter(|_| !keep && walk.level < Level::Calls)
        && let Some(holds) = plain::answer(walk, test)
    {
        return Ok(if holds { Reply::True } else { Reply::False });
    }
    let own_locals;
    let args: &[Arg] = if code.uses.self_object || code.uses.params {
        own_locals = [Arg::Slot(locals::self_slot(walk, node)?), Arg::Slot(params)];
        &own_locals
    } else {
        &[]
    };
    let reply = call(
        walk,
        node,
        Callee::Expression(expression),
        (code, code.function.slot),
        run,
        args,
        keep,
    );
    reply.ok_or_else(|| faults::expression_failed(walk, node, expression))
}

pub fn read_number(
    walk: &mut Walk,
    node: &CompiledNode,
    number: &NumberSource,
) -> Result<f64, Failed> {
    let message = match number {
        NumberSource::Fixed(number) => return Ok(*number),
        NumberSource::Invalid(message) => message.clone(),
        NumberSource::Computed(expression) => {
            evaluate_as(walk, node, 0, expression, walk.params_slot(node), true)?;
            match walk.core.sandbox.vm.number(Slot::RESULT) {
                Some(number) if !number.is_nan() => return Ok(number),
                _ => {
                    let message = format!(
                        "{} must be a number, not {}",
                        expression.field,
                        faults::describe_result(walk)
                    );
                    faults::naming_missing(walk, node, &expression.code.names, None, message)
                }
            }
        }
    };
    Err(faults::report(walk, node, LuaFault::new(message)))
}
