//! A loaded bundle: the Lua state, and the compiled trees that brains are spawned from.

mod api;
mod record;
mod reload;
#[cfg(feature = "world")]
mod simulation;

pub use api::Library;
#[cfg(feature = "world")]
pub use simulation::Reusable;
