//! Fields that the runtime reads in most ticks.

use super::layout::{RawTable, RawValue};
use super::stack::Stack;
use super::vm::Vm;
use crate::runtime::sandbox::store::Slot;
use crate::runtime::sandbox::values::Plain;

impl Vm {
    /// None for [`Slot::NIL`].
    #[inline]
    pub(super) fn value(&self, slot: Slot) -> Option<RawValue> {
        // SAFETY: the store is alive.
        unsafe { RawTable::item(self.store_address.cast(), slot.0) }
    }

    /// # Safety
    /// The stack has room.
    #[inline(always)]
    pub(super) unsafe fn push(&self, stack: Stack, slot: Slot) {
        let value = self.value(slot).filter(|value| !value.is_nil());
        // SAFETY: as the caller promises. The store keeps the value alive.
        unsafe { stack.push(value.unwrap_or(RawValue::NIL)) };
    }

    /// The field of a table that the string in the first of `keys` names; or with a second, that field's own. None if
    /// there is no such table, or if its metatable may have a say.
    #[inline(always)]
    pub fn field(&self, table: Slot, [outer, inner]: [Slot; 2]) -> Option<Plain> {
        // SAFETY: the store keeps all these values alive, and no Lua runs here.
        unsafe {
            let mut value = self.value(table)?.field(self.value(outer)?)?;
            if inner != Slot::NIL {
                value = value.field(self.value(inner)?)?;
            }
            Some(value.plain())
        }
    }

    /// For a [`field`](Self::field) of a userdata: gives `ask` its address and the key. That must not use Lua.
    pub fn ask_object<T>(
        &self,
        table: Slot,
        [outer, inner]: [Slot; 2],
        ask: impl FnOnce(usize, &[u8]) -> Option<T>,
    ) -> Option<T> {
        // SAFETY: the store keeps all these values alive, and no Lua runs here.
        unsafe {
            let mut object = self.value(table)?;
            let mut key = self.value(outer)?;
            if inner != Slot::NIL {
                object = object.field(key)?;
                key = self.value(inner)?;
            }
            ask(object.userdata()?, key.short_string()?)
        }
    }

    pub fn is_userdata(&self, slot: Slot) -> bool {
        self.value(slot).is_some_and(RawValue::is_userdata)
    }
}
