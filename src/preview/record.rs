//! What happened in a run, in order.

use std::sync::Arc;

use serde_json::json;

use super::Caption;
use crate::nav::Point;
use crate::project::words::data_words;
use crate::tree::{FileId, Json, json::number};
use crate::{NodeInfo, ScriptError, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub tick: u64,
    pub agent: Option<Arc<str>>,
    pub what: Happening,
    /// For the step of a node that timelines show.
    pub caption: Option<Arc<Caption>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    Enter(Arc<NodeInfo>),
    Exit(Arc<NodeInfo>, Status),
    /// Recorded in the tick that delivers it. It is `dropped` if the run that it was for has ended.
    Event {
        name: String,
        data: Json,
        dropped: bool,
    },
    Print(String),
    Error(Box<ScriptError>),
    Notify {
        message: String,
        data: Json,
    },
    /// Something that Pleach itself has to say, such as why a file was not reloaded.
    Note(String),
    /// Something that a proof made happen, which the seed alone would not have.
    Twist(String),
    /// The scene's rule with this index. It `is_late` if all that it has done is miss its deadline.
    Broken {
        rule: usize,
        is_late: bool,
        words: String,
    },
    Reloaded {
        files: Vec<FileId>,
        words: String,
    },
    /// The agent's brains, or with no agent everyone's, will enter their running nodes again.
    Restored,
    /// A value that a save did not keep, or kept only by its id.
    LeftOut(String),
    Console {
        lua: String,
        answer: Result<Json, String>,
    },
    Final {
        at: Point,
        bb: Json,
    },
}

impl Record {
    /// One line of a trace.
    pub fn to_json(&self) -> Json {
        let (kind, fields) = match &self.what {
            Happening::Enter(node) => ("enter", json!({ "tree": node.tree, "node": node.id })),
            Happening::Exit(node, status) => {
                ("exit", json!({ "tree": node.tree, "node": node.id, "status": status.as_str() }))
            }
            Happening::Event { name, data, dropped: false } => {
                ("event", json!({ "event": name, "data": data }))
            }
            Happening::Event { name, data, .. } => {
                ("event", json!({ "event": name, "data": data, "dropped": true }))
            }
            Happening::Print(text) => ("print", json!({ "text": text })),
            Happening::Error(error) => {
                let (tree, node) = error.node.as_ref().map(|node| (&node.tree, &node.id)).unzip();
                let ScriptError { script, line, .. } = &**error;
                (
                    "error",
                    json!({ "message": error.to_string(), "script": script, "line": line, "tree": tree, "node": node }),
                )
            }
            Happening::Notify { message, data } => {
                ("notify", json!({ "message": message, "data": data }))
            }
            Happening::Broken { rule, words, .. } => {
                ("broken", json!({ "rule": rule + 1, "message": words }))
            }
            Happening::Note(_)
            | Happening::Twist(_)
            | Happening::Reloaded { .. }
            | Happening::Restored
            | Happening::LeftOut(_)
            | Happening::Console { .. } => ("note", json!({ "text": self.words() })),
            Happening::Final { at, bb } => {
                ("final", json!({ "x": number(at.x), "y": number(at.y), "bb": bb }))
            }
        };
        let mut line = json!({ "tick": self.tick, "type": kind });
        if let Some(agent) = &self.agent {
            line["agent"] = Json::from(&**agent);
        }
        if let (Json::Object(line), Json::Object(fields)) = (&mut line, fields) {
            line.extend(fields);
        }
        line
    }
}

/// Roughly the bytes that `data` holds.
pub(super) fn bulk(data: &Json) -> usize {
    size_of::<Json>()
        + match data {
            Json::String(text) => text.len(),
            Json::Array(items) => items.iter().map(bulk).sum(),
            Json::Object(fields) => fields.iter().map(|(key, item)| key.len() + bulk(item)).sum(),
            _ => 0,
        }
}

