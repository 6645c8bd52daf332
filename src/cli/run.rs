use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::console::Console;
use super::timeline::TextTimeline;
use super::{CliError, ProjectFolder, warn};
use crate::GameSave;
use crate::explore::{self, Playthrough};
use crate::nav::Clock;
use crate::project::language::Replacing;
use crate::project::{self, OutputFile, Project, Stuck, supervise};
use crate::sim::seed_of;

#[derive(clap::Args)]
pub struct RunArgs {
    /// A scene's name, such as commuter
    #[arg(required_unless_present = "replay")]
    scene: Option<String>,
    #[command(flatten)]
    length: Length,
    /// Decides every draw [default: 1, or that of the saved game]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    start: SavedGame,
    /// Save the whole game to this file, as it stands at the end
    #[arg(long, value_name = "FILE")]
    save_game: Option<PathBuf>,
    /// Write every step to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Also tell when each service starts and stops
    #[arg(long)]
    services: bool,
    /// Play a saved run, with its own seed, inputs, trees and scripts
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "seed", "load_game"])]
    replay: Option<PathBuf>,
    /// Speak this language of assets/languages
    #[arg(long, value_name = "NAME", conflicts_with = "replay")]
    language: Option<String>,
    /// Save the run to this file, for the editor or --replay
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Length {
    /// How many ticks to run
    #[arg(long, value_name = "N", conflicts_with_all = ["seconds", "days"])]
    ticks: Option<u64>,
    /// How many of the scene's seconds to run
    #[arg(long, value_name = "N", value_parser = days, conflicts_with = "days")]
    seconds: Option<f64>,
    /// How many of the scene's days to run [default: 1]
    #[arg(long, value_name = "N", value_parser = days)]
    days: Option<f64>,
}

#[derive(clap::Args)]
pub struct SavedGame {
    /// Go on from this saved game, or from the start in this file
    #[arg(long, value_name = "FILE")]
    load_game: Option<PathBuf>,
}

impl SavedGame {
    pub fn open(&self) -> Result<Option<Arc<GameSave>>, String> {
        self.load_game.as_deref().map(project::open_saved_game).transpose()
    }
}

impl Length {
    fn given(&self, clock: Clock) -> Option<u64> {
        let seconds = self.seconds.or(self.days.map(|days| days * clock.day_seconds));
        self.ticks.or(seconds.map(|seconds| clock.ticks_in(seconds)))
    }

    pub fn ticks(&self, clock: Clock) -> u64 {
        self.given(clock).unwrap_or(clock.ticks_in(clock.day_seconds))
    }
}

pub fn days(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|days| (0.0..=1e9).contains(days))
        .ok_or("expected a number, 0 or more")
}

impl RunArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let trace = folder.output(project::Output::Trace, self.trace.as_ref())?;
        folder.output(project::Output::Run, self.save.as_ref())?;
        let game_file = folder.output(project::Output::Game, self.save_game.as_ref())?;
        let mut run = match &self.replay {
            Some(path) => explore::Run::open(
                path,
                &Project::open(&folder.root).map_err(CliError::WrongCall)?,
            )?,
            None => {
                let start = self.start.open()?;
                let seed = self.seed.or_else(|| seed_of(start.as_ref()?)).unwrap_or(1);
                let scene = self.scene.unwrap_or_default();
                explore::Run { start, ..explore::Run::unattended(folder.open()?, &scene, seed) }
            }
        };
        if let Some(language) = &self.language {
            let infos = Stuck::default().check_around(run.project.clone()).scripts;
            run.project = run.project.in_language(&infos, language, Replacing::WhereNeeded)?;
            let input = explore::Input::Language(Some(language.clone()));
            std::sync::Arc::make_mut(&mut run.cues).insert(0, explore::Cue { tick: 0, input });
        }
        let clock = run.project.stage(&run.scene)?.clock;
        run.ticks = match self.replay {
            Some(_) => self.length.given(clock).unwrap_or(run.ticks),
            None => self.length.ticks(clock),
        };
        // It is saved again once it has been played, if it ever comes to an end.
        if let Some(path) = &self.save {
            run.save(path)?;
        }
        let errors = super::warn_of_errors(&run.project, &run.scene);

        let trace = match trace {
            Some(file) => Some((BufWriter::new(file.stream()?), file)),
            None => None,
        };
        let timeline = TextTimeline::new(clock, BufWriter::new(Console));
        let output =
            Arc::new(Mutex::new(RunOutput { timeline, trace, tells_of_services: self.services }));
        let shared = output.clone();
        let ended = supervise(move || {
            simulate(&run, self.save, game_file, &shared, &errors).map(|()| errors)
        });

        let clean = lock(&output).finish()?;
        CliError::unless(ended??.is_empty() && clean)
    }
}

fn lock(output: &Mutex<RunOutput>) -> MutexGuard<'_, RunOutput> {
    output.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `shown` are the errors that need not be told again.
fn simulate(
    run: &explore::Run,
    save: Option<PathBuf>,
    game_file: Option<OutputFile>,
    output: &Mutex<RunOutput>,
    shown: &[String],
) -> Result<(), String> {
    let mut play = Playthrough::replay(run).map_err(|error| match error {
        crate::Error::Invalid(_) if !shown.is_empty() => {
            format!("scene \"{}\" cannot run until these errors are mended", run.scene)
        }
        error => error.to_string(),
    })?;
    let mut ended = Ok(());
    while ended.is_ok() && play.clock().tick < run.ticks {
        ended = play.step();
        lock(output).write(&mut play)?;
    }
    play.simulation.record_finals();
    lock(output).write(&mut play)?;
    if let Some(departure) = play.departure() {
        warn(format_args!("warning: {departure}"));
    }
    if let Some(path) = &save {
        play.run_so_far().save(path)?;
    }
    ended.map_err(|fatal| format!("the run was ended in tick {}: {fatal}", play.clock().tick))?;
    let Some(file) = game_file else { return Ok(()) };
    let save = play.save_game().map_err(|error| error.to_string())?;
    for value in save.left_out() {
        warn(format_args!("warning: {value} is not plain data, and is left out of the save"));
    }
    super::write_report(Some(file), || save.write())
}

struct RunOutput {
    timeline: TextTimeline<BufWriter<Console>>,
    trace: Option<(BufWriter<File>, OutputFile)>,
    tells_of_services: bool,
}

impl RunOutput {
    fn write(&mut self, play: &mut Playthrough) -> Result<(), String> {
        self.timeline.clock = play.clock();
        for record in &play.take_records() {
            if record.is_of_service() && !self.tells_of_services {
                continue;
            }
            self.timeline.add(record);
            self.with_trace(|trace| writeln!(trace, "{}", record.to_json()))?;
        }
        Ok(())
    }

    fn with_trace(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>,
    ) -> Result<(), String> {
        let Some((trace, file)) = &mut self.trace else { return Ok(()) };
        write(trace).map_err(|error| file.unwritable(error))
    }

    /// True if there were no errors.
    fn finish(&mut self) -> Result<bool, String> {
        let clean = self.timeline.finish();
        self.with_trace(Write::flush).map(|()| clean)
    }
}
