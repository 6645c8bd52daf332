//! A run's records as lines for people. An error that comes again adds to its line's count.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::node_path::key;
use super::{Happening, NodeKey, Record};
use crate::ScriptError;
use crate::tree::{FileId, Json};

/// The oldest line is dropped past this many.
const MOST_LINES: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Action,
    Event,
    Print,
    Note,
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub tick: u64,
    pub agent: Option<Arc<str>>,
    pub topic: Topic,
    pub text: String,
    pub error: Option<Box<ScriptError>>,
    pub count: u64,
}

/// Where an error happened. Its words are left out, since they may name each agent.
type Origin = (Option<String>, Option<u32>, Option<NodeKey>);

fn origin(error: &ScriptError) -> Origin {
    (
        error.script.clone(),
        error.line,
        error.node.as_deref().map(key).filter(|_| error.line.is_none()),
    )
}

#[derive(Default)]
pub struct Log {
    /// Errors are kept apart, so that chatter never pushes one out.
    errors: Vec<Entry>,
    origins: HashMap<Origin, usize>,
    others: VecDeque<Entry>,
    /// The last tick in which each agent began or broke off each action, or heard each bare event.
    recent: HashMap<(Option<Arc<str>>, String), u64>,
}

impl Log {
    /// Returns the line, if the record makes a new one. An action or a bare event that comes round in every tick
    /// gets a line only the first time.
    pub fn add(&mut self, record: &Record) -> Option<&Entry> {
        let entry = |topic, text| Entry {
            tick: record.tick,
            agent: record.agent.clone(),
            topic,
            text,
            error: None,
            count: 1,
        };
        let topic = match &record.what {
            Happening::Error(error) => {
                let index = *self.origins.entry(origin(error)).or_insert(self.errors.len());
                if let Some(known) = self.errors.get_mut(index) {
                    known.count += 1;
                    return None;
                }
                self.errors.push(Entry {
                    error: Some(error.clone()),
                    ..entry(Topic::Error, error.to_string())
                });
                return self.errors.last();
            }
            Happening::Broken { words, .. } => {
                self.errors.push(entry(Topic::Error, words.clone()));
                return self.errors.last();
            }
            Happening::Enter(_) | Happening::Exit(..) => Topic::Action,
            Happening::Event { .. } | Happening::Notify { .. } => Topic::Event,
            Happening::Print(_) => Topic::Print,
            Happening::Reloaded { files, .. } => {
                self.forget_errors_in(files);
                Topic::Note
            }
            Happening::Note(_)
            | Happening::Twist(_)
            | Happening::Final { .. }
            | Happening::Restored
            | Happening::LeftOut(_)
            | Happening::Console { .. } => Topic::Note,
        };
        let text = record.words()?;
        if topic == Topic::Action
            || matches!(record.what, Happening::Event { data: Json::Null, .. })
        {
            let last = self.recent.insert((record.agent.clone(), text.clone()), record.tick);
            if last.is_some_and(|last| last + 1 == record.tick) {
                return None;
            }
        }
        if self.others.len() == MOST_LINES {
            self.others.pop_front();
        }
        self.others.push_back(entry(topic, text));
        self.others.back()
    }

    /// The lines and nodes of a changed file are no longer what its errors name.
    fn forget_errors_in(&mut self, files: &[FileId]) {
        let is_old = |error: &ScriptError| {
            let tree = error.node.iter().map(|node| FileId::tree(&node.tree));
            error.script.iter().map(FileId::script).chain(tree).any(|file| files.contains(&file))
        };
        self.errors.retain(|entry| !entry.error.as_deref().is_some_and(is_old));
        let errors = self.errors.iter().enumerate();
        self.origins = errors
            .filter_map(|(index, entry)| Some((origin(entry.error.as_ref()?), index)))
            .collect();
    }

    pub fn errors(&self) -> &[Entry] {
        &self.errors
    }

    /// Every line but the errors, oldest first.
    pub fn lines(&self) -> impl Iterator<Item = &Entry> {
        self.others.iter()
    }
}
