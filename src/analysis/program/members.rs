//! The methods and fields of agents and of the world that a bundle uses.

use std::collections::{BTreeMap, BTreeSet};

use super::{Given, Program, Site, ValueSlot};
use crate::analysis::LuaText;
use crate::analysis::stdlib::STRING_FUNCTIONS;
use crate::analysis::syntax::{Expr, Id, Syntax};
use crate::api::{self, ApiEntry, entry};
use crate::tree::{Kind, Type};

/// A method or a field of `agent` or `world`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UsedMember {
    pub files: BTreeSet<String>,
    /// A method's parameters, or else the arguments of its longest call.
    pub parameters: Option<String>,
    pub is_on_others: bool,
    pub is_written: bool,
    /// Some script asks whether the game has this method.
    pub is_optional: bool,
}

impl UsedMember {
    /// As a script writes it.
    pub fn signature(&self, usage: &str) -> String {
        match &self.parameters {
            Some(parameters) => format!("{usage}({parameters})"),
            None => usage.to_owned(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    /// The brain's own agent.
    Agent,
    OtherAgent,
    World,
}

/// Tells whose member a name is.
pub struct Receivers<'a> {
    program: &'a Program<'a>,
    /// The slots that may hold an agent.
    agents: BTreeSet<&'a ValueSlot>,
    /// The names of the functions that scripts put into tables of their own.
    own_methods: BTreeSet<String>,
    /// The modules that are a function which may return an agent.
    agent_finders: BTreeSet<&'a str>,
}

impl<'a> Receivers<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let declared =
            program.types.iter().filter(|(_, of)| matches!(of, Type::Agent | Type::Agents));
        let mut receivers = Self {
            program,
            agents: declared.map(|(slot, _)| slot).collect(),
            own_methods: BTreeSet::new(),
            agent_finders: BTreeSet::new(),
        };
        for source in &program.sources {
            let lua = match source.node {
                Some(_) => LuaText::Expression(source.text),
                None => LuaText::Script(source.text),
            };
            receivers.own_methods.extend(lua.facts().calls.defined.iter().cloned());
            if source.node.is_none() && is_agent_finder(&source.syntax) {
                receivers.agent_finders.insert(source.file);
            }
        }
        // A slot may have its agent from another, so this goes on until nothing more is found.
        loop {
            let is_agent = |given: &Given| matches!(given, Given::Lua(site) if receivers.of(*site).is_some_and(|owner| owner != Receiver::World));
            let unknown =
                program.values.iter().filter(|(slot, _)| !receivers.agents.contains(slot));
            let found = Vec::from_iter(unknown.filter(|(_, values)| values.iter().any(is_agent)));
            if found.is_empty() {
                return receivers;
            }
            receivers.agents.extend(found.into_iter().map(|(slot, _)| slot));
        }
    }

    /// What the value is, if the bundle shows that.
    fn of(&self, site: Site) -> Option<Receiver> {
        let syntax = self.program.syntax(site);
        let origins =
            syntax.origins(site.id).into_iter().filter(|id| !matches!(syntax.expr(*id), Expr::Nil));
        let receivers = Vec::from_iter(origins.map(|origin| self.of_origin(site.part(origin))));
        match receivers.iter().flatten().next()? {
            Receiver::World => Some(Receiver::World),
            _ if receivers.iter().all(|owner| *owner == Some(Receiver::Agent)) => {
                Some(Receiver::Agent)
            }
            _ => Some(Receiver::OtherAgent),
        }
    }

    fn of_origin(&self, site: Site) -> Option<Receiver> {
        let syntax = self.program.syntax(site);
        let is_agent = match syntax.expr(site.id) {
            _ if syntax.variable(site.id) == Some("agent") => return Some(Receiver::Agent),
            _ if syntax.variable(site.id) == Some("world") => return Some(Receiver::World),
            Expr::Field(_, key) if syntax.text(*key) == Some("UserData") => return Some(Receiver::Agent),
            Expr::Field(list, key) => {
                let is_listed = syntax.text(*key).is_none()
                    && syntax.origins(*list).into_iter().any(|id| method_at(syntax, id).is_some_and(ApiEntry::gives_agents));
                is_listed || self.program.slots(site).iter().any(|slot| self.agents.contains(slot))
            }
            Expr::Call(callee, _) => syntax.origins(*callee).into_iter().any(|module| {
                matches!(syntax.expr(module), Expr::Call(_, given)
                    if given.first().and_then(|name| syntax.text(*name)).is_some_and(|name| self.agent_finders.contains(name)))
            }),
            _ => method_at(syntax, site.id).is_some_and(ApiEntry::gives_an_agent),
        };
        is_agent.then_some(Receiver::OtherAgent)
    }

