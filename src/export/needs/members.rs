//! The methods and fields of agents and of the world that a bundle uses.

use std::collections::{BTreeMap, BTreeSet};

use super::{Member, entry, is_among};
use crate::analysis::syntax::{Expr, Id, STRING_FUNCTIONS, Syntax};
use crate::export::sources::{Code, Given, Slot, Sources};
use crate::tree::{Kind, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// The brain's own agent.
    Agent,
    OtherAgent,
    World,
}

/// Tells whose member a name is.
pub struct Owners<'a> {
    sources: &'a Sources<'a>,
    /// The slots that may hold an agent.
    agents: BTreeSet<&'a Slot>,
    /// The names of the functions that scripts put into tables of their own.
    own_methods: BTreeSet<&'a str>,
}

impl<'a> Owners<'a> {
    pub fn new(sources: &'a Sources<'a>) -> Self {
        let declared = sources.types.iter().filter(|(_, of)| **of == Type::Agent);
        let mut owners = Self {
            sources,
            agents: declared.map(|(slot, _)| slot).collect(),
            own_methods: sources
                .all
                .iter()
                .flat_map(|source| methods_defined(&source.syntax))
                .collect(),
        };
        // A slot may have its agent from another, so this goes on until nothing more is found.
        loop {
            let is_agent = |given: &Given| matches!(given, Given::Lua(code) if owners.of(*code).is_some_and(|owner| owner != Owner::World));
            let unknown = sources.values.iter().filter(|(slot, _)| !owners.agents.contains(slot));
            let found = Vec::from_iter(unknown.filter(|(_, values)| values.iter().any(is_agent)));
            if found.is_empty() {
                return owners;
            }
            owners.agents.extend(found.into_iter().map(|(slot, _)| slot));
        }
    }

    /// What the value is, if the bundle shows that.
    fn of(&self, code: Code) -> Option<Owner> {
        let syntax = self.sources.syntax(code);
        let origins =
            syntax.origins(code.id).into_iter().filter(|id| !matches!(syntax.expr(*id), Expr::Nil));
        let owners = Vec::from_iter(origins.map(|origin| self.of_origin(code.part(origin))));
        match owners.iter().flatten().next()? {
            Owner::World => Some(Owner::World),
            _ if owners.iter().all(|owner| *owner == Some(Owner::Agent)) => Some(Owner::Agent),
            _ => Some(Owner::OtherAgent),
        }
    }

    fn of_origin(&self, code: Code) -> Option<Owner> {
        let syntax = self.sources.syntax(code);
        let is_call_of = |id: Id, methods: &str| matches!(syntax.expr(id), Expr::Method { name, .. } if is_among(name, &[methods]));
        let is_agent = match syntax.expr(code.id) {
            _ if syntax.variable(code.id) == Some("agent") => return Some(Owner::Agent),
            _ if syntax.variable(code.id) == Some("world") => return Some(Owner::World),
            Expr::Field(_, key) if syntax.text(*key) == Some("UserData") => return Some(Owner::Agent),
            Expr::Field(list, key) => {
                let is_listed = syntax.text(*key).is_none()
                    && syntax.origins(*list).into_iter().any(|id| is_call_of(id, "all_within agents"));
                is_listed || self.sources.slots(code).iter().any(|slot| self.agents.contains(slot))
            }
            // A text has a `find` too.
            Expr::Method { object, name, .. } if name == "find" => syntax.is_named(*object, "world"),
            Expr::Call(callee, _) => syntax.origins(*callee).into_iter().any(|module| {
                matches!(syntax.expr(module), Expr::Call(_, given)
                    if given.first().and_then(|name| syntax.text(*name)) == Some("std/lib/agent_of"))
            }),
            _ => is_call_of(code.id, "nearest spawn"),
        };
        is_agent.then_some(Owner::OtherAgent)
    }

    /// Whose method is called on this object. Any that is not Lua's, the node's or a script's own must be the game's.
    pub fn of_method(&self, object: Code, name: &str) -> Option<Owner> {
        let is_luas = STRING_FUNCTIONS.contains(&name);
        match self.of(object) {
            // What is declared as an agent may be given as its name.
            Some(Owner::OtherAgent) if is_luas => None,
            Some(owner) => Some(owner),
            None if entry("agent", name).is_some() && !self.is_data(object) => {
                Some(Owner::OtherAgent)
            }
            None if is_luas || entry("self", name).is_some() || self.own_methods.contains(name) => {
                None
            }
            None if entry("world", name).is_some() => Some(Owner::World),
            None => Some(Owner::OtherAgent),
        }
    }

