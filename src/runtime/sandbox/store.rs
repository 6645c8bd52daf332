//! One Lua array that holds every value the runtime keeps. A brain refers to its values by index,
//! which is smaller than a handle and keeps neighbouring brains close together in memory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{FromLua, IntoLua, Table};

use super::meter::Meter;
use super::raw::handles::{lengthen_array, set_item};
use crate::runtime::report::Status;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(pub(super) u32);

impl Slot {
    pub const NIL: Self = Self(0);
    /// Where a call leaves its result, if asked to.
    pub const RESULT: Self = Self(1);
    const STATUSES: Self = Self(2);
    const FIRST_FREE: u32 = 7;

    pub fn status(status: Status) -> Self {
        Self::STATUSES.plus(status as u32)
    }

    #[inline]
    pub fn plus(self, offset: u32) -> Self {
        Self(self.0 + offset)
    }
}

pub struct Store {
    pub(super) table: Table,
    meter: Rc<Meter>,
    end: Cell<u32>,
    /// The slots that the table's array holds.
    room: Cell<u32>,
    /// The starts of released runs of slots, by length.
    released: RefCell<Vec<Vec<Slot>>>,
}

impl Store {
    pub(super) fn new(table: Table, meter: Rc<Meter>) -> Self {
        let store = Self {
            table,
            meter,
            end: Cell::new(Slot::FIRST_FREE),
            room: Cell::new(0),
            released: RefCell::default(),
        };
        store.grow();
        for status in Status::ALL {
            store.set(Slot::status(status), status.as_str());
        }
        store
    }

    /// The first of `count` slots in a row.
    pub fn reserve(&self, count: u32) -> Slot {
        let reused = self.released.borrow_mut().get_mut(count as usize).and_then(Vec::pop);
        reused.unwrap_or_else(|| {
            let first = self.end.replace(self.end.get() + count);
            self.grow();
            Slot(first)
        })
    }

    /// Keeps every slot in the table's array, where it can be read directly.
    fn grow(&self) {
        if self.end.get() > self.room.get() {
            self.room.set(self.end.get().next_power_of_two());
            let grown = self.meter.exempt(|| lengthen_array(&self.table, self.room.get()));
            grown.expect("outside a budget, a table's growth cannot fail");
        }
    }

    pub fn release(&self, first: Slot, count: u32) {
        if count == 0 || first == Slot::NIL {
            return;
        }
        for offset in 0..count {
            self.set(first.plus(offset), false);
        }
        let mut released = self.released.borrow_mut();
        if released.len() <= count as usize {
            released.resize(count as usize + 1, Vec::new());
        }
        released[count as usize].push(first);
    }

    pub fn set(&self, slot: Slot, value: impl IntoLua) {
        let stored = self.meter.exempt(|| set_item(&self.table, slot.0, value));
        stored.expect("outside a budget, storing a Lua value cannot fail");
    }

    pub fn get<T: FromLua>(&self, slot: Slot) -> mlua::Result<T> {
        self.table.raw_get(slot.0)
    }

    pub fn hold(self: &Rc<Self>, value: impl IntoLua) -> Held {
        let slot = self.reserve(1);
        self.set(slot, value);
        self.adopt(slot, 1)
    }

    /// Takes over slots that were reserved.
    pub fn adopt(self: &Rc<Self>, slot: Slot, count: u32) -> Held {
        Held { store: self.clone(), slot, count }
    }
}

/// Slots that are released when this is dropped.
pub struct Held {
    store: Rc<Store>,
    pub slot: Slot,
    count: u32,
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.store.table.weak_lua().try_upgrade().is_some() {
            self.store.release(self.slot, self.count);
        }
    }
}
