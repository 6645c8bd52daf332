//! Notices changes to the project's files, and reads the folder again in the background.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use eframe::egui;
use notify::{Event, RecursiveMode, Watcher};

use crate::project::{Project, real_path};
use crate::tree::FileKind;

/// Other editors save in several steps; this lets them finish.
const SETTLE: Duration = Duration::from_millis(80);
/// The time between looks while a folder cannot be watched, or never settles.
const POLL: Duration = Duration::from_secs(1);

enum Signal {
    Look,
    Quit,
}

type Rescan = (u64, Result<Project, String>);

pub struct FileWatcher {
    signals: Sender<Signal>,
    found: Receiver<Rescan>,
    /// Counts the editor's own writes. A reading that began before one of them had ended is out of date.
    writes: Arc<AtomicU64>,
}

impl FileWatcher {
    pub fn start(ctx: egui::Context, project: Project) -> Self {
        let (signals, inbox) = mpsc::channel();
        let (outbox, found) = mpsc::channel();
        let writes = Arc::new(AtomicU64::new(0));
        let changes = signals.clone();
        let counted = writes.clone();
        std::thread::spawn(move || {
            let tell = |found| {
                drop(outbox.send(found));
                ctx.request_repaint();
            };
            if let Err(error) = watch(project, changes, &inbox, &counted, tell) {
                tell((
                    u64::MAX,
                    Err(format!("changes made in other programs will not be noticed: {error}")),
                ));
            }
        });
        Self { signals, found, writes }
    }

    /// Call it after a write, since a reading that begins during one may see the old files.
    pub fn discard_older(&self) {
        self.writes.fetch_add(1, SeqCst);
    }

    pub fn take(&self) -> Option<Result<Project, String>> {
        let (began_after, found) = self.found.try_iter().last()?;
        if began_after < self.writes.load(SeqCst) {
            drop(self.signals.send(Signal::Look));
            return None;
        }
        Some(found)
    }
}

impl Drop for FileWatcher {
    fn drop(&mut self) {
        drop(self.signals.send(Signal::Quit));
    }
}

/// The folders that are there now, each with whether to watch all below it. The root is not watched
/// whole, since a game's folder may hold a million other files.
fn folders(project: &Project) -> BTreeMap<PathBuf, bool> {
    let root = real_path(&project.root);
    let own = FileKind::ALL.map(|kind| real_path(&root.join(kind.folder())));
    let files = project.files.keys().flat_map(|file| project.disk_path(file).canonicalize());
    let linked = files.filter(|real| own.iter().all(|folder| !real.starts_with(folder)));
    let above = linked.flat_map(|real| {
        let parents = real.ancestors().skip(1).take_while(|folder| folder.starts_with(&root));
        Vec::from_iter(parents.map(Path::to_owned))
    });
    let shallow = above.chain([root.clone(), root.join("assets")]).map(|folder| (folder, false));
    let all = shallow.chain(own.iter().map(|folder| (folder.clone(), true)));
    all.filter(|(folder, _)| folder.is_dir()).collect()
}

fn watch(
    mut project: Project,
    changes: Sender<Signal>,
    inbox: &Receiver<Signal>,
    writes: &AtomicU64,
    tell: impl Fn(Rescan),
) -> notify::Result<()> {
    let mut was_missing = false;
    loop {
        // A watch ends with its folder, even if another takes its name. So each look sets them anew.
        let changes = changes.clone();
        let watched = folders(&project);
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading the files is itself reported, as access.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                drop(changes.send(Signal::Look));
            }
        })?;
        let mut is_whole = !watched.is_empty();
        for (folder, is_deep) in &watched {
            let mode =
                if *is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            is_whole &= watcher.watch(folder, mode).is_ok();
        }
        let began_after = writes.load(SeqCst);
        let found = project.reread();
        project = found.clone().unwrap_or(project);
        if !(std::mem::replace(&mut was_missing, found.is_err()) && found.is_err()) {
            tell((began_after, found));
        }
        let mut patience =
            if is_whole && folders(&project) == watched { Duration::MAX } else { POLL };
        let mut latest = None;
        while latest.is_none_or(|latest| Instant::now() < latest) {
            match inbox.recv_timeout(patience) {
                Ok(Signal::Look) => patience = SETTLE,
                Err(RecvTimeoutError::Timeout) => break,
                Ok(Signal::Quit) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            latest.get_or_insert(Instant::now() + POLL);
        }
    }
}
