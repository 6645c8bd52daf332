use std::path::PathBuf;

use super::{CliError, ProjectFolder, say};
use crate::tree::FileKind;

#[derive(clap::Args)]
pub struct TranslateArgs {
    /// The language, such as fr; its sheet is assets/languages/fr.csv
    language: String,
    /// Take in the translations of a sheet that has come back
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

impl TranslateArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let (mut project, checked) = folder.open_checked()?;
        let trees = project.files.iter().filter(|(file, _)| file.kind == FileKind::Tree);
        if let Some(problem) = trees.filter_map(|(_, file)| file.content.as_ref().err()).next() {
            return Err(
                format!("{problem}; its texts would be missing, so nothing was written").into()
            );
        }
        say(project.update_language(&checked.scripts, &self.language, self.from.as_deref())?);
        Ok(())
    }
}
