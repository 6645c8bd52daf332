//! The last stretch of a recording, in a bounded buffer.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

/// Whom to record.
#[derive(Clone, Debug)]
pub struct Brains(Option<BTreeSet<String>>);

impl Brains {
    /// Every brain, also those that are spawned later.
    pub fn all() -> Self {
        Self(None)
    }

    /// Those that are spawned with one of these [names](crate::Spawn::name).
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Some(names.into_iter().map(Into::into).collect()))
    }

    pub(crate) fn include(&self, name: Option<&str>) -> bool {
        self.0.as_ref().is_none_or(|names| name.is_some_and(|name| names.contains(name)))
    }
}

/// How much [`Library::keep_recent`](crate::Library::keep_recent) keeps.
#[derive(Clone, Debug)]
pub struct Recent {
    pub(crate) brains: Brains,
    seconds: f64,
    pub(crate) bytes: usize,
}

impl Recent {
    /// The last minute of these brains, in at most 16 MB.
    pub fn of(brains: Brains) -> Self {
        Self { brains, seconds: 60.0, bytes: 16 << 20 }
    }

    /// Seconds of the brains' ticks. Up to ten more are kept.
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    /// The most that is kept, however few seconds that holds.
    pub fn bytes(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }
}

/// From one keyframe to the next.
struct Segment {
    began: f64,
    header: Rc<str>,
    /// Each ends in a line break.
    lines: String,
}

pub struct Ring {
    pub limits: Recent,
    segments: VecDeque<Segment>,
    bytes: usize,
}

impl Ring {
    pub fn new(limits: Recent) -> Self {
        Self { limits, segments: VecDeque::new(), bytes: 0 }
    }

    pub fn begin_segment(&mut self, now: f64, header: Rc<str>) {
        if let Some(last) = self.segments.back_mut() {
            last.lines.shrink_to_fit();
        }
        self.segments.push_back(Segment { began: now, header, lines: String::new() });
        while self.segments.get(1).is_some_and(|next| next.began <= now - self.limits.seconds) {
            self.drop_oldest();
        }
    }

    fn drop_oldest(&mut self) {
        self.bytes -= self.segments.pop_front().map_or(0, |oldest| oldest.lines.len());
    }

    /// A segment that alone is too large is given up, and nothing is kept until the next.
    pub fn add(&mut self, line: &str) {
        let Some(last) = self.segments.back_mut() else { return };
        last.lines.extend([line, "\n"]);
        self.bytes += line.len() + 1;
        while self.bytes > self.limits.bytes {
            self.drop_oldest();
        }
    }

    /// The first line of the oldest segment's recording, if there is a segment, and all its other lines.
    pub fn contents(&self) -> (Option<Rc<str>>, Vec<String>) {
        let header = self.segments.front().map(|oldest| oldest.header.clone());
        (header, self.segments.iter().map(|segment| segment.lines.clone()).collect())
    }
}
