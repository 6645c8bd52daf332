//! What a library's handle stands for, and the guard that every call goes through.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Outcome;
use crate::bridge::{Bridge, PleachHost};
use crate::value::{Arena, words};
use crate::world::{PleachBody, brain_in};
use pleach::{Brain, CLocale, Kit, Library, Life, Link, World};

pub struct Game {
    pub link: Option<Link>,
    /// Those that the game has spawned, by their handles.
    pub brains: BTreeMap<u64, Brain>,
    pub world: Option<World>,
    pub bridge: Rc<Bridge>,
    pub library: Library,
    /// What the last call has given back.
    pub given: Arena,
    pub bodies: Vec<PleachBody>,
}

type BridgedKit = (Kit, Rc<Bridge>);

thread_local! {
    /// It is borrowed for the whole of a call, which is how one from inside a callback is known.
    /// It is never dropped: that would call the game's callbacks after `main` has returned.
    static GAMES: ManuallyDrop<RefCell<BTreeMap<u64, Game>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
    /// The thread is in the "C" locale while the library's own code runs.
    static LOCALE: ManuallyDrop<Cell<Option<CLocale>>> = const { ManuallyDrop::new(Cell::new(None)) };
    /// The life of each spawned brain, by the handles of its library and itself. It is kept apart
    /// from the games, so that a callback can reach it.
    pub static LIVES: ManuallyDrop<RefCell<BTreeMap<(u64, u64), Life>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
    /// So can it reach each library's kit.
    pub static KITS: ManuallyDrop<RefCell<BTreeMap<u64, BridgedKit>>> =
        const { ManuallyDrop::new(RefCell::new(BTreeMap::new())) };
    pub static ERROR: RefCell<CString> = RefCell::default();
}

/// No two libraries or spawned brains ever have the same.
pub fn new_handle() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// Turns an error or a panic into false and a message.
pub fn guarded(work: impl FnOnce() -> Outcome) -> bool {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(format!("Pleach has a fault of its own: {}", cause.unwrap_or("it is not known which"))
            .into())
    });
    outcome.map_err(|error| ERROR.try_with(|last| last.replace(words(&error.to_string())))).is_ok()
}

pub fn with_games(work: impl FnOnce(&mut BTreeMap<u64, Game>) -> Outcome) -> bool {
    let refusal =
        "this cannot be called from inside a callback; do it once the outer call has returned";
    GAMES.with(|games| {
        let Ok(mut games) = games.try_borrow_mut() else { return guarded(|| Err(refusal.into())) };
        enter_c_locale();
        let is_done = guarded(|| work(&mut games));
        leave_c_locale();
        is_done
    })
}

fn enter_c_locale() {
    LOCALE.with(|locale| locale.set(Some(CLocale::enter())));
}

fn leave_c_locale() {
    LOCALE.with(|locale| locale.set(None));
}

/// Runs one of the game's callbacks in the game's own locale.
pub fn call_back<T>(callback: impl FnOnce() -> T) -> T {
    LOCALE.with(|locale| {
        locale.set(None);
        let result = callback();
        locale.set(Some(CLocale::enter()));
        result
    })
}

pub fn no_library(handle: u64) -> String {
    format!("there is no library {handle}: it has been freed, or belongs to another thread")
}

pub fn with_game(handle: u64, work: impl FnOnce(&mut Game) -> Outcome) -> bool {
    with_games(|games| {
        let game = games.get_mut(&handle).ok_or_else(|| no_library(handle))?;
        // This call's arguments may point into it.
        let _given_before = (!game.given.is_empty()).then(|| std::mem::take(&mut game.given));
        work(game)
    })
}

pub fn no_brain(handle: u64) -> String {
    format!("there is no brain {handle} in this library")
}

/// Unlike [`with_game`], it works inside a callback.
pub fn with_life(library: u64, brain: u64, change: fn(&Life)) -> bool {
    guarded(|| {
        let life = LIVES.with(|lives| lives.borrow().get(&(library, brain)).cloned());
        change(&life.ok_or_else(|| no_brain(brain))?);
        Ok(())
    })
}

/// As [`with_life`], it works inside a callback.
pub fn with_kit(library: u64, work: impl FnOnce(&Kit, &Bridge) -> Outcome) -> bool {
    let found = KITS.with(|kits| kits.borrow().get(&library).cloned());
    GAMES.with(|games| {
        // The kit may call back, and must then be as safe from being freed as in any other call.
        let _in_a_call = games.try_borrow_mut();
        enter_c_locale();
        let is_done = guarded(|| {
            let (kit, bridge) = found.ok_or_else(|| no_library(library))?;
            work(&kit, &bridge)
        });
        leave_c_locale();
        is_done
    })
}

impl Game {
    /// Gives it a handle.
    pub fn keep(self, games: &mut BTreeMap<u64, Self>) -> u64 {
        let handle = new_handle();
        KITS.with(|kits| {
            kits.borrow_mut().insert(handle, (self.library.kit(), self.bridge.clone()))
        });
        games.insert(handle, self);
        handle
    }

    pub fn new(
        library: Library,
        mut world: Option<World>,
        host: Option<&PleachHost>,
    ) -> Outcome<Self> {
        let host = host.copied().unwrap_or_default();
        match &mut world {
            Some(world) => world.on_message(host.listener()),
            None => library.on_message(host.listener()),
        }
        let bridge = Bridge::new(&library, host, world.as_ref())?;
        Ok(Self {
            link: None,
            brains: BTreeMap::new(),
            world,
            bridge,
            library,
            given: Arena::default(),
            bodies: Vec::new(),
        })
    }

    pub fn brain(&self, handle: u64) -> Outcome<&Brain> {
        let found = self
            .world
            .as_ref()
            .map_or_else(|| self.brains.get(&handle), |world| brain_in(world, handle));
        Ok(found.ok_or_else(|| no_brain(handle))?)
    }

    /// One that the game has spawned.
    pub fn own_brain(&mut self, handle: u64) -> Outcome<&mut Brain> {
        self.ensure_no_world()?;
        Ok(self.brains.get_mut(&handle).ok_or_else(|| no_brain(handle))?)
    }

    pub fn ensure_no_world(&self) -> Outcome {
        self.world
            .as_ref()
            .map_or(Ok(()), |_| Err("a world spawns, ticks and removes its brains itself".into()))
    }

    pub fn world(&mut self) -> Outcome<&mut World> {
        Ok(self.world.as_mut().ok_or("this library has no world")?)
    }

    /// That brain's, or with 0 the shared one.
    pub fn blackboard(&self, brain: u64) -> Outcome<pleach::mlua::Table> {
        Ok(if brain == 0 { self.library.shared().clone() } else { self.brain(brain)?.bb() })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error_and_the_next_call_works() {
        assert!(!super::with_games(|_| panic!("out of {}", "luck".to_owned())));
        assert_eq!(super::ERROR.take().to_str(), Ok("Pleach has a fault of its own: out of luck"));
        assert!(super::with_games(|_| Ok(())));
    }
}
