//! Behaviour trees whose leaves are Lua scripts.
//!
//! This library runs, inside a game, the `bundle.json` that the Pleach editor exports. Depend on it
//! with `default-features = false` to leave the editor out.
//!
//! ```
//! use pleach::{Bundle, Library, Spawn, Status};
//!
//! let bundle = Bundle::from_json(r#"{
//!     "format": "pleach-bundle", "version": 1,
//!     "trees": { "guard": { "format": "pleach-tree", "version": 1, "loop": false,
//!         "root": { "kind": "action", "script": "watch" } } },
//!     "scripts": { "watch": "function trigger(event) return event == 'Dawn' end" }
//! }"#)?;
//! let library = Library::load(&bundle)?;
//! let mut brain = library.spawn("guard", Spawn::new().seed(7))?;
//! assert_eq!(brain.tick(0.05)?, Status::Running);
//! brain.send("Dawn", pleach::mlua::Nil)?;
//! assert_eq!(brain.tick(0.05)?, Status::Success);
//! # Ok::<(), pleach::Error>(())
//! ```
//!
//! The feature `world` adds `World`, which gives a game the paths, steering and things of the preview.

// Without the window, parts of the document, the checks and the debugger have no caller.
#![cfg_attr(not(feature = "editor"), allow(dead_code, unused_imports))]

// The modules are private unless the feature `internals` is on. `path` keeps their files in `src/`.
#[path = ""]
mod modules {
    #[cfg(feature = "tools")]
    pub mod analysis;
    #[cfg(feature = "world")]
    pub mod api;
    pub mod chance;
    #[cfg(feature = "tools")]
    pub mod cli;
    #[cfg(feature = "tools")]
    pub mod debug;
    #[cfg(feature = "editor")]
    pub mod editor;
    #[cfg(feature = "tools")]
    pub mod explore;
    #[cfg(feature = "tools")]
    pub mod export;
    #[cfg(feature = "tools")]
    pub mod import;
    pub mod locale;
    #[cfg(feature = "tools")]
    pub mod merge;
    #[cfg(feature = "world")]
    pub mod nav;
    #[cfg(feature = "world")]
    pub(crate) mod prefetch;
    #[cfg(feature = "tools")]
    pub mod project;
    pub(crate) mod runtime;
    #[cfg(feature = "world")]
    pub mod scene;
    #[cfg(feature = "world")]
    pub mod sim;
    pub mod tree;
    #[cfg(feature = "world")]
    pub mod words;
    #[cfg(feature = "tools")]
    pub mod yarn;

    pub use runtime::trace;
}

#[cfg(not(feature = "internals"))]
use modules::*;
#[cfg(feature = "internals")]
pub use modules::*;

/// Runs the `pleach` program, with the arguments of this process.
#[cfg(feature = "tools")]
pub use cli::main as run_program;
pub use locale::CLocale;
/// The Lua binding whose values a game hands to its brains.
pub use mlua;
pub use runtime::{
    Brain, Brains, Bundle, Change, Error, GameSave, JournalEntry, Kit, Library, Life, Link, Lost,
    Message, NodeInfo, ObjectIds, Objective, QuestStatus, Recent, Reloading, Save, Saying,
    ScriptError, Span, Spawn, Status, Step, Ticket, Transport,
};
#[doc(hidden)]
pub use runtime::{Lookup, quick_index};
#[cfg(feature = "world")]
pub use {
    scene::Shipped as Scene,
    sim::game::{AgentId, Body, Control, World},
};
