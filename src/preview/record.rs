//! What happened in a run, in order.

use std::sync::Arc;

use serde_json::json;

use crate::nav::Point;
use crate::tree::{FileId, Json, json::number};
use crate::{NodeInfo, ScriptError, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub tick: u64,
    pub agent: Option<Arc<str>>,
    pub what: Happening,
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
            Happening::Note(_)
            | Happening::Reloaded { .. }
            | Happening::Restored
            | Happening::LeftOut(_)
            | Happening::Console { .. } => ("note", json!({ "text": self.what.words() })),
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

    /// In a designer's words; none for the steps of nodes that timelines do not show.
    pub fn words(&self) -> Option<String> {
        let with = |data: &Json| if data.is_null() { String::new() } else { format!(" {data}") };
        Some(match self {
            Self::Enter(node) if node.is_activity => node.label.clone(),
            Self::Exit(node, Status::Failure) if node.is_activity => {
                format!("{} (failed)", node.label)
            }
            Self::Exit(node, Status::Aborted) if node.is_activity => {
                format!("{} (broken off)", node.label)
            }
            Self::Enter(_) | Self::Exit(..) => return None,
            Self::Event { name, data, dropped: false } => format!("hears {name}{}", with(data)),
            Self::Event { name, .. } => format!("{name} comes too late: its node has ended"),
            Self::Print(text)
            | Self::Note(text)
            | Self::LeftOut(text)
            | Self::Reloaded { words: text, .. } => text.clone(),
            Self::Restored => "Saved and restored".to_owned(),
            Self::Console { lua, answer: Ok(value) } => format!("> {lua} gives {}", shown(value)),
            Self::Console { lua, answer: Err(error) } => format!("> {lua}: {error}"),
            Self::Error(error) => error.to_string(),
            Self::Notify { message, data } => format!("tells the server {message}{}", with(data)),
            Self::Final { at, bb } => format!("ends at ({:.1}, {:.1}) with {bb}", at.x, at.y),
        })
    }
}
