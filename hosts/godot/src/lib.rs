//! Pleach as an add-on for Godot 4. `nodes` has the classes that Godot sees, and `game` runs the brains.
//!
//! A script may call the game's GDScript, which may call these classes again. So no class is borrowed while Lua or GDScript
//! runs: each holds an `Rc` to its part of the game, whose fields are cells.

mod game;
mod names;
mod nodes;
mod scene;

use godot::prelude::*;

struct Extension;

// SAFETY: the bindings ask for this keyword since they cannot vouch for the engine's own code.
#[gdextension]
unsafe impl ExtensionLibrary for Extension {}
