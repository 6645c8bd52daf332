//! The transitions of a state machine, and how they follow their states through edits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Kind, Node, Outcome, Tree, Unknown};

/// One with `on` is an ending, and is looked at when its state ends. Any other is a watch, and is tested in each pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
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

/// A state that an edit has taken from a machine which is still there.
pub struct Orphan {
    /// The machine's id.
    pub machine: String,
    pub state: Arc<Node>,
}

impl Orphan {
    /// The ids under which a saved game may stand in it.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.state.id].into_iter().chain(&self.state.was)
    }
}

impl Tree {
    /// The states of this tree whose saved games no state of the `edited` one would take over.
    pub fn orphans(&self, edited: &Self) -> Vec<Orphan> {
        let is_machine = |node: &&Node| node.kind == Kind::States;
        let machines: HashMap<&String, &Node> =
            edited.live_nodes().filter(is_machine).map(|node| (&node.id, node)).collect();
        let mut orphans = Vec::new();
        for before in self.live_nodes().filter(is_machine) {
            let Some(after) = machines.get(&before.id) else { continue };
            if std::ptr::eq(before, *after) || after.enabled_children().next().is_none() {
                continue;
            }
            let former = after.children.iter().flat_map(|state| &state.was);
            let known: HashSet<&String> = after.walk().map(|node| &node.id).chain(former).collect();
            for state in before.children.iter().filter(|state| !known.contains(&state.id)) {
                orphans.push(Orphan { machine: before.id.clone(), state: state.clone() });
            }
        }
        orphans
    }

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
                        if let Some(state) = state_of.get(&way.to) {
                            way.to.clone_from(state);
                        }
                        ids.contains(&way.to) || !was_there(&way.to)
                    });
                };
                let mut mended = machine.clone();
                mend(&mut mended.from_any);
                for state in &mut mended.children {
                    mend(&mut Arc::make_mut(state).next);
                }
                mended
            })
        });
    }
}
