//! What a game calls on a library between reloads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use mlua::{Function, IntoLuaMulti, Lua, Table, Value};

use super::hooks::KitHooks;
use super::roster::Roster;
use crate::runtime::brain::{Brain, Instance, Spawn, Ticket, snapshot, tick_all};
use crate::runtime::kinds;
use crate::runtime::report::{Error, Event, Level, Message, ScriptError, Step};
use crate::runtime::sandbox::{Compilations, Slot};
use crate::runtime::save::{ObjectIds, Save};
use crate::runtime::state::Core;
use crate::runtime::tick::Runnable;

/// By their names, and by whether each run has parameters of its own.
type CompiledTrees = HashMap<(String, bool), Rc<Runnable>>;

/// A bundle made ready to run. It owns one Lua state, so it and its brains stay on one thread.
/// A clone is another handle to the same library.
#[derive(Clone)]
pub struct Library {
    /// Each is compiled when its first brain is spawned.
    pub(crate) trees: Rc<RefCell<CompiledTrees>>,
    pub(crate) core: Rc<Core>,
    pub(super) roster: Rc<RefCell<Roster>>,
    pub(super) kit_hooks: Rc<KitHooks>,
}

/// A handle that does not keep its library alive, for functions that scripts call.
#[derive(Clone)]
pub struct WeakLibrary {
    trees: Weak<RefCell<CompiledTrees>>,
    core: Weak<Core>,
    roster: Weak<RefCell<Roster>>,
    kit_hooks: Weak<KitHooks>,
}

impl WeakLibrary {
    pub fn upgrade(&self) -> mlua::Result<Library> {
        let library = || {
            Some(Library {
                trees: self.trees.upgrade()?,
                core: self.core.upgrade()?,
                roster: self.roster.upgrade()?,
                kit_hooks: self.kit_hooks.upgrade()?,
            })
        };
        library().ok_or_else(|| mlua::Error::runtime("the library has been dropped"))
    }
}

impl Library {
    /// A sandbox with no trees or scripts in it.
    pub(crate) fn blank(compilations: &Compilations) -> mlua::Result<Self> {
        let core = Rc::new(Core::new(compilations)?);
        let library =
            Self { trees: Rc::default(), core, roster: Rc::default(), kit_hooks: Rc::default() };
        library.serve_texts()?;
        Ok(library)
    }

    pub(crate) fn downgrade(&self) -> WeakLibrary {
        WeakLibrary {
            trees: Rc::downgrade(&self.trees),
            core: Rc::downgrade(&self.core),
            roster: Rc::downgrade(&self.roster),
            kit_hooks: Rc::downgrade(&self.kit_hooks),
        }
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

    /// Starts a brain on the tree of this name. Its root is tried in its first tick. If a game has been
    /// [restored](Self::restore) that holds such a brain for this agent, it goes on from there.
    pub fn spawn(&self, tree: &str, spawn: Spawn) -> Result<Brain, Error> {
        let tree = self.compiled_for(tree, spawn.save.as_ref())?;
        let name = self.enrol(&spawn.agent, spawn.name.as_deref())?;
        let has_own_save = spawn.save.is_some();
        let instance =
            Rc::new(RefCell::new(Instance::new(self.core.clone(), tree.clone(), spawn)?));
        self.roster.borrow_mut().add_brain(&name, &instance);
        if !has_own_save {
            self.claim_saved_brain(&name, &mut instance.borrow_mut())?;
        }
        Ok(Brain { instance, tree, _library: Box::new(self.clone()) })
    }

    /// A saved node keeps its parameters, even if the tree now has others.
    pub(crate) fn compiled_for(
        &self,
        name: &str,
        saved: Option<&Save>,
    ) -> Result<Rc<Runnable>, Error> {
        let usual = self.compiled(name, false)?;
        let differs = saved.is_some_and(|saved| !snapshot::keeps_params(&self.core, &usual, saved));
        if differs { self.compiled(name, true) } else { Ok(usual) }
    }

    pub(crate) fn compiled(&self, name: &str, own_params: bool) -> Result<Rc<Runnable>, Error> {
        let program = self.core.program.borrow();
        let mut trees = self.trees.borrow_mut();
        let key = (name.to_owned(), own_params);
        if let Some(tree) = trees.get(&key) {
            return Ok(tree.clone());
        }
        if !program.bundle.trees.contains_key(name) {
            return Err(Error::UnknownTree(name.to_owned()));
        }
        let tree = kinds::compile(&self.core.sandbox, &program, name, own_params);
        let tree = Rc::new(tree.map_err(|fault| Error::Lua(fault.message))?);
        trees.insert(key, tree.clone());
        Ok(tree)
    }

    /// Ticks these brains in turn, as [`Brain::tick`] does. It is quicker, since it enters Lua once for all of them.
    /// It stops at the first error.
    pub fn tick_all<'b>(
        &self,
        brains: impl IntoIterator<Item = &'b mut Brain>,
        dt: f64,
    ) -> Result<(), Error> {
        if !(0.0..f64::INFINITY).contains(&dt) {
            return Err(Error::BadTimeStep);
        }
        self.core.ensure_idle()?;
        tick_all(&self.core, brains, dt)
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
        self.tell_every_skip(true);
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
        self.core.outside_brains(name, Slot::NIL, |sandbox, source| {
            sandbox.call_function(source, callback, args)
        })
    }

    /// Adds a listener to the events of every brain that has a [`Level`].
    #[doc(hidden)]
    pub fn on_event(&self, listener: impl FnMut(&Event) + 'static) {
        self.core.listeners.borrow_mut().push(Box::new(listener));
    }

    /// Every brain tells at least this much.
    #[doc(hidden)]
    pub fn trace(&self, level: Level) {
        let has_on_step = self.core.on_step.borrow().is_some();
        self.core.level.set(level.max(if has_on_step { Level::Steps } else { Level::Off }));
        self.core.alert_brains();
    }

    /// Whether listeners hear in every tick of a root that waits to begin. If not, its brain can sleep.
    pub(crate) fn tell_every_skip(&self, tells: bool) {
        self.core.tells_every_skip.set(tells);
        self.core.alert_brains();
    }
}
