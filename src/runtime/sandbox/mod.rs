//! The Lua state in which scripts run: what they can see, and the budgets that stop them.

mod bytecode;
mod chunk;
pub mod data;
mod fault;
mod meter;
mod names;
mod native;
mod order;
mod pattern;
mod raw;
mod store;
mod surroundings;
mod values;
#[cfg(feature = "tools")]
pub mod variables;
pub mod watchdog;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, ObjectLike, StdLib, Table, Value};

pub use chunk::Compilations;
pub use fault::LuaFault;
use meter::Meter;
pub use names::FreeNames;
pub use surroundings::{DIED, QueuedEvent, Surroundings};
pub use values::{Arg, Binding, Reply};

#[cfg(feature = "world")]
pub use raw::{Halt, StackFrame, Tracer, quick_index};
pub use store::{Held, Slot, Store};

use raw::Vm;
pub use raw::{Plain, Seen, metatable_of};

use crate::tree::Json;

/// Why this text is not a Lua expression. Nothing is run.
pub fn syntax_fault(expression: &str) -> Option<String> {
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new()).ok()?;
    chunk::expression(&lua, expression).err().map(|fault| fault.message)
}

/// Why this text is not a Lua file. Nothing is run.
pub fn file_fault(name: &str, source: &str) -> Option<LuaFault> {
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new()).ok()?;
    chunk::compile(&lua, &format!("@{name}"), source).err()
}

pub struct Sandbox {
    pub vm: Vm,
    pub meter: Rc<Meter>,
    pub store: Rc<Store>,
    pub surroundings: Rc<Surroundings>,
    /// What `args` means in a tree that has none.
    pub no_args: Held,
    native: Table,
    loader: Table,
    view: Function,
    /// Each agent's place in spawn order.
    agents: Table,
    agent_count: Cell<i64>,
    scripts: RefCell<HashSet<String>>,
    pub lua: Lua,
}

impl Sandbox {
    pub fn new() -> mlua::Result<Self> {
        Self::sharing(None)
    }

    pub fn sharing(compilations: Option<Compilations>) -> mlua::Result<Self> {
        let libraries =
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        if let Some(compilations) = compilations {
            lua.set_app_data(compilations);
        }
        let meter = Rc::new(Meter::new());
        let store = Rc::new(Store::new(lua.create_table()?, meter.clone()));
        let surroundings = Rc::new(Surroundings::default());
        lua.set_app_data(surroundings.clone());
        let agents = lua.create_table()?;
        agents.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;

        let native = native::functions(&lua, &meter, &store, &surroundings, &agents)?;
        let own = |source| chunk::load(&lua, &format!("={}", fault::SANDBOX), source);
        let (lib, copy, view): (Table, Function, Function) =
            own(include_str!("stdlib.lua"))?.call(&native)?;
        let loader: Table =
            own(include_str!("loader.lua"))?.call((&native, &store.table, lib, copy))?;
        let vm = Vm::new(&lua, meter.clone(), &store, loader.get("context")?)?;

        let no_args = store.hold(loader.get::<Table>("no_args")?);
        Ok(Self {
            vm,
            meter,
            store,
            surroundings,
            no_args,
            native,
            loader,
            view,
            agents,
            agent_count: Cell::new(0),
            scripts: RefCell::default(),
            lua,
        })
    }

    /// Compiles Lua of Pleach's own, which errors and the debugger do not name.
    pub fn load_own(&self, source: &str) -> mlua::Result<Function> {
        chunk::load(&self.lua, &format!("={}", fault::SANDBOX), source)
    }

    /// `kit` gives the kit's table, for `look_up_text`. Without it, that leaves words as they are.
    pub fn serve_kit(&self, kit: Function) -> mlua::Result<()> {
        self.native.raw_set("kit", kit)
    }

    /// What scripts see as `agent` just now.
    pub fn bound_agent(&self) -> mlua::Result<Value> {
        self.loader.call_function("context", ())
    }

    /// Why the last call did not return.
    #[cold]
    pub fn take_fault(&self) -> LuaFault {
        LuaFault::raised(self.vm.take_unwound(), &self.take_result(), |name| {
            self.scripts.borrow().contains(name)
        })
    }

