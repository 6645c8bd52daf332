//! Notices a script that is stuck where no budget reaches: inside one of Lua's own C functions.
//! Such a call cannot be interrupted, so its thread is left behind and the caller goes on.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// Looks are counted, not timed, so that a computer waking from sleep raises no alarm.
const LOOKS: u32 = 30;
/// Room for the deepest tree with Lua's deepest nesting below it, in an unoptimised build.
const STACK_BYTES: usize = 32 << 20;

thread_local! {
    static WATCHED: RefCell<Option<Arc<Pulse>>> = const { RefCell::new(None) };
}

/// Where a thread's sandboxes say which call they are in.
#[derive(Default)]
pub struct Pulse {
    /// The call's number and its source's, or 0 between calls.
    mark: AtomicU64,
    abandoned: AtomicBool,
    sources: Mutex<HashMap<String, u32>>,
}

impl Pulse {
    /// This thread's pulse if it is watched, else one that nobody takes.
    pub fn of_this_thread() -> Arc<Self> {
        WATCHED.with_borrow(Clone::clone).unwrap_or_default()
    }

    /// A number, from 1, for the script or expression that messages call `name`.
    pub fn enrol(&self, name: String) -> u32 {
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        let next = sources.len() as u32 + 1;
        *sources.entry(name).or_insert(next)
    }

    pub fn name(&self, source: u32) -> String {
        let sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        let found = sources.iter().find(|(_, number)| **number == source);
        found.map_or("the game".to_owned(), |(name, _)| name.clone())
    }

    #[inline]
    pub fn mark(&self, call: u32, source: u32) {
        self.mark.store(u64::from(call) << 32 | u64::from(source), Relaxed);
    }

    /// Afterwards the thread is in the call that it was in before, or in none.
    pub fn look_away<T>(&self, work: impl FnOnce() -> T) -> T {
        let mark = self.mark.swap(0, Relaxed);
        let result = work();
        self.mark.store(mark, Relaxed);
        result
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Relaxed)
    }
}

/// Whether the watchdog has given this thread up. A long job should then return.
pub fn is_abandoned() -> bool {
    WATCHED.with_borrow(|pulse| pulse.as_ref().is_some_and(|pulse| pulse.is_abandoned()))
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LostJob {
    #[error(
        "{0} was stuck in one call for over 3 seconds, so the run was ended; \
         look for a slow string pattern, or a loop over a very long string"
    )]
    Stuck(String),
    #[error("Pleach itself failed while running scripts: {0}")]
    Crashed(String),
}

/// Runs `job` on a thread of its own, and waits for it unless a script gets stuck.
pub fn supervise<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, LostJob> {
    let pulse = Arc::new(Pulse::default());
    let (done, result) = mpsc::channel();
    let watched = pulse.clone();
    let thread = std::thread::Builder::new().name("scripts".to_owned()).stack_size(STACK_BYTES);
    let thread = thread.spawn(move || {
        WATCHED.set(Some(watched));
        drop(done.send(job()));
    });
    let thread = thread.map_err(|error| LostJob::Crashed(error.to_string()))?;

    let mut seen = 0;
    let mut looks = 0;
    loop {
        match result.recv_timeout(LOOK_EVERY) {
            Ok(value) => return Ok(value),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                let panic = thread.join().err();
                let words = panic.as_ref().and_then(|panic| {
                    panic
                        .downcast_ref::<String>()
                        .map(String::as_str)
                        .or(panic.downcast_ref::<&str>().copied())
                });
                return Err(LostJob::Crashed(words.unwrap_or("no cause was given").to_owned()));
            }
        }
        let mark = pulse.mark.load(Relaxed);
        looks = if mark != 0 && mark == seen { looks + 1 } else { 0 };
        seen = mark;
        if looks == LOOKS {
            pulse.abandoned.store(true, Relaxed);
            return Err(LostJob::Stuck(pulse.name(mark as u32)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::sandbox::meter::Meter;

    #[test]
    fn work_that_is_suspended_between_calls_leaves_the_thread_in_no_call() {
        let meter = Meter::new();
        meter.begin(1);
        let in_call = meter.pulse.mark.load(Relaxed);
        meter.suspend(|| assert_eq!(meter.pulse.mark.load(Relaxed), 0));
        assert_eq!(meter.pulse.mark.load(Relaxed), in_call);
        meter.end();
        meter.suspend(|| ());
        assert_eq!(meter.pulse.mark.load(Relaxed), 0);
    }
}
