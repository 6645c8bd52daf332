//! Runs one scene over many seeds, on all cores, and adds up what happened.

mod estimate;
mod names;
mod outcome;
mod report;
mod results;
mod setting;
mod stuck;
mod tables;
mod tally;
mod thwarted;
mod tuning;
mod unfinished;
mod words;

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub use estimate::Estimate;
pub use outcome::Outcome;
pub(crate) use report::place_of;
pub use report::{Finding, NodeReport, Report, Span};
pub use results::Quantity;
pub use setting::{Setting, Tunable, tunables};
pub use tables::{Subject, Table};
pub use tuning::{Measure, Tuning, Varied, value_text};

use super::{PreparedScene, Run};
use crate::GameSave;
use crate::explore::Playthrough;
use crate::project::{Project, supervise};
use crate::sim::Happening;
use outcome::Gauges;
use tally::Tally;

pub const MOST_SEEDS: u64 = 1_000_000;
/// Seeds times combinations, in a sweep that lists its runs.
const MOST_LISTED_RUNS: u64 = 100_000;

#[derive(Clone)]
pub struct Sweep {
    pub project: Project,
    pub scene: String,
    /// The saved game from which each run begins.
    pub start: Option<Arc<GameSave>>,
    pub seeds: RangeInclusive<u64>,
    pub ticks: u64,
    /// With one, even an empty one, the report lists every run.
    pub tuning: Option<Tuning>,
    /// With none, one for each core.
    pub threads: Option<NonZero<usize>>,
}

#[derive(Default)]
pub struct Progress {
    /// Runs or stories that have been played.
    pub done: AtomicU64,
    pub cancelled: Arc<AtomicBool>,
}

impl Sweep {
    fn seed_count(&self) -> u64 {
        self.seeds.end().saturating_sub(*self.seeds.start()).saturating_add(1)
    }

    pub fn runs(&self) -> u64 {
        let combinations = self.tuning.as_ref().map_or(1, Tuning::combinations);
        self.seed_count().saturating_mul(combinations as u64)
    }

    /// Refuses seeds or a tuning that make no sense, without running anything.
    pub fn verify(&self) -> Result<(), String> {
        if self.seeds.is_empty() {
            return Err("the first seed is above the last".to_owned());
        } else if self.seed_count() > MOST_SEEDS {
            return Err(format!(
                "a sweep is limited to {MOST_SEEDS} seeds; add up the reports of several"
            ));
        }
        let Some(tuning) = &self.tuning else { return Ok(()) };
        tuning.verify(&self.project, &self.scene)?;
        match self.runs() {
            ..=MOST_LISTED_RUNS => Ok(()),
            runs => Err(format!(
                "the seeds and values make {runs} runs, past the limit of {MOST_LISTED_RUNS} for a sweep that varies or measures"
            )),
        }
    }

