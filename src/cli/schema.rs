use std::path::PathBuf;

use super::{Failure, ProjectFolder, say};
use crate::project::{Output, schemas, write_together};

#[derive(clap::Args)]
pub struct Schema {
    /// The folder to write them in [default: the project's types/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Schema {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), Failure> {
        let files = schemas(&self.out.unwrap_or_else(|| folder.root.join("types")));
        files
            .iter()
            .try_for_each(|(path, _)| folder.ensure_room_for(Output::Schema, Some(path)))?;
        write_together(&files)?;
        files.iter().for_each(|(path, _)| say(path.display()));
        Ok(())
    }
}
