//! The one way by which the preview, the debugger, playtests and the checks reach the sandbox.

use std::rc::{Rc, Weak};

use mlua::{Function, IntoLua, IntoLuaMulti, Table, Value};

use crate::runtime::library::Library;
#[cfg(feature = "tools")]
use crate::runtime::load::Origin;
use crate::runtime::report::{Error, ScriptError};
#[cfg(feature = "tools")]
use crate::runtime::sandbox::{Binding, Slot};
use crate::runtime::sandbox::{Held, Sandbox, data};
use crate::runtime::state::Core;

#[cfg(feature = "tools")]
pub use crate::runtime::recording::{BlackboardWatch, KeyChange};
pub use crate::runtime::sandbox::{
    Compilations, Halt, Lookup, LuaFault, Plain, StackFrame, Tracer, file_fault, quick_index,
    syntax_fault,
};

pub use crate::runtime::state::KnownWorld;
#[cfg(feature = "tools")]
pub use crate::runtime::{load::Purity, state::Memo};

/// A handle to a library's sandbox. It does not keep the library alive, so functions that scripts
/// call may hold one.
#[derive(Clone)]
pub struct Tooling(Weak<Core>);

/// A Lua value or a compiled expression. Unlike mlua's own handles, there may be millions of these.
pub struct Handle(Held);

impl Library {
    pub(crate) fn tooling(&self) -> Tooling {
        Tooling(Rc::downgrade(&self.core))
    }
}

/// Turns a script's name and source into stripped bytecode.
pub fn bytecode_compiler() -> Result<impl Fn(&str, &str) -> Result<Vec<u8>, LuaFault>, Error> {
    let sandbox = Sandbox::new(&Compilations::default())?;
    Ok(move |name: &str, source: &str| sandbox.to_bytecode(name, source))
}

impl Tooling {
    fn core(&self) -> Rc<Core> {
        self.0.upgrade().expect("a library outlives the tools that use it")
    }

    /// The trees that the library has now.
    pub fn tree_names(&self) -> Vec<String> {
        self.core().program.borrow().bundle.trees.keys().cloned().collect()
    }

    fn with<T>(&self, work: impl FnOnce(&Sandbox) -> T) -> T {
        work(&self.core().sandbox)
    }

    pub fn hold(&self, value: impl IntoLua) -> Handle {
        Handle(self.with(|sandbox| sandbox.store.hold(value)))
    }

    pub fn value(&self, handle: &Handle) -> mlua::Result<Value> {
        self.with(|sandbox| sandbox.store.get(handle.0.slot))
    }

    /// What has changed in a blackboard since `board` last looked at it.
    #[cfg(feature = "tools")]
    pub fn changes(&self, board: &mut BlackboardWatch, table: &Handle) -> Vec<KeyChange> {
        self.with(|sandbox| board.changes(sandbox, table.0.slot, data::to_json))
    }

    /// Counts work that was done for the running script, and fails once its budget is spent.
    pub fn bill(&self, steps: i64) -> mlua::Result<()> {
        self.with(|sandbox| sandbox.meter.bill(steps))
    }

