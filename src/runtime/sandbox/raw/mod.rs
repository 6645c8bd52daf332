//! All of the runtime's `unsafe`: what it does through Lua's C API.
#![allow(unsafe_code)]

mod batch;
mod fields;
pub(super) mod handles;
mod index;
mod layout;
mod lines;
mod scan;
mod slots;
mod stack;
mod tank;
mod upvalue;
pub(super) mod vm;

pub use handles::{metatable_of, set_globals, set_item, upvalue};
pub use index::{Lookup, quick_index};
#[cfg(feature = "world")]
pub use lines::{Halt, StackFrame, Tracer};
pub use scan::Seen;
pub use tank::Tank;
pub use vm::{Call, Vm, coroutine_armer};
