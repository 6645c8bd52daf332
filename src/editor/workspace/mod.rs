//! The open project: its saved files, the documents being edited, and their problems.

mod checker;
mod document;
mod extractions;
mod line_ids;
mod moves;
mod recovery;
mod watcher;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use eframe::egui;

pub use document::Document;
pub use recovery::Leftover;

use crate::project::{Checked, Content, Project, Variants, finish_interrupted};
use crate::scene::Scene;
use crate::tree::{FileId, FileKind, ResolvedVariant, Tree};
use crate::yarn;
use checker::Checker;
use recovery::{RecoveryWriter, UnsavedFile};
use watcher::FileWatcher;

pub struct Workspace {
    /// As it is on disk.
    pub saved: Project,
    /// The problems of the project as it is being edited. They lag an edit by a moment.
    pub checked: Arc<Checked>,
    /// Changes whenever `saved` does.
    pub saved_revision: u64,
    /// Changes with every edit too.
    pub revision: u64,
    pub deleted: Vec<moves::Deleted>,
    /// What became of changes that were cut short before the project was opened.
    pub interrupted: Vec<Result<String, String>>,
    /// What the variants come to with every unsaved edit, to them and to their bases.
    pub variants: Variants,
    documents: BTreeMap<FileId, Document>,
    /// A game's versions of files. They are shown in place of the project's, and never edited, checked or run.
    foreign: BTreeMap<FileId, Document>,
    /// One of those was about to be edited.
    has_refused: bool,
    extracted: Vec<extractions::Extracted>,
    needs_check: bool,
    checker: Checker,
    watcher: FileWatcher,
    keeper: Option<RecoveryWriter>,
}

impl Workspace {
    pub fn open(ctx: &egui::Context, folder: &Path) -> Result<Self, String> {
        let interrupted = finish_interrupted(folder);
        let root = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        Ok(Self { interrupted, ..Self::of(ctx, Project::open(&root)?) })
    }

    pub fn of(ctx: &egui::Context, saved: Project) -> Self {
        Self {
            checker: Checker::start(ctx.clone()),
            watcher: FileWatcher::start(ctx.clone(), saved.clone()),
            checked: Arc::default(),
            saved_revision: 0,
            revision: 0,
            deleted: Vec::new(),
            interrupted: Vec::new(),
            keeper: None,
            variants: saved.variants.clone(),
            documents: BTreeMap::new(),
            foreign: BTreeMap::new(),
            has_refused: false,
            extracted: Vec::new(),
            needs_check: true,
            saved,
        }
    }

    /// From now on, keeps unsaved edits in `folder`. Returns those that a crash left there.
    pub fn keep_edits_in(&mut self, folder: &Path) -> Option<Leftover> {
        self.keeper = Some(RecoveryWriter::start(folder, &self.saved.root));
        let mut leftover = Leftover::find(folder, &self.saved.root)?;
        // A save may have been finished after the edits were last kept.
        let is_saved = |file: &FileId, text: &str| {
            self.saved.content(file).is_some_and(|saved| saved.to_text() == text)
        };
        leftover.edits.retain(|kept| !is_saved(&kept.file, &kept.text));
        if leftover.edits.is_empty() {
            leftover.discard();
            return None;
        }
        Some(leftover)
    }

    fn keep_edits(&self, taken_over: Option<Leftover>) {
        let Some(keeper) = &self.keeper else { return };
        let unsaved = self.documents.iter().filter(|(_, document)| document.is_unsaved());
        let edits = unsaved.map(|(file, document)| UnsavedFile {
            file: file.clone(),
            content: document.now().content.clone(),
            base: document.base().cloned(),
        });
        keeper.keep(edits.collect(), taken_over);
    }

