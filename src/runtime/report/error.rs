//! What can go wrong in a game's own calls. Errors in scripts are reported, not returned.

use crate::tree::Problem;

/// Why a call to a [`Library`](crate::Library) or a [`Brain`](crate::Brain) was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bundle cannot be read or run. Each line names a file, a place and a cause.
    #[error("{}", .0.join("\n"))]
    Invalid(Vec<String>),
    /// The library holds no tree of this name.
    #[error("there is no tree \"{0}\"")]
    UnknownTree(String),
    /// `dt` was negative, infinite or not a number.
    #[error("a tick's dt must be 0 seconds or more")]
    BadTimeStep,
    /// Brains cannot be ticked, stopped or reloaded from inside a script's call.
    #[error("a script is running; tick, stop and reload only between ticks")]
    Busy,
    /// Too many events wait for one brain's next tick.
    #[error("more events were sent to one brain than the limit of {0} a tick")]
    TooManyEvents(usize),
    /// Scripts hold more memory than the library's limit. It runs nothing further.
    #[error("scripts hold more than the memory limit of {} MB; most was taken by {script}", .limit >> 20)]
    OutOfMemory {
        /// The script that took most of what is still held.
        script: String,
        /// The limit, in bytes.
        limit: usize,
    },
    /// A [`Link`](crate::Link) cannot be made so.
    #[error("{0}")]
    Link(String),
    /// Lua refused one of the game's own values or functions.
    #[error("{0}")]
    Lua(String),
}

impl Error {
    pub(crate) fn invalid(problems: impl IntoIterator<Item = Problem>) -> Self {
        Self::Invalid(problems.into_iter().map(|problem| problem.to_string()).collect())
    }
}

impl From<mlua::Error> for Error {
    fn from(error: mlua::Error) -> Self {
        Self::Lua(error.to_string())
    }
}
