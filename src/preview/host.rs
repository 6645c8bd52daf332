//! A scene's `host` script: stand-ins for the game's own API.

use mlua::{Function, IntoLuaMulti, Table, Value};

use super::Happening;
use super::api::SceneState;
use crate::{Library, ScriptError};

pub struct Host {
    script: String,
    globals: Table,
    world: Value,
}

impl Host {
    /// Runs the script's top level. An error there is recorded, and what it had defined is kept.
    pub fn start(
        library: &Library,
        state: &SceneState,
        script: &str,
        world: &Value,
    ) -> mlua::Result<Self> {
        let globals = library.lua().create_table_from([
            ("Agent", &state.agent_methods),
            ("World", &state.world_methods),
        ])?;
        let host = Self { script: script.to_owned(), globals, world: world.clone() };
        host.note(state, state.tooling.run_script(script, world, &host.globals));
        Ok(host)
    }

    /// Calls the host's function of this name, if it has one.
    pub fn call(&self, state: &SceneState, name: &str, args: impl IntoLuaMulti) {
        if let Ok(function) = self.globals.raw_get::<Function>(name) {
            self.note(state, state.tooling.call(&self.script, &self.world, &function, args));
        }
    }

    fn note(&self, state: &SceneState, result: Result<(), ScriptError>) {
        if let Err(mut error) = result {
            error.script.get_or_insert_with(|| self.script.clone());
            state.record(None, Happening::Error(error.into()));
        }
    }
}
