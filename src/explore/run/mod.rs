//! One run of a scene: what decides it, the file that holds that, and playing it.

mod captions;
mod checkpoints;
mod decisions;
mod file;
mod input;
mod playthrough;
mod prepared;
mod reload;
mod wording;

pub use captions::{Captioner, Captions};
pub use checkpoints::{Departure, checkpoint_count};
pub use decisions::{Decider, Decision, Drawn, draw_words};
pub use file::{Cue, Run};
pub use input::{Input, is_state};
pub use playthrough::Playthrough;
pub use prepared::PreparedScene;
