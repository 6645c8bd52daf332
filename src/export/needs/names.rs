//! The names and events that a bundle hands to the game or waits for, followed back to where they are written.

use std::collections::{BTreeMap, BTreeSet};

use super::members::Owners;
use super::{WALKS, is_among};
use crate::analysis::syntax::{Expr, UNKNOWN_PART};
use crate::export::sources::{Code, Given, Slot, Sources};
use crate::tree::{Json, Type};

/// Besides the kinds of name, a value may be an event's name, a table of options, or either a tag or such a table.
pub const HEARD: &str = "heard";
pub const SENT: &str = "sent";
const OPTIONS: &str = "options";
const QUERY: &str = "query";

/// Methods, and what each of their arguments is.
const ARGUMENTS: [(&[&str], &[&str]); 20] = [
    (&[WALKS, "back_away flee evade face can_see distance_to cells_to perceive aim"], &["places"]),
    (&["place teleport interact is_open"], &["places"]),
    (&["path"], &["places", "places"]),
    (&["find talk_to attack relation"], &["agents"]),
    (&["damage"], &["", "agents"]),
    (&["is kills agents"], &["tags"]),
    (&["set_relation"], &["tags", "relations"]),
    (&["nearest"], &[QUERY]),
    (&["all_within"], &["", QUERY]),
    (&["wander steer flock separate align cohere"], &[OPTIONS]),
    (&["claim"], &["things"]),
    (&["carries add_item remove_item nearest_item pick_up"], &["items"]),
    (&["play"], &["animations"]),
    (&["follow_route"], &["routes"]),
    (&["in_zone"], &["zones"]),
    (&["set_door"], &["doors"]),
    (&["spawn"], &["templates", "places"]),
    (&["notify_server"], &["messages"]),
    (&["journal objective quest_status"], &["quests"]),
    (&["send"], &[SENT]),
];

/// The options that take a name, and its kind.
const NAMING_OPTIONS: [(&str, &str); 5] = [
    ("tag", "tags"),
    ("relation", "relations"),
    ("target", "places"),
    ("around", "places"),
    ("leader", "places"),
];

fn kind_of(of: &Type) -> Option<&'static str> {
    Some(match of {
        Type::Target | Type::Place => "places",
        Type::Agent => "agents",
        Type::Thing => "things",
        Type::Item => "items",
        Type::Route => "routes",
        Type::Quest => "quests",
        _ => return None,
    })
}

/// By their kind, each with the files in which it is written.
pub type Names = BTreeMap<&'static str, BTreeMap<String, BTreeSet<String>>>;

struct Search<'a> {
    sources: &'a Sources<'a>,
    found: Names,
    waiting: Vec<(&'static str, Given<'a>)>,
    followed_slots: BTreeSet<(&'static str, Slot)>,
    followed_code: BTreeSet<(&'static str, Code)>,
}

pub fn names<'a>(sources: &'a Sources<'a>, owners: &Owners) -> Names {
    let mut search = Search {
        sources,
        found: Names::new(),
        waiting: Vec::new(),
        followed_slots: BTreeSet::new(),
        followed_code: BTreeSet::new(),
    };
    for code in sources.codes() {
        search.start_at(code, owners);
    }
    for (slot, of) in &sources.types {
        if let Some(kind) = kind_of(of) {
            search.follow_slot(kind, slot.clone());
        }
    }
    search.finish();
    // A parameter that is declared as an event, and is not sent, is one that the script waits for.
    for (slot, of) in sources.types.iter().filter(|(slot, _)| matches!(slot, Slot::Param(..))) {
        if **of == Type::Event && !search.followed_slots.contains(&(SENT, slot.clone())) {
            search.follow_slot(HEARD, slot.clone());
        }
    }
    search.finish();
    search.found
}

