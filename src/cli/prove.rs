use std::num::NonZero;
use std::path::PathBuf;

use super::run::{Length, SavedGame};
use super::{CliError, ProjectFolder, add_up, say, write_report};
use crate::explore::proof::{Proof, Report, USUAL_STORIES};
use crate::project::Output;

#[derive(clap::Args)]
pub struct ProveArgs {
    /// A scene's name, such as smithy
    #[arg(required_unless_present = "add")]
    scene: Option<String>,
    /// The most stories to play
    #[arg(long, value_name = "N", default_value_t = USUAL_STORIES, value_parser = clap::value_parser!(u64).range(1..))]
    stories: u64,
    /// Decides the story from which the others depart
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    start: SavedGame,
    /// Save the story of the first fault to this file, for the editor or `run --replay`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Also write the report to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// How many stories to play at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Play only one of several parts of the stories, such as 2/4
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = part)]
    part: [u32; 2],
    /// Play nothing: add up these reports, which --json wrote for other parts each
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["scene", "stories", "seed", "ticks", "days", "save", "threads", "part", "load_game"])]
    add: Vec<PathBuf>,
}

fn part(text: &str) -> Result<[u32; 2], &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(part, parts)| Some([part.trim().parse().ok()?, parts.trim().parse().ok()?]));
    numbers
        .filter(|[part, parts]| (1..=*parts).contains(part))
        .ok_or("expected a part and a number of parts, such as 2/4")
}

impl ProveArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let json = folder.output(Output::Proof, self.json.as_ref())?;
        let save = folder.output(Output::Run, self.save.as_ref())?;
        let (report, is_sound) = match self.scene {
            Some(scene) => {
                let (project, is_sound) = folder.open_scene(&scene)?;
                let ticks = self.length.ticks(project.stage(&scene)?.clock);
                let start = self.start.open()?;
                let Self { stories, seed, threads, part, .. } = self;
                let proof = Proof { project, scene, start, seed, ticks, stories, part, threads };
                (
                    super::progress::showing(format!("at most {stories} stories"), |progress| {
                        proof.run(progress)
                    })?,
                    is_sound,
                )
            }
            None => (add_up(&self.add, Report::open, Report::add)?, true),
        };
        say(&report);
        write_report(json, || report.write())?;
        let run = report.findings.first().and_then(|finding| finding.run.as_ref());
        if let (Some(file), Some(run)) = (save, run) {
            run.save(file.path())?;
        }
        CliError::unless(is_sound && report.findings.is_empty())
    }
}
