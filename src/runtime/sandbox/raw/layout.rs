//! Reads tables straight from Lua's memory, which is several times quicker than through its API. The structs are the
//! beginnings of those in `lobject.h` of Lua 5.4, which is built into Pleach. A test holds them against the API.

use std::ffi::c_void;
use std::mem::{MaybeUninit, offset_of};

use crate::runtime::sandbox::values::Plain;

/// The low six bits of a value's tag, which tell its type and its variant.
const VARIANT: u8 = 0x3f;
const COLLECTABLE: u8 = 0x40;
const FALSE: u8 = 1;
const TRUE: u8 = 0x11;
const INTEGER: u8 = 3;
const FLOAT: u8 = 0x13;
const SHORT_STRING: u8 = 4;
const TABLE: u8 = 5;
const USERDATA: u8 = 7;

/// `Value`. As a union, it would be copied through memory and not in a register.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Payload(MaybeUninit<u64>);

impl Payload {
    const NONE: Self = Self(MaybeUninit::uninit());

    /// # Safety
    /// It holds a `T`.
    #[inline(always)]
    unsafe fn read<T>(self) -> T {
        // SAFETY: as the caller promises.
        unsafe { self.0.as_ptr().cast::<T>().read() }
    }

    /// # Safety
    /// It holds a pointer.
    #[inline(always)]
    unsafe fn address(self) -> *const c_void {
        // SAFETY: as the caller promises.
        unsafe { self.read() }
    }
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
    header: [u8; 3],
    /// Of a short string.
    length: u8,
    hash: u32,
    chain: *const c_void,
    bytes: [u8; 0],
}

/// `Udata`. Its own memory follows its user values, or if it has none, takes the place of `gray`.
#[repr(C)]
struct RawUserdata {
    next: *const c_void,
    header: [u8; 2],
    user_value_count: u16,
    size: usize,
    metatable: *const RawTable,
    gray: *const c_void,
    user_values: [RawValue; 0],
}

impl RawValue {
    pub const NIL: Self = Self { payload: Payload::NONE, tag: 0 };

    /// An object becomes nil, since its address alone does not make it a value.
    #[inline(always)]
    pub fn of(plain: Plain) -> Self {
        let with = |bits, tag| Self { payload: Payload(MaybeUninit::new(bits)), tag };
        match plain {
            Plain::Boolean(flag) => Self { tag: if flag { TRUE } else { FALSE }, ..Self::NIL },
            Plain::Integer(integer) => with(integer.cast_unsigned(), INTEGER),
            Plain::Number(number) => with(number.to_bits(), FLOAT),
            Plain::Nil | Plain::Object(_) => Self::NIL,
        }
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.tag & 0xf == 0
    }

    #[inline(always)]
    pub fn is_collectable(self) -> bool {
        self.tag & COLLECTABLE != 0
    }

    /// # Safety
    /// It is a light userdata, or a value that the collector manages.
    #[inline(always)]
    pub unsafe fn address(self) -> *const c_void {
        // SAFETY: as the caller promises.
        unsafe { self.payload.address() }
    }

    #[inline(always)]
    pub fn is_table_at(self, address: *const c_void) -> bool {
        self.address_if(TABLE) == Some(address)
    }

    /// Its address, if it has this variant of a type that is held by one.
    fn address_if<T>(self, variant: u8) -> Option<*const T> {
        // SAFETY: the tag says what the payload is.
        (self.tag & VARIANT == variant).then(|| unsafe { self.payload.address() }.cast())
    }

    /// # Safety
    /// The value is alive.
    #[inline]
    pub unsafe fn plain(self) -> Plain {
        // SAFETY: the tag says what the payload is.
        unsafe {
            match self.tag & VARIANT {
                _ if self.is_nil() => Plain::Nil,
                FALSE => Plain::Boolean(false),
                TRUE => Plain::Boolean(true),
                INTEGER => Plain::Integer(self.payload.read()),
                FLOAT => Plain::Number(self.payload.read()),
                _ => Plain::Object(self.userdata().unwrap_or(self.payload.address().addr())),
            }
        }
    }

    /// The address that the API gives for a userdata.
    ///
    /// # Safety
    /// The value is alive.
    #[inline]
    pub unsafe fn userdata(self) -> Option<usize> {
        let header = self.address_if::<RawUserdata>(USERDATA)?;
        // SAFETY: as the caller promises. Every userdata has this field.
        let offset = match usize::from(unsafe { (*header).user_value_count }) {
            0 => offset_of!(RawUserdata, gray),
            count => offset_of!(RawUserdata, user_values) + count * size_of::<Self>(),
        };
        Some(header.addr() + offset)
    }

