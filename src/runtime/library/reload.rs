//! Takes up a bundle: at first, and again whenever it has changed.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::api::Library;
use crate::runtime::brain::{Brain, Reloading};
use crate::runtime::load::{Bundle, Infos, Script, probe, user_name, verify};
use crate::runtime::report::Error;
use crate::runtime::sandbox::Compilations;
use crate::runtime::save::Save;
use crate::tree::{FileId, FileKind};

/// A checked bundle, and what taking it up would change.
pub struct Reload<'a> {
    pub bundle: &'a Bundle,
    pub infos: Infos,
    pub changed: BTreeSet<FileId>,
}

impl Reload<'_> {
    pub fn affects(&self, brain: &Brain) -> bool {
        !brain.is_stopped() && !brain.tree.files.is_disjoint(&self.changed)
    }
}

impl Library {
    /// Checks the bundle and compiles its scripts.
    pub fn load(bundle: &Bundle) -> Result<Self, Error> {
        let library = Self::blank(&Compilations::default())?;
        library.reload(bundle, [])?;
        Ok(library)
    }

    /// Takes up a changed bundle between ticks. Those of `brains` that use a changed file are
    /// aborted under the old code, and start again at the root with their blackboards. A brain that
    /// has ended stays ended, and limits and cooldowns hold. A bundle with errors changes nothing.
    pub fn reload<'a>(
        &self,
        bundle: &Bundle,
        brains: impl IntoIterator<Item = &'a mut Brain>,
    ) -> Result<(), Error> {
        self.reload_with(bundle, brains, Reloading::StartAgain)
    }

    /// As [`reload`](Self::reload), with a choice of what becomes of running nodes.
    pub fn reload_with<'a>(
        &self,
        bundle: &Bundle,
        brains: impl IntoIterator<Item = &'a mut Brain>,
        how: Reloading,
    ) -> Result<(), Error> {
        let plan = self.plan_reload(bundle)?;
        let mut affected = Vec::new();
        for brain in brains.into_iter().filter(|brain| plan.affects(brain)) {
            affected.push((brain.set_aside(how)?, brain));
        }
        self.install(plan)?;
        self.adopt_all()?;
        let resumed = affected.into_iter().try_for_each(|(saved, brain)| self.resume(brain, saved));
        self.core.sandbox.surroundings.pass_panic_on();
        resumed
    }

    /// The running bundle, with these files laid over it.
    pub(crate) fn patched(&self, files: Bundle) -> Bundle {
        let mut bundle = self.core.program.borrow().bundle.clone();
        bundle.take_up(files);
        bundle
    }

    /// The first step of a reload: checks the bundle, and finds what it would change.
    pub(crate) fn plan_reload<'a>(&self, bundle: &'a Bundle) -> Result<Reload<'a>, Error> {
        self.core.ensure_idle()?;
        let compilations = &self.core.sandbox.compilations;
        let used = verify::node_scripts(bundle);
        let mut infos = probe::probe(&bundle.scripts, compilations, |name| used.contains(name))?;
        infos.extend(probe::bytecode_infos(bundle, &self.core.sandbox)?);
        let problems = verify::verify(bundle, &infos, compilations)?;
        if !problems.is_empty() {
            return Err(Error::invalid(problems));
        }
        let program = self.core.program.borrow();
        let mut changed: BTreeSet<FileId> =
            program.bundle.differences(bundle).into_iter().collect();
        let scripts = changed
            .iter()
            .filter(|file| file.kind == FileKind::Script)
            .map(|file| file.name.clone());
        let users = self.core.sandbox.with_users(scripts)?;
        changed.extend(
            bundle.tree_names().filter(|name| users.contains(&user_name(name))).map(FileId::tree),
        );
        changed.extend(users.into_iter().map(FileId::script));
        Ok(Reload { bundle, infos, changed })
    }

    /// The second step of a reload, once the affected brains are set aside.
    pub(crate) fn install(&self, plan: Reload<'_>) -> Result<(), Error> {
        let has_new_texts = self.core.program.borrow().bundle.texts != plan.bundle.texts;
        let has_new_dialogue = self.core.program.borrow().bundle.dialogue != plan.bundle.dialogue;
        self.install_code(plan)?;
        if has_new_dialogue {
            self.core.tell_kit("reload_dialogue", ());
        }
        if has_new_texts {
            self.core.tell_kit("reload_texts", ());
        }
        Ok(())
    }

    fn install_code(&self, Reload { bundle, infos, changed }: Reload<'_>) -> Result<(), Error> {
        self.core.with_recorder(|recorder| recorder.take_up(bundle));
        let sandbox = &self.core.sandbox;
        let program = &mut *self.core.program.borrow_mut();
        for file in changed.iter().filter(|file| file.kind == FileKind::Script) {
            sandbox.forget(&file.name)?;
            program.scripts.remove(&file.name);
        }
        for (name, source) in &bundle.scripts {
            if !program.scripts.contains_key(name) {
                let script = Script::new(sandbox, name, source)
                    .map_err(|fault| Error::Lua(fault.message))?;
                program.scripts.insert(name.clone(), Rc::new(script));
            }
        }
        for (name, code) in &bundle.bytecode {
            if !program.scripts.contains_key(name) {
                let script = Script::from_bytecode(sandbox, name, code)
                    .map_err(|fault| Error::Lua(fault.message))?;
                program.scripts.insert(name.clone(), Rc::new(script));
            }
        }
        program.infos = infos;
        self.trees.borrow_mut().retain(|_, tree| tree.files.is_disjoint(&changed));
        program.bundle = bundle.clone();
        Ok(())
    }

    /// The last step of a reload. A brain whose tree is gone is stopped.
    pub(crate) fn resume(&self, brain: &mut Brain, saved: Save) -> Result<(), Error> {
        match self.compiled_for(brain.tree(), Some(&saved)) {
            Err(Error::UnknownTree(_)) => brain.instance.borrow_mut().abort(),
            tree => {
                brain.tree = tree?;
                brain.instance.borrow_mut().resume(brain.tree.clone(), saved)?;
            }
        }
        Ok(())
    }
}
