use std::path::PathBuf;

use super::{Failure, ProjectFolder, say, warn};
use crate::export::{Options, export};

#[derive(clap::Args)]
pub struct Export {
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Export {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), Failure> {
        let (project, checked) = folder.open_checked()?;
        let exported = export(&project, &checked, &self.options, &self.out)?;
        say(&exported);
        for warning in &exported.warnings {
            warn(format_args!("warning: {warning}"));
        }
        Ok(())
    }
}
