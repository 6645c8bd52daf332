//! Runs trees: bundles, compiled trees, brains and the Lua sandbox.
//! It knows nothing of files, the preview's world or the window.
//!
//! The modules below are layers, lowest first. Each imports only from those before it, and
//! `tests/it/layers.rs` holds the code to that.

// What the layers have in common.
mod report;

pub(crate) mod protocol;

mod sandbox;

// Loading.
mod load;

// The data that outlives a tick.
mod save;

pub(crate) mod recording;

mod state;

// Running.
mod tick;

mod kinds;

mod brain;

mod library;

// Watching.
pub(crate) mod link;
#[cfg(feature = "world")]
pub(crate) mod tooling;

#[cfg(feature = "tools")]
pub(crate) use brain::Wait;
pub use brain::{Brain, Reloading, Spawn, Ticket};
pub use library::Library;
pub use link::Link;
pub use load::Bundle;
pub use protocol::wire::{Lost, Transport};
pub use recording::{Brains, Recent};
pub use report::{Error, Message, NodeInfo, ScriptError, Status, Step, trace};
pub use save::{ObjectIds, Save};
pub use state::Life;
#[cfg(feature = "world")]
pub(crate) use {
    library::Reusable,
    load::{probe, verify},
    report::Hook,
    sandbox::{data, watchdog},
};
