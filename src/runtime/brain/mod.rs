//! One agent's run of one tree.

mod advance;
mod api;
pub mod follow;
mod inspect;
mod instance;
#[cfg(feature = "tools")]
mod jump;
pub mod snapshot;
mod spawn;
#[cfg(feature = "tools")]
mod standing;

pub use advance::tick_all;
pub use api::Brain;
pub use inspect::Wait;
pub use instance::{Instance, Reloading};
pub use spawn::{Spawn, Ticket};
#[cfg(feature = "tools")]
pub use standing::NodeStanding;
