//! What Godot's scene tree says of a node's fate and origin.

use godot::prelude::*;

/// Whether it will be freed at the end of this frame, as the old level is when a game adds the next one at once.
pub fn is_doomed(node: &Gd<Node>) -> bool {
    std::iter::successors(Some(node.clone()), |node| node.get_parent())
        .any(|node| node.is_queued_for_deletion())
}

/// What names this node again when its level is loaded afresh, and names no node of another level.
pub fn address_of(node: &Gd<Node>) -> String {
    let level = std::iter::successors(node.get_owner(), |node| node.get_owner()).last();
    match level {
        Some(level) => format!("{}:{}", level.get_scene_file_path(), level.get_path_to(node)),
        None => node.get_path().to_string(),
    }
}
