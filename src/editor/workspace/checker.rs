//! Checks the project in the background, always taking the newest version that waits.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use eframe::egui;

use crate::project::{Checked, Project, Stuck};

pub struct Checker {
    requests: Sender<(u64, Project)>,
    results: Receiver<(u64, Arc<Checked>)>,
    asked: u64,
    answered: u64,
}

impl Checker {
    pub fn start(ctx: egui::Context) -> Self {
        let (requests, inbox) = mpsc::channel();
        let (outbox, results) = mpsc::channel();
        std::thread::spawn(move || {
            let mut stuck = Stuck::default();
            let mut last = Arc::<Checked>::default();
            while let Ok(first) = inbox.recv() {
                let (number, project) = inbox.try_iter().last().unwrap_or(first);
                let mut checked = stuck.check_around(project);
                // A half-typed script keeps its fields in the inspector.
                if checked.scripts.values().any(|info| info.broken.is_some()) {
                    let scripts = Arc::make_mut(&mut checked.scripts).iter_mut();
                    for (name, info) in scripts.filter(|(_, info)| info.broken.is_some()) {
                        info.meta = last.meta(name).cloned().unwrap_or_default();
                    }
                }
                last = Arc::new(checked);
                drop(outbox.send((number, last.clone())));
                ctx.request_repaint();
            }
        });
        Self { requests, results, asked: 0, answered: 0 }
    }

    pub fn check(&mut self, project: Project) {
        self.asked += 1;
        drop(self.requests.send((self.asked, project)));
    }

    pub fn take(&mut self) -> Option<Arc<Checked>> {
        let (number, checked) = self.results.try_iter().last()?;
        self.answered = number;
        Some(checked)
    }

    pub fn is_settled(&self) -> bool {
        self.answered == self.asked
    }
}
