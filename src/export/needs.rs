//! What exported trees and scripts need of a game, as far as reading them tells.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use crate::Bundle;
use crate::project::lua::{Class, Token, tokens};
use crate::project::{Checked, Project, WORLD_EVENTS, api};
use crate::tree::{FileKind, Json, Type};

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

/// Each kind of name, with the methods that take one first.
const NAMED: [(&str, &[&str]); 10] = [
    ("places", &[WALKS, "back_away flee evade face can_see distance_to place teleport"]),
    ("agents", &["find talk_to attack"]),
    ("things", &["claim"]),
    ("items", &["carries add_item remove_item nearest_item"]),
    ("animations", &["play"]),
    ("routes", &["follow_route"]),
    ("zones", &["in_zone"]),
    ("doors", &["set_door"]),
    ("templates", &["spawn"]),
    ("messages", &["notify_server"]),
];

pub fn is_among(name: &str, lists: &[&str]) -> bool {
    lists.iter().flat_map(|list| list.split(' ')).any(|word| word == name)
}

fn kind_of(of: &Type) -> Option<&'static str> {
    Some(match of {
        Type::Target | Type::Place => "places",
        Type::Agent => "agents",
        Type::Thing => "things",
        Type::Item => "items",
        Type::Route => "routes",
        _ => return None,
    })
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
    /// The events that are listened for and that no script sends, with the files that listen.
    pub events: BTreeMap<String, BTreeSet<String>>,
    /// By their kind, which is one of [`NAMED`].
    pub names: BTreeMap<&'static str, BTreeSet<String>>,
}

/// What has been found so far.
#[derive(Default)]
struct Survey {
    needs: Needs,
    sent: BTreeSet<String>,
    /// The kind of name that a script takes one of its parameters for.
    passed: BTreeMap<(String, String), &'static str>,
}

/// A script's tokens, without its comments.
struct Code<'a>(Vec<Token<'a>>);

impl<'a> Code<'a> {
    /// The token so many steps from `at`, or an empty text.
    fn text(&self, at: usize, steps: isize) -> &'a str {
        self.0.get(at.wrapping_add_signed(steps)).map_or("", |token| token.text)
    }

    fn unquoted(&self, at: usize) -> Option<&'a str> {
        self.0.get(at)?.unquoted()
    }

    /// The bracket that matches the one at `at`, which lies in the direction of `step` and is not far.
    fn partner(&self, at: usize, step: isize) -> Option<usize> {
        let mut depth = 0;
        (0..200).map(|count| at.wrapping_add_signed(count * step)).find(|at| {
            depth += i32::from(self.text(*at, 0) == "(") - i32::from(self.text(*at, 0) == ")");
            depth == 0
        })
    }

    fn finds_agents(&self, at: usize) -> bool {
        let (before, word) = (self.text(at, -1), self.text(at, 0));
        // A text has a `find` too.
        let is_search = is_among(word, &["nearest spawn all_within agents"])
            || (word == "find" && self.text(at, -2) == "world");
        let is_itself = (before, word) == ("or", "agent") && !matches!(self.text(at, 1), "." | ":");
        (before == ":" && is_search) || is_itself || self.unquoted(at) == Some("std/lib/agent_of")
    }

    /// The variables before the `=` or `in` at `at`, each with the tokens of its value on that line.
    fn assignments(&self, at: usize) -> Vec<(&'a str, Range<usize>)> {
        let count = 1 + (1..8).take_while(|back| self.text(at, -2 * back) == ",").count() as isize;
        if matches!(self.text(at, -2 * count), "." | "{") {
            return Vec::new();
        }
        let line = (at + 1..self.0.len())
            .take(40)
            .take_while(|next| self.0[*next].line == self.0[at].line);
        let (mut values, mut depth) = (vec![Range { start: at + 1, end: at + 1 }], 0);
        for next in line {
            depth += i32::from(matches!(self.0[next].text, "(" | "{"))
                - i32::from(matches!(self.0[next].text, ")" | "}"));
            match values.last_mut() {
                Some(value) if depth > 0 || self.0[next].text != "," => value.end = next + 1,
                _ => values.push(next + 1..next + 1),
            }
        }
        // A loop gives its values to its last variable.
        let first = if self.text(at, 0) == "in" { 1 } else { count };
        (1..=first).rev().map(|back| self.text(at, 1 - 2 * back)).zip(values).collect()
    }

    /// Whose members a variable has once it is given this value.
    fn owner_of(
        &self,
        mut value: Range<usize>,
        owners: &BTreeMap<&str, &'static str>,
    ) -> Option<&'static str> {
        let end = value.start
            + if (self.text(value.start, 0), self.text(value.start, 1)) == ("self", ".") {
                2
            } else {
                0
            };
        let is_whole = end + 1 >= value.end
            || self.0[end + 1].class != Class::Symbol
            || self.text(end, 1) == ";";
        let same = owners.get(self.text(end, 0)).copied().filter(|_| is_whole);
        // In `world:find("ann").name` the value is a name.
        let is_field = self.text(value.end, -2) == ".";
        same.or_else(|| (!is_field && value.any(|at| self.finds_agents(at))).then_some("other"))
    }

    /// Whose member follows the dot or colon at `at`. One of an unknown value counts as another agent's if the
    /// preview's agents have it.
    fn owner_at(&self, at: usize, owners: &BTreeMap<&str, &'static str>) -> Option<&'static str> {
        let (before, name) = (self.text(at, -1), self.text(at, 1));
        let is_field = matches!(self.text(at, -2), "." | ":") && before != "UserData";
        let is_found = before == ")"
            && self.partner(at - 1, -1).is_some_and(|open| self.finds_agents(open.wrapping_sub(1)));
        // Every point has an x and a y, but a value of the blackboard or a parameter may be an agent.
        let is_point = matches!(name, "x" | "y")
            && !(is_field && is_among(self.text(at, -3), &["bb params args shared"]));
        let is_known = entry("agent", name)
            .is_some_and(|entry| entry.parameters.is_some() == (self.text(at, 0) == ":"));
        let is_data =
            is_point || is_among(before, &["self params args bb shared memory meta data"]);
        owners
            .get(before)
            .copied()
            .filter(|_| !is_field)
            .or((is_found || (is_known && !is_data)).then_some("other"))
    }
}

