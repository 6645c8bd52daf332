//! Fields that the runtime reads in most ticks.

use super::layout::{RawTable, RawValue};
use super::vm::Vm;
use crate::runtime::sandbox::store::Slot;
use crate::runtime::sandbox::values::Plain;

impl Vm {
    /// None for [`Slot::NIL`].
    #[inline]
    fn value(&self, slot: Slot) -> Option<RawValue> {
        // SAFETY: the store is alive.
        unsafe { RawTable::item(self.store_address.cast(), slot.0) }
    }

    /// The field of a table that the string in the first of `keys` names; or with a second, that field's own. None if
    /// there is no such table, or if its metatable may have a say.
    #[inline]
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

    pub fn is_userdata(&self, slot: Slot) -> bool {
        self.value(slot).is_some_and(RawValue::is_userdata)
    }
}
