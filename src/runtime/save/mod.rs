//! A brain as plain data, for a saved game. The Lua runtime writes and reads the same.

mod file;
pub mod matching;
mod node;
mod packing;

pub use file::{Fate, Save, SaveFile, SavedEvent, SavedRoot};
pub use matching::Matches;
pub use node::{Quantity, SavedNode, SavedValue};
pub use packing::{ObjectIds, Packer, Unpacker};
