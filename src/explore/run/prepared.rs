//! What every run of one scene starts from. A sweep or a proof works it out once.

use std::sync::{Arc, OnceLock};

use crate::Error;
use crate::project::Project;
use crate::runtime::tooling::Compilations;
use crate::scene::{Briefing, Stage};
use crate::sim::Setup;
use crate::tree::FileId;

pub struct PreparedScene {
    pub project: Project,
    pub stage: Arc<Stage>,
    pub(super) setup: Arc<Setup>,
    briefing: OnceLock<Arc<Briefing>>,
}

impl PreparedScene {
    pub fn new(project: &Project, scene: &str) -> Result<Arc<Self>, Error> {
        let stage = Arc::new(project.stage(scene).map_err(|problem| Error::invalid([problem]))?);
        let uses = project.uses([FileId::scene(scene)]);
        let mut errors =
            Vec::from_iter(stage.problems.iter().filter(|problem| problem.is_error()).cloned());
        errors.extend(
            uses.0.iter().filter_map(|file| project.files.get(file)?.content.clone().err()),
        );
        if !errors.is_empty() {
            return Err(Error::invalid(errors));
        }
        let setup = Arc::new(Setup::new(
            stage.clone(),
            project.bundle(&uses),
            Compilations::of_tools(),
            true,
        ));
        Ok(Arc::new(Self { project: project.clone(), stage, setup, briefing: OnceLock::new() }))
    }

    /// For a run that has taken up other trees and scripts on its way.
    pub(super) fn with_files(&self, project: Project) -> Arc<Self> {
        Arc::new(Self {
            project,
            stage: self.stage.clone(),
            setup: self.setup.clone(),
            briefing: OnceLock::new(),
        })
    }

    pub(super) fn briefing(&self) -> Arc<Briefing> {
        self.briefing.get_or_init(|| self.project.briefing(&self.stage).into()).clone()
    }
}
