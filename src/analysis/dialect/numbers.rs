//! Where it shows that Lua 5.4 has both integers and floats, and a Lua before 5.3 only floats.

use std::collections::BTreeSet;

use super::library::conversions;
use super::{BEFORE_53, Dialect, Findings};
use crate::analysis::program::{Given, Program, Site};
use crate::analysis::syntax::{Expr, Id, MOST_FOLLOWED, Syntax};

/// From here on, a float does not hold every integer.
const INEXACT: u64 = 1 << 53;
/// From here on, a float is written with an exponent.
const WRITTEN_SHORT: u64 = 100_000_000_000_000;
/// A factor as large as this is that of a hash or a generator, whose products pass [`INEXACT`].
const LARGE_FACTOR: u64 = 1 << 24;

const ARITHMETIC: [&str; 5] = ["+", "-", "*", "%", "//"];
/// The functions that give a float, and the time step. The fields that hold one are the API's of type `number`.
const FLOATS: &str = "dt distance_to math.sqrt math.exp math.log math.pow math.sin math.cos math.tan \
    math.asin math.acos math.atan math.deg math.rad";
/// These give a float if they are given one.
const KEEP_FLOATS: &str = "math.abs math.min math.max math.fmod";
const GIVE_TEXT: &str = "tostring string.match string.gmatch string.sub string.format";

fn is_float_field(path: &str) -> bool {
    let entry = path.split_once('.').and_then(|(owner, name)| crate::api::entry(owner, name));
    entry.is_some_and(|entry| entry.parameters.is_none() && entry.lua_type == "number")
}

fn any_among(names: &[String], list: &str) -> bool {
    names.iter().any(|name| list.split_whitespace().any(|own| own == name))
}

/// `source` is a place in [`Program::sources`].
pub fn check(program: &Program, source: usize, found: &mut Findings) {
    let syntax = &program.sources[source].syntax;
    for (id, node) in syntax.nodes.iter().enumerate() {
        for value in written_as_text(syntax, id) {
            if may_be_whole_float(program, Site { source, id: value, user: None }) {
                let words = "writes a whole float as 3, and the preview as 3.0; use math.floor or string.format";
                found.add(node.line, BEFORE_53, words);
            }
            if largest_integer(syntax, value) >= WRITTEN_SHORT {
                found.add(
                    node.line,
                    BEFORE_53,
                    "writes an integer of 15 digits or more with an exponent",
                );
            }
            if may_be_reckoned_from_text(syntax, value) {
                let words = "makes a float such as 3.0 of a string in arithmetic; use tonumber";
                found.add(node.line, &[Dialect::Lua53], words);
            }
            if may_be_minus_zero(syntax, value) {
                found.add(
                    node.line,
                    BEFORE_53,
                    "writes a negated 0 as -0; subtract from 0 instead",
                );
            }
        }
        let is_large = match &node.expr {
            Expr::Number(_) => largest_integer(syntax, id) > INEXACT,
            Expr::Binary(sign, left, right) if sign == "*" => {
                largest_integer(syntax, *left).max(largest_integer(syntax, *right)) >= LARGE_FACTOR
            }
            _ => false,
        };
        if is_large {
            found.add(
                node.line,
                BEFORE_53,
                "rounds integers beyond 2^53, which the preview keeps exact",
            );
        }
        if let Expr::Binary(sign, _, right) = &node.expr
            && sign == "%"
            && syntax.is_named(*right, "math.huge")
        {
            found.add(node.line, BEFORE_53, "gives nan for a remainder by math.huge");
        }
    }
}