    /// Runs `work` in the middle of a script's call, outside its budgets and unseen by the watchdog.
    pub fn off_budget<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with(|sandbox| sandbox.meter.suspend(work))
    }

    /// Gives the running call fresh budgets.
    pub fn renew_budget(&self) {
        self.with(|sandbox| sandbox.meter.renew());
    }

    /// Compiles an expression that belongs to no tree. `user` is whom its `require` counts for.
    pub fn compile(&self, user: &str, expression: &str) -> Result<Handle, LuaFault> {
        self.with(|sandbox| sandbox.expression(user, expression))
            .map(|(function, _)| Handle(function))
    }

    /// As [`compile`](Self::compile), for a breakpoint's condition. It sees `params` as `value`.
    pub fn condition(&self, text: &str) -> Result<Handle, LuaFault> {
        self.with(|sandbox| sandbox.condition(text)).map(Handle)
    }

    /// Evaluates it with `context` as `agent`, `world` and `bb`. It may be called between two of that
    /// agent's hooks, and leaves the brain's random stream as it was. Errors name it as `user`.
    pub fn evaluate(
        &self,
        user: &str,
        compiled: &Handle,
        context: [Value; 3],
        params: Value,
    ) -> Result<Value, LuaFault> {
        self.with(|sandbox| sandbox.evaluate(user, &compiled.0, context, params))
    }

    /// Runs the top level of one of the bundle's scripts between ticks, with `globals` as its own.
    pub fn run_script(
        &self,
        script: &str,
        world: &Value,
        globals: &Table,
    ) -> Result<(), ScriptError> {
        self.core().outside_brains(script, self.hold(world).0.slot, |sandbox, _| {
            sandbox.run(script, globals)
        })
    }

    /// Calls one of that script's functions between ticks, unless the script is switched off.
    pub fn call(
        &self,
        script: &str,
        world: &Value,
        function: &Function,
        args: impl IntoLuaMulti,
    ) -> Result<(), ScriptError> {
        let core = self.core();
        if core.program.borrow().scripts.get(script).is_some_and(|script| script.code.off.get()) {
            return Ok(());
        }
        core.outside_brains(script, self.hold(world).0.slot, |sandbox, source| {
            sandbox.call_function(source, function, args).map(drop)
        })
    }

    /// Runs a file that is in no bundle, with the names that `prelude` defines. The prelude is given `native`.
    pub fn run_file(
        &self,
        name: &str,
        source: &str,
        prelude: &str,
        native: Table,
    ) -> Result<(), LuaFault> {
        self.with(|sandbox| sandbox.run_with_prelude(name, source, prelude, native))
    }

    /// Gives an agent the next place in the order of `pairs`, even if it has no brain.
    pub fn enlist(&self, agent: &Value) -> mlua::Result<()> {
        self.with(|sandbox| sandbox.enlist(agent))
    }

    /// Each module is loaded again when it is next required.
    pub fn unload_modules(&self) -> mlua::Result<()> {
        self.with(Sandbox::unload_modules)
    }

    pub fn set_line_tracer(&self, tracer: Option<Rc<dyn Tracer>>) {
        self.with(|sandbox| sandbox.vm.set_tracer(tracer));
        self.core().alert_brains();
    }
}

#[cfg(feature = "tools")]
impl Tooling {
    /// What the expression reads, if it is pure.
    pub fn purity(&self, expression: &str) -> Option<Purity> {
        self.with(|sandbox| {
            let chunk = sandbox.compiled_expression(expression).ok()?;
            Purity::new(sandbox, chunk.names.pure_reads.as_ref()?)
        })
    }

    /// As [`Memo::refresh`], for an expression that belongs to no tree.
    pub fn refresh(&self, memo: &mut Memo, purity: &Purity, bb: Option<&Handle>) -> bool {
        let core = self.core();
        memo.refresh(&core, purity, |origin| match (origin, bb) {
            (Origin::Modules, _) => core.sandbox.modules.slot,
            (Origin::Bound(Binding::Shared), _) => core.held_shared.slot,
            (Origin::Bound(Binding::Blackboard), Some(bb)) => bb.0.slot,
            _ => Slot::NIL,
        })
    }

    /// Stands for all that can be reached from a table or a function. None if that is too much, or holds a coroutine.
    pub fn digest(&self, value: &Value) -> Option<u64> {
        self.with(|sandbox| crate::runtime::sandbox::variables::digest(&sandbox.lua, value))
    }

    /// Evaluates it as if it were the test whose return a listener is being told of. None if it raises an error.
    pub fn evaluate_beside_test(&self, user: &str, compiled: &Handle) -> Option<crate::tree::Json> {
        self.with(|sandbox| {
            Some(sandbox.describe(&sandbox.evaluate_beside_test(user, &compiled.0)?))
        })
    }

    /// What `require` has given for this module, or nil if it has not been loaded.
    pub fn loaded_module(&self, name: &str) -> Value {
        self.with(|sandbox| sandbox.loaded_module(name))
    }

    /// The script whose code has called the function that is running now. None for an expression.
    pub fn calling_script(&self) -> Option<String> {
        let lua = &self.core().sandbox.lua;
        let source =
            |level| lua.inspect_stack(level, |frame| frame.source().source.map(String::from));
        (0..4).map_while(source).find_map(|source| Some(source?.strip_prefix('@')?.to_owned()))
    }
}
