//! Starts, which are saved games that the project keeps, and how they follow a renaming.

use std::path::Path;
use std::sync::Arc;

use super::{Content, Project, read_text};
use crate::GameSave;
use crate::tree::{FileId, FileKind, Json, did_you_mean, limits};

/// The fields of a save whose texts are ids or words of Pleach's own, and never a name that a designer gives.
const OWN_WORDS: [&str; 14] = [
    "format", "tree", "script", "scene", "id", "within", "kind", "child", "resume", "done", "root",
    "status", "verdict", "fate",
];

/// Reads a file that `run --save-game` or a game has written.
pub fn open_saved_game(path: &Path) -> Result<Arc<GameSave>, String> {
    let read = |text: String| GameSave::read(&text).map_err(|fault| fault.located_in(&text));
    let save = read_text(path, limits::FILE_BYTES).and_then(read);
    save.map(Arc::new).map_err(|fault| fault.in_file(path))
}

impl Project {
    pub fn start(&self, name: &str) -> Result<Arc<GameSave>, String> {
        match self.files.get(&FileId::start(name)).map(|file| &file.content) {
            Some(Ok(Content::Start(save))) => Ok(save.clone()),
            Some(Err(problem)) => Err(problem.to_string()),
            _ => {
                let hint = did_you_mean(name, self.names(FileKind::Start));
                Err(format!("there is no start \"{name}\"{hint}"))
            }
        }
    }

    /// The scene in which a start was kept, if the project still has it.
    pub fn scene_of_start(&self, name: &str) -> Option<String> {
        let scene = self.start(name).ok()?.0.world["scene"].as_str()?.to_owned();
        self.scene(&scene).is_some().then_some(scene)
    }

    /// The starts that were kept in this scene, or in none that is known.
    pub fn starts_of(&self, scene: &str) -> impl Iterator<Item = &str> {
        let fits = move |name: &&str| self.scene_of_start(name).is_none_or(|own| own == scene);
        self.names(FileKind::Start).filter(fits)
    }
}

fn edited(save: &Arc<GameSave>, edit: impl FnOnce(&mut Json)) -> Content {
    let mut data = save.to_data();
    edit(&mut data);
    Content::Start(GameSave::from_data(data).map_or_else(|_| save.clone(), Arc::new))
}

/// The save with `to` for each reference to the file `from`.
pub(super) fn retarget(save: &Arc<GameSave>, from: &FileId, to: &str) -> Content {
    let rename = |name: Option<&mut Json>| {
        if let Some(name) = name.filter(|name| **name == from.name) {
            *name = to.into();
        }
    };
    edited(save, |data| {
        if from.kind == FileKind::Scene {
            rename(data.pointer_mut("/world/scene"));
        }
        for agent in values_of(data.get_mut("agents")) {
            for brain in values_of(agent.get_mut("brains")) {
                rename(brain.get_mut("tree").filter(|_| from.kind == FileKind::Tree));
                for node in values_of(brain.get_mut("nodes")) {
                    rename(node.get_mut("script").filter(|_| from.kind == FileKind::Script));
                }
            }
        }
    })
}

/// The save with a new name for a key of each agent's blackboard, or else of the shared one.
pub(super) fn rename_key(save: &Arc<GameSave>, is_shared: bool, old: &str, new: &str) -> Content {
    let rename = |word: &str| (word == old).then(|| new.to_owned());
    let in_board = |board: &mut Json| {
        rename_fields(board.get_mut("values"), &rename);
        rename_texts(board.get_mut("kept"), &rename);
    };
    edited(save, |data| {
        if is_shared {
            if let Some(board) = data.get_mut("shared") {
                in_board(board);
            }
            rename_texts(data.pointer_mut("/world/unset"), &rename);
            return;
        }
        for agent in values_of(data.get_mut("agents")) {
            if let Some(board) = agent.get_mut("blackboard") {
                in_board(board);
            }
            for brain in values_of(agent.get_mut("brains")) {
                rename_texts(brain.get_mut("unset"), &rename);
                // A running node keeps its parameters, of which one may be the key's name.
                for node in values_of(brain.get_mut("nodes")) {
                    for param in values_of(node.get_mut("params")) {
                        rename_texts(param.get_mut("value"), &rename);
                    }
                }
            }
        }
        for body in values_of(data.pointer_mut("/world/bodies")) {
            rename_texts(body.get_mut("unset"), &rename);
        }
    })
}

/// The save with what `rename` makes of each name of an agent, a place, a thing, an item, a quest or an event.
pub(super) fn rename_names(
    save: &Arc<GameSave>,
    rename: &dyn Fn(&str) -> Option<String>,
) -> Content {
    edited(save, |data| {
        rename_texts(Some(data), rename);
        for path in
            ["/agents", "/kit/items", "/kit/journals", "/kit/claims", "/kit/tokens", "/world/doors"]
        {
            rename_fields(data.pointer_mut(path), rename);
        }
        for bag in values_of(data.pointer_mut("/kit/items")) {
            rename_fields(Some(bag), rename);
        }
        for body in values_of(data.pointer_mut("/world/bodies")) {
            rename_fields(body.get_mut("accepted"), rename);
            rename_fields(body.get_mut("relations"), rename);
        }
    })
}

fn values_of(data: Option<&mut Json>) -> Vec<&mut Json> {
    match data {
        Some(Json::Array(items)) => items.iter_mut().collect(),
        Some(Json::Object(fields)) => fields.values_mut().collect(),
        _ => Vec::new(),
    }
}

fn rename_fields(data: Option<&mut Json>, rename: &dyn Fn(&str) -> Option<String>) {
    if let Some(Json::Object(fields)) = data {
        let renamed = |(key, value): (String, Json)| (rename(&key).unwrap_or(key), value);
        *fields = std::mem::take(fields).into_iter().map(renamed).collect();
    }
}

fn rename_texts(data: Option<&mut Json>, rename: &dyn Fn(&str) -> Option<String>) {
    match data {
        Some(Json::String(text)) => *text = rename(text).unwrap_or_else(|| std::mem::take(text)),
        Some(Json::Array(items)) => {
            for item in items {
                rename_texts(Some(item), rename);
            }
        }
        Some(Json::Object(fields)) => {
            // A parameter's name is its script's.
            let is_param = fields.contains_key("value");
            for (key, item) in fields {
                if !(OWN_WORDS.contains(&key.as_str()) || is_param && key == "name") {
                    rename_texts(Some(item), rename);
                }
            }
        }
        _ => {}
    }
}
