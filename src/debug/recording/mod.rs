//! A run's past: enough of every tick to show it again, within a limit of memory.

mod board;
mod game;
mod life;
mod recorder;
mod track;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use life::{Life, Mark};
pub use recorder::Recorder;

use super::{Snapshot, Talk};
use crate::explore::Run;
use crate::nav::{BodyId, Grid};
use crate::sim::PropLook;
use board::BoardHistory;
use track::{Track, Weighed};

/// Bytes.
pub const RECORDING_LIMIT: usize = 256 << 20;

/// The present tick, the byte counts and the digest. Every change that is recorded updates them.
#[derive(Default)]
struct Pen {
    tick: u64,
    /// Whose changes are being noted.
    agent: u32,
    /// Bytes of bars and marks, and of all else.
    outline: usize,
    detail: usize,
    /// Of this tick's changes, in whatever order they come.
    digest: u64,
}

impl Pen {
    fn digest(&mut self, change: impl Hash) {
        let mut hasher = rustc_hash::FxHasher::with_seed(self.agent as usize + 1);
        change.hash(&mut hasher);
        let hash = hasher.finish();
        self.digest =
            self.digest.wrapping_add((hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    }
}

impl Weighed for PropLook {}

impl Weighed for Talk {
    fn heap(&self) -> usize {
        let in_box = self.in_box.iter().flat_map(|dialogue| {
            dialogue.line.as_deref().into_iter().chain(dialogue.options.iter())
        });
        let all = in_box.chain(self.running.iter().map(AsRef::as_ref));
        all.map(|said| size_of_val(said) + said.text.len() + said.source.len()).sum()
    }
}

impl Weighed for Arc<Grid> {
    fn heap(&self) -> usize {
        self.size().element_product() as usize
    }
}

#[derive(Default)]
pub struct Recording {
    /// What would replay it; its `ticks` is the last that was recorded.
    pub run: Run,
    /// Indexed by body id.
    pub lives: Vec<Life>,
    /// Where the rest of it lies, if a game has made it.
    pub game: Option<super::game::Source>,
    /// A game's recording may begin at any tick.
    pub first_tick: u64,
    /// The first tick whose detail is still held.
    pub detail_from: u64,
    /// The first tick that still has its bars and marks.
    pub outline_from: u64,
    /// A hash of what happened in each tick.
    pub digests: Vec<u32>,
    /// The first tick that is not as it was in the run which this one replays.
    pub differs_at: Option<u64>,
    /// Where it left the run that it was opened from.
    pub departure: Option<crate::explore::Departure>,
    earlier: Vec<u32>,
    /// The parts of a snapshot that never change during a run.
    backdrop: Snapshot,
    grids: Track<Arc<Grid>>,
    props: Vec<Track<PropLook>>,
    talks: Track<Talk>,
    shared: BoardHistory,
    pen: Pen,
    limit: usize,
}

impl Recording {
    /// `earlier` are the digests of the run that it is to be compared with.
    pub fn new(run: Run, earlier: Vec<u32>, limit: usize) -> Self {
        Self { run, earlier, limit, ..Self::default() }
    }

    /// The last tick of the run that it is compared with.
    pub fn earlier_end(&self) -> Option<u64> {
        (self.earlier.len() as u64).checked_sub(1)
    }

    pub fn last_tick(&self) -> u64 {
        self.pen.tick
    }

    pub fn bytes(&self) -> usize {
        self.pen.outline + self.pen.detail
    }

    /// Bars and marks go only once they fill half of the room.
    fn keep_within_limit(&mut self) {
        let now = self.pen.tick;
        while self.bytes() > self.limit {
            let is_outline = self.pen.outline > self.limit / 2 && self.outline_from < now;
            let from = if is_outline { &mut self.outline_from } else { &mut self.detail_from };
            if *from == now {
                return;
            }
            *from += (now - *from).div_ceil(4);
            let from = *from;
            let pen = &mut self.pen;
            if is_outline {
                for life in &mut self.lives {
                    life.forget_outline(from, &mut pen.outline);
                }
            } else {
                for life in &mut self.lives {
                    life.forget_detail(from, &mut pen.detail);
                }
                self.shared.forget_before(from, &mut pen.detail);
                self.grids.forget_before(from, &mut pen.detail);
                self.talks.forget_before(from, &mut pen.detail);
                for track in &mut self.props {
                    track.forget_before(from, &mut pen.detail);
                }
            }
        }
    }

    /// The end of that tick. Before [`detail_from`](Self::detail_from) there is only the ground,
    /// unless a game's file can be read again.
    pub fn snapshot(&self, tick: u64, watched: Option<BodyId>) -> Snapshot {
        let backdrop = Snapshot { clock: self.backdrop.clock_at(tick), ..self.backdrop.clone() };
        if tick < self.detail_from {
            return self.reread(tick, watched).unwrap_or(backdrop);
        }
        Snapshot {
            grid: self.grids.value_at(tick).unwrap_or(&backdrop.grid).clone(),
            figures: self.lives.iter().filter_map(|life| life.figure_at(tick)).collect(),
            watched: watched
                .and_then(|id| self.lives.get(id.index()))
                .map(|life| life.inside_at(tick)),
            talk: self.talks.value_at(tick).cloned().unwrap_or_default(),
            shared: self.shared.at(tick),
            prop_looks: self
                .props
                .iter()
                .map(|track| track.value_at(tick).copied().unwrap_or_default())
                .collect(),
            ..backdrop
        }
    }
}
