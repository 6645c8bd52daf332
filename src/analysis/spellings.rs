//! The names that a piece of Lua spells out and that something else must know: a slip in one compiles all the same.

use std::collections::{BTreeSet, HashSet};

use super::flow::{Flow, Use};
use super::stdlib::STRING_FUNCTIONS;
use super::syntax::{Expr, Id, Spelling, Syntax};
use crate::api;

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// It is called on `agent`, `world` or `self`, or with none on something that cannot be told.
    Method(Option<&'static str>),
    /// It is read from `agent`, `world`, `self`, `params` or `args`.
    Field(&'static str),
    /// A text that is compared with this field of `params` or `args`.
    ValueOf(&'static str, String),
    Global,
    Heard,
    Sent,
    /// A key in the constructor of `meta`, or in that of one of its parameters.
    MetaKey,
    ParamKey,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spelt {
    pub role: Role,
    pub name: String,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spellings {
    pub used: Vec<Spelt>,
    /// The globals and the fields that it gives a value, and the functions in its tables.
    pub defined: BTreeSet<String>,
    /// Its strings and keys that are not plainly events, and so may become one anywhere.
    pub loose_texts: BTreeSet<String>,
}

const OWNERS: [&str; 5] = ["agent", "world", "self", "params", "args"];

struct Reader<'a> {
    flow: &'a Flow<'a>,
    syntax: &'a Syntax,
    /// For each of [`OWNERS`], and each expression, whether that is such an object and never anything else.
    owners: [Vec<bool>; 5],
    /// For each expression, whether it may be the name of the event that has come.
    is_event: Vec<bool>,
    found: Spellings,
    /// The texts that are events.
    events: HashSet<Id>,
}

impl Spellings {
    pub(super) fn of(flow: &Flow) -> Self {
        let syntax = flow.syntax;
        let owners = OWNERS.map(|owner| {
            let is_source = |id| is_object(syntax, id, owner);
            let both = flow.holders(is_source).into_iter().zip(flow.sure_holders(is_source));
            Vec::from_iter(both.map(|(may_hold, holds_only)| may_hold && holds_only))
        });
        let is_event = event_holders(flow);
        let found = Self::default();
        let mut reader = Reader { flow, syntax, owners, is_event, found, events: HashSet::new() };
        for id in syntax.ids() {
            reader.read_name(id);
            reader.read_uses(id);
        }
        reader.read_meta();
        let Reader { mut found, events, .. } = reader;
        for literal in &syntax.literals {
            let text = syntax.text(literal.id).map(str::to_owned);
            if literal.spelling != Spelling::Dotted && !events.contains(&literal.id) {
                found.loose_texts.extend(text);
            }
        }
        found
    }

    pub fn with_role<'a>(&'a self, role: &'a Role) -> impl Iterator<Item = &'a Spelt> {
        self.used.iter().filter(move |spelt| spelt.role == *role)
    }
}

/// For each vertex, whether it may hold the name of the event that has come: a variable that is called `event`,
/// or the first parameter of `trigger`.
pub(super) fn event_holders(flow: &Flow) -> Vec<bool> {
    let syntax = flow.syntax;
    let parameter = |(target, value): &(Id, Id)| match syntax.expr(*value) {
        Expr::Function(function) if syntax.global(*target) == Some("trigger") => {
            syntax.functions[*function].parameters.first().copied()
        }
        _ => None,
    };
    let parameters = HashSet::<usize>::from_iter(syntax.assignments.iter().filter_map(parameter));
    flow.holders(|id| {
        syntax.variable(id) == Some("event")
            || matches!(syntax.expr(id), Expr::Local(local) if parameters.contains(local))
    })
}

/// Whether the expression is that global. Any agent that the API gives counts as `agent`.
fn is_object(syntax: &Syntax, id: Id, owner: &str) -> bool {
    match syntax.expr(id) {
        Expr::Method { name, .. } if owner == "agent" => {
            api::method(name).is_some_and(api::ApiEntry::gives_an_agent)
        }
        _ => syntax.global(id) == Some(owner) && !syntax.nodes[id].is_target,
    }
}

impl Reader<'_> {
    fn add(&mut self, role: Role, name: &str, id: Id) {
        let line = self.syntax.nodes[id].line;
        self.found.used.push(Spelt { role, name: name.to_owned(), line });
    }

    fn add_text(&mut self, role: Role, id: Id) {
        if let Some(text) = self.syntax.text(id) {
            self.events.extend(matches!(role, Role::Heard | Role::Sent).then_some(id));
            self.add(role, text, id);
        }
    }

    fn owner(&self, id: Id) -> Option<&'static str> {
        OWNERS.into_iter().zip(&self.owners).find(|(_, holds)| holds[id]).map(|(owner, _)| owner)
    }

    fn read_name(&mut self, id: Id) {
        let syntax = self.syntax;
        let is_target = syntax.nodes[id].is_target;
        match syntax.expr(id) {
            Expr::Global(name) if is_target => _ = self.found.defined.insert(name.clone()),
            Expr::Global(name) => self.add(Role::Global, name, id),
            Expr::Method { object, name, .. } => {
                let owner = self.owner(*object);
                if owner.is_some() || !STRING_FUNCTIONS.contains(&name.as_str()) {
                    self.add(Role::Method(owner), name, id);
                }
            }
            Expr::Field(_, key) if is_target => {
                self.found.defined.extend(syntax.text(*key).map(str::to_owned));
            }
            Expr::Field(table, key) if self.is_event[*key] => {
                for key in syntax.keys_of(*table) {
                    self.add_text(Role::Heard, key);
                }
            }
            Expr::Field(object, key) => {
                if let Some(owner) = self.owner(*object) {
                    self.add_text(Role::Field(owner), *key);
                }
            }
            Expr::Table(fields) => {
                let is_function = |value: &Id| matches!(syntax.expr(*value), Expr::Function(_));
                let methods = fields.iter().filter(|(_, value)| is_function(value));
                let names = methods.filter_map(|(key, _)| syntax.text((*key)?));
                self.found.defined.extend(names.map(str::to_owned));
            }
            _ => {}
        }
    }

    fn read_uses(&mut self, id: Id) {
        let flow = self.flow;
        for usage in flow.uses(id) {
            let role = match (*usage, flow.compared_with(id, *usage)) {
                (_, Some(other)) if self.is_event[other] => Some(Role::Heard),
                (_, Some(other)) => self.value_role(other),
                (Use::Argument(call, index), _) => {
                    match flow.parameter(call, index).and_then(|parameter| parameter.names) {
                        Some(api::HEARD) => Some(Role::Heard),
                        Some(api::SENT) => Some(Role::Sent),
                        _ => None,
                    }
                }
                _ => None,
            };
            let Some(role) = role else { continue };
            for value in flow.values(id).0 {
                self.add_text(role.clone(), value);
            }
        }
    }

    /// The role of a text that is compared with this, if this is a parameter or an argument.
    fn value_role(&self, other: Id) -> Option<Role> {
        let Expr::Field(object, key) = self.syntax.expr(other) else { return None };
        let owner = self.owner(*object).filter(|owner| ["params", "args"].contains(owner))?;
        Some(Role::ValueOf(owner, self.syntax.text(*key)?.to_owned()))
    }

    fn read_meta(&mut self) {
        let syntax = self.syntax;
        let is_meta = |(target, _): &&(Id, Id)| syntax.global(*target) == Some("meta");
        for (_, meta) in syntax.assignments.iter().filter(is_meta) {
            self.add_keys(Role::MetaKey, *meta);
            for params in syntax.fields_of(*meta, Some("params")) {
                for param in syntax.fields_of(params, None) {
                    self.add_keys(Role::ParamKey, param);
                }
            }
        }
    }

    fn add_keys(&mut self, role: Role, table: Id) {
        let Expr::Table(fields) = self.syntax.expr(table) else { return };
        for key in fields.iter().filter_map(|(key, _)| *key) {
            self.add_text(role.clone(), key);
        }
    }
}
