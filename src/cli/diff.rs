use std::path::PathBuf;

use super::{CliError, say};
use crate::merge::Version;

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A tree file, or an empty file
    old: PathBuf,
    /// Another version of it
    new: PathBuf,
}

impl DiffArgs {
    pub(super) fn run(self) -> Result<(), CliError> {
        let changes = Version::open(&self.old)?.changes_to(&Version::open(&self.new)?);
        for change in &changes {
            say(change);
        }
        if changes.is_empty() {
            say("no changes");
        }
        Ok(())
    }
}
