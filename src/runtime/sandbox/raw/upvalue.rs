//! Sets an upvalue straight in Lua's memory, since every tick sets those that hold `agent`, `world` and `bb`.
//! The structs are the beginnings of those in `lobject.h`. A test holds them against the API.

use std::ffi::c_void;

use super::layout::RawValue;

/// The collector's colours among an object's marks, from `lgc.h`.
const WHITE: u8 = 1 << 3 | 1 << 4;
const BLACK: u8 = 1 << 5;

/// `GCObject`
#[repr(C)]
struct RawObject {
    next: *const c_void,
    kind: u8,
    marks: u8,
}

/// `UpVal`. Its address is what `lua_upvalueid` gives for a function that is written in Lua.
#[repr(C)]
pub struct RawUpvalue {
    object: RawObject,
    value: *mut RawValue,
}

impl RawUpvalue {
    /// Sets it, unless the collector would have to be told: it has finished with the upvalue, and has yet to reach the
    /// value. Then it returns false, and the API has to do it.
    ///
    /// # Safety
    /// Both are alive, and Lua does not run meanwhile.
    #[inline(always)]
    pub unsafe fn try_set(upvalue: *const Self, value: RawValue) -> bool {
        // SAFETY: as the caller promises. Each value that the collector manages begins as an object.
        unsafe {
            let needs_barrier = (*upvalue).object.marks & BLACK != 0
                && value.is_collectable()
                && (*value.address().cast::<RawObject>()).marks & WHITE != 0;
            if !needs_barrier {
                (*upvalue).value.write(value);
            }
            !needs_barrier
        }
    }
}

#[cfg(test)]
mod tests {
    use mlua::Table;

    use crate::runtime::sandbox::{Binding, Sandbox};

    #[test]
    fn a_bound_value_stays_alive_in_every_phase_of_the_collector() {
        let sandbox = Sandbox::new(&Default::default()).unwrap();
        let lua = &sandbox.lua;
        let watched = lua.create_table().unwrap();
        watched.set_metatable(Some(lua.create_table_from([("__mode", "v")]).unwrap())).unwrap();
        let step =
            lua.load("for _ = 1, ... do collectgarbage('step', 0) end").into_function().unwrap();
        lua.load("collectgarbage('incremental', 100, 4, 1)").exec().unwrap();
        for round in 0..300 {
            step.call::<()>(round).unwrap();
            // Lua makes it, so that no handle of Rust's keeps it alive.
            let make =
                lua.load("local watched, round = ... watched[1] = { round } return watched[1]");
            let agent = sandbox.store.hold(make.call::<Table>((&watched, round)).unwrap());
            sandbox.vm.bind(Binding::Agent, agent.slot);
            drop(agent);
            step.call::<()>(300).unwrap();
            let kept: Table = watched.raw_get(1).expect("the collector has freed it");
            assert_eq!(sandbox.bound_agent().unwrap().as_table(), Some(&kept));
        }
    }
}
