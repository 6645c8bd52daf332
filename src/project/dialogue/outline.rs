//! The outline of a title: a node for each test, assignment and command, with its expression written as Lua.
//! That Lua is only read by the analysis. It names what the expression reads, and need not give its value.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::FUNCTIONS_SCRIPT;
use super::player_tree::node_of_call;
use crate::analysis::write::{field, literal, quote};
use crate::tree::{Json, Kind, Node, Tree, Value};
use crate::yarn::{Function, Program, StepKind, Term};

struct Writer {
    has_functions: bool,
}

impl Writer {
    fn lua(&self, term: &Term) -> String {
        let operands = Vec::from_iter(term.operands().iter().map(|operand| self.lua(operand)));
        match term {
            // In double quotation marks it would be taken for a test that has not been filled in.
            Term::Constant(value) if value == "" => "''".to_owned(),
            Term::Constant(value) => literal(value),
            Term::Variable(name, unset @ Json::Number(_)) => {
                format!("({} or {unset})", field("shared", name))
            }
            Term::Variable(name, _) => field("shared", name),
            Term::Call(name, arguments) => self.call(name, arguments, &operands.join(", ")),
            Term::Operation(operator, _) if operands.len() == 1 && *operator != "join" => {
                format!("({operator} {})", operands[0])
            }
            Term::Operation(operator, parts) => {
                let operator = match *operator {
                    "join" => "..",
                    "+" if parts.iter().any(|part| part.as_text().is_some()) => "..",
                    "!=" | "xor" => "~=",
                    same => same,
                };
                format!("({})", operands.join(&format!(" {operator} ")))
            }
        }
    }

    fn call(&self, name: &str, arguments: &[Term], written: &str) -> String {
        match name {
            "carries" => format!("agent:carries({written})"),
            "quest" => format!("agent:quest_status({written})"),
            "stage" => format!("tostring(agent:quest_status({written}))"),
            "hour" => "world.hour".to_owned(),
            "bb" => arguments[0].as_text().map_or(format!("bb[{written}]"), |key| field("bb", key)),
            "dice" | "random" | "random_range" => format!("math.random({written})"),
            "random_range_float" => format!("(math.random() * math.max({written}))"),
            "min" | "max" | "floor" | "ceil" => format!("math.{name}({written})"),
            _ if self.has_functions && Function::named(name).is_none() => {
                format!(
                    "{}({written})",
                    field(&format!("require({})", quote(FUNCTIONS_SCRIPT)), name)
                )
            }
            _ => format!("select(-1, 0{}{written})", if written.is_empty() { "" } else { ", " }),
        }
    }

    fn value(&self, term: &Term) -> Value {
        match term {
            Term::Constant(value) => Value::Plain(value.clone()),
            _ => Value::Expr(self.lua(term)),
        }
    }
}

pub fn of(program: &Program, title: &str, has_functions: bool) -> Tree {
    let writer = Writer { has_functions };
    let mut children = Vec::new();
    for (_, source) in program.nodes_titled(title) {
        let mut add = |line: u32, node: Node| {
            let id = id_of(&source.file, line, children.len());
            children.push(Arc::new(Node { id, ..node }));
        };
        for step in &source.steps {
            match &step.kind {
                StepKind::Set { variable, value } => {
                    let params =
                        [("key", Value::plain(variable.as_str())), ("value", writer.value(value))];
                    let params =
                        BTreeMap::from(params.map(|(name, value)| (name.to_owned(), value)));
                    let script = "std/set_shared".to_owned();
                    add(step.line, Node { kind: Kind::Action, script, params, ..Node::default() });
                }
                StepKind::Command { call: Some(call), .. } => {
                    let values =
                        call.values.iter().map(|(name, value)| (name.clone(), writer.value(value)));
                    add(step.line, node_of_call(call, String::new(), values.collect()));
                }
                _ => {}
            }
        }
        for (line, term) in source.own_terms() {
            if !matches!(term, Term::Constant(_)) {
                add(
                    line,
                    Node { kind: Kind::Condition, when: writer.lua(term), ..Node::default() },
                );
            }
        }
    }
    let root = Node { id: "outline".to_owned(), kind: Kind::Parallel, children, ..Node::default() };
    Tree { root: Some(root.into()), ..Tree::default() }
}

/// `number` tells the nodes of one line apart.
pub fn id_of(file: &str, line: u32, number: usize) -> String {
    format!("{line}:{number}:{file}")
}

/// The name of the file, and the line, for which a node of an outline stands.
pub fn place_of(id: &str) -> Option<(&str, u32)> {
    let (line, rest) = id.split_once(':')?;
    Some((rest.split_once(':')?.1, line.parse().ok()?))
}
