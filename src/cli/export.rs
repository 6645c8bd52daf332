use std::path::PathBuf;

use super::{CliError, ProjectFolder, say, warn};
use crate::export::{Options, export};

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The folder to write into
    #[arg(long, value_name = "DIR", required_unless_present = "godot", conflicts_with = "godot")]
    out: Option<PathBuf>,
    /// The Godot project to write into, as pleach/bundle.tres
    #[arg(long, value_name = "DIR")]
    godot: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl ExportArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let (project, checked) = folder.open_checked()?;
        let options = Options { is_for_godot: self.godot.is_some(), ..self.options };
        let out = self.godot.or(self.out).unwrap_or_default();
        let exported = export(&project, &checked, &options, &out)?;
        say(&exported);
        for warning in &exported.warnings {
            warn(format_args!("warning: {warning}"));
        }
        Ok(())
    }
}