/// A value as a designer would write it in Lua, or for a table as JSON, cut short if it is long.
pub fn shown(value: &Json) -> String {
    const LONGEST: usize = 300;
    let mut text = if value.is_null() { "nil".to_owned() } else { value.to_string() };
    if let Some((cut, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(cut.., "…");
    }
    text
}

impl Happening {
    /// Roughly the bytes that it holds, if a script decides how many there are.
    pub(crate) fn chatter(&self) -> Option<usize> {
        match self {
            Self::Print(text) => Some(size_of::<Record>() + text.len()),
            Self::Event { name, data, .. } | Self::Notify { message: name, data } => {
                Some(size_of::<Record>() + name.len() + bulk(data))
            }
            _ => None,
        }
    }
}

/// The world's events in plain words; `{name}` stands for a field of the data. The first that has all its fields is
/// used. One with no words only tells a node that its own work is done.
const EVENT_WORDS: [(&str, &str); 15] = [
    ("MoveFinish", ""),
    ("AnimationFinish", ""),
    ("Claimed", ""),
    ("RoutePoint", ""),
    ("MoveFail", "cannot go on ({reason})"),
    ("DialogFinish", "answers “{choice}”"),
    ("DialogFinish", "has talked to {npc}"),
    ("Queued", "is number {turn} in the queue for {thing}"),
    ("Interact", "{by} interacts with {with}"),
    ("PickedUp", "picks up {count} × {item}"),
    ("Damaged", "takes {amount} damage from {by}, and has {health} health"),
    ("Killed", "has killed {name}"),
    ("ZoneEnter", "enters {zone}"),
    ("ZoneExit", "leaves {zone}"),
    ("Key", "hears the key {key}"),
];

fn with(data: &Json) -> String {
    let is_empty = data.is_null() || *data == json!({}) || *data == json!([]);
    if is_empty { String::new() } else { format!(" {}", data_words(data)) }
}

fn event_words(name: &str, data: &Json, dropped: bool) -> Option<String> {
    let fits = |(event, words): &(&str, &str)| {
        *event == name && crate::tree::placeholders(words).all(|field| !data[field].is_null())
    };
    let fill = |piece: &str| {
        piece
            .split_once('}')
            .map_or(piece.to_owned(), |(field, rest)| data_words(&data[field]) + rest)
    };
    Some(match EVENT_WORDS.into_iter().find(fits) {
        Some((_, "")) => return None,
        _ if dropped => format!("{name} comes too late: its node has ended"),
        Some((_, words)) => words.split('{').map(fill).collect(),
        None => format!("hears {name}{}", with(data)),
    })
}

impl Record {
    /// In a designer's words; none for what the log leaves out.
    pub fn words(&self) -> Option<String> {
        let line =
            || self.caption.as_ref().map(|caption| &caption.line).filter(|line| !line.is_empty());
        Some(match &self.what {
            Happening::Enter(_) => line()?.clone(),
            Happening::Exit(_, Status::Failure) => format!("{} (failed)", line()?),
            Happening::Exit(_, Status::Aborted) => format!("{} (broken off)", line()?),
            Happening::Exit(..) => return None,
            Happening::Event { name, data, dropped } => event_words(name, data, *dropped)?,
            Happening::Print(text)
            | Happening::Note(text)
            | Happening::LeftOut(text)
            | Happening::Twist(text)
            | Happening::Broken { words: text, .. }
            | Happening::Reloaded { words: text, .. } => text.clone(),
            Happening::Restored => "Saved and restored".to_owned(),
            Happening::Console { lua, answer: Ok(value) } => {
                format!("> {lua} gives {}", shown(value))
            }
            Happening::Console { lua, answer: Err(error) } => format!("> {lua}: {error}"),
            Happening::Error(error) => error.to_string(),
            Happening::Notify { message, data } => {
                format!("tells the server {message}{}", with(data))
            }
            Happening::Final { at, bb } if bb.as_object().is_some_and(|keys| keys.is_empty()) => {
                format!("ends at ({:.1}, {:.1})", at.x, at.y)
            }
            Happening::Final { at, bb } => {
                format!("ends at ({:.1}, {:.1}) with {}", at.x, at.y, data_words(bb))
            }
        })
    }
}
