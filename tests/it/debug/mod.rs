//! Recordings, reasons, playtests and sweeps.

mod playtests;
mod recording;
mod sweeps;
mod why;
mod words;

use pleach::project::Project;

use crate::support::repository;

fn samples() -> Project {
    Project::open(repository()).unwrap()
}
