//! The transitions of a state machine, and how they follow their states through edits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Node, Outcome, Tree, Unknown};

/// One with `on` is an ending, and is looked at when its state ends. Any other is a watch, and is tested in each pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "world", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a transition such as {\"to\": \"done\", \"on\": \"success\"}")]
pub struct Transition {
    /// The id of the state that it leads to.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub to: String,
    /// In place of `to`: the machine itself ends so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<On>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub when: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// How a state must have ended for an ending to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "world", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum On {
    Success,
    Failure,
    /// Either way.
    End,
}

impl Transition {
    /// Its `when`, unless that is blank.
    pub fn test(&self) -> Option<&str> {
        Some(self.when.as_str()).filter(|text| !text.trim().is_empty())
    }
}

impl Node {
    /// Those that it holds itself: its `from_any`, then its `next`.
    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.from_any.iter().chain(&self.next)
    }

    pub fn transitions_mut(&mut self) -> impl Iterator<Item = &mut Transition> {
        self.from_any.iter_mut().chain(&mut self.next)
    }

    /// Every transition of this machine, each with the state that it leaves; none for `from_any`.
    pub fn machine_transitions(&self) -> impl Iterator<Item = (Option<&Node>, &Transition)> {
        let own = self
            .children
            .iter()
            .flat_map(|state| state.next.iter().map(move |way| (Some(&**state), way)));
        self.from_any.iter().map(|way| (None, way)).chain(own)
    }
}

impl Tree {
    /// A transition whose state has been wrapped now leads to the wrapper. One whose state is in
    /// none of the tree's nodes, and `was_there`, is removed.
    pub fn mend_transitions(&mut self, was_there: impl Fn(&str) -> bool) {
        let is_astray = |machine: &Node| {
            let states: HashSet<&String> = machine.children.iter().map(|state| &state.id).collect();
            machine
                .machine_transitions()
                .any(|(_, way)| !way.to.is_empty() && !states.contains(&way.to))
        };
        if !self.nodes().any(|node| node.kind == Kind::States && is_astray(node)) {
            return;
        }
        let ids: HashSet<String> = self.nodes().map(|node| node.id.clone()).collect();
        self.change_nodes(|machine| {
            (machine.kind == Kind::States && is_astray(machine)).then(|| {
                let below = machine
                    .children
                    .iter()
                    .flat_map(|state| state.walk().map(|node| (&node.id, &state.id)));
                let state_of: HashMap<_, _> = below.collect();
                let mend = |ways: &mut Vec<Transition>| {
                    ways.retain_mut(|way| {
                        state_of.get(&way.to).inspect(|state| way.to.clone_from(state));
                        ids.contains(&way.to) || !was_there(&way.to)
                    });
                };
                let mut mended = machine.clone();
                mend(&mut mended.from_any);
                mended.children.iter_mut().for_each(|state| mend(&mut Arc::make_mut(state).next));
                mended
            })
        });
    }
}
