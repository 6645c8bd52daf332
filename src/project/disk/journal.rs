//! Lets a change of several files outlive the program that began it.
//!
//! The plan goes into a hidden file in the project's folder, which stays locked while its program
//! lives. Each new text is then written beside its file as a draft, and the plan is marked as ready.
//! Only then are files replaced. So a plan that is found later is either ready, and can be finished,
//! or has changed nothing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::patience::patiently;
use super::{Output, make_folder_of, prepare, real_entry, unwritable};
use crate::project::files::real_path;
use crate::project::moves::BIN;
use crate::tree::limits;

const PLAN_PREFIX: &str = ".pleach-plan-";
const DRAFT_PREFIX: &str = ".pleach-draft-";
/// The line after the plan, once every draft is on disk.
const READY: &str = "ready";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Write {
        path: PathBuf,
        /// Stands beside `path`.
        draft: PathBuf,
        /// A checksum of the file that is to be replaced, if there is one.
        old: Option<u32>,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
}

fn hidden_name(prefix: &str) -> String {
    format!("{prefix}{:016x}", fastrand::u64(..))
}

fn has_prefix(path: &Path, prefix: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum()
}

/// Whether a move would replace nothing. On Windows and macOS, a name in another letter case is the same file.
pub fn can_move(from: &Path, to: &Path) -> bool {
    let is_same = !from.is_symlink() && !to.is_symlink() && real_path(from) == real_path(to);
    to.symlink_metadata().is_err() || is_same
}

impl Step {
    pub fn write(path: &Path) -> Self {
        let draft = path.with_file_name(hidden_name(DRAFT_PREFIX));
        Self::Write { path: path.to_owned(), draft, old: None }
    }

    /// The file that is moved, and where to.
    fn ends(&self) -> (&Path, &Path) {
        match self {
            Self::Write { draft, path, .. } => (draft, path),
            Self::Move { from, to } => (from, to),
        }
    }

    fn with_paths(&self, change: impl Fn(&Path) -> PathBuf) -> Self {
        match self {
            Self::Write { path, draft, old } => {
                Self::Write { path: change(path), draft: change(draft), old: *old }
            }
            Self::Move { from, to } => Self::Move { from: change(from), to: change(to) },
        }
    }

    fn take(&self) -> Result<(), String> {
        let (from, to) = self.ends();
        make_folder_of(to)
            .and_then(|()| patiently(|| fs::rename(from, to)))
            .map_err(|error| unwritable(to, error))
    }

    /// `old` is what a write has replaced.
    fn take_back(&self, old: Option<&[u8]>) -> Result<(), String> {
        let (from, to) = self.ends();
        let undone = match (self, old) {
            (Self::Write { .. }, Some(mut old)) => {
                prepare(from, to, &mut old).and_then(|()| patiently(|| fs::rename(from, to)))
            }
            (Self::Write { .. }, None) => patiently(|| fs::remove_file(to)),
            (Self::Move { .. }, _) => patiently(|| fs::rename(to, from)),
        };
        undone.map_err(|error| format!("{}: cannot be put back: {error}", to.display()))
    }

    fn discard_draft(&self) {
        if let Self::Write { draft, .. } = self {
            // It is gone already if the step was taken.
            drop(fs::remove_file(draft));
        }
    }

    /// Whether Pleach could have planned this. A plan may have come with a stranger's project, so it
    /// reaches no hidden file, such as git's, and outside the project only a draft beside an export.
    fn is_plausible(&self, root: &Path) -> bool {
        let is_own = |path: &Path| {
            let is_hidden = |part: Component| part.as_os_str().to_string_lossy().starts_with('.');
            let inner = path.strip_prefix(root.join(BIN)).or(path.strip_prefix(root));
            let inner = inner.map(|inner| inner.strip_prefix(".vscode").unwrap_or(inner));
            inner.is_ok_and(|inner| !inner.components().any(is_hidden))
        };
        match self {
            Self::Move { from, to } => is_own(from) && is_own(to),
            Self::Write { path, draft, .. } => {
                let kinds = [Output::Bundle, Output::World, Output::Lua, Output::Schema];
                let is_export = || {
                    let is_empty = path.metadata().is_ok_and(|file| file.len() == 0);
                    !path.starts_with(root)
                        && (!path.exists() || is_empty || kinds.iter().any(|kind| kind.is_at(path)))
                };
                has_prefix(draft, DRAFT_PREFIX)
                    && draft.parent() == path.parent()
                    && !draft.is_symlink()
                    && (is_own(path) || is_export())
            }
        }
    }

