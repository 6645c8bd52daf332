use std::path::PathBuf;

use super::{CliError, say};
use crate::merge::{Version, diff};

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A tree file, or an empty file
    old: PathBuf,
    /// Another version of it
    new: PathBuf,
}

impl DiffArgs {
    pub(super) fn run(self) -> Result<(), CliError> {
        let changes = diff(&Version::open(&self.old)?.tree, &Version::open(&self.new)?.tree);
        for change in &changes {
            say(change);
        }
        if changes.is_empty() {
            say("no changes");
        }
        Ok(())
    }
}
