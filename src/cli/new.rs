use std::path::PathBuf;

use super::{CliError, say};
use crate::project::{self, Contents};

#[derive(clap::Args)]
pub struct NewArgs {
    /// The folder to make it in
    dir: PathBuf,
    /// Fill it with every sample scene, in place of one small one
    #[arg(long)]
    samples: bool,
}

impl NewArgs {
    pub(super) fn run(self) -> Result<(), CliError> {
        project::create(
            &self.dir,
            if self.samples { Contents::Samples } else { Contents::Starter },
        )?;
        say(format_args!(
            "Made a project in {0}. Open it with `pleach \"{0}\"`, and press Play.",
            self.dir.display()
        ));
        Ok(())
    }
}
