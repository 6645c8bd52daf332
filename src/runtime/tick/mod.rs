//! A brain's tick. Every function here works on a [`Walk`], and reaches the kinds only through [`Behaviour`].
//!
//! Read it from the top: `passes` takes events and the update to the root, `lifecycle` tries, enters
//! and ends nodes, `guard` tests them, and `calls` runs their Lua.

pub mod calls;
pub mod commitment;
mod contents;
pub mod emit;
pub mod faults;
pub mod guard;
pub mod inputs;
pub mod lifecycle;
mod live;
pub mod locals;
pub mod passes;
mod plain;
pub mod plan;
mod recall;
pub mod restore;
pub mod restraint;
pub mod sleep;
mod walk;

pub use walk::{
    Behaviour, Claim, Failed, NodeState, Pass, Runnable, SLACK, Walk, leave_stage, take_stage,
};
