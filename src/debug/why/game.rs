//! Works out an [`Insight`] from a game's recording, which holds its reasons and needs no replay.

use std::collections::BTreeMap;

use super::explainer::{Explainer, writer_words};
use super::insight::Insight;
use crate::debug::game::{Cause, News, Passage, Turn};
use crate::explore::node_path::path;
use crate::runtime::recording::format::Step;
use crate::trace::{BrainId, Event, What};

impl Explainer {
    /// Notes one of the steps of a game's turn. Returns its words, if it is worth any.
    pub fn note_recorded(
        &mut self,
        tick: u64,
        turn: &Turn,
        Step { node, what }: &Step,
    ) -> Option<String> {
        self.notes.insight.tick = tick;
        match (what, node, turn.cause) {
            (What::Wrote { key, value, hook }, _, cause) => {
                let writer = match (node, cause) {
                    (Some(node), _) => writer_words(node, *hook),
                    (_, Cause::State(true)) => "it had this value already".to_owned(),
                    (_, Cause::Set) => "you".to_owned(),
                    _ => "the game, or another agent".to_owned(),
                };
                self.note_write(key, value, writer, node.as_ref());
            }
            (_, Some(node), Cause::Tick(_)) => {
                return self.note_step(&Event {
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

    fn note_turn(&mut self, tick: u64, turn: &Turn) {
        for (step, _) in &turn.steps {
            self.note_recorded(tick, turn, step);
        }
    }
}

/// What is known of the agent with this number at the end of the passage.
pub fn explain(passage: &Passage, agent: u64) -> Result<Insight, String> {
    let last = passage.last_frame;
    let mut explainer = Explainer::default();
    explainer.beats_in = Some(last);
    let mut body = None;
    let mut quiet = BTreeMap::new();
    let mut trees = BTreeMap::new();
    let cast = passage.read(Some(agent), |news, cast| {
        let News::Turn(turn) = news else { return };
        if turn.agent == agent {
            explainer.note_turn(cast.frame, &turn);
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
        explainer.note_turn(last, turn);
    }
    let waits = cast.waits().into_iter().filter(|wait| Some(wait.body) == body);
    Ok(Insight {
        tick: last,
        trees: trees.values().flat_map(|tree| cast.trees_of(tree)).collect(),
        lacks: waits
            .filter_map(|wait| {
                Some((path(&wait.node), vec![format!("it waits for {}", wait.lack()?)]))
            })
            .collect(),
        ..explainer.notes.insight
    })
}
