use super::{CliError, ProjectFolder, say};

pub(super) fn run(folder: &ProjectFolder) -> Result<(), CliError> {
    let (_, checked) = folder.open_checked()?;
    for problem in &checked.problems {
        say(format_args!("{}: {problem}", if problem.is_error() { "error" } else { "warning" }));
    }
    if checked.problems.is_empty() {
        say("No problems.");
    }
    CliError::unless(checked.errors().next().is_none())
}
