//! Which methods a piece of Lua calls and defines, and what else it does to agents and to the world.

use std::collections::BTreeSet;

use super::flow::Flow;
use super::keys::is_table;
use super::stdlib::{GLOBALS, STRING_FUNCTIONS};
use super::syntax::{Expr, Id, Syntax};
use crate::api::{self, Changes};

#[derive(Clone, Debug, PartialEq)]
pub struct Calls {
    /// The methods and the functions in tables that it may call, on anything.
    pub methods: BTreeSet<String>,
    /// Those of them that it may call on something other than `agent`.
    pub methods_on_others: BTreeSet<String>,
    /// The names under which it puts functions into tables.
    pub defined: BTreeSet<String>,
    /// What it may change in other ways: by assigning to a field, or by a method whose name is computed.
    pub other_changes: Changes,
}

impl Default for Calls {
    fn default() -> Self {
        Self {
            methods: BTreeSet::new(),
            methods_on_others: BTreeSet::new(),
            defined: BTreeSet::new(),
            other_changes: Changes::Nothing,
        }
    }
}

impl Calls {
    pub(super) fn of(flow: &Flow) -> Self {
        let syntax = flow.syntax;
        let is_called = flow.reaching(|usage| flow.as_call(usage).is_some());
        let is_plain_table = flow.sure_holders(|id| is_plain_table(syntax, id));
        let is_world = flow.holders(|id| syntax.global(id) == Some("world"));
        let has_methods = flow.holders(|id| has_methods(syntax, id));
        let mut calls = Self { defined: defined_methods(flow), ..Self::default() };
        for (id, node) in syntax.nodes.iter().enumerate() {
            let (object, key) = match &node.expr {
                Expr::Method { object, name, .. } => {
                    calls.add_method(syntax, *object, name);
                    continue;
                }
                Expr::Field(object, key) => (*object, *key),
                _ => continue,
            };
            let is_own_agent = syntax.global(object) == Some("agent");
            let is_plain = is_plain_table[object];
            let changes = match syntax.text(key) {
                _ if node.is_target && is_world[object] => Changes::Anything,
                _ if node.is_target && !is_plain && !is_own_agent => Changes::Agents,
                _ if node.is_target || is_plain => continue,
                Some("bb") if !is_own_agent => Changes::Agents,
                // A method may be taken as a field, and called elsewhere.
                Some(name) if is_called[id] || api::method(name).is_some() => {
                    calls.add_method(syntax, object, name);
                    continue;
                }
                None if matches!(syntax.expr(key), Expr::Number(_)) && !is_called[id] => continue,
                None if is_called[id] || has_methods[object] => Changes::Anything,
                _ => continue,
            };
            calls.other_changes = calls.other_changes.max(changes);
        }
        calls
    }

    fn add_method(&mut self, syntax: &Syntax, object: Id, name: &str) {
        self.methods.insert(name.to_owned());
        if syntax.global(object) != Some("agent") {
            self.methods_on_others.insert(name.to_owned());
        }
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.methods.extend(other.methods.iter().cloned());
        self.methods_on_others.extend(other.methods_on_others.iter().cloned());
        self.defined.extend(other.defined.iter().cloned());
        self.other_changes = self.other_changes.max(other.other_changes);
    }

    /// The most that it may change. A method that nobody has described may be a host script's, and change anything.
    pub fn changes(&self) -> Changes {
        let changes_of = |name: &String| match api::method(name) {
            Some(method) if method.owner == "agent" && method.changes == Changes::Receiver => {
                if self.methods_on_others.contains(name) {
                    Changes::Agents
                } else {
                    Changes::Receiver
                }
            }
            Some(method) => method.changes,
            None if STRING_FUNCTIONS.contains(&name.as_str()) => Changes::Nothing,
            None if self.defined.contains(name) => Changes::Nothing,
            None => Changes::Anything,
        };
        self.methods.iter().map(changes_of).fold(self.other_changes, Changes::max)
    }

    /// Whether it may call something that nobody has described, or change the world in some other way than by a call.
    pub fn has_unknown(&self) -> bool {
        let is_known = |name: &String| {
            api::method(name).is_some()
                || STRING_FUNCTIONS.contains(&name.as_str())
                || self.defined.contains(name)
        };
        self.other_changes == Changes::Anything || !self.methods.iter().all(is_known)
    }

    /// Whether it may come upon agents without naming them.
    pub fn searches(&self) -> bool {
        let is_search = |method: &api::ApiEntry| {
            let takes = method.typed_parameters.first().and_then(|parameter| parameter.names);
            method.gives_agents() && !matches!(takes, Some("agents" | "templates"))
        };
        self.other_changes == Changes::Anything
            || self.methods.iter().filter_map(|name| api::method(name)).any(is_search)
    }
}

/// Whether the expression is a table of the script's, of Lua's or of a blackboard, and so no agent.
fn is_plain_table(syntax: &Syntax, id: Id) -> bool {
    match syntax.expr(id) {
        Expr::Table(_) => true,
        Expr::Field(object, key) if syntax.text(*key) == Some("memory") => {
            is_table(syntax, *object, "self")
        }
        _ => {
            syntax.global(id).is_some_and(|name| name == "meta" || GLOBALS.contains(&name))
                || ["bb", "shared", "args", "params"]
                    .iter()
                    .any(|table| is_table(syntax, id, table))
        }
    }
}

/// Whether the expression is certainly an agent or the world.
fn has_methods(syntax: &Syntax, id: Id) -> bool {
    match syntax.expr(id) {
        Expr::Method { name, .. } => api::method(name).is_some_and(api::ApiEntry::gives_an_agent),
        _ => matches!(syntax.global(id), Some("agent" | "world")),
    }
}

fn defined_methods(flow: &Flow) -> BTreeSet<String> {
    let syntax = flow.syntax;
    let is_function = flow.holders(|id| matches!(syntax.expr(id), Expr::Function(_)));
    let mut keys_and_values = Vec::new();
    for (target, value) in &syntax.assignments {
        if let Expr::Field(_, key) = syntax.expr(*target) {
            keys_and_values.push((*key, *value));
        }
    }
    for node in &syntax.nodes {
        if let Expr::Table(fields) = &node.expr {
            keys_and_values
                .extend(fields.iter().filter_map(|(key, value)| Some(((*key)?, *value))));
        }
    }
    keys_and_values
        .into_iter()
        .filter(|(_, value)| is_function[*value])
        .filter_map(|(key, _)| syntax.text(key).map(str::to_owned))
        .collect()
}
