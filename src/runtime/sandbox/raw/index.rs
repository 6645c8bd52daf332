//! An `__index` for the objects whose fields scripts read in most ticks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use mlua::{Function, Lua, Table, ffi};

use super::scan::bytes;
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
        let read = &*ffi::lua_touserdata(state, ffi::lua_upvalueindex(1)).cast::<F>();
        let is_named = ffi::lua_type(state, 2) == ffi::LUA_TSTRING;
        let object = ffi::lua_touserdata(state, 1).addr();
        let read = || if is_named { read(object, bytes(state, 2)) } else { Lookup::Ask };
        // A panic must not cross Lua's frames.
        match catch_unwind(AssertUnwindSafe(read)).unwrap_or(Lookup::Ask) {
            Lookup::Value(Plain::Boolean(value)) => ffi::lua_pushboolean(state, value.into()),
            Lookup::Value(Plain::Integer(value)) => ffi::lua_pushinteger(state, value),
            Lookup::Value(Plain::Number(value)) => ffi::lua_pushnumber(state, value),
            Lookup::Member | Lookup::OwnOrAsk
                if ffi::lua_type(state, 1) == ffi::LUA_TUSERDATA && push_own_field(state) => {}
            Lookup::Method | Lookup::Member => {
                ffi::lua_pushvalue(state, 2);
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
