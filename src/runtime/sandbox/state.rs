//! One Lua state, and the scripts that are defined in it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, ObjectLike, StdLib, Table, Value};
use rustc_hash::FxHashMap;

use super::chunk::{self, Chunk};
use super::compilations::{Compilations, Form};
use super::fault::LuaFault;
use super::meter::Meter;
use super::names::FreeNames;
use super::raw::{Tank, Vm, metatable_of};
use super::store::{Held, Slot, Store};
use super::surroundings::Surroundings;
use super::{data, native, order};
use crate::tree::Json;

fn load_own(
    lua: &Lua,
    compilations: &Compilations,
    tank: &Tank,
    source: &str,
    compile: fn(&Lua, &str) -> Result<Chunk, LuaFault>,
) -> mlua::Result<Function> {
    let chunk = compilations.get_or_compile(Form::Own, source, || compile(lua, source));
    tank.load(&*chunk.map_err(|fault| mlua::Error::runtime(fault.message))?)
}

pub struct Sandbox {
    pub vm: Vm,
    pub meter: Rc<Meter>,
    pub store: Rc<Store>,
    pub surroundings: Rc<Surroundings>,
    /// What `args` means in a tree that has none.
    pub no_args: Held,
    /// What `require` has given, by the modules' names.
    pub modules: Held,
    pub compilations: Compilations,
    pub(super) tank: Tank,
    interned: RefCell<FxHashMap<String, Held>>,
    /// By their texts: those that name no global. They keep no state, so all who use one share it.
    pub(super) closed_expressions: RefCell<FxHashMap<String, Held>>,
    native: Table,
    pub(super) loader: Table,
    view: Function,
    /// Each agent's place in spawn order.
    agents: Table,
    agent_count: Cell<i64>,
    /// Each script that is defined, and whether it is a pure module.
    pub(super) scripts: RefCell<FxHashMap<String, bool>>,
    pub lua: Lua,
}

