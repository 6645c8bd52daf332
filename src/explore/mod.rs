//! Plays scenes under their rules: one run, a playtest, a sweep of many seeds, or a proof.

pub mod junit;
pub mod node_path;
pub mod playtest;
pub mod proof;
pub mod rehearsal;
mod rules;
mod run;
pub mod sweep;

pub use node_path::{NodeKey, NodePath, TreeUse};
pub use run::{
    Captioner, Captions, Cue, Decision, Departure, Input, Playthrough, PreparedScene, Run,
    checkpoint_count,
};
