//! Renaming something in every file, as one step.

use super::Studio;
use crate::editor::request::DialogRequest;
use crate::project::Content;
use crate::project::renaming::{Renaming, RenamingPlan};
use crate::scene::{SceneEdit, Thing};
use crate::tree::FileKind;

impl Studio {
    /// It asks first, unless the name stands only where it was changed.
    pub fn rename_or_ask(&mut self, renaming: Renaming, in_scene: Option<SceneEdit>) {
        let plan = renaming.plan(&self.workspace.edited(), &self.workspace.checked);
        let is_only_in_scenes = |plan: &RenamingPlan| {
            plan.files.iter().all(|(file, _)| file.kind == FileKind::Scene)
                && plan.doubts.is_empty()
        };
        // A name that another scene has is no obstacle, while no tree uses the old one.
        let unused = Renaming { new: "\u{1}".to_owned(), ..renaming.clone() }
            .plan(&self.workspace.edited(), &self.workspace.checked);
        match (in_scene, plan) {
            (Some(edit), _) if unused.as_ref().is_ok_and(is_only_in_scenes) => {
                self.edit_scene(edit, None)
            }
            (None, Ok(plan)) if plan.changes.len() == 1 && plan.doubts.is_empty() => {
                self.rename(&renaming, plan)
            }
            (in_scene, _) => self.ask(DialogRequest::Rename(renaming, in_scene)),
        }
    }

    pub fn rename(&mut self, renaming: &Renaming, plan: RenamingPlan) {
        let mut files: Vec<_> = plan.files;
        // Undo acts on the active file, so that takes part too.
        let active =
            self.active_file().filter(|active| files.iter().all(|(file, _)| file != active));
        files.extend(
            active.and_then(|file| {
                Some((file.clone(), Content::clone(self.workspace.content(&file)?)))
            }),
        );
        let selected =
            self.thing().filter(|thing| !matches!(thing, Thing::Agent(_) | Thing::Template(_)));
        self.workspace.edit_together(files);
        if selected.is_some() && self.thing().is_none() {
            let handles =
                self.scene().map(|scene| (scene.clone(), scene.handles(&self.scenery().landmarks)));
            let renamed = handles.and_then(|(scene, handles)| {
                handles
                    .into_iter()
                    .find(|handle| scene.name_of(&handle.thing) == Some(&renaming.new))
            });
            self.select_thing(renamed.map(|handle| handle.thing));
        }
    }
}
