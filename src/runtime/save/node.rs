//! What a save holds of one node.

use std::collections::HashSet;
use std::ops;

use serde::{Deserialize, Serialize};

use crate::runtime::load::{Compiled, CompiledNode, Index};
use crate::runtime::report::Status;
use crate::tree::Json;
use crate::tree::json::is_default;

/// JSON has no infinity, and this is as good as one.
const ENDLESS: f64 = 1e300;

/// A parameter or an argument. One with no value is nil; one that has no entry is worked out anew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedValue {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Json,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedNode {
    pub id: String,
    /// The ids of the subtree nodes that it stands under.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Vec<String>,
    pub kind: String,
    #[serde(skip_serializing_if = "is_default")]
    pub script: String,
    /// Holds a [`Quantity`].
    #[serde(skip_serializing_if = "is_default")]
    spent: f64,
    /// The child at which a sequence resumes, a machine's current state, or the answer that a callback has picked.
    #[serde(skip_serializing_if = "is_default")]
    pub resume: Option<String>,

    #[serde(skip_serializing_if = "is_default")]
    pub running: bool,
    /// The number of its run, by which the kit knows what it has begun. A brain that is saved alone has none.
    #[serde(skip_serializing_if = "is_default")]
    pub run: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub elapsed: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub params: Vec<SavedValue>,
    #[serde(skip_serializing_if = "is_default")]
    pub args: Vec<SavedValue>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory: Json,
    /// How a callback has told it to finish.
    #[serde(skip_serializing_if = "is_default")]
    pub verdict: Option<Status>,
    /// Holds a [`Quantity`].
    #[serde(skip_serializing_if = "is_default")]
    amount: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub child: Option<String>,
    /// The children that a sequence or a parallel is done with.
    #[serde(skip_serializing_if = "is_default")]
    pub done: Vec<String>,
    /// For each of a selector's children that is not 0: its weight, or 1 for an open gate.
    /// For each spent child: 1 if its gate was last seen closed, and 2 if open.
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Vec<SavedValue>,
    /// For each entry of a schedule that has been done, the stretch in which it was.
    #[serde(skip_serializing_if = "is_default")]
    pub stretches: Vec<SavedValue>,
    /// For each entry of a schedule that waits to be tried again, the hour at which it failed.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: Vec<SavedValue>,
    /// The options of a choice that has yet to choose, the `memory` of a machine's resting state, or a repeat's list.
    #[serde(skip_serializing_if = "is_default")]
    pub held: Json,
    #[serde(skip_serializing_if = "is_default")]
    pub succeeded: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub failed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub acted: bool,
}

/// A number that a kind keeps in a save, as in `saved[Quantity::Deadline]`.
///
/// The JSON has only two fields for these, so a kind may use one quantity from each group.
#[derive(Clone, Copy)]
pub enum Quantity {
    // Written as "spent".
    /// The time on the brain's clock at which a cooldown may run again.
    OpensAt,
    /// The runs that a limit has counted.
    Runs,
    /// The rounds that a repeat has ended.
    Rounds,
    /// The children of a parallel that have succeeded.
    Successes,
    /// The seconds since a service's last update.
    Waited,
    /// 1 if a machine's current state waits for the next tick, and otherwise 0.
    IsWaiting,

    // Written as "amount".
    /// A cooldown's `seconds`.
    Seconds,
    /// A limit's or a repeat's `times`.
    Times,
    /// The time on the brain's clock at which a timeout fails.
    Deadline,
    /// The stretch in which a schedule's running entry was tried.
    Stretch,
    /// The time on the brain's clock at which a machine's current state began.
    StateBegan,
}

impl Quantity {
    fn is_amount(self) -> bool {
        match self {
            Self::OpensAt
            | Self::Runs
            | Self::Rounds
            | Self::Successes
            | Self::Waited
            | Self::IsWaiting => false,
            Self::Seconds | Self::Times | Self::Deadline | Self::Stretch | Self::StateBegan => true,
        }
    }
}

impl ops::Index<Quantity> for SavedNode {
    type Output = f64;

    fn index(&self, quantity: Quantity) -> &f64 {
        if quantity.is_amount() { &self.amount } else { &self.spent }
    }
}

impl ops::IndexMut<Quantity> for SavedNode {
    fn index_mut(&mut self, quantity: Quantity) -> &mut f64 {
        if quantity.is_amount() { &mut self.amount } else { &mut self.spent }
    }
}

impl SavedNode {
    /// The node, with nothing but what identifies it.
    pub fn blank(node: &CompiledNode) -> Self {
        Self {
            id: node.info.id.clone(),
            within: node.info.callers().iter().map(|caller| caller.id.clone()).collect(),
            kind: node.definition.word.to_owned(),
            script: node
                .definition
                .script
                .as_ref()
                .map(|script| script.name.to_string())
                .unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Replaces infinities, which JSON cannot hold.
    pub fn make_finite(&mut self) {
        self.spent = self.spent.clamp(-ENDLESS, ENDLESS);
        self.amount = self.amount.clamp(-ENDLESS, ENDLESS);
    }

    /// Whether it holds anything that a later run needs.
    pub fn has_lasting_state(&self) -> bool {
        self.spent != 0.0 || self.resume.is_some() || !self.stretches.is_empty()
    }

    /// Tells whether the saved node was done with a child.
    pub fn is_done_with<'s>(&'s self, tree: &'s Compiled) -> impl Fn(&Index) -> bool + 's {
        let done: HashSet<&String> = self.done.iter().collect();
        move |child| tree.known_ids(*child).any(|id| done.contains(id))
    }

    /// Where a node goes on whose running child could not be restored: with that child anew, or after the last that it had done.
    pub fn next_child(&self, tree: &Compiled, node: &CompiledNode) -> Index {
        let after_done =
            node.children.clone().rfind(self.is_done_with(tree)).map(|child| child + 1);
        tree.child_named(node, self.child.as_ref()).or(after_done).unwrap_or(node.children.start)
    }
}
