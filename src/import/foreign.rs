//! One node of another tool, on its way to being one of Pleach's.

use std::collections::BTreeMap;

use crate::tree::json::number;
use crate::tree::{Node, Value, brief};

#[derive(Default)]
pub struct Foreign {
    /// What the other tool calls its kind.
    pub kind: String,
    pub name: String,
    pub note: String,
    /// Whatever is left here when it has been mapped is reported.
    pub params: BTreeMap<String, Value>,
    /// Mapped already.
    pub children: Vec<Node>,
    /// How it will differ from the original.
    pub caveats: Vec<String>,
}

impl Foreign {
    /// The same `words` make one line of the report, however many nodes they are said of.
    pub fn caveat(&mut self, words: impl Into<String>) {
        self.caveats.push(words.into());
    }

    /// `detail` is what is particular to this node.
    pub fn caveat_on(&mut self, words: &str, detail: impl std::fmt::Display) {
        self.caveats.push(format!("{words}: {detail}"));
    }

    pub fn take_children(&mut self) -> Vec<Node> {
        std::mem::take(&mut self.children)
    }

    /// The first of these parameters that is there.
    pub fn take(&mut self, names: &[&str]) -> Option<Value> {
        names.iter().find_map(|name| self.params.remove(*name))
    }

    pub fn take_text(&mut self, name: &str) -> String {
        match self.take(&[name]) {
            Some(
                Value::Plain(serde_json::Value::String(text))
                | Value::Expr(text)
                | Value::Live(text),
            ) => text,
            other => other.as_ref().map(brief).unwrap_or_default(),
        }
    }

    /// Divided by `unit`. What is no number is left, to be reported.
    pub fn take_number(&mut self, names: &[&str], unit: f64) -> Option<Value> {
        let name = names.iter().find(|name| self.params.contains_key(**name))?;
        let value = match &self.params[*name] {
            Value::Expr(lua) if unit == 1.0 => Value::Expr(lua.clone()),
            Value::Expr(lua) | Value::Live(lua) => Value::Expr(format!("{lua} / {unit}")),
            Value::Plain(data) => {
                let given = data.as_f64().or_else(|| data.as_str()?.trim().parse().ok());
                Value::Plain(number(given.filter(|given| given.is_finite())? / unit))
            }
        };
        self.params.remove(*name);
        Some(value)
    }

    /// A count of rounds, where a negative one means no end.
    pub fn take_times(&mut self, names: &[&str]) -> Option<Value> {
        self.take_number(names, 1.0)
            .filter(|times| times.as_number().is_none_or(|times| times >= 0.0))
            .map(|times| match times {
                Value::Expr(lua) => Value::Expr(format!("{lua} < 0 and math.huge or {lua}")),
                plain => plain,
            })
    }

    /// The child of a decorator.
    pub fn take_child(&mut self) -> Node {
        let mut children = self.take_children();
        if children.len() == 1 {
            return children.remove(0);
        }
        self.caveat_on(
            "it takes one child, so a sequence stands in their place",
            format!("it had {}", children.len()),
        );
        super::nodes::sequence(children)
    }
}