    /// Whose method is called on this object. Any that is not Lua's, the node's or a script's own must be the game's.
    pub fn of_method(&self, object: Site, name: &str) -> Option<Receiver> {
        let is_luas = STRING_FUNCTIONS.contains(&name);
        match self.of(object) {
            // What is declared as an agent may be given as its name.
            Some(Receiver::OtherAgent) if is_luas => None,
            Some(owner) => Some(owner),
            None if entry("agent", name).is_some() && !self.is_data(object) => {
                Some(Receiver::OtherAgent)
            }
            None if is_luas || entry("self", name).is_some() || self.own_methods.contains(name) => {
                None
            }
            None if entry("world", name).is_some() => Some(Receiver::World),
            None => Some(Receiver::OtherAgent),
        }
    }

    /// Whose field this is. One of an unknown value counts as another agent's if the preview's agents have it.
    fn of_field(&self, object: Site, name: &str) -> Option<Receiver> {
        // Every point has an x and a y, but a value of the blackboard or a parameter may be an agent.
        let is_point = matches!(name, "x" | "y") && self.program.slots(object).is_empty();
        let is_known = entry("agent", name).is_some_and(|entry| entry.parameters.is_none());
        self.of(object)
            .or((is_known && !is_point && !self.is_data(object)).then_some(Receiver::OtherAgent))
    }

    /// Whether the value goes by a name that no agent has.
    fn is_data(&self, site: Site) -> bool {
        let syntax = self.program.syntax(site);
        let name = match syntax.expr(site.id) {
            Expr::Field(_, key) => syntax.text(*key),
            _ => syntax.variable(site.id),
        };
        matches!(
            name,
            Some("self" | "params" | "args" | "bb" | "shared" | "memory" | "meta" | "data")
        )
    }
}

/// The method of the API that this expression calls.
fn method_at(syntax: &Syntax, id: Id) -> Option<&'static ApiEntry> {
    let Expr::Method { object, name, .. } = syntax.expr(id) else { return None };
    // A text has a `find` too.
    let is_of_text =
        STRING_FUNCTIONS.contains(&name.as_str()) && !syntax.is_named(*object, "world");
    api::method(name).filter(|_| !is_of_text)
}

fn is_agent_finder(module: &Syntax) -> bool {
    let Some(Expr::Function(function)) = module.result().map(|id| module.expr(id)) else {
        return false;
    };
    let mut results =
        module.functions[*function].results.iter().flat_map(|result| module.origins(*result));
    results.any(|id| method_at(module, id).is_some_and(ApiEntry::gives_an_agent))
}

#[derive(Default)]
struct UsedMembers(BTreeMap<String, UsedMember>);

impl UsedMembers {
    fn add(&mut self, file: &str, owner: Receiver, sign: &str, name: &str) -> &mut UsedMember {
        let class = if owner == Receiver::World { "world" } else { "agent" };
        let parameters = entry(class, name).and_then(|entry| entry.parameters);
        let usage = format!("{class}{}{name}", if parameters.is_some() { ":" } else { sign });
        let member = self.0.entry(usage).or_default();
        member.files.insert(file.to_owned());
        member.is_on_others |= owner == Receiver::OtherAgent;
        if let Some(parameters) = parameters {
            member.parameters = Some(parameters.to_owned());
            member.is_optional |= sign == ".";
        }
        member
    }
}

/// By their use, such as `agent:move_to` or `world.hour`.
pub fn members(program: &Program, receivers: &Receivers) -> BTreeMap<String, UsedMember> {
    let mut members = UsedMembers::default();
    for site in program.sites() {
        let syntax = program.syntax(site);
        let file = program.sources[site.source].file;
        match syntax.expr(site.id) {
            Expr::Method { object, name, written, .. } => {
                let Some(owner) = receivers.of_method(site.part(*object), name) else { continue };
                let member = members.add(file, owner, ":", name);
                let written = Vec::from_iter(written.split_whitespace()).join(" ");
                let is_longest =
                    member.parameters.as_ref().is_none_or(|own| own.len() < written.len());
                let class = if owner == Receiver::World { "world" } else { "agent" };
                if is_longest && entry(class, name).is_none_or(|entry| entry.parameters.is_none()) {
                    member.parameters = Some(written);
                }
            }
            Expr::Field(object, key) => {
                for name in program.keys(site.part(*key)) {
                    if let Some(owner) = receivers.of_field(site.part(*object), name) {
                        members.add(file, owner, ".", name).is_written |=
                            syntax.nodes[site.id].is_target;
                    }
                }
            }
            _ => {}
        }
    }
    for (tree, _) in program.nodes.iter().filter(|(_, node)| node.kind == Kind::Schedule) {
        members.add(tree, Receiver::World, ".", "hour");
        members.add(tree, Receiver::World, ".", "day");
    }
    // A method of the game's own that is also read as a field is one that a script asks for first.
    let UsedMembers(mut members) = members;
    for usage in Vec::from_iter(members.keys().filter(|usage| &usage[5..6] == ":").cloned()) {
        if members.remove(&usage.replacen(':', ".", 1)).is_some() {
            members.entry(usage).or_default().is_optional = true;
        }
    }
    members
}