    /// # Safety
    /// The value outlives the result.
    #[inline]
    pub unsafe fn short_string<'a>(self) -> Option<&'a [u8]> {
        let string = self.address_if::<RawString>(SHORT_STRING)?;
        // SAFETY: as the caller promises. So many bytes follow the header.
        unsafe {
            let first = (&raw const (*string).bytes).cast();
            Some(std::slice::from_raw_parts(first, (*string).length.into()))
        }
    }

    pub fn is_userdata(self) -> bool {
        self.tag & VARIANT == USERDATA
    }

    /// The field of this table. None if it is no table, if the key is no short string, or if a metatable may have a say.
    ///
    /// # Safety
    /// Both values are alive, and Lua does not run meanwhile.
    #[inline(always)]
    pub unsafe fn field(self, key: Self) -> Option<Self> {
        // SAFETY: as the caller promises.
        unsafe {
            let table = &*self.address_if::<RawTable>(TABLE)?;
            let found = table.get(key)?;
            (!found.is_nil() || table.metatable.is_null()).then_some(found)
        }
    }

    /// As [`field`](Self::field), but it also looks into classes that are tables. `index` is the string "__index".
    ///
    /// # Safety
    /// The three values are alive, and Lua does not run meanwhile.
    pub unsafe fn inherited_field(self, key: Self, index: Self) -> Option<Self> {
        const MOST_CLASSES: usize = 8;
        let mut holder = self;
        for _ in 0..MOST_CLASSES {
            // SAFETY: as the caller promises. A table keeps its metatable and its fields alive.
            unsafe {
                let table = &*holder.address_if::<RawTable>(TABLE)?;
                let found = table.get(key)?;
                holder =
                    table.metatable.as_ref().map_or(Some(Self::NIL), |meta| meta.get(index))?;
                if !found.is_nil() || holder.is_nil() {
                    return Some(found);
                }
            }
        }
        None
    }
}

impl RawTable {
    /// As `rawget`. None if the key is no short string.
    ///
    /// # Safety
    /// The key is alive, and Lua does not run meanwhile.
    #[inline(always)]
    unsafe fn get(&self, key: RawValue) -> Option<RawValue> {
        let key = key.address_if::<RawString>(SHORT_STRING)?;
        // SAFETY: as the caller promises. A table has a power of two of entries, and no chain leads out of them.
        unsafe {
            let mask = (1 << self.log_of_entries) - 1;
            let mut entry = self.entries.add(((*key).hash & mask) as usize);
            loop {
                let HashEntry { payload, tag, key_tag, next, key: own } = *entry;
                if key_tag & VARIANT == SHORT_STRING && own.address() == key.cast() {
                    return Some(RawValue { payload, tag });
                } else if next == 0 {
                    return Some(RawValue::NIL);
                }
                entry = entry.offset(next as isize);
            }
        }
    }

    /// The item, if it is in the table's array. A hole there is a variant of nil, which must not be put on a stack.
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

    #[test]
    fn a_field_is_inherited_from_tables_but_not_from_functions() {
        let sandbox = Sandbox::new(&Default::default()).unwrap();
        let [x, index] = ["x", "__index"].map(|key| sandbox.intern(key));
        let x_of = |object: &str| {
            let source = format!(
                "local function of(c) return setmetatable({{}}, {{ __index = c }}) end {object}"
            );
            let object = sandbox.store.hold(sandbox.lua.load(source).eval::<Table>().unwrap());
            sandbox.vm.inherited_field(object.slot, x, index)
        };
        assert_eq!(x_of("return of(of({ x = 2 }))"), Some(Plain::Integer(2)));
        assert_eq!(x_of("return of(of(nil))"), Some(Plain::Nil));
        assert_eq!(x_of("return of(of(print))"), None);
        assert_eq!(x_of("local t = of() getmetatable(t).__index = t return t"), None);
    }

    #[test]
    fn an_object_has_the_address_that_the_api_gives() {
        let sandbox = Sandbox::new(&Default::default()).unwrap();
        let object = sandbox.lua.create_any_userdata(7_u8).unwrap();
        let address = object.to_pointer().addr();
        let table = sandbox.store.hold(sandbox.lua.create_table_from([("foe", object)]).unwrap());
        let [foe, health] = ["foe", "health"].map(|key| sandbox.intern(key));
        assert_eq!(sandbox.vm.field(table.slot, [foe, Slot::NIL]), Some(Plain::Object(address)));
        let asked =
            sandbox.vm.ask_object(table.slot, [foe, health], |at, key| Some((at, key.to_vec())));
        assert_eq!(asked, Some((address, b"health".to_vec())));
    }
}
