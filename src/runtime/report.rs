//! What a running library tells the game.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::sandbox::LuaFault;

/// How a node, or a whole tree, stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It has not ended.
    Running,
    /// It did its job.
    Success,
    /// It tried and could not.
    Failure,
    /// Its guard was closed, or it had nothing to do.
    Skipped,
    /// It was stopped from above.
    Aborted,
}

impl Status {
    pub(super) const ALL: [Self; 5] =
        [Self::Running, Self::Success, Self::Failure, Self::Skipped, Self::Aborted];

    /// The word that scripts and traces use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Skipped => "skipped",
            Self::Aborted => "aborted",
        }
    }

    pub(super) fn of(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Which node something happened to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeInfo {
    /// The tree file that the node stands in.
    pub tree: String,
    /// Its id in that file.
    pub id: String,
    /// Its name, or else what it does: "Move to office".
    pub label: String,
    /// Whether it is an action.
    pub is_action: bool,
    /// Whether timelines show its runs: it is an action, an await or a choice, or a named part of a day or a quest.
    #[doc(hidden)]
    pub is_activity: bool,
    /// The subtree node that runs its tree, if that is not the brain's own. It tells two uses of one subtree apart.
    pub caller: Option<Arc<NodeInfo>>,
}

impl NodeInfo {
    /// The subtree nodes above it, outermost first.
    pub(crate) fn callers(&self) -> Vec<&Self> {
        let callers = std::iter::successors(self.caller.as_deref(), |node| node.caller.as_deref());
        let mut callers = Vec::from_iter(callers);
        callers.reverse();
        callers
    }
}

/// One step of a brain, in the order in which it happened.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Step<'a> {
    /// The node is about to be entered.
    Enter(&'a Arc<NodeInfo>),
    /// An entered node has exited.
    Exit(&'a Arc<NodeInfo>, Status),
    /// The node was tried and not entered: a condition, a closed guard, or an error in the guard.
    Pass(&'a Arc<NodeInfo>, Status),
}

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

impl From<LuaFault> for ScriptError {
    fn from(LuaFault { mut message, script, line, spent }: LuaFault) -> Self {
        if spent.is_some() {
            message += "; it is switched off until it is reloaded";
        }
        Self { message, script, line, node: None, agent: None }
    }
}
