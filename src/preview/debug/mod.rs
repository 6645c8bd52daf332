//! Ways to look inside a run: breakpoints, a profile, and the reasons for what an agent did.

mod breakpoints;
mod explainer;
mod insight;
mod lines;
mod profile;
mod replay_worker;
mod teller;
mod wording;

pub(super) use breakpoints::Debugger;
pub use breakpoints::{Breakpoint, Breakpoints, Hit, Trigger};
pub use insight::{Beat, Insight, Reason};
pub(super) use lines::LineStepper;
pub use lines::StepMode;
pub(super) use profile::Profiler;
pub use profile::{Cost, Profile};
pub use replay_worker::{Inquiry, ReplayWorker};
pub use teller::{Teller, explain};
