//! A game: its state, its tick, the Lua API, the player's input and his stand-in.
//!
//! It knows no project, debugger or rule. The tools look at a [`Simulation`] between ticks, listen
//! to its library, and are shown what happens as a [`Watcher`].

mod api;
mod calendar;
mod environment;
mod events;
pub(crate) mod game;
mod host;
mod kit;
mod players;
mod population;
mod record;
mod reload;
mod saved_world;
mod saves;
mod simulation;
mod stand_in;
mod state;
mod talk;
mod transcript;
mod world;

pub use environment::{Environment, Watcher, addressee, owner_of};
pub use record::{Caption, Happening, Record, bulk};
pub use saved_world::seed_of;
pub use simulation::{Setup, Simulation};
pub use state::{AgentState, State};
pub use talk::WAIT_FOR_READER;
pub use world::{Agent, Belongings, Blow, Dialogue, PropLook, Subject, WorldState};
