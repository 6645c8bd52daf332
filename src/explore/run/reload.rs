//! Takes up saved files in a running scene. A file with errors changes nothing.

use std::sync::Arc;

use super::file::Texts;
use super::{Input, Playthrough};
use crate::project::{Content, Project, check};
use crate::sim::Happening;
use crate::tree::{FileId, FileKind};
use crate::{Error, Reloading};

impl Playthrough {
    /// Brains that use a changed tree or script start again at their roots, or carry on. If the scene or its
    /// map has changed, the whole run starts again, and this returns true.
    pub fn reload(&mut self, saved: &Project) -> Result<bool, Error> {
        let sound = self.without_broken_files(saved);
        let changed = self.changed_files(&sound);
        if changed.is_empty() {
            return Ok(false);
        }
        let names: Vec<String> = changed.iter().map(|file| sound.shown_path(file)).collect();
        let needs_new_run = |file: &FileId| match file.kind {
            FileKind::Dialogue => !sound.files.contains_key(file),
            kind => matches!(kind, FileKind::Scene | FileKind::Map),
        };
        let starts_over = changed.iter().any(needs_new_run);
        let result = if starts_over {
            self.start_over(sound)
        } else {
            let texts = Texts::of(&sound, &changed);
            self.swap_code(sound).map(|()| self.note_cue(Input::Reload(texts)))
        };
        match result {
            Ok(()) => {
                let words = format!("Reloaded {}", names.join(", "));
                self.simulation.record(None, Happening::Reloaded { files: changed, words });
            }
            Err(Error::Invalid(problems)) => {
                self.note(format!("Not reloaded: {}", problems.join("; ")));
                return Ok(false);
            }
            Err(fatal) => return Err(fatal),
        }
        Ok(starts_over)
    }

    fn start_over(&mut self, files: Project) -> Result<(), Error> {
        let carries_on = self.reloading == Reloading::CarryOn;
        let language = self.simulation.library.kit().language()?;
        *self = Self::replay(&self.run.afresh(files))?;
        if language.is_some() {
            self.input(Input::Language(language))?;
        }
        if carries_on {
            self.input(Input::CarryOn(true))?;
        }
        Ok(())
    }

    /// The files that the scene would use in `other`, and that would run differently.
    fn changed_files(&self, other: &Project) -> Vec<FileId> {
        let mut uses = other.uses([FileId::scene(&self.run.scene)]);
        // The trees that are made from Yarn follow its files, of which one may be gone though nothing names it.
        let has_file =
            |file: &FileId| [self.project(), other].iter().any(|one| one.files.contains_key(file));
        uses.0.retain(has_file);
        let running = self.project().uses([FileId::scene(&self.run.scene)]).0;
        uses.0.extend(running.into_iter().filter(|file| file.kind == FileKind::Dialogue));
        let differs = |file: &FileId| match (
            file.kind,
            self.project().files.get(file),
            other.files.get(file),
        ) {
            (FileKind::Map, old, new) => old.map(|old| old.modified) != new.map(|new| new.modified),
            (FileKind::Tree, ..) => {
                match (self.project().tree(&file.name), other.tree(&file.name)) {
                    (Some(old), Some(new)) => {
                        !Arc::ptr_eq(old, new) && old.stripped() != new.stripped()
                    }
                    (old, new) => old.is_some() != new.is_some(),
                }
            }
            _ => self.project().content(file) != other.content(file),
        };
        let languages = other.names(FileKind::Language).map(FileId::language);
        let readable = languages.filter(|file| other.content(file).is_some());
        uses.0.into_iter().chain(readable).filter(differs).collect()
    }

    /// `saved`, with the running version in place of each changed file that has errors.
    fn without_broken_files(&self, saved: &Project) -> Project {
        let mut sound = saved.clone();
        loop {
            let changed = self.changed_files(&sound);
            if changed.is_empty() {
                return sound;
            }
            let uses = sound.uses([FileId::scene(&self.run.scene)]);
            let mut checked = check(&sound.narrowed_to(&uses));
            // What is an error for this scene alone may be only a warning in the whole project.
            if checked.errors_in(&uses).any(|error| changed.contains(&error.file)) {
                // Another scene's script could get stuck, and end this run.
                let mut whole = sound.clone();
                whole
                    .files
                    .retain(|file, _| file.kind != FileKind::Script || uses.0.contains(file));
                checked = check(&whole);
            }
            let errors = || checked.with_inherited().filter(|problem| problem.is_error());
            // An error in Yarn stops only the node that has it.
            let broken = changed
                .iter()
                .filter(|file| file.kind != FileKind::Dialogue)
                .filter_map(|file| errors().find(|problem| problem.file == *file));
            let mut any = false;
            for problem in broken {
                self.note(format!("Not reloaded: {problem}"));
                let file = &problem.file;
                match (self.project().tree_in(file), self.project().files.get(file)) {
                    // A variant's file alone would not keep out what has changed in its base.
                    (Some(running), _) => sound.set(file, Content::Tree(running.clone())),
                    (None, Some(running)) => _ = sound.files.insert(file.clone(), running.clone()),
                    (None, None) => _ = sound.files.remove(file),
                }
                sound.dialogue.outdate();
                any = true;
            }
            if !any {
                return sound;
            }
        }
    }

    pub(super) fn swap_code(&mut self, files: Project) -> Result<(), Error> {
        let bundle = files.bundle(&files.uses([FileId::scene(&self.run.scene)]));
        self.simulation.reload(bundle, self.reloading)?;
        if let Some(captioner) = &self.captioner {
            captioner.read(&files, &self.simulation.library);
        }
        self.prepared = self.prepared.with_files(files);
        if !self.world().stand_ins.is_empty() {
            self.simulation.brief_stand_ins(self.prepared.briefing());
        }
        Ok(())
    }
}
