//! What the runtime tells a game or a tool: statuses, messages, errors and trace events.

mod change;
mod error;
mod message;
mod status;
pub mod trace;

pub use change::{Change, JournalEntry, Objective, QuestStatus, Saying, Span};
pub use error::Error;
pub use message::{Message, ScriptError};
pub use status::{NodeInfo, Status, Step};
pub use trace::{Answer, BrainId, Called, Event, Hook, Level, Read, What};
