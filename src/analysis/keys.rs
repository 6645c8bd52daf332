//! Which keys of `bb`, `shared`, `args`, `params` and `self` a piece of Lua reads and writes.

use super::flow::{Flow, Use};
use super::syntax::{Expr, Id, Syntax};

#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    Named(String),
    /// The value of this parameter of the node, as in `bb[params.key]`.
    Param(String),
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// It is read straight into a sum or a product, which fails if the key is not set.
    Reckon,
    /// It is read, and if its value is a table, that may be changed.
    Change,
    Write,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyUse {
    pub key: Key,
    pub access: Access,
    pub line: u32,
}

/// The uses of one table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyUses(pub Vec<KeyUse>);

impl KeyUse {
    pub fn name(&self) -> Option<&str> {
        match &self.key {
            Key::Named(name) => Some(name),
            _ => None,
        }
    }
}

impl KeyUses {
    /// `changed` is [`Flow::changed`].
    pub(super) fn of(flow: &Flow, table: &str, changed: &[bool]) -> Self {
        let syntax = flow.syntax;
        let holds_table = flow.holders(|id| is_table(syntax, id, table));
        let mut found = Self::default();
        for id in syntax.ids().filter(|id| holds_table[*id]) {
            for usage in flow.uses(id) {
                match *usage {
                    Use::Object(field) => found.add_field(flow, field, changed[field]),
                    Use::Becomes(_) | Use::Operand(_) => {}
                    Use::Argument(call, _) if flow.only_looks(call) => {}
                    _ => found.add_anything(syntax.nodes[id].line),
                }
            }
        }
        found
    }

    fn add_field(&mut self, flow: &Flow, field: Id, is_changed: bool) {
        let node = &flow.syntax.nodes[field];
        let Expr::Field(_, key) = node.expr else { return };
        let is_arithmetic = |usage: &Use| {
            matches!(usage, Use::Operand(operation) if matches!(flow.syntax.expr(*operation),
                Expr::Binary(sign, ..) if ["+", "-", "*", "/"].contains(&sign.as_str())))
        };
        let access = if node.is_target {
            Access::Write
        } else if is_changed {
            Access::Change
        } else if flow.uses(field).iter().any(is_arithmetic) {
            Access::Reckon
        } else {
            Access::Read
        };
        for key in keys(flow, key) {
            self.0.push(KeyUse { key, access, line: node.line });
        }
    }

    /// Notes that the table itself has gone where it cannot be followed.
    pub(super) fn add_anything(&mut self, line: u32) {
        for access in [Access::Change, Access::Write] {
            self.0.push(KeyUse { key: Key::Anything, access, line });
        }
    }

    pub fn reads(&self) -> impl Iterator<Item = &KeyUse> {
        self.0.iter().filter(|usage| usage.access != Access::Write)
    }

    pub fn writes(&self) -> impl Iterator<Item = &KeyUse> {
        self.0.iter().filter(|usage| usage.access == Access::Write)
    }

    /// The keys that are read by name.
    pub fn names_read(&self) -> impl Iterator<Item = &str> {
        self.reads().filter_map(KeyUse::name)
    }
}

/// Whether the expression is that global, or a parameter that is named after it. Any agent's `bb` counts as `bb`.
pub(super) fn is_table(syntax: &Syntax, id: Id, table: &str) -> bool {
    match syntax.expr(id) {
        Expr::Local(local) => {
            syntax.locals[*local].is_parameter && syntax.locals[*local].name == table
        }
        Expr::Field(_, key) if table == "bb" => syntax.text(*key) == Some(table),
        _ => syntax.global(id) == Some(table),
    }
}

/// The texts that an expression may be.
pub(super) fn keys(flow: &Flow, key: Id) -> Vec<Key> {
    let syntax = flow.syntax;
    let (values, has_others) = flow.values(key);
    let mut keys = Vec::from_iter(has_others.then_some(Key::Anything));
    for value in values {
        keys.push(match syntax.expr(value) {
            Expr::Nil => continue,
            Expr::Text(name) => Key::Named(name.clone()),
            Expr::Field(object, name) if syntax.global(*object) == Some("params") => {
                syntax.text(*name).map_or(Key::Anything, |name| Key::Param(name.to_owned()))
            }
            _ => Key::Anything,
        });
    }
    keys
}
