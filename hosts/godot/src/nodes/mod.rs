//! The classes that Godot sees. Their doc comments are their help in its editor, which shows them as plain text.
//!
//! They act on notifications, since a script that extends one would take the place of its `_enter_tree`.

mod brain;
mod bundle;
mod declarations;
mod thing;
mod world;

use godot::classes::Engine;
use godot::prelude::*;

fn is_in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

fn has_position(node: &Gd<Node>) -> bool {
    node.is_class("Node2D") || node.is_class("Node3D")
}

fn warnings(all: impl IntoIterator<Item = String>) -> PackedStringArray {
    all.into_iter().map(|warning| GString::from(&warning)).collect()
}
