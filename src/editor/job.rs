//! Work on another thread, which the window never waits for.

use std::sync::mpsc::{self, Receiver};

use eframe::egui;

pub struct Job<T>(Option<Receiver<T>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(ctx: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (outbox, result) = mpsc::channel();
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            drop(outbox.send(work()));
            ctx.request_repaint();
        });
        Self(Some(result))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Returns the job's result the first time that it is asked for after the job has finished.
    pub fn take(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv();
        self.0.take_if(|_| !matches!(result, Err(mpsc::TryRecvError::Empty)));
        result.ok()
    }
}
