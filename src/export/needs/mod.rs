//! What exported trees and scripts need of a game, as far as reading them tells.

mod members;
mod names;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::analysis::syntax::UNKNOWN_PART;
use crate::api;

/// The moves that end at a target.
pub const WALKS: &str =
    "move_to chase chase_line intercept seek arrive stumble_to trace_to follow_crumbs navigate_to";
pub const OTHER_MOVES: &str = "back_away flee evade face wander avoid_walls drive steer flock separate align cohere pattern follow_route";

/// Each event that a method raises: its data, those methods, and whether it goes with the caller's ticket.
const RAISED: [(&str, &str, &[&str], bool); 12] = [
    ("MoveFinish", "", &[WALKS, "back_away flee evade face steer pattern follow_route"], true),
    ("MoveFail", "reason", &[WALKS, OTHER_MOVES], true),
    ("RoutePoint", "passed", &["follow_route"], true),
    ("AnimationFinish", "name", &["play"], true),
    ("DialogFinish", "npc, choice, index", &["talk_to"], true),
    ("Queued", "thing, turn, x, y", &["claim"], true),
    ("Claimed", "thing, turn, x, y", &["claim"], true),
    ("Interact", "by, with, kind", &["interact"], false),
    ("PickedUp", "item, count, thing", &["pick_up interact"], false),
    ("Damaged", "amount, by, health", &["damage attack"], false),
    ("Died", "by", &["damage attack"], false),
    ("Killed", "name", &["damage attack"], false),
];

/// The kinds of name that a game must know, in the order in which they are listed.
const NAME_KINDS: [&str; 13] = [
    "places",
    "agents",
    "tags",
    "relations",
    "things",
    "items",
    "quests",
    "animations",
    "routes",
    "zones",
    "doors",
    "templates",
    "messages",
];

pub fn is_among(name: &str, lists: &[&str]) -> bool {
    lists.iter().flat_map(|list| list.split(' ')).any(|word| word == name)
}

/// A method or a field of `agent` or `world`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub files: BTreeSet<String>,
    /// A method's parameters, or else the arguments of its longest call.
    pub parameters: Option<String>,
    pub is_on_others: bool,
    pub is_written: bool,
    /// Some script asks whether the game has this method.
    pub is_optional: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    /// By their use, such as `agent:move_to` or `world.hour`.
    pub members: BTreeMap<String, Member>,
    /// The events that are listened for and that no script sends or that also come from outside, with the files that listen.
    pub events: BTreeMap<String, BTreeSet<String>>,
    /// By their kind, which is one of [`NAME_KINDS`]. A name may have a part that is computed.
    pub names: BTreeMap<&'static str, BTreeSet<String>>,
    /// What scripts read and the game must set: `shared`, `bb` or `args`, and the key.
    pub values: BTreeSet<(&'static str, String)>,
}

pub fn entry(owner: &str, name: &str) -> Option<&'static api::ApiEntry> {
    api::entries().iter().find(|entry| (entry.owner, entry.name) == (owner, name))
}

impl Needs {
    /// The names of this kind that have no computed part.
    pub fn named(&self, kind: &str) -> Vec<&String> {
        self.names
            .get(kind)
            .into_iter()
            .flatten()
            .filter(|name| !name.contains(UNKNOWN_PART))
            .collect()
    }

    /// Those of these methods of an agent's that are needed.
    pub fn methods_among(&self, lists: &[&str]) -> Vec<&str> {
        let methods = self.members.keys().filter_map(|usage| usage.strip_prefix("agent:"));
        methods.filter(|name| is_among(name, lists)).collect()
    }

    /// The event with its data, and when the game is to raise it.
    fn duty(&self, event: &str, files: &BTreeSet<String>) -> (String, String) {
        let (_, data, methods, has_ticket) =
            RAISED.into_iter().find(|raised| raised.0 == event).unwrap_or_default();
        let cause = match self.methods_among(methods).join(", ") {
            none if none.is_empty() => {
                format!("whenever it happens in the game; heard in {}", listed(files))
            }
            methods if has_ticket => format!("by {methods}, with the caller's ticket"),
            methods => format!("by {methods}, and whenever else it happens"),
        };
        (if data.is_empty() { event.to_owned() } else { format!("{event} {{ {data} }}") }, cause)
    }
}

fn listed(words: &BTreeSet<String>) -> String {
    Vec::from_iter(words.iter().map(String::as_str)).join(", ")
}

impl Member {
    /// As a script writes it.
    pub fn signature(&self, usage: &str) -> String {
        self.parameters
            .as_ref()
            .map_or(usage.to_owned(), |parameters| format!("{usage}({parameters})"))
    }
}

impl fmt::Display for Needs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = self.members.iter().map(|(usage, member)| {
            let notes = [
                (member.is_on_others, " (on other agents too)"),
                (member.is_optional, " (optional)"),
                (member.is_written, " (written)"),
            ];
            let notes = String::from_iter(notes.iter().filter(|note| note.0).map(|note| note.1));
            (member.signature(usage), listed(&member.files) + &notes)
        });
        let events = self.events.iter().map(|(event, files)| self.duty(event, files));
        let names = NAME_KINDS
            .iter()
            .filter_map(|kind| Some(((*kind).to_owned(), listed(self.names.get(kind)?))));
        let values = ["shared", "bb", "args"].into_iter().filter_map(|board| {
            let keys =
                self.values.iter().filter(|(own, _)| *own == board).map(|(_, key)| key.clone());
            let keys = BTreeSet::from_iter(keys);
            (!keys.is_empty()).then(|| (board.to_owned(), listed(&keys)))
        });
        let parts: [(_, Vec<_>); 4] = [
            ("The game must provide:", members.collect()),
            ("It must raise these events:", events.collect()),
            ("It must know these names:", names.collect()),
            ("It must set these values:", values.collect()),
        ];
        let part = |(heading, rows): &(&str, Vec<(String, String)>)| {
            let rows = rows.iter().map(|(what, words)| format!("\n  {what:<38} {words}"));
            (rows.len() > 0).then(|| format!("{heading}{}", String::from_iter(rows)))
        };
        match Vec::from_iter(parts.iter().filter_map(part)).join("\n") {
            none if none.is_empty() => {
                f.write_str("The scripts ask nothing of the game's agent or world.")
            }
            text => f.write_str(&text),
        }
    }
}
