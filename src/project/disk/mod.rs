//! All writing to disk. A [`Batch`] refuses to replace what is not Pleach's own and to write through
//! a link that leads out, and makes all its changes or none.

mod journal;
mod outputs;
mod patience;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use journal::finish_interrupted;
pub use outputs::Output;

use super::files::{read_text, real_path};
use journal::{Journal, Step};

/// What a write may find at its path, and replace.
#[derive(Clone, Copy)]
pub enum Replaces<'a> {
    Nothing,
    /// A file with one of these texts, as [`read_text`] gives them.
    Texts(&'a [&'a str]),
    /// An earlier output of the same kind, or an empty file.
    Output(Output),
}

struct Write<'a> {
    /// As the user knows it.
    path: PathBuf,
    real: PathBuf,
    bytes: Box<dyn Read + 'a>,
}

/// Changes to files. Each is checked as it is added, and nothing is touched before [`commit`](Self::commit).
pub struct Batch<'a> {
    /// The real path of the project's folder.
    root: PathBuf,
    /// The real path of the folder that the user has named for outputs.
    folder: Option<PathBuf>,
    writes: Vec<Write<'a>>,
    /// Real paths, from and to. They are made after the writes.
    moves: Vec<(PathBuf, PathBuf)>,
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("{}: cannot be written: {cause}", path.display())
}

/// The real path of a directory entry itself, also if that is a link.
fn real_entry(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(&Path::new(".").join(parent)).join(name),
        _ => real_path(path),
    }
}

impl<'a> Batch<'a> {
    pub fn new(root: &Path) -> Self {
        Self { root: real_path(root), folder: None, writes: Vec::new(), moves: Vec::new() }
    }

    /// For outputs that go into a folder of the user's choice, which may lie outside the project.
    pub fn into_folder(root: &Path, folder: &Path) -> Self {
        Self { folder: Some(real_path(&Path::new(".").join(folder))), ..Self::new(root) }
    }

    /// For one output, at a path of the user's choice.
    pub fn beside(root: &Path, path: &Path) -> Self {
        Self::into_folder(root, path.parent().unwrap_or(path))
    }

    /// Refuses a path with a link in it that leads out of the project, or out of the outputs' folder.
    fn ensure_no_link_out(&self, path: &Path) -> Result<(), String> {
        for link in path.ancestors().filter(|part| part.is_symlink()) {
            let place = real_entry(link);
            let target = real_path(link);
            let bound = std::iter::once(&self.root)
                .chain(&self.folder)
                .find(|bound| place.starts_with(bound));
            if let Some(bound) = bound.filter(|bound| !target.starts_with(bound)) {
                let what = if *bound == self.root { "the project" } else { "its folder" };
                let cause = format!(
                    "{} is a link that leads out of {what}, to {}",
                    link.display(),
                    target.display()
                );
                return Err(unwritable(path, cause));
            }
        }
        Ok(())
    }

    /// Refuses what [`write`](Self::write) would, and otherwise gives the file's real path.
    pub fn check(&self, path: &Path, replaces: Replaces<'_>) -> Result<PathBuf, String> {
        self.ensure_no_link_out(path)?;
        let real = real_path(path);
        let old = real.metadata().ok();
        match &old {
            Some(old) if old.is_dir() => return Err(unwritable(path, "it is a folder")),
            Some(old) if !old.is_file() => return Err(unwritable(path, "it is not a plain file")),
            Some(old) if old.permissions().readonly() => {
                return Err(unwritable(path, "the file is read-only"));
            }
            _ => {}
        }
        let holds_one_of = |texts: &[&str]| {
            read_text(&real, crate::tree::limits::FILE_BYTES)
                .is_ok_and(|found| texts.contains(&found.as_str()))
        };
        let objection = match replaces {
            Replaces::Output(output) => output.objection(&self.root, &real),
            _ if old.is_none() => None,
            Replaces::Nothing => Some("is there already, and is left as it is".to_owned()),
            Replaces::Texts(texts) if holds_one_of(texts) => None,
            Replaces::Texts(_) => {
                Some("was changed elsewhere just now, and is left as it is".to_owned())
            }
        };
        match objection {
            Some(words) => Err(format!("{} {words}", path.display())),
            None => Ok(real),
        }
    }

