//! Recordings, reasons, playtests and sweeps.

mod planted;
mod playtests;
mod proofs;
mod recording;
mod rules;
mod sweeps;
mod why;
mod words;

use pleach::project::Project;

use pleach::explore::proof::{Proof, Report};

use crate::support::{Folder, repository};

fn samples() -> Project {
    Project::open(repository()).unwrap()
}

/// Scene `s`, for a day.
fn prove(folder: &Folder, stories: u64) -> Report {
    Proof { stories, ..Proof::new(folder.project(), "s", 4800) }.run(&Default::default()).unwrap()
}