impl Sandbox {
    pub fn new(compilations: &Compilations) -> mlua::Result<Self> {
        let libraries =
            StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
        // Only the first handle collects garbage as it is dropped, which closing the state makes needless.
        let lua = Lua::new_with(libraries, LuaOptions::new())?.clone();
        let tank = Tank::new(&lua)?;
        let meter = Rc::new(Meter::new());
        let store = Rc::new(Store::new(lua.create_table()?, meter.clone()));
        let surroundings = Rc::new(Surroundings::default());
        lua.set_app_data(surroundings.clone());
        let agents = lua.create_table()?;
        agents.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;

        let native = native::functions(&lua, &meter, &store, &surroundings, &agents, &tank)?;
        let own = |source, compile| load_own(&lua, compilations, &tank, source, compile);
        // Lua names a function that is given a bad argument after the variable that holds it.
        let (lib, copy, view): (Table, Function, Function) =
            own(include_str!("stdlib.lua"), chunk::own_with_names)?.call(&native)?;
        let loader: Table =
            own(include_str!("loader.lua"), chunk::own)?.call((&native, lib, copy))?;
        let vm = Vm::new(&lua, meter.clone(), &store, loader.get("context")?)?;

        let no_args = store.hold(loader.get::<Table>("no_args")?);
        let modules = store.hold(loader.get::<Table>("loaded")?);
        Ok(Self {
            vm,
            meter,
            store,
            surroundings,
            no_args,
            modules,
            compilations: compilations.clone(),
            tank,
            interned: RefCell::default(),
            closed_expressions: RefCell::default(),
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
        load_own(&self.lua, &self.compilations, &self.tank, source, chunk::own)
    }

    /// `kit` gives the kit's table, for `look_up_text`. Without it, that leaves words as they are.
    pub fn serve_kit(&self, kit: Function) -> mlua::Result<()> {
        self.native.raw_set("kit", kit)
    }

    /// What scripts see as `agent` just now.
    pub fn bound_agent(&self) -> mlua::Result<Value> {
        Ok(self.bound_objects()?.0)
    }

    /// Why the last call did not return.
    #[cold]
    pub fn take_fault(&self) -> LuaFault {
        LuaFault::raised(self.vm.take_unwound(), &self.take_result(), |name| {
            self.scripts.borrow().contains_key(name)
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

    pub fn compile_script(&self, name: &str, source: &str) -> Result<Arc<Chunk>, LuaFault> {
        let compile = || chunk::script(&self.lua, name, source);
        self.compilations.get_or_compile(Form::Script(name.to_owned()), source, compile)
    }

    /// Compiles a script, and makes it available to `require`. The function makes a copy of it.
    pub fn define(&self, name: &str, source: &str) -> Result<(Held, Arc<FreeNames>), LuaFault> {
        let chunk = self.compile_script(name, source)?;
        let factory = self.tank.load(&chunk)?.call(())?;
        self.vm.join(&factory)?;
        Ok((self.register(name, factory, &chunk)?, chunk.names.clone()))
    }

    /// Stripped bytecode has lost its names, so it may need anything.
    pub fn define_bytecode(
        &self,
        name: &str,
        code: &[u8],
    ) -> Result<(Held, Arc<FreeNames>), LuaFault> {
        let names = Arc::new(FreeNames::anything());
        let chunk = Chunk { is_open: true, names, ..chunk::from_bytecode(&self.lua, name, code)? };
        let factory = self.tank.load(&chunk)?.call(())?;
        Ok((self.register(name, factory, &chunk)?, chunk.names))
    }

    /// Why this bytecode does not load.
    pub fn bytecode_fault(&self, name: &str, code: &[u8]) -> Option<LuaFault> {
        chunk::from_bytecode(&self.lua, name, code).err()
    }

    pub fn to_bytecode(&self, name: &str, source: &str) -> Result<Vec<u8>, LuaFault> {
        chunk::to_bytecode(&self.lua, name, source)
    }

    fn register(&self, name: &str, factory: Function, chunk: &Chunk) -> Result<Held, LuaFault> {
        // A function of an earlier version may still be held somewhere, and would be taken for one of this version's.
        let mut scripts = self.scripts.borrow_mut();
        *scripts.entry(name.to_owned()).or_insert(true) &= chunk.names.is_pure_module;
        drop(scripts);
        let reads_meta = chunk.is_open || chunk.names.may_read("meta");
        let maker: Function =
            self.loader.call_function("define", (name, factory, chunk.is_open, reads_meta))?;
        Ok(self.store.hold(maker))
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
        self.vm.context.call(())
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
        self.scripts.borrow_mut().insert(name.to_owned(), false);
        let globals: Table = self.loader.call_function("globals", name)?;
        let prelude = self.load_own(prelude)?;
        prelude.set_environment(globals.clone())?;
        prelude.call::<()>(native)?;
        let file = chunk::dump(&self.lua, &format!("@{name}"), source)?;
        let file = self.tank.load(&chunk::from_dump(&file)?)?;
        file.set_environment(globals)?;
        self.call_function(self.enrol_script(name), &file, ()).map(drop)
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
        let compile = || chunk::open_script(&self.lua, name, source);
        let chunk =
            self.compilations.get_or_compile(Form::OpenScript(name.to_owned()), source, compile)?;
        let factory: Function = self.tank.load(&chunk)?.call(())?;
        self.call_loader(name, "probe", (name, factory, globals, seen))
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
        let modules = self.store.get::<Table>(self.modules.slot);
        modules.and_then(|modules| modules.raw_get(name)).unwrap_or_default()
    }

    /// The script that `require` takes this name for.
    pub fn module_named(&self, name: &str) -> String {
        if self.scripts.borrow().contains_key(name) {
            name.to_owned()
        } else {
            name.replace('.', "/")
        }
    }

    /// The one slot that holds this string for as long as the sandbox lives.
    pub fn intern(&self, text: &str) -> Slot {
        let mut interned = self.interned.borrow_mut();
        interned.entry(text.to_owned()).or_insert_with(|| self.store.hold(text)).slot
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
