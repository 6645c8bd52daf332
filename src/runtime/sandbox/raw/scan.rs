//! Looks through a table quickly enough to do it to every blackboard in every tick.

use std::ffi::c_int;

use mlua::ffi::{self, lua_State};

use super::handles::bytes;
use super::vm::{CONTEXT, STORE, Vm};
use crate::runtime::sandbox::store::Slot;

/// Changes that lie deeper in one value, or past so many of a table's values, go unseen.
const DEEPEST: u32 = 5;
const MOST_VALUES: u32 = 10_000;

/// Enough of a value to tell when it has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Integer(i64),
    /// A float's bits.
    Float(u64),
    Other(u64),
}

impl Vm {
    /// Shows `visit` each named field of the table in `slot`. It must not use Lua.
    pub fn scan(&self, slot: Slot, mut visit: impl FnMut(&[u8], Seen)) {
        let desk = self.desk;
        let mut room = MOST_VALUES;
        // SAFETY: the desk has room for two values at each depth, nothing allocates or raises,
        // the table does not change meanwhile, and the stack is put back.
        unsafe {
            if ffi::lua_rawgeti(desk, STORE, slot.0.into()) == ffi::LUA_TTABLE {
                ffi::lua_pushnil(desk);
                while room > 0 && ffi::lua_next(desk, -2) != 0 {
                    room -= 1;
                    if ffi::lua_type(desk, -2) == ffi::LUA_TSTRING {
                        let seen = match ffi::lua_type(desk, -1) {
                            ffi::LUA_TNUMBER if ffi::lua_isinteger(desk, -1) != 0 => {
                                Seen::Integer(ffi::lua_tointeger(desk, -1))
                            }
                            ffi::LUA_TNUMBER => Seen::Float(ffi::lua_tonumber(desk, -1).to_bits()),
                            _ => Seen::Other(hash(desk, -1, DEEPEST, &mut room)),
                        };
                        visit(bytes(desk, -2), seen);
                    }
                    ffi::lua_settop(desk, -2);
                }
            }
            ffi::lua_settop(desk, CONTEXT);
        }
    }
}

fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// # Safety
/// `index` is negative and valid, and the stack has room for two values for each of `depth`.
unsafe fn hash(state: *mut lua_State, index: c_int, depth: u32, room: &mut u32) -> u64 {
    // SAFETY: as the caller promises. Whatever is pushed is popped.
    unsafe {
        let kind = ffi::lua_type(state, index);
        let content = match kind {
            ffi::LUA_TBOOLEAN => ffi::lua_toboolean(state, index) as u64,
            ffi::LUA_TNUMBER => ffi::lua_tonumber(state, index).to_bits(),
            ffi::LUA_TSTRING => match bytes(state, index) {
                short if short.len() <= 256 => {
                    short.iter().fold(0, |hash, byte| mix(!hash, (*byte).into()))
                }
                long => mix(long.len() as u64, long.as_ptr().addr() as u64),
            },
            ffi::LUA_TTABLE if depth > 0 => {
                let top = ffi::lua_gettop(state);
                let mut sum = 0u64;
                ffi::lua_pushnil(state);
                while *room > 0 && ffi::lua_next(state, index - 1) != 0 {
                    *room -= 1;
                    sum = sum.wrapping_add(mix(
                        mix(1, hash(state, -2, 0, room)),
                        hash(state, -1, depth - 1, room),
                    ));
                    ffi::lua_settop(state, -2);
                }
                ffi::lua_settop(state, top);
                sum
            }
            _ => ffi::lua_topointer(state, index).addr() as u64,
        };
        mix(mix(0, kind as u64), content)
    }
}