    pub fn take_result(&self) -> Value {
        // A panic crosses Lua as an error value, and goes on when that is read.
        let value = self.surroundings.shielded(|| self.store.get(Slot::RESULT).unwrap_or_default());
        self.store.set(Slot::RESULT, false);
        value.unwrap_or_else(|| {
            Value::Error(mlua::Error::runtime("one of the game's functions panicked").into())
        })
    }

    /// Calls any function under fresh budgets.
    pub fn call_function(
        &self,
        source: u32,
        function: &Function,
        args: impl IntoLuaMulti,
    ) -> Result<Value, LuaFault> {
        let bound = self.store.hold(function.bind(args)?);
        self.vm.call(source, bound.slot, &[], true).ok_or_else(|| self.take_fault())?;
        Ok(self.take_result())
    }

    /// Calls one of `loader.lua`'s functions under fresh budgets.
    fn call_loader(
        &self,
        script: &str,
        function: &str,
        args: impl IntoLuaMulti,
    ) -> Result<(), LuaFault> {
        self.call_function(self.enrol_script(script), &self.loader.get(function)?, args).map(drop)
    }

    pub fn enrol_script(&self, name: &str) -> u32 {
        self.meter.pulse.enrol(format!("script \"{name}\""))
    }

    /// The names that a script, or any other body of a function, takes from outside.
    pub fn free_names(&self, source: &str) -> FreeNames {
        chunk::free_names(&self.lua, source)
    }

    /// Compiles a script, and makes it available to `require`. The result makes a copy of it.
    pub fn define(&self, name: &str, source: &str, names: &FreeNames) -> Result<Held, LuaFault> {
        let (factory, open) = chunk::script(&self.lua, name, source, names)?;
        self.vm.join(&factory)?;
        self.register(name, factory, open, open || names.may_read("meta"))
    }

    pub fn define_bytecode(&self, name: &str, code: &[u8]) -> Result<Held, LuaFault> {
        self.register(name, chunk::from_bytecode(&self.lua, name, code)?, true, true)
    }

    /// Why this bytecode does not load.
    pub fn bytecode_fault(&self, name: &str, code: &[u8]) -> Option<LuaFault> {
        chunk::from_bytecode(&self.lua, name, code).err()
    }

    pub fn to_bytecode(&self, name: &str, source: &str) -> Result<Vec<u8>, LuaFault> {
        chunk::to_bytecode(&self.lua, name, source)
    }

    fn register(
        &self,
        name: &str,
        factory: Function,
        open: bool,
        reads_meta: bool,
    ) -> Result<Held, LuaFault> {
        self.scripts.borrow_mut().insert(name.to_owned());
        let maker: Function =
            self.loader.call_function("define", (name, factory, open, reads_meta))?;
        Ok(self.store.hold(maker))
    }

    /// Compiles an expression as `function(self, params)`. `user` is who its `require` counts for.
    pub fn expression(&self, user: &str, text: &str) -> Result<Held, LuaFault> {
        let globals: Table = self.loader.call_function("globals", user)?;
        let function: Function = chunk::expression(&self.lua, text)?.call(globals)?;
        self.vm.join(&function)?;
        Ok(self.store.hold(function))
    }