    /// A link is followed, and stays. Folders are made if need be.
    pub fn write(
        &mut self,
        path: &Path,
        text: impl Into<Vec<u8>>,
        replaces: Replaces<'_>,
    ) -> Result<(), String> {
        self.copy(path, io::Cursor::new(text.into()), replaces)
    }

    /// As [`write`](Self::write), for what is too large to hold in memory.
    pub fn copy(
        &mut self,
        path: &Path,
        bytes: impl Read + 'a,
        replaces: Replaces<'_>,
    ) -> Result<(), String> {
        let real = self.check(path, replaces)?;
        self.writes.push(Write { path: path.to_owned(), real, bytes: Box::new(bytes) });
        Ok(())
    }

    /// Moves a file within the project. If it is a link, the link is moved.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<(), String> {
        for path in [from, to] {
            self.ensure_no_link_out(path.parent().unwrap_or(path))?;
        }
        if !journal::can_move(from, to) {
            return Err(format!("{} is there already, and is left as it is", to.display()));
        }
        self.moves.push((real_entry(from), real_entry(to)));
        Ok(())
    }

    /// Makes every change, or none. If the program is ended in the middle, [`finish_interrupted`]
    /// does the rest, and calls the work by its `title`, such as "the export".
    pub fn commit(self, title: &str) -> Result<(), String> {
        let mut steps = Vec::from_iter(self.writes.iter().map(|write| Step::write(&write.real)));
        steps.extend(self.moves.into_iter().map(|(from, to)| Step::Move { from, to }));
        let mut journal = Journal::begin(&self.root, title, steps)?;
        for (mut write, draft) in self.writes.into_iter().zip(journal.drafts()) {
            prepare(draft, &write.real, &mut write.bytes)
                .map_err(|error| unwritable(&write.path, error))?;
        }
        journal.carry_out()
    }
}

/// Writes the hidden file that is to take the place of `real`, and closes it.
fn prepare(draft: &Path, real: &Path, bytes: &mut dyn Read) -> io::Result<()> {
    make_folder_of(draft)?;
    let mut file = File::create_new(draft)?;
    io::copy(bytes, &mut file)?;
    if let Ok(old) = real.metadata() {
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()
}

fn make_folder_of(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)
}

/// A file that is written where the user says. Making one refuses, before any work is done, a path
/// that could not be written.
pub struct OutputFile {
    root: PathBuf,
    path: PathBuf,
    kind: Output,
}

impl OutputFile {
    pub fn new(root: &Path, path: &Path, kind: Output) -> Result<Self, String> {
        let file = Self { root: root.to_owned(), path: path.to_owned(), kind };
        if !file.is_device() {
            Batch::beside(root, path).check(path, Replaces::Output(kind))?;
        }
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the user has named a pipe or a device. A project's link cannot name one for him.
    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
            && Batch::new(&self.root).ensure_no_link_out(&self.path).is_ok()
    }

    /// Writes it whole, or not at all.
    pub fn write(&self, mut bytes: impl Read) -> Result<(), String> {
        if self.is_device() {
            let copied = io::copy(&mut bytes, &mut self.stream()?);
            return copied.map(drop).map_err(|error| self.unwritable(error));
        }
        let mut batch = Batch::beside(&self.root, &self.path);
        batch.copy(&self.path, bytes, Replaces::Output(self.kind))?;
        batch.commit("the output")
    }

    /// Empties it, to be written bit by bit while others read it.
    pub fn stream(&self) -> Result<File, String> {
        if !self.is_device() {
            self.write(io::empty())?;
        }
        File::options().write(true).open(&self.path).map_err(|error| self.unwritable(error))
    }

    pub fn unwritable(&self, cause: io::Error) -> String {
        unwritable(&self.path, cause)
    }
}