pub fn entry(owner: &str, name: &str) -> Option<&'static api::Entry> {
    api::entries().iter().find(|entry| (entry.owner, entry.name) == (owner, name))
}

impl Survey {
    fn name(&mut self, kind: &'static str, data: &Json) {
        match data {
            Json::String(name) if !name.is_empty() => {
                _ = self.needs.names.entry(kind).or_default().insert(name.clone())
            }
            Json::Array(stops) if kind == "routes" => {
                stops.iter().for_each(|stop| self.name("places", stop))
            }
            _ => {}
        }
    }

    fn hear(&mut self, event: Option<&str>, file: &str) {
        event.inspect(|event| {
            _ = self.needs.events.entry((*event).to_owned()).or_default().insert(file.to_owned())
        });
    }

    fn read(&mut self, file: &str, source: &str) {
        let code = Code(
            tokens(source).into_iter().filter(|token| token.class != Class::Comment).collect(),
        );
        let mut owners =
            BTreeMap::from([("agent", "agent"), ("world", "world"), ("UserData", "agent")]);
        let mut event = "event";
        for (at, token) in code.0.iter().enumerate() {
            match (code.text(at, -1), token.text) {
                ("trigger", "(") => event = code.text(at, 1),
                ("heard", "(") => self.hear(code.unquoted(at + 1), file),
                (name, "==" | "~=") if name == event || name == "event" => {
                    self.hear(code.unquoted(at + 1), file)
                }
                (_, "=" | "in") => {
                    for (variable, value) in code
                        .assignments(at)
                        .into_iter()
                        .filter(|(name, _)| !is_among(name, &["agent world"]))
                    {
                        owners.extend(code.owner_of(value, &owners).map(|owner| (variable, owner)));
                    }
                }
                (_, "." | ":") => {
                    code.owner_at(at, &owners)
                        .inspect(|owner| self.member(file, source, &code, at, owner));
                }
                _ => {}
            }
        }
    }

    fn member(&mut self, file: &str, source: &str, code: &Code, at: usize, whose: &str) {
        let (sign, name, owner) =
            (code.text(at, 0), code.text(at, 1), if whose == "world" { whose } else { "agent" });
        let known = entry(owner, name).and_then(|entry| entry.parameters);
        let usage = format!("{owner}{}{name}", if known.is_some() { ":" } else { sign });
        let member = self.needs.members.entry(usage).or_default();
        member.files.insert(file.to_owned());
        member.is_on_others |= whose == "other";
        member.is_optional |= known.is_some() && sign == ".";
        member.is_written |= code.text(at, 2) == "=";
        member.parameters = known.map(str::to_owned).or(member.parameters.take());
        if sign == "." {
            return;
        }
        if known.is_none() {
            let close = code.partner(at + 2, 1).filter(|close| *close > at + 2);
            let written = close
                .map_or("", |close| &source[code.0[at + 2].range.end..code.0[close].range.start]);
            let written = Vec::from_iter(written.split_whitespace()).join(" ");
            member.parameters =
                member.parameters.take().into_iter().chain([written]).max_by_key(String::len);
        }
        let first = code
            .unquoted(at + 3)
            .filter(|_| matches!(code.text(at, 4), "," | ")"))
            .or(code.unquoted(at + 2));
        self.sent.extend(first.filter(|_| name == "send").map(str::to_owned));
        let Some((kind, _)) = NAMED.iter().find(|(_, methods)| is_among(name, methods)) else {
            return;
        };
        self.name(kind, &first.into());
        if (code.text(at, 3), code.text(at, 4)) == ("params", ".") {
            self.passed.insert((file.to_owned(), code.text(at, 5).to_owned()), kind);
        }
    }

