use std::path::PathBuf;

use super::{CliError, ProjectFolder, say, warn};
use crate::project::language::Returned;

#[derive(clap::Args)]
pub struct TranslateArgs {
    /// The language, such as fr; its sheet is assets/languages/fr.csv
    language: String,
    /// Take in the translations of a sheet that has come back
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Take them in even where the project's are newer, or the sheet was written for another language
    #[arg(long, requires = "from")]
    overwrite: bool,
    /// Also write a copy to send to a translator, as .xlsx or .csv
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
}

impl TranslateArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let (mut project, checked) = folder.open_checked()?;
        let returned =
            self.from.as_deref().map(|path| Returned { path, overwrites: self.overwrite });
        let progress = project.update_language(&checked.scripts, &self.language, returned)?;
        if let Some((path, taken)) = self.from.as_ref().zip(progress.taken.as_ref()) {
            for note in &taken.notes {
                warn(format_args!("warning: {}, {note}", path.display()));
            }
        }
        say(progress);
        if let Some(path) = &self.to {
            project.send_language(&self.language, path)?;
            say(format_args!("Wrote {}", path.display()));
        }
        Ok(())
    }
}
