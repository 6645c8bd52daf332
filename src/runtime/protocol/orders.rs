//! What the editor sends to a game. `docs/formats.md` describes it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::format::Set;
use crate::tree::Json;

pub const VERSION: u64 = 1;
/// Letters in a token.
pub const SHORTEST_TOKEN: usize = 16;
/// Bytes in a line from someone who has not shown the token yet.
pub const LONGEST_GREETING: usize = 1024;

/// The game shows the first half, and the editor answers with the second. So neither learns from a
/// stranger's greeting what it would need to pass for the other.
pub fn halves(token: &str) -> (&str, &str) {
    token.split_at(token.floor_char_boundary(token.len() / 2))
}

/// Why a link with this address and token would not be safe.
pub fn objection(address: std::net::IpAddr, token: &str) -> Option<String> {
    let is_sound = (SHORTEST_TOKEN..=200).contains(&token.len())
        && token.bytes().all(|letter| letter.is_ascii_graphic());
    match token {
        "" if address.is_loopback() => None,
        "" => Some(format!("{address} is not loopback, so the link needs a token")),
        _ if is_sound => None,
        _ => Some(format!("a token has {SHORTEST_TOKEN} to 200 plain letters, digits or signs")),
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// With the newest version that the editor speaks. Whatever was agreed before is forgotten.
    Hello(u64),
    /// With the second half of the token.
    Welcome(String),
    Ping(bool),
    Watch(Watch),
    Breakpoints(Points),
    Pace(Pace),
    Set(Set),
    Send {
        agent: u64,
        event: String,
        #[serde(default)]
        data: Json,
    },
    /// A bundle whose files are to be laid over the game's.
    Reload(Box<RawValue>),
}

impl Order {
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("an order is plain data")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub all: bool,
    pub agents: BTreeSet<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    #[default]
    Run,
    Pause,
    /// Each brain ticks once more, and pauses.
    Step,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Points {
    pub list: Vec<Point>,
    /// Other agents pass them.
    pub agent: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    pub on: On,
    /// That of the node.
    #[serde(default)]
    pub tree: String,
    /// The node's id, the event or the key.
    #[serde(default)]
    pub name: String,
    /// A Lua expression, in which `value` is the status, the event's data, the new value or the message.
    #[serde(default)]
    pub condition: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum On {
    Enter,
    Exit,
    Event,
    Change,
    Error,
}
