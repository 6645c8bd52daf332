//! The reasons for what an agent did. One [`Explainer`](explainer::Explainer) works them out, from the steps of a
//! replayed run or of a game's recording.

mod explainer;
mod game;
mod insight;
mod replay;
mod replay_worker;
mod rows;
mod talk;
mod waiting;
mod wording;

pub use explainer::Explainer;
pub use game::explain;
pub use insight::{Insight, Reason};
pub use replay_worker::{Inquiry, ReplayWorker};
pub use rows::DECIDED;
