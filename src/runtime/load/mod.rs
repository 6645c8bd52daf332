//! From a bundle to compiled trees: it is read, its scripts are probed, its trees are checked,
//! and each tree is laid out flat with its Lua compiled.

mod bundle;
mod compile;
mod definition;
mod fields;
mod plain_test;
pub mod probe;
mod purity;
mod script;
mod texts;
pub mod verify;

pub use bundle::{Bundle, NameSet, Writes};
pub use compile::{Compiled, CompiledNode, Footprint, Index, NONE, ROOT};
pub use definition::Program;
pub use fields::{
    ChildRole, CompiledTransition, EntryHours, KindCode, NamedInput, NumberSource, ParamSource,
    TransitionTarget,
};
pub use plain_test::{Clause, Operand, PlainTest};
pub use probe::Infos;
pub use purity::{FieldPath, Origin, Purity};
pub use script::{Expression, Hooks, HooksOwner, LuaCode, Script, user_name};
#[cfg(feature = "tools")]
pub use texts::TextTables;
