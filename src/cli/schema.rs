use std::path::PathBuf;

use super::{CliError, ProjectFolder, say};
use crate::project::{Batch, Output, Replaces, schemas};

#[derive(clap::Args)]
pub struct SchemaArgs {
    /// The folder to write them in [default: the project's types/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl SchemaArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let out = self.out.unwrap_or_else(|| folder.root.join("types"));
        let files = schemas(&out);
        let mut batch = Batch::into_folder(&folder.root, &out);
        for (path, text) in &files {
            batch.write(path, text.as_str(), Replaces::Output(Output::Schema))?;
        }
        batch.commit("the writing of the schemas")?;
        for (path, _) in &files {
            say(path.display());
        }
        Ok(())
    }
}
