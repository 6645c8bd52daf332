//! Renames and deletes files, with the documents that are open on them and on their users.

use super::Workspace;
use crate::project::{Binned, Content, Project};
use crate::tree::FileId;

/// What it takes to bring a deleted file back.
pub struct Deleted {
    pub file: FileId,
    binned: Binned,
    /// Each file that named it, before and after.
    users: Vec<(FileId, Content, Content)>,
}

/// What becomes of `content`, which is that of `user`, when `file` is deleted. None if it does not name that.
fn without(
    project: &Project,
    user: &FileId,
    content: &Content,
    file: &FileId,
    replacement: Option<&str>,
) -> Option<Content> {
    // A variant of the file cannot extend a replacement that is that variant itself, or one below it.
    let is_above = |name| project.variants.lineage(name).any(|(above, _)| above == user.name);
    if let Content::Variant(variant) = content
        && FileId::tree(&variant.extends) == *file
        && replacement.is_some_and(is_above)
    {
        let freed = project.without_base(variant)?;
        return project.retarget(&freed, file, replacement).or(Some(freed));
    }
    project.retarget(content, file, replacement)
}

impl Workspace {
    /// Unsaved edits stay unsaved, and undo does not bring the old name back. Returns how many
    /// files named it.
    pub fn rename(&mut self, from: &FileId, name: &str) -> Result<usize, String> {
        let before = self.saved.clone();
        let users = self.on_disk_alone(|saved| saved.rename(from, name))?;
        if let Some(document) = self.documents.remove(from) {
            self.documents.insert(FileId::new(from.kind, name), document);
        }
        for document in self.documents.values_mut() {
            document.rewrite(|content| before.retarget(content, from, Some(name)));
        }
        self.follow_saved();
        Ok(users)
    }

    /// Whatever named the file names `replacement` instead, or nothing.
    pub fn delete(&mut self, file: &FileId, replacement: Option<&str>) -> Result<(), String> {
        if self.is_unsaved(file) {
            self.save(std::slice::from_ref(file))?;
        }
        let project = self.edited();
        let is_built_in =
            crate::project::built_in_scripts().any(|(name, _)| FileId::script(name) == *file);
        let mut users = Vec::new();
        // A built-in script of the same name takes over.
        if replacement.is_some() || !is_built_in {
            for (id, other) in &project.files {
                if let Ok(before) = &other.content
                    && id != file
                    && other.path.is_some()
                    && let Some(after) = without(&project, id, before, file, replacement)
                {
                    users.push((id.clone(), before.clone(), after));
                }
            }
        }
        let changes = users.iter().map(|(id, _, after)| (id.clone(), after.clone()));
        let binned =
            self.change_users(changes.collect(), |saved, users| saved.put_away(file, users))?;
        self.documents.remove(file);
        self.note_change();
        self.deleted.push(Deleted { file: file.clone(), binned, users });
        Ok(())
    }

    /// The file that was deleted last, and its uses in files that have not changed since.
    pub fn bring_back(&mut self) -> Result<Option<FileId>, String> {
        let Some(deleted) = self.deleted.pop() else { return Ok(None) };
        let unchanged =
            deleted.users.iter().filter(|(id, _, after)| self.content(id) == Some(after));
        let changes = unchanged.map(|(id, before, _)| (id.clone(), before.clone())).collect();
        match self.change_users(changes, |saved, users| saved.bring_back(&deleted.binned, users)) {
            Ok(()) => Ok(Some(deleted.file)),
            Err(cause) => {
                self.deleted.push(deleted);
                Err(cause)
            }
        }
    }

    /// Makes each change as an edit that can be undone. `save` gets those of files that had no other edits.
    fn change_users<T>(
        &mut self,
        changes: Vec<(FileId, Content)>,
        save: impl FnOnce(&mut Project, Vec<(FileId, Content)>) -> Result<T, String>,
    ) -> Result<T, String> {
        let (edited, clean): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|(file, _)| self.is_unsaved(file));
        for (file, _) in &clean {
            self.open_document(file);
        }
        let done = self.on_disk(|saved| save(saved, clean))?;
        for (file, content) in edited {
            self.change(&file, |document| document.edit(content, None, None));
        }
        Ok(done)
    }
}
