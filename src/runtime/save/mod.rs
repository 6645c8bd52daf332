//! A brain, or a whole game, as plain data. The Lua runtime writes and reads the same.

mod file;
mod game;
pub mod matching;
mod node;
mod packing;

pub use file::{Fate, Save, SaveFile, SavedEvent, SavedRoot, refusal};
pub use game::{GameFile, GameSave, NestedSave, SavedAgent, SavedBoard};
pub use matching::Matches;
pub use node::{Quantity, SavedNode, SavedValue};
pub use packing::{ObjectIds, Packer, Unpacker, fields_of};
