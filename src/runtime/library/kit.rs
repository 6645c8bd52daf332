//! Loads the kit, which is written in Lua, and gives a game typed calls into it.

use std::collections::BTreeMap;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, LuaString, Table, Value};

use super::api::{Library, WeakLibrary};
use super::hooks::KitFrame;
use crate::locale::CLocale;
use crate::runtime::brain::Ticket;
use crate::runtime::report::{Change, Error, JournalEntry, Objective, QuestStatus};
use crate::runtime::sandbox::{LuaFault, Plain, Slot, data, metatable_of};

/// Each by the name under which the others require it.
pub const KIT_MODULES: &[(&str, &str)] = &[
    ("kit/init", include_str!("../../../assets/kit/init.lua")),
    ("kit/adoption", include_str!("../../../assets/kit/adoption.lua")),
    ("kit/claims", include_str!("../../../assets/kit/claims.lua")),
    ("kit/conversations", include_str!("../../../assets/kit/conversations.lua")),
    ("kit/errands", include_str!("../../../assets/kit/errands.lua")),
    ("kit/floor", include_str!("../../../assets/kit/floor.lua")),
    ("kit/items", include_str!("../../../assets/kit/items.lua")),
    ("kit/nearest", include_str!("../../../assets/kit/nearest.lua")),
    ("kit/plurals", include_str!("../../../assets/kit/plurals.lua")),
    ("kit/quests", include_str!("../../../assets/kit/quests.lua")),
    ("kit/sayings", include_str!("../../../assets/kit/sayings.lua")),
    ("kit/state", include_str!("../../../assets/kit/state.lua")),
    ("kit/talk", include_str!("../../../assets/kit/talk.lua")),
    ("kit/texts", include_str!("../../../assets/kit/texts.lua")),
    ("kit/things", include_str!("../../../assets/kit/things.lua")),
    ("kit/tokens", include_str!("../../../assets/kit/tokens.lua")),
    ("kit/values", include_str!("../../../assets/kit/values.lua")),
    ("kit/yarn/evaluate", include_str!("../../../assets/kit/yarn/evaluate.lua")),
    ("kit/yarn/functions", include_str!("../../../assets/kit/yarn/functions.lua")),
    ("kit/yarn/markup", include_str!("../../../assets/kit/yarn/markup.lua")),
    ("kit/yarn/run", include_str!("../../../assets/kit/yarn/run.lua")),
    ("kit/yarn/saliency", include_str!("../../../assets/kit/yarn/saliency.lua")),
];

/// The items, journals, claims, tokens and conversations of a library's agents, who go by their names here.
/// It does not keep its library alive, so a function that scripts call may hold one.
#[derive(Clone)]
pub struct Kit(pub(crate) WeakLibrary);

impl Library {
    /// The game's way to the kit.
    pub fn kit(&self) -> Kit {
        Kit(self.downgrade())
    }

    /// Receives each change of the kit as it happens, which may be in the middle of a tick.
    pub fn on_change(&self, listener: impl FnMut(&Change) + 'static) {
        self.kit_hooks.game_listener.replace(Some(Box::new(listener)));
    }

    /// Call it once a frame, after the brains have ticked. It gives places away and moves conversations on.
    /// It does nothing while an attached editor has paused the game.
    pub fn update(&self, dt: f64) -> Result<(), Error> {
        if !(0.0..f64::INFINITY).contains(&dt) {
            return Err(Error::BadTimeStep);
        }
        self.core.ensure_idle()?;
        if self.core.recorder.borrow().is_paused() {
            return Ok(());
        }
        self.finish_restoring();
        self.update_kit(dt)
    }

    #[inline]
    pub(crate) fn update_kit(&self, dt: f64) -> Result<(), Error> {
        match self.kit_hooks.frame.get() {
            Some(frame) if self.is_kit_busy() => {
                self.call_kit(&frame.update, (self.core.kit.get(), dt))
            }
            _ => Ok(()),
        }
    }

    fn call_kit<R: FromLuaMulti>(
        &self,
        function: &Function,
        args: impl IntoLuaMulti,
    ) -> Result<R, Error> {
        let _locale = CLocale::enter();
        let result = function.call(args);
        if self.core.ensure_idle().is_ok() {
            self.core.sandbox.surroundings.pass_panic_on();
        }
        result.map_err(|error| Error::Lua(LuaFault::from(error).message))
    }

    /// Whether an update of the kit would do anything.
    #[inline]
    pub(crate) fn is_kit_busy(&self) -> bool {
        self.kit_hooks.frame.get().is_some_and(|frame| {
            let keys = [frame.busy_key, Slot::NIL];
            self.core.field(frame.kit.slot, keys) != Some(Plain::Boolean(false))
        })
    }

