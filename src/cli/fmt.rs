use super::{CliError, ProjectFolder, say, warn};
use crate::project::Content;
use crate::tree::{FileId, FileKind};
use crate::yarn;

#[derive(clap::Args)]
pub struct FmtArgs {
    /// Change nothing; list the files that are not in canonical form, and fail if there are any
    #[arg(long)]
    check: bool,
}

/// What stands before and after the number of the file's version.
fn around_version(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.split_at(text.find("\"version\":")?);
    let number = rest.find(|letter: char| letter.is_ascii_digit())?;
    let after = rest[number..].trim_start_matches(|letter: char| letter.is_ascii_digit());
    Some((&text[..before.len() + number], after))
}

impl FmtArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let project = folder.open()?;
        let mut fine = true;
        let mut saving = project.saving();
        let mut changed = Vec::new();
        for (id, file) in project
            .files
            .iter()
            .filter(|(id, _)| matches!(id.kind, FileKind::Tree | FileKind::Scene))
        {
            let path = project.disk_path(id);
            let shown = project.shown_path(id);
            let outcome = match file.content.as_ref().map(|content| (content, content.to_text())) {
                Err(problem) => Err(problem.to_string()),
                // Git may have changed the line ends, which is no reason to refuse a commit.
                Ok((_, text))
                    if self.check && around_version(&file.text) != around_version(&text) =>
                {
                    Err(format!("{shown} is not in canonical form"))
                }
                Ok((_, text))
                    if self.check
                        || std::fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) =>
                {
                    Ok(())
                }
                Ok((content, _)) => saving.add(id, content.clone()).map(|()| changed.push(shown)),
            };
            if let Err(words) = outcome {
                warn(format_args!("error: {words}"));
                fine = false;
            }
        }
        for (name, file) in project.dialogue_files() {
            let Some(text) = file.with_ids() else { continue };
            let id = FileId::dialogue(name);
            let shown = project.shown_path(&id);
            let outcome = match self.check {
                true => Err(format!("{shown} has lines with no id")),
                false => saving.add(&id, Content::Dialogue(yarn::File::parse(text.into()).into())),
            };
            match outcome {
                Ok(()) => changed.push(shown),
                Err(words) => {
                    warn(format_args!("error: {words}"));
                    fine = false;
                }
            }
        }
        saving.commit("the formatting")?;
        for path in changed {
            say(path);
        }
        CliError::unless(fine)
    }
}
