//! Runs trees: bundles, compiled trees, brains and the Lua sandbox.
//! It knows nothing of files, the preview's world or the window.

mod brain;
pub(crate) mod bundle;
mod compile;
pub(crate) mod data;
mod definition;
mod error;
mod guard;
mod hooks;
mod kinds;
mod library;
mod locals;
mod lookahead;
mod me;
mod plan;
pub(crate) mod probe;
pub(crate) mod random;
mod report;
pub(crate) mod sandbox;
mod save;
mod script;
pub(crate) mod spy;
mod state;
pub(crate) mod verify;
mod walk;
pub(crate) mod watchdog;

pub use brain::{Brain, Spawn, Ticket};
pub use bundle::Bundle;
pub use error::Error;
pub use library::{Library, Reloading};
pub use report::{Message, NodeInfo, ScriptError, Status, Step};
pub use save::{ObjectIds, Save};
#[cfg(feature = "tools")]
pub(crate) use script::{Hook, mentions};