    /// It is loaded when it is first needed.
    pub(crate) fn kit_table(&self) -> mlua::Result<Table> {
        if let Some(kit) = self.core.kit.get() {
            return Ok(kit.clone());
        }
        self.core.sandbox.meter.suspend(|| {
            let kit: Table = self.load_kit_modules()?.call(self.kit_host()?)?;
            self.core.kit.get_or_init(|| kit.clone());
            let frame = KitFrame {
                kit: self.core.sandbox.store.hold(&kit),
                busy_key: self.core.sandbox.intern("is_busy"),
                update: kit.get("update")?,
            };
            self.kit_hooks.frame.get_or_init(|| frame);
            if let Some(set_up) = self.kit_hooks.world_setup.get() {
                set_up(&kit)?;
            }
            Ok(kit)
        })
    }

    /// Returns what `kit/init` does. Each module is compiled when it is first required.
    fn load_kit_modules(&self) -> mlua::Result<Function> {
        const LOADER: &str = "
            local compile, globals, loaded = ...
            for name, value in next, _G do globals[name] = value end
            function globals.require(name)
              loaded[name] = loaded[name] or compile(name, globals)()
              return loaded[name]
            end
            return globals.require('kit/init')";
        let lua = self.lua();
        let library = self.downgrade();
        let compile = lua.create_function(move |_, (name, globals): (String, Table)| {
            let module = KIT_MODULES.iter().find(|(known, _)| *known == name);
            let (_, source) =
                module.ok_or_else(|| mlua::Error::runtime(format!("the kit lacks {name}")))?;
            let chunk = library.upgrade()?.core.sandbox.load_own(source)?;
            chunk.set_environment(globals)?;
            Ok(chunk)
        })?;
        self.core.sandbox.load_own(LOADER)?.call((
            compile,
            lua.create_table()?,
            lua.create_table()?,
        ))
    }

    /// What `assets/kit/init.lua` describes as `KitHost`.
    fn kit_host(&self) -> mlua::Result<Table> {
        let lua = self.lua();
        let host = lua.create_table()?;
        host.raw_set("names", &self.core.names.by_agent)?;
        host.raw_set("agents", &self.core.names.agents)?;
        host.raw_set("metatable_of", lua.create_function(metatable_of)?)?;
        self.offer(&host, "caller", |library, ()| match Ticket::current(library.lua()) {
            Some(ticket) => Ok((Some(ticket.0), library.core.sandbox.bound_agent()?)),
            None => Ok((None, Value::Nil)),
        })?;
        self.offer(&host, "send", Self::send_for_kit)?;
        self.offer(&host, "tell", |library, change: Value| {
            if library.kit_hooks.has_listeners() {
                let change = serde_json::from_value(data::to_json(&change));
                let surroundings = &library.core.sandbox.surroundings;
                library.kit_hooks.tell(change.map_err(mlua::Error::runtime)?, surroundings);
            }
            Ok(())
        })?;
        self.offer(&host, "is_gone", |library, (_, agent): (Value, String)| {
            Ok(library.roster.borrow().members.get(&agent).is_some_and(|member| member.is_gone()))
        })?;
        self.offer(&host, "off_budget", |library, work: Function| {
            library.core.sandbox.meter.suspend(|| work.call::<()>(()))
        })?;
        host.raw_set("shared", self.shared())?;
        self.offer(&host, "has_event", |library, name: LuaString| {
            let sandbox = &library.core.sandbox;
            let is_it = |slot| sandbox.store.get::<LuaString>(slot).is_ok_and(|own| own == name);
            Ok(sandbox.surroundings.events.borrow().iter().any(|event| is_it(event.values.slot)))
        })?;
        self.offer(&host, "has_dialogue", |library, ()| {
            Ok(!library.core.program.borrow().bundle.dialogue.is_null())
        })?;
        self.offer(&host, "dialogue", |library, ()| {
            data::to_lua(library.lua(), &library.core.program.borrow().bundle.dialogue)
        })?;
        self.offer(&host, "texts", |library, ()| {
            let tables = library.core.program.borrow().bundle.texts.without_translations();
            data::to_lua(library.lua(), &tables)
        })?;
        self.offer(&host, "translation", |library, (language, id): (String, LuaString)| {
            let program = library.core.program.borrow();
            let words = program.bundle.texts.languages.get(&language);
            Ok(words.and_then(|words| words.get(&id.to_string_lossy())).cloned())
        })?;
        Ok(host)
    }

    /// Lets scripts reach the kit's `look_up_text`.
    pub(super) fn serve_texts(&self) -> mlua::Result<()> {
        let library = self.downgrade();
        let kit = self.lua().create_function(move |_, ()| library.upgrade()?.kit_table())?;
        self.core.sandbox.serve_kit(kit)
    }

    fn offer<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        host: &Table,
        name: &str,
        work: impl Fn(&Self, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let library = self.downgrade();
        let function =
            self.lua().create_function(move |_, args| work(&library.upgrade()?, args))?;
        host.raw_set(name, function)
    }

