//! An `__index` for the objects whose fields scripts read in most ticks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use mlua::{Function, Lua, Table, ffi};

use super::layout::RawValue;
use super::stack::Stack;
use crate::runtime::sandbox::values::Plain;

/// Where the value of an object's key is to be found.
pub enum Lookup {
    /// A boolean or a number.
    Value(Plain),
    /// Among the methods.
    Method,
    /// In the table that is the object's user value, or else among the methods.
    Member,
    /// In that table, or else the fallback gives it.
    OwnOrAsk,
    /// The fallback gives it.
    Ask,
}

/// Pushes the field of the object at 1 whose key is at 2, if the object's user value is a table that has it.
///
/// # Safety
/// The value at 1 is a userdata, and the stack has room for three values.
unsafe fn push_own_field(state: *mut ffi::lua_State) -> bool {
    // SAFETY: only tables are looked into. mlua keeps user values in a table of its own.
    unsafe {
        ffi::lua_getiuservalue(state, 1, 1) == ffi::LUA_TTABLE
            && ffi::lua_rawgeti(state, -1, 1) == ffi::LUA_TTABLE
            && {
                ffi::lua_pushvalue(state, 2);
                ffi::lua_rawget(state, -2) != ffi::LUA_TNIL
            }
    }
}

unsafe extern "C-unwind" fn index<F: Fn(usize, &[u8]) -> Lookup>(
    state: *mut ffi::lua_State,
) -> i32 {
    // SAFETY: the first upvalue points to an `F`, which the fourth keeps alive. A C function has
    // room for these pushes. An error in `fallback` jumps over this frame, which has nothing to drop.
    unsafe {
        let stack = Stack::of(state);
        let read = &*stack.first_upvalue().address().cast::<F>();
        let object = stack.get(1).userdata();
        let key = stack.get(2);
        let name = key.short_string();
        let read = || name.map_or(Lookup::Ask, |name| read(object.unwrap_or(0), name));
        // A panic must not cross Lua's frames.
        match catch_unwind(AssertUnwindSafe(read)).unwrap_or(Lookup::Ask) {
            Lookup::Value(value @ (Plain::Boolean(_) | Plain::Integer(_) | Plain::Number(_))) => {
                stack.push(RawValue::of(value));
            }
            Lookup::Member | Lookup::OwnOrAsk if object.is_some() && push_own_field(state) => {}
            Lookup::Method | Lookup::Member => {
                stack.push(key);
                ffi::lua_rawget(state, ffi::lua_upvalueindex(2));
            }
            Lookup::Value(_) | Lookup::OwnOrAsk | Lookup::Ask => {
                ffi::lua_settop(state, 2);
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(3));
                ffi::lua_insert(state, 1);
                ffi::lua_call(state, 2, 1);
            }
        }
    }
    1
}

/// An `__index` function for a kind of object. `read` is given the object's address and the key, and must not use Lua.
/// A key that is no string of up to 40 bytes goes to the fallback.
pub fn quick_index<F: Fn(usize, &[u8]) -> Lookup + 'static>(
    lua: &Lua,
    read: F,
    methods: &Table,
    fallback: Function,
) -> mlua::Result<Function> {
    let read = Rc::new(read);
    let address = mlua::LightUserData(Rc::as_ptr(&read).cast_mut().cast());
    // A function keeps it alive, since that is far cheaper to make than a new kind of userdata.
    let keeper = lua.create_function(move |_, ()| Ok(Rc::strong_count(&read)))?;
    // SAFETY: `exec_raw` leaves the four values on the stack, and they become the closure's upvalues.
    unsafe {
        lua.exec_raw((address, methods, fallback, keeper), |state| {
            ffi::lua_pushcclosure(state, index::<F>, 4)
        })
    }
}
