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
mod tank;
pub(super) mod vm;

#[cfg(feature = "tools")]
pub use handles::upvalue;
pub use handles::{metatable_of, set_item};
pub use index::{Lookup, quick_index};
#[cfg(feature = "world")]
pub use lines::{Halt, StackFrame, Tracer};
pub use scan::Seen;
pub use tank::Tank;
pub use vm::{Call, Vm, coroutine_armer};
