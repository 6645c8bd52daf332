//! One file being edited. Trees, scenes and scripts all have this one undo.

use std::sync::Arc;

use crate::project::Content;
use crate::tree::{FileId, History};

#[derive(Clone)]
pub struct Draft {
    pub content: Content,
    /// Ids of what is selected. Undo brings them back with the content.
    pub selection: Vec<String>,
    /// The selection just after the edit that made it, for redo.
    made_with: Vec<String>,
    /// All the files of the step that made it, if that changed several.
    together: Option<Arc<[FileId]>>,
}

pub struct Document {
    history: History<Draft>,
    /// What is on disk; none if that is gone or unreadable.
    on_disk: Option<Content>,
    unsaved: bool,
    /// The version that the unsaved edits were made to. With no such edits, it is what is on disk.
    base: Option<Content>,
}

impl Document {
    pub fn new(content: Content) -> Self {
        let history = History::new(Draft {
            content: content.clone(),
            selection: Vec::new(),
            made_with: Vec::new(),
            together: None,
        });
        Self { history, base: Some(content.clone()), on_disk: Some(content), unsaved: false }
    }

    /// Edits that an earlier editor made to `base`.
    pub fn recovered(content: Content, base: Option<Content>, on_disk: Option<&Content>) -> Self {
        let mut document = Self::new(on_disk.unwrap_or(&content).clone());
        document.edit(content, None, None);
        document.on_disk = on_disk.cloned();
        document.base = base;
        document.compare();
        document
    }

    pub fn base(&self) -> Option<&Content> {
        self.base.as_ref()
    }

    /// The file was changed elsewhere while it had unsaved edits, and the designer has yet to choose.
    pub fn conflicts(&self) -> bool {
        self.base != self.on_disk
    }

    /// Lets the next save replace what is on disk now.
    pub fn keep_mine(&mut self) {
        self.base.clone_from(&self.on_disk);
    }

    pub fn now(&self) -> &Draft {
        self.history.now()
    }

    pub fn is_unsaved(&self) -> bool {
        self.unsaved
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    fn compare(&mut self) {
        self.unsaved = self.on_disk.as_ref() != Some(&self.history.now().content);
        if !self.unsaved {
            self.keep_mine();
        }
    }

    /// Edits of one `gesture` make one undo step. With no `selection`, it stays as it is.
    pub fn edit(&mut self, content: Content, selection: Option<Vec<String>>, gesture: Option<u64>) {
        if content != self.now().content {
            let selection = selection.unwrap_or_else(|| self.now().selection.clone());
            self.history.record(
                Draft { content, made_with: selection.clone(), selection, together: None },
                gesture,
            );
            self.compare();
        }
    }

    /// Changes the present version, with no undo step of its own.
    pub(super) fn amend(&mut self, content: Content) {
        self.history.now_mut().content = content;
        self.compare();
    }

    /// Its share of a step that changes all of `files`.
    pub(super) fn edit_with(&mut self, content: Content, files: Arc<[FileId]>) {
        let selection = self.now().selection.clone();
        self.history.record(
            Draft { content, made_with: selection.clone(), selection, together: Some(files) },
            None,
        );
        self.compare();
    }

    /// The files of the step that undo, or else redo, would take, if that changed several.
    pub(super) fn shared_step(&self, undo: bool) -> Option<&Arc<[FileId]>> {
        if undo { Some(self.now()).filter(|_| self.can_undo()) } else { self.history.next() }?
            .together
            .as_ref()
    }

    pub fn select(&mut self, selection: Vec<String>) {
        self.history.now_mut().selection = selection;
        self.end_gesture();
    }

    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub fn undo(&mut self) {
        self.history.undo();
        self.compare();
    }

    pub fn redo(&mut self) {
        self.history.redo();
        self.select(self.now().made_with.clone());
        self.compare();
    }

    /// Changes every version alike, as when a file that it names has been renamed on disk.
    pub fn rewrite(&mut self, change: impl Fn(&Content) -> Option<Content>) {
        let drafts = self.history.states_mut().map(|draft| &mut draft.content);
        for content in drafts.chain(&mut self.on_disk).chain(&mut self.base) {
            if let Some(new) = change(content) {
                *content = new;
            }
        }
        self.compare();
    }

    pub fn mark_saved(&mut self) {
        self.on_disk = Some(self.now().content.clone());
        self.end_gesture();
        self.compare();
    }

    /// Takes the version on disk, as a step that can be undone.
    pub fn revert(&mut self) {
        if let Some(content) = self.on_disk.clone() {
            self.edit(content, None, None);
        }
    }

    pub fn can_revert(&self) -> bool {
        self.on_disk.is_some()
    }

    /// Notes what is on disk now. False if nothing is left to keep the document for.
    pub fn follow_disk(&mut self, on_disk: Option<&Content>) -> bool {
        if self.on_disk.as_ref() == on_disk {
            return true;
        }
        let had_edits = self.unsaved;
        self.on_disk = on_disk.cloned();
        if !had_edits {
            self.revert();
        }
        self.compare();
        had_edits || on_disk.is_some()
    }
}
