//! How a script or an expression is wrapped before it is compiled.
//!
//! A script becomes a function, so one compilation serves every copy. `agent`, `bb` and the rest
//! are upvalues that all scripts share, so hooks that name no other global keep no table of globals
//! alive. The wrapper stands on the first line, which keeps line numbers true.

use std::sync::Arc;

use mlua::Lua;
use mlua::chunk::ChunkMode;

use super::bytecode::{LuaInstruction, Prototype, op};
use super::fault::{EXPRESSION, LuaFault, SANDBOX};
use super::fuel;
use super::names::{FreeNames, GIVEN_NAMES};
use crate::locale::CLocale;

const SHARED_NAMES: &str = "local SUCCESS <const> = 'success'; local FAILURE <const> = 'failure'; \
    local RUNNING <const> = 'running'; \
    local agent <const>, world <const>, bb <const>, shared <const>, args <const>;";

/// Where a script's wrapped top level has its globals.
const GLOBALS_REGISTER: u8 = 0;

/// Compiled Lua, which any sandbox can load.
#[derive(Default)]
pub struct Chunk {
    /// It has its [checkpoints](fuel).
    pub code: Vec<u8>,
    pub names: Arc<FreeNames>,
    /// For a script: it looks the brain's names up among its globals, as one that assigns to them or uses `_G` must.
    pub is_open: bool,
}

fn dump_stripping(
    lua: &Lua,
    chunk_name: &str,
    text: &str,
    strips: bool,
) -> Result<Vec<u8>, LuaFault> {
    // Lua reads the numbers of a text by the locale.
    let _locale = CLocale::enter();
    let function = lua.load(text).set_name(chunk_name).set_mode(ChunkMode::Text).into_function();
    Ok(function.map_err(|error| LuaFault::syntax(chunk_name, &error))?.dump(strips))
}

/// The text's bytecode, with its names and lines.
pub fn dump(lua: &Lua, chunk_name: &str, text: &str) -> Result<Vec<u8>, LuaFault> {
    dump_stripping(lua, chunk_name, text, false)
}

/// The dump after `change`, with its checkpoints.
fn rewritten(dump: &[u8], change: impl FnOnce(&mut Prototype)) -> Result<Chunk, LuaFault> {
    let mut main = Prototype::read(dump).ok_or_else(|| LuaFault::new("the bytecode is damaged"))?;
    change(&mut main);
    let too_large = "a function is too large; split it into smaller ones";
    fuel::add_checkpoints(&mut main).ok_or_else(|| LuaFault::new(too_large))?;
    Ok(Chunk { code: main.write(dump), ..Chunk::default() })
}

pub fn from_dump(dump: &[u8]) -> Result<Chunk, LuaFault> {
    rewritten(dump, |_| {})
}

/// Lua of Pleach's own, which errors and the debugger do not name.
pub fn own_with_names(lua: &Lua, source: &str) -> Result<Chunk, LuaFault> {
    from_dump(&dump(lua, &format!("={SANDBOX}"), source)?)
}

/// As [`own_with_names`]. It loads sooner without the names of its variables.
pub fn own(lua: &Lua, source: &str) -> Result<Chunk, LuaFault> {
    fn forget_names(function: &mut Prototype) {
        function.locals.clear();
        for inner in &mut function.inner {
            inner.upvalues.clear();
            forget_names(inner);
        }
    }
    rewritten(&dump(lua, &format!("={SANDBOX}"), source)?, forget_names)
}

/// The names that a function with this body takes from outside.
fn free_names(lua: &Lua, body: &str) -> FreeNames {
    let wrapped = format!("local {}; return function(...) {body}\nend", GIVEN_NAMES.join(", "));
    let code = dump(lua, "=names", &wrapped).unwrap_or_default();
    Prototype::first_in(&code).map_or_else(FreeNames::anything, |function| FreeNames::of(&function))
}

/// A chunk that returns a script's top level as `function(globals, self, params)`.
pub fn script(lua: &Lua, name: &str, source: &str) -> Result<Chunk, LuaFault> {
    let chunk_name = format!("@{name}");
    // Some text is valid only once it is wrapped, so the bare source has to compile first.
    dump(lua, &chunk_name, source)?;
    let names = Arc::new(free_names(lua, source));
    let wrapped = format!(
        "{SHARED_NAMES} return function(_ENV, self, params, ...) \
         local self <const>, params <const> = self, params; {source}\nend"
    );
    if !names.is_open()
        && let Ok(code) = dump(lua, &chunk_name, &wrapped)
    {
        let chunk = rewritten(&code, |main| {
            if !names.may_read("meta") {
                skip_meta(&mut main.inner[0]);
            }
            mark_entries(&mut main.inner[0], &names);
        })?;
        return Ok(Chunk { names, ..chunk });
    }
    Ok(Chunk { names, ..open_script(lua, name, source)? })
}

