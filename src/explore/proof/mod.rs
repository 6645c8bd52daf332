//! Visits every situation that moves can reach in a scene, and judges its rules there.
//!
//! | Step | Where |
//! |---|---|
//! | What each node may read and change, and so which trees can matter to a rule | `site`, `units`, `goal`, `plan` |
//! | What tells two situations of those trees apart, and which moves can matter | `slice`, `time`, `situation`, `moves` |
//! | The same for conversations in Yarn, and the lines that no play reaches | `talk` |
//! | Playing a move, with its draws and at other moments | `driver`, `draws`, `timing`, `notes`, `game` |
//! | Visiting each situation once | `search` |
//! | Dead ends, farming and delays in the graph that this leaves | `inquiry`, `dead_ends`, `graph` |
//! | Paring a story down, and playing it in the whole scene | `story` |
//!
//! Each search runs on one thread and shares nothing with the others, so the report is the same for any number of threads.

mod dead_ends;
mod draws;
mod driver;
mod game;
mod goal;
pub mod graph;
mod inquiry;
mod moves;
mod notes;
mod plan;
mod report;
pub mod search;
mod site;
mod situation;
mod slice;
mod story;
mod talk;
mod time;
mod timing;
mod units;
mod words;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use report::{Finding, Outcome, Report, Stage};

use super::sweep::Progress;
use crate::project::suggestions::Suggestions;
use crate::project::{Project, supervise};
use goal::Goal;
use inquiry::Inquiry;
use plan::Plan;
use search::Limits;

pub const USUAL_SITUATIONS: u64 = 1_000_000;
/// What one search may hold.
const USUAL_BYTES: usize = 1 << 30;
/// Goals that need different units are searched together only if that takes no more situations than this.
const MOST_TOGETHER: usize = 10_000;

#[derive(Clone)]
pub struct Proof {
    pub project: Project,
    pub scene: String,
    /// What is added to the scene's own rules and surprises.
    pub suggested: Suggestions,
    /// The saved game from which it begins.
    pub start: Option<Arc<crate::GameSave>>,
    pub seed: u64,
    /// No story goes on beyond so many.
    pub ticks: Option<u64>,
    /// The most that are visited, by all searches together.
    pub situations: u64,
    /// The most that one search may hold.
    pub bytes: usize,
    /// Which of how many parts of the work this is, from 1.
    pub part: [u32; 2],
    /// With none, one for each core.
    pub threads: Option<NonZero<usize>>,
    pub reductions: Reductions,
    /// It can be looked at while the proof runs.
    pub rules: Arc<RulesSoFar>,
}

/// The ways in which a proof saves work. None changes a verdict, and tests switch each off to show that.
#[derive(Clone, Copy)]
pub struct Reductions {
    /// Only the trees that can matter to a rule are run, and only the moves that can matter to them are made.
    pub leaves_trees_out: bool,
    pub puts_pickups_off: bool,
    pub merges_like_items: bool,
    /// The ticks of a wait in which nothing can happen are not run.
    pub passes_lulls: bool,
    /// What only changes the words of a conversation in Yarn is no part of a situation.
    pub skips_chatter: bool,
}

/// How far the proof has got with one rule.
#[derive(Clone, Default)]
pub struct RuleProgress {
    pub words: String,
    pub situations: u64,
    /// What its searches have come to so far, and how many are left.
    outcome: Option<Outcome>,
    searches_left: usize,
}

impl RuleProgress {
    /// None while that may still change.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome.filter(|outcome| self.searches_left == 0 || *outcome == Outcome::Fault)
    }
}

#[derive(Default)]
pub struct RulesSoFar(Mutex<Vec<RuleProgress>>);

impl RulesSoFar {
    pub fn lock(&self) -> MutexGuard<'_, Vec<RuleProgress>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn rules_of(goals: &[Goal]) -> std::collections::BTreeSet<usize> {
    goals.iter().filter_map(|goal| goal.rule).collect()
}

impl Proof {
    pub fn new(project: Project, scene: &str) -> Self {
        Self {
            project,
            scene: scene.to_owned(),
            suggested: Suggestions::default(),
            start: None,
            seed: 1,
            ticks: None,
            situations: USUAL_SITUATIONS,
            bytes: USUAL_BYTES,
            part: [1, 1],
            threads: None,
            reductions: Reductions {
                leaves_trees_out: true,
                puts_pickups_off: true,
                merges_like_items: true,
                passes_lulls: true,
                skips_chatter: true,
            },
            rules: Arc::default(),
        }
    }

