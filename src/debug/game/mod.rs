//! Reads what a game has recorded, from a file or from the link. All of it is only ever data.

mod cast;
mod lines;
mod listener;
mod source;
mod waits;

pub use cast::{Cast, Cause, News, Turn, changed_fields};
pub use lines::{Lines, is_recording, read_header, read_line};
pub use listener::{Caller, Listener, new_token};
pub use source::{Passage, Source};
pub use waits::{WaitingLeaf, awaited_events};
