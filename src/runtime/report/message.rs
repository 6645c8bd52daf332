//! What a running library writes to the game's log.

use std::fmt;
use std::sync::Arc;

use super::status::NodeInfo;

/// Something for the game's log.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Message<'a> {
    /// A script called `print`.
    Print(&'a str),
    /// A script or an expression failed. Other nodes and agents carry on.
    Error(&'a ScriptError),
    /// Something went on differently than it should, such as a save whose tree has changed.
    Warning(&'a str),
}

/// An error in a script or an expression, with where it happened.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ScriptError {
    /// The cause.
    pub message: String,
    /// The script or module at fault; none for an expression in the tree.
    pub script: Option<String>,
    /// The line in that script.
    pub line: Option<u32>,
    /// The node that ran it.
    pub node: Option<Arc<NodeInfo>>,
    /// The name that its brain was spawned with.
    pub agent: Option<String>,
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.script, self.line) {
            (Some(script), Some(line)) => write!(f, "{script}:{line}: ")?,
            (Some(script), None) => write!(f, "{script}: ")?,
            (None, _) => {}
        }
        f.write_str(&self.message)?;
        if let Some(node) = &self.node {
            write!(f, " (tree \"{}\", node \"{}\"", node.tree, node.id)?;
            if let Some(agent) = &self.agent {
                write!(f, ", agent \"{agent}\"")?;
            }
            f.write_str(")")?;
        }
        Ok(())
    }
}

impl std::error::Error for ScriptError {}
