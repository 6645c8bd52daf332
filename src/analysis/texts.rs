//! The texts that a piece of Lua holds or puts together, any of which may be a name.

use std::collections::{BTreeSet, HashSet};

use super::flow::{Flow, Use};
use super::stdlib::builds_text;
use super::syntax::{Expr, Id, Spelling, Syntax};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    /// Its strings, but for those that describe it in `meta`, and those that a value's type is compared with.
    pub words: BTreeSet<String>,
    /// The keys of the tables that it makes, which a loop can take as names.
    pub table_keys: BTreeSet<String>,
    /// How each text begins that is put together as it runs, and may serve as a name. An empty one fits any name.
    pub beginnings: BTreeSet<String>,
}

impl Texts {
    pub(super) fn of(flow: &Flow) -> Self {
        let syntax = flow.syntax;
        let mut texts = Self::default();
        let in_meta = describing_texts(syntax);
        let is_type = flow.holders(|id| {
            matches!(syntax.expr(id), Expr::Call(callee, _) if syntax.global(*callee) == Some("type"))
        });
        for literal in syntax.literals.iter().filter(|literal| !in_meta.contains(&literal.id)) {
            let id = literal.id;
            let mut others =
                flow.uses(id).iter().filter_map(|usage| flow.compared_with(id, *usage));
            let set = match literal.spelling {
                Spelling::Quoted if !others.any(|other| is_type[other]) => &mut texts.words,
                Spelling::Bare => &mut texts.table_keys,
                _ => continue,
            };
            set.extend(syntax.text(id).map(str::to_owned));
        }
        let may_be_name = flow.reaching(|usage| match usage {
            Use::Argument(call, index) => match flow.parameter(call, index) {
                Some(parameter) => {
                    parameter.names.is_some() || !parameter.lua_type.starts_with("string")
                }
                None => !flow.only_looks(call),
            },
            _ => matches!(usage, Use::Stored | Use::Result),
        });
        for id in syntax.ids().filter(|id| may_be_name[*id] && is_built(syntax, *id)) {
            texts.beginnings.insert(beginning(syntax, id).0);
        }
        texts
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.words.extend(other.words.iter().cloned());
        self.table_keys.extend(other.table_keys.iter().cloned());
        self.beginnings.extend(other.beginnings.iter().cloned());
    }

    pub fn spells(&self, word: &str) -> bool {
        self.words.contains(word) || self.table_keys.contains(word)
    }

    /// Whether it spells the word, or may put it together.
    pub fn may_hold(&self, word: &str) -> bool {
        self.spells(word) || self.beginnings.iter().any(|beginning| word.starts_with(beginning))
    }
}

fn is_built(syntax: &Syntax, id: Id) -> bool {
    match syntax.expr(id) {
        Expr::Binary(sign, ..) => sign == "..",
        // `world:find` is no function of a text's.
        Expr::Method { name, .. } if crate::api::method(name).is_some() => false,
        _ => syntax.function_called(id).is_some_and(|function| builds_text(&function)),
    }
}

/// The fixed part that a text begins with, and whether that is all of it.
pub(super) fn beginning(syntax: &Syntax, id: Id) -> (String, bool) {
    let mut fixed = String::new();
    let mut waiting = vec![id];
    while let Some(part) = waiting.pop() {
        let pattern = match syntax.expr(part) {
            Expr::Text(text) => {
                fixed.push_str(text);
                continue;
            }
            Expr::Binary(sign, left, right) if sign == ".." => {
                waiting.extend([right, left]);
                continue;
            }
            _ if syntax.function_called(part).as_deref() != Some("string.format") => None,
            Expr::Method { object, .. } => syntax.text(*object),
            Expr::Call(_, arguments) => arguments.first().and_then(|first| syntax.text(*first)),
            _ => None,
        };
        fixed.extend(pattern.and_then(|pattern| pattern.split('%').next()));
        return (fixed, false);
    }
    (fixed, true)
}

/// What the script gives to `meta.NAME`, in the table's constructor or later.
pub(super) fn meta_field(syntax: &Syntax, name: &str) -> Option<Id> {
    syntax.assignments.iter().find_map(|(target, value)| match syntax.expr(*target) {
        Expr::Field(object, key) if syntax.variable(*object) == Some("meta") => {
            (syntax.text(*key) == Some(name)).then_some(*value)
        }
        _ if syntax.variable(*target) == Some("meta") => syntax.fields_of(*value, Some(name)).pop(),
        _ => None,
    })
}

/// The texts in the constructor of `meta`, apart from the parameters' defaults.
fn describing_texts(syntax: &Syntax) -> HashSet<Id> {
    let metas =
        syntax.assignments.iter().filter(|(target, _)| syntax.variable(*target) == Some("meta"));
    let mut waiting = Vec::from_iter(metas.map(|(_, value)| *value));
    let mut found = HashSet::new();
    while let Some(id) = waiting.pop() {
        match syntax.expr(id) {
            Expr::Table(fields) => {
                for (key, value) in fields {
                    found.extend(key);
                    if key.and_then(|key| syntax.text(key)) != Some("default") {
                        waiting.push(*value);
                    }
                }
            }
            Expr::Binary(_, left, right) => waiting.extend([left, right]),
            _ => _ = found.insert(id),
        }
    }
    found
}
