//! Renames a project's files on disk, and puts them away.

use std::path::{Path, PathBuf};

use super::names::folded;
use super::{File, Project, validate_name, write_text};
use crate::tree::FileId;

/// Holds deleted files, below the project's root.
pub const BIN: &str = ".pleach/deleted";

fn move_file(from: &Path, to: &Path) -> Result<(), String> {
    let moved = to
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::rename(from, to));
    moved.map_err(|error| {
        format!("{}: cannot be moved to {}: {error}", from.display(), to.display())
    })
}

impl Project {
    /// Refuses a name that is not valid, or that a file other than `own` has in any letter case.
    pub fn ensure_free(&self, file: &FileId, own: Option<&FileId>) -> Result<(), String> {
        validate_name(&file.name)?;
        let is_same =
            |other: &FileId| other.kind == file.kind && folded(&other.name) == folded(&file.name);
        let on_disk = !own.is_some_and(is_same) && self.disk_path(file).exists();
        if on_disk || self.files.keys().any(|other| is_same(other) && Some(other) != own) {
            return Err(format!("there is already a {} of that name", file.kind.word()));
        }
        Ok(())
    }

    /// Moves a file, and rewrites every file that names it. Returns how many those are.
    /// If any step fails, the others are taken back.
    pub fn rename(&mut self, from: &FileId, name: &str) -> Result<usize, String> {
        let to = FileId::new(from.kind, name);
        self.ensure_free(&to, Some(from))?;
        let own = self.files.iter().filter(|(_, file)| file.path.is_some());
        if let Some((id, _)) = own.clone().find(|(id, file)| {
            *id != from && file.content.is_err() && file.text.contains(&from.name)
        }) {
            return Err(format!(
                "{} may use it, but cannot be read; mend that file first",
                self.shown_path(id)
            ));
        }
        let changes = own.filter_map(|(id, file)| {
            Some((id, self.retarget(file.content.as_ref().ok()?, from, Some(name))?))
        });

        let (mut next, mut written) = (self.clone(), Vec::new());
        let saved = changes
            .into_iter()
            .try_for_each(|(id, content)| next.save(id, content).map(|()| written.push(id)));
        if let Err(cause) = saved.and_then(|()| next.move_entry(from, &to)) {
            let failures = written
                .iter()
                .filter_map(|id| write_text(&self.disk_path(id), &self.files[*id].text).err());
            return Err([cause].into_iter().chain(failures).collect::<Vec<_>>().join("\n"));
        }
        let count = written.len();
        *self = next;
        Ok(count)
    }

    /// The file keeps its ending.
    fn move_entry(&mut self, from: &FileId, to: &FileId) -> Result<(), String> {
        let (old, folder) = (self.disk_path(from), from.kind.folder());
        let Some(file @ File { path: Some(_), .. }) = self.files.remove(from) else {
            return Err(format!("\"{}\" is not a file of the project", from.name));
        };
        if old.is_symlink() && old.parent() != self.disk_path(to).parent() {
            return Err(format!(
                "{} is a link, which would break in another folder",
                old.display()
            ));
        }
        let ending =
            file.path.as_deref().and_then(|path| path.get(folder.len() + 1 + from.name.len()..));
        let path = format!("{folder}/{}{}", to.name, ending.unwrap_or_default());
        let content = file.content.map_err(|problem| crate::tree::Problem {
            file: to.clone(),
            path: path.clone(),
            ..problem
        });
        self.files.insert(to.clone(), File { path: Some(path), content, ..file });
        move_file(&old, &self.disk_path(to))
    }

    /// Moves a file into the project's bin, which git ignores. Returns where it was, and is.
    pub fn put_away(&mut self, file: &FileId) -> Result<(PathBuf, PathBuf), String> {
        let (was, shown) = (self.disk_path(file), self.shown_path(file));
        write_text(&self.root.join(".pleach").join(".gitignore"), "*\n")?;
        let mut spots =
            (1..).map(|number| self.root.join(BIN).join(number.to_string()).join(&shown));
        let spot = spots.find(|spot| !spot.exists()).unwrap_or_default();
        move_file(&was, &spot)?;
        *self = self.reread()?;
        Ok((was, spot))
    }

    pub fn bring_back(&mut self, (was, spot): &(PathBuf, PathBuf)) -> Result<(), String> {
        if was.exists() {
            return Err(format!("{} is there again; rename it first", was.display()));
        }
        move_file(spot, was)?;
        *self = self.reread()?;
        Ok(())
    }
}
