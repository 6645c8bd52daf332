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
pub(crate) mod link;
mod locals;
mod missing;
mod plain_test;
mod plan;
pub(crate) mod probe;
pub(crate) mod recording;
mod report;
mod restraint;
mod sandbox;
mod save;
mod script;
mod self_object;
mod state;
#[cfg(feature = "world")]
pub(crate) mod tooling;
pub mod trace;
pub(crate) mod verify;
mod walk;
pub(crate) mod watchdog;

#[cfg(feature = "tools")]
pub(crate) use brain::Wait;
pub use brain::{Brain, Spawn, Ticket};
pub use bundle::Bundle;
pub use error::Error;
#[cfg(feature = "world")]
pub(crate) use library::Reusable;
pub use library::{Library, Reloading};
pub use link::{Link, Lost, Transport};
pub use recording::{Brains, Recent};
pub use report::{Message, NodeInfo, ScriptError, Status, Step};
pub use restraint::Life;
pub use save::{ObjectIds, Save};
#[cfg(feature = "world")]
pub(crate) use script::{Hook, mentions};
