//! Where a piece of Lua spells a name, and what the code round it says that the name is.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::flow::{Flow, Use};
use super::lexer::{Class, tokens};
use super::requires::module_names;
use super::syntax::{Expr, Id, Syntax};
use super::{LuaText, Spelling};
use crate::api::{self, Parameter};

/// A string, or a name that serves as a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    pub text: String,
    /// Bytes of the source.
    pub span: Range<usize>,
    pub line: u32,
    pub spelling: Spelling,
    pub context: Context,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Context {
    /// A key of `bb`, `shared`, `args` or `params`.
    KeyOf(&'static str),
    /// The name of a required script.
    Module,
    Argument(&'static Parameter),
    /// It is assigned to a variable or a field of this name.
    AssignedTo(String),
    ComparedWith(String),
    Unknown,
}

impl LuaText<'_> {
    /// In the order of the source.
    pub fn occurrences(self) -> Vec<Occurrence> {
        let syntax = self.syntax();
        if !syntax.is_parsed {
            return of_tokens(self.as_str());
        }
        let flow = Flow::of(&syntax);
        let is_playtest = matches!(self, Self::Playtest(_));
        let contexts = keys_and_values(&syntax);
        let modules = HashSet::<Id>::from_iter(module_names(&flow));
        let mut found = Vec::new();
        for literal in &syntax.literals {
            let context = if modules.contains(&literal.id) {
                Some(Context::Module)
            } else {
                context_of(&flow, literal.id, &contexts, is_playtest)
            };
            found.push(Occurrence {
                text: syntax.text(literal.id).unwrap_or_default().to_owned(),
                span: literal.span.clone(),
                line: syntax.nodes[literal.id].line,
                spelling: literal.spelling,
                context: context.unwrap_or(Context::Unknown),
            });
        }
        found.sort_by_key(|occurrence| occurrence.span.start);
        found
    }

    /// The text, with each `args.name` for which `lua_of` has a literal replaced by that.
    pub fn with_arguments(self, lua_of: impl Fn(&str) -> Option<String>) -> String {
        let mut text = self.as_str().to_owned();
        for found in self.occurrences().into_iter().rev() {
            let is_argument =
                found.context == Context::KeyOf("args") && found.spelling == Spelling::Dotted;
            let Some(before) = text[..found.span.start].strip_suffix("args") else { continue };
            let start = before.len();
            if let Some(lua) = lua_of(&found.text).filter(|_| is_argument) {
                let is_indexed = text[found.span.end..].starts_with(['.', ':', '[', '(']);
                let needs_brackets = is_indexed || lua.starts_with('-');
                let lua = if needs_brackets { format!("({lua})") } else { lua };
                text.replace_range(start..found.span.end, &lua);
            }
        }
        text
    }
}

/// `known` has the contexts that need no search. A text keeps the context of the `and` or the `or` that it stands in.
fn context_of(
    flow: &Flow,
    mut id: Id,
    known: &HashMap<Id, Context>,
    is_playtest: bool,
) -> Option<Context> {
    /// Of `and` and `or`.
    const MOST_OPERATORS: usize = 50;
    let syntax = flow.syntax;
    for _ in 0..MOST_OPERATORS {
        if let Some(context) = known.get(&id) {
            return Some(context.clone());
        }
        match *flow.uses(id).first()? {
            Use::Becomes(choice) if choice < syntax.nodes.len() => id = choice,
            Use::Argument(call, index)
                if is_playtest && matches!(syntax.expr(call), Expr::Call(..)) =>
            {
                return playtest_parameter(&syntax.function_called(call)?, index)
                    .map(Context::Argument);
            }
            Use::Argument(call, index) => {
                return flow.parameter(call, index).map(Context::Argument);
            }
            usage => {
                let other = flow.compared_with(id, usage)?;
                return name_of(syntax, other).map(|name| Context::ComparedWith(name.to_owned()));
            }
        }
    }
    None
}

fn playtest_parameter(function: &str, index: usize) -> Option<&'static Parameter> {
    let entry = api::playtest_entries().iter().find(|entry| entry.name == function)?;
    entry.typed_parameters.get(index)
}

/// The name of a variable or of a field.
fn name_of(syntax: &Syntax, id: Id) -> Option<&str> {
    match syntax.expr(id) {
        Expr::Field(_, key) => syntax.text(*key),
        _ => syntax.variable(id),
    }
}

/// The contexts of the keys of the known tables, and of the values that are given to something with a name.
fn keys_and_values(syntax: &Syntax) -> HashMap<Id, Context> {
    let mut contexts = HashMap::new();
    let assigned_to = |name: &str| Context::AssignedTo(name.to_owned());
    for (target, value) in &syntax.assignments {
        contexts.extend(name_of(syntax, *target).map(|name| (*value, assigned_to(name))));
    }
    for node in &syntax.nodes {
        match &node.expr {
            Expr::Field(object, key) => {
                contexts
                    .extend(table_of(syntax, *object).map(|table| (*key, Context::KeyOf(table))));
            }
            Expr::Table(fields) => {
                for (key, value) in fields {
                    let name = key.and_then(|key| syntax.text(key));
                    contexts.extend(name.map(|name| (*value, assigned_to(name))));
                }
            }
            _ => {}
        }
    }
    contexts
}

/// The table that the expression plainly is. An alias is not followed, since it may stand for another table too.
fn table_of(syntax: &Syntax, id: Id) -> Option<&'static str> {
    match syntax.expr(id) {
        // In a playtest, `blackboard("tom")` is an agent's and `blackboard()` the shared one.
        Expr::Call(callee, arguments) if syntax.global(*callee) == Some("blackboard") => {
            Some(if arguments.is_empty() { "shared" } else { "bb" })
        }
        _ => ["bb", "shared", "args", "params"]
            .into_iter()
            .find(|table| name_of(syntax, id) == Some(table)),
    }
}

/// For a text that does not compile. Only the names of files are told apart, so that renaming one does not lose it.
fn of_tokens(source: &str) -> Vec<Occurrence> {
    let mut found = Vec::new();
    let mut last_name = "";
    for token in tokens(source).into_iter().filter(|token| token.text != "(") {
        let mut add = |text: &str, spelling, context| {
            let span = token.range.clone();
            found.push(Occurrence {
                text: text.to_owned(),
                span,
                line: token.line,
                spelling,
                context,
            });
        };
        if token.class == Class::Name {
            add(token.text, Spelling::Bare, Context::Unknown);
        } else if let Some(text) = token.unquoted() {
            let context = match playtest_parameter(last_name, 0) {
                _ if last_name == "require" => Context::Module,
                Some(parameter) if parameter.names == Some("scenes") => {
                    Context::Argument(parameter)
                }
                _ => Context::Unknown,
            };
            add(text, Spelling::Quoted, context);
        }
        last_name = token.text;
    }
    found
}
