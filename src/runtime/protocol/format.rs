//! The lines of a recording, which are also what a game sends over the link. `docs/formats.md` describes them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::runtime::report::{Called, Message, NodeInfo, Status, What};
use crate::tree::Json;
use crate::tree::json::Format;

pub const FORMAT: Format = Format { name: "pleach-recording", version: 1 };
/// Bytes in one line, of a file or of the link.
pub const LONGEST_LINE: usize = 32 << 20;

/// The ids of the subtree nodes above a node, and then its own.
pub type Path = Vec<String>;

pub fn path_of(node: &NodeInfo) -> Path {
    node.callers().into_iter().chain([node]).map(|node| node.id.clone()).collect()
}

/// Every line but the first, which holds `format`, `version` and `bundle`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// What the game runs after a reload.
    Bundle(Box<RawValue>),
    /// A new frame begins whenever a brain ticks for a second time.
    Frame(u64),
    /// Reading can begin here: each brain gives its state before its next tick.
    Keyframe(bool),
    Shared(Json),
    /// A brain is there, whether or not it is followed.
    Listed(Who),
    State(State),
    Tick(Tick),
    /// The editor has changed a blackboard.
    Set(Set),
    /// This brain was stopped.
    Gone(u64),
    /// This and the rest are only for the link.
    Hello(Hello),
    Hit(Hit),
    Refused(String),
    Ping(bool),
}

impl Line {
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a line is plain data")
    }
}

/// An agent is the brains that have one name and one blackboard. Its number is that of the first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Who {
    pub agent: u64,
    pub brain: u64,
    pub name: Option<String>,
    pub tree: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct State {
    #[serde(flatten)]
    pub who: Who,
    pub status: Status,
    pub at: Option<[f64; 2]>,
    /// Parents first.
    #[serde(default)]
    pub running: Vec<Path>,
    pub bb: serde_json::Map<String, Json>,
}

/// A tick that is like the brain's last, and in which nothing happened, is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick<N = Path> {
    pub agent: u64,
    pub brain: u64,
    /// The brain's own count, from 1.
    pub tick: u64,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<[f64; 2]>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step<N>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step<N = Arc<NodeInfo>> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<N>,
    #[serde(flatten)]
    pub what: What<N>,
}

impl<N> Step<N> {
    pub fn renamed<M, E>(self, mut name: impl FnMut(N) -> Result<M, E>) -> Result<Step<M>, E> {
        Ok(Step { node: self.node.map(&mut name).transpose()?, what: self.what.renamed(name)? })
    }

    /// Whether it is more than a look at how things stand.
    pub fn is_news(&self) -> bool {
        use What::*;
        matches!(
            self.what,
            Enter | Exit { .. } | Heard { .. } | Print { .. } | Error { .. } | Wrote { .. }
        )
    }

    /// Whether the two differ at most in that a little time has passed.
    pub fn is_like(&self, other: &Self) -> bool
    where
        N: PartialEq,
    {
        let reads_clock = |what: &What<N>| matches!(what, What::Return { called: Called::Expression { field, .. }, .. } if &**field == "the clock");
        self.node == other.node
            && match (&self.what, &other.what) {
                (What::Closed { seconds: one }, What::Closed { seconds: two }) => {
                    one.map(f64::ceil) == two.map(f64::ceil)
                }
                (one, two) => one == two || (reads_clock(one) && reads_clock(two)),
            }
    }
}

impl Step {
    pub fn of(message: Message<'_>) -> Option<Self> {
        match message {
            Message::Print(text) => {
                Some(Self { node: None, what: What::Print { text: text.to_owned() } })
            }
            Message::Error(error) => {
                let message = error.message.clone();
                let script = error.script.clone();
                let what = What::Error { message, script, line: error.line };
                Some(Self { node: error.node.clone(), what })
            }
            Message::Warning(_) => None,
        }
    }

    pub fn by_path(self) -> Step<Path> {
        let Ok(step) = self.renamed(|node| Ok::<_, std::convert::Infallible>(path_of(&node)));
        step
    }
}

impl Tick<Arc<NodeInfo>> {
    pub fn by_path(&self) -> Tick {
        let Self { agent, brain, tick, status, at, .. } = *self;
        let steps = self.steps.iter().cloned().map(Step::by_path).collect();
        Tick { agent, brain, tick, status, at, steps }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Set {
    pub agent: u64,
    pub key: String,
    #[serde(default)]
    pub value: Json,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: u64,
    /// The first half of the token.
    #[serde(default)]
    pub token: String,
    /// How many there have been.
    #[serde(default)]
    pub brains: u64,
}

/// This step has hit a breakpoint, and the game has paused.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hit {
    pub brain: u64,
    pub step: Step<Path>,
    /// The error that the breakpoint's condition raised.
    pub trouble: Option<String>,
}
