//! Fields that the runtime reads in most ticks.

use super::layout::{RawTable, RawValue};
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

    /// The value as it may stand outside a table.
    #[inline(always)]
    pub(super) fn value_or_nil(&self, slot: Slot) -> RawValue {
        self.value(slot).filter(|value| !value.is_nil()).unwrap_or(RawValue::NIL)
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

    /// A table's field, or its class's. `index` holds the string "__index". None if Lua has to be asked.
    pub fn inherited_field(&self, table: Slot, key: Slot, index: Slot) -> Option<Plain> {
        // SAFETY: the store keeps all these values alive, and no Lua runs here.
        unsafe {
            Some(self.value(table)?.inherited_field(self.value(key)?, self.value(index)?)?.plain())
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
