//! Renames a project's files on disk, and puts them away.

use std::path::{Path, PathBuf};

use super::names::folded;
use super::{Batch, Content, File, Project, Replaces, validate_name};
use crate::tree::FileId;

/// Holds deleted files, below the project's root.
pub const BIN: &str = ".pleach/deleted";

/// Where a deleted file was, and where it is in the bin.
pub struct Binned {
    was: PathBuf,
    is: PathBuf,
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
    /// Either all of them change, or none.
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
        let mut saving = self.saving();
        let mut count = 0;
        for (id, file) in own {
            let content = file.content.as_ref().ok();
            if let Some(new) = content.and_then(|content| self.retarget(content, from, Some(name)))
            {
                saving.add(id, new)?;
                count += 1;
            }
        }
        let old = self.disk_path(from);
        let new = self.root.join(self.path_after_rename(from, &to)?);
        if old.is_symlink() && old.parent() != new.parent() {
            return Err(format!(
                "{} is a link, which would break in another folder",
                old.display()
            ));
        }
        saving.batch.rename(&old, &new)?;
        *self = saving.commit(&format!("the renaming of {} to {name}", from.name))?.reread()?;
        Ok(count)
    }

    /// From the project's root. The file keeps its ending.
    fn path_after_rename(&self, from: &FileId, to: &FileId) -> Result<String, String> {
        let Some(File { path: Some(path), .. }) = self.files.get(from) else {
            return Err(format!("\"{}\" is not a file of the project", from.name));
        };
        let stem = super::scan::name_of(from.kind, path).unwrap_or(path);
        Ok(format!("{}/{}{}", to.kind.folder(), to.name, &path[stem.len()..]))
    }

    /// Moves a file into the project's bin, which git ignores, and in the same step saves `users`.
    pub fn put_away(
        &mut self,
        file: &FileId,
        users: Vec<(FileId, Content)>,
    ) -> Result<Binned, String> {
        let ignore = self.root.join(".pleach").join(".gitignore");
        if ignore.symlink_metadata().is_err() {
            let mut batch = Batch::new(&self.root);
            batch.write(&ignore, "*\n", Replaces::Nothing)?;
            batch.commit("the making of the bin")?;
        }
        let shown = self.shown_path(file);
        let mut spots =
            (1..).map(|number| self.root.join(BIN).join(number.to_string()).join(&shown));
        let is = spots.find(|spot| spot.symlink_metadata().is_err()).unwrap_or_default();
        let was = self.disk_path(file);
        self.move_with(&was, &is, users, &format!("the deleting of {}", file.name))?;
        Ok(Binned { was, is })
    }

    /// Takes a file out of the bin, and in the same step saves `users`.
    pub fn bring_back(
        &mut self,
        Binned { was, is }: &Binned,
        users: Vec<(FileId, Content)>,
    ) -> Result<(), String> {
        if was.exists() {
            return Err(format!("{} is there again; rename it first", was.display()));
        }
        self.move_with(is, was, users, "the return of a deleted file")
    }

    fn move_with(
        &mut self,
        from: &Path,
        to: &Path,
        users: Vec<(FileId, Content)>,
        title: &str,
    ) -> Result<(), String> {
        let mut saving = self.saving();
        for (user, content) in users {
            saving.add(&user, content)?;
        }
        saving.batch.rename(from, to)?;
        *self = saving.commit(title)?.reread()?;
        Ok(())
    }
}
