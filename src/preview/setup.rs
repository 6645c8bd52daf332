//! What every run of one scene starts from. A sweep or a proof works it out once.

use std::sync::{Arc, OnceLock};

use crate::project::Project;
use crate::project::mentions::Mentions;
use crate::runtime::Reusable;
use crate::scene::{Shipped, Stage};
use crate::tree::FileId;
use crate::{Bundle, Error};

pub struct Setup {
    pub project: Project,
    pub stage: Stage,
    pub(super) bundle: Reusable,
    /// A game runs it, and may replace any method or pause the brains.
    pub(super) is_shipped: bool,
    mentions: OnceLock<Vec<Mentions>>,
}

impl Setup {
    pub fn new(project: &Project, scene: &str) -> Result<Arc<Self>, Error> {
        let stage = Stage::new(project, scene).map_err(|problem| Error::invalid([problem]))?;
        let uses = project.uses([FileId::scene(scene)]);
        let unreadable =
            uses.0.iter().filter_map(|file| project.files.get(file)?.content.clone().err());
        let errors = Vec::from_iter(
            stage.problems.iter().filter(|problem| problem.is_error()).cloned().chain(unreadable),
        );
        if !errors.is_empty() {
            return Err(Error::invalid(errors));
        }
        Ok(Arc::new(Self {
            project: project.clone(),
            stage,
            bundle: project.bundle(&uses).into(),
            is_shipped: false,
            mentions: OnceLock::new(),
        }))
    }

    pub(super) fn shipped(bundle: &Bundle, scene: &Shipped) -> Result<Arc<Self>, Error> {
        let project = scene.project(bundle);
        let stage = scene.stage(&project)?;
        let bundle = bundle.clone().into();
        Ok(Arc::new(Self { project, stage, bundle, is_shipped: true, mentions: OnceLock::new() }))
    }

    /// One for each of the scene's agents, and then for each of its templates.
    pub fn mentions(&self) -> &[Mentions] {
        self.mentions.get_or_init(|| {
            self.stage
                .scene
                .all_agents()
                .map(|agent| Mentions::of_agent(&self.project, agent))
                .collect()
        })
    }
}
