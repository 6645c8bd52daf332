//! The file that an extraction has made goes when that is undone, and comes back when it is redone.

use super::Workspace;
use crate::project::Content;
use crate::tree::FileId;

pub struct Extracted {
    file: FileId,
    content: Content,
    is_undone: bool,
}

impl Workspace {
    pub fn write_extracted(&mut self, file: &FileId, content: Content) -> Result<(), String> {
        self.write(file, content)?;
        let content = self.saved.content(file).cloned();
        let new =
            content.map(|content| Extracted { file: file.clone(), content, is_undone: false });
        self.extracted.retain(|old| old.file != *file);
        self.extracted.extend(new);
        Ok(())
    }

    /// For each extracted file, whether `user` names it now.
    pub(super) fn extractions_in(&self, user: &FileId) -> Vec<bool> {
        let tree = self.tree(&user.name);
        let names = |one: &Extracted| {
            tree.is_some_and(|tree| tree.nodes().any(|node| node.tree == one.file.name))
        };
        self.extracted.iter().map(names).collect()
    }

    /// `before` is what [`extractions_in`](Self::extractions_in) gave before the undo or the redo.
    pub(super) fn follow_extractions(
        &mut self,
        user: &FileId,
        before: &[bool],
        undo: bool,
    ) -> Result<(), String> {
        for (index, is_named) in self.extractions_in(user).into_iter().enumerate() {
            let Extracted { file, content, is_undone } = &mut self.extracted[index];
            if undo && before[index] && !is_named {
                *is_undone = true;
            } else if is_named && std::mem::take(is_undone) && !self.saved.files.contains_key(file)
            {
                let file = file.clone();
                let content = content.clone();
                self.write(&file, content)?;
            }
        }
        self.put_undone_away()
    }

    /// A file stays while a saved or an edited one names it, and for good once it has been changed.
    pub(super) fn put_undone_away(&mut self) -> Result<(), String> {
        let is_spare = |one: &&Extracted| {
            one.is_undone
                && self.saved.content(&one.file) == Some(&one.content)
                && !self.is_unsaved(&one.file)
                && self.saved.users(&one.file).is_empty()
                && self.edited().users(&one.file).is_empty()
        };
        for file in
            Vec::from_iter(self.extracted.iter().filter(is_spare).map(|one| one.file.clone()))
        {
            self.on_disk(|saved| saved.put_away(&file, Vec::new()))?;
        }
        Ok(())
    }
}
