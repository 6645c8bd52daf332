//! From the names of Godot's nodes to the names that trees use.

use godot::prelude::*;

/// `old mill` for a node called `OldMill`, and `herb 2` for `herb2`. A name with no capital letter keeps its spelling.
pub fn name_of(node: &Gd<Node>) -> String {
    let mut name = node.get_name().to_string();
    // Godot gives such a name to a second copy of a scene.
    if name.starts_with('@') && !node.get_scene_file_path().is_empty() {
        name = node.get_scene_file_path().get_file().get_basename().to_string();
    }
    if name.contains(char::is_uppercase) {
        return GString::from(&name).capitalize().to_string().to_lowercase();
    }
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    if stem.len() < name.len() && stem.ends_with(char::is_alphabetic) {
        name.insert(stem.len(), ' ');
    }
    name
}

/// What two spellings of one name have in common.
pub fn key_of(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `wolf` for `wolf#2`, and `herb` for `herb 3`.
pub fn kind_of(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    stem.strip_suffix([' ', '#']).filter(|_| stem.len() < name.len()).unwrap_or(name)
}

/// An agent's number follows a `#`.
pub fn agent_name_of(node: &Gd<Node>) -> String {
    let name = name_of(node);
    let kind = kind_of(&name);
    if kind == name { name } else { format!("{kind}#{}", &name[kind.len() + 1..]) }
}
