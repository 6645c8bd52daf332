//! Reads rows from the syntax tree of a Lua expression.

use full_moon::LuaVersion;
use full_moon::ast::{Call, Expression, FunctionArgs, Index, LastStmt, Prefix, Suffix, Var};

use super::{Board, Comparison, FACTS, Join, Row, Sign, Sum, Term, Test};
use crate::analysis::lexer::{Class, tokens};

/// A longer expression is shown as code.
const MOST_TOKENS: usize = 500;

/// None unless the source is one expression. One with a comment has no rows either, since those would lose it.
fn read<T>(source: &str, reader: impl FnOnce(&Expression) -> Option<T>) -> Option<T> {
    let code = tokens(source);
    let ticks = |text: &str| text.matches('`').count();
    // The parser panics at a backtick outside a string.
    let has_stray_tick = ticks(source) > code.iter().map(|token| ticks(token.text)).sum();
    if has_stray_tick
        || code.len() > MOST_TOKENS
        || code.iter().any(|token| token.class == Class::Comment)
    {
        return None;
    }
    // The parser goes one call deeper for each bracket or operator, and its calls are large.
    let room = (code.len() + 4) << 16;
    stacker::maybe_grow(room, room, || {
        let ast = full_moon::parse_fallible(&format!("return {source}"), LuaVersion::lua54())
            .into_result()
            .ok()?;
        let LastStmt::Return(statement) = ast.nodes().last_stmt()? else { return None };
        statement
            .returns()
            .iter()
            .next()
            .filter(|_| statement.returns().len() == 1)
            .and_then(reader)
    })
}

impl Test {
    pub fn from_lua(source: &str) -> Option<Self> {
        read(source, |expression| Some(test(expression)))
    }
}

impl Sum {
    pub fn from_lua(source: &str) -> Option<Self> {
        read(source, sum)
    }
}

fn text_of(part: &impl ToString) -> String {
    part.to_string().trim().to_owned()
}

fn test(expression: &Expression) -> Test {
    let row = match expression {
        Expression::Parentheses { expression, .. } => return test(expression),
        Expression::UnaryOperator { unop, expression } if text_of(unop) == "not" => {
            let inner = test(expression);
            return Test { is_negated: !inner.is_negated, ..inner };
        }
        Expression::BinaryOperator { lhs, binop, rhs } => match text_of(binop).as_str() {
            "and" => Some(Row::Group(Join::All, members(expression, "and"))),
            "or" => Some(Row::Group(Join::Any, members(expression, "or"))),
            sign => Comparison::from_lua(sign)
                .and_then(|comparison| Some(Row::Compare(sum(lhs)?, comparison, sum(rhs)?))),
        },
        _ => term(expression).map(Row::Holds),
    };
    row.unwrap_or_else(|| Row::Code(text_of(expression))).into()
}

/// The tests that this operator joins with no brackets between.
fn members(expression: &Expression, operator: &str) -> Vec<Test> {
    match expression {
        Expression::BinaryOperator { lhs, binop, rhs } if text_of(binop) == operator => {
            [lhs, rhs].into_iter().flat_map(|side| members(side, operator)).collect()
        }
        _ => vec![test(expression)],
    }
}

fn sum(expression: &Expression) -> Option<Sum> {
    let Expression::BinaryOperator { lhs, binop, rhs } = expression else {
        return term(expression).map(Sum::from);
    };
    let sign = Sign::from_lua(&text_of(binop))?;
    let mut left = sum(lhs)?;
    let right = sum(rhs)?;
    left.rest.extend([(sign, right.first)].into_iter().chain(right.rest));
    Some(left)
}

fn term(expression: &Expression) -> Option<Term> {
    match expression {
        Expression::Number(_) | Expression::UnaryOperator { .. } => {
            Term::number(&text_of(expression))
        }
        Expression::String(token) => unquoted(&text_of(token)).map(Term::Text),
        Expression::Symbol(token) if text_of(token) == "nil" => Some(Term::Nothing),
        Expression::Symbol(token) => text_of(token).parse().ok().map(Term::Truth),
        Expression::Parentheses { expression, .. } => sum(expression)
            .map(|sum| if sum.rest.is_empty() { sum.first } else { Term::Brackets(sum.into()) }),
        Expression::Var(Var::Name(name)) => fact(&text_of(name), Vec::new()),
        Expression::Var(Var::Expression(path)) => member(path.prefix(), path.suffixes().collect()),
        Expression::FunctionCall(call) => member(call.prefix(), call.suffixes().collect()),
        _ => None,
    }
}

/// A name with one field, index or call after it.
fn member(prefix: &Prefix, suffixes: Vec<&Suffix>) -> Option<Term> {
    let (owner, &[suffix]) = (text_of(prefix), &suffixes[..]) else { return None };
    let call = |name: &str, given: &FunctionArgs| match given {
        FunctionArgs::Parentheses { arguments, .. } if !arguments.is_empty() => {
            fact(name, arguments.iter().map(term).collect::<Option<_>>()?)
        }
        _ => None,
    };
    match (Board::from_lua(&owner), suffix) {
        (Some(board), Suffix::Index(Index::Dot { name, .. })) => {
            Some(Term::Key(board, text_of(name)))
        }
        (Some(board), Suffix::Index(Index::Brackets { expression, .. })) => match term(expression)?
        {
            Term::Text(key) => Some(Term::Key(board, key)),
            _ => None,
        },
        (_, Suffix::Index(Index::Dot { name, .. })) => {
            fact(&format!("{owner}.{}", text_of(name)), Vec::new())
        }
        (_, Suffix::Call(Call::AnonymousCall(given))) => call(&owner, given),
        (_, Suffix::Call(Call::MethodCall(method))) => {
            call(&format!("{owner}:{}", text_of(method.name())), method.args())
        }
        _ => None,
    }
}

fn fact(lua: &str, inputs: Vec<Term>) -> Option<Term> {
    let fact = FACTS.iter().find(|fact| fact.lua == lua && fact.inputs.len() == inputs.len())?;
    Some(Term::Fact(fact, inputs))
}

/// The text of a string in quotes, if it has no escapes but those that [`quote`](crate::analysis::write::quote) writes.
fn unquoted(literal: &str) -> Option<String> {
    let mut letters = literal.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        text.push(match (letter == '\\').then(|| letters.next()).flatten() {
            None => letter,
            Some('n') => '\n',
            Some(mark @ ('"' | '\'' | '\\')) => mark,
            Some(digit) => String::from_iter([digit, letters.next()?, letters.next()?])
                .parse::<u8>()
                .ok()
                .filter(u8::is_ascii)?
                .into(),
        });
    }
    Some(text)
}
