//! All of the runtime's `unsafe`: what it does through Lua's C API.
#![allow(unsafe_code)]

mod fields;
mod lines;
mod scan;
mod vm;

#[cfg(feature = "tools")]
pub use fields::upvalue;
pub use fields::{Plain, metatable_of};
pub use scan::Seen;
pub use vm::{Unwound, Vm, coroutine_armer};
#[cfg(feature = "world")]
pub use {
    fields::quick_index,
    lines::{Halt, StackFrame, Tracer},
};
