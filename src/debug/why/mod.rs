//! The reasons for what an agent did.

mod explainer;
mod insight;
mod replay_worker;
mod teller;
mod wording;

pub use insight::{Beat, Insight, Reason};
pub use replay_worker::{Inquiry, ReplayWorker};
pub use teller::{Teller, explain};
