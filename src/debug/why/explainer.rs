//! Follows one agent: the reasons for its nodes, its steps in the last tick, and who wrote to its blackboard.

use std::sync::Arc;

use super::insight::{Beat, Reason};
use super::wording::Notes;
use crate::NodeInfo;
use crate::scene::DIALOGUE_TREE;
use crate::trace::Event;
use crate::tree::Json;

const MOST_BEATS: usize = 1000;

#[derive(Default)]
pub struct Explainer {
    pub(super) notes: Notes,
    /// The tick whose steps are kept as beats, if any is.
    pub(super) beats_in: Option<u64>,
    bb: serde_json::Map<String, Json>,
}

impl Explainer {
    /// Notes one of the agent's steps. Returns its words, if it is worth any.
    pub(super) fn note_step(&mut self, event: &Event) -> Option<String> {
        let words = self.notes.note(event)?;
        let insight = &mut self.notes.insight;
        let is_shown = event.node.tree != DIALOGUE_TREE && !words.contains("DialogTurn");
        if !is_shown || self.beats_in != Some(insight.tick) {
            return Some(words);
        }
        let is_same = |beat: &&mut Beat| beat.words == words && beat.node == event.node;
        if let Some(earlier) = insight.beats.iter_mut().find(is_same) {
            earlier.count += 1;
        } else if insight.beats.len() < MOST_BEATS {
            self.bb.sort_keys();
            insight.beats.push(Beat {
                node: event.node.clone(),
                words: words.clone(),
                count: 1,
                result: event.what.standing().and_then(|(_, result)| result),
                running: insight.running.clone(),
                bb: Json::Object(self.bb.clone()),
            });
        }
        Some(words)
    }

    /// Notes that `writer` has given a key this value, or with null has removed it. `node` is the writer, if a node is.
    pub(super) fn note_write(
        &mut self,
        key: &str,
        value: &Json,
        writer: String,
        node: Option<&Arc<NodeInfo>>,
    ) {
        let insight = &mut self.notes.insight;
        if value.is_null() {
            self.bb.remove(key);
            insight.writers.remove(key);
        } else {
            self.bb.insert(key.to_owned(), value.clone());
            let reason = Reason { tick: insight.tick, words: writer, grounds: Vec::new() };
            insight.writers.insert(key.to_owned(), (reason, node.cloned()));
        }
    }

    /// Who wrote the key last.
    pub fn writer(&self, key: &str) -> Option<&str> {
        self.notes.insight.writers.get(key).map(|(reason, _)| &*reason.words)
    }
}

/// `“Work”, in exit`
pub(super) fn writer_words(node: &NodeInfo, hook: Option<crate::trace::Hook>) -> String {
    match hook {
        Some(hook) => format!("“{}”, in {}", node.label, hook.word()),
        None => format!("“{}”", node.label),
    }
}
