use super::{Failure, ProjectFolder, say, warn};
use crate::tree::FileKind;

#[derive(clap::Args)]
pub struct Fmt {
    /// Change nothing; list the files that are not in canonical form, and fail if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), Failure> {
        let (project, mut fine) = (folder.open()?, true);
        let mut saved = project.clone();
        for (id, file) in project
            .files
            .iter()
            .filter(|(id, _)| matches!(id.kind, FileKind::Tree | FileKind::Scene))
        {
            let (path, shown) = (project.disk_path(id), project.shown_path(id));
            let outcome = match file.content.as_ref().map(|content| (content, content.to_text())) {
                Err(problem) => Err(problem.to_string()),
                // Git may have changed the line ends, which is no reason to refuse a commit.
                Ok((_, text)) if self.check && *file.text != text => {
                    Err(format!("{shown} is not in canonical form"))
                }
                Ok((_, text))
                    if self.check
                        || std::fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) =>
                {
                    Ok(())
                }
                Ok((content, _)) => saved.save(id, content.clone()).map(|()| say(shown)),
            };
            if let Err(words) = outcome {
                warn(format_args!("error: {words}"));
                fine = false;
            }
        }
        Failure::unless(fine)
    }
}
