//! A game's recording: one stream of lines, of which a file, a bounded buffer and the link each
//! get the brains that they have asked for.

mod board;
mod follower;
pub(crate) mod format;
mod recent;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};

pub(super) use follower::Follower;
pub use recent::Recent;

use super::library::Core;
use super::link::Session;
use super::{Bundle, Library};
use crate::tree::Json;
use board::Board;
use follower::Agent;
use format::{FORMAT, Line};
use recent::Ring;

/// A keyframe comes after so many seconds, or once so many bytes have been written. Where states are
/// large, it waits until they make up no more than a quarter.
const KEYFRAME_SECONDS: f64 = 10.0;
const KEYFRAME_BYTES: usize = 1 << 20;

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

    fn include(&self, name: Option<&str>) -> bool {
        self.0.as_ref().is_none_or(|names| name.is_some_and(|name| names.contains(name)))
    }
}

/// Who gets a line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Audience {
    file: bool,
    ring: bool,
    link: bool,
}

impl Audience {
    const ALL: Self = Self { file: true, ring: true, link: true };
    pub const LINK: Self = Self { file: false, ring: false, link: true };
}

type Write = Rc<RefCell<dyn FnMut(&str)>>;

#[derive(Default)]
pub(super) struct Recorder {
    file: Option<(Brains, Write)>,
    /// The file's lines wait here until the recorder is no longer borrowed.
    unwritten: Vec<String>,
    ring: Option<Ring>,
    pub session: Option<Session>,
    /// The first line of a recording that begins now; none while nobody listens.
    header: Option<Rc<str>>,
    frame: u64,
    /// Whether a brain that has not ticked in this frame may still join it.
    is_frame_open: bool,
    seconds: f64,
    keyframes: u64,
    /// Of the last keyframe: its time, the bytes since, and how many of those were states.
    segment: (f64, usize, usize),
    /// By their blackboard's address and their name.
    agents: HashMap<(usize, Option<Box<str>>), Weak<Agent>>,
    shared: Board,
    is_shared_told: bool,
}

fn header_of(bundle: &Bundle) -> Rc<str> {
    FORMAT.wrap(&serde_json::json!({ "bundle": bundle.to_data() })).to_string().into()
}

impl Recorder {
    fn has_listeners(&self) -> bool {
        self.file.is_some() || self.ring.is_some() || self.session.is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_paused)
    }

    pub fn header(&mut self, core: &Core) -> Rc<str> {
        self.header.get_or_insert_with(|| header_of(&core.program.borrow().bundle)).clone()
    }

    pub fn write(&mut self, audience: Audience, line: &Line) {
        let text = line.to_text();
        self.segment.1 += text.len();
        self.segment.2 += if matches!(line, Line::State(_)) { text.len() } else { 0 };
        if let Some(ring) = self.ring.as_mut().filter(|_| audience.ring) {
            ring.add(&text);
        }
        if audience.file && self.file.is_some() {
            self.unwritten.push(text.clone());
        }
        if let Some(session) = self.session.as_mut().filter(|_| audience.link) {
            session.post(text);
        }
    }

    fn keyframe(&mut self) {
        self.keyframes += 1;
        self.segment = (self.seconds, 0, 0);
        self.is_shared_told = false;
        if let Some((ring, header)) = self.ring.as_mut().zip(self.header.clone()) {
            ring.begin_segment(self.seconds, header);
        }
        self.write(Audience::ALL, &Line::Keyframe(true));
    }

    /// Call it when others are to be followed.
    pub fn start_over(&mut self, core: &Core) {
        core.call_attention();
        if self.has_listeners() {
            self.header(core);
            self.keyframe();
        } else {
            self.header = None;
            self.is_frame_open = false;
        }
    }

    /// The library has been reloaded.
    pub fn take_up(&mut self, bundle: &Bundle) {
        if self.has_listeners()
            && let Ok(text) = serde_json::value::to_raw_value(&bundle.to_data())
        {
            self.write(Audience::ALL, &Line::Bundle(text));
            self.header = Some(header_of(bundle));
            self.keyframe();
        }
    }

    pub fn note_shared(&mut self, core: &Core) {
        let changes =
            self.shared.changes(&core.sandbox, core.sandbox.store.hold(&core.shared).slot);
        if !std::mem::replace(&mut self.is_shared_told, true) || !changes.is_empty() {
            self.write(Audience::ALL, &Line::Shared(Json::Object(self.shared.values())));
        }
    }

    /// A frame's number keeps up with the count of the brain that begins it.
    fn begin_frame(&mut self, core: &Core, ticks: u64, dt: f64) {
        self.note_shared(core);
        let (began, bytes, states) = self.segment;
        let most = self.ring.as_ref().map_or(usize::MAX, |ring| ring.limits.bytes / 4);
        if self.seconds - began >= KEYFRAME_SECONDS
            || bytes >= KEYFRAME_BYTES.max(4 * states).min(most)
        {
            self.keyframe();
        }
        self.frame = ticks.max(self.frame + 1);
        self.is_frame_open = true;
        self.seconds += dt;
        self.write(Audience::ALL, &Line::Frame(self.frame));
    }
}

