//! Who hears of the kit's changes.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;

use mlua::{Function, Table};

use crate::runtime::report::Change;
use crate::runtime::sandbox::{Held, Slot, Surroundings};

type Listener = Box<dyn FnMut(&Change)>;
type Setup = Box<dyn Fn(&Table) -> mlua::Result<()>>;

/// What every frame needs of the kit. Looking it up would cost more than using it.
pub struct KitFrame {
    pub kit: Held,
    /// Holds the string "is_busy".
    pub busy_key: Slot,
    pub update: Function,
}

#[derive(Default)]
pub struct KitHooks {
    /// A world's own: it is given the kit once that has been loaded. Its agents have the kit's methods already.
    pub world_setup: OnceCell<Setup>,
    pub frame: OnceCell<KitFrame>,
    pub world_listener: RefCell<Option<Listener>>,
    pub game_listener: RefCell<Option<Listener>>,
    /// A listener may change the kit. Everyone hears of that when the present change has been told.
    untold: RefCell<VecDeque<Change>>,
    is_telling: Cell<bool>,
}

impl KitHooks {
    pub fn has_listeners(&self) -> bool {
        let has_one =
            |slot: &RefCell<Option<Listener>>| !slot.try_borrow().is_ok_and(|slot| slot.is_none());
        has_one(&self.world_listener) || has_one(&self.game_listener)
    }

    pub fn tell(&self, change: Change, surroundings: &Surroundings) {
        self.untold.borrow_mut().push_back(change);
        if self.is_telling.replace(true) {
            return;
        }
        let next = || self.untold.borrow_mut().pop_front();
        while let Some(change) = next() {
            for slot in [&self.world_listener, &self.game_listener] {
                if let Some(listener) = &mut *slot.borrow_mut() {
                    surroundings.shielded(|| listener(&change));
                }
            }
        }
        self.is_telling.set(false);
    }
}
