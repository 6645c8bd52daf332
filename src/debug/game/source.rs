//! Where a game's recording lies on disk, and the places in it from which it can be read again.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempPath;

use super::{Cast, Lines, News};
use crate::Bundle;
use crate::nav::BodyId;
use crate::project::OutputFile;

/// For each agent in the recording, so many bytes are read again to explain one, up to the second number.
const MEMORY: [u64; 2] = [16 << 20, 512 << 20];

#[derive(Clone)]
struct Keyframe {
    /// The one in which it stands.
    frame: u64,
    offset: u64,
    bundle: Arc<Bundle>,
}

pub struct Source {
    pub path: PathBuf,
    /// What a live game sends is kept in a file that goes when the last of these does.
    spool: Option<Arc<TempPath>>,
    /// Bytes that have been taken in.
    pub length: u64,
    keyframes: Vec<Keyframe>,
    /// The game's number for each body.
    pub agents: Vec<u64>,
}

/// A stretch of a recording, which ends with a frame.
pub struct Passage {
    path: PathBuf,
    _spool: Option<Arc<TempPath>>,
    start: Keyframe,
    length: u64,
    pub last_frame: u64,
}

impl Source {
    /// `offset` is that of the second line.
    pub fn new(path: PathBuf, spool: Option<TempPath>, offset: u64, bundle: Arc<Bundle>) -> Self {
        let keyframes = vec![Keyframe { frame: 0, offset, bundle }];
        Self { path, spool: spool.map(Arc::new), length: offset, keyframes, agents: Vec::new() }
    }

    /// Takes note of the line that ends at `end`.
    pub fn note(&mut self, news: &News, cast: &Cast, end: u64) {
        match news {
            News::Keyframe | News::Reloaded(_) => {
                // A run of them with no frame between needs only its first, unless the bundle has changed.
                let is_alike = |last: &Keyframe| {
                    last.frame == cast.frame && Arc::ptr_eq(&last.bundle, &cast.bundle)
                };
                if !self.keyframes.last().is_some_and(is_alike) {
                    self.keyframes.push(Keyframe {
                        frame: cast.frame,
                        offset: end,
                        bundle: cast.bundle.clone(),
                    });
                }
            }
            News::Turn(turn) if turn.body.index() == self.agents.len() => {
                self.agents.push(turn.agent)
            }
            _ => {}
        }
        self.length = end;
    }

    fn keyframe_before(&self, frame: u64) -> usize {
        self.keyframes.partition_point(|keyframe| keyframe.frame < frame).saturating_sub(1)
    }

    /// What the game ran in that frame.
    pub fn bundle_at(&self, frame: u64) -> &Arc<Bundle> {
        &self.keyframes[self.keyframe_before(frame)].bundle
    }

    /// Up to the end of `frame`, from at least so many bytes before the keyframe before it.
    fn passage(&self, frame: u64, bytes: u64) -> Passage {
        let latest = self.keyframes[self.keyframe_before(frame)].offset.saturating_sub(bytes);
        let first =
            self.keyframes.partition_point(|keyframe| keyframe.offset <= latest).saturating_sub(1);
        let path = self.path.clone();
        let start = self.keyframes[first].clone();
        Passage { path, _spool: self.spool.clone(), start, length: self.length, last_frame: frame }
    }

    /// Enough to show the frame. It begins a keyframe early, for brains that do not tick in every frame.
    pub fn passage_to_show(&self, frame: u64) -> Passage {
        self.passage(frame, 1)
    }

    /// Enough to explain an agent in that frame, and the game's number for the agent.
    pub fn passage_to_explain(&self, frame: u64, body: BodyId) -> Option<(Passage, u64)> {
        let bytes = (MEMORY[0] * self.agents.len() as u64).min(MEMORY[1]);
        Some((self.passage(frame, bytes), *self.agents.get(body.index())?))
    }
}

impl Passage {
    /// Copies the recording from its first line up to all that had been taken in, whole or not at all.
    pub fn save_all_before(&self, copy: &OutputFile) -> Result<(), String> {
        let source = std::fs::File::open(&self.path).map_err(|error| copy.unwritable(error))?;
        copy.write(source.take(self.length))
    }

    /// Shows `visit` all its news, or with an agent perhaps none of the others' ticks.
    pub fn read(
        &self,
        agent: Option<u64>,
        mut visit: impl FnMut(News, &Cast),
    ) -> Result<Cast, String> {
        let mut lines = Lines::at(&self.path, self.start.offset)?;
        let mut cast = Cast::new(self.start.bundle.clone(), self.start.frame);
        let changed = |_| format!("{} has changed since it was opened", self.path.display());
        while lines.offset < self.length
            && let Some(line) = lines.next(agent).map_err(changed)?
            && lines.offset <= self.length
        {
            match cast.take(line).map_err(changed)? {
                _ if cast.frame > self.last_frame => break,
                news => news.into_iter().for_each(|news| visit(news, &cast)),
            }
        }
        Ok(cast)
    }
}
