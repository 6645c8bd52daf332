//! How a script or an expression is wrapped before it is compiled.
//!
//! A script becomes a function, so one compilation serves every copy. `agent`, `bb` and the rest
//! are upvalues that all scripts share, so hooks that name no other global keep no table of globals
//! alive. The wrapper stands on the first line, which keeps line numbers true.

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};

use super::LuaFault;
use super::fault::EXPRESSION;
use crate::runtime::script::mentions;

const SHARED_NAMES: &str = "local SUCCESS <const> = 'success'; local FAILURE <const> = 'failure'; \
    local RUNNING <const> = 'running'; \
    local agent <const>, world <const>, bb <const>, shared <const>, args <const>;";

pub fn compile(lua: &Lua, chunk_name: &str, text: &str) -> Result<Function, LuaFault> {
    let chunk = lua.load(text).set_name(chunk_name).set_mode(ChunkMode::Text);
    chunk.into_function().map_err(|error| LuaFault::syntax(chunk_name, &error))
}

/// A script's top level as `function(globals, self, params)`, and whether it is *open*: whether it
/// looks the brain's names up among its globals, as one that assigns to them or uses `_G` must.
pub fn script(lua: &Lua, name: &str, source: &str) -> Result<(Function, bool), LuaFault> {
    // Some text is valid only once it is wrapped, so the bare source has to compile first.
    compile(lua, &format!("@{name}"), source)?;
    if ["_G", "_ENV", "load"].iter().all(|word| mentions(source, word) == 0) {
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
    compile(lua, &name, &format!("return {text}"))?;
    compile(
        lua,
        &name,
        &format!(
            "{SHARED_NAMES} local _ENV = ...; return function(self, params) return ({text}\n) end"
        ),
    )
}
