//! An expression whose names have been looked up, as the kit evaluates it.

use std::fmt;

use serde::ser::{Serialize, SerializeSeq, Serializer};

use crate::tree::Json;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueType {
    Number,
    String,
    Bool,
    Enum(String),
}

impl ValueType {
    pub fn of(value: &Json) -> Self {
        match value {
            Json::Number(_) => Self::Number,
            Json::Bool(_) => Self::Bool,
            _ => Self::String,
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number => f.write_str("a number"),
            Self::String => f.write_str("a text"),
            Self::Bool => f.write_str("true or false"),
            Self::Enum(name) => write!(f, "a case of {name}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Constant(Json),
    /// With the value that stands for it while the shared blackboard has none.
    Variable(String, Json),
    Call(String, Vec<Term>),
    /// As in an `Expression`, or `join`, which makes one text of any values.
    Operation(&'static str, Vec<Term>),
}

/// A whole number is kept as one, so that it is not shown as 3.0.
pub fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

impl Term {
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Call(_, operands) | Self::Operation(_, operands) => operands,
            Self::Constant(_) | Self::Variable(..) => &[],
        }
    }

    /// It, and all that it holds.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            waiting.extend(next.operands().iter().rev());
            Some(next)
        })
    }

    pub fn depth(&self) -> usize {
        self.operands().iter().map(|operand| operand.depth() + 1).max().unwrap_or(0)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Constant(value) => value.as_str(),
            _ => None,
        }
    }
}

/// A constant stands for itself. Any other term is a list that begins with its operator.
impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let head: &[&str] = match self {
            Self::Constant(value) => return value.serialize(serializer),
            Self::Variable(name, unset) => return ("variable", name, unset).serialize(serializer),
            Self::Call(name, _) => &["call", name],
            Self::Operation(operator, _) => &[operator],
        };
        let mut list = serializer.serialize_seq(None)?;
        for word in head {
            list.serialize_element(word)?;
        }
        for operand in self.operands() {
            list.serialize_element(operand)?;
        }
        list.end()
    }
}
