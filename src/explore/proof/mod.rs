//! Explores the ways that a scene can go: the seed's own story, then those that depart from it in one choice, then in two.
//!
//! Lua's state cannot be copied, so each story is played from the start. They are played in batches of a fixed size and
//! taken in order, which gives the same report for any number of threads.

mod cast;
mod choices;
mod play;
mod report;
mod story;
mod telling;
mod words;

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use report::{Finding, Report};

use super::Run;
use super::sweep::Progress;
use crate::project::{Project, supervise};
use play::{Fault, Played, Player};
use story::Story;

pub const USUAL_STORIES: u64 = 10_000;
const BATCH: usize = 128;
/// The most stories that are kept from one round for the next. Beyond that, those that lead to them are played again.
const MOST_KEPT: usize = 20_000;
/// After a first finding, so many more stories of as many departures are played, in search of a shorter one.
const MORE_AFTER_A_FINDING: u64 = 256;

#[derive(Clone)]
pub struct Proof {
    pub project: Project,
    pub scene: String,
    /// The saved game from which each story begins.
    pub start: Option<Arc<crate::GameSave>>,
    pub seed: u64,
    /// The length of a story, unless a rule's deadline needs longer.
    pub ticks: u64,
    /// The most that are played.
    pub stories: u64,
    /// Which of how many parts of the work this is, from 1.
    pub part: [u32; 2],
    /// With none, one for each core.
    pub threads: Option<NonZero<usize>>,
}

/// The search for the stories of one number of departures.
struct Round<'a> {
    proof: &'a Proof,
    player: Arc<Player>,
    progress: &'a Progress,
    report: Report,
    departures: u32,
    /// The stories of one more departure, unless they are too many to keep.
    next: Option<Vec<Story>>,
    limit: u64,
    /// For each fault, the story in which it shows soonest.
    faults: Vec<(Fault, Story)>,
    reached: Vec<bool>,
}

impl Proof {
    pub fn new(project: Project, scene: &str, ticks: u64) -> Self {
        Self {
            project,
            scene: scene.to_owned(),
            start: None,
            seed: 1,
            ticks,
            stories: USUAL_STORIES,
            part: [1, 1],
            threads: None,
        }
    }

    /// Once cancelled, it reports on the stories that were finished.
    pub fn run(&self, progress: &Progress) -> Result<Report, String> {
        let own = self.clone();
        let player =
            Arc::new(supervise(move || Player::new(&own)).map_err(|lost| lost.to_string())??);
        let report = Report::blank(self, &player);
        let reached = vec![false; player.nodes.len()];
        let mut round = Round {
            proof: self,
            player,
            progress,
            report,
            departures: 0,
            next: None,
            limit: self.stories,
            faults: Vec::new(),
            reached,
        };
        let mut roots = vec![Story::default()];
        loop {
            round.next = Some(Vec::new());
            if !round.visit(&mut roots.iter().cloned())? || !round.faults.is_empty() {
                break;
            }
            round.report.covered = Some(round.departures);
            roots = round.next.take().unwrap_or(roots);
            round.departures += 1;
            if roots.is_empty() {
                round.report.is_whole = true;
                break;
            }
        }
        let Round { player, mut report, faults, reached, .. } = round;
        report.unreached = player.unreached(&reached);
        let tell = move || {
            faults.into_iter().map(|(fault, story)| telling::tell(&player, fault, &story)).collect()
        };
        report.findings = supervise(tell).map_err(|lost| lost.to_string()).flatten()?;
        Ok(report)
    }

    fn own_story(&self) -> Run {
        Run {
            start: self.start.clone(),
            ..Run::unattended(self.project.clone(), &self.scene, self.seed)
        }
    }
}

impl Round<'_> {
    /// Plays these stories and all that lead on from them, up to this round's departures. False if it had to stop.
    fn visit(&mut self, stories: &mut dyn Iterator<Item = Story>) -> Result<bool, String> {
        loop {
            let room = (self.limit - self.report.stories).min(BATCH as u64) as usize;
            let batch = Arc::new(Vec::from_iter(stories.take(room.max(1))));
            if batch.is_empty() || room == 0 {
                return Ok(batch.is_empty());
            }
            let Some(outcomes) = self.play(&batch)? else { return Ok(false) };
            let mut onward = Vec::new();
            for (story, mut played) in batch.iter().zip(outcomes) {
                let [part, parts] = self.proof.part.map(|number| number as usize);
                if story.is_own() {
                    played.next = played.next.into_iter().skip(part - 1).step_by(parts).collect();
                }
                if story.departures() == self.departures {
                    self.count(story, &mut played);
                }
                onward.push((story, played.next));
            }
            let children = onward
                .into_iter()
                .flat_map(|(story, next)| next.into_iter().map(|departure| story.with(departure)));
            if !self.visit(&mut { children })? {
                return Ok(false);
            }
        }
    }

    /// Takes in a story of this round. Of the ways on from it, it leaves only those that belong to this round too.
    fn count(&mut self, story: &Story, played: &mut Played) {
        if !story.is_own() || self.proof.part[0] == 1 {
            self.report.stories += 1;
            self.report.put_off += u64::from(played.is_put_off);
            self.progress.done.store(self.report.stories, Relaxed);
        }
        for (any, now) in self.reached.iter_mut().zip(&played.reached) {
            *any |= now;
        }
        let later = played
            .next
            .extract_if(.., |departure| departure.counts())
            .map(|departure| story.with(departure));
        let later = Vec::from_iter(later);
        self.next = self.next.take().filter(|next| next.len() + later.len() <= MOST_KEPT);
        if let Some(next) = &mut self.next {
            next.extend_from_slice(&later);
        }
        for fault in played.faults.drain(..) {
            self.limit = self.limit.min(self.report.stories + MORE_AFTER_A_FINDING);
            match self.faults.iter_mut().find(|(known, _)| known.place == fault.place) {
                Some(known) if fault.tick < known.0.tick => *known = (fault, story.clone()),
                Some(_) => {}
                None => self.faults.push((fault, story.clone())),
            }
        }
    }

    /// In the batch's order. None if the proof was cancelled.
    fn play(&self, batch: &Arc<Vec<Story>>) -> Result<Option<Vec<Played>>, String> {
        let threads = self
            .proof
            .threads
            .or(std::thread::available_parallelism().ok())
            .map_or(1, NonZero::get);
        let taken = Arc::new(AtomicUsize::new(0));
        let work = || {
            let batch = batch.clone();
            let taken = taken.clone();
            let player = self.player.clone();
            let cancelled = self.progress.cancelled.clone();
            let places = std::iter::repeat_with(move || taken.fetch_add(1, Relaxed));
            let play = move |place| Some((place, player.play(batch.get(place)?, &cancelled)));
            supervise(move || Vec::from_iter(places.map_while(play)))
                .map_err(|lost| lost.to_string())
        };
        let mut outcomes = std::thread::scope(|scope| {
            let workers = Vec::from_iter((0..threads.min(batch.len())).map(|_| scope.spawn(work)));
            let lists = workers.into_iter().map(|worker| {
                worker.join().map_err(|_| "a thread of the proof failed".to_owned()).flatten()
            });
            lists
                .collect::<Result<Vec<_>, _>>()
                .map(|lists| Vec::from_iter(lists.into_iter().flatten()))
        })?;
        outcomes.sort_by_key(|(place, _)| *place);
        let outcomes = outcomes
            .into_iter()
            .map(|(_, played)| played.map_err(|error| error.to_string()))
            .collect::<Result<_, _>>()?;
        Ok((!self.progress.cancelled.load(Relaxed)).then_some(outcomes))
    }
}
