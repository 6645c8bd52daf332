//! Learns a script's `meta` and hooks by running its top level in a sandbox of its own,
//! where nothing that it does can reach a real run.

use std::collections::BTreeMap;

use mlua::Value;

use super::bundle::{Bundle, Sources};
use crate::runtime::report::{Error, Hook};
use crate::runtime::sandbox::{LuaFault, Sandbox, data, mentions};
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
}

const BRAIN_NAMES: [&str; 5] = ["agent", "world", "bb", "shared", "args"];
/// Lines that a `meta` which is read by itself may span.
const LONGEST_META: usize = 500;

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
pub fn probe(scripts: &Sources, wanted: impl Fn(&str) -> bool) -> Result<Infos, Error> {
    let sandbox = Sandbox::new()?;
    *sandbox.surroundings.listener.borrow_mut() = Box::new(|_| {});
    let mut infos = Infos::new();
    for (name, source) in scripts {
        let broken = if source.len() > limits::SCRIPT_BYTES {
            Some(LuaFault::new(format!(
                "the script is larger than the limit of {} MB",
                limits::SCRIPT_BYTES >> 20
            )))
        } else {
            sandbox.define(name, source).err()
        };
        infos.insert(name.clone(), ScriptInfo { broken, ..ScriptInfo::default() });
    }
    for (name, info) in &mut infos {
        if info.broken.is_none() && wanted(name) {
            *info = run_top_level(&sandbox, name, &scripts[name])?;
        }
    }
    // A module that names a brain's values may have handed on a stand-in.
    let names_brain = |source: &str| BRAIN_NAMES.iter().any(|word| mentions(source, word) > 0);
    let modules = scripts.iter().filter(|(_, source)| names_brain(source)).map(|(name, _)| name);
    for module in
        modules.filter(|_| infos.values().any(|info| info.raises.is_some())).collect::<Vec<_>>()
    {
        for user in sandbox.with_users([module.clone()])?.iter().filter(|user| *user != module) {
            infos.entry(user.clone()).and_modify(|info| info.raises = None);
        }
    }
    Ok(infos)
}

fn run_top_level(sandbox: &Sandbox, name: &str, source: &str) -> mlua::Result<ScriptInfo> {
    let globals = sandbox.lua.create_table()?;
    let seen = sandbox.lua.create_table()?;
    let fault = sandbox.probe(name, source, &globals, &seen).err();
    let (reads, needs_brain): (bool, bool) = (seen.get("reads")?, seen.get("brain")?);

    let mut functions = BTreeMap::new();
    for (key, value) in globals.pairs::<Value, Value>().flatten() {
        if let (Value::String(key), Value::Function(function)) = (key, value) {
            functions
                .insert(key.to_string_lossy(), function.info().line_defined.unwrap_or(1) as u32);
        }
    }
    let line = source.lines().position(|line| {
        line.trim_start()
            .strip_prefix("meta")
            .is_some_and(|rest| rest.trim_start().starts_with('='))
    });
    let mut meta = read_meta(data::to_json(&globals.raw_get("meta")?));
    if let Some(line) = line.filter(|_| {
        fault.is_some() && needs_brain && matches!(globals.raw_get("meta"), Ok(Value::Nil))
    }) {
        meta = read_meta_alone(sandbox, name, source.lines().skip(line).take(LONGEST_META));
    }
    let bad_meta = meta.as_ref().err().map(|fault| LuaFault {
        line: line.map(|index| index as u32 + 1),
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
fn read_meta_alone<'a>(
    sandbox: &Sandbox,
    name: &str,
    lines: impl Iterator<Item = &'a str>,
) -> Result<Meta, json::Fault> {
    let mut statement = String::new();
    for line in lines {
        statement = format!("{statement}{line}\n");
        let run = || {
            let globals = sandbox.lua.create_table()?;
            let seen = sandbox.lua.create_table()?;
            sandbox.probe(name, &statement, &globals, &seen)?;
            Ok::<_, LuaFault>(data::to_json(&globals.raw_get("meta")?))
        };
        if let Some(Ok(data)) = line.contains('}').then(run) {
            return read_meta(data);
        }
    }
    Err(json::Fault::new(
        "nothing can be read without a running agent; put meta first in the script",
    ))
}

fn read_meta(mut data: Json) -> Result<Meta, json::Fault> {
    // Lua does not tell an empty list from an empty table.
    if let Some(params) = data.get_mut("params").filter(|params| **params == serde_json::json!({}))
    {
        *params = Json::Array(Vec::new());
    }
    if data.is_null() { Ok(Meta::default()) } else { json::from_json(data) }
}
