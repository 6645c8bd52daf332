use std::path::PathBuf;

use super::{CliError, ProjectFolder, say};
use crate::project::{Project, Stuck};

#[derive(clap::Args)]
pub struct ImportArgs {
    /// BehaviorTree.CPP or Groot XML, or the JSON of behavior3, behavior3editor or an XLua node editor
    file: PathBuf,
}

impl ImportArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let project = Project::open(&folder.root).map_err(CliError::WrongCall)?;
        let report = crate::import::import(&project, &self.file)?;
        say(&report);
        let checked = Stuck::default().check_around(project.reread()?);
        let errors: Vec<_> =
            checked.errors().filter(|problem| report.files.contains(&problem.file)).collect();
        for error in &errors {
            say(format_args!("error: {error}"));
        }
        CliError::unless(errors.is_empty())
    }
}
