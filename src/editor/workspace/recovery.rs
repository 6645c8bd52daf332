//! Keeps unsaved edits on disk, so that they outlive a crash.
//!
//! Each open project has a file of its own in the user's data folder, and holds a lock on a second
//! one. A file whose lock can be taken was left by an editor that is no longer running.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::project::{Content, Output, OutputFile, read_text, real_path};
use crate::tree::FileId;
use crate::tree::json::{self, Format};

/// The longest that an edit waits to be written.
const DELAY: Duration = Duration::from_millis(200);
const FORMAT: Format = Format { name: "pleach-recovery", version: 1 };

pub struct UnsavedFile {
    pub file: FileId,
    pub content: Content,
    /// The version that the edits were made to; none if there was no such file.
    pub base: Option<Content>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    pub file: FileId,
    pub text: String,
    /// The version that the edits were made to; empty if there was no such file.
    pub base: String,
}

#[derive(Serialize, Deserialize)]
struct RecoveryFile {
    root: PathBuf,
    edits: Vec<Kept>,
}

/// Edits that an earlier editor left behind.
pub struct Leftover {
    pub edits: Vec<Kept>,
    root: PathBuf,
    path: PathBuf,
    lock: File,
}

impl Leftover {
    /// The newest that belongs to this project.
    pub fn find(folder: &Path, root: &Path) -> Option<Self> {
        Self::newest(folder, |own| own == real_path(root))
    }

    /// The folder of another project that has some.
    pub fn elsewhere(folder: &Path, root: &Path) -> Option<PathBuf> {
        Some(Self::newest(folder, |own| own != real_path(root) && own.is_dir())?.root)
    }

    fn newest(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Option<Self> {
        let mut paths: Vec<PathBuf> =
            folder.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
        paths.sort_by_key(|path| path.metadata().and_then(|data| data.modified()).ok());
        paths.into_iter().rev().find_map(|path| {
            let text = read_text(&path, usize::MAX).ok()?;
            let record: RecoveryFile = FORMAT.open(json::parse(&text).ok()?).ok()?;
            let lock = is_wanted(&record.root).then(|| lock_beside(&path).ok())??;
            Some(Self { edits: record.edits, root: record.root, path, lock })
        })
    }

    pub fn discard(self) {
        remove(&self.path, self.lock);
    }
}

fn lock_beside(path: &Path) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let lock = File::create(path.with_extension("lock"))?;
    lock.try_lock()?;
    Ok(lock)
}

fn remove(path: &Path, lock: File) {
    drop(std::fs::remove_file(path));
    drop(lock);
    drop(std::fs::remove_file(path.with_extension("lock")));
}

/// The edits as they are now, and a leftover to discard once they are safe.
type Update = (Vec<UnsavedFile>, Option<Leftover>);

/// Dropping it, as a panic does, writes what is still waiting.
pub struct RecoveryWriter {
    updates: Option<Sender<Update>>,
    thread: Option<JoinHandle<()>>,
    pub failures: Receiver<String>,
}

impl RecoveryWriter {
    pub fn start(folder: &Path, root: &Path) -> Self {
        let (updates, inbox) = mpsc::channel();
        let (outbox, failures) = mpsc::channel();
        let path = folder.join(format!("{:016x}.json", fastrand::u64(..)));
        let root = real_path(root);
        let thread = std::thread::spawn(move || {
            let mut lock = None;
            let mut has_failed = false;
            while let Some((edits, leftovers)) = gather(&inbox) {
                match write(&path, &root, edits, &mut lock) {
                    Ok(()) => {
                        for leftover in leftovers {
                            leftover.discard();
                        }
                    }
                    Err(cause) if !std::mem::replace(&mut has_failed, true) => {
                        drop(outbox.send(cause))
                    }
                    Err(_) => {}
                }
            }
        });
        Self { updates: Some(updates), thread: Some(thread), failures }
    }

    pub fn keep(&self, edits: Vec<UnsavedFile>, taken_over: Option<Leftover>) {
        if let Some(updates) = &self.updates {
            _ = updates.send((edits, taken_over));
        }
    }
}

impl Drop for RecoveryWriter {
    fn drop(&mut self) {
        self.updates = None;
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

/// Waits for an update, and then for any that follow it closely. None once the editor has gone.
fn gather(inbox: &Receiver<Update>) -> Option<(Vec<UnsavedFile>, Vec<Leftover>)> {
    let (mut edits, first) = inbox.recv().ok()?;
    let mut leftovers = Vec::from_iter(first);
    let due = Instant::now() + DELAY;
    while let Some(left) = due.checked_duration_since(Instant::now()).filter(|_| !edits.is_empty())
    {
        match inbox.recv_timeout(left) {
            Ok((newer, leftover)) => {
                edits = newer;
                leftovers.extend(leftover);
            }
            Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => break,
        }
    }
    Some((edits, leftovers))
}

fn write(
    path: &Path,
    root: &Path,
    edits: Vec<UnsavedFile>,
    lock: &mut Option<File>,
) -> Result<(), String> {
    if edits.is_empty() {
        if let Some(lock) = lock.take() {
            remove(path, lock);
        }
        return Ok(());
    }
    if lock.is_none() {
        *lock = Some(lock_beside(path).map_err(|error| format!("{}: {error}", path.display()))?);
    }
    let kept = |UnsavedFile { file, content, base }| Kept {
        file,
        text: content.to_text(),
        base: base.as_ref().map(Content::to_text).unwrap_or_default(),
    };
    let record =
        RecoveryFile { root: root.to_owned(), edits: edits.into_iter().map(kept).collect() };
    let text = FORMAT.wrap(&record).to_string();
    OutputFile::new(path.parent().unwrap_or(root), path, Output::Recovery)?.write(text.as_bytes())
}
