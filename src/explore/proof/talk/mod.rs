//! What a proof knows of conversations in Yarn.
//!
//! | Step | Where |
//! |---|---|
//! | Which tests, variables and memories can make a difference, and which are only chatter | `relevance` |
//! | Each way in which a conversation begins, as a unit of the player's | `units` |
//! | What a situation's key holds of conversations | `state` |
//! | Which lines no play reaches, and which tests never hold | `lines` |
//!
//! The rules are searched without the chatter. The conversations then get searches of their own, which end as soon as all
//! their lines have been heard.

mod lines;
mod relevance;
mod state;
mod units;

pub use lines::Hearing;
pub use relevance::{Focus, Relevance};
pub use state::{Talk, TalkScope, labels_of, place_of_draw};
pub use units::{Beginning, add_conversations};

/// The name of a Yarn file, and a line of it.
pub type Place = (String, u32);