/// Making the table `meta` is most of what a copy of a script costs. This jumps over that statement, if the table
/// holds only literals.
fn skip_meta(top_level: &mut Prototype) -> Option<()> {
    let store = top_level.code.iter().position(|store| {
        store.op == op::SET_FIELD
            && store.a == GLOBALS_REGISTER
            && top_level.constants[usize::from(store.b)] == b"meta"
    })?;
    let start = top_level.constructor_of(store)?;
    let table = top_level.code[store].c;
    let only_fills_table = |step: &LuaInstruction| match step.op {
        op::LOAD_INTEGER..=op::LOAD_NIL | op::NEW_TABLE | op::SET_FIELD | op::SET_LIST => {
            step.a >= table
        }
        other => other == op::EXTRA_ARGUMENT,
    };
    if top_level.code[start..store].iter().all(only_fills_table) {
        let line = top_level.code[start].line;
        top_level.code[start] = LuaInstruction::jump((store - start) as i32, line);
    }
    Some(())
}

/// Marks each function that goes straight into a global which the script never reads, as most hooks do.
fn mark_entries(top_level: &mut Prototype, names: &FreeNames) {
    for (index, pair) in top_level.code.windows(2).enumerate() {
        let &[make, store] = pair else { continue };
        let is_stored = make.op == op::CLOSURE
            && (store.op, store.a, store.c, store.flag)
                == (op::SET_FIELD, GLOBALS_REGISTER, make.a, false);
        let is_also_local = || top_level.locals.iter().any(|local| local.scope[0] == index + 1);
        if is_stored && !is_also_local() {
            let global = String::from_utf8_lossy(top_level.constants[usize::from(store.b)]);
            top_level.inner[make.wide() as usize].is_entry = !names.may_read(&global);
        }
    }
}

fn open_wrapping(source: &str) -> String {
    format!("return function(_ENV, __self, __params, ...) {source}\nend")
}

/// A chunk that returns a script's top level as `function(globals)`. The source is known to compile.
pub fn open_script(lua: &Lua, name: &str, source: &str) -> Result<Chunk, LuaFault> {
    let code = dump(lua, &format!("@{name}"), &open_wrapping(source))?;
    Ok(Chunk { is_open: true, ..from_dump(&code)? })
}

/// An open script without its names and lines, and with no checkpoints.
pub fn to_bytecode(lua: &Lua, name: &str, source: &str) -> Result<Vec<u8>, LuaFault> {
    dump_stripping(lua, &format!("@{name}"), &open_wrapping(source), true)
}

/// Lua looks at it first, since it says best what is wrong with a dump.
pub fn from_bytecode(lua: &Lua, name: &str, code: &[u8]) -> Result<Chunk, LuaFault> {
    lua.load(code).set_name(format!("@{name}")).set_mode(ChunkMode::Binary).into_function()?;
    from_dump(code)
}

/// A chunk that, given its globals, returns the expression as `function(self, params)`.
pub fn expression(lua: &Lua, text: &str) -> Result<Chunk, LuaFault> {
    let name = format!("={EXPRESSION}");
    // Only a single expression compiles both with and without the brackets.
    dump(lua, &name, &format!("return {text}"))?;
    let wrapped = format!(
        "{SHARED_NAMES} local _ENV = ...; return function(self, params) return ({text}\n) end"
    );
    let chunk = rewritten(&dump(lua, &name, &wrapped)?, |main| main.inner[0].is_entry = true)?;
    Ok(Chunk { names: free_names(lua, &format!("return ({text}\n)")).into(), ..chunk })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn makes_meta(source: &str) -> bool {
        let sandbox = crate::runtime::sandbox::Sandbox::new(&Default::default()).unwrap();
        let chunk = script(&sandbox.lua, "s", source).unwrap();
        let top_level: mlua::Function = sandbox.tank.load(&chunk).unwrap().call(()).unwrap();
        let globals = sandbox.lua.create_table().unwrap();
        top_level.call::<()>(&globals).unwrap();
        assert_eq!(globals.get::<i64>("after").unwrap(), 1, "{source}");
        globals.contains_key("meta").unwrap()
    }

    #[test]
    fn meta_is_left_unmade_only_if_nothing_can_tell() {
        let literal = "meta = { help = 'meta', params = { { default = -1.5 }, { on = true } } }";
        assert!(!makes_meta(&format!("{literal} after = 1")));
        assert!(!makes_meta(&format!("-- meta\nlocal one = 1 {literal} after = one")));
        assert!(makes_meta(&format!("{literal} after = #meta.params - 1")));
        assert!(makes_meta("local function f() after = 1 end meta = { f() }"));
        assert!(makes_meta("local t = { 1 } meta = t after = t[1]"));
        assert!(makes_meta("meta, after = {}, 1"));
    }

    #[test]
    fn names_come_from_code_and_not_from_comments_strings_fields_or_locals() {
        let lua = Lua::new();
        let names = free_names(
            &lua,
            "-- load self\nlocal args = { params = '_G' }\nreturn args.load, bb.gold",
        );
        let read = ["load", "self", "args", "params", "bb"].map(|name| names.may_read(name));
        assert_eq!(read, [false, false, false, false, true]);
        assert_eq!(Vec::from_iter(names.keys_of("bb", Some(3))), ["gold"]);
        for open in
            ["load('')", "x = _G", "x = _ENV[y]", "x = _ENV.self", "local _ENV = {}", "x = ("]
        {
            assert!(free_names(&lua, open).may_read("params"), "{open}");
        }
    }
}
