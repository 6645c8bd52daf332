//! The two upvalues through which all Lua of a sandbox counts its work; see [`fuel`](crate::runtime::sandbox::fuel).

use std::ffi::c_int;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, WeakLua, ffi};

use super::vm::charge;
use crate::runtime::sandbox::chunk::Chunk;

/// Steps between looks at the budget.
const FILLING: i64 = 1000;

#[derive(Clone)]
pub struct Tank {
    /// Its upvalues are `fuel` and `refuel`.
    holder: Function,
    lua: WeakLua,
}

unsafe extern "C-unwind" fn refuel(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua passes the running thread, with room on its stack. This frame has nothing to drop.
    unsafe {
        charge(state, FILLING);
        ffi::lua_pushinteger(state, FILLING);
    }
    1
}

impl Tank {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        // SAFETY: the function keeps to the rules of Lua's C API.
        let refuel = unsafe { lua.create_c_function(refuel) }?;
        let source = "local fuel, refuel = ... return function() return fuel, refuel end";
        Ok(Self { holder: lua.load(source).call((FILLING, refuel))?, lua: lua.weak() })
    }

    /// The chunk's main function, whose last two upvalues are the tank's.
    pub fn load(&self, chunk: &Chunk) -> mlua::Result<Function> {
        let lua = self.lua.upgrade();
        let main =
            lua.load(&chunk.code).set_name("=").set_mode(ChunkMode::Binary).into_function()?;
        // SAFETY: `exec_raw` puts the two functions at 1 and 2. Both are Lua's, and have at least two upvalues.
        unsafe {
            lua.exec_raw((main, &self.holder), |state| {
                let mut last = 2;
                while !ffi::lua_upvalueid(state, 1, last + 1).is_null() {
                    last += 1;
                }
                ffi::lua_upvaluejoin(state, 1, last - 1, 2, 1);
                ffi::lua_upvaluejoin(state, 1, last, 2, 2);
                ffi::lua_settop(state, 1);
            })
        }
    }
}
