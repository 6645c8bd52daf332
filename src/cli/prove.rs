use std::num::NonZero;
use std::path::PathBuf;

use super::run::{SavedGame, days};
use super::{CliError, ProjectFolder, add_up, say, write_report};
use crate::explore::junit::junit;
use crate::explore::proof::{Outcome, Proof, Report, USUAL_SITUATIONS};
use crate::project::{Output, Stuck};

#[derive(clap::Args)]
pub struct ProveArgs {
    /// A scene's name, such as smithy
    #[arg(required_unless_present = "add")]
    scene: Option<String>,
    /// Add the rules and surprises that the editor suggests: each quest can be finished, and no reward can be farmed
    #[arg(long)]
    suggested: bool,
    /// Fail unless it is proved, also if no fault was found
    #[arg(long)]
    whole: bool,
    /// Also write each rule's verdict to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The most situations to visit
    #[arg(long, value_name = "N", default_value_t = USUAL_SITUATIONS, value_parser = clap::value_parser!(u64).range(1..))]
    stories: u64,
    /// Decides what is not searched, such as the wobble of a walk
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Follow no story beyond so many ticks
    #[arg(long, value_name = "N", conflicts_with = "days")]
    ticks: Option<u64>,
    /// Follow no story beyond so many of the scene's days
    #[arg(long, value_name = "N", value_parser = days)]
    days: Option<f64>,
    #[command(flatten)]
    start: SavedGame,
    /// Save the story of the first fault to this file, for the editor or `run --replay`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Also write the report to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// How many searches to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Prove only one of several parts of the rules, such as 2/4
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = part)]
    part: [u32; 2],
    /// Play nothing: add up these reports, which --json wrote for other parts each
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["scene", "suggested", "stories", "seed", "ticks", "days", "save", "threads", "part", "load_game"])]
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
        let results = folder.output(Output::Junit, self.junit.as_ref())?;
        let (report, is_sound) = match &self.scene {
            Some(scene) => self.prove(folder, scene)?,
            None => (add_up(&self.add, Report::open, Report::add)?, true),
        };
        say(&report);
        write_report(json, || report.write())?;
        if let Some(file) = results {
            file.write(junit("proof", &report.cases(self.whole))?.as_slice())?;
        }
        let run = report.findings.first().and_then(|finding| finding.run.as_ref());
        if let (Some(file), Some(run)) = (save, run) {
            run.save(file.path())?;
        }
        let worst_allowed = if self.whole { Outcome::Proved } else { Outcome::NotProved };
        let lacks_parts = self.scene.is_none() && report.parts.len() < report.of_parts as usize;
        CliError::unless(
            is_sound && report.outcome() <= worst_allowed && !(self.whole && lacks_parts),
        )
    }

    /// Also says whether the files that the scene uses are free of errors.
    fn prove(&self, folder: &ProjectFolder, scene: &str) -> Result<(Report, bool), CliError> {
        let (project, is_sound) = folder.open_scene(scene)?;
        let stage = project.stage(scene)?;
        let ticks_in = |days: f64| stage.clock.ticks_in(days * stage.clock.day_seconds);
        let proof = Proof {
            suggested: if self.suggested {
                let checked = Stuck::default().check_around(project.clone());
                project.suggestions(&checked, &stage.scene)
            } else {
                Default::default()
            },
            start: self.start.open()?,
            seed: self.seed,
            ticks: self.ticks.or(self.days.map(ticks_in)),
            situations: self.stories,
            part: self.part,
            threads: self.threads,
            ..Proof::new(project, scene)
        };
        let total = format!("at most {} situations", self.stories);
        Ok((super::progress::showing(total, |progress| proof.run(progress))?, is_sound))
    }
}
