//! A loaded bundle: the Lua state, and the compiled trees that brains are spawned from.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, Lua, Table, Value};

use super::compile::{Compiled, Index};
use super::definition::Program;

use super::probe::{self, Infos};
use super::recording::Recorder;
use super::sandbox::{Compilations, Context, LuaFault, Sandbox, Slot};
use super::script::{self, Code, Script};
use super::trace::{Event, Level};
use super::{
    Brain, Bundle, Error, Message, ObjectIds, Save, ScriptError, Spawn, Step, Ticket, save, verify,
};
use crate::chance::Random;
use crate::tree::{FileId, FileKind};

type StepListener = Box<dyn FnMut(Step<'_>)>;
type EventListener = Box<dyn FnMut(&Event)>;

/// What a library's brains share.
pub(super) struct Core {
    /// How many nodes have been entered.
    pub runs: Cell<u64>,
    /// In a tick with events: how often the guard of each of the brain's nodes has opened.
    pub openings: RefCell<BTreeMap<Index, usize>>,
    /// Changes when something happens that every brain must look at, whatever its plan.
    pub epoch: Cell<u32>,
    /// Changes when other brains are to be followed. A brain that is followed never catches up with it.
    pub attention: Cell<u32>,
    pub recorder: RefCell<Recorder>,
    /// How many brains there have been.
    pub spawned: Cell<u64>,
    pub ids: RefCell<Option<Rc<dyn ObjectIds>>>,
    /// The least that every brain tells the listeners.
    pub level: Cell<Level>,
    pub on_step: RefCell<Option<StepListener>>,
    pub listeners: RefCell<Vec<EventListener>>,
    /// Why nothing more can run.
    pub fatal: RefCell<Option<Error>>,
    /// The stream that `math.random` draws from in calls that belong to no brain.
    random: Cell<Random>,
    pub shared: Table,
    /// Gives `world.hour`, for a host whose `world:between` is known to go by that alone.
    pub hour: OnceCell<Box<dyn Fn() -> f64>>,
    /// Seconds of a brain's clock in an hour of the world's, or 0 if that is not known.
    pub hour_seconds: Cell<f64>,
    pub(super) program: RefCell<Program>,
    /// Each is compiled when its first brain is spawned, with or without parameters of its own.
    trees: RefCell<HashMap<(String, bool), Rc<Compiled>>>,
    pub sandbox: Sandbox,
}

impl Core {
    #[inline]
    pub fn ensure_idle(&self) -> Result<(), Error> {
        if self.sandbox.surroundings.ticking.get() || self.sandbox.vm.is_busy() {
            Err(Error::Busy)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn ensure_alive(&self) -> Result<(), Error> {
        if self.fatal.borrow().is_none() { Ok(()) } else { self.cause_of_death() }
    }

    #[cold]
    fn cause_of_death(&self) -> Result<(), Error> {
        self.fatal.borrow().clone().map_or(Ok(()), Err)
    }

    /// False once scripts hold more than the memory limit.
    #[inline(always)]
    pub fn has_memory(&self) -> bool {
        !self.sandbox.meter.is_swollen() || self.collect_garbage()
    }

    #[cold]
    fn collect_garbage(&self) -> bool {
        if self.fatal.borrow().is_none() && self.sandbox.lua.gc_collect().is_ok() {
            let leak = self.sandbox.meter.leak();
            self.fatal.replace(leak.map(|(script, limit)| Error::OutOfMemory { script, limit }));
            self.alert_brains();
        }
        self.fatal.borrow().is_none()
    }

    /// Notes that `code` has failed: it is switched off if it spent a budget.
    pub fn blame(&self, code: &Code, fault: &LuaFault) {
        if fault.spent.is_some() {
            code.off.set(true);
            self.alert_brains();
        }
    }

    fn alert_brains(&self) {
        self.epoch.set(self.epoch.get().wrapping_add(1));
    }
}

/// A bundle made ready to run. It owns one Lua state, so it and its brains stay on one thread.
/// A clone is another handle to the same library.
#[derive(Clone)]
pub struct Library {
    pub(super) core: Rc<Core>,
}

impl Library {
    /// Checks the bundle and compiles its scripts.
    pub fn load(bundle: &Bundle) -> Result<Self, Error> {
        let library = Self::blank(None)?;
        library.reload(bundle, [])?;
        Ok(library)
    }

    /// A sandbox with no trees or scripts in it.
    pub(crate) fn blank(compilations: Option<Compilations>) -> mlua::Result<Self> {
        let sandbox = Sandbox::sharing(compilations)?;
        let shared = sandbox.lua.create_table()?;
        sandbox.vm.bind(Context::Shared, sandbox.store.hold(&shared).slot);
        let core = Core {
            runs: Cell::new(0),
            openings: RefCell::default(),
            epoch: Cell::new(0),
            attention: Cell::new(0),
            recorder: RefCell::default(),
            spawned: Cell::new(0),
            ids: RefCell::new(None),
            level: Cell::default(),
            on_step: RefCell::default(),
            listeners: RefCell::default(),
            fatal: RefCell::new(None),
            random: Cell::new(Random::new(0)),
            shared,
            hour: OnceCell::new(),
            hour_seconds: Cell::new(0.0),
            program: RefCell::default(),
            trees: RefCell::default(),
            sandbox,
        };
        Ok(Self { core: Rc::new(core) })
    }

    /// The Lua state, in which the game makes its `agent` and `world` objects.
    /// Scripts do not see its globals.
    pub fn lua(&self) -> &Lua {
        &self.core.sandbox.lua
    }

    /// The blackboard that all agents share.
    pub fn shared(&self) -> &Table {
        &self.core.shared
    }

    /// Starts a brain on the tree of this name. Its root is tried in its first tick.
    pub fn spawn(&self, tree: &str, spawn: Spawn) -> Result<Brain, Error> {
        Brain::new(self.core.clone(), self.compiled_for(tree, spawn.save.as_ref())?, spawn)
    }

    /// A saved node keeps its parameters, even if the tree now has others.
    fn compiled_for(&self, name: &str, saved: Option<&Save>) -> Result<Rc<Compiled>, Error> {
        let usual = self.compiled(name, false)?;
        let differs = saved.is_some_and(|saved| !save::keeps_params(&self.core, &usual, saved));
        if differs { self.compiled(name, true) } else { Ok(usual) }
    }

    fn compiled(&self, name: &str, own_params: bool) -> Result<Rc<Compiled>, Error> {
        let program = self.core.program.borrow();
        let mut trees = self.core.trees.borrow_mut();
        let key = (name.to_owned(), own_params);
        if let Some(tree) = trees.get(&key) {
            return Ok(tree.clone());
        }
        if !program.bundle.trees.contains_key(name) {
            return Err(Error::UnknownTree(name.to_owned()));
        }
        let tree = Compiled::new(&self.core.sandbox, &program, name, own_params);
        let tree = Rc::new(tree.map_err(|fault| Error::Lua(fault.message))?);
        trees.insert(key, tree.clone());
        Ok(tree)
    }

    /// Inside a call from a node's script: that run of that node. Elsewhere, none.
    pub fn ticket(&self) -> Option<Ticket> {
        Ticket::current(self.lua())
    }

    /// Receives what scripts print and the errors that they raise, in place of standard error.
    pub fn on_message(&self, listener: impl FnMut(Message<'_>) + 'static) {
        *self.core.sandbox.surroundings.listener.borrow_mut() = Box::new(listener);
    }

    /// Receives every step of every brain.
    pub fn on_step(&self, observer: impl FnMut(Step<'_>) + 'static) {
        self.core.on_step.replace(Some(Box::new(observer)));
        self.trace(self.core.level.get());
    }

    /// Lets saves keep references to agents and other objects of the game's.
    pub fn set_object_ids(&self, ids: impl ObjectIds + 'static) {
        self.core.ids.replace(Some(Rc::new(ids)));
    }

    /// Sets how many bytes all scripts together may hold. It starts at 1 GB.
    pub fn set_memory_limit(&self, bytes: usize) {
        self.core.sandbox.meter.set_limit(bytes);
    }

    /// Calls, between ticks and under the budgets, a function that a script handed to the game.
    /// It sees `self` and its locals, but no `agent` or `bb`.
    pub fn call(&self, callback: &Function, args: impl IntoLuaMulti) -> Result<Value, ScriptError> {
        let source = callback.info().source.unwrap_or_default();
        let name = source.trim_start_matches('@');
        self.outside_brains(name, Slot::NIL, |sandbox, source| {
            sandbox.call_function(source, callback, args)
        })
    }

    /// Runs `work` for the script `name`, if there is one of that name, with `world` bound.
    pub(super) fn outside_brains<T>(
        &self,
        name: &str,
        world: Slot,
        work: impl FnOnce(&Sandbox, u32) -> Result<T, LuaFault>,
    ) -> Result<T, ScriptError> {
        let core = &self.core;
        let sandbox = &self.core.sandbox;
        core.ensure_idle().map_err(|busy| LuaFault::new(busy.to_string()))?;
        if !core.has_memory() {
            core.ensure_alive().map_err(|fatal| LuaFault::new(fatal.to_string()))?;
        }
        let script = core.program.borrow().scripts.get(name).cloned();
        if script.as_ref().is_some_and(|script| script.code.off.get()) {
            let message = "the script is switched off until it is reloaded";
            return Err(LuaFault { script: Some(name.to_owned()), ..LuaFault::new(message) }.into());
        }
        for name in [Context::Agent, Context::Blackboard, Context::Args] {
            sandbox.vm.bind(name, Slot::NIL);
        }
        sandbox.vm.bind(Context::World, world);
        sandbox.surroundings.random.set(core.random.get());
        let result = work(
            sandbox,
            script.as_ref().map_or_else(|| sandbox.enrol_script(name), |script| script.code.source),
        );
        core.random.set(sandbox.surroundings.random.get());
        sandbox.surroundings.pass_panic_on();
        result.map_err(|fault| {
            script.inspect(|script| core.blame(&script.code, &fault));
            fault.into()
        })
    }

    /// Takes up a changed bundle between ticks. Those of `brains` that use a changed file are
    /// aborted under the old code, and start again at the root with their blackboards. A brain that
    /// has ended stays ended, and limits and cooldowns hold. A bundle with errors changes nothing.
    pub fn reload<'a>(
        &self,
        bundle: &Bundle,
        brains: impl IntoIterator<Item = &'a mut Brain>,
    ) -> Result<(), Error> {
        self.reload_with(bundle, brains, Reloading::StartAgain)
    }

    /// As [`reload`](Self::reload), with a choice of what becomes of running nodes.
    pub fn reload_with<'a>(
        &self,
        bundle: &Bundle,
        brains: impl IntoIterator<Item = &'a mut Brain>,
        how: Reloading,
    ) -> Result<(), Error> {
        let plan = self.plan_reload(bundle)?;
        let mut affected = Vec::new();
        for brain in brains.into_iter().filter(|brain| plan.affects(brain)) {
            affected.push((brain.set_aside(how)?, brain));
        }
        self.install(plan)?;
        let resumed = affected.into_iter().try_for_each(|(saved, brain)| self.resume(brain, saved));
        self.core.sandbox.surroundings.pass_panic_on();
        resumed
    }

    /// The running bundle, with these files laid over it.
    pub(crate) fn patched(&self, files: Bundle) -> Bundle {
        let mut bundle = self.core.program.borrow().bundle.clone();
        bundle.take_up(files);
        bundle
    }

    /// The first step of a reload.
    pub(crate) fn plan_reload<'a>(&self, bundle: &'a Bundle) -> Result<Reload<'a>, Error> {
        self.core.ensure_idle()?;
        let used = verify::node_scripts(bundle);
        let mut infos = probe::probe(&bundle.scripts, |name| used.contains(name))?;
        infos.extend(bundle.bytecode_infos(&self.core.sandbox)?);
        let problems = verify::verify(bundle, &infos, |_| false)?;
        if !problems.is_empty() {
            return Err(Error::invalid(problems));
        }
        let program = self.core.program.borrow();
        let mut changed: BTreeSet<FileId> =
            program.bundle.differences(bundle).into_iter().collect();
        let scripts = changed
            .iter()
            .filter(|file| file.kind == FileKind::Script)
            .map(|file| file.name.clone());
        let users = self.core.sandbox.with_users(scripts)?;
        changed.extend(
            bundle
                .tree_names()
                .filter(|name| users.contains(&script::user_name(name)))
                .map(FileId::tree),
        );
        changed.extend(users.into_iter().map(FileId::script));
        Ok(Reload { bundle, infos, changed })
    }

    /// The second step, once the affected brains are stopped.
    pub(crate) fn install(
        &self,
        Reload { bundle, infos, changed }: Reload<'_>,
    ) -> Result<(), Error> {
        self.core.with_recorder(|recorder| recorder.take_up(bundle));
        let sandbox = &self.core.sandbox;
        let program = &mut *self.core.program.borrow_mut();
        for file in changed.iter().filter(|file| file.kind == FileKind::Script) {
            sandbox.forget(&file.name)?;
            program.scripts.remove(&file.name);
        }
        for (name, source) in &bundle.scripts {
            if !program.scripts.contains_key(name) {
                let script = Script::new(sandbox, name, source)
                    .map_err(|fault| Error::Lua(fault.message))?;
                program.scripts.insert(name.clone(), Rc::new(script));
            }
        }
        for (name, code) in &bundle.bytecode {
            if !program.scripts.contains_key(name) {
                let script = Script::from_bytecode(sandbox, name, code)
                    .map_err(|fault| Error::Lua(fault.message))?;
                program.scripts.insert(name.clone(), Rc::new(script));
            }
        }
        program.infos = infos;
        self.core.trees.borrow_mut().retain(|_, tree| tree.files.is_disjoint(&changed));
        program.bundle = bundle.clone();
        Ok(())
    }

    /// The last step. A brain whose tree is gone is stopped.
    pub(crate) fn resume(&self, brain: &mut Brain, saved: Save) -> Result<(), Error> {
        match self.compiled_for(brain.tree(), Some(&saved)) {
            Err(Error::UnknownTree(_)) => brain.abort(),
            tree => brain.resume(tree?, saved)?,
        }
        Ok(())
    }
}

/// What a reload does with the running nodes of a brain that uses a changed file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reloading {
    /// They are aborted, and the brain starts again at its root.
    #[default]
    StartAgain,
    /// They go on as after a restore, with no `exit`. Only those that are gone are aborted.
    CarryOn,
}

