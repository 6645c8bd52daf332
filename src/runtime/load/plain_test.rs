//! The tests that designers build most, such as `bb.hunger >= 60 and not heard("Bell")`, are
//! answered without a call into Lua. Whatever is in doubt, and so every error, is left to Lua.

use std::cmp::Ordering;

use super::purity::{FieldPath, Origin};
use crate::runtime::sandbox::{Binding, Plain, Sandbox};
use crate::tree::{Hour, Json};

/// Lua keeps a string of up to so many bytes only once, so that its address tells it from others.
const LONGEST_INTERNED: usize = 40;

/// Alternatives joined by `or`, each of clauses joined by `and`.
pub struct PlainTest(pub Vec<Vec<Clause>>);

pub enum Clause {
    /// A value is true, or with `not` false.
    Is(Operand, bool),
    /// Two values are the same, or they differ.
    Equal([Operand; 2], bool),
    /// Two numbers stand in this order, or they do not.
    Order([Operand; 2], Ordering, bool),
}

pub enum Operand {
    /// A string is interned, so its address stays its own.
    Literal(Plain),
    /// A key of `bb`, `shared` or `agent`, or a field of one.
    Key(FieldPath),
    Heard,
    Hour,
    /// `world:between`, with its two hours.
    Between(f64, f64),
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// What stands between quotes, if it has no quote or escape in it.
fn unquoted(text: &str) -> Option<&str> {
    let inner =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    inner.filter(|inner| !inner.contains(['"', '\'', '\\']))
}

/// A time of day, as `8.5` or as `"08:30"`.
fn hour(text: &str) -> Option<f64> {
    match unquoted(text) {
        Some(time) => Some(Hour::try_from(Json::from(time)).ok()?.value()),
        None => text.parse().ok().filter(|hour| (0.0..=24.0).contains(hour)),
    }
}

impl Operand {
    fn parse(sandbox: &Sandbox, text: &str) -> Option<Self> {
        let key = |table, path: &str| {
            let keys = Vec::from_iter(path.split('.'));
            let is_path = keys.iter().all(|key| is_name(key));
            is_path.then(|| FieldPath::new(sandbox, Origin::Bound(table), &keys))?.map(Self::Key)
        };
        let is_decimal =
            text.chars().all(|letter| letter.is_ascii_digit() || "-.".contains(letter));
        let literal = |value| Some(Self::Literal(value));
        match (text, text.split_once(['.', '('])) {
            ("world.hour", _) => Some(Self::Hour),
            (_, Some(("world:between", rest))) => {
                let (from, to) = rest.strip_suffix(')')?.split_once(',')?;
                Some(Self::Between(hour(from.trim())?, hour(to.trim())?))
            }
            ("nil", _) => literal(Plain::Nil),
            ("true" | "false", _) => literal(Plain::Boolean(text == "true")),
            _ if is_decimal => literal(Plain::Number(text.parse().ok()?)),
            (_, Some(("bb", name))) => key(Binding::Blackboard, name),
            (_, Some(("agent", name))) => key(Binding::Agent, name),
            (_, Some(("shared", name))) => key(Binding::Shared, name),
            (_, Some(("heard", rest))) => unquoted(rest.strip_suffix(')')?).map(|_| Self::Heard),
            _ => {
                let text = unquoted(text).filter(|text| text.len() <= LONGEST_INTERNED)?;
                literal(Plain::Object(sandbox.vm.identity(sandbox.intern(text))))
            }
        }
    }
}

impl PlainTest {
    /// `text` is a Lua expression. A string that has one of the operators in it is cut in two here,
    /// and neither half is an operand, so such a test is not plain.
    pub fn parse(sandbox: &Sandbox, text: &str) -> Option<Self> {
        let operand = |text: &str| Operand::parse(sandbox, text.trim());
        let clause = |text: &str| {
            let mut signs = ["==", "~=", "<=", ">=", "<", ">"].into_iter();
            let Some((sign, (left, right))) =
                signs.find_map(|sign| Some((sign, text.split_once(sign)?)))
            else {
                let denied = text.trim().strip_prefix("not ");
                return Some(Clause::Is(operand(denied.unwrap_or(text))?, denied.is_none()));
            };
            let sides = [operand(left)?, operand(right)?];
            Some(match sign {
                "==" | "~=" => Clause::Equal(sides, sign == "=="),
                "<" | ">=" => Clause::Order(sides, Ordering::Less, sign == "<"),
                _ => Clause::Order(sides, Ordering::Greater, sign == ">"),
            })
        };
        let all = |text: &str| text.split(" and ").map(clause).collect();
        text.split(" or ").map(all).collect::<Option<_>>().map(Self)
    }
}
