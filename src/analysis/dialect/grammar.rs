//! What an older Lua cannot compile, or compiles to something else.

use super::{BEFORE_53, BEFORE_54, Dialect, Findings, ONLY_51};
use crate::analysis::lexer::{Class, Token, tokens};
use crate::analysis::syntax::{Expr, Syntax};

const MOST_UPVALUES: usize = 60;
/// The Lua runtime makes these locals of every script, so they count as upvalues too.
const WRAPPER_LOCALS: [&str; 5] = ["SUCCESS", "FAILURE", "RUNNING", "self", "params"];

pub fn check(source: &str, syntax: &Syntax, found: &mut Findings) {
    let mut code = tokens(source);
    for token in &code {
        if let Some(line) = nested_bracket(token) {
            found.add(line, ONLY_51, "lacks [[ inside [[ ]]; write [=[ ]=] round it");
        }
    }
    code.retain(|token| token.class != Class::Comment);
    for (at, token) in code.iter().enumerate() {
        if let Some((dialects, what)) = newer(&code, at) {
            found.add(token.line, dialects, format!("lacks {what}"));
        }
    }
    for line in &syntax.late_brackets {
        found.add(*line, BEFORE_53, "lacks calls whose bracket begins a new line");
    }
    for line in &syntax.outer_args {
        found.add(*line, ONLY_51, "has an arg of its own in a function that takes ...");
    }
    for function in &syntax.functions {
        let wrapped = WRAPPER_LOCALS.iter().filter(|name| function.globals.contains(**name));
        let count = function.upvalues.len() + wrapped.count();
        if count > MOST_UPVALUES {
            let words = format!(
                "lets a function use {MOST_UPVALUES} locals from outside it, and this uses {count}"
            );
            found.add(function.line, BEFORE_53, words);
        }
    }
    for node in &syntax.nodes {
        let Expr::Unary(sign, list) = &node.expr else { continue };
        let has_gap = |table| {
            syntax.fields_of(table, None).iter().any(|item| matches!(syntax.expr(*item), Expr::Nil))
        };
        if sign == "#" && syntax.origins(*list).into_iter().any(has_gap) {
            found.add(
                node.line,
                BEFORE_54,
                "may give another length for a list that has a nil in it",
            );
        }
    }
}

/// The line of a `[[` inside a string or a comment that begins with one.
fn nested_bracket(token: &Token) -> Option<u32> {
    let inside = token.text.strip_prefix("--").unwrap_or(token.text).strip_prefix("[[")?;
    let (before, _) = inside.split_once("[[")?;
    Some(token.line + before.matches('\n').count() as u32)
}

/// What starts at this token, and the dialects that lack it.
fn newer(code: &[Token], at: usize) -> Option<(&'static [Dialect], String)> {
    let text = |offset: isize| {
        at.checked_add_signed(offset).and_then(|at| code.get(at)).map_or("", |token| token.text)
    };
    let token = &code[at];
    let ends_block = |word| ["", "end", "else", "elseif", "until"].contains(&word);
    Some(match (token.class, token.text) {
        (Class::Symbol, "<") if matches!(text(1), "const" | "close") && text(2) == ">" => {
            (BEFORE_54, format!("<{}>", text(1)))
        }
        (Class::Symbol, sign @ ("//" | "&" | "|" | "~" | "<<" | ">>")) => {
            (BEFORE_53, format!("the operator {sign}"))
        }
        (Class::Keyword, "goto") | (Class::Symbol, "::") => (ONLY_51, "goto and labels".to_owned()),
        (Class::Keyword, "break") if !ends_block(text(if text(1) == ";" { 2 } else { 1 })) => {
            (BEFORE_53, "break before the end of its block".to_owned())
        }
        (Class::Symbol, ";") if begins_statement(&code[..at]) => {
            (BEFORE_53, "empty statements".to_owned())
        }
        (Class::Name, "_ENV") => (BEFORE_53, "_ENV".to_owned()),
        (Class::Number, number)
            if number.to_lowercase().starts_with("0x") && number.contains(['.', 'p', 'P']) =>
        {
            (ONLY_51, "hexadecimal fractions".to_owned())
        }
        (Class::Text, string) if string.starts_with(['"', '\'']) => {
            let plain = string.replace("\\\\", "");
            let escape = ["\\x", "\\z", "\\u"].into_iter().find(|escape| plain.contains(escape))?;
            (ONLY_51, format!("the escape {escape}"))
        }
        _ => return None,
    })
}

/// Whether no statement ends with the last of these tokens, so that a semicolon after them is an empty one.
fn begins_statement(before: &[Token]) -> bool {
    match before.split_last() {
        None => true,
        Some((last, rest)) if last.text == ")" => {
            let is_in_heading = |token: &&Token| {
                token.class == Class::Name || ["(", ",", "...", ".", ":"].contains(&token.text)
            };
            let start = rest.iter().rev().take_while(is_in_heading).count();
            let (outside, heading) = rest.split_at(rest.len() - start);
            outside.last().is_some_and(|token| token.text == "function")
                && heading.iter().filter(|token| token.text == "(").count() == 1
        }
        Some((last, _)) => [";", "do", "then", "else", "repeat"].contains(&last.text),
    }
}
