//! The arguments and the results of a call to the game. Unlike mlua's own list, these allocate nothing for most calls.

use std::ffi::c_int;

use pleach::mlua::state::RawLua;
use pleach::mlua::{self, FromLuaMulti, IntoLuaMulti, Lua, MultiValue, Value, ffi};
use smallvec::SmallVec;

/// The object, and what a script gives its method.
pub struct Arguments(pub SmallVec<[Value; 2]>);

#[derive(Default)]
pub struct Results(pub SmallVec<[Value; 1]>);

impl FromLuaMulti for Arguments {
    fn from_lua_multi(values: MultiValue, _: &Lua) -> mlua::Result<Self> {
        Ok(Self(values.into_iter().collect()))
    }

    #[inline]
    unsafe fn from_stack_multi(count: c_int, lua: &RawLua) -> mlua::Result<Self> {
        let mut values = SmallVec::new();
        for index in -count..0 {
            // SAFETY: mlua has left so many values on the stack, with room for one more.
            values.push(unsafe {
                ffi::lua_pushvalue(lua.state(), index);
                lua.pop::<Value>()?
            });
        }
        Ok(Self(values))
    }
}

impl IntoLuaMulti for Results {
    fn into_lua_multi(self, _: &Lua) -> mlua::Result<MultiValue> {
        Ok(self.0.into_iter().collect())
    }

    #[inline]
    unsafe fn push_into_stack_multi(self, lua: &RawLua) -> mlua::Result<c_int> {
        match self.0.as_slice() {
            // SAFETY: mlua has made room for one value.
            [only] => unsafe { lua.push_value(only).map(|()| 1) },
            // SAFETY: The caller's promise is the same.
            _ => unsafe { MultiValue::from_iter(self.0).push_into_stack_multi(lua) },
        }
    }
}
