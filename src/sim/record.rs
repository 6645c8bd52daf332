//! What happened in a run, in order.

use std::sync::Arc;

use serde_json::json;

use crate::nav::Point;
use crate::scene::DIALOGUE_TREE;
use crate::trace::What;
use crate::tree::json::number;
use crate::tree::{FileId, Json};
use crate::words::shown;
use crate::{NodeInfo, ScriptError, Status};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub tick: u64,
    pub agent: Option<Arc<str>>,
    pub what: Happening,
    /// A watcher may give one to the start or the end of a node.
    pub caption: Option<Arc<Caption>>,
}

/// What people call one run of a node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// Its name, or what it does with the values that it has come to.
    pub title: String,
    /// The named parts of the day or the quest that it stands in.
    pub within: String,
    /// What the log says; nothing for a part, whose leaves speak for it.
    pub line: String,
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
    /// A line, an answer or a command of a conversation, or why it was broken off.
    Talk(String),
    Error(Box<ScriptError>),
    Notify {
        message: String,
        data: Json,
    },
    /// Something that Pleach itself has to say, such as why a file was not reloaded.
    Note(String),
    /// Something that may be a fault, such as a save that does not fit its tree.
    Warning(String),
    /// Something that a proof made happen, which the seed alone would not have.
    Twist(String),
    /// The scene's rule with this index.
    Broken {
        rule: usize,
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
    /// Whether it tells that a service has started or stopped.
    pub fn is_of_service(&self) -> bool {
        matches!(&self.what, Happening::Enter(node) | Happening::Exit(node, _) if node.is_service)
    }

    /// Whether it only tells how a conversation is kept going. [`Happening::Talk`] tells people what comes of that.
    pub fn is_workings_of_talk(&self) -> bool {
        match &self.what {
            Happening::Event { name, data, .. } => {
                name == "DialogTurn" || name == "DialogFinish" && data["broken_off"] == true
            }
            Happening::Enter(node) | Happening::Exit(node, _) => node.tree == DIALOGUE_TREE,
            _ => false,
        }
    }

    /// The words of what is only a note, and has no fields of its own in a trace.
    pub fn note(&self) -> Option<String> {
        Some(match &self.what {
            Happening::Note(text)
            | Happening::Talk(text)
            | Happening::LeftOut(text)
            | Happening::Twist(text)
            | Happening::Reloaded { words: text, .. } => text.clone(),
            Happening::Warning(text) => format!("warning: {text}"),
            Happening::Restored if self.agent.is_some() => {
                "enters its running nodes again".to_owned()
            }
            Happening::Restored => "Saved and restored".to_owned(),
            Happening::Console { lua, answer: Ok(value) } => {
                format!("> {lua} gives {}", shown(value))
            }
            Happening::Console { lua, answer: Err(error) } => format!("> {lua}: {error}"),
            _ => return None,
        })
    }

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
            | Happening::Talk(_)
            | Happening::Warning(_)
            | Happening::Twist(_)
            | Happening::Reloaded { .. }
            | Happening::Restored
            | Happening::LeftOut(_)
            | Happening::Console { .. } => ("note", json!({ "text": self.note() })),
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
pub fn bulk(data: &Json) -> usize {
    size_of::<Json>()
        + match data {
            Json::String(text) => text.len(),
            Json::Array(items) => items.iter().map(bulk).sum(),
            Json::Object(fields) => fields.iter().map(|(key, item)| key.len() + bulk(item)).sum(),
            _ => 0,
        }
}

impl Happening {
    /// What is recorded for a step of a brain, if anything is. `agent` is its agent's name, for an error.
    pub fn of_step(what: &What, node: Option<&Arc<NodeInfo>>, agent: Option<&str>) -> Option<Self> {
        Some(match what {
            What::Enter => Self::Enter(node?.clone()),
            What::Exit { status } => Self::Exit(node?.clone(), *status),
            What::Heard { event, data } => {
                Self::Event { name: event.clone(), data: data.clone(), dropped: false }
            }
            What::Print { text } => Self::Print(text.clone()),
            What::Error { message, script, line } => Self::Error(Box::new(ScriptError {
                message: message.clone(),
                script: script.clone(),
                line: *line,
                node: node.cloned(),
                agent: agent.map(str::to_owned),
            })),
            _ => return None,
        })
    }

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
