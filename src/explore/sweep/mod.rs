//! Runs one scene over many seeds, on all cores, and adds up what happened.

mod report;
mod stuck;
mod tally;
mod thwarted;
mod unfinished;
mod words;

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub(crate) use report::place_of;
pub use report::{Finding, NodeReport, Report, Span};

use super::{PreparedScene, Run};
use crate::GameSave;
use crate::explore::Playthrough;
use crate::project::{Project, supervise};
use crate::sim::Happening;
use tally::Tally;

pub const MOST_SEEDS: u64 = 1_000_000;

#[derive(Clone)]
pub struct Sweep {
    pub project: Project,
    pub scene: String,
    /// The saved game from which each run begins.
    pub start: Option<Arc<GameSave>>,
    pub seeds: RangeInclusive<u64>,
    pub ticks: u64,
    /// With none, one for each core.
    pub threads: Option<NonZero<usize>>,
}

#[derive(Default)]
pub struct Progress {
    /// Seeds or stories that have been played.
    pub done: AtomicU64,
    pub cancelled: Arc<AtomicBool>,
}

impl Sweep {
    /// Once cancelled, it reports on the seeds that were finished.
    pub fn run(self, progress: &Arc<Progress>) -> Result<Report, String> {
        let (first, last) = (*self.seeds.start(), *self.seeds.end());
        let more = last.checked_sub(first).ok_or("the first seed is above the last")?;
        if more >= MOST_SEEDS {
            return Err(format!(
                "a sweep is limited to {MOST_SEEDS} seeds; add up the reports of several"
            ));
        }
        let sweep = Arc::new(self);
        let own = sweep.clone();
        let (setup, blank) = supervise(move || own.set_up().map_err(|error| error.to_string()))
            .map_err(|lost| lost.to_string())??;
        let blank = Arc::new(blank);
        let threads =
            sweep.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let taken = AtomicU64::new(0);
        let work = || {
            let mut report = Report::clone(&blank);
            while let Some(offset) = Some(taken.fetch_add(1, Relaxed))
                .filter(|offset| *offset <= more && !progress.cancelled.load(Relaxed))
            {
                let seed = first + offset;
                let sweep = sweep.clone();
                let blank = blank.clone();
                let own = progress.clone();
                let setup = setup.clone();
                let played = supervise(move || sweep.play(&setup, seed, &blank, &own));
                match played.map_err(|lost| lost.to_string()).flatten() {
                    Ok(None) => break,
                    Ok(Some(one)) => report.add(one)?,
                    Err(cause) => {
                        progress.cancelled.store(true, Relaxed);
                        return Err(format!("with seed {seed}: {cause}"));
                    }
                }
                progress.done.fetch_add(1, Relaxed);
            }
            Ok(report)
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.min(256)).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_fold(Report::clone(&blank), |mut all, worker| {
                all.add(worker.join().map_err(|_| "a thread of the sweep failed")??).map(|()| all)
            })
        })
    }

    /// What replays one of its seeds up to `ticks`.
    pub fn replay(&self, seed: u64, ticks: u64) -> Run {
        Run {
            ticks,
            start: self.start.clone(),
            ..Run::unattended(self.project.clone(), &self.scene, seed)
        }
    }

    fn set_up(&self) -> Result<(Arc<PreparedScene>, Report), crate::Error> {
        let setup = PreparedScene::new(&self.project, &self.scene)?;
        let run = self.replay(*self.seeds.start(), 0);
        let report = Report {
            scene: self.scene.clone(),
            files: run.fingerprint(),
            ticks: self.ticks,
            tick_seconds: setup.stage.clock.step,
            nodes: NodeReport::of_all(
                &self.project,
                &Playthrough::start(&setup, run, None)?.cards()?,
            ),
            ..Report::default()
        };
        Ok((setup, report))
    }

    /// None if it was cancelled.
    fn play(
        &self,
        setup: &Arc<PreparedScene>,
        seed: u64,
        blank: &Report,
        progress: &Progress,
    ) -> Result<Option<Report>, String> {
        let mut play = Playthrough::start(setup, self.replay(seed, 0), None)
            .map_err(|error| error.to_string())?;
        let mut report = Report { seeds: vec![[seed, seed]], ..blank.clone() };
        let tally = Tally::attach(&play.simulation, std::mem::take(&mut report.nodes), seed);
        let mut ended = Ok(());
        loop {
            for record in play.take_records() {
                let finding =
                    |words| Finding::new(seed, record.tick, record.agent.as_deref(), words);
                match &record.what {
                    Happening::Error(error) => {
                        let node =
                            error.node.as_ref().map(|node| (node.tree.clone(), node.id.clone()));
                        Finding { place: place_of(error), node, ..finding(error.to_string()) }
                            .add_to(&mut report.errors);
                    }
                    Happening::Broken { rule, words, .. } => {
                        Finding { place: format!("rule {}", rule + 1), ..finding(words.clone()) }
                            .add_to(&mut report.broken)
                    }
                    _ => {}
                }
            }
            if progress.cancelled.load(Relaxed) {
                return Ok(None);
            } else if ended.is_err()
                || (play.clock().tick >= self.ticks && !play.judge.has_open_deadline())
            {
                break;
            }
            play.sleep(self.ticks);
            ended = play.step();
        }
        let (entries, under_way);
        (report.nodes, entries, under_way) = tally.close();
        match ended {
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
        Ok((!progress.cancelled.load(Relaxed)).then_some(report))
    }
}
