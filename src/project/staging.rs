//! Gives a project's scenes their maps and trees, for the preview and for a game.

use std::sync::Arc;

use super::Project;
use super::map::{self, ArtSource, MapContents};
use crate::scene::{DIALOGUE_TREE, Files, Ground, Map, Scene, Shipped, Stage};
use crate::tree::{FileId, FileKind, Hints, Problem, Tree, did_you_mean};

impl Project {
    /// The scene, checked. An error means that it is missing or cannot be read.
    pub fn stage(&self, name: &str) -> Result<Stage, Problem> {
        self.stage_with_hints(name, &Hints::default())
    }

    pub fn stage_with_hints(&self, name: &str, hints: &Hints) -> Result<Stage, Problem> {
        let file = FileId::scene(name);
        let Some(entry) = self.files.get(&file) else {
            let hint = did_you_mean(name, self.names(FileKind::Scene));
            return Err(Problem::error(&file, format!("there is no scene \"{name}\"{hint}")));
        };
        entry.content.clone()?;
        let scene = self.scene(name).cloned().unwrap_or_default();
        Ok(Stage::new(name, scene, &entry.text, self, hints, None))
    }

    fn map_contents(&self, map: &Map) -> Option<Result<MapContents, Problem>> {
        let file = FileId::new(FileKind::Map, &map.file);
        self.files.contains_key(&file).then(|| map::read(self, &file, map))
    }

    /// The pictures of the scene's map file, if it has any.
    pub fn art(&self, scene: &Scene) -> Option<Arc<ArtSource>> {
        self.map_contents(&scene.map)?.ok()?.art
    }

    /// The text of a game's file for a scene that has no errors.
    pub fn world_file(&self, name: &str) -> Result<String, Problem> {
        let stage = self.stage(name)?;
        let ground = self.ground(&stage.scene.map).transpose()?.map(|(ground, _)| ground);
        Ok(Shipped::write(&stage.scene, ground, self.briefing(&stage)))
    }
}

impl Files for Project {
    fn has(&self, file: &FileId) -> bool {
        self.files.contains_key(file)
            || *file == FileId::tree(DIALOGUE_TREE) && self.dialogue_files().next().is_some()
    }

    fn names_of(&self, kind: FileKind) -> Vec<&str> {
        self.names(kind).collect()
    }

    fn tree_named(&self, name: &str) -> Option<&Tree> {
        self.tree(name).map(Arc::as_ref)
    }

    fn ground(&self, map: &Map) -> Option<Result<(Ground, Vec<String>), Problem>> {
        let parts =
            |MapContents { grid, landmarks, warnings, .. }| (Ground { grid, landmarks }, warnings);
        Some(self.map_contents(map)?.map(parts))
    }
}
