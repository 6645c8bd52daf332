//! What a game calls to record its brains.

use std::cell::RefCell;
use std::rc::Rc;

use super::api::Library;
use crate::runtime::recording::{Brains, Recent, Ring, header_of};

impl Library {
    /// Records these brains from now on, in place of any earlier recording. `write` gets each line,
    /// without a line break. The editor and `pleach show` open a file of them.
    pub fn record(&self, brains: Brains, write: impl FnMut(&str) + 'static) {
        self.stop_recording();
        self.core.change_audience(|recorder, bundle| {
            recorder.unwritten = vec![recorder.header(bundle).to_string()];
            recorder.file = Some((brains, Rc::new(RefCell::new(write))));
        });
        self.core.sandbox.surroundings.pass_panic_on();
    }

    /// Ends the recording, and drops its function.
    pub fn stop_recording(&self) {
        if self.core.recorder.borrow().file.is_some() {
            self.core.record_shared();
            let _dropped_last = self.core.recorder.borrow_mut().file.take();
            self.core.change_audience(|_, _| {});
        }
    }

    /// From now on keeps the last stretch of a recording in memory, or with none stops that.
    pub fn keep_recent(&self, recent: Option<Recent>) {
        self.core.change_audience(|recorder, _| recorder.ring = recent.map(Ring::new));
    }

    /// Gives `write` each line of what [`keep_recent`](Self::keep_recent) has kept, as a whole recording.
    pub fn write_recent(&self, mut write: impl FnMut(&str)) {
        let (header, segments) = self.core.with_recorder(|recorder| {
            recorder.note_shared(&self.core.sandbox, &self.core.shared);
            recorder.ring.as_ref().map(Ring::contents).unwrap_or_default()
        });
        write(&header.unwrap_or_else(|| header_of(&self.core.program.borrow().bundle)));
        for line in segments.iter().flat_map(|segment| segment.lines()) {
            write(line);
        }
    }
}
