//! The scene in view while it is being edited: what is shown of it, and what is selected.

use std::sync::Arc;

use super::Studio;
use crate::debug::Snapshot;
use crate::editor::command::Tool;
use crate::editor::pane::Pane;
use crate::editor::request::{Gesture, Request};
use crate::project::Content;
use crate::scene::{Scene, SceneEdit, Thing};
use crate::tree::{FileId, FileKind};

/// How a scene with unsaved edits would start.
pub struct Scenery {
    scene: Arc<Scene>,
    /// That of the saved files, among which is its map.
    revision: u64,
    snapshot: Arc<Snapshot>,
}

impl Studio {
    pub(super) fn refresh_scenery(&mut self) {
        let (Some(name), Some(scene)) = (&self.player.scene, self.scene().cloned()) else {
            self.edits_scene = false;
            self.edited_scenery = None;
            return;
        };
        let revision = self.workspace.saved_revision;
        let is_fresh =
            |shown: &Scenery| Arc::ptr_eq(&shown.scene, &scene) && shown.revision == revision;
        if !self.edits_scene && !self.workspace.is_unsaved(&FileId::scene(name)) {
            self.edited_scenery = None;
        } else if !self.edited_scenery.as_ref().is_some_and(is_fresh) {
            let project = self.workspace.edited();
            let stage = project.stage(name);
            let snapshot =
                stage.map(|stage| Snapshot::of_stage(&project, &stage)).unwrap_or_default().into();
            self.edited_scenery = Some(Scenery { scene, revision, snapshot });
        }
    }

    /// The scene in view, with its unsaved edits.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.workspace.scene(self.player.scene.as_ref()?)
    }

    /// The ground, places and agents of the scene in view.
    pub fn scenery(&self) -> &Arc<Snapshot> {
        self.edited_scenery.as_ref().map_or(&self.player.snapshot, |scenery| &scenery.snapshot)
    }

    /// What is selected in the scene in view.
    pub fn thing(&self) -> Option<Thing> {
        let key = self.workspace.selection(&FileId::scene(self.player.scene.as_ref()?)).last()?;
        let scene = self.scene().filter(|_| self.edits_scene)?;
        serde_json::from_str(key).ok().filter(|thing| scene.name_of(thing).is_some())
    }

    pub fn select_thing(&mut self, thing: Option<Thing>) {
        if let Some(name) = &self.player.scene {
            self.workspace.select(&FileId::scene(name), selection_of(thing));
        }
    }

    /// Applies an edit to the scene in view, or says why it cannot be made.
    pub fn edit_scene(&mut self, edit: SceneEdit, gesture: Gesture) {
        let (Some(name), Some(before)) = (&self.player.scene, self.scene()) else { return };
        match before.edited(edit, self.thing(), &self.scenery().landmarks) {
            Ok((scene, selected)) if scene != **before => {
                let content = Content::Scene(scene.into());
                let selection = Some(selection_of(selected));
                self.workspace.change(&FileId::scene(name), |document| {
                    document.edit(content, selection, gesture)
                });
            }
            Ok((_, selected)) if selected != self.thing() => self.select_thing(selected),
            Ok(_) => {}
            Err(cause) => self.tell(Ok(format!("That cannot be done: {cause}."))),
        }
    }

    /// The selected thing, as a scene that holds nothing else.
    pub fn scene_excerpt(&self) -> Option<Scene> {
        Some(self.scene()?.excerpt(&self.thing()?, &self.scenery().landmarks))
    }

    pub fn paste_into_scene(&mut self, part: Scene) {
        self.edit_scene(SceneEdit::Paste(part.into(), self.scenery().grid.clone()), None);
    }

    /// Pauses the run, and shows the scene for editing.
    pub fn start_editing_scene(&mut self, in_front: Pane) {
        self.edits_scene = true;
        self.active = FileKind::Scene;
        self.request(Request::BringToFront(in_front));
        self.player.set_playing(false);
    }

    pub fn take_tool(&mut self, tool: Tool) {
        self.start_editing_scene(Pane::Preview);
        self.request(Request::PickTool(tool));
    }

    /// The preview runs what is saved, so this saves. False if that fails.
    pub fn finish_editing_scene(&mut self) -> bool {
        if !self.edits_scene {
            return true;
        }
        if self.workspace.unsaved().next().is_some() {
            if !self.save_all() {
                return false;
            }
            self.tell(Ok("Saved your edits, to play them.".to_owned()));
            self.player.restart(&self.workspace.saved);
        }
        let scene = self.scene().cloned().unwrap_or_default();
        let selected = self.thing();
        let selected = selected
            .and_then(|thing| if let Thing::Agent(index) = thing { Some(index) } else { None });
        let watched = self.player.watched.and_then(|body| scene.entry_of(body));
        let mut entries = selected.into_iter().chain(watched).chain(0..scene.agents.len());
        if let Some(index) = entries
            .find(|index| !scene.agents[*index].trees.is_empty())
            .filter(|index| Some(*index) != watched)
        {
            self.player.watched = Some(scene.first_body(index));
            self.player.send_settings();
        }
        self.edits_scene = false;
        true
    }
}

fn selection_of(thing: Option<Thing>) -> Vec<String> {
    thing.iter().map(Thing::key).collect()
}
