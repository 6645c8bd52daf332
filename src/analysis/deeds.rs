//! Each call of the API with the name that it is given, and what a script keeps outside the blackboards.

use std::collections::HashSet;

use super::Key;
use super::flow::Flow;
use super::keys::{is_table, keys};
use super::locals::changes;
use super::syntax::{Expr, Id, Syntax};
use crate::api::{self, ApiEntry};

/// One call of a method of `agent` or `world`, or of `heard`.
#[derive(Clone, Debug, PartialEq)]
pub struct ApiCall {
    pub method: &'static ApiEntry,
    /// It is plainly called on `agent`.
    pub is_on_agent: bool,
    /// What its first argument may be.
    pub names: Vec<Key>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deeds {
    pub calls: Vec<ApiCall>,
    /// Its functions may change a variable that outlives them, or a table that is no blackboard and no `self.memory`.
    pub keeps_state: bool,
    /// The fields that they assign in such tables, any of which may be an agent.
    pub fields_set: Vec<Key>,
}

impl Deeds {
    pub(super) fn of(flow: &Flow) -> Self {
        let mut deeds = Self { calls: api_calls(flow), ..Self::default() };
        let syntax = flow.syntax;
        for id in changes(syntax).filter(|id| outlives_its_function(syntax, *id)) {
            deeds.keeps_state = true;
            if let Expr::Field(_, key) = syntax.expr(id) {
                deeds.fields_set.extend(keys(flow, *key));
            }
        }
        deeds.keeps_state |= syntax.ids().any(|id| syntax.global(id) == Some("coroutine"));
        deeds
    }
}

/// Whether a change to this variable or field is made by a function, and is kept somewhere that no save looks.
fn outlives_its_function(syntax: &Syntax, target: Id) -> bool {
    let function = syntax.nodes[target].function;
    let mut root = target;
    while let Expr::Field(object, _) = syntax.expr(root) {
        root = *object;
        if ["bb", "shared", "args", "self"].iter().any(|table| is_table(syntax, root, table)) {
            return false;
        }
    }
    let is_own_local = matches!(syntax.expr(target), Expr::Local(local)
        if syntax.nodes[target].is_target && !syntax.functions[function].upvalues.contains(local));
    function != 0 && !is_own_local
}

fn api_calls(flow: &Flow) -> Vec<ApiCall> {
    let syntax = flow.syntax;
    let call = |method, receiver: Option<&Id>, first: Option<&Id>| ApiCall {
        method,
        is_on_agent: receiver.is_some_and(|receiver| syntax.global(*receiver) == Some("agent")),
        names: first.map_or_else(Vec::new, |first| keys(flow, *first)),
    };
    // A method may be taken as a field, and called elsewhere.
    let taken = |id: Id| match syntax.expr(id) {
        _ if syntax.nodes[id].is_target => None,
        Expr::Field(_, key) => api::method(syntax.text(*key)?),
        _ => api::entry("", syntax.global(id)?).filter(|entry| entry.parameters.is_some()),
    };
    let mut calls = Vec::new();
    let mut followed = HashSet::new();
    for id in syntax.ids() {
        match syntax.expr(id) {
            Expr::Method { object, name, arguments, .. } => calls.extend(
                api::method(name).map(|method| call(method, Some(object), arguments.first())),
            ),
            Expr::Call(callee, arguments) => {
                for value in flow.values(*callee).0 {
                    let Some(method) = taken(value) else { continue };
                    followed.insert(value);
                    let first = usize::from(!method.owner.is_empty());
                    calls.push(call(method, arguments.first(), arguments.get(first)));
                }
            }
            _ => {}
        }
    }
    for method in syntax.ids().filter(|id| !followed.contains(id)).filter_map(taken) {
        calls.push(ApiCall { method, is_on_agent: false, names: vec![Key::Anything] });
    }
    calls
}
