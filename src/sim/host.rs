//! A scene's `host` script: stand-ins for the game's own API.

use mlua::{Function, IntoLuaMulti, Table, Value};

use super::{Environment, Happening};
use crate::{Library, ScriptError};

pub struct Host {
    script: String,
    pub globals: Table,
    world: Value,
}

impl Host {
    /// Runs the script's top level. An error there is recorded, and what it had defined is kept.
    pub fn start(library: &Library, env: &Environment, script: &str) -> mlua::Result<Self> {
        let globals = library
            .lua()
            .create_table_from([("Agent", &env.agent_methods), ("World", &env.world_methods)])?;
        let host = Self { script: script.to_owned(), globals, world: env.world_object() };
        host.note(env, env.tooling.run_script(script, &host.world, &host.globals));
        Ok(host)
    }

    /// Calls the host's function of this name, if it has one.
    pub fn call(&self, env: &Environment, name: &str, args: impl IntoLuaMulti) {
        if let Ok(function) = self.globals.raw_get::<Function>(name) {
            self.note(env, env.tooling.call(&self.script, &self.world, &function, args));
        }
    }

    fn note(&self, env: &Environment, result: Result<(), ScriptError>) {
        if let Err(mut error) = result {
            error.script.get_or_insert_with(|| self.script.clone());
            env.record(None, Happening::Error(error.into()));
        }
    }
}
