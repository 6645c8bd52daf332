//! What the runtime does with the values in the store, short of calling them.

use std::ffi::{CStr, c_int};

use mlua::{Function, ffi};

use super::upvalue::RawUpvalue;
use super::vm::{CONTEXT, STORE, UNKNOWN, Vm};
use crate::runtime::sandbox::fuel;
use crate::runtime::sandbox::store::Slot;
use crate::runtime::sandbox::values::Binding;

impl Vm {
    /// The number in `slot`, if it holds one.
    pub fn number(&self, slot: Slot) -> Option<f64> {
        // SAFETY: the store keeps the value alive.
        unsafe { self.value(slot)?.plain() }.as_number()
    }

    /// Makes `name` mean the value in `slot`, for every script at once.
    #[inline]
    pub fn bind(&self, name: Binding, slot: Slot) {
        self.bind_known(name, slot, UNKNOWN);
    }

    /// As [`bind`](Self::bind), for a value with its [`identity`](Self::identity). It costs nothing if that is
    /// bound already.
    #[inline(always)]
    pub fn bind_known(&self, name: Binding, slot: Slot, identity: usize) {
        if self.bound[name as usize].replace(identity) != identity || identity == UNKNOWN {
            let value = self.value_or_nil(slot);
            // SAFETY: the context keeps its upvalue alive, and the store the value. No Lua runs here.
            if !unsafe { RawUpvalue::try_set(self.upvalues[name as usize], value) } {
                self.bind_by_api(name, slot);
            }
        }
    }

    #[cold]
    fn bind_by_api(&self, name: Binding, slot: Slot) {
        // SAFETY: the context closure has this upvalue, so the pushed value is popped again.
        unsafe {
            ffi::lua_rawgeti(self.desk, STORE, slot.0.into());
            ffi::lua_setupvalue(self.desk, CONTEXT, name as c_int + 1);
        }
    }

    /// A number that no other value has, for as long as the one in `slot` is alive.
    pub fn identity(&self, slot: Slot) -> usize {
        let desk = self.desk;
        // SAFETY: one push, and the stack is put back.
        unsafe {
            let identity = match ffi::lua_rawgeti(desk, STORE, slot.0.into()) {
                ffi::LUA_TBOOLEAN | ffi::LUA_TNUMBER | ffi::LUA_TLIGHTUSERDATA => UNKNOWN,
                _ => ffi::lua_topointer(desk, -1).addr(),
            };
            ffi::lua_settop(desk, CONTEXT);
            identity
        }
    }

    /// Moves the functions that the table in [`Slot::RESULT`] has under these keys into slots in a row, which `reserve`
    /// gives for their number. Returns the first, and a bit for each key that had one.
    pub fn take_functions(
        &self,
        keys: &[Slot; 5],
        reserve: impl FnOnce(u32) -> Slot,
    ) -> (Slot, u8) {
        const TABLE: c_int = CONTEXT + 1;
        let desk = self.desk;
        let mut bits = 0_u8;
        // SAFETY: only a table is looked into, and the stack has room for it and five values. Outside a call no
        // allocation is refused, so none raises. The stack is put back.
        unsafe {
            if ffi::lua_rawgeti(desk, STORE, Slot::RESULT.0.into()) == ffi::LUA_TTABLE {
                for (bit, key) in keys.iter().enumerate() {
                    ffi::lua_rawgeti(desk, STORE, key.0.into());
                    match ffi::lua_rawget(desk, TABLE) {
                        ffi::LUA_TFUNCTION => bits |= 1 << bit,
                        _ => ffi::lua_settop(desk, -2),
                    }
                }
            }
            let first = reserve(bits.count_ones());
            for place in 0..bits.count_ones() {
                ffi::lua_pushvalue(desk, TABLE + 1 + place as c_int);
                ffi::lua_rawseti(desk, STORE, first.plus(place).0.into());
            }
            ffi::lua_settop(desk, CONTEXT);
            (first, bits)
        }
    }

    /// Makes the function's upvalues that are named as in [`Binding`] the shared ones.
    pub fn join(&self, function: &Function) -> mlua::Result<()> {
        // SAFETY: `exec_raw` puts the two functions at 1 and 2. `lua_getupvalue` gives a name
        // only for an upvalue that exists, and a C function's names are all empty.
        unsafe {
            self.lua.exec_raw((function, &self.context), |state| {
                for index in 1.. {
                    let name = ffi::lua_getupvalue(state, 1, index);
                    if name.is_null() {
                        break;
                    }
                    let name = CStr::from_ptr(name).to_bytes();
                    if let Some(shared) = Binding::named(name) {
                        ffi::lua_upvaluejoin(state, 1, index, 2, shared as c_int + 1);
                    }
                    ffi::lua_settop(state, 2);
                }
                ffi::lua_settop(state, 0);
            })
        }
    }

    /// Whether `function` is Lua that refers only to the shared names and the table in `params`.
    pub fn is_stateless(&self, function: Slot, params: Slot) -> bool {
        const FUNCTION: c_int = CONTEXT + 1;
        const PARAMS: c_int = CONTEXT + 2;
        let desk = self.desk;
        // SAFETY: nothing here allocates or raises, upvalues are read only where `lua_getupvalue`
        // finds one, and the stack is put back at the end.
        unsafe {
            let is_function =
                ffi::lua_rawgeti(desk, STORE, function.0.into()) == ffi::LUA_TFUNCTION;
            let has_params = ffi::lua_rawgeti(desk, STORE, params.0.into()) == ffi::LUA_TTABLE;
            let mut stateless = is_function && ffi::lua_iscfunction(desk, FUNCTION) == 0;
            let mut index = 1;
            while stateless {
                let name = ffi::lua_getupvalue(desk, FUNCTION, index);
                if name.is_null() || CStr::from_ptr(name).to_bytes() == fuel::UPVALUES[0].as_bytes()
                {
                    break;
                }
                let id = ffi::lua_upvalueid(desk, FUNCTION, index);
                let mut shared = 1..=Binding::NAMES.len() as c_int;
                stateless = shared.any(|shared| ffi::lua_upvalueid(desk, CONTEXT, shared) == id)
                    || (has_params && ffi::lua_rawequal(desk, -1, PARAMS) != 0);
                ffi::lua_settop(desk, PARAMS);
                index += 1;
            }
            ffi::lua_settop(desk, CONTEXT);
            stateless
        }
    }
}
