//! Answers a [`PlainTest`] without a call into Lua.

use super::walk::Walk;
use crate::runtime::load::{Clause, Operand, PlainTest};
use crate::runtime::sandbox::Plain;
use crate::tree::Hour;

/// Below this, every whole number is exact as a float.
const EXACT: f64 = (1u64 << 53) as f64;

/// None if Lua has to be asked.
#[inline]
pub fn answer(walk: &Walk, test: &PlainTest) -> Option<bool> {
    'alternatives: for clauses in &test.0 {
        for clause in clauses {
            if !holds(walk, clause)? {
                continue 'alternatives;
            }
        }
        return Some(true);
    }
    Some(false)
}

#[inline]
fn holds(walk: &Walk, clause: &Clause) -> Option<bool> {
    match clause {
        Clause::Is(operand, wanted) => {
            Some(matches!(value(walk, operand)?, Plain::Nil | Plain::Boolean(false)) != *wanted)
        }
        Clause::Equal([left, right], wanted) => match (value(walk, left)?, value(walk, right)?) {
            // Two long strings, or two objects with `__eq`, may be equal at different addresses.
            (Plain::Object(_), Plain::Object(_)) if !matches!(right, Operand::Literal(..)) => None,
            (left, right) => Some((left == right) == *wanted),
        },
        Clause::Order([left, right], order, wanted) => {
            match (value(walk, left)?, value(walk, right)?) {
                (Plain::Number(left), Plain::Number(right)) => {
                    Some((left.partial_cmp(&right)? == *order) == *wanted)
                }
                _ => None,
            }
        }
    }
}

#[inline(always)]
fn value(walk: &Walk, operand: &Operand) -> Option<Plain> {
    let sandbox = &walk.core.sandbox;
    let value = match (operand, walk.last_read.get()) {
        (Operand::Literal(value, _), _) => *value,
        (Operand::Heard, _) => {
            sandbox.surroundings.events.borrow().is_empty().then_some(Plain::Nil)?
        }
        (Operand::Hour, _) => Plain::Number(walk.core.hour.get()?()),
        (&Operand::Between(from, to), _) => {
            Plain::Boolean(Hour::is_between(walk.core.hour.get()?(), from, to))
        }
        (Operand::Key(board, _, key), Some(last)) if (*board, *key) == (last.0, last.1) => last.2,
        (Operand::Key(board, held, key), _) => {
            let value = sandbox.vm.field(*board, held.slot)?;
            walk.last_read.set(Some((*board, *key, value)));
            value
        }
    };
    Some(value).filter(|value| !matches!(value, Plain::Number(number) if number.abs() >= EXACT))
}
