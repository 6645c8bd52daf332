//! The names and events that a bundle hands to the game or waits for, followed back to where they are written.

use std::collections::{BTreeMap, BTreeSet};

use super::members::Receivers;
use super::{Given, Program, Site, ValueSlot};
use crate::analysis::syntax::{Expr, UNKNOWN_PART};
use crate::api::{self, HEARD, Parameter, SENT};
use crate::tree::{Json, Type};

/// Besides the kinds of name, a value may be a table of options, or either a tag or such a table.
const OPTIONS: &str = "options";
const QUERY: &str = "query";

fn kind_of(of: &Type) -> Option<&'static str> {
    Some(match of {
        Type::Target | Type::Place => "places",
        Type::Agent | Type::Agents => "agents",
        Type::Thing => "things",
        Type::Item => "items",
        Type::Route => "routes",
        Type::Quest => "quests",
        _ => return None,
    })
}

/// By their kind, each with the files in which it is written.
pub type NamesByKind = BTreeMap<&'static str, BTreeMap<String, BTreeSet<String>>>;

struct NameSearch<'a> {
    program: &'a Program<'a>,
    found: NamesByKind,
    waiting: Vec<(&'static str, Given<'a>)>,
    followed_slots: BTreeSet<(&'static str, ValueSlot)>,
    followed_sites: BTreeSet<(&'static str, Site)>,
}

/// The names that are given to any of these methods as their first argument.
pub fn names_given_to(program: &Program, methods: &[&str]) -> BTreeSet<String> {
    let mut search = NameSearch::new(program);
    for site in program.sites() {
        if let Expr::Method { name, arguments, .. } = program.syntax(site).expr(site.id)
            && methods.contains(&name.as_str())
        {
            search
                .waiting
                .extend(arguments.first().map(|first| ("", Given::Lua(site.part(*first)))));
        }
    }
    search.finish();
    let names = search.found.into_values().flat_map(BTreeMap::into_keys);
    names.filter(|name| !name.contains(UNKNOWN_PART)).collect()
}

pub fn names<'a>(program: &'a Program<'a>, receivers: &Receivers) -> NamesByKind {
    let mut search = NameSearch::new(program);
    for site in program.sites() {
        search.start_at(site, receivers);
    }
    for (slot, of) in &program.types {
        if let Some(kind) = kind_of(of) {
            search.follow_slot(kind, slot.clone());
        }
    }
    search.finish();
    // A parameter that is declared as an event, and is not sent, is one that the script waits for.
    for (slot, of) in program.types.iter().filter(|(slot, _)| matches!(slot, ValueSlot::Param(..)))
    {
        if **of == Type::Event && !search.followed_slots.contains(&(SENT, slot.clone())) {
            search.follow_slot(HEARD, slot.clone());
        }
    }
    search.finish();
    search.found
}

impl<'a> NameSearch<'a> {
    fn new(program: &'a Program<'a>) -> Self {
        Self {
            program,
            found: NamesByKind::new(),
            waiting: Vec::new(),
            followed_slots: BTreeSet::new(),
            followed_sites: BTreeSet::new(),
        }
    }

    /// Notes the values that this expression uses as names.
    fn start_at(&mut self, site: Site, receivers: &Receivers) {
        let syntax = self.program.syntax(site);
        let mut note = |kind, id| self.waiting.push((kind, Given::Lua(site.part(id))));
        match syntax.expr(site.id) {
            Expr::Method { object, name, arguments, .. }
                if receivers.of_method(site.part(*object), name).is_some() =>
            {
                let parameters =
                    api::method(name).map_or(&[][..], |method| &method.typed_parameters);
                for (parameter, argument) in parameters.iter().zip(arguments) {
                    if let Some(kind) = parameter.names {
                        note(kind, *argument);
                    }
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
                Given::Lua(site) => {
                    for origin in self.program.syntax(site).origins(site.id) {
                        self.follow_site(kind, site.part(origin));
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

    fn follow_slot(&mut self, kind: &'static str, slot: ValueSlot) {
        let values = self.program.values.get(&slot);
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
                        .extend(data.get(option).map(|value| (kind, Given::Data(value, file))));
                }
            }
        }
    }

    fn follow_site(&mut self, kind: &'static str, site: Site) {
        if !self.followed_sites.insert((kind, site)) {
            return;
        }
        let program = self.program;
        let syntax = program.syntax(site);
        let file = program.sources[site.source].file;
        match syntax.expr(site.id) {
            Expr::Text(name) => self.add(kind, name, file),
            Expr::Binary(sign, ..) if sign == ".." => {
                self.add(kind, &syntax.joined_text(site.id), file)
            }
            Expr::Table(fields) => {
                for (key, value) in fields {
                    let name = key.and_then(|key| syntax.text(key));
                    let option = options_of(kind).find(|(option, _)| Some(*option) == name);
                    let kind = if key.is_none() {
                        Some(item_kind(kind))
                    } else {
                        option.map(|(_, kind)| kind)
                    };
                    self.waiting.extend(kind.map(|kind| (kind, Given::Lua(site.part(*value)))));
                }
            }
            Expr::Field(list, key) => {
                for slot in program.slots(site) {
                    self.follow_slot(kind, slot);
                }
                if syntax.text(*key).is_none() {
                    self.waiting.push((kind, Given::Lua(site.part(*list))));
                }
            }
            _ if syntax.variable(site.id) == Some("params") => {
                for user in program.users(site) {
                    for (option, kind) in options_of(kind) {
                        self.follow_slot(kind, ValueSlot::Param(user, option.to_owned()));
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

/// The options that a value of this kind may have, each with the kind of name that it takes.
fn options_of(kind: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let options: &[Parameter] =
        if kind == OPTIONS || kind == QUERY { api::naming_options() } else { &[] };
    options.iter().filter_map(|option| Some((option.name, option.names?)))
}
