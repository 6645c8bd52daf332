//! A walk's calls into Lua: the top levels of scripts, their hooks, and expressions.

use super::emit::Callee;
use super::walk::{Failed, Walk};
use super::{emit, faults, locals, plain, recall};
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
#[inline(always)]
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
#[inline(never)]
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
    let (first, bits) =
        sandbox.vm.take_functions(&walk.core.hook_keys, |count| sandbox.store.reserve(count));
    let mut hooks = Hooks { first, bits, owner: HooksOwner::Brain };
    let fixed_params =
        if matches!(definition.params, ParamSource::Fixed(_)) { params } else { Slot::NIL };
    let is_stateless = |place| sandbox.vm.is_stateless(first.plus(place), fixed_params);
    // An inert top level does the same for every copy, so only the first is looked at.
    if definition.inert.take() && (0..hooks.count()).all(is_stateless) {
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
    match part {
        Callee::Hook(Hook::Update) => walk.has_updated = true,
        _ => walk.unsettle(),
    }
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
    let reply = call_hook(walk, node, hook, function, run, args);
    status_after(walk, node, hook, function, reply)
}

/// How an action stands whose hook has given this reply.
#[inline(always)]
pub fn status_after(
    walk: &Walk,
    node: &CompiledNode,
    hook: Hook,
    function: Slot,
    reply: Result<Reply, Failed>,
) -> Status {
    let Ok(reply) = reply else { return Status::Failure };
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

/// Whether a test is true. `run` is the run whose tickets and own events it sees.
#[inline(always)]
pub fn test(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    test: &Expression,
) -> Result<bool, Failed> {
    if test.code.off.get() {
        return Err(Failed);
    }
    if let Some(plain) = test.plain.as_ref().filter(|_| walk.level < Level::Calls)
        && let Some(holds) = plain::answer(walk, plain)
    {
        return Ok(holds);
    }
    test_in_lua(walk, node, run, test)
}

fn test_in_lua(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    test: &Expression,
) -> Result<bool, Failed> {
    let answer = recall::answer(walk, node, test, |walk| {
        Ok(call_expression(walk, node, run, test, Slot::NIL, false)?.is_true().into())
    });
    Ok(answer? != 0.0)
}

/// Leaves the expression's value in [`Slot::RESULT`]. It sees the node's `params`.
pub fn evaluate(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    expression: &Expression,
) -> Result<Reply, Failed> {
    if expression.code.off.get() {
        return Err(Failed);
    }
    call_expression(walk, node, run, expression, walk.params_slot(node), true)
}

#[inline(always)]
fn call_expression(
    walk: &mut Walk,
    node: &CompiledNode,
    run: u64,
    expression: &Expression,
    params: Slot,
    keep: bool,
) -> Result<Reply, Failed> {
    let code = &expression.code;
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
    match number {
        NumberSource::Fixed(number) => Ok(*number),
        NumberSource::Invalid(message) => Err(faults::report(walk, node, LuaFault::new(message))),
        NumberSource::Computed(expression) if expression.code.off.get() => Err(Failed),
        NumberSource::Computed(expression) => {
            recall::answer(walk, node, expression, |walk| work_out_number(walk, node, expression))
        }
    }
}

fn work_out_number(
    walk: &mut Walk,
    node: &CompiledNode,
    expression: &Expression,
) -> Result<f64, Failed> {
    evaluate(walk, node, 0, expression)?;
    if let Some(number) =
        walk.core.sandbox.vm.number(Slot::RESULT).filter(|number| !number.is_nan())
    {
        return Ok(number);
    }
    let message =
        format!("{} must be a number, not {}", expression.field, faults::describe_result(walk));
    let message = faults::naming_missing(walk, node, &expression.code.names, None, message);
    Err(faults::report(walk, node, LuaFault::new(message)))
}
