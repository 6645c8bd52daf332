//! The few Rust functions that the sandbox's own Lua is built on.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use mlua::{Lua, LuaString, Table, Value};

use super::meter::{ALLOCATION, Meter};
use super::pattern::{self, Search};
use super::store::{Held, Store};
use super::{order, raw};
use crate::chance::{Choice, Random};
use crate::runtime::Message;
use crate::runtime::recording::format::Step;

/// What a call into Rust costs of the work budget, and what sorting one key does.
const CALL_STEPS: i64 = 50;
const KEY_STEPS: i64 = 10;
/// So many steps of matching a pattern count as one.
const MATCH_STEPS: usize = 4;
const LONGEST_PRINT: usize = 10_000;

/// The event that tells an agent of his own death.
pub const DIED: &str = "Died";

/// An event that waits for a brain's tick.
pub struct Event {
    /// Its name, then its data.
    pub values: Held,
    /// The one run of a node that it is for.
    pub run: Option<u64>,
}

impl Event {
    pub fn new(store: &Rc<Store>, name: &str, data: Value, run: Option<u64>) -> Self {
        let values = store.adopt(store.reserve(2), 2);
        store.set(values.slot, name);
        store.set(values.slot.plus(1), data);
        Self { values, run }
    }
}

/// Which function searches, in what and for what, and its `init` or for `gsub` its `n`.
type SearchArguments = (LuaString, LuaString, LuaString, Option<i64>);

type Listener = Box<dyn FnMut(Message<'_>)>;

/// What scripts reach of the brain now running, and of the game's log.
pub struct Surroundings {
    pub random: Cell<Random>,
    /// This tick's events, oldest first.
    pub events: RefCell<Vec<Event>>,
    /// The range of `events` that `heard` knows.
    pub audible: Cell<(usize, usize)>,
    /// While a guard is tested: how often it has opened in this tick. `heard` needs more events of a name than that.
    pub used_up: Cell<usize>,
    /// What the walk does now follows from [`DIED`].
    pub follows_death: Cell<bool>,
    /// The run of the node whose script is being called; 0 if that node is not running.
    pub run: Cell<u64>,
    /// A brain is being ticked or stopped.
    pub ticking: Cell<bool>,
    pub listener: RefCell<Listener>,
    /// The steps of this tick so far, if it is being recorded.
    pub steps: RefCell<Option<Vec<Step>>>,
    /// The first panic of the game's own code since the game last called the library.
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

impl Default for Surroundings {
    fn default() -> Self {
        let to_stderr = |message: Message<'_>| match message {
            Message::Print(text) => eprintln!("{text}"),
            Message::Warning(text) => eprintln!("warning: {text}"),
            Message::Error(error) => eprintln!("{error}"),
        };
        Self {
            random: Cell::new(Random::new(0)),
            events: RefCell::default(),
            audible: Cell::new((0, usize::MAX)),
            used_up: Cell::new(0),
            follows_death: Cell::new(false),
            run: Cell::new(0),
            ticking: Cell::new(false),
            listener: RefCell::new(Box::new(to_stderr)),
            steps: RefCell::default(),
            panic: Cell::new(None),
        }
    }
}

impl Surroundings {
    /// A draw from the stream of the brain now running.
    pub fn choose(&self, choice: Choice<'_>) -> f64 {
        let mut random = self.random.get();
        let number = random.choose(choice);
        self.random.set(random);
        number
    }

    pub fn tell(&self, message: Message<'_>) {
        self.record(|| Step::of(message));
        if let Ok(mut listener) = self.listener.try_borrow_mut() {
            self.shielded(|| listener(message));
        }
    }

    /// Adds steps to the tick's, if it is being recorded.
    pub fn record<S: IntoIterator<Item = Step>>(&self, steps: impl FnOnce() -> S) {
        if self.steps.borrow().is_some() {
            let more = steps();
            self.steps.borrow_mut().get_or_insert_default().extend(more);
        }
    }

    /// Runs the game's own code. A panic is held back, so that it cannot leave a tick half done.
    pub fn shielded<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let keep = |panic| self.panic.set(self.panic.take().or(Some(panic)));
        catch_unwind(AssertUnwindSafe(work)).map_err(keep).ok()
    }

    /// Call it when the library is in order again, just before returning to the game.
    #[inline]
    pub fn pass_panic_on(&self) {
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
    }
}

