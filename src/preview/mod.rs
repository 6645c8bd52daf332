//! A scene brought to life: brains, the world, and the Lua API between them; the recording of its
//! past, and the debugger. The window and the commands drive the same [`Simulation`].

mod api;
mod captions;
mod checkpoints;
pub mod debug;
mod decisions;
pub mod game;
mod host;
mod input;
mod judge;
mod log;
mod lookahead;
mod node_path;
mod record;
mod recording;
mod reload;
mod run;
mod runner;
mod saves;
mod setup;
pub(crate) mod shipped;
mod simulation;
mod sleep;
mod snapshot;
mod stand_in;

#[cfg(feature = "tools")]
pub(crate) use api::{SceneState, owner_of};
pub use captions::Caption;
pub use checkpoints::Departure;
pub use decisions::{Decision, Drawn, Observer};
pub use input::Input;
pub use log::{Added, AgentLine, Entry, Log, Topic};
pub use node_path::{NodeKey, NodePath, TreeUse};
pub use record::{Happening, Record, shown};
pub use recording::{Bar, Life, Mark, RECORDING_LIMIT, Recorder, Recording};
pub use run::{Cue, Run};
pub use runner::{Feed, GameStatus, Order, Runner};
pub use setup::Setup;
pub use simulation::Simulation;
pub use snapshot::{Figure, Question, Snapshot, Watched};
