//! Compiles expressions, and evaluates those that belong to no node.

use std::sync::Arc;

use mlua::{Function, ObjectLike, Table, Value};

use super::chunk::{self, Chunk};
use super::compilations::Form;
use super::fault::LuaFault;
use super::names::FreeNames;
use super::state::Sandbox;
use super::store::{Held, Slot};
use super::values::{Arg, Binding};

impl Sandbox {
    pub fn compiled_expression(&self, text: &str) -> Result<Arc<Chunk>, LuaFault> {
        self.compilations
            .get_or_compile(Form::Expression, text, || chunk::expression(&self.lua, text))
    }

    /// Compiles an expression as `function(self, params)`. `user` is who its `require` counts for.
    pub fn expression(&self, user: &str, text: &str) -> Result<(Held, Arc<FreeNames>), LuaFault> {
        let chunk = self.compiled_expression(text)?;
        if let Some(shared) = self.closed_expressions.borrow().get(text) {
            let function: Function = self.store.get(shared.slot)?;
            return Ok((self.store.hold(function), chunk.names.clone()));
        }
        let uses_globals = chunk.names.may_read("_ENV");
        let globals = uses_globals.then(|| self.loader.call_function::<Table>("globals", user));
        let function: Function = self.tank.load(&chunk)?.call(globals.transpose()?)?;
        self.vm.join(&function)?;
        let held = self.store.hold(&function);
        if !uses_globals {
            self.closed_expressions.borrow_mut().insert(text.to_owned(), self.store.hold(function));
        }
        Ok((held, chunk.names.clone()))
    }

    /// Compiles a breakpoint's condition, in which `value` is what `evaluate` is given as `params`.
    pub fn condition(&self, text: &str) -> Result<Held, LuaFault> {
        // The text is first compiled alone, so that it cannot close the function round it.
        self.expression("/breakpoint", text)?;
        let wrapped = format!("(function(value) return ({text}\n) end)(params)");
        Ok(self.expression("/breakpoint", &wrapped)?.0)
    }

    /// Evaluates a compiled expression with these as `agent`, `world` and `bb`, which stay bound.
    /// It may be called between two of that agent's hooks: the brain's draws are not used up.
    pub fn evaluate(
        &self,
        user: &str,
        expression: &Held,
        context: [Value; 3],
        params: Value,
    ) -> Result<Value, LuaFault> {
        for (name, value) in
            [Binding::Agent, Binding::World, Binding::Blackboard].into_iter().zip(context)
        {
            self.vm.bind(name, self.store.hold(value).slot);
        }
        let random = self.surroundings.random.get();
        let params = self.store.hold(params);
        let reply = self.vm.call(
            self.enrol_script(user),
            expression.slot,
            &[Arg::Slot(Slot::NIL), Arg::Slot(params.slot)],
            true,
        );
        self.surroundings.random.set(random);
        reply.map(|_| self.take_result()).ok_or_else(|| self.take_fault())
    }

    /// Evaluates a compiled expression as if it were the test whose return is being told of.
    #[cfg(feature = "tools")]
    pub fn evaluate_beside_test(&self, user: &str, expression: &Held) -> Option<Value> {
        let has_heard_death = self.surroundings.has_heard_death.get();
        let locals = self.surroundings.test_locals.get();
        let reply = self.vm.call(self.enrol_script(user), expression.slot, &locals, true);
        self.surroundings.has_heard_death.set(has_heard_death);
        reply.map(|_| self.take_result()).ok_or_else(|| self.take_fault()).ok()
    }

    pub fn expression_fault(&self, text: &str) -> Option<LuaFault> {
        self.compiled_expression(text).err()
    }
}
