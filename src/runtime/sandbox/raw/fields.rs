//! Fields that are read in most ticks: by the runtime from a blackboard, and by scripts from the
//! preview's objects.

use mlua::ffi;

use super::vm::{CONTEXT, STORE, Vm};
use crate::runtime::sandbox::store::Slot;
use crate::runtime::sandbox::values::Binding;

/// A Lua value that can be told from others without a handle to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plain {
    Nil,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    /// The address of anything else. Equal strings of up to 40 bytes have one address.
    Object(usize),
}

impl Vm {
    /// The field that the string in `key` names, of the table that scripts know by `name`. None if
    /// that is no table, or if its metatable may have a say.
    #[inline]
    pub fn field(&self, name: Binding, key: Slot) -> Option<Plain> {
        let worker = self.idle_worker();
        // SAFETY: two pushes, of which neither allocates or raises, and the stack is put back.
        unsafe {
            ffi::lua_getupvalue(worker, CONTEXT, name as i32 + 1);
            let mut value = None;
            if ffi::lua_type(worker, -1) == ffi::LUA_TTABLE {
                ffi::lua_rawgeti(worker, STORE, key.0.into());
                value = match ffi::lua_rawget(worker, -2) {
                    ffi::LUA_TNIL => (ffi::lua_getmetatable(worker, -2) == 0).then_some(Plain::Nil),
                    ffi::LUA_TBOOLEAN => Some(Plain::Boolean(ffi::lua_toboolean(worker, -1) != 0)),
                    ffi::LUA_TNUMBER => Some(Plain::Number(ffi::lua_tonumber(worker, -1))),
                    _ => Some(Plain::Object(ffi::lua_topointer(worker, -1).addr())),
                };
            }
            ffi::lua_settop(worker, CONTEXT);
            value
        }
    }
}

/// The metatable of any value, even one that is locked or that mlua keeps to itself.
pub fn metatable_of(lua: &mlua::Lua, value: mlua::Value) -> mlua::Result<Option<mlua::Table>> {
    // SAFETY: `exec_raw` leaves the value on the stack, with room for one more. That one takes its place.
    unsafe {
        lua.exec_raw(value, |state| {
            if ffi::lua_getmetatable(state, -1) == 0 {
                ffi::lua_pushnil(state);
            }
            ffi::lua_replace(state, -2);
        })
    }
}

/// An `__index` function for a kind of object. `read` is given the object's address and the key, and
/// must not use Lua. If it gives `Nil`, the key is looked up in `methods`. If it gives nothing,
/// `fallback` is called in its place.
#[cfg(feature = "world")]
pub fn quick_index<F: Fn(usize, &[u8]) -> Option<Plain> + 'static>(
    lua: &mlua::Lua,
    read: F,
    methods: &mlua::Table,
    fallback: mlua::Function,
) -> mlua::Result<mlua::Function> {
    unsafe extern "C-unwind" fn index<F: Fn(usize, &[u8]) -> Option<Plain>>(
        state: *mut ffi::lua_State,
    ) -> i32 {
        // SAFETY: the first upvalue points to an `F`, which the fourth keeps alive. A C function has
        // room for these pushes. An error in `fallback` jumps over this frame, which has nothing to drop.
        unsafe {
            let read = &*ffi::lua_touserdata(state, ffi::lua_upvalueindex(1)).cast::<F>();
            let is_named = ffi::lua_type(state, 2) == ffi::LUA_TSTRING;
            let object = ffi::lua_touserdata(state, 1).addr();
            let read = || is_named.then(|| read(object, super::scan::bytes(state, 2))).flatten();
            // A panic must not cross Lua's frames.
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)).unwrap_or(None) {
                Some(Plain::Boolean(value)) => ffi::lua_pushboolean(state, value.into()),
                Some(Plain::Integer(value)) => ffi::lua_pushinteger(state, value),
                Some(Plain::Number(value)) => ffi::lua_pushnumber(state, value),
                Some(Plain::Nil) => drop(ffi::lua_rawget(state, ffi::lua_upvalueindex(2))),
                Some(Plain::Object(_)) | None => {
                    ffi::lua_settop(state, 2);
                    ffi::lua_pushvalue(state, ffi::lua_upvalueindex(3));
                    ffi::lua_insert(state, 1);
                    ffi::lua_call(state, 2, 1);
                }
            }
        }
        1
    }
    let read = std::rc::Rc::new(read);
    let address = mlua::LightUserData(std::rc::Rc::as_ptr(&read).cast_mut().cast());
    let upvalues = (address, methods, fallback, lua.create_any_userdata(read)?);
    // SAFETY: `exec_raw` leaves the four values on the stack, and they become the closure's upvalues.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, index::<F>, 4)) }
}

/// The name and the value of a function's upvalue, counted from 1. None past the last.
#[cfg(feature = "tools")]
pub fn upvalue(
    lua: &mlua::Lua,
    function: &mlua::Function,
    number: i32,
) -> mlua::Result<Option<(String, mlua::Value)>> {
    // SAFETY: `exec_raw` leaves the function on the stack, with room for two more. The name takes its place.
    let (name, value): (Option<String>, mlua::Value) = unsafe {
        lua.exec_raw(function, |state| {
            let name = ffi::lua_getupvalue(state, 1, number);
            ffi::lua_pushstring(state, name);
            ffi::lua_replace(state, 1);
        })?
    };
    Ok(name.map(|name| (name, value)))
}
