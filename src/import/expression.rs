//! The C-like expressions of other tools: their words, and those of behavior3editor as Lua.

use crate::analysis::write::quote;
use crate::runtime::tooling::file_fault;

pub fn split(code: &str) -> Option<Vec<&str>> {
    const SIGNS: [&str; 15] = [
        "===", "!==", ":=", "==", "!=", "~=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "..",
    ];
    let mut rest = code.trim_start();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let run = |goes_on: &dyn Fn(char) -> bool| {
            rest[first.len_utf8()..]
                .find(|c| !goes_on(c))
                .map_or(rest.len(), |end| end + first.len_utf8())
        };
        let length = match first {
            '"' | '\'' => rest[1..].find(first)? + 2,
            _ if first.is_ascii_digit() => number_length(rest),
            _ if first.is_alphabetic() || "_@".contains(first) => {
                run(&|c| c.is_alphanumeric() || c == '_')
            }
            _ => SIGNS
                .iter()
                .find(|sign| rest.starts_with(*sign))
                .map_or(first.len_utf8(), |sign| sign.len()),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Some(tokens)
}

/// A number may have a sign in its exponent, and stops before `..`.
fn number_length(code: &str) -> usize {
    let ends = |(at, letter): &(usize, char)| match letter {
        '.' => code[*at..].starts_with(".."),
        '+' | '-' => !code[..*at].ends_with(['e', 'E']) || code.starts_with("0x"),
        _ => !letter.is_ascii_alphanumeric(),
    };
    code.char_indices().find(ends).map_or(code.len(), |(at, _)| at)
}

fn translate(tokens: &[&str], read: &mut dyn FnMut(&str) -> String) -> Option<String> {
    let mut words = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let first = token.chars().next()?;
        words.push(match *token {
            "+" if [index.wrapping_sub(1), index + 1].iter().any(|beside| {
                tokens.get(*beside).is_some_and(|token| token.starts_with(['"', '\'']))
            }) =>
            {
                "..".to_owned()
            }
            "&&" => "and".to_owned(),
            "||" => "or".to_owned(),
            "!" => "not".to_owned(),
            "!=" | "!==" => "~=".to_owned(),
            "===" => "==".to_owned(),
            "null" | "undefined" => "nil".to_owned(),
            "true" | "false" | "nil" | "and" | "or" | "not" | "math" | "==" | "~=" | "<" | "<="
            | ">" | ">=" | "+" | "-" | "*" | "/" | "%" | "(" | ")" | "," | "." | ".." | "#" => {
                (*token).to_owned()
            }
            _ if first.is_ascii_digit() || (index > 0 && tokens[index - 1] == ".") => {
                (*token).to_owned()
            }
            _ if "\"'".contains(first) => quote(&token[1..token.len() - 1]),
            _ if first.is_alphabetic() || "_@".contains(first) => read(token),
            _ => return None,
        });
    }
    let lua = words.iter().fold(String::new(), |lua, word| {
        let is_tight = lua.is_empty()
            || lua.ends_with('(')
            || [")", ",", "."].contains(&word.as_str())
            || (lua.ends_with('.') && !lua.ends_with(".."));
        lua + if is_tight { "" } else { " " } + word
    });
    file_fault("", &format!("return ({lua})")).is_none().then_some(lua)
}

/// `read` gives the Lua for a variable. None if the code is more than Lua can say in the same way.
pub fn expression(code: &str, read: &mut dyn FnMut(&str) -> String) -> Option<String> {
    translate(&split(code.trim().trim_end_matches(';'))?, read)
}

/// Whether the expression takes some value for true or false without comparing it.
pub fn tests_a_bare_value(code: &str) -> bool {
    let is_verdict =
        |token: &&str| token.contains(['=', '<', '>']) || ["true", "false"].contains(token);
    let tokens = split(code).unwrap_or_default();
    tokens
        .split(|token| ["&&", "||", "and", "or"].contains(token))
        .any(|part| !part.iter().any(is_verdict))
}
