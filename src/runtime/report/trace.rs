//! What brains did, as one stream of typed events. The Lua runtime emits the same events, as tables
//! in the shape of their JSON. They hold values and no wording: words are made where they are shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::status::{NodeInfo, Status, Step};
use crate::tree::Json;
use crate::tree::json::is_default;

/// A brain's place in its library's spawn order, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BrainId(pub u64);

/// How much a brain tells. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Off,
    /// `Enter`, `Exit` and `Pass`.
    Steps,
    /// `Params`.
    Params,
    /// `Call`, and `Return` with no answer.
    Calls,
    /// Every event, with the answers of calls.
    Reasons,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub brain: BrainId,
    pub node: Arc<NodeInfo>,
    #[serde(flatten)]
    pub what: What,
}

/// `N` is how it names other nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum What<N = Arc<NodeInfo>> {
    /// What the node's expressions gave to its parameters. It is about to be entered.
    Params {
        params: BTreeMap<String, Json>,
    },
    Enter,
    Exit {
        status: Status,
    },
    /// The node was tried and not entered: it is a condition, or its guard was closed or raised an error.
    Pass {
        status: Status,
    },
    Call {
        called: Called,
    },
    Return {
        called: Called,
        answer: Option<Answer>,
    },
    /// The node's own rule kept it from being entered, for so many more seconds if that is known.
    Closed {
        seconds: Option<f64>,
    },
    Chance {
        chance: f64,
        drawn: f64,
    },
    /// The node has won a draw among these siblings, each with its weight.
    Draw {
        weights: Vec<(N, f64)>,
    },
    /// An interrupting selector has looked at this child, which is not running.
    Gate {
        open: bool,
        was_open: bool,
        interrupts: bool,
    },
    Recheck {
        holds: bool,
    },
    TimedOut,
    /// This node would have been stopped or would have taken over, but for that uninterruptible one.
    HeldOff {
        by: N,
    },
    /// A utility selector has worked out its children's scores.
    Scores {
        #[serde(default = "Vec::new")]
        scores: Vec<(N, f64)>,
    },
    /// This child of a utility selector beats the running one, which is about to be aborted.
    Outscores,
    /// A schedule has looked at this entry, which is not running.
    Entry {
        standing: Standing,
    },
    /// The hours of this running entry are over, so it is about to be aborted.
    HoursOver,
    /// The transition with this number, from 1, leads away from this state: to another, or with none, out of the machine.
    Transition {
        from_any: bool,
        number: u32,
        to: Option<N>,
    },
    /// This state has ended, and stays the current one while its transitions are tested.
    Rests,
    /// This state was already tried in this pass, and waits for the next tick.
    Waits,
    /// This answer is among a choice's options, or is not.
    Offered {
        open: bool,
    },
    /// This answer was picked.
    Picked,
    /// The node is about to abort its children and exit.
    Ending {
        status: Status,
    },
    /// This and the rest are found only in a game's recording.
    Heard {
        event: String,
        #[serde(default)]
        data: Json,
    },
    Print {
        text: String,
    },
    Error {
        message: String,
        script: Option<String>,
        line: Option<u32>,
    },
    /// A key of the blackboard has changed, in that hook of the node's script or else between ticks.
    Wrote {
        key: String,
        #[serde(default)]
        value: Json,
        hook: Option<Hook>,
    },
}

impl<N> What<N> {
    /// For an entry, an exit or a pass: how the number of the node's runs changes, and its result.
    pub(crate) fn standing(&self) -> Option<(i32, Option<Status>)> {
        match *self {
            Self::Enter => Some((1, None)),
            Self::Exit { status } => Some((-1, Some(status))),
            Self::Pass { status } => Some((0, Some(status))),
            _ => None,
        }
    }

