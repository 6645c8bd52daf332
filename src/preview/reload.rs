//! Takes up saved files in a running scene. A file with errors changes nothing.

use super::run::Texts;
use super::{Happening, Input, Run, Simulation};
use crate::nav::BodyId;
use crate::project::{Project, check};
use crate::tree::{FileId, FileKind};
use crate::{Brain, Bundle, Error, Reloading};

impl Simulation {
    /// Brains that use a changed tree or script start again at their roots, or carry on. If the scene or its
    /// map has changed, the whole run starts again, and this returns true.
    pub fn reload(&mut self, saved: &Project) -> Result<bool, Error> {
        let sound = self.without_broken_files(saved);
        let changed = self.changed_files(&sound);
        if changed.is_empty() {
            return Ok(false);
        }
        let names: Vec<String> = changed.iter().map(|file| sound.shown_path(file)).collect();
        let starts_over =
            changed.iter().any(|file| matches!(file.kind, FileKind::Scene | FileKind::Map));
        let result = match starts_over {
            true => {
                Self::replay(&Run::new(sound, &self.stage.name, self.run.seed)).and_then(|fresh| {
                    let carries_on = std::mem::replace(self, fresh).reloading == Reloading::CarryOn;
                    if carries_on { self.input(Input::CarryOn(true)) } else { Ok(()) }
                })
            }
            false => {
                let texts = Texts::of(&sound, &changed);
                self.swap_code(sound).map(|()| self.note_cue(Input::Reload(texts)))
            }
        };
        match result {
            Ok(()) => {
                let words = format!("Reloaded {}", names.join(", "));
                self.state.record(None, Happening::Reloaded { files: changed, words });
            }
            Err(Error::Invalid(problems)) => {
                self.note(format!("Not reloaded: {}", problems.join("; ")));
                return Ok(false);
            }
            Err(fatal) => return Err(fatal),
        }
        Ok(starts_over)
    }

    pub(super) fn note(&self, text: String) {
        self.state.record(None, Happening::Note(text));
    }

    /// The files that the scene would use in `other`, and that would run differently.
    fn changed_files(&self, other: &Project) -> Vec<FileId> {
        let uses = other.uses([FileId::scene(&self.stage.name)]);
        let differs = |file: &FileId| match (
            file.kind,
            self.project.files.get(file),
            other.files.get(file),
        ) {
            (FileKind::Map, old, new) => old.map(|old| old.modified) != new.map(|new| new.modified),
            (FileKind::Tree, ..) => {
                self.project.tree(&file.name).map(|tree| tree.stripped())
                    != other.tree(&file.name).map(|tree| tree.stripped())
            }
            _ => self.project.content(file) != other.content(file),
        };
        uses.0.into_iter().filter(differs).collect()
    }

    /// `saved`, with the running version in place of each changed file that has errors.
    fn without_broken_files(&self, saved: &Project) -> Project {
        let mut sound = saved.clone();
        loop {
            let changed = self.changed_files(&sound);
            if changed.is_empty() {
                return sound;
            }
            // Another scene's script could get stuck, and end this run.
            let mut needed = sound.clone();
            let uses = sound.uses([FileId::scene(&self.stage.name)]);
            needed.files.retain(|file, _| file.kind != FileKind::Script || uses.0.contains(file));
            let checked = check(&needed);
            let broken = changed
                .iter()
                .filter_map(|file| checked.errors().find(|problem| problem.file == *file));
            let mut any = false;
            for problem in broken {
                self.note(format!("Not reloaded: {problem}"));
                match self.project.files.get(&problem.file) {
                    Some(running) => sound.files.insert(problem.file.clone(), running.clone()),
                    None => sound.files.remove(&problem.file),
                };
                any = true;
            }
            if !any {
                return sound;
            }
        }
    }

    pub(super) fn swap_code(&mut self, sound: Project) -> Result<(), Error> {
        let bundle = sound.bundle(&sound.uses([FileId::scene(&self.stage.name)]));
        self.swap_bundle(sound, &bundle)
    }

    pub(super) fn swap_bundle(&mut self, sound: Project, bundle: &Bundle) -> Result<(), Error> {
        // An event for one run of a node must be with its brain, which gives it to that node's next run.
        if self.reloading == Reloading::CarryOn {
            self.deliver()?;
        }
        let library = self.library.clone();
        let plan = library.plan_reload(bundle)?;
        // Any script may call the host's methods.
        let new_host = plan.changed.contains(&FileId::script(&self.stage.scene.host));
        let how = self.reloading;
        let mut aside = Vec::new();
        for id in (0..self.brains.len() as u32).map(BodyId) {
            // An agent that carries on loses its moves and dialogues, so all its brains begin them again.
            let is_whole = how == Reloading::CarryOn
                && self.brains[id.index()].iter().any(|brain| plan.affects(brain));
            let mut saves = Vec::new();
            self.with_brains(id, |brain| {
                let is_affected = new_host || is_whole || plan.affects(brain);
                saves.push(is_affected.then(|| brain.set_aside(how)).transpose()?);
                Ok(())
            })?;
            aside.push(saves);
        }
        library.install(plan)?;
        for captions in self.state.captions.borrow_mut().iter_mut() {
            captions.read(&sound, &library);
        }
        self.project = sound;
        if new_host {
            self.state.bind_methods(library.lua())?;
            self.start_host()?;
        }
        let carries_on = Vec::from_iter(
            aside
                .iter()
                .map(|saves| how == Reloading::CarryOn && saves.iter().any(Option::is_some)),
        );
        for (saves, id) in aside.into_iter().zip((0..).map(BodyId)) {
            let mut saves = saves.into_iter();
            let nodes_of = |brains: &[Brain]| brains.iter().map(Brain::node_count).sum();
            let before = nodes_of(&self.brains[id.index()]);
            self.with_brains(id, |brain| {
                saves.next().flatten().map_or(Ok(()), |saved| library.resume(brain, saved))
            })?;
            self.count_nodes(before, nodes_of(&self.brains[id.index()]))?;
            if carries_on[id.index()] {
                self.state.record(Some(id), Happening::Restored);
            }
        }
        self.state
            .world
            .borrow_mut()
            .drop_activities(|id| carries_on.get(id.index()) == Some(&true));
        Ok(())
    }
}
