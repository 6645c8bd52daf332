//! Every integration test, in one binary: each further one would link the whole crate again.

#![recursion_limit = "256"]

mod cli;
mod debug;
mod depth;
mod games;
mod import;
mod import_behaviour;
mod layers;
mod merge;
mod preview;
mod project;
mod runtime;
mod support;
#[cfg(feature = "editor")]
mod window;
