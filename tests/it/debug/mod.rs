//! Recordings, reasons, playtests and sweeps.

mod barter;
mod chatter;
mod conversations;
mod planted;
mod playtests;
mod proofs;
mod recording;
mod rules;
mod search;
mod sweeps;
mod tuning;
mod why;
mod words;

use pleach::project::Project;

use pleach::explore::proof::{Proof, Report};

use crate::support::{Folder, repository};

fn samples() -> Project {
    Project::open(repository()).unwrap()
}

/// Scene `s`, for a day.
fn prove(folder: &Folder, situations: u64) -> Report {
    Proof { situations, ..Proof::new(folder.project(), "s") }.run(&Default::default()).unwrap()
}
