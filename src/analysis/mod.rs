//! What can be read from Lua source without running it.

pub mod curve;
mod facts;
pub mod lexer;
pub mod requires;
pub mod rows;
pub mod syntax;
pub mod write;

pub use facts::{Facts, facts, first_arguments};
