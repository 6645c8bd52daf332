//! A brain as plain data, for a saved game. The Lua runtime writes and reads the same.

mod plain;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use plain::ObjectIds;
pub(super) use read::{Matches, keeps_params, lacks_match, start};
pub(super) use write::{Writer, save};

use super::compile::{Compiled, CompiledNode, Index};
use super::kinds::dispatch;
use super::{Error, Status};
use crate::chance::Random;
use crate::tree::Json;
use crate::tree::json::{Fault, Format, is_default};

const FORMAT: Format = Format { name: "pleach-save", version: 2 };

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
        let file = file.and_then(|file| match Random::from_state(file.random) {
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

    pub(super) fn status(&self) -> Status {
        self.0.status
    }

    /// The same brain once everything that runs in `tree` has been aborted, and its root is to be tried again.
    pub(super) fn started_again(mut self, tree: &Compiled) -> Self {
        let file = &mut *self.0;
        let counts =
            tree.nodes.iter().zip(read::match_nodes(tree, file)).filter_map(|(node, found)| {
                let kept = &file.nodes[found?];
                let lasting =
                    SavedNode { stretches: kept.stretches.clone(), ..SavedNode::blank(node) };
                match dispatch!(node.rule, count_saved_run(kept, file.clock)) {
                    Some(counted) => Some(SavedNode {
                        spent: if kept.running && kept.acted { counted } else { kept.spent },
                        ..lasting
                    }),
                    None => Some(lasting).filter(|lasting| !lasting.stretches.is_empty()),
                }
            });
        file.nodes = counts.collect();
        file.events.retain(|waiting| waiting.to.is_none());
        if matches!(file.root, Stand::Running | Stand::Due) {
            file.root = Stand::Due;
            file.status = Status::Running;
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
    status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    bb: Json,
    /// The root's `args` as they are, and those that the game gave.
    #[serde(default, skip_serializing_if = "is_default")]
    args: Vec<Entry>,
    #[serde(default, skip_serializing_if = "is_default")]
    given: Vec<Entry>,
    /// Those that run, parents first, and those that count.
    #[serde(default, skip_serializing_if = "is_default")]
    nodes: Vec<SavedNode>,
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

/// A parameter or an argument. One with no value is nil; one that has no entry is worked out anew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Json,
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
pub(super) struct SavedNode {
    pub id: String,
    /// The ids of the subtree nodes that it stands under.
    #[serde(skip_serializing_if = "is_default")]
    within: Vec<String>,
    kind: String,
    #[serde(skip_serializing_if = "is_default")]
    script: String,
    /// When a cooldown opens again; a limit's or a repeat's runs so far; a parallel's successes; 1 if a state waits.
    #[serde(skip_serializing_if = "is_default")]
    pub spent: f64,
    /// The child at which a sequence resumes, a machine's current state, or the answer that a callback has picked.
    #[serde(skip_serializing_if = "is_default")]
    pub resume: Option<String>,

    #[serde(skip_serializing_if = "is_default")]
    pub running: bool,
    #[serde(skip_serializing_if = "is_default")]
    elapsed: f64,
    #[serde(skip_serializing_if = "is_default")]
    params: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    memory: Json,
    /// How a callback has told it to finish.
    #[serde(skip_serializing_if = "is_default")]
    pub verdict: Option<Status>,
    /// Its `times` or `seconds`; a timeout's deadline; the stretch of a schedule's running entry; when a state began.
    #[serde(skip_serializing_if = "is_default")]
    pub amount: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub child: Option<String>,
    /// The children that a sequence or a parallel is done with.
    #[serde(skip_serializing_if = "is_default")]
    pub done: Vec<String>,
    /// For each of a selector's children that is not 0: its weight, or 1 for an open gate.
    /// For each spent child: 1 if its gate was last seen closed, and 2 if open.
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Vec<Entry>,
    /// For each entry of a schedule that has been done, the stretch in which it was.
    #[serde(skip_serializing_if = "is_default")]
    pub stretches: Vec<Entry>,
    /// For each entry of a schedule that waits to be tried again, the hour at which it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: Vec<Entry>,
    /// The options of a choice that has yet to choose, or the `memory` of a machine's resting state.
    #[serde(skip_serializing_if = "is_default")]
    pub held: Json,
    #[serde(skip_serializing_if = "is_default")]
    succeeded: bool,
    #[serde(skip_serializing_if = "is_default")]
    failed: bool,
    #[serde(skip_serializing_if = "is_default")]
    acted: bool,
}

impl SavedNode {
    /// The node, with nothing but what identifies it.
    fn blank(node: &CompiledNode) -> Self {
        Self {
            id: node.info.id.clone(),
            within: node.info.callers().iter().map(|caller| caller.id.clone()).collect(),
            kind: node.definition.word.to_owned(),
            script: node
                .definition
                .script
                .as_ref()
                .map(|script| script.name.clone())
                .unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Tells whether the saved node was done with a child.
    pub fn is_done_with<'s>(&'s self, tree: &'s Compiled) -> impl Fn(&Index) -> bool + 's {
        let done: std::collections::HashSet<&String> = self.done.iter().collect();
        move |child| done.contains(&tree.node(*child).info.id)
    }

    /// Where a node goes on whose running child could not be restored: with that child anew, or after the last that it had done.
    pub fn next_child(&self, tree: &Compiled, node: &CompiledNode) -> Index {
        let after_done =
            node.children.clone().rfind(self.is_done_with(tree)).map(|child| child + 1);
        tree.child_named(node, self.child.as_ref()).or(after_done).unwrap_or(node.children.start)
    }
}