    /// Once cancelled, it reports on the runs that were finished.
    pub fn run(self, progress: &Arc<Progress>) -> Result<Report, String> {
        self.verify()?;
        let sweep = Arc::new(self);
        let own = sweep.clone();
        let blank = supervise(move || own.blank_report().map_err(|error| error.to_string()))
            .map_err(|lost| lost.to_string())??;
        let blank = Arc::new(blank);
        let threads =
            sweep.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let taken = AtomicU64::new(0);
        let work = || {
            let part = sweep.work(&taken, &blank, progress);
            progress.cancelled.fetch_or(part.is_err(), Relaxed);
            part
        };
        let mut report = Report::clone(&blank);
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.min(256)).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| {
                report.take_in(worker.join().map_err(|_| "a thread of the sweep failed")??)
            })
        })?;
        Ok(Report { tuning: sweep.tuning.clone(), ..report })
    }

    /// Plays runs until all have been taken: every seed of the first combination, then of the next.
    fn work(
        self: &Arc<Self>,
        taken: &AtomicU64,
        blank: &Arc<Report>,
        progress: &Arc<Progress>,
    ) -> Result<Report, String> {
        let mut report = Report::clone(blank);
        let mut prepared = None;
        loop {
            let index = taken.fetch_add(1, Relaxed);
            if index >= self.runs() || progress.cancelled.load(Relaxed) {
                return Ok(report);
            }
            let combination = (index / self.seed_count()) as usize;
            let seed = self.seeds.start() + index % self.seed_count();
            let failure = |cause: String| match &self.tuning {
                Some(tuning) if !tuning.varied.is_empty() => {
                    format!("with {} and seed {seed}: {cause}", tuning.words(combination))
                }
                _ => format!("with seed {seed}: {cause}"),
            };
            let setup = match prepared.take() {
                Some((known, setup)) if known == combination => setup,
                _ => PreparedScene::new(&self.project_of(combination), &self.scene)
                    .map_err(|error| failure(error.to_string()))?,
            };
            prepared = Some((combination, setup.clone()));
            let sweep = self.clone();
            let blank = blank.clone();
            let own = progress.clone();
            let played = supervise(move || sweep.play(&setup, combination, seed, &blank, &own));
            if let Some(one) = played.map_err(|lost| lost.to_string()).flatten().map_err(failure)? {
                report.take_in(one)?;
                progress.done.fetch_add(1, Relaxed);
            }
        }
    }

    /// The files with the values of one combination of a tuning that has been verified.
    fn project_of(&self, combination: usize) -> Project {
        let varied = || {
            let tuning = self.tuning.as_ref().filter(|tuning| !tuning.varied.is_empty())?;
            let scene = tuning.applied(self.project.scene(&self.scene)?, combination).ok()?;
            Some(tuning::with_scene(&self.project, &self.scene, scene))
        };
        varied().unwrap_or_else(|| self.project.clone())
    }

    fn run_with(&self, project: Project, seed: u64) -> Run {
        Run { start: self.start.clone(), ..Run::unattended(project, &self.scene, seed) }
    }

    /// What replays one of its runs up to `ticks`.
    pub fn replay(&self, combination: usize, seed: u64, ticks: u64) -> Run {
        Run { ticks, ..self.run_with(self.project_of(combination), seed) }
    }

    fn blank_report(&self) -> Result<Report, crate::Error> {
        let setup = PreparedScene::new(&self.project, &self.scene)?;
        let run = self.run_with(self.project.clone(), *self.seeds.start());
        Ok(Report {
            scene: self.scene.clone(),
            files: run.fingerprint(),
            ticks: self.ticks,
            tick_seconds: setup.stage.clock.step,
            in_seconds: setup.stage.clock.in_seconds,
            nodes: NodeReport::of_all(
                &self.project,
                &Playthrough::start(&setup, run, None)?.cards()?,
            ),
            ..Report::default()
        })
    }

    /// Refuses a run in which the saved game has replaced a value that is varied.
    fn verify_start(&self, play: &Playthrough, combination: usize) -> Result<(), String> {
        let Some(tuning) = self.tuning.as_ref().filter(|_| self.start.is_some()) else {
            return Ok(());
        };
        for (Varied { what, .. }, value) in tuning.varied.iter().zip(tuning.values(combination)) {
            let setting = Setting::named(&play.simulation.stage.scene, what)?;
            if setting.is_overruled(&play.simulation, value) {
                return Err(format!("cannot vary {what}, since the saved game holds its value"));
            }
        }
        Ok(())
    }

    /// None if it was cancelled.
    fn play(
        &self,
        setup: &Arc<PreparedScene>,
        combination: usize,
        seed: u64,
        blank: &Report,
        progress: &Progress,
    ) -> Result<Option<Report>, String> {
        let mut play = Playthrough::start(setup, self.run_with(setup.project.clone(), seed), None)
            .map_err(|error| error.to_string())?;
        self.verify_start(&play, combination)?;
        let mut report = blank.clone();
        report.seeds.extend((combination == 0).then_some([seed, seed]));
        let tally = Tally::attach(&play.simulation, std::mem::take(&mut report.nodes), seed);
        // They are read once, when the run is over or its time is up. A rule's deadline may keep it going after that.
        let mut gauges = self.tuning.as_ref().map(|tuning| Gauges::new(tuning, &play));
        let mut is_over = false;
        let mut ended = Ok(());
        loop {
            report.note_faults(&mut play);
            if progress.cancelled.load(Relaxed) {
                return Ok(None);
            }
            let is_cut_short = is_over || ended.is_err();
            let is_time_up = play.clock().tick >= self.ticks;
            if let Some(mut gauges) = gauges.take_if(|_| is_cut_short || is_time_up) {
                report.outcomes.push(gauges.read(&play, combination, is_over));
                report.errors.append(&mut gauges.errors);
            }
            if is_cut_short || (is_time_up && !play.judge.has_open_deadline()) {
                break;
            }
            if !gauges.as_ref().is_some_and(Gauges::has_until) {
                play.sleep(self.ticks);
            }
            ended = play.step();
            is_over = ended.is_ok() && gauges.as_mut().is_some_and(|gauges| gauges.is_over(&play));
        }
        let (entries, under_way);
        (report.nodes, entries, under_way) = tally.close();
        match ended {
            Ok(()) if is_over => {}
            Ok(()) => {
                report.unfinished = unfinished::find(&play, &under_way, seed);
                report.stuck = stuck::find(&mut play, &self.project, &entries, &progress.cancelled)
            }
            Err(fatal) => {
                let finding = Finding::new(
                    seed,
                    play.clock().tick,
                    None,
                    format!("the run was ended: {fatal}"),
                );
                report.errors.push(Finding { place: "the run".to_owned(), ..finding });
            }
        }
        let Report { stuck, errors, broken, unfinished, .. } = &mut report;
        for finding in [stuck, errors, broken, unfinished].into_iter().flatten() {
            finding.combination = combination;
        }
        Ok((!progress.cancelled.load(Relaxed)).then_some(report))
    }
}

impl Report {
    /// Takes the run's latest records, and keeps its script errors and broken rules.
    fn note_faults(&mut self, play: &mut Playthrough) {
        for record in play.take_records() {
            let finding =
                |words| Finding::new(play.run.seed, record.tick, record.agent.as_deref(), words);
            match &record.what {
                Happening::Error(error) => {
                    let node = error.node.as_ref().map(|node| (node.tree.clone(), node.id.clone()));
                    Finding { place: place_of(error), node, ..finding(error.to_string()) }
                        .add_to(&mut self.errors);
                }
                Happening::Broken { rule, words, .. } => {
                    Finding { place: format!("rule {}", rule + 1), ..finding(words.clone()) }
                        .add_to(&mut self.broken)
                }
                _ => {}
            }
        }
    }
}
