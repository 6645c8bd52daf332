//! Looks inside a run or a game: its recording, the log, Why, breakpoints and the profile, the thread that plays
//! it for the window, and attaching to a game.

mod breakpoints;
pub mod game;
mod lines;
mod log;
mod profile;
mod recording;
mod runner;
mod snapshot;
mod talk;
mod why;

pub use breakpoints::{Breakpoint, Breakpoints, Hit, Trigger};
pub use lines::StepMode;
pub use log::{Added, AgentLine, Entry, Log, Topic};
pub use profile::{Cost, Profile};
pub use recording::{Life, RECORDING_LIMIT, Recorder, Recording};
pub use runner::{Feed, GameStatus, Order, Runner};
pub use snapshot::{Figure, Snapshot, Viewer, Watched};
pub use talk::{Talk, place_of_error};
pub use why::{DECIDED, Explainer, Inquiry, Insight, Reason, ReplayWorker, explain};
