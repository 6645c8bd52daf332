//! Reads tables straight from Lua's memory, which is several times quicker than through its API. The structs are the
//! beginnings of those in `lobject.h` of Lua 5.4, which is built into Pleach. A test holds them against the API.

use std::ffi::c_void;

use crate::runtime::sandbox::values::Plain;

/// The low six bits of a value's tag, which tell its type and its variant.
const VARIANT: u8 = 0x3f;
const FALSE: u8 = 1;
const TRUE: u8 = 0x11;
const INTEGER: u8 = 3;
const FLOAT: u8 = 0x13;
const SHORT_STRING: u8 = 4;
const TABLE: u8 = 5;
const USERDATA: u8 = 7;

#[derive(Clone, Copy)]
#[repr(C)]
union Payload {
    address: *const c_void,
    integer: i64,
    number: f64,
}

/// `TValue`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawValue {
    payload: Payload,
    tag: u8,
}

/// `Node`
#[repr(C)]
struct HashEntry {
    payload: Payload,
    tag: u8,
    key_tag: u8,
    /// The distance to the next entry of its chain, or 0.
    next: i32,
    key: Payload,
}

/// `Table`
#[repr(C)]
pub struct RawTable {
    next: *const c_void,
    header: [u8; 3],
    log_of_entries: u8,
    /// The array has at least so many items.
    items: u32,
    array: *const RawValue,
    entries: *const HashEntry,
    last_free: *const HashEntry,
    metatable: *const RawTable,
}

/// `TString`
#[repr(C)]
struct RawString {
    next: *const c_void,
    header: [u8; 4],
    hash: u32,
}

impl RawValue {
    const NIL: Self = Self { payload: Payload { integer: 0 }, tag: 0 };

    fn is_nil(self) -> bool {
        self.tag & 0xf == 0
    }

    /// Its address, if it has this variant of a type that is held by one.
    fn address_if<T>(self, variant: u8) -> Option<*const T> {
        // SAFETY: the tag says what the payload is.
        (self.tag & VARIANT == variant).then(|| unsafe { self.payload.address }.cast())
    }

    /// A userdata's address is that of its header, and so differs from the one that the API gives.
    #[inline]
    pub fn plain(self) -> Plain {
        // SAFETY: the tag says what the payload is.
        unsafe {
            match self.tag & VARIANT {
                _ if self.is_nil() => Plain::Nil,
                FALSE => Plain::Boolean(false),
                TRUE => Plain::Boolean(true),
                INTEGER => Plain::Integer(self.payload.integer),
                FLOAT => Plain::Number(self.payload.number),
                _ => Plain::Object(self.payload.address.addr()),
            }
        }
    }

    pub fn is_userdata(self) -> bool {
        self.tag & VARIANT == USERDATA
    }

    /// The field of this table. None if it is no table, if the key is no short string, or if a metatable may have a say.
    ///
    /// # Safety
    /// Both values are alive, and Lua does not run meanwhile.
    #[inline]
    pub unsafe fn field(self, key: Self) -> Option<Self> {
        let key = key.address_if::<RawString>(SHORT_STRING)?;
        // SAFETY: as the caller promises. A table has a power of two of entries, and no chain leads out of them.
        unsafe {
            let table = &*self.address_if::<RawTable>(TABLE)?;
            let mask = (1 << table.log_of_entries) - 1;
            let mut entry = table.entries.add(((*key).hash & mask) as usize);
            let found = loop {
                let HashEntry { payload, tag, key_tag, next, key: own } = *entry;
                if key_tag & VARIANT == SHORT_STRING && own.address == key.cast() {
                    break Self { payload, tag };
                } else if next == 0 {
                    break Self::NIL;
                }
                entry = entry.offset(next as isize);
            };
            (!found.is_nil() || table.metatable.is_null()).then_some(found)
        }
    }
}

impl RawTable {
    /// The item, if it is in the table's array.
    ///
    /// # Safety
    /// The table is alive, and Lua does not run meanwhile.
    #[inline]
    pub unsafe fn item(table: *const Self, index: u32) -> Option<RawValue> {
        let place = index.wrapping_sub(1);
        // SAFETY: as the caller promises.
        unsafe { (place < (*table).items).then(|| *(*table).array.add(place as usize)) }
    }
}

#[cfg(test)]
mod tests {
    use mlua::{Table, Value};

    use super::*;
    use crate::runtime::sandbox::{Sandbox, Slot};

    #[test]
    fn fields_are_read_as_the_api_reads_them() {
        let sandbox = Sandbox::new(&Default::default()).unwrap();
        let make = "local t, values = {}, { 1, 1.0, -2.5, true, false, 'text', ('long'):rep(20), {}, print }
            for key = 1, ... do t['k' .. key] = values[key % 10] end
            for key = 1, ..., 7 do t['k' .. key] = nil end
            collectgarbage()
            return t";
        for size in [0, 1, 5, 300] {
            let table: Table = sandbox.lua.load(make).call(size).unwrap();
            let held = sandbox.store.hold(&table);
            for key in (0..320).map(|number| format!("k{number}")) {
                let expected = match table.raw_get(key.as_str()).unwrap() {
                    Value::Nil => Plain::Nil,
                    Value::Boolean(flag) => Plain::Boolean(flag),
                    Value::Integer(whole) => Plain::Integer(whole),
                    Value::Number(number) => Plain::Number(number),
                    other => Plain::Object(sandbox.vm.identity(sandbox.store.hold(other).slot)),
                };
                let keys = [sandbox.intern(&key), Slot::NIL];
                assert_eq!(sandbox.vm.field(held.slot, keys), Some(expected), "{key} of {size}");
            }
            table.set_metatable(Some(sandbox.lua.create_table().unwrap())).unwrap();
            assert_eq!(sandbox.vm.field(held.slot, [sandbox.intern("k0"), Slot::NIL]), None);
        }
    }
}
