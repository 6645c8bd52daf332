//! A bundle as a resource of Godot's, for the add-on in `hosts/godot`.

use std::path::{Path, PathBuf};

use super::Options;
use crate::Bundle;
use crate::project::read_text;

/// Where the bundle goes in the Godot project at `folder`.
pub fn file_in(folder: &Path, options: &Options) -> Result<PathBuf, String> {
    if options.lua || options.starter.is_some() {
        return Err(
            "a game in Godot takes no Lua files and no starter host; the add-on is its host"
                .to_owned(),
        );
    }
    if !folder.join("project.godot").is_file() {
        return Err(format!(
            "{} is not a Godot project: it has no project.godot",
            folder.display()
        ));
    }
    Ok(folder.join("pleach").join("bundle.tres"))
}

pub fn missing_add_on(folder: &Path) -> Option<String> {
    let add_on = folder.join("addons").join("pleach");
    let advice = "copy the folder addons from Pleach's download into the Godot project";
    (!add_on.is_dir()).then(|| format!("there is no {}; {advice}", add_on.display()))
}

/// Scenes refer to a resource by the id that Godot gives it, so the one in the file at `path` is kept.
pub fn resource(path: &Path, bundle: &Bundle) -> String {
    let earlier = read_text(path, usize::MAX).unwrap_or_default();
    let header = earlier.lines().next().unwrap_or_default();
    let id = header.split([' ', ']']).find(|field| field.starts_with("uid=\"uid://"));
    let id = id.map(|field| format!(" {field}")).unwrap_or_default();
    // Godot reads a resource slowly, and most of a large bundle is indentation.
    let json = bundle.to_json();
    let text = Vec::from_iter(json.lines().map(str::trim_start))
        .join("\n")
        .replace('\\', "\\\\")
        .replace('"', "\\\"");
    format!("[gd_resource type=\"PleachBundle\" format=3{id}]\n\n[resource]\njson = \"{text}\"\n")
}
