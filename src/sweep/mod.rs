//! Runs one scene over many seeds, on all cores, and adds up what happened.

mod report;
mod stuck;
mod tally;
mod words;

use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub use report::{Finding, NodeReport, Report, Span};

use crate::chance::derive_seed;
use crate::preview::{Happening, Run, Simulation};
use crate::project::{Project, supervise};
use crate::tree::Json;
use tally::Tally;

pub const MOST_SEEDS: u64 = 1_000_000;

#[derive(Clone)]
pub struct Sweep {
    pub project: Project,
    pub scene: String,
    pub seeds: RangeInclusive<u64>,
    pub ticks: u64,
    /// With none, one for each core.
    pub threads: Option<NonZero<usize>>,
}

#[derive(Default)]
pub struct Progress {
    /// Seeds that have been run.
    pub done: AtomicU64,
    pub cancelled: AtomicBool,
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
        let blank =
            Arc::new(supervise(move || own.blank_report()).map_err(|lost| lost.to_string())??);
        let threads =
            sweep.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let taken = AtomicU64::new(0);
        let work = || {
            let mut report = Report::clone(&blank);
            while let Some(offset) = Some(taken.fetch_add(1, Relaxed))
                .filter(|offset| *offset <= more && !progress.cancelled.load(Relaxed))
            {
                let (seed, sweep, blank, own) =
                    (first + offset, sweep.clone(), blank.clone(), progress.clone());
                let played = supervise(move || sweep.play(seed, &blank, &own));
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
        Run { ticks, ..Run::new(self.project.clone(), &self.scene, seed) }
    }

    fn blank_report(&self) -> Result<Report, String> {
        let simulation = Simulation::new(&self.project, &self.scene, *self.seeds.start())
            .map_err(|error| error.to_string())?;
        let nodes = simulation.cards().map_err(|error| error.to_string())?;
        let texts = serde_json::to_value(simulation.run().texts()).unwrap_or(Json::Null);
        Ok(Report {
            scene: self.scene.clone(),
            files: format!("{:013x}", derive_seed(0, &texts.to_string())),
            ticks: self.ticks,
            tick_seconds: simulation.clock().step,
            nodes: NodeReport::of_all(&self.project, &nodes),
            ..Report::default()
        })
    }

    /// None if it was cancelled.
    fn play(
        &self,
        seed: u64,
        blank: &Report,
        progress: &Progress,
    ) -> Result<Option<Report>, String> {
        let mut simulation =
            Simulation::new(&self.project, &self.scene, seed).map_err(|error| error.to_string())?;
        let mut report = Report { seeds: vec![[seed, seed]], ..blank.clone() };
        let tally = Tally::attach(&simulation, std::mem::take(&mut report.nodes));
        let mut ended = Ok(());
        loop {
            for record in simulation.take_records() {
                if let Happening::Error(error) = &record.what {
                    report.note_error(
                        error,
                        Finding::new(seed, record.tick, record.agent.as_deref(), error.to_string()),
                    );
                }
            }
            if progress.cancelled.load(Relaxed) {
                return Ok(None);
            } else if ended.is_err() || simulation.clock().tick >= self.ticks {
                break;
            }
            ended = simulation.step();
        }
        let entries;
        (report.nodes, entries) = tally.close();
        match ended {
            Ok(()) => {
                report.stuck =
                    stuck::find(&mut simulation, &self.project, &entries, &progress.cancelled)
            }
            Err(fatal) => {
                let finding = Finding::new(
                    seed,
                    simulation.clock().tick,
                    None,
                    format!("the run was ended: {fatal}"),
                );
                report.errors.push(Finding { place: "the run".to_owned(), ..finding });
            }
        }
        Ok((!progress.cancelled.load(Relaxed)).then_some(report))
    }
}