    fn read_trees(&mut self, bundle: &Bundle, checked: &Checked) {
        for (file, tree) in &bundle.trees {
            for declared in tree.args.values().chain(tree.blackboard.values()) {
                kind_of(&declared.of).inspect(|kind| self.name(kind, &declared.default));
            }
            for node in tree.live_nodes() {
                node.expressions().into_iter().for_each(|(_, lua)| self.read(file, lua));
                for (arg, value) in &node.args {
                    let kind = bundle
                        .trees
                        .get(&node.tree)
                        .and_then(|callee| kind_of(&callee.args.get(arg)?.of));
                    kind.zip(value.as_plain()).inspect(|(kind, data)| self.name(kind, data));
                }
                for param in checked.meta(&node.script).iter().flat_map(|meta| meta.params()) {
                    let given = node
                        .params
                        .get(&param.name)
                        .map_or(Some(&param.default), |value| value.as_plain());
                    let Some(data) = given else { continue };
                    let passed =
                        self.passed.get(&(node.script.clone(), param.name.clone())).copied();
                    match passed.filter(|kind| *kind != "places").or(kind_of(&param.of)).or(passed)
                    {
                        Some(kind) => self.name(kind, data),
                        None if param.of != Type::Event => {}
                        None if node.script == "std/send" => {
                            self.sent.extend(data.as_str().map(str::to_owned))
                        }
                        None => self.hear(data.as_str(), file),
                    }
                }
            }
        }
    }
}

impl Needs {
    pub fn of(project: &Project, checked: &Checked, bundle: &Bundle) -> Self {
        let mut survey = Survey::default();
        bundle.scripts.iter().for_each(|(name, source)| survey.read(name, source));
        survey.read_trees(bundle, checked);
        let Survey { mut needs, sent, .. } = survey;
        needs
            .events
            .retain(|event, _| !sent.contains(event) || WORLD_EVENTS.contains(&event.as_str()));
        // A method of the game's own that is also read as a field is one that a script asks for first.
        for usage in
            Vec::from_iter(needs.members.keys().filter(|usage| &usage[5..6] == ":").cloned())
        {
            if needs.members.remove(&usage.replacen(':', ".", 1)).is_some() {
                needs.members.entry(usage).or_default().is_optional = true;
            }
        }
        // A target may be anything that has a name, and the scenes know what.
        let scenes =
            Vec::from_iter(project.names(FileKind::Scene).filter_map(|name| project.scene(name)));
        let places = BTreeSet::from_iter(scenes.iter().flat_map(|scene| scene.places.keys()));
        let agents = BTreeSet::from_iter(
            scenes.iter().flat_map(|scene| scene.all_agents()).map(|agent| agent.name.as_str()),
        );
        let things = BTreeSet::from_iter(scenes.iter().flat_map(|scene| scene.things.keys()));
        for name in needs.names.remove("places").unwrap_or_default() {
            let kind = match () {
                () if places.contains(&name) => "places",
                () if agents.contains(crate::nav::kind_of(&name))
                    || needs.named("agents").contains(&&name) =>
                {
                    "agents"
                }
                () if things.contains(&name) => "things",
                () => "places",
            };
            needs.names.entry(kind).or_default().insert(name);
        }
        needs
    }

    pub fn named(&self, kind: &str) -> Vec<&String> {
        self.names.get(kind).into_iter().flatten().collect()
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
        let names = NAMED
            .iter()
            .filter_map(|(kind, _)| Some(((*kind).to_owned(), listed(self.names.get(kind)?))));
        let parts: [(_, Vec<_>); 3] = [
            ("The game must provide:", members.collect()),
            ("It must raise these events:", events.collect()),
            ("It must know these names:", names.collect()),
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
