//! Plays scenes without a window, and judges them.

pub mod playtest;
pub mod proof;
pub mod sweep;
