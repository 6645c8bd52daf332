//! How large a document may be. `docs/limits.md` states the same numbers.

/// Bytes in a tree, scene or map file.
pub const FILE_BYTES: usize = 32 << 20;
/// Bytes in a script.
pub const SCRIPT_BYTES: usize = 1 << 20;
/// Bytes in a file of Yarn.
pub const DIALOGUE_BYTES: usize = 16 << 20;
/// Nodes in one tree file, drafts included.
pub const NODES: usize = 50_000;
/// Levels of nodes in one tree file.
pub const DEPTH: usize = 128;
/// Variants that extend each other in a row.
pub const VARIANT_DEPTH: usize = 32;
/// Nodes in a tree once every subtree is put in its place.
pub const EXPANDED_NODES: usize = 200_000;
/// Levels of nodes once every subtree is put in its place.
pub const EXPANDED_DEPTH: usize = 256;
/// Nodes in all the brains of a scene together, with every subtree in its place.
pub const SCENE_NODES: usize = 10_000_000;
/// Levels of plain data: a parameter, a blackboard value, an event's data.
pub const DATA_DEPTH: usize = 64;
