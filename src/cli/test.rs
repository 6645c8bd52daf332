use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use super::{CliError, ProjectFolder, say};
use crate::explore::playtest;
use crate::project::{Batch, Output, Replaces};
use crate::tree::{FileKind, composed, did_you_mean};

#[derive(clap::Args)]
pub struct TestArgs {
    /// One playtest, or a folder of them [default: all]
    name: Option<String>,
    /// Play each with every one of these seeds in place of its own, such as 1..100
    #[arg(long, value_name = "A..B", value_parser = super::sweep::seeds)]
    seeds: Option<std::ops::RangeInclusive<u64>>,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Save the run of each failure in this folder, for the editor or `run --replay`
    #[arg(long, value_name = "DIR")]
    save_failures: Option<PathBuf>,
}

impl TestArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let project = folder.open()?;
        let junit = folder.output(Output::Junit, self.junit.as_ref())?;
        let name = self.name.as_deref().map(composed);
        let wanted =
            name.as_deref().map(|name| name.trim_end_matches(".lua").trim_end_matches('/'));
        let is_wanted = |name: &&str| {
            wanted.is_none_or(|wanted| {
                name.strip_prefix(wanted)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            })
        };
        let names: Vec<&str> = project.names(FileKind::Playtest).filter(is_wanted).collect();
        if names.is_empty() {
            return Err(CliError::Errors(match wanted {
                Some(name) => format!(
                    "there is no playtest \"{name}\"{}",
                    did_you_mean(name, project.names(FileKind::Playtest))
                ),
                None => {
                    format!("there are no playtests; they go in {}", FileKind::Playtest.folder())
                }
            }));
        }
        let outcomes: Vec<_> = names
            .iter()
            .map(|name| {
                let runs = self.seeds.as_ref().map_or(1, |seeds| seeds.end() - seeds.start() + 1);
                super::progress::showing(format!("{runs} runs of {name}"), |progress| {
                    match self.seeds.clone() {
                        Some(seeds) => playtest::run_with_seeds(
                            &project,
                            name,
                            seeds.zip(0..).map(|(seed, done)| {
                                progress.done.store(done, Relaxed);
                                seed
                            }),
                        ),
                        None => playtest::run(&project, name),
                    }
                })
            })
            .inspect(|outcome| say(outcome))
            .collect();
        let failed = outcomes.iter().filter(|outcome| outcome.failure.is_some()).count();
        say(format_args!("{} passed, {failed} failed", outcomes.len() - failed));
        if let Some(file) = junit {
            let cases = Vec::from_iter(outcomes.iter().map(playtest::Outcome::case));
            file.write(crate::explore::junit::junit("playtests", &cases)?.as_slice())?;
        }
        if let Some(out) = &self.save_failures {
            for outcome in &outcomes {
                let failure = outcome.failure.as_ref();
                let Some(run) = failure.and_then(|failure| failure.run.as_ref()) else { continue };
                let path = out.join(format!("{}.run.json", outcome.name));
                let mut batch = Batch::into_folder(&project.root, out);
                batch.write(&path, run.to_text(&path)?, Replaces::Output(Output::Run))?;
                batch.commit("the saving of a run")?;
            }
        }
        CliError::unless(failed == 0)
    }
}
