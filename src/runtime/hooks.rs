//! A walk's calls into Lua: copies of scripts, hooks, expressions, and the errors that they raise.

use mlua::Value;

use super::compile::{CompiledNode, NONE};
use super::definition::{Number, Params};
use super::sandbox::{Arg, Context, LuaFault, Reply, Slot};
use super::script::{Code, Expression, Hook, Hooks, Owner};
use super::trace::{Level, Part};
use super::walk::Walk;
use super::{Message, ScriptError, Status};

/// A script failed, and that has been reported.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Failed;

impl<'a> Walk<'a> {
    /// The hooks of this brain's copy of the node's script; none before the copy is made.
    #[inline]
    pub(super) fn hooks(&self, node: &CompiledNode) -> Hooks {
        self.state.cold.copies.get(node.copy as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn is_switched_off(&self, node: &CompiledNode) -> bool {
        node.copy != NONE
            && node.definition.script.as_ref().is_some_and(|script| script.code.off.get())
    }

    /// The node's present run, or 0.
    #[inline]
    pub(super) fn run_of(&self, node: &CompiledNode) -> u64 {
        let frame = &self.state.cold.frames[node.frame as usize];
        if self
            .tree
            .nodes
            .get(frame.node as usize)
            .is_some_and(|running| std::ptr::eq(running, node))
        {
            frame.run
        } else {
            0
        }
    }

    /// As [`hooks`](Self::hooks), making the copy if this is its first use.
    #[inline]
    pub(super) fn copy_script(&mut self, node: &'a CompiledNode) -> Result<Hooks, Failed> {
        if self.is_switched_off(node) {
            return Err(Failed);
        }
        match self.hooks(node) {
            hooks if hooks.owner != Owner::Nobody || node.copy == NONE => Ok(hooks),
            _ => {
                let common = node.definition.common_hooks.get().map(|(hooks, _)| *hooks);
                let hooks = common.map_or_else(|| self.run_top_level(node), Ok)?;
                self.state.cold.copies[node.copy as usize] = hooks;
                Ok(hooks)
            }
        }
    }

    fn run_top_level(&mut self, node: &'a CompiledNode) -> Result<Hooks, Failed> {
        let sandbox = &self.core.sandbox;
        let definition = &node.definition;
        let Some(script) = &definition.script else { return Ok(Hooks::default()) };
        let me = self.self_slot(node)?;
        let params = self.params_slot(node);
        let code = &script.code;
        let args = [Arg::Slot(me), Arg::Slot(params)];
        self.call(node, Part::TopLevel, (code, code.function.slot), 0, &args, true)
            .ok_or_else(|| self.hook_failed(node, Hook::Detect))?;
        let bits = sandbox.vm.number(Slot::RESULT).unwrap_or(0.0) as u8;
        let first = sandbox.store.reserve(bits.count_ones());
        let mut hooks = Hooks { first, bits, owner: Owner::Brain };
        let slots = Hook::ALL.map(|hook| hooks.get(hook));
        for (slot, index) in slots.into_iter().zip(0..) {
            slot.inspect(|slot| sandbox.vm.copy(Slot::HOOKS.plus(index), *slot));
        }
        let fixed_params =
            if matches!(definition.params, Params::Fixed(_)) { params } else { Slot::NIL };
        if definition.inert
            && slots.into_iter().flatten().all(|slot| sandbox.vm.is_stateless(slot, fixed_params))
        {
            hooks.owner = Owner::Node;
            definition
                .common_hooks
                .get_or_init(|| (hooks, sandbox.store.adopt(first, hooks.count())));
        }
        Ok(hooks)
    }

    #[inline(always)]
    fn call(
        &mut self,
        node: &CompiledNode,
        part: Part,
        (code, function): (&Code, Slot),
        run: u64,
        args: &[Arg],
        keep: bool,
    ) -> Option<Reply> {
        let sandbox = &self.core.sandbox;
        if self.tree.uses_args && self.bound_scope != node.scope {
            self.bind_args(node.scope, self.args_slot(node));
        }
        sandbox.surroundings.run.set(run);
        self.last_read.set(None);
        if !self.core.has_memory() {
            None
        } else if self.level >= Level::Calls {
            self.traced_call(node, part, (code, function), args, keep)
        } else {
            sandbox.vm.call(code.source, function, args, keep)
        }
    }

    pub(super) fn args_slot(&self, node: &CompiledNode) -> Slot {
        let table = self.state.cold.scopes.get(node.scope as usize).and_then(Option::as_ref);
        table.map_or(Slot::NIL, |held| held.slot)
    }

    pub(super) fn bind_args(&mut self, scope: u32, args: Slot) {
        self.core.sandbox.vm.bind(Context::Args, args);
        self.bound_scope = scope;
    }

    #[inline(always)]
    pub(super) fn call_hook(
        &mut self,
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
        self.call(node, Part::Hook(hook), (&script.code, function), run, args, false)
            .ok_or_else(|| self.hook_failed(node, hook))
    }

    #[cold]
    fn hook_failed(&self, node: &CompiledNode, hook: Hook) -> Failed {
        let fault = self.core.sandbox.take_fault();
        if let Some(script) = &node.definition.script {
            self.core.blame(&script.code, &fault);
            script
                .exit_off
                .set(script.exit_off.get() || (hook == Hook::Exit && fault.spent.is_some()));
        }
        self.script_failed(node, fault)
    }

    /// Calls one of an action's hooks, and returns how the action stands afterwards.
    #[inline(always)]
    pub(super) fn act(
        &mut self,
        node: &CompiledNode,
        hook: Hook,
        function: Slot,
        run: u64,
        args: &[Arg],
    ) -> Status {
        let Ok(reply) = self.call_hook(node, hook, function, run, args) else {
            return Status::Failure;
        };
        let was_told = self.state.link.as_ref().is_some_and(|link| link.woken.get());
        was_told.then(|| self.verdict(node)).flatten().unwrap_or_else(|| match reply {
            Reply::Nil | Reply::Running => Status::Running,
            Reply::True | Reply::Success => Status::Success,
            Reply::False | Reply::Failure => Status::Failure,
            Reply::Other => self.bad_return(node, hook, function),
        })
    }

    #[cold]
    fn bad_return(&self, node: &CompiledNode, hook: Hook, function: Slot) -> Status {
        let function = self.core.sandbox.store.get::<mlua::Function>(function);
        let line =
            function.ok().and_then(|function| function.info().line_defined).map(|line| line as u32);
        let message = format!(
            "{} returned {}; return SUCCESS, FAILURE, RUNNING or nothing",
            hook.word(),
            self.describe_result()
        );
        self.script_failed(node, LuaFault { line, ..LuaFault::new(message) });
        Status::Failure
    }

    /// The value in [`Slot::RESULT`], for a message.
    fn describe_result(&self) -> String {
        match self.core.sandbox.take_result() {
            Value::String(text) => {
                format!("\"{}\"", text.to_string_lossy().chars().take(60).collect::<String>())
            }
            plain @ (Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_)) => {
                plain.to_string().unwrap_or_default()
            }
            other => format!("a {}", other.type_name()),
        }
    }

    #[inline(always)]
    pub(super) fn evaluate(
        &mut self,
        node: &CompiledNode,
        expression: &Expression,
        params: Slot,
        keep: bool,
    ) -> Result<Reply, Failed> {
        let run = if node.recheck { self.run_of(node) } else { 0 };
        self.evaluate_as(node, run, expression, params, keep)
    }

    /// `run` is the run whose tickets and own events the expression sees.
    #[inline(always)]
    pub(super) fn evaluate_as(
        &mut self,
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
        if let Some(test) = expression.plain.as_ref().filter(|_| !keep && self.level < Level::Calls)
            && let Some(holds) = self.answer(test)
        {
            return Ok(if holds { Reply::True } else { Reply::False });
        }
        let reply = match code.needs.self_object || code.needs.params {
            true => self.call_with_locals(node, expression, run, params, keep)?,
            false => self.call(
                node,
                Part::Expression(expression),
                (code, code.function.slot),
                run,
                &[],
                keep,
            ),
        };
        reply.ok_or_else(|| self.expression_failed(node, expression))
    }

    fn call_with_locals(
        &mut self,
        node: &CompiledNode,
        expression: &Expression,
        run: u64,
        params: Slot,
        keep: bool,
    ) -> Result<Option<Reply>, Failed> {
        let args = [Arg::Slot(self.self_slot(node)?), Arg::Slot(params)];
        let code = &expression.code;
        Ok(self.call(
            node,
            Part::Expression(expression),
            (code, code.function.slot),
            run,
            &args,
            keep,
        ))
    }

    #[cold]
    fn expression_failed(&self, node: &CompiledNode, expression: &Expression) -> Failed {
        let fault = self.core.sandbox.take_fault();
        self.core.blame(&expression.code, &fault);
        self.report(
            node,
            self.naming_missing(
                node,
                &expression.text,
                LuaFault {
                    message: format!("in {}: {}", expression.field, fault.message),
                    ..fault
                },
            ),
        )
    }

    pub(super) fn read_number(
        &mut self,
        node: &CompiledNode,
        number: &Number,
    ) -> Result<f64, Failed> {
        let message = match number {
            Number::Fixed(number) => return Ok(*number),
            Number::Invalid(message) => message.clone(),
            Number::Computed(expression) => {
                self.evaluate_as(node, 0, expression, self.params_slot(node), true)?;
                match self.core.sandbox.vm.number(Slot::RESULT) {
                    Some(number) if !number.is_nan() => return Ok(number),
                    _ => {
                        let message = format!(
                            "{} must be a number, not {}",
                            expression.field,
                            self.describe_result()
                        );
                        self.naming_missing(node, &expression.text, LuaFault::new(message)).message
                    }
                }
            }
        };
        Err(self.report(node, LuaFault::new(message)))
    }

    #[cold]
    fn script_failed(&self, node: &CompiledNode, mut fault: LuaFault) -> Failed {
        let own = node.definition.script.as_ref().map(|script| &script.name);
        if let (Some(own), Some(_)) =
            (own.filter(|own| fault.script.as_ref().is_some_and(|at| at != *own)), fault.spent)
        {
            fault.message = format!("called from \"{own}\", which {}", fault.message);
        }
        fault.script = fault.script.or(own.cloned());
        let source = fault
            .script
            .as_ref()
            .and_then(|name| self.core.program.borrow().bundle.scripts.get(name).cloned());
        let line = source
            .as_ref()
            .zip(fault.line)
            .and_then(|(source, line)| source.lines().nth(line.checked_sub(1)? as usize));
        self.report(node, self.naming_missing(node, line.unwrap_or_default(), fault))
    }

    #[cold]
    pub(super) fn report(&self, node: &CompiledNode, fault: LuaFault) -> Failed {
        if self.core.fatal.borrow().is_none() {
            let agent = self.state.cold.name.as_deref().map(str::to_owned);
            let error = ScriptError { node: Some(node.info.clone()), agent, ..fault.into() };
            self.core.sandbox.surroundings.tell(Message::Error(&error));
        }
        Failed
    }

    /// Reports a failure of the runtime's own work in Lua.
    pub(super) fn or_report<T>(
        &self,
        node: &CompiledNode,
        result: mlua::Result<T>,
    ) -> Result<T, Failed> {
        result.map_err(|error| self.report(node, error.into()))
    }
}
