//! Divides the stream of lines into frames and keyframes, and hands each line to its audience.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use mlua::Table;

use super::board::BlackboardWatch;
use super::recent::{Brains, Ring};
use super::session::LinkSession;
use crate::runtime::load::Bundle;
use crate::runtime::protocol::format::{FORMAT, Line, Step, Tick};
use crate::runtime::report::NodeInfo;
use crate::runtime::sandbox::{Sandbox, Slot};
use crate::tree::Json;

/// A keyframe comes after so many seconds, or once so many bytes have been written. Where states are
/// large, it waits until they make up no more than a quarter.
const KEYFRAME_SECONDS: f64 = 10.0;
const KEYFRAME_BYTES: usize = 1 << 20;

/// Who gets a line.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Audience {
    pub file: bool,
    pub ring: bool,
    pub link: bool,
}

impl Audience {
    pub const ALL: Self = Self { file: true, ring: true, link: true };
    pub const LINK: Self = Self { file: false, ring: false, link: true };
}

/// The brains that have one name and one blackboard.
pub struct FollowedAgent {
    pub number: u64,
    pub board: RefCell<BlackboardWatch>,
}

impl FollowedAgent {
    /// The keys of its blackboard that have changed since the last look, each with its new value.
    pub fn changes(&self, sandbox: &Sandbox, bb: Slot) -> Vec<(String, Json)> {
        let changes = self.board.borrow_mut().changes(sandbox, bb, |value| sandbox.describe(value));
        changes.into_iter().map(|change| (change.key, change.new)).collect()
    }
}

/// What the recorder remembers of one brain.
pub struct FollowedBrain {
    pub agent: Rc<FollowedAgent>,
    /// The last frame in which it was followed, and its own count then.
    pub frame: u64,
    pub ticks: u64,
    /// The last keyframe after which it gave its state.
    pub keyframe: u64,
    /// Its last line, if nothing happened in that.
    pub quiet: Option<Tick<Arc<NodeInfo>>>,
    /// The last of the editor's steps that it has taken.
    pub stepped: u64,
}

/// What has been written since the last keyframe.
#[derive(Default)]
struct SinceKeyframe {
    /// The recording's seconds at the keyframe.
    began: f64,
    bytes: usize,
    /// Those of the bytes that are brains' states.
    state_bytes: usize,
}

pub type LineSink = Rc<RefCell<dyn FnMut(&str)>>;

#[derive(Default)]
pub struct LineRecorder {
    pub file: Option<(Brains, LineSink)>,
    /// The file's lines wait here until the recorder is no longer borrowed.
    pub unwritten: Vec<String>,
    pub ring: Option<Ring>,
    /// An empty list with room for a tick's steps.
    pub spare_steps: Vec<Step>,
    pub session: Option<LinkSession>,
    /// The first line of a recording that begins now; none while nobody listens.
    header: Option<Rc<str>>,
    pub frame: u64,
    /// Whether a brain that has not ticked in this frame may still join it.
    pub is_frame_open: bool,
    seconds: f64,
    pub keyframes: u64,
    segment: SinceKeyframe,
    /// By their blackboard's address and their name.
    pub agents: HashMap<(usize, Option<Box<str>>), Weak<FollowedAgent>>,
    shared: BlackboardWatch,
    is_shared_told: bool,
}

pub fn header_of(bundle: &Bundle) -> Rc<str> {
    FORMAT.wrap(&serde_json::json!({ "bundle": bundle.to_data() })).to_string().into()
}

impl LineRecorder {
    fn has_listeners(&self) -> bool {
        self.file.is_some() || self.ring.is_some() || self.session.is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.session.as_ref().is_some_and(LinkSession::is_paused)
    }

    pub fn header(&mut self, bundle: &Bundle) -> Rc<str> {
        self.header.get_or_insert_with(|| header_of(bundle)).clone()
    }

    pub fn write(&mut self, audience: Audience, line: &Line) {
        let text = line.to_text();
        self.segment.bytes += text.len();
        if let Line::State(_) = line {
            self.segment.state_bytes += text.len();
        }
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
        self.segment = SinceKeyframe { began: self.seconds, ..SinceKeyframe::default() };
        self.is_shared_told = false;
        if let (Some(ring), Some(header)) = (&mut self.ring, &self.header) {
            ring.begin_segment(self.seconds, header.clone());
        }
        self.write(Audience::ALL, &Line::Keyframe(true));
    }

    /// Call it when others are to be followed.
    pub fn start_over(&mut self, bundle: &Bundle) {
        if self.has_listeners() {
            self.header(bundle);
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

    pub fn note_shared(&mut self, sandbox: &Sandbox, shared: &Table) {
        let changes = self
            .shared
            .changes(sandbox, sandbox.store.hold(shared).slot, |value| sandbox.describe(value));
        if !std::mem::replace(&mut self.is_shared_told, true) || !changes.is_empty() {
            self.write(Audience::ALL, &Line::Shared(Json::Object(self.shared.values())));
        }
    }

    /// A frame's number keeps up with the count of the brain that begins it.
    pub fn begin_frame(&mut self, ticks: u64, dt: f64) {
        let SinceKeyframe { began, bytes, state_bytes } = self.segment;
        let most = self.ring.as_ref().map_or(usize::MAX, |ring| ring.limits.bytes / 4);
        if self.seconds - began >= KEYFRAME_SECONDS
            || bytes >= KEYFRAME_BYTES.max(4 * state_bytes).min(most)
        {
            self.keyframe();
        }
        self.frame = ticks.max(self.frame + 1);
        self.is_frame_open = true;
        self.seconds += dt;
        self.write(Audience::ALL, &Line::Frame(self.frame));
    }
}
