//! Answers a [`PlainTest`] without a call into Lua.

use super::sleep;
use super::walk::Walk;
use crate::runtime::load::{Clause, FieldPath, Operand, Origin, PlainTest};
use crate::runtime::sandbox::{Binding, Plain};
use crate::runtime::state::Reading;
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
        Clause::Equal(sides, wanted) => match pair(walk, sides)? {
            // Two long strings, or two objects with `__eq`, may be equal at different addresses.
            [Plain::Object(_), Plain::Object(_)] if !matches!(sides[1], Operand::Literal(_)) => {
                None
            }
            [left, right] => Some((left == right) == *wanted),
        },
        Clause::Order(sides, order, wanted) => match pair(walk, sides)? {
            [Plain::Number(left), Plain::Number(right)] => {
                Some((left.partial_cmp(&right)? == *order) == *wanted)
            }
            _ => None,
        },
    }
}

/// The two sides of a comparison.
#[inline(always)]
fn pair(walk: &Walk, sides: &[Operand; 2]) -> Option<[Plain; 2]> {
    let values = [value(walk, &sides[0])?, value(walk, &sides[1])?];
    match (sides, values) {
        ([Operand::Hour, _], [Plain::Number(hour), Plain::Number(boundary)])
        | ([_, Operand::Hour], [Plain::Number(boundary), Plain::Number(hour)]) => {
            sleep::note_hour(walk, hour, boundary);
        }
        _ => {}
    }
    Some(values)
}

/// Every number comes as a float.
#[inline(always)]
fn value(walk: &Walk, operand: &Operand) -> Option<Plain> {
    let value = match *operand {
        Operand::Literal(value) => value,
        Operand::Heard => {
            walk.core.sandbox.surroundings.events.borrow().is_empty().then_some(Plain::Nil)?
        }
        Operand::Hour => Plain::Number(sleep::hour(walk.core, walk.state)?),
        Operand::Between(from, to) => {
            let hour = walk.core.known_world.get()?.hour();
            sleep::note_hour(walk, hour, from);
            sleep::note_hour(walk, hour, to);
            Plain::Boolean(Hour::is_between(hour, from, to))
        }
        Operand::Key(path) => match walk.last_read.get() {
            Some((last, value)) if last == path => value,
            _ => read_key(walk, path)?,
        },
    };
    Some(value).filter(|value| !matches!(value, Plain::Number(number) if number.abs() >= EXACT))
}

fn read_key(walk: &Walk, path: FieldPath) -> Option<Plain> {
    let table = match path.origin {
        Origin::Bound(Binding::Shared) => walk.core.held_shared.slot,
        Origin::Bound(Binding::Agent) => walk.state.context,
        _ => walk.state.bb_slot(),
    };
    let value = walk.core.field(table, path.keys)?;
    sleep::note_field(walk, Reading { table, keys: path.keys, value });
    let value = value.as_number().map_or(value, Plain::Number);
    walk.last_read.set(Some((path, value)));
    Some(value)
}