    /// Takes the edits up as unsaved ones. A file that has changed since they were begun asks which to keep.
    pub fn recover(&mut self, leftover: Leftover) -> Result<(), String> {
        for kept in &leftover.edits {
            let parse = |text: &str| Content::parse(&kept.file, &text.into());
            let content = parse(&kept.text).map_err(|problem| problem.to_string())?;
            let on_disk = self.saved.content(&kept.file);
            let base =
                parse(&kept.base).ok().filter(|_| on_disk.is_some() || !kept.base.is_empty());
            self.documents.insert(kept.file.clone(), Document::recovered(content, base, on_disk));
        }
        self.note_change();
        self.keep_edits(Some(leftover));
        Ok(())
    }

    /// Gives up every unsaved edit.
    pub fn discard_edits(&mut self) {
        self.documents.retain(|_, document| !document.is_unsaved());
        self.note_change();
        self.keep_edits(None);
    }

    pub fn name(&self) -> String {
        self.saved
            .root
            .file_name()
            .unwrap_or(self.saved.root.as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    /// Takes in what the background threads have found. An error is for the designer to see.
    pub fn catch_up(&mut self) -> Result<(), String> {
        if let Some(checked) = self.checker.take() {
            self.checked = checked;
        }
        if std::mem::take(&mut self.has_refused) {
            return Err(
                "This is the game's version of the file, which cannot be edited.".to_owned()
            );
        }
        if let Some(found) = self.watcher.take().transpose()? {
            self.follow_disk(found);
        }
        match self.keeper.as_ref().and_then(|keeper| keeper.failures.try_recv().ok()) {
            Some(cause) => Err(format!("Unsaved edits would not outlive a crash: {cause}")),
            None => Ok(()),
        }
    }

    fn follow_disk(&mut self, found: Project) {
        if found != self.saved {
            self.documents.retain(|file, document| document.follow_disk(found.content(file)));
            self.saved = found;
            self.note_change();
            self.saved_revision += 1;
        }
    }

    /// Follows any change to the saved files or to the documents.
    fn note_change(&mut self) {
        let mut trees = self.saved.tree_files();
        for (file, document) in &self.documents {
            if file.kind == FileKind::Tree && document.is_unsaved() {
                trees.insert(&file.name, Some(&document.now().content));
            }
        }
        self.variants = self.variants.updated(&trees);
        self.needs_check = true;
    }

    /// Writes the unsaved edits where the next start finds them, and waits until they are there.
    pub fn close(&mut self) {
        self.keep_edits(None);
        self.keeper = None;
    }

    /// Starts a check if anything has changed since the last.
    pub fn end_frame(&mut self) {
        if std::mem::take(&mut self.needs_check) {
            self.checker.check(self.edited());
            self.keep_edits(None);
            self.revision += 1;
        }
    }

    /// Whether `checked` is of the project as it is now.
    pub fn is_settled(&self) -> bool {
        !self.needs_check && self.checker.is_settled()
    }

    /// The project with every unsaved edit laid over it.
    pub fn edited(&self) -> Project {
        let mut project = Project { variants: self.variants.clone(), ..self.saved.clone() };
        let unsaved = self.documents.iter().filter(|(_, document)| document.is_unsaved());
        project.set_all(
            unsaved.map(|(file, document)| (file.clone(), document.now().content.clone())),
        );
        project
    }

    /// The saved project with a game's files laid over it.
    pub fn as_shown(&self) -> Project {
        let mut project = self.saved.clone().written_out();
        project.set_all(
            self.foreign.iter().map(|(file, shown)| (file.clone(), shown.now().content.clone())),
        );
        project
    }

    /// Unsaved edits stay in view.
    pub fn show_foreign(&mut self, files: Vec<(FileId, Content)>) {
        let mut before = std::mem::take(&mut self.foreign);
        for (file, content) in files {
            let kept = before.remove(&file).filter(|shown| shown.now().content == content);
            if !self.is_unsaved(&file) {
                self.foreign.insert(file, kept.unwrap_or_else(|| Document::new(content)));
            }
        }
    }

    pub fn is_foreign(&self, file: &FileId) -> bool {
        self.foreign.contains_key(file)
    }

    fn shown(&self, file: &FileId) -> Option<&Document> {
        self.foreign.get(file).or(self.documents.get(file))
    }

    pub fn content(&self, file: &FileId) -> Option<&Content> {
        self.shown(file)
            .map(|document| &document.now().content)
            .or_else(|| self.saved.content(file))
    }

    /// A variant is given as the tree that it comes to.
    pub fn tree(&self, name: &str) -> Option<&Arc<Tree>> {
        match self.content(&FileId::tree(name))? {
            Content::Tree(tree) => Some(tree),
            _ => Some(&self.variants.get(name)?.tree),
        }
    }

    /// None for a whole tree, such as a game's version of a variant.
    pub fn variant(&self, name: &str) -> Option<&Arc<ResolvedVariant>> {
        self.variants.get(name).filter(|_| !self.is_foreign(&FileId::tree(name)))
    }

    pub fn scene(&self, name: &str) -> Option<&Arc<Scene>> {
        match self.content(&FileId::scene(name))? {
            Content::Scene(scene) => Some(scene),
            _ => None,
        }
    }

    /// Each file of Yarn, as it is shown.
    pub fn dialogues(&self) -> impl Iterator<Item = (&FileId, &Arc<yarn::File>)> {
        let unlisted = self.documents.keys().chain(self.foreign.keys());
        let files =
            self.saved.files.range(FileId::dialogue("")..).map(|(file, _)| file).chain(unlisted);
        let files = BTreeSet::from_iter(files.filter(|file| file.kind == FileKind::Dialogue));
        files.into_iter().filter_map(|file| match self.content(file)? {
            Content::Dialogue(own) => Some((file, own)),
            _ => None,
        })
    }

    pub fn document(&self, file: &FileId) -> Option<&Document> {
        self.documents.get(file)
    }

    /// None if the file cannot be read; such a file is never edited, and so never overwritten.
    fn open_document(&mut self, file: &FileId) -> Option<&mut Document> {
        if !self.documents.contains_key(file) {
            self.documents.insert(file.clone(), Document::new(self.saved.content(file)?.clone()));
        }
        self.documents.get_mut(file)
    }

    /// Edits, undoes or reverts a document.
    pub fn change(&mut self, file: &FileId, change: impl FnOnce(&mut Document)) {
        if self.is_foreign(file) {
            self.has_refused = true;
        } else if let Some(document) = self.open_document(file) {
            change(document);
            self.note_change();
        }
    }

    /// Changes several files in one undo step.
    pub fn edit_together(&mut self, edits: Vec<(FileId, Content)>) {
        let files: Arc<[FileId]> = edits.iter().map(|(file, _)| file.clone()).collect();
        for (file, content) in edits {
            self.change(&file, |document| document.edit_with(content, files.clone()));
        }
    }

    /// A step that changed several files is taken in all of them, or in none.
    pub fn undo_or_redo(&mut self, file: &FileId, undo: bool) -> Result<(), String> {
        let step_of = |file: &FileId| self.documents.get(file)?.shared_step(undo);
        let files = step_of(file).cloned().unwrap_or_else(|| [file.clone()].into());
        let is_in_the_way = |other: &&FileId| {
            *other != file
                && self.documents.contains_key(other)
                && step_of(other).is_none_or(|step| !Arc::ptr_eq(step, &files))
        };
        if let Some(other) = files.iter().find(is_in_the_way) {
            return Err(format!(
                "That renaming changed {} too, which has been edited since. Undo that first.",
                self.saved.shown_path(other)
            ));
        }
        let before = self.extractions_in(file);
        for file in files.iter() {
            self.change(file, if undo { Document::undo } else { Document::redo });
        }
        self.follow_extractions(file, &before, undo)
    }

    pub fn selection(&self, file: &FileId) -> &[String] {
        self.shown(file).map_or(&[], |document| &document.now().selection)
    }

    pub fn select(&mut self, file: &FileId, selection: Vec<String>) {
        if let Some(document) = self.foreign.get_mut(file) {
            document.select(selection);
        } else if let Some(document) = self.open_document(file) {
            document.select(selection);
        }
    }

    pub fn end_gestures(&mut self) {
        for document in self.documents.values_mut() {
            document.end_gesture();
        }
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &FileId> {
        self.documents.iter().filter(|(_, document)| document.is_unsaved()).map(|(file, _)| file)
    }

    pub fn is_unsaved(&self, file: &FileId) -> bool {
        self.documents.get(file).is_some_and(Document::is_unsaved)
    }

    pub fn conflicts(&self, file: &FileId) -> bool {
        self.documents.get(file).is_some_and(Document::conflicts)
    }

    /// Saves these documents in one step, whatever problems they have, and says why each of the others
    /// was not saved. Their edits stay.
    pub fn save(&mut self, files: &[FileId]) -> Result<(), String> {
        // The watcher may be late, or blind, as it is on some network drives.
        if files.iter().any(|file| self.saved.has_changed_on_disk(file)) {
            self.watcher.discard_older();
            self.follow_disk(self.saved.reread()?);
        }
        for file in files {
            self.give_line_ids(file);
        }
        let mut saving = self.saved.saving();
        let mut taken = Vec::new();
        let mut failures = Vec::new();
        for file in files {
            let Some(document) = self.documents.get(file) else { continue };
            let added = if document.conflicts() {
                let shown = self.saved.shown_path(file);
                Err(format!(
                    "{shown} was changed elsewhere too; first choose which version to keep"
                ))
            } else {
                saving.add(file, document.now().content.clone())
            };
            match added {
                Ok(()) => taken.push(file),
                Err(cause) => failures.push(cause),
            }
        }
        if !taken.is_empty() {
            let saved = saving.commit("a save");
            self.watcher.discard_older();
            self.saved = saved?;
            self.saved_revision += 1;
        }
        for file in taken {
            self.change(file, Document::mark_saved);
        }
        failures.extend(self.put_undone_away().err());
        if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
    }

    pub fn write(&mut self, file: &FileId, content: Content) -> Result<(), String> {
        self.on_disk(|saved| saved.save(file, content))
    }

    /// Changes the folder. The documents follow it, as they do a change that was made elsewhere.
    pub fn on_disk<T>(
        &mut self,
        change: impl FnOnce(&mut Project) -> Result<T, String>,
    ) -> Result<T, String> {
        let done = self.on_disk_alone(change)?;
        self.follow_saved();
        Ok(done)
    }

    fn follow_saved(&mut self) {
        self.documents.retain(|file, document| document.follow_disk(self.saved.content(file)));
        self.note_change();
    }

    /// As [`on_disk`](Self::on_disk), for a caller that brings the documents up to date itself.
    fn on_disk_alone<T>(
        &mut self,
        change: impl FnOnce(&mut Project) -> Result<T, String>,
    ) -> Result<T, String> {
        let done = change(&mut self.saved);
        self.watcher.discard_older();
        let done = done?;
        self.saved_revision += 1;
        Ok(done)
    }

    /// Writes the edits to a new file, and leaves the old one as it is on disk.
    pub fn save_as_copy(&mut self, file: &FileId) -> Result<FileId, String> {
        let mut copies =
            (1..100).map(|number| FileId::new(file.kind, format!("{} mine {number}", file.name)));
        let copy = copies
            .find(|copy| self.saved.ensure_free(copy, None).is_ok())
            .ok_or("no name is free for a copy")?;
        self.write(&copy, self.content(file).cloned().ok_or("there are no edits to save")?)?;
        self.documents.remove(file);
        self.note_change();
        Ok(copy)
    }
}
