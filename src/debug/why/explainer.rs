//! Follows one agent through a replay: its steps in the last tick, and who wrote to its blackboard.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::insight::{Beat, Insight, Reason};
use super::wording::Notes;
use crate::explore::{Captioner, Input, Playthrough};
use crate::nav::BodyId;
use crate::runtime::data;
use crate::runtime::tooling::Seen;
use crate::sim::{Environment, Happening};
use crate::trace::{Called, Event, Level, What};
use crate::tree::{FileId, FileKind};
use crate::{Error, NodeInfo, Status};

pub(super) const MOST_BEATS: usize = 1000;

pub struct Explainer {
    env: Rc<Environment>,
    captioner: Option<Rc<Captioner>>,
    agent: BodyId,
    notes: RefCell<Notes>,
    /// Beats are kept only for this tick.
    last_tick: Cell<u64>,
    /// The blackboard as it last was.
    seen: RefCell<HashMap<Vec<u8>, Seen>>,
}

impl Explainer {
    /// Any brain may write to the agent's blackboard, so the calls of all are followed.
    pub fn attach(play: &mut Playthrough, agent: BodyId) -> Rc<Self> {
        let explainer = Rc::new(Self {
            env: play.simulation.state.env.clone(),
            captioner: play.captioner.clone(),
            agent,
            notes: RefCell::default(),
            last_tick: Cell::new(0),
            seen: RefCell::default(),
        });
        let listener = explainer.clone();
        play.simulation.library.on_event(move |event| listener.note(event));
        play.simulation.library.trace(Level::Calls);
        play.simulation.followed = Some(agent);
        explainer.note_writes(None, || "its starting value".to_owned());
        explainer
    }

    /// The event with each node labelled as its card is.
    fn worded(&self, event: &Event) -> Event {
        let mut event = event.clone();
        let Some(captions) = &self.captioner else { return event };
        let mut nodes = vec![&mut event.node];
        match &mut event.what {
            What::Draw { weights: list } | What::Scores { scores: list } => {
                nodes.extend(list.iter_mut().map(|(node, _)| node))
            }
            What::Transition { to, .. } => nodes.extend(to),
            _ => {}
        }
        for node in nodes {
            Arc::make_mut(node).label = captions.card(node);
        }
        event
    }

    fn note(&self, event: &Event) {
        let is_own = self.env.current.get() == Some(self.agent);
        let event = if is_own { &self.worded(event) } else { event };
        let node = &event.node;
        let current = self.env.current.get();
        match &event.what {
            What::Call { .. } => self.note_writes(None, || "the host script".to_owned()),
            What::Return { called, .. } => self.note_writes(Some(node), || {
                let other = current.filter(|id| *id != self.agent);
                let owner = other.map(|id| format!("{}'s ", self.env.world.borrow()[id].name));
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
    pub fn step(&self, play: &mut Playthrough, last_tick: u64) -> Result<(), Error> {
        let played = play.cues_played;
        play.play_cues()?;
        if play.cues_played > played {
            let is_reload = matches!(play.run.cues[played].input, Input::Reload(_));
            self.note_writes(None, || if is_reload { "a reload" } else { "you" }.to_owned());
        }
        let records = play.take_records();
        let mut notes = self.notes.borrow_mut();
        let is_mine = |name: &str| play.world().find(name) == Some(self.agent);
        if records.iter().any(|record| {
            record.what == Happening::Restored && record.agent.as_deref().is_none_or(is_mine)
        }) {
            notes.insight.running.clear();
        }
        if notes.insight.trees.is_empty() || play.cues_played > played {
            let own = play
                .simulation
                .state
                .agents
                .get(self.agent.index())
                .map(|agent| agent.trees.clone());
            let used = play.project().uses(own.unwrap_or_default().iter().map(FileId::tree)).0;
            let used = used.into_iter().filter(|file| file.kind == FileKind::Tree);
            notes.insight.trees = used.map(|file| file.name).collect();
        }
        notes.insight.beats.clear();
        notes.insight.tick = play.clock().tick + 1;
        self.last_tick.set(last_tick);
        drop(notes);
        let stepped = play.step();
        self.note_writes(None, || "the host script".to_owned());
        stepped
    }

    pub fn insight(&self) -> Insight {
        self.notes.borrow().insight.clone()
    }

    fn beat(&self, node: &Arc<NodeInfo>, words: String, result: Option<Status>) {
        let insight = &mut self.notes.borrow_mut().insight;
        if insight.tick == self.last_tick.get() && insight.beats.len() < MOST_BEATS {
            let [.., bb] = self.env.context(Some(self.agent));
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
        let actors = self.env.actors.borrow();
        let tooling = &self.env.tooling;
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
