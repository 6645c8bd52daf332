//! A loaded bundle: the Lua state, and the compiled trees that brains are spawned from.

mod agents;
mod api;
mod game;
mod hooks;
mod kit;
mod record;
mod reload;
mod roster;
#[cfg(feature = "world")]
mod simulation;

pub use api::{Library, WeakLibrary};
pub use kit::{KIT_MODULES, Kit};
#[cfg(feature = "world")]
pub use simulation::Reusable;
