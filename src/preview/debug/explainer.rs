//! Follows one agent through a replay: its steps in the last tick, and who wrote to its blackboard.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::insight::{Beat, Insight, Reason};
use super::wording::Notes;
use crate::nav::BodyId;
use crate::preview::api::SceneState;
use crate::preview::{Happening, Input, Simulation};
use crate::runtime::data;
use crate::runtime::tooling::Seen;
use crate::trace::{Called, Event, Level, What};
use crate::tree::{FileId, FileKind};
use crate::{Error, NodeInfo, Status};

pub(super) const MOST_BEATS: usize = 1000;

pub struct Explainer {
    state: Rc<SceneState>,
    agent: BodyId,
    notes: RefCell<Notes>,
    /// Beats are kept only for this tick.
    last_tick: Cell<u64>,
    /// The blackboard as it last was.
    seen: RefCell<HashMap<Vec<u8>, Seen>>,
}

impl Explainer {
    /// Any brain may write to the agent's blackboard, so the calls of all are followed.
    pub fn attach(simulation: &mut Simulation, agent: BodyId) -> Rc<Self> {
        let explainer = Rc::new(Self {
            state: simulation.state.clone(),
            agent,
            notes: RefCell::default(),
            last_tick: Cell::new(0),
            seen: RefCell::default(),
        });
        let listener = explainer.clone();
        simulation.library.on_event(move |event| listener.note(event));
        simulation.library.trace(Level::Calls);
        simulation.explained = Some(agent);
        explainer.note_writes(None, || "its starting value".to_owned());
        explainer
    }

    /// The event with each node labelled as its card is.
    fn worded(&self, event: &Event) -> Event {
        let mut event = event.clone();
        let captions = self.state.captions.borrow();
        let mut nodes = vec![&mut event.node];
        match &mut event.what {
            What::Draw { weights: list } | What::Scores { scores: list } => {
                nodes.extend(list.iter_mut().map(|(node, _)| node))
            }
            What::Transition { to, .. } => nodes.extend(to),
            _ => {}
        }
        for (node, captions) in nodes.into_iter().zip(captions.iter().cycle()) {
            Arc::make_mut(node).label = captions.card(node);
        }
        event
    }

    fn note(&self, event: &Event) {
        let is_own = self.state.current.get() == Some(self.agent);
        let event = if is_own { &self.worded(event) } else { event };
        let node = &event.node;
        let current = self.state.current.get();
        match &event.what {
            What::Call { .. } => self.note_writes(None, || "the host script".to_owned()),
            What::Return { called, .. } => self.note_writes(Some(node), || {
                let other = current.filter(|id| *id != self.agent);
                let owner = other.map(|id| format!("{}'s ", self.state.world.borrow()[id].name));
                let hook = match called {
                    Called::Hook { hook, .. } => format!(", in {}", hook.word()),
                    _ => String::new(),
                };
                format!("{}“{}”{hook}", owner.unwrap_or_default(), node.label)
            }),
            _ => {}
        }
        let words = (current == Some(self.agent)).then(|| self.notes.borrow_mut().note(event));
        let result = match event.what {
            What::Exit { status } | What::Pass { status } => Some(status),
            _ => None,
        };
        if let Some(words) = words.flatten() {
            self.beat(node, words, result);
        }
    }

    /// Runs one tick on the way to `last_tick`.
    pub fn step(&self, simulation: &mut Simulation, last_tick: u64) -> Result<(), Error> {
        let played = simulation.cues_played;
        simulation.play_cues()?;
        if simulation.cues_played > played {
            let is_reload = matches!(simulation.run.cues[played].input, Input::Reload(_));
            self.note_writes(None, || if is_reload { "a reload" } else { "you" }.to_owned());
        }
        let records = simulation.take_records();
        let mut notes = self.notes.borrow_mut();
        let is_mine = |name: &str| simulation.world().find(name) == Some(self.agent);
        if records.iter().any(|record| {
            record.what == Happening::Restored && record.agent.as_deref().is_none_or(is_mine)
        }) {
            notes.insight.running.clear();
        }
        if notes.insight.trees.is_empty() || simulation.cues_played > played {
            let own = simulation
                .tree_names
                .get(self.agent.index())
                .into_iter()
                .flat_map(|trees| trees.iter())
                .map(FileId::tree);
            let used = simulation
                .project
                .uses(own)
                .0
                .into_iter()
                .filter(|file| file.kind == FileKind::Tree);
            notes.insight.trees = used.map(|file| file.name).collect();
        }
        notes.insight.beats.clear();
        notes.insight.tick = simulation.clock().tick + 1;
        self.last_tick.set(last_tick);
        drop(notes);
        let stepped = simulation.step();
        self.note_writes(None, || "the host script".to_owned());
        stepped
    }

    pub fn insight(&self) -> Insight {
        self.notes.borrow().insight.clone()
    }

    fn beat(&self, node: &Arc<NodeInfo>, words: String, result: Option<Status>) {
        let insight = &mut self.notes.borrow_mut().insight;
        if insight.tick == self.last_tick.get() && insight.beats.len() < MOST_BEATS {
            let [.., bb] = self.state.context(self.agent);
            insight.beats.push(Beat {
                node: node.clone(),
                words,
                result,
                running: insight.running.clone(),
                bb: data::to_json(&bb),
            });
        }
    }

    /// Whatever has changed on the blackboard since the last look was changed by `writer`.
    fn note_writes(&self, node: Option<&Arc<NodeInfo>>, writer: impl Fn() -> String) {
        let actors = self.state.actors.borrow();
        let tooling = &self.state.tooling;
        let Some(bb) = actors.get(self.agent.index()).map(|actor| &actor.held_bb) else { return };
        let insight = &mut self.notes.borrow_mut().insight;
        let seen = &mut *self.seen.borrow_mut();
        let mut changed = Vec::new();
        let mut count = 0;
        tooling.scan(bb, |name, now| {
            count += 1;
            if seen.get(name) != Some(&now) {
                changed.push(name.to_vec());
                seen.insert(name.to_vec(), now);
            }
        });
        if count < seen.len() {
            seen.clear();
            tooling.scan(bb, |name, now| _ = seen.insert(name.to_vec(), now));
            insight.writers.retain(|name, _| seen.contains_key(name.as_bytes()));
        }
        for name in changed {
            let reason = Reason { tick: insight.tick, words: writer(), grounds: Vec::new() };
            insight
                .writers
                .insert(String::from_utf8_lossy(&name).into_owned(), (reason, node.cloned()));
        }
    }
}