    /// The same with nodes named in another way, and with only such numbers as JSON can hold.
    pub(crate) fn renamed<M, E>(
        self,
        mut name: impl FnMut(N) -> Result<M, E>,
    ) -> Result<What<M>, E> {
        let finite = |number: f64| number.clamp(-1e308, 1e308);
        let mut list = |list: Vec<(N, f64)>| -> Result<Vec<_>, E> {
            list.into_iter().map(|(node, number)| Ok((name(node)?, finite(number)))).collect()
        };
        Ok(match self {
            Self::Draw { weights } => What::Draw { weights: list(weights)? },
            Self::Scores { scores } => What::Scores { scores: list(scores)? },
            Self::Transition { from_any, number, to } => {
                What::Transition { from_any, number, to: to.map(name).transpose()? }
            }
            Self::HeldOff { by } => What::HeldOff { by: name(by)? },
            Self::Closed { seconds } => What::Closed { seconds: seconds.map(finite) },
            Self::Chance { chance, drawn } => What::Chance { chance: finite(chance), drawn },
            Self::Params { params } => What::Params { params },
            Self::Enter => What::Enter,
            Self::Exit { status } => What::Exit { status },
            Self::Pass { status } => What::Pass { status },
            Self::Call { called } => What::Call { called },
            Self::Return { called, answer } => What::Return { called, answer },
            Self::Gate { open, was_open, interrupts } => What::Gate { open, was_open, interrupts },
            Self::Recheck { holds } => What::Recheck { holds },
            Self::TimedOut => What::TimedOut,
            Self::Outscores => What::Outscores,
            Self::Entry { standing } => What::Entry { standing },
            Self::HoursOver => What::HoursOver,
            Self::Rests => What::Rests,
            Self::Waits => What::Waits,
            Self::Offered { open } => What::Offered { open },
            Self::Picked => What::Picked,
            Self::Ending { status } => What::Ending { status },
            Self::Heard { event, data } => What::Heard { event, data },
            Self::Print { text } => What::Print { text },
            Self::Error { message, script, line } => What::Error { message, script, line },
            Self::Wrote { key, value, hook } => What::Wrote { key, value, hook },
        })
    }
}

/// What a schedule found when it looked at an entry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    OutOfHours,
    /// It has failed or was skipped, and is not yet to be tried again.
    Spent,
    /// It has `once`, and has been done in this stretch.
    Done,
    Closed,
    Open,
}

/// Which of a node's pieces of Lua is called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "part", rename_all = "snake_case")]
pub enum Called {
    /// A script whose top level only defines things may have been run for another brain instead.
    TopLevel {
        script: Arc<str>,
    },
    Hook {
        script: Arc<str>,
        hook: Hook,
    },
    Expression {
        field: Arc<str>,
        text: Arc<str>,
    },
}

/// What a call came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    #[serde(skip_serializing_if = "is_default")]
    pub raised: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Json,
    /// The event's name for `trigger`, and the status for `exit`.
    #[serde(skip_serializing_if = "is_default")]
    pub argument: Json,
    /// What a `detect` or an expression read, such as `bb.gold`, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub reads: Vec<Read>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub name: String,
    #[serde(default)]
    pub value: Json,
}

impl Event {
    /// The same, as [`Library::on_step`](crate::Library::on_step) gives it.
    pub fn step(&self) -> Option<Step<'_>> {
        match self.what {
            What::Enter => Some(Step::Enter(&self.node)),
            What::Exit { status } => Some(Step::Exit(&self.node, status)),
            What::Pass { status } => Some(Step::Pass(&self.node, status)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hook {
    Detect,
    Enter,
    Update,
    Trigger,
    Exit,
}

impl Hook {
    pub const ALL: [Self; 5] = [Self::Detect, Self::Enter, Self::Update, Self::Trigger, Self::Exit];

    pub fn word(self) -> &'static str {
        ["detect", "enter", "update", "trigger", "exit"][self as usize]
    }

    pub(crate) fn bit(self) -> u8 {
        1 << self as u8
    }
}
