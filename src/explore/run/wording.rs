//! What happened in a run, in a designer's words.

use serde_json::json;

use crate::Status;
use crate::sim::{Happening, Record};
use crate::tree::Json;
use crate::words::data_words;

/// The world's events in plain words; `{name}` stands for a field of the data. The first that has all its fields,
/// and that does not name the agent whose line it is, is used. One with no words only tells a node that its own work is
/// done.
const EVENT_WORDS: [(&str, &str); 18] = [
    ("MoveFinish", ""),
    ("AnimationFinish", ""),
    ("Claimed", ""),
    ("RoutePoint", ""),
    ("MoveFail", "cannot go on ({reason})"),
    ("DialogFinish", "answers “{choice}”"),
    ("DialogFinish", "has talked to {npc}"),
    ("DialogFinish", "has finished talking"),
    ("Queued", "is number {turn} in the queue for {thing}"),
    ("Interact", "interacts with {with}"),
    ("Interact", "is approached by {by}"),
    ("PickedUp", "picks up {count} × {item}"),
    ("Damaged", "takes {amount} damage from {by}, and has {health} health"),
    ("Damaged", "takes {amount} damage, and has {health} health"),
    ("Killed", "has killed {name}"),
    ("ZoneEnter", "enters {zone}"),
    ("ZoneExit", "leaves {zone}"),
    ("Key", "hears the key {key}"),
];

fn with(data: &Json) -> String {
    let is_empty = data.is_null() || *data == json!({}) || *data == json!([]);
    if is_empty { String::new() } else { format!(" {}", data_words(data)) }
}

fn event_words(hearer: Option<&str>, name: &str, data: &Json, dropped: bool) -> Option<String> {
    let is_news = |value: &Json| !value.is_null() && (hearer.is_none() || value.as_str() != hearer);
    let fits = |(event, words): &(&str, &str)| {
        *event == name && crate::tree::placeholders(words).all(|field| is_news(&data[field]))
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
            Happening::Enter(node) if node.is_service => format!("“{}” starts", node.label),
            Happening::Exit(node, _) if node.is_service => format!("“{}” stops", node.label),
            Happening::Enter(_) => line()?.clone(),
            Happening::Exit(_, Status::Failure) => format!("{} (failed)", line()?),
            Happening::Exit(_, Status::Aborted) => format!("{} (broken off)", line()?),
            Happening::Exit(..) => return None,
            Happening::Event { name, data, dropped } => {
                event_words(self.agent.as_deref(), name, data, *dropped)?
            }
            Happening::Print(text) | Happening::Broken { words: text, .. } => text.clone(),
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
            _ => self.note()?,
        })
    }
}