/// The values that this expression turns into text as `tostring` does.
fn written_as_text(syntax: &Syntax, id: Id) -> Vec<Id> {
    if let Expr::Binary(sign, left, right) = syntax.expr(id) {
        return if sign == ".." { vec![*left, *right] } else { Vec::new() };
    }
    let Some((names, arguments)) = syntax.call(id) else { return Vec::new() };
    match &arguments[..] {
        _ if any_among(&names, "tostring print") => arguments,
        [list, ..] if any_among(&names, "table.concat") => syntax.items_of(*list),
        [_, _, with, ..] if any_among(&names, "string.gsub") => vec![*with],
        [format, values @ ..] if any_among(&names, "string.format") => {
            let pairs = conversions(&syntax.joined_text(*format)).into_iter().zip(values);
            pairs
                .filter(|(conversion, _)| conversion.ends_with('s'))
                .map(|(_, value)| *value)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// None for a float.
fn integer(written: &str) -> Option<u64> {
    match written.to_lowercase().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => written.parse().ok(),
    }
}

/// Of the numbers that the value may be as they are written.
fn largest_integer(syntax: &Syntax, id: Id) -> u64 {
    let value = |origin| match syntax.expr(origin) {
        Expr::Number(written) => integer(written),
        _ => None,
    };
    syntax.origins(id).into_iter().filter_map(value).max().unwrap_or(0)
}

fn may_be_text(syntax: &Syntax, id: Id) -> bool {
    syntax.origins(id).into_iter().any(|origin| {
        syntax.text(origin).is_some()
            || syntax.call(origin).is_some_and(|(names, _)| any_among(&names, GIVE_TEXT))
    })
}

/// Whether the value may come from arithmetic of which a string is an operand.
fn may_be_reckoned_from_text(syntax: &Syntax, id: Id) -> bool {
    let mut waiting = syntax.origins(id);
    let mut seen = BTreeSet::new();
    while let Some(id) = waiting.pop().filter(|_| seen.len() < MOST_FOLLOWED) {
        if let Expr::Binary(sign, left, right) = syntax.expr(id)
            && ARITHMETIC.contains(&sign.as_str())
            && seen.insert(id)
        {
            if may_be_text(syntax, *left) || may_be_text(syntax, *right) {
                return true;
            }
            waiting.extend([left, right].into_iter().flat_map(|operand| syntax.origins(*operand)));
        }
    }
    false
}

/// Whether the value is a variable's negation, or a product with a negative factor.
fn may_be_minus_zero(syntax: &Syntax, id: Id) -> bool {
    let is_negated = |id: &Id| matches!(syntax.expr(*id), Expr::Unary(sign, _) if sign == "-");
    syntax.origins(id).iter().any(|origin| match syntax.expr(*origin) {
        Expr::Unary(_, operand) => {
            is_negated(origin) && !matches!(syntax.expr(*operand), Expr::Number(_))
        }
        Expr::Binary(sign, left, right) => sign == "*" && (is_negated(left) || is_negated(right)),
        _ => false,
    })
}

/// Whether the bundle shows that the value may be a float such as 3.0.
fn may_be_whole_float(program: &Program, site: Site) -> bool {
    // Each comes with whether it is an operand: 1.5 is written alike everywhere, but 1.5 + 1.5 is not.
    let mut waiting = vec![(site, false)];
    let mut seen = BTreeSet::new();
    while let Some((site, is_operand)) = waiting.pop().filter(|_| seen.len() < MOST_FOLLOWED) {
        let syntax = program.syntax(site);
        let is_telling = |number: f64| is_operand || number.fract() == 0.0;
        let is_float =
            |written: &str| integer(written).is_none() && written.parse().is_ok_and(is_telling);
        for origin in syntax.origins(site.id) {
            if !seen.insert((site.part(origin), is_operand)) {
                continue;
            }
            let (names, arguments) = match syntax.expr(origin) {
                Expr::Number(written) if is_float(written) => return true,
                Expr::Binary(sign, ..) if sign == "/" || sign == "^" => return true,
                Expr::Binary(sign, left, right) if ARITHMETIC.contains(&sign.as_str()) => {
                    waiting.extend([(site.part(*left), true), (site.part(*right), true)]);
                    continue;
                }
                Expr::Unary(sign, operand) if sign == "-" => {
                    waiting.push((site.part(*operand), is_operand));
                    continue;
                }
                Expr::Method { name, .. } => (vec![name.clone()], &[][..]),
                Expr::Call(callee, arguments) => (syntax.names(*callee), &arguments[..]),
                _ => (syntax.names(origin), &[][..]),
            };
            let reads_float = any_among(&names, "tonumber")
                && arguments.first().is_some_and(|text| is_float(&syntax.joined_text(*text)));
            if reads_float
                || any_among(&names, FLOATS)
                || names.iter().any(|name| is_float_field(name))
            {
                return true;
            }
            if any_among(&names, KEEP_FLOATS) {
                waiting.extend(arguments.iter().map(|operand| (site.part(*operand), is_operand)));
            }
            let slots = program.slots(site.part(origin));
            for given in slots.iter().filter_map(|slot| program.values.get(slot)).flatten() {
                match given {
                    Given::Lua(site) => waiting.push((*site, is_operand)),
                    // A whole number in a file is an integer, however it is written.
                    Given::Data(data, _) => {
                        if is_operand && data.as_f64().is_some_and(|number| number.fract() != 0.0) {
                            return true;
                        }
                    }
                }
            }
        }
    }
    false
}