    /// Whose field this is. One of an unknown value counts as another agent's if the preview's agents have it.
    fn of_field(&self, object: Code, name: &str) -> Option<Owner> {
        // Every point has an x and a y, but a value of the blackboard or a parameter may be an agent.
        let is_point = matches!(name, "x" | "y") && self.sources.slots(object).is_empty();
        let is_known = entry("agent", name).is_some_and(|entry| entry.parameters.is_none());
        self.of(object)
            .or((is_known && !is_point && !self.is_data(object)).then_some(Owner::OtherAgent))
    }

    /// Whether the value goes by a name that no agent has.
    fn is_data(&self, code: Code) -> bool {
        let syntax = self.sources.syntax(code);
        let name = match syntax.expr(code.id) {
            Expr::Field(_, key) => syntax.text(*key),
            _ => syntax.variable(code.id),
        };
        name.is_some_and(|name| is_among(name, &["self params args bb shared memory meta data"]))
    }
}

fn methods_defined(syntax: &Syntax) -> Vec<&str> {
    let mut pairs = Vec::new();
    for (target, value) in &syntax.assignments {
        if let Expr::Field(_, key) = syntax.expr(*target) {
            pairs.push((*key, *value));
        }
    }
    for node in &syntax.nodes {
        if let Expr::Table(fields) = &node.expr {
            pairs.extend(fields.iter().filter_map(|(key, value)| Some(((*key)?, *value))));
        }
    }
    let is_function = |value: Id| {
        syntax.origins(value).iter().any(|id| matches!(syntax.expr(*id), Expr::Function(_)))
    };
    pairs
        .into_iter()
        .filter(|(_, value)| is_function(*value))
        .filter_map(|(key, _)| syntax.text(key))
        .collect()
}

#[derive(Default)]
struct Members(BTreeMap<String, Member>);

impl Members {
    fn add(&mut self, file: &str, owner: Owner, sign: &str, name: &str) -> &mut Member {
        let class = if owner == Owner::World { "world" } else { "agent" };
        let parameters = entry(class, name).and_then(|entry| entry.parameters);
        let usage = format!("{class}{}{name}", if parameters.is_some() { ":" } else { sign });
        let member = self.0.entry(usage).or_default();
        member.files.insert(file.to_owned());
        member.is_on_others |= owner == Owner::OtherAgent;
        if let Some(parameters) = parameters {
            member.parameters = Some(parameters.to_owned());
            member.is_optional |= sign == ".";
        }
        member
    }
}

/// By their use, as in [`Needs::members`](super::Needs::members).
pub fn members(sources: &Sources, owners: &Owners) -> BTreeMap<String, Member> {
    let mut members = Members::default();
    for code in sources.codes() {
        let syntax = sources.syntax(code);
        let file = sources.all[code.source].file;
        match syntax.expr(code.id) {
            Expr::Method { object, name, written, .. } => {
                let Some(owner) = owners.of_method(code.part(*object), name) else { continue };
                let member = members.add(file, owner, ":", name);
                let written = Vec::from_iter(written.split_whitespace()).join(" ");
                let is_longest =
                    member.parameters.as_ref().is_none_or(|own| own.len() < written.len());
                let class = if owner == Owner::World { "world" } else { "agent" };
                if is_longest && entry(class, name).is_none_or(|entry| entry.parameters.is_none()) {
                    member.parameters = Some(written);
                }
            }
            Expr::Field(object, key) => {
                for name in sources.keys(code.part(*key)) {
                    if let Some(owner) = owners.of_field(code.part(*object), name) {
                        members.add(file, owner, ".", name).is_written |=
                            syntax.nodes[code.id].is_target;
                    }
                }
            }
            _ => {}
        }
    }
    for (tree, _) in sources.nodes.iter().filter(|(_, node)| node.kind == Kind::Schedule) {
        members.add(tree, Owner::World, ".", "hour");
        members.add(tree, Owner::World, ".", "day");
    }
    // A method of the game's own that is also read as a field is one that a script asks for first.
    let Members(mut members) = members;
    for usage in Vec::from_iter(members.keys().filter(|usage| &usage[5..6] == ":").cloned()) {
        if members.remove(&usage.replacen(':', ".", 1)).is_some() {
            members.entry(usage).or_default().is_optional = true;
        }
    }
    members
}
