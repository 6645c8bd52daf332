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
//!
//! Only what is documented here is for games. Hidden modules serve the `pleach` program and its
//! tests, and may change in any release.

// Without the tools, parts of the document and the checks have no caller.
#![cfg_attr(not(feature = "tools"), allow(dead_code))]

#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod analysis;
#[cfg(feature = "world")]
#[doc(hidden)]
pub mod api;
#[doc(hidden)]
pub mod chance;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod debug;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod editor;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod explore;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod export;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod locale;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod merge;
#[cfg(feature = "world")]
#[doc(hidden)]
pub mod nav;
#[cfg(feature = "world")]
mod prefetch;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod project;
mod runtime;
#[cfg(feature = "world")]
#[doc(hidden)]
pub mod scene;
#[cfg(feature = "world")]
#[doc(hidden)]
pub mod sim;
#[doc(hidden)]
pub mod tree;
#[cfg(feature = "world")]
#[doc(hidden)]
pub mod words;

/// The Lua binding whose values a game hands to its brains.
pub use mlua;
#[doc(hidden)]
pub use runtime::trace;
pub use runtime::{
    Brain, Brains, Bundle, Error, Library, Life, Link, Lost, Message, NodeInfo, ObjectIds, Recent,
    Reloading, Save, ScriptError, Spawn, Status, Step, Ticket, Transport,
};
#[cfg(feature = "world")]
pub use {
    scene::Shipped as Scene,
    sim::game::{AgentId, Body, Control, World},
};