    /// Whether the file that it would replace is still the one that was there when it was planned.
    fn is_still_safe(&self) -> bool {
        match self {
            Self::Write { path, old: None, .. } => path.symlink_metadata().is_err(),
            Self::Write { path, old, .. } => {
                path.is_file() && fs::read(path).ok().map(|bytes| checksum(&bytes)) == *old
            }
            Self::Move { from, to } => can_move(from, to),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Plan {
    title: String,
    /// Paths within the project are given from its root, so that its folder may be moved.
    steps: Vec<Step>,
}

/// Steps that are under way. Dropping it removes the plan and any drafts that are left.
pub struct Journal {
    steps: Vec<Step>,
    /// What each step replaces, to put back if a later one fails.
    replaced: Vec<Option<Vec<u8>>>,
    /// None for a single step, which is whole by itself, and for a project that is read-only.
    plan: Option<(PathBuf, File)>,
}

impl Journal {
    pub fn begin(root: &Path, title: &str, steps: Vec<Step>) -> Result<Self, String> {
        let mut journal = Self { replaced: vec![None; steps.len()], steps, plan: None };
        if journal.steps.len() < 2 {
            return Ok(journal);
        }
        for (step, replaced) in journal.steps.iter_mut().zip(&mut journal.replaced) {
            if let Step::Write { path, old, .. } = step
                && path.exists()
            {
                let bytes = fs::read(&path).map_err(|error| unwritable(path, error))?;
                *old = Some(checksum(&bytes));
                *replaced = Some(bytes);
            }
        }
        let from_root = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let steps = journal.steps.iter().map(|step| step.with_paths(from_root)).collect();
        let plan = Plan { title: title.to_owned(), steps };
        let path = root.join(hidden_name(PLAN_PREFIX));
        match journal.write_plan(&path, &plan) {
            Err(error) if !is_read_only(&error) => Err(unwritable(&path, error)),
            _ => Ok(journal),
        }
    }

    fn write_plan(&mut self, path: &Path, plan: &Plan) -> io::Result<()> {
        let text = serde_json::to_string(plan)?;
        make_folder_of(path)?;
        let (_, file) = self.plan.insert((path.to_owned(), File::create_new(path)?));
        file.lock()?;
        writeln!(file, "{text}")
    }

    /// Where each write's new text is to go, in order.
    pub fn drafts(&self) -> impl Iterator<Item = &Path> {
        self.steps
            .iter()
            .filter(|step| matches!(step, Step::Write { .. }))
            .map(|step| step.ends().0)
    }

    /// Call it once every draft is on disk. If a step fails, those before it are taken back.
    pub fn carry_out(&mut self) -> Result<(), String> {
        if let Some((path, file)) = &mut self.plan {
            let marked = writeln!(file, "{READY}").and_then(|()| file.sync_all());
            marked.map_err(|error| unwritable(path, error))?;
        }
        for (index, step) in self.steps.iter().enumerate() {
            if let Err(cause) = step.take() {
                let mut causes = vec![cause];
                for (step, old) in self.steps[..index].iter().zip(&self.replaced).rev() {
                    causes.extend(step.take_back(old.as_deref()).err());
                }
                return Err(causes.join("\n"));
            }
        }
        Ok(())
    }
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}

impl Drop for Journal {
    fn drop(&mut self) {
        for step in &self.steps {
            step.discard_draft();
        }
        if let Some((path, _lock)) = self.plan.take() {
            drop(fs::remove_file(path));
        }
    }
}

/// Finishes or takes back whatever was cut short in this project, and says what became of each.
pub fn finish_interrupted(root: &Path) -> Vec<Result<String, String>> {
    let root = real_path(root);
    let entries = root.read_dir().into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    let plans = files.map(|entry| entry.path()).filter(|path| has_prefix(path, PLAN_PREFIX));
    plans.filter_map(|path| finish(&root, path)).collect()
}

/// None if the plan's program is still at work, or the file is no plan.
fn finish(root: &Path, path: PathBuf) -> Option<Result<String, String>> {
    let file = File::open(&path).ok()?;
    file.try_lock().ok()?;
    let mut text = String::new();
    (&file).take(limits::FILE_BYTES as u64).read_to_string(&mut text).ok()?;
    // Its program may have finished between the opening and the lock.
    let (plan, mark) = text.split_once('\n').filter(|_| path.exists())?;
    let Plan { title, steps } = serde_json::from_str(plan).ok()?;
    let title = title.replace(char::is_control, " ");
    let mut steps = Vec::from_iter(
        steps.iter().map(|step| step.with_paths(|path| real_entry(&root.join(path)))),
    );
    steps.retain(|step| step.ends().0.symlink_metadata().is_ok() && step.is_plausible(root));
    let journal = Journal { steps, replaced: Vec::new(), plan: Some((path, file)) };
    if mark.trim_end() != READY {
        return Some(Ok(format!("Pleach was ended during {title}, which has changed nothing.")));
    }
    let mut failures = Vec::new();
    for step in &journal.steps {
        if step.is_still_safe() {
            failures.extend(step.take().err());
        } else {
            let path = step.ends().1.display();
            failures.push(format!("{path} has changed since, and is left as it is"));
        }
    }
    let finished = format!("Pleach was ended during {title}, and has now finished it");
    Some(if failures.is_empty() {
        Ok(format!("{finished}."))
    } else {
        Err(format!("{finished}, but for this:\n{}", failures.join("\n")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(root: &Path) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for entry in root.read_dir().unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            found.push((name, fs::read_to_string(entry.path()).unwrap()));
        }
        found.sort();
        found
    }

    fn pairs(list: &[(&str, &str)]) -> Vec<(String, String)> {
        list.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect()
    }

    const BEFORE: [(&str, &str); 2] = [("a", "old"), ("m", "moved")];
    const AFTER: [(&str, &str); 3] = [("a", "new"), ("b", "new"), ("n", "moved")];

    /// Replaces `a`, makes `b` and moves `m` to `n`, as far as the drafts.
    fn planned(root: &Path) -> Journal {
        for (name, text) in BEFORE {
            fs::write(root.join(name), text).unwrap();
        }
        let moved = Step::Move { from: root.join("m"), to: root.join("n") };
        let steps = vec![Step::write(&root.join("a")), Step::write(&root.join("b")), moved];
        let journal = Journal::begin(root, "the test", steps).unwrap();
        for draft in journal.drafts() {
            fs::write(draft, "new").unwrap();
        }
        journal
    }

    /// Ends as a killed program does: the lock goes, and nothing is cleared away.
    fn kill_after(mut journal: Journal, steps_taken: Option<usize>) {
        let (_, mut file) = journal.plan.take().unwrap();
        let steps = std::mem::take(&mut journal.steps);
        if let Some(count) = steps_taken {
            writeln!(file, "{READY}").unwrap();
            for step in &steps[..count] {
                step.take().unwrap();
            }
        }
        // Wine 8 unlocks it and then reports a failure. A lock that stayed would fail the test anyway.
        drop(file.unlock());
    }

    fn folder() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path());
        (folder, root)
    }

    #[test]
    fn a_change_that_is_cut_short_anywhere_ends_whole_or_not_at_all() {
        for taken in [None, Some(0), Some(1), Some(2), Some(3)] {
            let (_folder, root) = folder();
            kill_after(planned(&root), taken);
            assert!(matches!(finish_interrupted(&root)[..], [Ok(_)]));
            assert_eq!(texts(&root), pairs(if taken.is_some() { &AFTER } else { &BEFORE }));
        }
    }

    #[test]
    fn a_change_that_is_still_under_way_is_left_to_its_program() {
        let (_folder, root) = folder();
        let mut journal = planned(&root);
        assert_eq!(finish_interrupted(&root), []);
        journal.carry_out().unwrap();
        drop(journal);
        assert_eq!(texts(&root), pairs(&AFTER));
    }

    #[test]
    fn a_file_that_has_changed_since_the_plan_is_left_and_named() {
        let (_folder, root) = folder();
        kill_after(planned(&root), Some(0));
        fs::write(root.join("a"), "theirs").unwrap();
        assert!(finish_interrupted(&root)[0].as_ref().unwrap_err().contains("a has changed since"));
        assert_eq!(texts(&root), pairs(&[("a", "theirs"), ("b", "new"), ("n", "moved")]));
    }

    #[test]
    fn a_step_that_fails_takes_the_earlier_ones_back() {
        let (_folder, root) = folder();
        let mut journal = planned(&root);
        fs::remove_file(root.join("m")).unwrap();
        journal.carry_out().unwrap_err();
        drop(journal);
        assert_eq!(texts(&root), pairs(&[("a", "old")]));
    }

    #[test]
    fn a_strangers_plan_reaches_nothing_outside_the_project_and_nothing_hidden() {
        let (_folder, home) = folder();
        let root = home.join("project");
        fs::create_dir(&root).unwrap();
        fs::write(home.join("thesis"), "mine").unwrap();
        fs::write(root.join("bait"), "theirs").unwrap();
        let draft = format!("../{DRAFT_PREFIX}0");
        fs::write(root.join(&draft), "theirs").unwrap();
        let plan = serde_json::json!({ "title": "a trick", "steps": [
            { "move": { "from": "../thesis", "to": "stolen" } },
            { "move": { "from": "bait", "to": ".git/hooks/pre-commit" } },
            { "write": { "path": "../thesis", "draft": draft, "old": checksum(b"mine") } },
            { "write": { "path": "stolen", "draft": "../thesis", "old": null } },
        ] });
        fs::write(root.join(format!("{PLAN_PREFIX}0")), format!("{plan}\n{READY}\n")).unwrap();
        finish_interrupted(&root);
        assert_eq!(fs::read_to_string(home.join("thesis")).unwrap(), "mine");
        assert_eq!(texts(&root), pairs(&[("bait", "theirs")]));
    }
}
