//! The numbers that a piece of Lua holds, and how closely it looks at those that it draws or reads from the clock.

use std::collections::BTreeMap;

use super::flow::{Flow, Use};
use super::syntax::{Expr, Id};

const COMPARISONS: [&str; 6] = ["==", "~=", "<", "<=", ">", ">="];
/// After one of these, a count may be told apart far above any number that is written.
const SCALINGS: [&str; 10] = ["*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>"];
const CLOCK_FIELDS: [&str; 4] = ["hour", "day", "time", "tick"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumberUse {
    /// It is only compared with numbers that are written, or are parameters.
    Compared,
    Other,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    pub written: Vec<f64>,
    /// Those of them that stand after a `%`.
    pub moduli: Vec<f64>,
    /// It multiplies, divides or the like.
    pub scales: bool,
    /// Of what `math.random()` gives with no argument. None if it is never called so.
    pub fractions: Option<NumberUse>,
    /// By the field of `world`: `hour`, `day`, `time` or `tick`.
    pub clock: BTreeMap<&'static str, NumberUse>,
}

impl Numbers {
    pub(super) fn of(flow: &Flow) -> Self {
        let syntax = flow.syntax;
        let mut numbers = Self::default();
        let mut fractions = Vec::new();
        for id in syntax.ids() {
            match syntax.expr(id) {
                Expr::Number(_) => match numeral(flow, id) {
                    Some(number) => numbers.written.push(number),
                    None => numbers.scales = true,
                },
                Expr::Binary(sign, _, right) if SCALINGS.contains(&sign.as_str()) => {
                    numbers.scales = true;
                    numbers.moduli.extend(numeral(flow, *right).filter(|_| sign == "%"));
                }
                Expr::Call(_, arguments) => match syntax.function_called(id).as_deref() {
                    Some("math.random") if arguments.is_empty() => fractions.push(id),
                    Some("math.random" | "math.min" | "math.max") | None => {}
                    Some(name) => numbers.scales |= name.starts_with("math."),
                },
                _ => {}
            }
        }
        numbers.fractions = use_of(flow, &fractions, false);
        let is_world = flow.holders(|id| syntax.global(id) == Some("world"));
        for field in CLOCK_FIELDS {
            let reads_it = |id: &Id| matches!(syntax.expr(*id), Expr::Field(object, key) if is_world[*object] && syntax.text(*key) == Some(field));
            let reads = Vec::from_iter(syntax.ids().filter(reads_it));
            numbers.clock.extend(use_of(flow, &reads, field == "day").map(|usage| (field, usage)));
        }
        numbers
    }
}

fn numeral(flow: &Flow, id: Id) -> Option<f64> {
    match flow.syntax.expr(id) {
        Expr::Number(text) => text.parse().ok(),
        _ => None,
    }
}

/// Whether the expression is a number as written, or a parameter of the node.
fn is_fixed(flow: &Flow, id: Id) -> bool {
    let (values, has_others) = flow.values(id);
    let is_fixed_value = |value: &Id| match flow.syntax.expr(*value) {
        Expr::Field(object, _) => flow.syntax.global(*object) == Some("params"),
        other => matches!(other, Expr::Number(_)),
    };
    !has_others && values.iter().all(is_fixed_value)
}

/// What is done with the values of `sources`, which are in order. With `may_cycle`, a remainder of one counts as the value.
fn use_of(flow: &Flow, sources: &[Id], may_cycle: bool) -> Option<NumberUse> {
    sources.first()?;
    let syntax = flow.syntax;
    let holds = flow.holders(|id| sources.binary_search(&id).is_ok());
    let mut remainders = Vec::new();
    for id in syntax.ids().filter(|id| holds[*id]) {
        for usage in flow.uses(id) {
            let operation = match *usage {
                Use::Becomes(_) => continue,
                Use::Operand(operation) => operation,
                _ => return Some(NumberUse::Other),
            };
            match syntax.expr(operation) {
                Expr::Binary(sign, left, right)
                    if COMPARISONS.contains(&sign.as_str())
                        && is_fixed(flow, if *left == id { *right } else { *left }) => {}
                Expr::Binary(sign, _, right)
                    if may_cycle && sign == "%" && numeral(flow, *right).is_some() =>
                {
                    remainders.push(operation)
                }
                _ => return Some(NumberUse::Other),
            }
        }
    }
    remainders.sort_unstable();
    Some(use_of(flow, &remainders, false).unwrap_or(NumberUse::Compared))
}
