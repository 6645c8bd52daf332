//! All of the runtime's `unsafe`: what it does through Lua's C API.
#![allow(unsafe_code)]

mod batch;
mod fields;
mod index;
mod layout;
mod lines;
mod scan;
mod slots;
mod tank;
mod vm;

#[cfg(feature = "tools")]
pub use fields::upvalue;
pub use fields::{Name, Plain, metatable_of, set_item};
pub use index::{Lookup, quick_index};
#[cfg(feature = "world")]
pub use lines::{Halt, StackFrame, Tracer};
pub use scan::Seen;
pub use tank::Tank;
pub use vm::{Call, Unwound, Vm, coroutine_armer};
