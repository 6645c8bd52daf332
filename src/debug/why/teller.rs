//! Works out an [`Insight`] from a game's recording, which holds its reasons and needs no replay.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::explainer::MOST_BEATS;
use super::insight::{Beat, Insight, Reason};
use super::wording::Notes;
use crate::debug::game::{Cause, News, Passage, Turn};
use crate::explore::node_path::path;
use crate::runtime::recording::format::Step;
use crate::trace::{BrainId, Event, What};
use crate::tree::Json;

/// Follows one agent.
#[derive(Default)]
pub struct Teller {
    notes: Notes,
    bb: serde_json::Map<String, Json>,
}

impl Teller {
    /// Notes one of the turn's steps. Returns the words of its beat, if it makes one.
    pub fn note(&mut self, tick: u64, turn: &Turn, Step { node, what }: &Step) -> Option<String> {
        self.notes.insight.tick = tick;
        match (what, node, turn.cause) {
            (What::Wrote { key, value: Json::Null, .. }, ..) => {
                self.bb.remove(key);
                self.notes.insight.writers.remove(key);
            }
            (What::Wrote { key, value, hook }, _, cause) => {
                let words = match (node, hook, cause) {
                    (Some(node), Some(hook), _) => format!("“{}”, in {}", node.label, hook.word()),
                    (Some(node), ..) => format!("“{}”", node.label),
                    (.., Cause::State(true)) => "it had this value already".to_owned(),
                    (.., Cause::Set) => "you".to_owned(),
                    _ => "the game, or another agent".to_owned(),
                };
                self.bb.insert(key.clone(), value.clone());
                let reason = Reason { tick, words, grounds: Vec::new() };
                self.notes.insight.writers.insert(key.clone(), (reason, node.clone()));
            }
            (_, Some(node), Cause::Tick(_)) => {
                return self.notes.note(&Event {
                    brain: BrainId(0),
                    node: node.clone(),
                    what: what.clone(),
                });
            }
            (_, Some(node), _) => self.notes.find_running(node, *what == What::Enter),
            _ => {}
        }
        None
    }

    /// Who wrote the key last.
    pub fn writer(&self, key: &str) -> Option<&str> {
        self.notes.insight.writers.get(key).map(|(reason, _)| &*reason.words)
    }

    fn take(&mut self, tick: u64, turn: &Turn, keeps_beats: bool) {
        for (step, _) in &turn.steps {
            let words = self.note(tick, turn, step).filter(|_| keeps_beats);
            let insight = &mut self.notes.insight;
            if let Some((words, node)) =
                words.zip(step.node.as_ref()).filter(|_| insight.beats.len() < MOST_BEATS)
            {
                let result = step.what.standing().and_then(|(_, result)| result);
                let running = insight.running.clone();
                let bb = Json::Object(self.bb.clone());
                insight.beats.push(Beat { node: Arc::clone(node), words, result, running, bb });
            }
        }
    }
}

/// What is known of the agent with this number at the end of the passage.
pub fn explain(passage: &Passage, agent: u64) -> Result<Insight, String> {
    let mut teller = Teller::default();
    let last = passage.last_frame;
    let mut body = None;
    let mut quiet = BTreeMap::new();
    let mut trees = BTreeMap::new();
    let cast = passage.read(Some(agent), |news, cast| {
        let News::Turn(turn) = news else { return };
        if turn.agent == agent {
            teller.take(cast.frame, &turn, cast.frame == last);
            body = Some(turn.body);
            trees.insert(turn.slot, turn.tree.clone());
            if matches!(turn.cause, Cause::Tick(_) | Cause::Gone) {
                let is_quiet =
                    cast.frame < last && !turn.steps.iter().any(|(step, _)| step.is_news());
                quiet.insert(turn.slot, is_quiet.then_some(turn));
            }
        }
    })?;
    // The ticks that followed a quiet one were left out because they were like it.
    for turn in quiet.values().flatten() {
        teller.take(last, turn, true);
    }
    let waits = cast.waits().into_iter().filter(|wait| Some(wait.body) == body);
    Ok(Insight {
        tick: last,
        trees: trees.values().flat_map(|tree| cast.trees_of(tree)).collect(),
        lacks: waits.filter_map(|wait| Some((path(&wait.node), wait.lack()?))).collect(),
        ..teller.notes.insight
    })
}
