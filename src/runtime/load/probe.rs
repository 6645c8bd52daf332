//! Learns a script's `meta` and hooks by running its top level in a sandbox of its own,
//! where nothing that it does can reach a real run.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use mlua::Value;

use super::bundle::{Bundle, Sources};
use crate::runtime::report::{Error, Hook};
use crate::runtime::sandbox::{Compilations, FreeNames, LuaFault, Sandbox, data};
use crate::tree::{Json, Meta, Param, json, limits};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptInfo {
    pub meta: Meta,
    /// The global functions that it defines, each with its line.
    pub functions: BTreeMap<String, u32>,
    /// Its top level reads nothing: it only defines things.
    pub inert: bool,
    /// Its top level ran to the end, so `functions` is complete.
    pub complete: bool,
    /// Why it cannot be loaded at all.
    pub broken: Option<LuaFault>,
    /// Why its `meta` cannot be read.
    pub bad_meta: Option<LuaFault>,
    /// An error that its top level will raise for any brain.
    pub raises: Option<LuaFault>,
}

impl ScriptInfo {
    pub fn has(&self, hook: Hook) -> bool {
        self.functions.contains_key(hook.word())
    }

    /// Whether it can be an action's script.
    #[cfg(feature = "editor")]
    pub fn acts(&self) -> bool {
        [Hook::Enter, Hook::Update, Hook::Trigger].into_iter().any(|hook| self.has(hook))
    }
}

const BRAIN_NAMES: [&str; 5] = ["agent", "world", "bb", "shared", "args"];

pub type Infos = BTreeMap<String, ScriptInfo>;

/// What is known of the bundle's scripts that come without source.
pub fn bytecode_infos(bundle: &Bundle, sandbox: &Sandbox) -> Result<Infos, Error> {
    if !bundle.bytecode.is_empty() && !bundle.trusts_bytecode {
        let words = "bundle: it holds bytecode, which loads only after Bundle::trust_bytecode";
        return Err(Error::Invalid(vec![words.to_owned()]));
    }
    let mut infos = Infos::new();
    for (script, code) in &bundle.bytecode {
        let defaults = bundle.digest.defaults.get(script).into_iter().flatten();
        let params = defaults.map(|(name, default)| Param {
            name: name.clone(),
            default: default.clone(),
            ..Param::default()
        });
        let meta = Meta { params: Some(params.collect()), ..Meta::default() };
        let broken = sandbox.bytecode_fault(script, code);
        infos.insert(script.clone(), ScriptInfo { meta, broken, ..ScriptInfo::default() });
    }
    Ok(infos)
}

/// Compiles every script, and runs the top level of those that `wanted` picks.
pub fn probe(
    scripts: &Sources,
    compilations: &Compilations,
    wanted: impl Fn(&str) -> bool,
) -> Result<Infos, Error> {
    let sandbox = Sandbox::new(compilations)?;
    *sandbox.surroundings.listener.borrow_mut() = Box::new(|_| {});
    let mut infos = Infos::new();
    let mut compiled = Vec::new();
    for (name, source) in scripts {
        let defined = define(&sandbox, name, source);
        infos.insert(
            name.clone(),
            ScriptInfo { broken: defined.as_ref().err().cloned(), ..ScriptInfo::default() },
        );
        if let Ok(names) = defined {
            compiled.push((name, names));
        }
    }
    for (name, names) in compiled.iter().filter(|(name, _)| wanted(name)) {
        infos.insert((*name).clone(), run_top_level(&sandbox, name, &scripts[*name], names)?);
    }
    if infos.values().all(|info| info.raises.is_none()) {
        return Ok(infos);
    }
    // A module that reads a brain's values may have handed on a stand-in, so its users' errors prove nothing.
    for (module, names) in compiled {
        if BRAIN_NAMES.iter().any(|name| names.may_read(name)) {
            for user in sandbox.with_users([module.clone()])?.iter().filter(|user| *user != module)
            {
                infos.entry(user.clone()).and_modify(|info| info.raises = None);
            }
        }
    }
    Ok(infos)
}

fn define(sandbox: &Sandbox, name: &str, source: &str) -> Result<Arc<FreeNames>, LuaFault> {
    if source.len() > limits::SCRIPT_BYTES {
        let megabytes = limits::SCRIPT_BYTES >> 20;
        return Err(LuaFault::new(format!(
            "the script is larger than the limit of {megabytes} MB"
        )));
    }
    Ok(sandbox.define(name, source)?.1)
}

fn run_top_level(
    sandbox: &Sandbox,
    name: &str,
    source: &str,
    names: &FreeNames,
) -> mlua::Result<ScriptInfo> {
    let globals = sandbox.lua.create_table()?;
    let seen = sandbox.lua.create_table()?;
    let fault = sandbox.probe(name, source, &globals, &seen).err();
    let reads: bool = seen.get("reads")?;
    let needs_brain: bool = seen.get("brain")?;

    let mut functions = BTreeMap::new();
    for (key, value) in globals.pairs::<Value, Value>().flatten() {
        if let (Value::String(key), Value::Function(function)) = (key, value) {
            functions
                .insert(key.to_string_lossy(), function.info().line_defined.unwrap_or(1) as u32);
        }
    }
    let meta = match (globals.raw_get("meta")?, &names.meta_lines) {
        (Value::Nil, Some(lines)) if fault.is_some() && needs_brain => {
            read_meta_alone(sandbox, name, source, lines)
        }
        (meta, _) => read_meta(data::to_json(&meta)),
    };
    let bad_meta = meta.as_ref().err().map(|fault| LuaFault {
        line: names.meta_lines.as_ref().map(|lines| *lines.start()),
        ..LuaFault::new(format!("in meta, {}", fault.message))
    });
    Ok(ScriptInfo {
        meta: meta.unwrap_or_default(),
        functions,
        inert: fault.is_none() && !reads,
        complete: fault.is_none(),
        broken: None,
        bad_meta,
        // A stand-in may have caused an error that a real brain would not.
        raises: fault.filter(|_| !needs_brain),
    })
}

/// For a top level that stumbled over a stand-in before it came to its `meta`.
fn read_meta_alone(
    sandbox: &Sandbox,
    name: &str,
    source: &str,
    lines: &RangeInclusive<u32>,
) -> Result<Meta, json::Fault> {
    let numbered = source.split_inclusive('\n').zip(1..);
    let statement: String =
        numbered.filter(|(_, number)| lines.contains(number)).map(|(line, _)| line).collect();
    let run = || {
        let globals = sandbox.lua.create_table()?;
        sandbox.probe(name, &statement, &globals, &sandbox.lua.create_table()?)?;
        Ok::<_, LuaFault>(data::to_json(&globals.raw_get("meta")?))
    };
    let unreadable = "nothing can be read without a running agent; put meta first in the script";
    read_meta(run().map_err(|_| json::Fault::new(unreadable))?)
}

fn read_meta(mut data: Json) -> Result<Meta, json::Fault> {
    // Lua does not tell an empty list from an empty table.
    if let Some(params) = data.get_mut("params").filter(|params| **params == serde_json::json!({}))
    {
        *params = Json::Array(Vec::new());
    }
    if data.is_null() { Ok(Meta::default()) } else { json::from_json(data) }
}