    /// Compiles a breakpoint's condition, in which `value` is what `evaluate` is given as `params`.
    pub fn condition(&self, text: &str) -> Result<Held, LuaFault> {
        // The text is first compiled alone, so that it cannot close the function round it.
        self.expression("/breakpoint", text)?;
        self.expression("/breakpoint", &format!("(function(value) return ({text}\n) end)(params)"))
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

    /// Has the objects of this one's kind add what is read from them to the list `reads`. Returns their
    /// metatable and its usual `__index`, which is to be put back. None for an object that cannot be tapped.
    pub fn tap_objects(&self, object: Value, reads: &Table) -> Option<(Table, Function)> {
        let meta = metatable_of(&self.lua, Some(object).filter(Value::is_userdata)?).ok()??;
        let index: Function = meta.raw_get("__index").ok()?;
        let tapped: Function = self.loader.call_function("tap_index", (&index, reads)).ok()?;
        meta.raw_set("__index", tapped).ok()?;
        Some((meta, index))
    }

    /// `agent` and `world`, as they are bound now.
    pub fn bound_objects(&self) -> mlua::Result<(Value, Value)> {
        self.loader.call_function("context", ())
    }

    /// A stand-in for `table` that adds each field which is read to the list `reads`.
    pub fn tap(&self, name: &str, table: &Table, reads: &Table) -> mlua::Result<Table> {
        self.loader.call_function("tap", (name, table, reads))
    }

    /// Runs a file that is no node's script, with the names that `prelude` defines.
    /// The prelude is given `native`.
    pub fn run_with_prelude(
        &self,
        name: &str,
        source: &str,
        prelude: &str,
        native: Table,
    ) -> Result<(), LuaFault> {
        self.scripts.borrow_mut().insert(name.to_owned());
        let globals: Table = self.loader.call_function("globals", name)?;
        let prelude = self.lua.load(prelude).set_name(format!("={}", fault::SANDBOX));
        prelude.set_environment(globals.clone()).call::<()>(native)?;
        let file = chunk::compile(&self.lua, &format!("@{name}"), source)?;
        file.set_environment(globals)?;
        self.call_function(self.enrol_script(name), &file, ()).map(drop)
    }

    pub fn expression_fault(&self, text: &str) -> Option<LuaFault> {
        chunk::expression(&self.lua, text).err()
    }

    /// Runs a defined script once with `globals` as its own.
    pub fn run(&self, name: &str, globals: &Table) -> Result<(), LuaFault> {
        self.call_loader(name, "run", (name, globals))
    }

    /// Runs a defined script's top level with stand-ins for a brain; see `loader.probe`.
    pub fn probe(
        &self,
        name: &str,
        source: &str,
        globals: &Table,
        seen: &Table,
    ) -> Result<(), LuaFault> {
        self.call_loader(
            name,
            "probe",
            (name, chunk::open_script(&self.lua, name, source)?, globals, seen),
        )
    }

    /// `names`, and everyone who has required one of them, however indirectly.
    pub fn with_users(
        &self,
        names: impl IntoIterator<Item = String>,
    ) -> mlua::Result<BTreeSet<String>> {
        let users: Table = self.loader.get("users")?;
        let mut found = BTreeSet::new();
        let mut waiting = Vec::from_iter(names);
        while let Some(name) = waiting.pop() {
            if !found.contains(&name)
                && let Some(direct) = users.get::<Option<Table>>(name.as_str())?
            {
                waiting.extend(direct.pairs::<String, bool>().flatten().map(|(user, _)| user));
            }
            found.insert(name);
        }
        Ok(found)
    }

    /// Forgets a script and what it returned as a module.
    pub fn forget(&self, name: &str) -> mlua::Result<()> {
        self.loader.call_function("forget", name)
    }

    /// Each module is loaded again when it is next required.
    pub fn unload_modules(&self) -> mlua::Result<()> {
        self.loader.call_function("unload", ())
    }

    /// What `require` has given for this module, or nil if it has not been loaded.
    #[cfg(feature = "tools")]
    pub fn loaded_module(&self, name: &str) -> Value {
        self.loader.call_function("loaded", name).unwrap_or_default()
    }

    /// A read-only view of `fields`.
    pub fn view(&self, fields: &Table) -> mlua::Result<Table> {
        self.view.call(fields)
    }

    /// In the order of `pairs`.
    pub fn keys(&self, table: &Table) -> impl Iterator<Item = Value> + use<> {
        let keys = order::sorted_keys(&self.lua, table, &self.agents).ok();
        keys.into_iter().flat_map(|keys| {
            (1..=keys.count).filter_map(move |index| keys.list.raw_get(index).ok())
        })
    }

    pub fn is_agent(&self, value: &Value) -> bool {
        self.agents.raw_get::<Value>(value).is_ok_and(|place| !place.is_nil())
    }

    /// Gives `agent` the next place in the order of `pairs`, unless it has one.
    pub fn enlist(&self, agent: &Value) -> mlua::Result<()> {
        if (agent.is_table() || agent.is_userdata())
            && self.agents.raw_get::<Value>(agent)?.is_nil()
        {
            self.agents.raw_set(agent, self.agent_count.replace(self.agent_count.get() + 1))?;
        }
        Ok(())
    }

    /// `value` as plain data for a trace. An agent goes by its name, even if it is a table.
    pub fn describe(&self, value: &Value) -> Json {
        match value {
            Value::Table(agent) if self.agents.contains_key(agent).unwrap_or(false) => {
                agent.raw_get::<String>("name").unwrap_or_else(|_| "(agent)".to_owned()).into()
            }
            other => data::to_json(other),
        }
    }
}