    /// Once cancelled, it reports on what has been searched.
    pub fn run(&self, progress: &Arc<Progress>) -> Result<Report, String> {
        let own = self.clone();
        let plan = Arc::new(supervise(move || Plan::new(&own)).map_err(|lost| lost.to_string())??);
        let [part, parts] = self.part.map(|number| number as usize);
        let searches = Vec::from_iter(plan.searches.iter().skip(part - 1).step_by(parts));
        let mut report = plan.blank_report();
        let waiting = |(rule, words): (usize, &String)| RuleProgress {
            words: words.clone(),
            searches_left: searches.iter().filter(|goals| rules_of(goals).contains(&rule)).count(),
            ..RuleProgress::default()
        };
        *self.rules.lock() = report.rules.iter().enumerate().map(waiting).collect();
        let share = self.situations / plan.searches.len().max(1) as u64;
        let limits =
            Limits { situations: share.max(1).try_into().unwrap_or(usize::MAX), bytes: self.bytes };

        let reports = self.in_parallel(searches.len() + usize::from(part == 1), |place| {
            let goals = searches.get(place).map(|goals| goals.to_vec());
            let job =
                Job { plan: plan.clone(), progress: progress.clone(), rules: self.rules.clone() };
            let work = move || {
                goals.map_or_else(|| Ok(job.run_idle_trees()), |goals| job.run(goals, limits))
            };
            supervise(work).map_err(|lost| lost.to_string())?
        })?;
        for own in reports {
            report.merge(own);
        }
        Ok(report)
    }

    /// The results of `work` for each place below `count`, in order.
    fn in_parallel(
        &self,
        count: usize,
        work: impl Fn(usize) -> Result<Report, String> + Sync,
    ) -> Result<Vec<Report>, String> {
        let threads =
            self.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let taken = AtomicUsize::new(0);
        let take_turns = || {
            let places = std::iter::repeat_with(|| taken.fetch_add(1, Relaxed))
                .take_while(|place| *place < count);
            Vec::from_iter(places.map(|place| (place, work(place))))
        };
        let mut results = Vec::new();
        std::thread::scope(|scope| {
            for worker in Vec::from_iter((0..threads.min(count)).map(|_| scope.spawn(take_turns))) {
                results
                    .extend(worker.join().map_err(|_| "a thread of the proof failed".to_owned())?);
            }
            Ok::<_, String>(())
        })?;
        results.sort_by_key(|(place, _)| *place);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// What one thread does at a time.
struct Job {
    plan: Arc<Plan>,
    progress: Arc<Progress>,
    rules: Arc<RulesSoFar>,
}

impl Job {
    fn goes_on(&self) -> bool {
        !self.progress.cancelled.load(Relaxed)
    }

    fn run_idle_trees(&self) -> Report {
        Report {
            findings: self.plan.errors_of_idle_trees(|| self.goes_on()),
            ..self.plan.blank_report()
        }
    }

    fn run(&self, goals: Vec<Goal>, limits: Limits) -> Result<Report, String> {
        let rules = rules_of(&goals);
        let apart = plan::split(&goals);
        let may_split = apart.len() > 1 && limits.situations > MOST_TOGETHER;
        let together =
            if may_split { Limits { situations: MOST_TOGETHER, ..limits } } else { limits };
        let mut report = self.search(goals, together)?;
        if may_split
            && !report.is_whole
            && report.situations >= MOST_TOGETHER as u64 / 2
            && self.goes_on()
        {
            report = self.plan.blank_report();
            let each = Limits { situations: limits.situations / apart.len(), ..limits };
            for goals in apart {
                report.merge(self.search(goals, each)?);
            }
        }
        let mut all = self.rules.lock();
        for verdict in &report.verdicts {
            all[verdict.rule].outcome = all[verdict.rule].outcome.max(Some(verdict.outcome));
        }
        for rule in rules {
            all[rule].searches_left -= 1;
        }
        drop(all);
        Ok(report)
    }

    fn search(&self, goals: Vec<Goal>, limits: Limits) -> Result<Report, String> {
        let rules = rules_of(&goals);
        let counted = std::cell::Cell::new(0);
        let listener = |situations: usize| {
            let more = (situations - counted.replace(situations)) as u64;
            if more > 0 {
                self.progress.done.fetch_add(more, Relaxed);
                let mut all = self.rules.lock();
                for rule in &rules {
                    all[*rule].situations += more;
                }
            }
            self.goes_on()
        };
        Ok(Inquiry::new(&self.plan, goals)?.run(limits, &listener))
    }
}