/// What the preview needs beyond a game's calls.
#[cfg(feature = "world")]
impl Library {
    /// As [`load`](Self::load). Only the first library that is loaded from it checks and compiles.
    pub(crate) fn load_reusing(reusable: &Reusable) -> Result<Self, Error> {
        let Reusable { bundle, infos, compilations } = reusable;
        let library = Self::blank(Some(compilations.clone()))?;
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

    /// From now on, plain tests of the time of day ask this and not `world`.
    pub(crate) fn vouch_for_hour(&self, hour: impl Fn() -> f64 + 'static) {
        self.core.hour.get_or_init(|| Box::new(hour));
    }

    /// Promises that every hour of the world's takes so many seconds of each brain's ticks.
    pub(crate) fn vouch_for_pace(&self, hour_seconds: f64) {
        self.core.hour_seconds.set(hour_seconds);
    }

    /// A function that gives a table's fields in the order of `pairs`, at a cost to any running script.
    /// It does not keep the library alive.
    #[doc(hidden)]
    pub fn field_lister(&self) -> impl Fn(&Table) -> mlua::Result<Vec<(Value, Value)>> + use<> {
        let core = Rc::downgrade(&self.core);
        move |table| {
            let (Some(core), table) = (core.upgrade(), super::data::unveil(table)) else {
                return Ok(Vec::new());
            };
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

    pub(crate) fn forget_object_ids(&self) {
        self.core.ids.take();
    }

    /// Every node of the tree and of its subtrees.
    pub(crate) fn nodes(&self, tree: &str) -> Result<Vec<std::sync::Arc<super::NodeInfo>>, Error> {
        Ok(self.compiled(tree, false)?.nodes.iter().map(|node| node.info.clone()).collect())
    }

    pub(crate) fn meta(&self, script: &str) -> Option<crate::tree::Meta> {
        self.core.program.borrow().infos.get(script).map(|info| info.meta.clone())
    }

    pub(crate) fn seed_callbacks(&self, seed: u64) {
        self.core.random.set(Random::new(seed));
    }

    pub(super) fn is_switched_off(&self, script: &str) -> bool {
        self.core.program.borrow().scripts.get(script).is_some_and(|script| script.code.off.get())
    }

    #[inline]
    pub(crate) fn ensure_alive(&self) -> Result<(), Error> {
        self.core.ensure_alive()
    }
}

/// A bundle from which many libraries are loaded, with what the first load has worked out.
#[cfg(feature = "world")]
pub(crate) struct Reusable {
    bundle: Bundle,
    infos: std::sync::OnceLock<Infos>,
    compilations: Compilations,
}

#[cfg(feature = "world")]
impl From<Bundle> for Reusable {
    fn from(bundle: Bundle) -> Self {
        Self { bundle, infos: Default::default(), compilations: Default::default() }
    }
}

/// A checked bundle, and what taking it up would change.
pub(crate) struct Reload<'a> {
    bundle: &'a Bundle,
    infos: Infos,
    pub changed: BTreeSet<FileId>,
}

impl Reload<'_> {
    pub fn affects(&self, brain: &Brain) -> bool {
        !brain.is_stopped() && !brain.tree.files.is_disjoint(&self.changed)
    }
}
