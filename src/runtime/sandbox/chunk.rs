//! How a script or an expression is wrapped before it is compiled.
//!
//! A script becomes a function, so one compilation serves every copy. `agent`, `bb` and the rest
//! are upvalues that all scripts share, so hooks that name no other global keep no table of globals
//! alive. The wrapper stands on the first line, which keeps line numbers true.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};

use super::fault::{EXPRESSION, LuaFault};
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

pub fn load(lua: &Lua, chunk_name: &str, text: &str) -> mlua::Result<Function> {
    if let Some(code) = compiled_before(lua, chunk_name, text) {
        return lua.load(&*code).set_name(chunk_name).set_mode(ChunkMode::Binary).into_function();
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

fn ensure_compiles(lua: &Lua, chunk_name: &str, text: &str) -> Result<(), LuaFault> {
    match compiled_before(lua, chunk_name, text) {
        Some(_) => Ok(()),
        None => compile(lua, chunk_name, text).map(drop),
    }
}

/// A script's top level as `function(globals, self, params)`, and whether it is *open*: whether it
/// looks the brain's names up among its globals, as one that assigns to them or uses `_G` must.
pub fn script(lua: &Lua, name: &str, source: &str) -> Result<(Function, bool), LuaFault> {
    // Some text is valid only once it is wrapped, so the bare source has to compile first.
    ensure_compiles(lua, &format!("@{name}"), source)?;
    if ["_G", "_ENV", "load"].iter().all(|word| mentions(source, word) == 0) {
        let source = without_meta(source);
        let wrapped = format!(
            "{SHARED_NAMES} return function(_ENV, self, params, ...) \
             local self <const>, params <const> = self, params; {source}\nend"
        );
        if let Ok(chunk) = compile(lua, &format!("@{name}"), &wrapped) {
            return Ok((chunk.call(())?, false));
        }
    }
    Ok((open_script(lua, name, source)?, true))
}

/// Making the table `meta` is most of what a copy of a script costs. If the script begins with it and
/// never names it again, it is left unmade.
fn without_meta(source: &str) -> String {
    match source.strip_prefix("meta = {").filter(|rest| mentions(rest, "meta") == 0) {
        Some(rest) => format!("meta = nil and {{{rest}"),
        None => source.to_owned(),
    }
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
    Ok(lua.load(code).set_name(format!("@{name}")).set_mode(ChunkMode::Binary).call(())?)
}

/// A chunk that, given its globals, returns the expression as `function(self, params)`.
pub fn expression(lua: &Lua, text: &str) -> Result<Function, LuaFault> {
    let name = format!("={EXPRESSION}");
    // Only a single expression compiles both with and without the brackets.
    ensure_compiles(lua, &name, &format!("return {text}"))?;
    compile(
        lua,
        &name,
        &format!(
            "{SHARED_NAMES} local _ENV = ...; return function(self, params) return ({text}\n) end"
        ),
    )
}

/// How often `word` stands in `source` as a whole name. Comments and strings count too.
pub fn mentions(source: &str, word: &str) -> usize {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let whole = |&(at, _): &(usize, &str)| {
        !source[..at].ends_with(in_name) && !source[at + word.len()..].starts_with(in_name)
    };
    // `contains` is many times quicker, and most words are not there at all.
    if source.contains(word) { source.match_indices(word).filter(whole).count() } else { 0 }
}
