//! Runs trees: bundles, compiled trees, brains and the Lua sandbox.
//! It knows nothing of files, the preview's world or the window.
//!
//! Its modules are layers, and each imports only from those before it. `tests/it/layers.rs` holds the code to that.
//!
//! 1. What all share: `report`, `protocol`, `sandbox`.
//! 2. Loading: `load`.
//! 3. What outlives a tick: `save`, `recording`, `state`.
//! 4. Running: `tick`, `kinds`, `brain`, `library`.
//! 5. Watching: `link`, `tooling`.

mod brain;
mod kinds;
mod library;
pub(crate) mod link;
mod load;
mod protocol;
pub(crate) mod recording;
mod report;
mod sandbox;
mod save;
mod state;
mod tick;
#[cfg(feature = "world")]
pub(crate) mod tooling;

#[cfg(feature = "tools")]
pub(crate) use brain::NodeStanding;
pub(crate) use brain::Wait;
pub use brain::{Brain, Reloading, Spawn, Ticket};
pub use library::{Kit, Library};
pub use link::Link;
pub use load::Bundle;
#[cfg(feature = "tools")]
pub(crate) use load::TextTables;
pub use protocol::wire::{Lost, Transport};
pub use recording::{Brains, Recent};
pub use report::{
    Change, Error, JournalEntry, Message, NodeInfo, Objective, QuestStatus, Saying, ScriptError,
    Span, Status, Step, trace,
};
pub use sandbox::{Lookup, quick_index};
pub use save::{GameSave, ObjectIds, Save};
pub use state::Life;
#[cfg(feature = "world")]
pub(crate) use {
    library::{KIT_MODULES, Reusable, WeakLibrary},
    load::{NameSet, Writes, probe, verify},
    report::Hook,
    sandbox::{data, watchdog},
    save::{SavedBoard, refusal},
};
