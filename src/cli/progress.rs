//! A line on a terminal that says how far a long command has got.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::explore::sweep::Progress;

/// Shows "3 of {total}" while `work` runs, and takes it away again. A pipe or a file gets nothing.
pub fn showing<T>(total: String, work: impl FnOnce(&Arc<Progress>) -> T) -> T {
    let progress = Arc::<Progress>::default();
    let (working, ended) = channel::<()>();
    let done = &progress.done;
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut line = String::new();
            while stderr().is_terminal()
                && ended.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout)
            {
                line = format!("\r{} of {total}", done.load(Relaxed));
                let _ = write!(stderr(), "{line}");
            }
            if !line.is_empty() {
                let _ = write!(stderr(), "\r{}\r", " ".repeat(line.chars().count()));
            }
        });
        let _working = working;
        work(&progress)
    })
}
