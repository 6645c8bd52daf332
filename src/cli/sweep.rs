use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::run::{Length, SavedGame};
use super::{CliError, ProjectFolder, add_up, say, write_report};
use crate::explore::sweep::{self, MOST_SEEDS, Report};
use crate::project::Output;

#[derive(clap::Args)]
pub struct SweepArgs {
    /// A scene's name, such as commuter
    #[arg(required_unless_present = "add", requires = "seeds")]
    scene: Option<String>,
    /// The first seed and the last, such as 1..1000
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: Option<RangeInclusive<u64>>,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    start: SavedGame,
    /// Also write the report to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// How many seeds to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Run nothing: add up these reports, which --json wrote for other seeds each
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["scene", "seeds", "ticks", "days", "threads", "load_game"])]
    add: Vec<PathBuf>,
}

pub fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends = text
        .split_once("..")
        .and_then(|(first, last)| Some((first.trim().parse().ok()?, last.trim().parse().ok()?)));
    match ends.ok_or("expected two whole numbers, such as 1..1000")? {
        (first, last) if first > last => Err("the first seed is above the last".to_owned()),
        (first, last) if last - first >= MOST_SEEDS => {
            Err(format!("a sweep is limited to {MOST_SEEDS} seeds"))
        }
        (first, last) => Ok(first..=last),
    }
}

impl SweepArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let json = folder.output(Output::Sweep, self.json.as_ref())?;
        let (report, is_sound) = match self.scene.zip(self.seeds) {
            Some((scene, seeds)) => {
                let (project, is_sound) = folder.open_scene(&scene)?;
                let ticks = self.length.ticks(project.stage(&scene)?.clock);
                let total = format!("{} seeds", seeds.end() - seeds.start() + 1);
                let start = self.start.open()?;
                let sweep =
                    sweep::Sweep { project, scene, start, seeds, ticks, threads: self.threads };
                (super::progress::showing(total, |progress| sweep.run(progress))?, is_sound)
            }
            None => (add_up(&self.add, Report::open, Report::add)?, true),
        };
        say(&report);
        write_report(json, || report.write())?;
        CliError::unless(is_sound && report.is_clean())
    }
}
