//! What Lua reads, writes, calls, sends and names, as far as its syntax tree and the declarations in `assets/api.lua`
//! tell. No other tool reads Lua's text. Where this cannot tell, it answers "anything".
//!
//! | Question | Ask |
//! |---|---|
//! | What does this script or expression do? | [`LuaText::facts`] |
//! | Where does it spell a name, and as what? | [`LuaText::occurrences`] |
//! | What may these nodes and scripts do together? | [`Summary`] |
//! | Which values reach which calls, across a whole bundle? | [`program::Program`] |

mod cache;
mod calls;
pub mod curve;
mod deeds;
pub mod dialect;
mod facts;
mod flow;
mod keys;
pub mod lexer;
mod locals;
mod numbers;
mod occurrences;
pub mod program;
mod requires;
pub mod rows;
pub mod spellings;
mod stdlib;
mod summary;
mod syntax;
mod texts;
pub mod write;

pub use cache::LuaText;
pub use facts::Facts;
#[cfg(feature = "internals")]
pub use keys::KeyUse;
pub use keys::{Access, Key, KeyUses};
pub use numbers::NumberUse;
pub use occurrences::{Context, Occurrence};
pub use requires::{Required, Requires};
pub use stdlib::GLOBALS as LUA_GLOBALS;
pub use summary::{KeySet, Summary};
pub use syntax::{Spelling, UNKNOWN_PART};
