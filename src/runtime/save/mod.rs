//! A brain as plain data, for a saved game. The Lua runtime writes and reads the same.

mod plain;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use plain::ObjectIds;
pub(super) use read::{keeps_params, lacks_match, start};
pub(super) use write::save;

use super::Error;
use super::compile::{Compiled, Flat, Rule};
use crate::tree::Json;
use crate::tree::json::{Fault, Format, is_default};

const FORMAT: Format = Format { name: "pleach-save", version: 1 };

/// What a brain needs to go on in another process. [`Brain::save`](crate::Brain::save) makes one,
/// and [`Spawn::restore`](crate::Spawn::restore) takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Save(Box<File>);

impl Save {
    /// Reads what [`to_json`](Self::to_json) wrote, or the Lua runtime's save as JSON.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        // Not the reader of trees: 3.0 must stay a float, as Lua had it.
        let data = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let file = data
            .map_err(|error| Fault::new(format!("not valid JSON: {error}")))
            .and_then(|data| FORMAT.open::<File>(data));
        let file = file.and_then(|file| match super::random::Random::from_state(file.random) {
            Some(_) if file.clock >= 0.0 => Ok(file),
            _ => Err(Fault::new("its \"clock\" or \"random\" is out of range")),
        });
        file.map(|file| Self(file.into()))
            .map_err(|fault| Error::Invalid(vec![format!("save: {}", fault.message)]))
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        FORMAT.wrap(&self.0).to_string()
    }

    /// The name of the tree that the brain ran.
    pub fn tree(&self) -> &str {
        &self.0.tree
    }

    /// The key of each value that is not plain data, has no [id](ObjectIds), and so is not in the save, such as `bb.target`.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.0.left_out.iter().map(String::as_str)
    }

    pub(super) fn status(&self) -> super::Status {
        self.0.status.status()
    }

    /// The same brain once everything that runs has been aborted, and its root is to be tried again.
    pub(super) fn started_again(mut self) -> Self {
        let file = &mut *self.0;
        file.nodes.retain(|kept| kept.counts());
        for kept in &mut file.nodes {
            if std::mem::take(&mut kept.running) && kept.acted {
                kept.spent =
                    if kept.kind == "limit" { kept.spent + 1.0 } else { file.clock + kept.amount };
            }
        }
        file.events.retain(|waiting| waiting.to.is_none());
        if matches!(file.root, Stand::Running | Stand::Due) {
            (file.root, file.status) = (Stand::Due, Word::Running);
        }
        self
    }
}

/// Empty lists are left out, since JSON libraries for Lua do not agree on how to write one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct File {
    tree: String,
    clock: f64,
    random: [f64; 2],
    root: Stand,
    status: Word,
    #[serde(default, skip_serializing_if = "is_default")]
    bb: Json,
    /// The root's `args` as they are, and those that the game gave.
    #[serde(default, skip_serializing_if = "is_default")]
    args: Vec<Entry>,
    #[serde(default, skip_serializing_if = "is_default")]
    given: Vec<Entry>,
    /// Those that run, parents first, and those that count.
    #[serde(default, skip_serializing_if = "is_default")]
    nodes: Vec<Kept>,
    #[serde(default, skip_serializing_if = "is_default")]
    events: Vec<Waiting>,
    #[serde(default, skip_serializing_if = "is_default")]
    left_out: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stand {
    Due,
    Running,
    Ended,
    Stopped,
}

/// In the order of [`Status::ALL`](crate::Status).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    Running,
    Success,
    Failure,
    Skipped,
    Aborted,
}

impl Word {
    fn of(status: super::Status) -> Self {
        [Self::Running, Self::Success, Self::Failure, Self::Skipped, Self::Aborted][status as usize]
    }

    fn status(self) -> super::Status {
        super::Status::ALL[self as usize]
    }
}

/// A parameter or an argument. One with no value is nil; one that has no entry is worked out anew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    value: Json,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Waiting {
    event: String,
    #[serde(default, skip_serializing_if = "is_default")]
    data: Json,
    /// The one of `nodes`, counted from 1, that it is for.
    #[serde(default, skip_serializing_if = "is_default")]
    to: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    id: String,
    /// The ids of the subtree nodes that it stands under.
    #[serde(skip_serializing_if = "is_default")]
    within: Vec<String>,
    kind: String,
    #[serde(skip_serializing_if = "is_default")]
    script: String,
    /// When a cooldown opens again, or a limit's or a repeat's runs so far.
    #[serde(skip_serializing_if = "is_default")]
    spent: f64,
    /// The child at which a sequence resumes.
    #[serde(skip_serializing_if = "is_default")]
    resume: Option<String>,

    #[serde(skip_serializing_if = "is_default")]
    running: bool,
    #[serde(skip_serializing_if = "is_default")]
    elapsed: f64,
    #[serde(skip_serializing_if = "is_default")]
    params: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    args: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    memory: Json,
    /// How a callback has told it to finish.
    #[serde(skip_serializing_if = "is_default")]
    verdict: Option<Word>,
    /// Its `times` or `seconds`; for a timeout, its deadline.
    #[serde(skip_serializing_if = "is_default")]
    amount: f64,
    #[serde(skip_serializing_if = "is_default")]
    child: Option<String>,
    /// The children that a sequence or a parallel is done with.
    #[serde(skip_serializing_if = "is_default")]
    done: Vec<String>,
    /// For each of a selector's children that is not 0: its weight, or 1 for an open gate.
    #[serde(skip_serializing_if = "is_default")]
    marks: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    succeeded: bool,
    #[serde(skip_serializing_if = "is_default")]
    failed: bool,
    #[serde(skip_serializing_if = "is_default")]
    acted: bool,
}

impl Kept {
    fn counts(&self) -> bool {
        ["limit", "cooldown"].contains(&self.kind.as_str())
    }

    /// What a node must share with the saved one to be the same node. A count outlasts its script.
    fn identity(&self) -> (&[String], &str, &str, &str) {
        (&self.within, &self.id, &self.kind, if self.counts() { "" } else { &self.script })
    }

    /// Each of the tree's nodes, with nothing but its identity.
    fn blanks(tree: &Compiled) -> Vec<Self> {
        let mut scopes = vec![Vec::new(); tree.counts.scopes as usize];
        let blank = |node: &Flat| {
            let (id, within) =
                (node.definition.info.id.clone(), scopes[node.scope as usize].clone());
            if node.rule == Rule::Subtree {
                scopes[tree.node(node.children.start).scope as usize] =
                    [&within[..], std::slice::from_ref(&id)].concat();
            }
            let script = node.definition.script.as_ref().map(|script| script.name.clone());
            Self {
                id,
                within,
                kind: node.rule.word().to_owned(),
                script: script.unwrap_or_default(),
                ..Self::default()
            }
        };
        tree.nodes.iter().map(blank).collect()
    }
}
