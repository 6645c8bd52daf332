//! A run's records as lines for people. An error that comes again adds to its line's count.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::place_of_error;
use crate::ScriptError;
use crate::explore::NodeKey;
use crate::explore::node_path::key;
use crate::sim::{Happening, Record};
use crate::tree::{FileId, Json};

/// The oldest line is dropped past this many.
const MOST_LINES: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Action,
    Service,
    Event,
    Talk,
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
    if let Some((file, line)) = place_of_error(error) {
        return (Some(file.name), Some(line), None);
    }
    (
        error.script.clone(),
        error.line,
        error.node.as_deref().map(key).filter(|_| error.line.is_none()),
    )
}

/// An agent's name, and the words of a line about him.
pub type AgentLine = (Option<Arc<str>>, String);

/// What a record came to.
pub enum Added<'a> {
    Line(&'a Entry),
    /// It repeats what happened in the tick before, in these words, and has added to the count of that line.
    Repeat(String),
    Nothing,
}

#[derive(Default)]
pub struct Log {
    /// Errors are kept apart, so that chatter never pushes one out.
    errors: Vec<Entry>,
    origins: HashMap<Origin, usize>,
    others: VecDeque<Entry>,
    /// How many of the oldest lines have been dropped.
    dropped: usize,
    /// For each action that an agent began or broke off, and each bare event that he heard: the last tick in which
    /// that happened, and the number of its line.
    recent: FxHashMap<AgentLine, (u64, usize)>,
}

impl Log {
    /// An action or a bare event that comes round in every tick gets a line only the first time.
    pub fn add(&mut self, record: &Record) -> Added<'_> {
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
                    return Added::Nothing;
                }
                self.errors.push(Entry {
                    error: Some(error.clone()),
                    ..entry(Topic::Error, error.to_string())
                });
                return self.errors.last().map_or(Added::Nothing, Added::Line);
            }
            Happening::Broken { words, .. } => {
                self.errors.push(entry(Topic::Error, words.clone()));
                return self.errors.last().map_or(Added::Nothing, Added::Line);
            }
            _ if record.is_workings_of_talk() => return Added::Nothing,
            _ if record.is_of_service() => Topic::Service,
            Happening::Enter(_) | Happening::Exit(..) => Topic::Action,
            Happening::Event { .. } | Happening::Notify { .. } => Topic::Event,
            Happening::Talk(_) => Topic::Talk,
            Happening::Print(_) => Topic::Print,
            Happening::Reloaded { files, .. } => {
                self.forget_errors_in(files);
                Topic::Note
            }
            Happening::Note(_)
            | Happening::Warning(_)
            | Happening::Twist(_)
            | Happening::Final { .. }
            | Happening::Restored
            | Happening::LeftOut(_)
            | Happening::Console { .. } => Topic::Note,
        };
        let Some(text) = record.words() else { return Added::Nothing };
        if matches!(topic, Topic::Action | Topic::Service)
            || matches!(record.what, Happening::Event { data: Json::Null, .. })
        {
            let key = (record.agent.clone(), text.clone());
            if let Some((last, number)) = self.recent.get_mut(&key)
                && *last + 1 == record.tick
            {
                *last = record.tick;
                let place = number.checked_sub(self.dropped);
                if let Some(line) = place.and_then(|place| self.others.get_mut(place)) {
                    line.count += 1;
                }
                return Added::Repeat(text);
            }
            self.recent.insert(key, (record.tick, self.dropped + self.others.len()));
        }
        if self.others.len() == MOST_LINES {
            self.others.pop_front();
            self.dropped += 1;
        }
        self.others.push_back(entry(topic, text));
        self.others.back().map_or(Added::Nothing, Added::Line)
    }

    /// The lines and nodes of a changed file are no longer what its errors name.
    fn forget_errors_in(&mut self, files: &[FileId]) {
        let is_old = |error: &ScriptError| {
            let tree = error.node.iter().map(|node| FileId::tree(&node.tree));
            let yarn = place_of_error(error).map(|(file, _)| file);
            error
                .script
                .iter()
                .map(FileId::script)
                .chain(tree)
                .chain(yarn)
                .any(|file| files.contains(&file))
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
