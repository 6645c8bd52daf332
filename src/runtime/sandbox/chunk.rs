//! How a script or an expression is wrapped before it is compiled.
//!
//! A script becomes a function, so one compilation serves every copy. `agent`, `bb` and the rest
//! are upvalues that all scripts share, so hooks that name no other global keep no table of globals
//! alive. The wrapper stands on the first line, which keeps line numbers true.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};

use super::bytecode::{LuaInstruction, Prototype, op};
use super::fault::{EXPRESSION, LuaFault};
use super::names::{FreeNames, GIVEN_NAMES};
use crate::locale::CLocale;

const SHARED_NAMES: &str = "local SUCCESS <const> = 'success'; local FAILURE <const> = 'failure'; \
    local RUNNING <const> = 'running'; \
    local agent <const>, world <const>, bb <const>, shared <const>, args <const>;";

/// Bytecode, by the name and the text of its chunk.
type Chunks = HashMap<[String; 2], Arc<[u8]>>;

/// Sandboxes that share this compile each text only once.
#[derive(Clone, Default)]
pub struct Compilations(Arc<Mutex<Chunks>>);

impl Compilations {
    fn lock(&self) -> MutexGuard<'_, Chunks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn compiled_before(lua: &Lua, chunk_name: &str, text: &str) -> Option<Arc<[u8]>> {
    lua.app_data_ref::<Compilations>()?.lock().get(&[chunk_name, text].map(str::to_owned)).cloned()
}

fn load_bytecode(lua: &Lua, chunk_name: &str, code: &[u8]) -> mlua::Result<Function> {
    lua.load(code).set_name(chunk_name).set_mode(ChunkMode::Binary).into_function()
}

pub fn load(lua: &Lua, chunk_name: &str, text: &str) -> mlua::Result<Function> {
    if let Some(code) = compiled_before(lua, chunk_name, text) {
        return load_bytecode(lua, chunk_name, &code);
    }
    // Lua reads the numbers of a text by the locale.
    let _locale = CLocale::enter();
    let function = lua.load(text).set_name(chunk_name).set_mode(ChunkMode::Text).into_function()?;
    if let Some(all) = lua.app_data_ref::<Compilations>() {
        all.lock().insert([chunk_name, text].map(str::to_owned), function.dump(false).into());
    }
    Ok(function)
}

pub fn compile(lua: &Lua, chunk_name: &str, text: &str) -> Result<Function, LuaFault> {
    load(lua, chunk_name, text).map_err(|error| LuaFault::syntax(chunk_name, &error))
}

/// The text's bytecode, with its names and lines.
fn dump(lua: &Lua, chunk_name: &str, text: &str) -> Result<Arc<[u8]>, LuaFault> {
    match compiled_before(lua, chunk_name, text) {
        Some(code) => Ok(code),
        None => Ok(compile(lua, chunk_name, text)?.dump(false).into()),
    }
}

/// The names that a function with this body takes from outside.
pub fn free_names(lua: &Lua, body: &str) -> FreeNames {
    let wrapped = format!("local {}; return function(...) {body}\nend", GIVEN_NAMES.join(", "));
    let code = dump(lua, "=names", &wrapped).unwrap_or_default();
    Prototype::first_in(&code).map_or_else(FreeNames::anything, |function| FreeNames::of(&function))
}

/// A script's top level as `function(globals, self, params)`, and whether it is *open*: whether it
/// looks the brain's names up among its globals, as one that assigns to them or uses `_G` must.
pub fn script(
    lua: &Lua,
    name: &str,
    source: &str,
    names: &FreeNames,
) -> Result<(Function, bool), LuaFault> {
    let chunk_name = format!("@{name}");
    // Some text is valid only once it is wrapped, so the bare source has to compile first.
    dump(lua, &chunk_name, source)?;
    let wrapped = format!(
        "{SHARED_NAMES} return function(_ENV, self, params, ...) \
         local self <const>, params <const> = self, params; {source}\nend"
    );
    if !names.is_open()
        && let Ok(code) = dump(lua, &chunk_name, &wrapped)
    {
        let patched = if names.may_read("meta") { None } else { skipping_meta(&code) };
        let chunk = load_bytecode(lua, &chunk_name, patched.as_deref().unwrap_or(&code))?;
        return Ok((chunk.call(())?, false));
    }
    Ok((open_script(lua, name, source)?, true))
}

/// Making the table `meta` is most of what a copy of a script costs. This gives a wrapped script's
/// bytecode with a jump over that statement, if the table holds only literals.
fn skipping_meta(code: &[u8]) -> Option<Vec<u8>> {
    const GLOBALS_REGISTER: u8 = 0;
    let top_level = Prototype::first_in(code)?;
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
    top_level.code[start..store]
        .iter()
        .all(only_fills_table)
        .then(|| top_level.with_jump(code, start, store + 1))
}

/// A script's top level as `function(globals)`. The source is known to compile.
pub fn open_script(lua: &Lua, name: &str, source: &str) -> Result<Function, LuaFault> {
    Ok(open_chunk(lua, name, source)?.call(())?)
}

fn open_chunk(lua: &Lua, name: &str, source: &str) -> Result<Function, LuaFault> {
    compile(
        lua,
        &format!("@{name}"),
        &format!("return function(_ENV, __self, __params, ...) {source}\nend"),
    )
}

/// An open script without its names and lines.
pub fn to_bytecode(lua: &Lua, name: &str, source: &str) -> Result<Vec<u8>, LuaFault> {
    Ok(open_chunk(lua, name, source)?.dump(true))
}

pub fn from_bytecode(lua: &Lua, name: &str, code: &[u8]) -> Result<Function, LuaFault> {
    Ok(load_bytecode(lua, &format!("@{name}"), code)?.call(())?)
}

/// A chunk that, given its globals, returns the expression as `function(self, params)`.
pub fn expression(lua: &Lua, text: &str) -> Result<Function, LuaFault> {
    let name = format!("={EXPRESSION}");
    // Only a single expression compiles both with and without the brackets.
    dump(lua, &name, &format!("return {text}"))?;
    compile(
        lua,
        &name,
        &format!(
            "{SHARED_NAMES} local _ENV = ...; return function(self, params) return ({text}\n) end"
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn makes_meta(source: &str) -> bool {
        let lua = Lua::new();
        let (top_level, _) = script(&lua, "s", source, &free_names(&lua, source)).unwrap();
        let globals = lua.create_table().unwrap();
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
