//! A quick way into the game's methods, for calls whose arguments and result are plain. Most are, and are made in
//! every tick. It takes them straight from Lua's stack, and leaves every other call to the general function.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use pleach::mlua::ffi::{self, lua_State};
use pleach::mlua::{self, Function, LightUserData, Lua, MultiValue, Table, Value};

use crate::Outcome;
use crate::value::*;

const MOST_ARGUMENTS: usize = 4;

// The upvalues of the quick function.
const METHOD: c_int = ffi::lua_upvalueindex(1);
const IDS: c_int = ffi::lua_upvalueindex(2);
const GENERAL: c_int = ffi::lua_upvalueindex(3);

/// What a callback has answered. One value needs no allocation.
#[derive(Default)]
pub struct Results {
    pub first: Option<Value>,
    rest: Vec<Value>,
}

impl Results {
    pub fn push(&mut self, value: Value) {
        match self.first {
            None => self.first = Some(value),
            Some(_) => self.rest.push(value),
        }
    }
}

struct Method<F> {
    /// It is given the object's id and the arguments.
    call: F,
    /// What a quick call has ended with, if the general function has to hand that to the script.
    unfinished: Cell<Option<Outcome<Results>>>,
}

/// The value at `index`, if it is nil, a boolean, a number, or a text that C can take as it is.
///
/// # Safety
/// There is a value at `index`, and it outlives the result.
unsafe fn plain_value(state: *mut lua_State, index: c_int) -> Option<PleachValue> {
    let nil = PleachValue::default();
    // SAFETY: Each value is read as its type says. Lua ends every string with a zero.
    unsafe {
        Some(match ffi::lua_type(state, index) {
            ffi::LUA_TNIL => nil,
            ffi::LUA_TBOOLEAN => PleachValue::boolean(ffi::lua_toboolean(state, index) != 0),
            ffi::LUA_TNUMBER if ffi::lua_isinteger(state, index) != 0 => {
                PleachValue::integer(ffi::lua_tointeger(state, index))
            }
            ffi::LUA_TNUMBER => PleachValue::number(ffi::lua_tonumber(state, index)),
            ffi::LUA_TSTRING => {
                let mut length = 0;
                let text = ffi::lua_tolstring(state, index, &mut length);
                CStr::from_ptr(text).to_str().ok().filter(|whole| whole.len() == length)?;
                PleachValue { kind: PLEACH_TEXT, text, ..nil }
            }
            _ => return None,
        })
    }
}

impl<F: Fn(u64, &[PleachValue]) -> Outcome<Results>> Method<F> {
    /// Returns how many results it has pushed, or none if the general function is to go on.
    ///
    /// # Safety
    /// Lua has called the quick function with this state.
    unsafe fn call_quickly(&self, state: *mut lua_State) -> Option<c_int> {
        // SAFETY: A C function has room for these pushes, and none of them allocates or raises.
        unsafe {
            let top = ffi::lua_gettop(state);
            let mut args = [PleachValue::default(); MOST_ARGUMENTS];
            let args = args.get_mut(..usize::try_from(top - 1).ok()?)?;
            for (arg, index) in args.iter_mut().zip(2..) {
                *arg = plain_value(state, index)?;
            }
            ffi::lua_pushvalue(state, 1);
            let is_known = ffi::lua_rawget(state, IDS) == ffi::LUA_TNUMBER;
            let object = ffi::lua_tointeger(state, -1) as u64;
            ffi::lua_settop(state, top);
            if !is_known {
                return None;
            }
            let results = catch_unwind(AssertUnwindSafe(|| (self.call)(object, args)))
                .unwrap_or_else(|_| Err("Pleach has a fault of its own".into()));
            match results.as_ref().map(|results| (&results.first, results.rest.is_empty())) {
                Ok((None, _)) => return Some(0),
                Ok((Some(Value::Nil), true)) => ffi::lua_pushnil(state),
                Ok((Some(Value::Boolean(flag)), true)) => {
                    ffi::lua_pushboolean(state, (*flag).into())
                }
                Ok((Some(Value::Integer(whole)), true)) => ffi::lua_pushinteger(state, *whole),
                Ok((Some(Value::Number(number)), true)) => ffi::lua_pushnumber(state, *number),
                _ => {
                    self.unfinished.set(Some(results));
                    return None;
                }
            }
            Some(1)
        }
    }
}

unsafe extern "C-unwind" fn quick<F: Fn(u64, &[PleachValue]) -> Outcome<Results>>(
    state: *mut lua_State,
) -> c_int {
    // SAFETY: The general function keeps the method alive. An error in it jumps over this frame, which has nothing to drop.
    unsafe {
        let method = &*ffi::lua_touserdata(state, METHOD).cast::<Method<F>>();
        if let Some(count) = method.call_quickly(state) {
            return count;
        }
        ffi::lua_pushvalue(state, GENERAL);
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}

/// A function for scripts. `ids` has the id of each object that is known to be the game's. `convert` finds the object's
/// id and the arguments in any other call.
pub fn function<F: Fn(u64, &[PleachValue]) -> Outcome<Results> + 'static>(
    lua: &Lua,
    ids: &Table,
    convert: impl Fn(Value, MultiValue, &mut Arena) -> Outcome<(u64, Vec<PleachValue>)> + 'static,
    call: F,
) -> mlua::Result<Function> {
    let method = Rc::new(Method { call, unfinished: Cell::new(None) });
    let address = LightUserData(Rc::as_ptr(&method).cast_mut().cast());
    let general = lua.create_function(move |_, (this, args)| {
        let results = method.unfinished.take().unwrap_or_else(|| {
            let mut arena = Arena::default();
            let (object, args) = convert(this, args, &mut arena)?;
            (method.call)(object, &args)
        });
        let Results { first, rest } = results.map_err(mlua::Error::runtime)?;
        Ok(MultiValue::from_iter(first.into_iter().chain(rest)))
    })?;
    // SAFETY: `exec_raw` leaves the three values on the stack, and they become the closure's upvalues.
    unsafe {
        lua.exec_raw((address, ids, general), |state| ffi::lua_pushcclosure(state, quick::<F>, 3))
    }
}