impl<'a> Search<'a> {
    /// Notes the values that this expression uses as names.
    fn start_at(&mut self, code: Code, owners: &Owners) {
        let syntax = self.sources.syntax(code);
        let mut note = |kind, id| self.waiting.push((kind, Given::Lua(code.part(id))));
        match syntax.expr(code.id) {
            Expr::Method { object, name, arguments, .. }
                if owners.of_method(code.part(*object), name).is_some() =>
            {
                let kinds = ARGUMENTS.iter().find(|(methods, _)| is_among(name, methods));
                for (kind, argument) in
                    kinds.map_or(&[][..], |(_, kinds)| kinds).iter().zip(arguments)
                {
                    note(kind, *argument);
                }
            }
            Expr::Call(callee, arguments)
                if !arguments.is_empty() && syntax.is_named(*callee, "heard") =>
            {
                note(HEARD, arguments[0]);
            }
            Expr::Binary(sign, left, right) if sign == "==" || sign == "~=" => {
                for (side, other) in [(*left, *right), (*right, *left)] {
                    let is_relation = |id| matches!(syntax.expr(id), Expr::Method { name, .. } if name == "relation");
                    if syntax.is_named(side, "event") {
                        note(HEARD, other);
                    } else if syntax.origins(side).into_iter().any(is_relation) {
                        note("relations", other);
                    }
                }
            }
            // `handlers[event]` waits for each key of `handlers`.
            Expr::Field(handlers, key) if syntax.is_named(*key, "event") => {
                for key in syntax.keys_of(*handlers) {
                    note(HEARD, key);
                }
            }
            _ => {}
        }
    }

    fn finish(&mut self) {
        while let Some((kind, given)) = self.waiting.pop() {
            match given {
                Given::Data(data, file) => self.follow_data(kind, data, file),
                Given::Lua(code) => {
                    for origin in self.sources.syntax(code).origins(code.id) {
                        self.follow_code(kind, code.part(origin));
                    }
                }
            }
        }
    }

    fn add(&mut self, kind: &'static str, name: &str, file: &str) {
        let kind = if kind == QUERY { "tags" } else { kind };
        if !name.replace(UNKNOWN_PART, "").is_empty() {
            self.found
                .entry(kind)
                .or_default()
                .entry(name.to_owned())
                .or_default()
                .insert(file.to_owned());
        }
    }

    fn follow_slot(&mut self, kind: &'static str, slot: Slot) {
        let values = self.sources.values.get(&slot);
        if self.followed_slots.insert((kind, slot)) {
            self.waiting.extend(values.into_iter().flatten().map(|given| (kind, *given)));
        }
    }

    fn follow_data(&mut self, kind: &'static str, data: &'a Json, file: &'a str) {
        match data {
            Json::String(name) => self.add(kind, name, file),
            Json::Array(items) => self
                .waiting
                .extend(items.iter().map(|item| (item_kind(kind), Given::Data(item, file)))),
            _ => {
                for (option, kind) in options_of(kind) {
                    self.waiting
                        .extend(data.get(option).map(|value| (*kind, Given::Data(value, file))));
                }
            }
        }
    }

    fn follow_code(&mut self, kind: &'static str, code: Code) {
        if !self.followed_code.insert((kind, code)) {
            return;
        }
        let sources = self.sources;
        let syntax = sources.syntax(code);
        let file = sources.all[code.source].file;
        match syntax.expr(code.id) {
            Expr::Text(name) => self.add(kind, name, file),
            Expr::Binary(sign, ..) if sign == ".." => {
                self.add(kind, &syntax.joined_text(code.id), file)
            }
            Expr::Table(fields) => {
                for (key, value) in fields {
                    let name = key.and_then(|key| syntax.text(key));
                    let option = options_of(kind).iter().find(|(option, _)| Some(*option) == name);
                    let kind = if key.is_none() {
                        Some(item_kind(kind))
                    } else {
                        option.map(|(_, kind)| *kind)
                    };
                    self.waiting.extend(kind.map(|kind| (kind, Given::Lua(code.part(*value)))));
                }
            }
            Expr::Field(list, key) => {
                for slot in sources.slots(code) {
                    self.follow_slot(kind, slot);
                }
                if syntax.text(*key).is_none() {
                    self.waiting.push((kind, Given::Lua(code.part(*list))));
                }
            }
            _ if syntax.variable(code.id) == Some("params") => {
                for user in sources.users(code) {
                    for (option, kind) in options_of(kind) {
                        self.follow_slot(kind, Slot::Param(user, (*option).to_owned()));
                    }
                }
            }
            _ => {}
        }
    }
}

/// What the items are, where a value of this kind is a list.
fn item_kind(kind: &'static str) -> &'static str {
    if kind == "routes" { "places" } else { kind }
}

fn options_of(kind: &str) -> &'static [(&'static str, &'static str)] {
    if kind == OPTIONS || kind == QUERY { &NAMING_OPTIONS } else { &[] }
}
