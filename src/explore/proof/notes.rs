//! What is noted of a game while its moves are played.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::talk::Hearing;
use crate::explore::NodeKey;
use crate::sim::{Simulation, Watcher};
use crate::trace::What;
use crate::{Change, Error, NodeInfo, QuestStatus, Status};

/// A broken rule, or a script's error.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fault {
    /// What makes two faults the same.
    pub place: String,
    pub words: String,
    pub agent: Option<String>,
    pub node: Option<NodeKey>,
}

impl Fault {
    pub fn place_of_rule(index: usize) -> String {
        format!("rule {}", index + 1)
    }
}

/// What has happened in one move.
#[derive(Default)]
pub struct MoveNotes {
    pub faults: Vec<Fault>,
    /// Each status and stage that a quest has been given, after the names of the agent and the quest.
    pub stages: Vec<(String, String, QuestStatus, String)>,
    pub items_tested: BTreeSet<String>,
}

#[derive(Default)]
pub struct Notes {
    pub is_blind: Cell<bool>,
    this_move: RefCell<MoveNotes>,
    /// Each node that has run, and whether it has ever succeeded: in the present game by its address, and in earlier ones.
    nodes_now: RefCell<FxHashMap<*const NodeInfo, (Arc<NodeInfo>, bool)>>,
    nodes: RefCell<HashMap<NodeKey, bool>>,
    /// With none, what is said in Yarn is not followed.
    pub hearing: RefCell<Option<Hearing>>,
}

impl Watcher for Notes {
    fn on_item_test(&self, item: &str) {
        let tested = &mut self.this_move.borrow_mut().items_tested;
        if !self.is_blind.get() && !tested.contains(item) {
            tested.insert(item.to_owned());
        }
    }
}

impl Notes {
    pub fn attach(self: &Rc<Self>, simulation: &Simulation) -> Result<(), Error> {
        self.gather_nodes();
        simulation.add_watcher(self.clone());
        simulation.state.env.tells_every_item_test.set(true);
        let notes = self.clone();
        simulation.library.on_event(move |event| {
            let has_succeeded = match event.what {
                _ if notes.is_blind.get() => return,
                What::Exit { status }
                | What::Pass { status: status @ (Status::Success | Status::Failure) } => {
                    status == Status::Success
                }
                What::Enter => false,
                _ => return,
            };
            let mut nodes = notes.nodes_now.borrow_mut();
            nodes
                .entry(Arc::as_ptr(&event.node))
                .or_insert_with(|| (event.node.clone(), false))
                .1 |= has_succeeded;
        });
        let notes = self.clone();
        simulation.library.on_change(move |change| {
            if notes.is_blind.get() {
                return;
            }
            if let Some(hearing) = &mut *notes.hearing.borrow_mut() {
                hearing.follow(change);
            }
            if let Change::Quest { agent, quest, status, stage, .. } = change {
                notes.this_move.borrow_mut().stages.push((
                    agent.clone(),
                    quest.clone(),
                    *status,
                    stage.clone(),
                ));
            }
        });
        if self.hearing.borrow().is_some() {
            simulation.library.kit().call::<()>("explain", true)?;
        }
        Ok(())
    }

    pub fn has_heard_all(&self) -> bool {
        self.hearing.borrow().as_ref().is_some_and(Hearing::has_heard_all)
    }

    fn gather_nodes(&self) {
        for (node, has_succeeded) in self.nodes_now.take().into_values() {
            *self.nodes.borrow_mut().entry((node.tree.clone(), node.id.clone())).or_default() |=
                has_succeeded;
        }
    }

    /// Each node that has run, and whether it has ever succeeded.
    pub fn take_nodes(&self) -> HashMap<NodeKey, bool> {
        self.gather_nodes();
        self.nodes.take()
    }

    pub fn add_fault(&self, fault: Fault) {
        self.this_move.borrow_mut().faults.push(fault);
    }

    pub fn has_fault(&self) -> bool {
        !self.this_move.borrow().faults.is_empty()
    }

    pub fn take_move(&self) -> MoveNotes {
        self.this_move.take()
    }
}