    fn send_for_kit(
        &self,
        (agent, event, data, run): (String, String, Value, Option<u64>),
    ) -> mlua::Result<()> {
        let roster = self.roster.borrow();
        for brain in roster.members.get(&agent).into_iter().flat_map(|member| member.brains()) {
            let mut brain = brain.try_borrow_mut().map_err(mlua::Error::runtime)?;
            if run.is_none_or(|run| brain.holds(run)) {
                brain.queue(&event, &data, run).map_err(mlua::Error::runtime)?;
            }
        }
        Ok(())
    }
}

fn text(table: &Table, key: &str) -> mlua::Result<String> {
    Ok(table.raw_get::<LuaString>(key)?.to_string_lossy())
}

fn journal_entry(entry: &Table) -> mlua::Result<JournalEntry> {
    let mut objectives = Vec::new();
    for objective in entry.raw_get::<Vec<Table>>("objectives")? {
        objectives.push(Objective {
            text: text(&objective, "text")?,
            have: objective.raw_get("have")?,
            need: objective.raw_get("need")?,
        });
    }
    Ok(JournalEntry {
        quest: text(entry, "quest")?,
        title: text(entry, "title")?,
        status: QuestStatus::from_word(&text(entry, "status")?).unwrap_or_default(),
        stage: text(entry, "stage")?,
        objectives,
    })
}

impl Kit {
    /// Calls any method that the manual lists for the kit in Lua.
    pub fn call<R: FromLuaMulti>(&self, method: &str, args: impl IntoLuaMulti) -> Result<R, Error> {
        let library = self.0.upgrade()?;
        let _locale = CLocale::enter();
        let kit = library.kit_table()?;
        let Value::Function(function) = kit.get(data::Name(method))? else {
            return Err(Error::Lua(format!("the kit has no method \"{method}\"")));
        };
        library.call_kit(&function, (kit, args))
    }

    /// How many of each kind of item the agent carries. No count is 0.
    pub fn items(&self, agent: &str) -> Result<BTreeMap<String, u64>, Error> {
        let mut items = BTreeMap::new();
        for entry in self.call::<Vec<Table>>("items", agent)? {
            items.insert(text(&entry, "item")?, entry.raw_get("count")?);
        }
        Ok(items)
    }

    /// Gives the agent items out of nowhere.
    pub fn add_item(&self, agent: &str, item: &str, count: u32) -> Result<(), Error> {
        self.call("add_item", (agent, item, count))
    }

    /// False, and none is taken, if the agent has too few.
    pub fn remove_item(&self, agent: &str, item: &str, count: u32) -> Result<bool, Error> {
        self.call("remove_item", (agent, item, count))
    }

    /// The agent's quests, in the order in which they entered its journal.
    pub fn journal(&self, agent: &str) -> Result<Vec<JournalEntry>, Error> {
        let entries = self.call::<Vec<Table>>("journal", agent)?;
        Ok(entries.iter().map(journal_entry).collect::<mlua::Result<_>>()?)
    }

    /// Declares a thing that so many agents can use at once, such as a bed, or moves it.
    pub fn put_thing(
        &self,
        name: &str,
        kind: &str,
        at: [f64; 2],
        places: u32,
    ) -> Result<(), Error> {
        let thing = serde_json::json!({ "kind": kind, "x": at[0], "y": at[1], "places": places });
        self.call("put_thing", (name, data::to_lua(self.0.upgrade()?.lua(), &thing)?))
    }

    /// Those who use it or queue for it go to another of its kind, if that is what they asked for.
    pub fn remove_thing(&self, name: &str) -> Result<(), Error> {
        self.call("remove_thing", name)
    }

    /// Whether the agent is in a conversation. Its body should stand still meanwhile.
    pub fn is_talking(&self, agent: &str) -> Result<bool, Error> {
        self.call("is_talking", agent)
    }

    /// Picks an option, counted from 1, in the conversation that the agent is in. False if no such option is available.
    pub fn answer(&self, agent: &str, index: usize) -> Result<bool, Error> {
        self.call("answer", (agent, index))
    }

    /// The lines of this agent's conversations wait for [`go_on`](Self::go_on). All others go by in their own time.
    pub fn wait_for_reader(&self, agent: Option<&str>) -> Result<(), Error> {
        self.call("wait_for_reader", agent)
    }

    /// From now on, words are shown in this language of the bundle's, or with none as they were written.
    pub fn set_language(&self, language: Option<&str>) -> Result<(), Error> {
        self.call("set_language", language)
    }

    /// None while words are shown as they were written.
    pub fn language(&self) -> Result<Option<String>, Error> {
        self.call("language", ())
    }

    /// The bundle's, in alphabetical order.
    pub fn languages(&self) -> Result<Vec<String>, Error> {
        self.call("languages", ())
    }

    /// The name of an agent, a speaker or an item in the present language.
    pub fn shown_name(&self, name: &str) -> Result<String, Error> {
        self.call("shown_name", name)
    }

    /// The present line of the conversation that the agent is in has been read.
    pub fn go_on(&self, agent: &str) -> Result<(), Error> {
        self.call("go_on", agent)
    }
}
