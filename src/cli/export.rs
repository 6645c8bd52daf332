use std::path::PathBuf;

use super::{CliError, ProjectFolder, say, warn};
use crate::export::{Options, export};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl ExportArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let (project, checked) = folder.open_checked()?;
        let exported = export(&project, &checked, &self.options, &self.out)?;
        say(&exported);
        for warning in &exported.warnings {
            warn(format_args!("warning: {warning}"));
        }
        Ok(())
    }
}
