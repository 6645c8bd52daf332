//! What exported trees and scripts need of a game, as far as reading them tells.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::analysis::UNKNOWN_PART;
use crate::analysis::program::UsedMember;
use crate::api::{self, ApiEntry};

/// The kinds of name that a game must know, in the order in which they are listed.
pub const NAME_KINDS: [&str; 13] = [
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostNeeds {
    /// By their use, such as `agent:move_to` or `world.hour`.
    pub members: BTreeMap<String, UsedMember>,
    /// Those that the kit provides, unless the game's agent has a method of their group.
    pub kit_members: BTreeMap<String, UsedMember>,
    /// The events that are listened for and that no script sends or that also come from outside, with the files that listen.
    pub events: BTreeMap<String, BTreeSet<String>>,
    /// By their kind, which is one of [`NAME_KINDS`]. A name may have a part that is computed.
    pub names: BTreeMap<&'static str, BTreeSet<String>>,
    /// What scripts read and the game must set: `shared`, `bb` or `args`, and the key.
    pub values: BTreeSet<(&'static str, String)>,
}

impl HostNeeds {
    /// The names of this kind that have no computed part.
    pub fn named(&self, kind: &str) -> Vec<&String> {
        self.names
            .get(kind)
            .into_iter()
            .flatten()
            .filter(|name| !name.contains(UNKNOWN_PART))
            .collect()
    }

    /// The methods of an agent's that are needed, and that `api.lua` describes.
    pub fn agent_methods(&self) -> impl Iterator<Item = &'static ApiEntry> {
        self.members.keys().filter_map(|usage| agent_method(usage))
    }

    /// The player's interacting may pick an item up too.
    pub fn picks_items_up(&self) -> bool {
        self.events.contains_key("Interact")
            || self.agent_methods().any(|method| method.is_in_group("bag"))
    }

    /// The groups of the kit that are used, each with its methods.
    fn kit_groups(&self) -> BTreeMap<&'static str, BTreeSet<String>> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for method in self.kit_members.keys().filter_map(|usage| agent_method(usage)) {
            groups
                .entry(method.kit.unwrap_or_default())
                .or_default()
                .insert(method.name.to_owned());
        }
        groups
    }

    /// Sets apart what the kit does for a game: its methods, and the events that only they raise.
    pub(super) fn set_kit_apart(&mut self) {
        let is_in_kit =
            |usage: &String| agent_method(usage).is_some_and(|method| method.kit.is_some());
        self.kit_members = self.members.extract_if(.., |usage, _| is_in_kit(usage)).collect();
        for method in self.kit_members.keys().filter_map(|usage| agent_method(usage)) {
            self.events.retain(|event, _| !method.raises.contains(&event.as_str()));
        }
    }

    /// Leaves what a host that has all of Pleach's API still needs of its game.
    pub(super) fn leave_api_out(&mut self) {
        self.members.retain(|usage, _| api::entry(&usage[..5], &usage[6..]).is_none());
        self.kit_members.clear();
        self.events.retain(|event, _| api::event(event).is_none() && event != "Key");
    }

    /// The event with its data, and when the game is to raise it.
    fn duty(&self, event: &str, files: &BTreeSet<String>) -> (String, String) {
        let described = api::event(event).cloned().unwrap_or_default();
        let data = described.data.join(", ");
        let raisers = self.agent_methods().filter(|method| method.raises.contains(&event));
        let cause = match Vec::from_iter(raisers.map(|method| method.name)).join(", ") {
            none if none.is_empty() => {
                format!("whenever it happens in the game; heard in {}", listed(files))
            }
            methods if described.has_ticket => format!("by {methods}, with the caller's ticket"),
            methods => format!("by {methods}, and whenever else it happens"),
        };
        (if data.is_empty() { event.to_owned() } else { format!("{event} {{ {data} }}") }, cause)
    }
}

fn agent_method(usage: &str) -> Option<&'static ApiEntry> {
    api::entry("agent", usage.strip_prefix("agent:")?)
}

/// What a game still has to do for a group of the kit.
fn duty_for(group: &str) -> &'static str {
    match group {
        "claims" => "; declare its things, and call the library's update",
        "talk" => "; show its lines and options, and call the library's update",
        "yarn" => {
            "; spawn std/dialogue for the player, show its lines and options, and call the library's update"
        }
        _ => "",
    }
}

fn listed(words: &BTreeSet<String>) -> String {
    Vec::from_iter(words.iter().map(String::as_str)).join(", ")
}

impl fmt::Display for HostNeeds {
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
        let groups = self.kit_groups().into_iter();
        let kit =
            groups.map(|(group, methods)| (group.to_owned(), listed(&methods) + duty_for(group)));
        let parts: [(_, Vec<_>); 5] = [
            ("The game must provide:", members.collect()),
            (
                "The kit provides these, unless the game's agent has a method of their group:",
                kit.collect(),
            ),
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
