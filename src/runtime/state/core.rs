//! What a library's brains share.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{IntoLuaMulti, ObjectLike, Table};

use super::known_world::KnownWorld;
use super::names::{AgentNames, IdsOrNames};
use super::self_class::SelfClass;
use super::watch::Watch;
use crate::chance::Random;
use crate::runtime::load::{Bundle, Index, LuaCode, NONE, Program};
use crate::runtime::recording::LineRecorder;
use crate::runtime::report::Hook;
use crate::runtime::report::{BrainId, Error, Event, Level, Message, ScriptError, Step};
use crate::runtime::sandbox::{Binding, Compilations, Held, LuaFault, Plain, Sandbox, Slot};
use crate::runtime::save::{ObjectIds, Packer, Unpacker};
use crate::tree::Json;

type StepListener = Box<dyn FnMut(Step<'_>)>;
type EventListener = Box<dyn FnMut(&Event)>;

pub struct Core {
    /// How many nodes have been entered.
    pub runs: Cell<u64>,
    /// In a tick with events: how often the guard of each of the brain's nodes has opened.
    pub openings: RefCell<BTreeMap<Index, usize>>,
    /// In a pass: the nodes, from the root down, that an uninterruptible one keeps from stopping their branches.
    pub claimants: RefCell<Vec<Index>>,
    /// The one of those that is to act once the pass is back at it, or [`NONE`].
    pub actor: Cell<Index>,
    /// How many errors of scripts and expressions have been reported.
    pub errors: Cell<u64>,
    /// The brain and the tick in which a round was last made for an item of a list, and how many were.
    pub rounds: Cell<Option<((BrainId, u64), usize)>>,
    /// Changes when something happens that every brain must look at, whatever its plan.
    pub epoch: Cell<u32>,
    /// Changes when other brains are to be followed. A brain that is followed never catches up with it.
    pub attention: Cell<u32>,
    pub recorder: RefCell<LineRecorder>,
    /// How many brains there have been.
    pub spawned: Cell<u64>,
    pub ids: RefCell<Option<Rc<dyn ObjectIds>>>,
    pub names: AgentNames,
    /// The kit's own table, once it has been loaded.
    pub kit: OnceCell<Table>,
    /// The fields of restored blackboards that name an object which was not there yet: a table, and a packed key and value.
    pub late_fields: RefCell<Vec<(Held, Json, Json)>>,
    /// The least that every brain tells the listeners.
    pub level: Cell<Level>,
    pub on_step: RefCell<Option<StepListener>>,
    pub listeners: RefCell<Vec<EventListener>>,
    /// Why nothing more can run.
    pub fatal: OnceCell<Error>,
    /// The stream that `math.random` draws from in calls that belong to no brain.
    pub random: Cell<Random>,
    pub shared: Table,
    pub held_shared: Held,
    pub known_world: OnceCell<Box<dyn KnownWorld>>,
    /// The strings "hour" and "day".
    pub clock_keys: [Slot; 2],
    /// The strings "x", "y" and "__index".
    pub position_keys: [Slot; 3],
    /// The names of the hooks.
    pub hook_keys: [Slot; 5],
    pub self_class: SelfClass,
    /// What the tests of the present tick have read.
    pub readings: RefCell<Watch>,
    /// The listeners are to hear of a root that waits to begin in every tick, and not only when it is tested.
    pub tells_every_skip: Cell<bool>,
    /// Seconds of a brain's clock in an hour of the world's, or 0 if that is not known.
    pub hour_seconds: Cell<f64>,
    pub program: RefCell<Program>,
    pub sandbox: Sandbox,
}

impl Core {
    pub fn new(compilations: &Compilations) -> mlua::Result<Self> {
        let sandbox = Sandbox::new(compilations)?;
        let shared = sandbox.lua.create_table()?;
        let held_shared = sandbox.store.hold(&shared);
        sandbox.vm.bind(Binding::Shared, held_shared.slot);
        Ok(Self {
            runs: Cell::new(0),
            openings: RefCell::default(),
            claimants: RefCell::default(),
            actor: Cell::new(NONE),
            errors: Cell::new(0),
            rounds: Cell::new(None),
            epoch: Cell::new(0),
            attention: Cell::new(0),
            recorder: RefCell::default(),
            spawned: Cell::new(0),
            ids: RefCell::new(None),
            names: AgentNames::new(&sandbox.lua)?,
            kit: OnceCell::new(),
            late_fields: RefCell::default(),
            level: Cell::default(),
            on_step: RefCell::default(),
            listeners: RefCell::default(),
            fatal: OnceCell::new(),
            random: Cell::new(Random::new(0)),
            shared,
            held_shared,
            known_world: OnceCell::new(),
            clock_keys: ["hour", "day"].map(|key| sandbox.intern(key)),
            position_keys: ["x", "y", "__index"].map(|key| sandbox.intern(key)),
            hook_keys: Hook::ALL.map(|hook| sandbox.intern(hook.word())),
            self_class: SelfClass::default(),
            readings: RefCell::default(),
            tells_every_skip: Cell::new(true),
            hour_seconds: Cell::new(0.0),
            program: RefCell::default(),
            sandbox,
        })
    }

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
        if self.fatal.get().is_none() { Ok(()) } else { self.fatal_error() }
    }

    #[cold]
    fn fatal_error(&self) -> Result<(), Error> {
        self.fatal.get().cloned().map_or(Ok(()), Err)
    }

    /// False once scripts hold more than the memory limit.
    #[inline(always)]
    pub fn has_memory(&self) -> bool {
        !self.sandbox.meter.is_swollen() || self.collect_garbage()
    }

    #[cold]
    fn collect_garbage(&self) -> bool {
        if self.fatal.get().is_none() && self.sandbox.lua.gc_collect().is_ok() {
            if let Some((script, limit)) = self.sandbox.meter.leak() {
                self.fatal.get_or_init(|| Error::OutOfMemory { script, limit });
            }
            self.alert_brains();
        }
        self.fatal.get().is_none()
    }

    /// Notes that `code` has failed: it is switched off if it spent a budget.
    pub fn blame(&self, code: &LuaCode, fault: &LuaFault) {
        if fault.spent.is_some() {
            code.off.set(true);
            self.alert_brains();
        }
    }

    /// Makes every brain walk its tree in its next tick.
    pub fn alert_brains(&self) {
        self.epoch.set(self.epoch.get().wrapping_add(1));
    }

    /// Runs `work` for the script `name`, if there is one of that name, with `world` bound.
    pub fn outside_brains<T>(
        &self,
        name: &str,
        world: Slot,
        work: impl FnOnce(&Sandbox, u32) -> Result<T, LuaFault>,
    ) -> Result<T, ScriptError> {
        let sandbox = &self.sandbox;
        self.ensure_idle().map_err(|busy| LuaFault::new(busy.to_string()))?;
        if !self.has_memory() {
            self.ensure_alive().map_err(|fatal| LuaFault::new(fatal.to_string()))?;
        }
        let script = self.program.borrow().scripts.get(name).cloned();
        if script.as_ref().is_some_and(|script| script.code.off.get()) {
            let message = "the script is switched off until it is reloaded";
            return Err(LuaFault { script: Some(name.to_owned()), ..LuaFault::new(message) }.into());
        }
        for name in [Binding::Agent, Binding::Blackboard, Binding::Args] {
            sandbox.vm.bind(name, Slot::NIL);
        }
        sandbox.vm.bind(Binding::World, world);
        sandbox.surroundings.random.set(self.random.get());
        let source =
            script.as_ref().map_or_else(|| sandbox.enrol_script(name), |script| script.code.source);
        let result = work(sandbox, source);
        self.random.set(sandbox.surroundings.random.get());
        sandbox.surroundings.pass_panic_on();
        result.map_err(|fault| {
            if let Some(script) = script {
                self.blame(&script.code, &fault);
            }
            fault.into()
        })
    }

    pub fn packer(&self) -> Packer<'_> {
        Packer::new(&self.sandbox, self.ids.borrow().clone())
    }

    /// It keeps each agent that the library knows, even if the game gives him no id.
    pub fn game_packer(&self) -> Packer<'_> {
        Packer::new(&self.sandbox, Some(self.ids_or_names()))
    }

    pub fn unpacker(&self) -> Unpacker<'_> {
        Unpacker::new(&self.sandbox, Some(self.ids_or_names()))
    }

    fn ids_or_names(&self) -> Rc<dyn ObjectIds> {
        Rc::new(IdsOrNames { ids: self.ids.borrow().clone(), names: self.names.clone() })
    }

    /// Looks once more for the objects that restored blackboards name, now that the game has made them all.
    pub fn settle_late_fields(&self) {
        for (table, key, value) in self.late_fields.take() {
            let table = self.sandbox.store.get(table.slot);
            self.warn_of(
                table.and_then(|table| self.unpacker().unpack_field(&table, &key, &value)),
            );
        }
    }

    /// A field of a table or of a known world's agent; or with a second key, that field's own. None if Lua has to be asked.
    #[inline(always)]
    pub fn field(&self, table: Slot, keys: [Slot; 2]) -> Option<Plain> {
        self.sandbox.vm.field(table, keys).or_else(|| self.agent_field(table, keys))
    }

    #[inline(never)]
    fn agent_field(&self, table: Slot, keys: [Slot; 2]) -> Option<Plain> {
        let world = self.known_world.get()?;
        self.sandbox.vm.ask_object(table, keys, |address, key| world.agent_field(address, key))
    }

    /// Calls a method of the kit, if that has been loaded.
    pub fn tell_kit(&self, method: &str, args: impl IntoLuaMulti) {
        if let Some(kit) = self.kit.get() {
            self.warn_of(self.sandbox.meter.exempt(|| kit.call_method(method, args)));
        }
    }

    fn warn_of(&self, result: mlua::Result<()>) {
        if let Err(error) = result {
            self.sandbox.surroundings.tell(Message::Warning(&LuaFault::from(error).message));
        }
    }

    /// Makes every brain ask, in its next tick, whether it is followed or paused.
    pub fn call_attention(&self) {
        self.attention.set(self.attention.get().checked_add(1).unwrap_or(1));
    }

    /// The game's own function is called only afterwards, so that it may call the library.
    pub fn with_recorder<T>(&self, work: impl FnOnce(&mut LineRecorder) -> T) -> T {
        let mut recorder = self.recorder.borrow_mut();
        let done = work(&mut recorder);
        if recorder.unwritten.is_empty() {
            return done;
        }
        let write = recorder.file.as_ref().map(|(_, write)| write.clone());
        if let Some(mut write) = write.as_ref().and_then(|write| write.try_borrow_mut().ok()) {
            let lines = std::mem::take(&mut recorder.unwritten);
            drop(recorder);
            self.sandbox.surroundings.shielded(|| {
                for line in &lines {
                    write(line);
                }
            });
        }
        done
    }

    /// Changes who listens to the recorder, or which brains they follow.
    pub fn change_audience(&self, change: impl FnOnce(&mut LineRecorder, &Bundle)) {
        self.with_recorder(|recorder| {
            let bundle = &self.program.borrow().bundle;
            change(recorder, bundle);
            self.call_attention();
            recorder.start_over(bundle);
        });
    }

    /// Records what has changed in `shared`.
    pub fn record_shared(&self) {
        self.with_recorder(|recorder| recorder.note_shared(&self.sandbox, &self.shared));
    }
}
