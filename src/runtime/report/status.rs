//! How a node stands, and which node it is.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
    pub(crate) const ALL: [Self; 5] =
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

    pub(crate) fn of(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Which node something happened to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether it is a service of some node.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_service: bool,
    /// The subtree node that runs its tree, if that is not the brain's own. It tells two uses of one subtree apart.
    pub caller: Option<Arc<NodeInfo>>,
}

impl std::hash::Hash for NodeInfo {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (&self.tree, &self.id, &self.caller).hash(hasher);
    }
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
