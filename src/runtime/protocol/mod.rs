//! The lines of a recording and of the live link, and the socket that carries them.

pub mod format;
pub mod orders;
pub mod wire;
