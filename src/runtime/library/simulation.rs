//! What the simulation needs of a library, beyond a game's calls.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use mlua::{IntoLuaMulti, Table, Value};

use super::api::Library;
use super::reload::Reload;
use crate::chance::Random;
use crate::runtime::brain::Brain;
use crate::runtime::load::{Bundle, Infos};
use crate::runtime::report::{Change, Error, NodeInfo};
use crate::runtime::sandbox::{Compilations, data};
use crate::runtime::save::Save;
use crate::runtime::state::KnownWorld;
use crate::tree::Json;

/// A bundle from which many libraries are loaded, with what the first load has worked out.
pub struct Reusable {
    bundle: Bundle,
    infos: OnceLock<Infos>,
    compilations: Compilations,
}

impl Reusable {
    pub fn new(bundle: Bundle, compilations: Compilations) -> Self {
        Self { bundle, infos: OnceLock::new(), compilations }
    }
}

impl Library {
    /// As [`load`](Self::load). Only the first library that is loaded from it checks and compiles.
    pub(crate) fn load_reusing(reusable: &Reusable) -> Result<Self, Error> {
        let Reusable { bundle, infos, compilations } = reusable;
        let library = Self::blank(compilations)?;
        // Not `get_or_init`: a script that is stuck in the check must not hold other threads up.
        let infos = match infos.get() {
            Some(known) => known.clone(),
            None => {
                let found = library.plan_reload(bundle)?.infos;
                infos.get_or_init(|| found).clone()
            }
        };
        library.install(Reload { bundle, infos, changed: BTreeSet::new() })?;
        Ok(library)
    }

    /// From now on, tests that can do so ask this and not `world` or `agent`.
    pub(crate) fn know_world(&self, world: impl KnownWorld + 'static) {
        self.core.known_world.get_or_init(|| Box::new(world));
    }

    /// Promises that every hour of the world's takes so many seconds of each brain's ticks.
    pub(crate) fn set_seconds_per_hour(&self, hour_seconds: f64) {
        self.core.hour_seconds.set(hour_seconds);
    }

    /// A function that gives a table's fields in the order of `pairs`, at a cost to any running script.
    /// It does not keep the library alive.
    #[doc(hidden)]
    pub fn field_lister(&self) -> impl Fn(&Table) -> mlua::Result<Vec<(Value, Value)>> + use<> {
        let core = Rc::downgrade(&self.core);
        move |table| {
            let Some(core) = core.upgrade() else { return Ok(Vec::new()) };
            let table = data::unveil(table);
            let keys = Vec::from_iter(core.sandbox.keys(&table));
            if core.ensure_idle().is_err() {
                core.sandbox.meter.bill(keys.len() as i64)?;
            }
            keys.into_iter().map(|key| table.raw_get(&key).map(|item| (key, item))).collect()
        }
    }

    /// None unless the editor has paused the brains; then the number of the step that it has asked for, or 0.
    pub(crate) fn pause(&self) -> Option<u64> {
        self.core.recorder.borrow().session.as_ref()?.pause()
    }

    /// `set_up` is given the kit once that has been loaded, and `listener` hears of each change before the game does.
    pub(crate) fn serve_world(
        &self,
        set_up: impl Fn(&Table) -> mlua::Result<()> + 'static,
        listener: impl FnMut(&Change) + 'static,
    ) {
        self.kit_hooks.world_setup.get_or_init(|| Box::new(set_up));
        self.kit_hooks.world_listener.replace(Some(Box::new(listener)));
    }

    /// Calls a method of the kit, if that has been loaded.
    pub(crate) fn tell_kit(&self, method: &str, args: impl IntoLuaMulti) {
        self.core.tell_kit(method, args);
    }

    /// A value as a whole game's save holds it.
    pub(crate) fn pack(&self, value: &Value) -> Json {
        self.core.game_packer().pack(value, "")
    }

    pub(crate) fn unpack(&self, packed: &Json) -> mlua::Result<Value> {
        self.core.unpacker().unpack(packed)
    }

    /// Puts a save into the brain with no `exit`, as if it had been spawned with that. Its blackboard stays as it is.
    pub(crate) fn restart(&self, brain: &mut Brain, saved: Save) -> Result<(), Error> {
        let tree = self.compiled_for(brain.tree(), Some(&saved))?;
        let mut instance = brain.instance.borrow_mut();
        instance.restart(tree, Some(saved))?;
        Ok(instance.fill_blackboard()?)
    }

    pub(crate) fn forget_object_ids(&self) {
        self.core.ids.take();
    }

    /// Every node of the tree and of its subtrees.
    pub(crate) fn nodes(&self, tree: &str) -> Result<Vec<Arc<NodeInfo>>, Error> {
        Ok(self.compiled(tree, false)?.nodes.iter().map(|node| node.info.clone()).collect())
    }

    pub(crate) fn meta(&self, script: &str) -> Option<crate::tree::Meta> {
        self.core.program.borrow().infos.get(script).map(|info| info.meta.clone())
    }

    pub(crate) fn seed_callbacks(&self, seed: u64) {
        self.core.random.set(Random::new(seed));
    }

    #[inline]
    pub(crate) fn ensure_alive(&self) -> Result<(), Error> {
        self.core.ensure_alive()
    }
}
