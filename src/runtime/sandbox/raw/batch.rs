//! Many calls in one protected entry into Lua.
//!
//! The calls are made by a C function whose three arguments are the worker's own three values, so to other calls that
//! are made meanwhile the worker looks idle. An error ends that function, which is then entered again.

use std::any::Any;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use mlua::ffi::{self, lua_State};

use super::vm::{CONTEXT, Call, HANDLER, Vm};
use crate::runtime::sandbox::values::{Arg, Reply};

struct Batch<'a, F> {
    vm: &'a Vm,
    next: F,
    /// What the last call has come to, until `next` has been told.
    reply: Option<Reply>,
    panic: Option<Box<dyn Any + Send>>,
}

unsafe extern "C-unwind" fn run<F: FnMut(Option<Reply>) -> Option<Call>>(
    worker: *mut lua_State,
) -> c_int {
    // SAFETY: the last argument points to a live batch, which nothing else uses meanwhile. A C function has room for
    // 20 values. An error jumps over this frame only from `lua_call`, where it holds nothing that needs dropping.
    unsafe {
        let batch = &mut *ffi::lua_touserdata(worker, CONTEXT + 1).cast::<Batch<F>>();
        ffi::lua_settop(worker, CONTEXT);
        loop {
            let call = match catch_unwind(AssertUnwindSafe(|| (batch.next)(batch.reply))) {
                Ok(Some(call)) => call,
                Ok(None) => return 0,
                Err(panic) => {
                    batch.panic = Some(panic);
                    return 0;
                }
            };
            batch.vm.begin_call(worker, call.source, call.function, &[Arg::Number(call.number)]);
            ffi::lua_call(worker, 1, ffi::LUA_MULTRET);
            batch.reply = batch.vm.end_call(worker, ffi::LUA_OK, false);
        }
    }
}

impl Vm {
    /// Makes each call that `next` gives, as [`call`](Self::call) would, until it gives none. It is told what the call
    /// before has come to, and may make calls of its own.
    pub fn call_each<F: FnMut(Option<Reply>) -> Option<Call>>(&self, next: F) {
        let mut batch = Batch { vm: self, next, reply: None, panic: None };
        self.in_c_locale(|| {
            loop {
                let worker = self.idle_worker();
                // SAFETY: the stack has room for five values, no push allocates, and every error is caught by
                // `lua_pcall`. `end_call` puts the stack back after one.
                unsafe {
                    ffi::lua_pushcfunction(worker, run::<F>);
                    for index in 1..=CONTEXT {
                        ffi::lua_pushvalue(worker, index);
                    }
                    ffi::lua_pushlightuserdata(worker, (&raw mut batch).cast());
                    match ffi::lua_pcall(worker, CONTEXT + 1, 0, HANDLER) {
                        ffi::LUA_OK => break,
                        status => batch.reply = self.end_call(worker, status, false),
                    }
                }
            }
        });
        if let Some(panic) = batch.panic {
            resume_unwind(panic);
        }
    }
}