impl Core {
    /// Makes every brain ask, in its next tick, whether it is followed or paused.
    pub fn call_attention(&self) {
        self.attention.set(self.attention.get().checked_add(1).unwrap_or(1));
    }

    /// The game's own function is called only afterwards, so that it may call the library.
    pub fn with_recorder<T>(&self, work: impl FnOnce(&mut Recorder) -> T) -> T {
        let mut recorder = self.recorder.borrow_mut();
        let done = work(&mut recorder);
        let write = recorder.file.as_ref().map(|(_, write)| write.clone());
        if let Some(mut write) = write.as_ref().and_then(|write| write.try_borrow_mut().ok()) {
            let lines = std::mem::take(&mut recorder.unwritten);
            drop(recorder);
            self.sandbox.surroundings.shielded(|| lines.iter().for_each(|line| write(line)));
        }
        done
    }
}

impl Library {
    /// Records these brains from now on, in place of any earlier recording. `write` gets each line,
    /// without a line break. The editor and `pleach show` open a file of them.
    pub fn record(&self, brains: Brains, write: impl FnMut(&str) + 'static) {
        self.stop_recording();
        self.core.with_recorder(|recorder| {
            recorder.unwritten = vec![recorder.header(&self.core).to_string()];
            recorder.file = Some((brains, Rc::new(RefCell::new(write))));
            recorder.start_over(&self.core);
        });
        self.core.sandbox.surroundings.pass_panic_on();
    }

    /// Ends the recording, and drops its function.
    pub fn stop_recording(&self) {
        if self.core.recorder.borrow().file.is_some() {
            self.core.with_recorder(|recorder| recorder.note_shared(&self.core));
            let _dropped_last = self.core.recorder.borrow_mut().file.take();
            self.core.with_recorder(|recorder| recorder.start_over(&self.core));
        }
    }

    /// From now on keeps the last stretch of a recording in memory, or with none stops that.
    pub fn keep_recent(&self, recent: Option<Recent>) {
        self.core.with_recorder(|recorder| {
            recorder.ring = recent.map(Ring::new);
            recorder.start_over(&self.core);
        });
    }

    /// Gives `write` each line of what [`keep_recent`](Self::keep_recent) has kept, as a whole recording.
    pub fn write_recent(&self, mut write: impl FnMut(&str)) {
        let (header, segments) = self.core.with_recorder(|recorder| {
            recorder.note_shared(&self.core);
            recorder.ring.as_ref().map(Ring::contents).unwrap_or_default()
        });
        write(&header.unwrap_or_else(|| header_of(&self.core.program.borrow().bundle)));
        segments.iter().flat_map(|lines| lines.lines()).for_each(write);
    }
}
