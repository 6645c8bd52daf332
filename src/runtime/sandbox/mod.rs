//! The Lua state in which scripts run: what they can see, and the budgets that stop them.

mod bytecode;
mod chunk;
mod compilations;
mod constants;
pub mod data;
mod expressions;
mod fault;
mod fuel;
mod meter;
mod names;
mod native;
mod order;
mod pattern;
mod raw;
mod reads;
mod state;
mod store;
mod surroundings;
mod values;
#[cfg(feature = "tools")]
pub mod variables;
pub mod watchdog;

use mlua::{Lua, LuaOptions, StdLib};

pub use compilations::Compilations;
pub use fault::LuaFault;
pub use names::FreeNames;
pub use raw::{Call, Lookup, Seen, metatable_of, quick_index, set_item};
#[cfg(feature = "world")]
pub use raw::{Halt, StackFrame, Tracer};
pub use reads::Read;
pub use state::Sandbox;
pub use store::{Held, Slot, Store};
pub use surroundings::{DIED, QueuedEvent, Surroundings};
pub use values::{Arg, Binding, Plain, Reply};

/// Why this text is not a Lua expression. Nothing is run.
pub fn syntax_fault(expression: &str) -> Option<String> {
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new()).ok()?;
    chunk::expression(&lua, expression).err().map(|fault| fault.message)
}

/// Why this text is not a Lua file. Nothing is run.
pub fn file_fault(name: &str, source: &str) -> Option<LuaFault> {
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::new()).ok()?;
    chunk::dump(&lua, &format!("@{name}"), source).err()
}
