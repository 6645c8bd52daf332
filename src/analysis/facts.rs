//! What one script or expression does.

use std::collections::HashMap;

use super::calls::Calls;
use super::deeds::Deeds;
use super::flow::{Flow, Use};
use super::numbers::Numbers;
use super::spellings::{Spellings, event_holders};
use super::stdlib::TABLE_WRITERS;
use super::syntax::{Expr, Id, Spelling, Syntax};
use super::texts::{Texts, meta_field};
use super::{Access, Key, KeyUses, Requires};
use crate::api::{self, Changes, STATUSES};

/// A name in the source, with its line.
pub type Mention = (String, u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    /// The text compiles. If it does not, it may do anything, and nothing is known of its names.
    pub is_parsed: bool,
    /// Of any agent's blackboard.
    pub bb: KeyUses,
    pub shared: KeyUses,
    pub args: KeyUses,
    pub params: KeyUses,
    /// Of `self`.
    pub node: KeyUses,
    pub calls: Calls,
    pub deeds: Deeds,
    pub numbers: Numbers,
    pub texts: Texts,
    pub requires: Requires,
    pub spellings: Spellings,
    /// The names that it gives to the API, each after its kind, such as `items`, `sent` or `heard`.
    named: Vec<(&'static str, String)>,
    /// For each parameter that its `meta` lists, the default if that is a text.
    pub param_defaults: HashMap<String, Option<String>>,
    /// The texts that it compares an event's name with.
    pub compared_events: Vec<String>,
    /// It may assign to a field of some table.
    pub may_write_tables: bool,
    /// The globals that it reads.
    pub globals: Vec<String>,
    /// How often each variable or field is named.
    pub names: HashMap<String, u32>,
    pub local_functions: Vec<Mention>,
    /// The names of the functions that may return something other than nil.
    pub returning_functions: Vec<String>,
}

impl Facts {
    pub(super) fn of(syntax: &Syntax) -> Self {
        let flow = Flow::of(syntax);
        let changed = flow.changed();
        let uses_of = |table| KeyUses::of(&flow, table, &changed);
        let mut facts = Self {
            is_parsed: syntax.is_parsed,
            bb: uses_of("bb"),
            shared: uses_of("shared"),
            args: uses_of("args"),
            params: uses_of("params"),
            node: uses_of("self"),
            calls: Calls::of(&flow),
            deeds: Deeds::of(&flow),
            numbers: Numbers::of(&flow),
            texts: Texts::of(&flow),
            requires: Requires::of(&flow),
            spellings: Spellings::of(&flow),
            ..Self::default()
        };
        facts.add_names(syntax);
        facts.add_strings(&flow);
        facts.add_assignments(syntax);
        facts.add_param_defaults(syntax);
        facts.may_write_tables |= TABLE_WRITERS.iter().any(|name| facts.reads_global(name))
            || facts.calls.changes() == Changes::Anything;
        let is_true = |id| matches!(syntax.expr(id), Expr::Boolean(true));
        if meta_field(syntax, "fills_in_texts").is_some_and(is_true) {
            facts.forget_placeholders();
        }
        if !syntax.is_parsed || syntax.ids().any(|id| reaches_any_global(&flow, id)) {
            facts.admit_anything();
        }
        facts
    }

    fn add_names(&mut self, syntax: &Syntax) {
        let fields = syntax.literals.iter().filter(|literal| literal.spelling != Spelling::Quoted);
        let field_names = fields.filter_map(|literal| syntax.text(literal.id));
        for name in syntax.ids().filter_map(|id| syntax.variable(id)).chain(field_names) {
            *self.names.entry(name.to_owned()).or_default() += 1;
        }
        let read = syntax.ids().filter(|id| !syntax.nodes[*id].is_target);
        self.globals.extend(read.filter_map(|id| syntax.global(id)).map(str::to_owned));
    }

    fn add_strings(&mut self, flow: &Flow) {
        let syntax = flow.syntax;
        let is_event = event_holders(flow);
        let is_status = flow.holders(|id| match syntax.expr(id) {
            Expr::Method { name, .. } => {
                api::method(name).is_some_and(|method| method.gives_names == Some(STATUSES))
            }
            _ => false,
        });
        for id in syntax.ids() {
            let texts = || {
                let (values, _) = flow.values(id);
                values.into_iter().filter_map(|value| syntax.text(value)).map(str::to_owned)
            };
            for usage in flow.uses(id) {
                if let Use::Argument(call, index) = *usage
                    && let Some(kind) =
                        flow.parameter(call, index).and_then(|parameter| parameter.names)
                {
                    self.named.extend(texts().map(|text| (kind, text)));
                } else if flow.compared_with(id, *usage).is_some_and(|other| is_event[other]) {
                    self.compared_events.extend(texts());
                } else if flow.compared_with(id, *usage).is_some_and(|other| is_status[other]) {
                    self.named.extend(texts().map(|text| (STATUSES, text)));
                }
            }
        }
    }

    fn add_assignments(&mut self, syntax: &Syntax) {
        for (target, value) in &syntax.assignments {
            let name = match syntax.expr(*target) {
                Expr::Field(_, key) => {
                    self.may_write_tables = true;
                    syntax.text(*key)
                }
                _ => syntax.variable(*target),
            };
            let (Some(name), Expr::Function(function)) = (name, syntax.expr(*value)) else {
                continue;
            };
            if let Expr::Local(_) = syntax.expr(*target) {
                self.local_functions.push((name.to_owned(), syntax.nodes[*target].line));
            }
            let results = &syntax.functions[*function].results;
            if results.iter().any(|result| !matches!(syntax.expr(*result), Expr::Nil)) {
                self.returning_functions.push(name.to_owned());
            }
        }
    }

    /// One whose default is worked out is left out.
    fn add_param_defaults(&mut self, syntax: &Syntax) {
        let Some(params) = meta_field(syntax, "params") else { return };
        for param in syntax.fields_of(params, None) {
            let name =
                syntax.fields_of(param, Some("name")).pop().and_then(|name| syntax.text(name));
            let default =
                match syntax.fields_of(param, Some("default")).pop().map(|id| syntax.expr(id)) {
                    None | Some(Expr::Nil | Expr::Boolean(_) | Expr::Number(_)) => None,
                    Some(Expr::Text(text)) => Some(text.clone()),
                    Some(_) => continue,
                };
            self.param_defaults.extend(name.map(|name| (name.to_owned(), default)));
        }
    }

    /// The script only fills keys into texts for players. It names nothing, and the keys that it reads by a computed
    /// name are known from the braces in those texts.
    fn forget_placeholders(&mut self) {
        self.texts = Texts::default();
        for table in [&mut self.bb, &mut self.shared, &mut self.args] {
            table.0.retain(|usage| usage.key != Key::Anything || usage.access == Access::Write);
        }
    }

    fn admit_anything(&mut self) {
        for table in
            [&mut self.bb, &mut self.shared, &mut self.args, &mut self.params, &mut self.node]
        {
            table.add_anything(1);
        }
        self.calls.other_changes = Changes::Anything;
        self.texts.beginnings.insert(String::new());
        self.may_write_tables = true;
        self.deeds.keeps_state = true;
    }

    /// The names of one kind that it gives to the API as they stand. `api.lua` declares the kinds.
    pub fn named(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.named.iter().filter(move |(own, _)| *own == kind).map(|(_, name)| name.as_str())
    }

    pub fn calls(&self, method: &str) -> bool {
        self.calls.methods.contains(method)
    }

    pub fn may_call(&self, method: &str) -> bool {
        self.calls(method) || self.calls.other_changes == Changes::Anything
    }

    pub fn reads_global(&self, name: &str) -> bool {
        self.globals.iter().any(|global| global == name)
    }

    /// Whether it uses anything of `self` but this field.
    pub fn uses_node_beyond(&self, field: &str) -> bool {
        self.node.0.iter().any(|usage| !matches!(&usage.key, Key::Named(name) if name == field))
    }
}

/// Whether this expression lets the script reach globals that it does not name.
fn reaches_any_global(flow: &Flow, id: Id) -> bool {
    let syntax = flow.syntax;
    let is_named_field =
        |usage: &Use| matches!(usage, Use::Object(field) if syntax.global(*field).is_some());
    match (syntax.expr(id), syntax.global(id)) {
        (Expr::Local(local), _) => syntax.locals[*local].name == "_ENV",
        (_, Some("_G" | "_ENV")) => !flow.uses(id).iter().all(is_named_field),
        (_, name) => name == Some("load"),
    }
}
