//! Reads and pushes values straight on a thread's stack. A call through Lua's API for each would be a tenth of a tick.
//! The structs are the beginnings of those in `lstate.h` and `lobject.h`. A test holds them against the API.
//!
//! A stack needs no barrier for the collector, which looks at it again before it frees anything.

use std::ffi::{c_int, c_void};

use mlua::ffi::{self, lua_State};

use super::layout::RawValue;

/// `lua_State`
#[repr(C)]
struct RawThread {
    next: *const c_void,
    header: [u8; 2],
    status: u8,
    allows_hook: u8,
    call_count: u16,
    /// The first free place.
    top: *mut RawValue,
    global: *const c_void,
    /// The running function's `CallInfo`, which begins with that function's place.
    call: *const *mut RawValue,
}

/// `CClosure`
#[repr(C)]
struct RawClosure {
    next: *const c_void,
    header: [u8; 3],
    gray: *const c_void,
    function: *const c_void,
    upvalues: [RawValue; 0],
}

/// The values of a thread's running function, which are counted from 1.
#[derive(Clone, Copy)]
pub struct Stack(*mut RawThread);

impl Stack {
    /// # Safety
    /// The thread stays alive while this is used. It is at rest, or its running function is the caller.
    #[inline(always)]
    pub unsafe fn of(thread: *mut lua_State) -> Self {
        Self(thread.cast())
    }

    #[inline(always)]
    fn function(self) -> *mut RawValue {
        // SAFETY: the thread is alive, and always has a call.
        unsafe { *(*self.0).call }
    }

    #[inline(always)]
    pub fn len(self) -> c_int {
        // SAFETY: the thread is alive, and both are places of its stack.
        unsafe { (*self.0).top.offset_from(self.function()) as c_int - 1 }
    }

    /// Whether the thread has neither yielded nor failed.
    #[inline(always)]
    pub fn is_sound(self) -> bool {
        // SAFETY: the thread is alive.
        unsafe { c_int::from((*self.0).status) == ffi::LUA_OK }
    }

    /// Nil past the last value.
    #[inline(always)]
    pub fn get(self, index: c_int) -> RawValue {
        // SAFETY: the place lies between the function's and the top.
        let read = || unsafe { *self.function().offset(index as isize) };
        if 0 < index && index <= self.len() { read() } else { RawValue::NIL }
    }

    /// # Safety
    /// The running function is a C closure with an upvalue.
    #[inline(always)]
    pub unsafe fn first_upvalue(self) -> RawValue {
        // SAFETY: as the caller promises.
        unsafe {
            let closure = (*self.function()).address().cast::<RawClosure>();
            *(&raw const (*closure).upvalues).cast()
        }
    }

    /// # Safety
    /// The stack has room, and the value is alive.
    #[inline(always)]
    pub unsafe fn push(self, value: RawValue) {
        // SAFETY: as the caller promises.
        unsafe {
            (*self.0).top.write(value);
            (*self.0).top = (*self.0).top.add(1);
        }
    }

    /// # Safety
    /// It has at least so many values, and none is to be closed.
    #[inline(always)]
    pub unsafe fn truncate(self, length: c_int) {
        // SAFETY: as the caller promises.
        unsafe { (*self.0).top = self.function().offset(length as isize + 1) };
    }
}

#[cfg(test)]
mod tests {
    use mlua::Lua;

    use super::*;
    use crate::runtime::sandbox::Plain;

    /// Returns its upvalue, how many arguments it has, and the second of them.
    unsafe extern "C-unwind" fn describe(state: *mut lua_State) -> c_int {
        // SAFETY: it has an upvalue and room for three values, which all stay alive.
        unsafe {
            let stack = Stack::of(state);
            let count = stack.len();
            assert!(stack.is_sound() && count == ffi::lua_gettop(state));
            let second = stack.get(2);
            stack.push(stack.first_upvalue());
            stack.push(RawValue::of(Plain::Integer(count.into())));
            stack.push(second);
            stack.push(RawValue::of(Plain::Boolean(true)));
            stack.truncate(count + 3);
        }
        3
    }

    #[test]
    fn the_api_sees_the_same_stack() {
        let lua = Lua::new();
        // SAFETY: `exec_raw` leaves the upvalue on the stack.
        let function: mlua::Function =
            unsafe { lua.exec_raw("kept", |state| ffi::lua_pushcclosure(state, describe, 1)) }
                .unwrap();
        let call = |args: Vec<&str>| {
            function.call::<(String, i32, Option<String>)>(mlua::Variadic::from_iter(args)).unwrap()
        };
        assert_eq!(call(vec!["a", "b", "c"]), ("kept".to_owned(), 3, Some("b".to_owned())));
        assert_eq!(call(vec!["a"]), ("kept".to_owned(), 1, None));
    }
}
