//! What mlua's handles to values cannot do, or do slowly.

use std::ffi::c_int;

use mlua::ffi;

/// A key that reaches Lua without the protected call that mlua makes round each string.
#[derive(Clone, Copy)]
pub struct Name<'a>(pub &'a str);

impl mlua::IntoLua for Name<'_> {
    fn into_lua(self, lua: &mlua::Lua) -> mlua::Result<mlua::Value> {
        self.0.into_lua(lua)
    }

    #[inline]
    unsafe fn push_into_stack(self, lua: &mlua::state::RawLua) -> mlua::Result<()> {
        const LONGEST: usize = 1 << 10;
        // SAFETY: mlua has made room for the value. So small a block is never refused, so nothing is raised.
        unsafe {
            if self.0.len() > LONGEST {
                return lua.push(self.0);
            }
            ffi::lua_pushlstring(lua.state(), self.0.as_ptr().cast(), self.0.len());
        }
        Ok(())
    }
}

/// # Safety
/// A string stands at `index`, and outlives the result.
pub(super) unsafe fn bytes<'a>(state: *mut ffi::lua_State, index: c_int) -> &'a [u8] {
    let mut length = 0;
    // SAFETY: as the caller promises.
    unsafe {
        std::slice::from_raw_parts(ffi::lua_tolstring(state, index, &mut length).cast(), length)
    }
}

/// A value of which a short string is copied at once, since a handle to it would cost more.
pub enum Copied {
    Text(String),
    Other(mlua::Value),
}

impl mlua::FromLua for Copied {
    fn from_lua(value: mlua::Value, _: &mlua::Lua) -> mlua::Result<Self> {
        Ok(Self::Other(value))
    }

    #[inline]
    unsafe fn from_stack(index: c_int, lua: &mlua::state::RawLua) -> mlua::Result<Self> {
        const SHORT: usize = 64;
        // SAFETY: a value stands at `index`, and stays there meanwhile.
        unsafe {
            if ffi::lua_type(lua.state(), index) == ffi::LUA_TSTRING
                && let text = bytes(lua.state(), index)
                && text.len() < SHORT
                && let Ok(text) = str::from_utf8(text)
            {
                return Ok(Self::Text(text.to_owned()));
            }
            mlua::Value::from_stack(index, lua).map(Self::Other)
        }
    }
}

/// As `raw_set`, without the protected call that mlua makes round it. The key is a name or a whole number. Either no
/// script is running, or the table has room for it, so that no allocation is refused.
#[inline]
pub fn set_item(
    table: &mlua::Table,
    key: impl mlua::IntoLua,
    value: impl mlua::IntoLua,
) -> mlua::Result<()> {
    table.weak_lua().upgrade().exec_raw_lua(|lua| {
        let state = lua.state();
        // SAFETY: the stack is given room, and is put back. mlua guards its own pushes.
        unsafe {
            if ffi::lua_checkstack(state, 8) == 0 {
                return Err(mlua::Error::StackError);
            }
            let top = ffi::lua_gettop(state);
            let pushed =
                lua.push(table).and_then(|()| lua.push(key)).and_then(|()| lua.push(value));
            if pushed.is_ok() {
                ffi::lua_rawset(state, -3);
            }
            ffi::lua_settop(state, top);
            pushed
        }
    })
}

/// Makes the table's array hold the items from 1 to `length`, which is a power of two. Lua makes it so long only once
/// more than half of it is in use, so the holes up to there are filled for that moment.
pub fn lengthen_array(table: &mlua::Table, length: u32) -> mlua::Result<()> {
    let mut holes = Vec::new();
    // SAFETY: `exec_raw` leaves the table at 1, with room for one more value, and catches any error.
    unsafe {
        table.weak_lua().upgrade().exec_raw(table, |state| {
            for index in 1..=(length / 2 + 1).into() {
                if ffi::lua_rawgeti(state, 1, index) == ffi::LUA_TNIL {
                    holes.push(index);
                    ffi::lua_pushboolean(state, 0);
                    ffi::lua_rawseti(state, 1, index);
                }
                ffi::lua_settop(state, 1);
            }
            for index in &holes {
                ffi::lua_pushnil(state);
                ffi::lua_rawseti(state, 1, *index);
            }
            ffi::lua_settop(state, 0);
        })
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

/// Gives a chunk's main function its `_ENV`, which may be any value, and returns the function.
pub fn set_globals(
    lua: &mlua::Lua,
    main: mlua::Function,
    globals: mlua::Value,
) -> mlua::Result<mlua::Function> {
    // SAFETY: `exec_raw` leaves the two values on the stack, and only the function is left there.
    unsafe {
        lua.exec_raw((main, globals), |state| {
            ffi::lua_setupvalue(state, 1, 1);
            ffi::lua_settop(state, 1);
        })
    }
}

/// The name and the value of a function's upvalue, counted from 1. None past the last.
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
