//! The worlds that earlier exports have left in a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::project::{Output, Project};
use crate::tree::{FileKind, composed};

const ENDING: &str = ".world.json";

pub fn world_path(folder: &Path, scene: &str) -> PathBuf {
    folder.join(format!("{scene}{ENDING}"))
}

/// The names of their scenes. Below the folder itself, only the project's present scenes are looked for,
/// since a game's folder may hold a million other files.
pub fn worlds(project: &Project, folder: &Path) -> BTreeSet<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let found = entries
        .filter_map(|entry| Some(composed(entry.file_name().to_str()?.strip_suffix(ENDING)?)));
    let names = found.chain(project.names(FileKind::Scene).map(str::to_owned));
    names.filter(|name| Output::World.is_at(&world_path(folder, name))).collect()
}