impl Meter {
    /// Counts work that Rust did for a script, and fails once the call's budget is spent.
    pub fn bill(&self, steps: i64) -> mlua::Result<()> {
        if self.charge(steps.saturating_add(CALL_STEPS)) {
            Err(mlua::Error::runtime("budget spent"))
        } else {
            Ok(())
        }
    }
}

/// The table that `stdlib.lua` describes as `Native`.
pub fn functions(
    lua: &Lua,
    meter: &Rc<Meter>,
    store: &Rc<Store>,
    surroundings: &Rc<Surroundings>,
    agents: &Table,
) -> mlua::Result<Table> {
    let native = lua.create_table()?;
    macro_rules! offer {
        ($name:literal, [$($shared:ident),*], $function:expr) => {{
            $(let $shared = $shared.clone();)*
            native.set($name, lua.create_function($function)?)?;
        }};
    }
    native.set("arm_coroutine", raw::coroutine_armer(lua)?)?;
    offer!("charge", [meter], move |_, steps: f64| meter.bill(steps.max(0.0) as i64));
    offer!("allocate", [meter], move |_, bytes: f64| {
        if bytes > ALLOCATION as f64 {
            meter.request(bytes as usize);
        }
        meter.bill(0)
    });
    offer!("charge_search", [meter], move |_, (how, text, pattern, number): SearchArguments| {
        let text = text.as_bytes();
        let start = match number {
            Some(from_end @ ..=-1) => text.len().saturating_sub(from_end.unsigned_abs() as usize),
            Some(place @ 1..) => place as usize - 1,
            _ => 0,
        };
        let (search, start) = match &*how.as_bytes() {
            b"plain" => (Search::Plain, start),
            b"gmatch" => (Search::Each, start),
            b"gsub" => (Search::Replace(number.unwrap_or(i64::MAX).max(0) as usize), 0),
            _ => (Search::First, start),
        };
        let limit = (meter.fuel() as usize + 1) * MATCH_STEPS;
        let steps = pattern::steps(search, &text, &pattern.as_bytes(), start, limit);
        meter.bill((steps / MATCH_STEPS) as i64 - CALL_STEPS)
    });
    offer!("call_number", [meter], move |_, ()| Ok(meter.call_number()));
    offer!("choose", [surroundings, meter], move |_, count: Option<f64>| {
        meter.bill(0).map(|()| surroundings.choose(count.map_or(Choice::Fraction, Choice::OneOf)))
    });
    offer!("print", [surroundings, meter], move |_, text: LuaString| {
        let bytes = text.as_bytes();
        meter.bill(10 * CALL_STEPS)?;
        surroundings.tell(Message::Print(&String::from_utf8_lossy(
            &bytes[..bytes.len().min(LONGEST_PRINT)],
        )));
        Ok(())
    });
    offer!("heard", [surroundings, store, meter], move |_, name: LuaString| {
        let all = surroundings.events.borrow();
        let (first, end) = surroundings.audible.get();
        let events = &all[first..end.min(all.len())];
        meter.bill(events.len() as i64 * KEY_STEPS)?;
        let mut named = events.iter().rev().filter(|event| {
            event.run.is_none_or(|run| run == surroundings.run.get())
                && store.get::<LuaString>(event.values.slot).is_ok_and(|own| own == name)
        });
        let Some(latest) = named.next() else { return Ok(Value::Nil) };
        let used_up = surroundings.used_up.get();
        if named.take(used_up).count() < used_up {
            return Ok(Value::Nil);
        }
        if name == DIED {
            surroundings.follows_death.set(true);
        }
        Ok(match store.get(latest.values.slot.plus(1))? {
            Value::Nil | Value::Boolean(false) => Value::Boolean(true),
            data => data,
        })
    });
    offer!("first_key", [meter, agents], move |_, table: Table| {
        let (key, count) = order::first_key(&table, &agents)?;
        meter.bill(count as i64).map(|()| key)
    });
    let warned = Cell::new(false);
    offer!("sorted_keys", [surroundings, meter, agents], move |lua, table: Table| {
        let keys = order::sorted_keys(lua, &table, &agents)?;
        if !keys.repeatable && !warned.replace(true) {
            surroundings.tell(Message::Print(
                "warning: tables or functions used as keys have no repeatable order; use names, numbers or agents",
            ));
        }
        meter.bill(keys.count as i64 * KEY_STEPS).map(|()| keys.list)
    });
    Ok(native)
}
