//! What can be read from Lua source without running it.

use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, TokenKind};

use super::requires::Requires;
use crate::tree::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Keyword,
    Symbol,
    Number,
    Text,
    Comment,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    /// Bytes of the source.
    pub range: Range<usize>,
    pub line: u32,
}

impl<'a> Token<'a> {
    /// What stands between a simple string's quotes.
    pub fn unquoted(&self) -> Option<&'a str> {
        let quotes = ['"', '\''];
        self.text
            .strip_prefix(quotes)?
            .strip_suffix(quotes)
            .filter(|inner| self.class == Class::Text && !inner.contains('\\'))
    }
}

/// The tokens of `source`, whether or not it compiles. What cannot be read is left out.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    // The lexer panics at a backtick outside a string, so it is given another sign that Lua does not have.
    let mut lexer = Lexer::new_lazy(&source.replace('`', "$"), LuaVersion::lua54());
    let mut found = Vec::new();
    while let Some(result) = lexer.process_next() {
        let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = result else { continue };
        let range = token.start_position().bytes()..token.end_position().bytes();
        let Some(text) = source.get(range.clone()) else { continue };
        let class = match token.token_kind() {
            TokenKind::Eof => break,
            TokenKind::Identifier => Class::Name,
            TokenKind::Number => Class::Number,
            TokenKind::StringLiteral => Class::Text,
            TokenKind::SingleLineComment | TokenKind::MultiLineComment | TokenKind::Shebang => {
                Class::Comment
            }
            TokenKind::Symbol if text.starts_with(char::is_alphabetic) => Class::Keyword,
            TokenKind::Symbol => Class::Symbol,
            _ => continue,
        };
        found.push(Token { class, text, range, line: token.start_position().line() as u32 });
    }
    found
}

/// A Lua string, for any version of Lua, that holds exactly this text.
pub fn quote(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if c.is_ascii_control() => format!("\\{:03}", c as u8),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A Lua expression for this data, in which text stays text.
pub fn literal(data: &Json) -> String {
    let table = |parts: Vec<String>| format!("{{ {} }}", parts.join(", "));
    match data {
        Json::Null => "nil".to_owned(),
        Json::String(text) => quote(text),
        Json::Array(items) => table(items.iter().map(literal).collect()),
        Json::Object(fields) => table(
            fields
                .iter()
                .map(|(key, item)| format!("[{}] = {}", quote(key), literal(item)))
                .collect(),
        ),
        other => other.to_string(),
    }
}

/// `owner.key`, or `owner["key"]` if the key is no Lua name.
pub fn field(owner: &str, key: &str) -> String {
    match &tokens(key)[..] {
        [only] if only.class == Class::Name && only.text == key && key.is_ascii() => {
            format!("{owner}.{key}")
        }
        _ => format!("{owner}[{}]", quote(key)),
    }
}

/// The strings that `function` is called with as its first argument.
pub fn first_arguments<'a>(source: &'a str, function: &str) -> Vec<Token<'a>> {
    let mut code = if source.contains(function) { tokens(source) } else { Vec::new() };
    code.retain(|token| token.class != Class::Comment);
    let text = |index: usize| code.get(index).map_or("", |token| token.text);
    let is_call =
        |at: &usize| text(*at) == function && !matches!(text(at.wrapping_sub(1)), "." | ":");
    let argument = |at: usize| match text(at + 1) {
        "(" => code.get(at + 2).filter(|_| matches!(text(at + 3), ")" | ",")),
        _ => code.get(at + 1),
    };
    (0..code.len())
        .filter(is_call)
        .filter_map(argument)
        .filter(|token| token.unquoted().is_some())
        .cloned()
        .collect()
}

/// A name in the source, with its line.
pub type Mention = (String, u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub bb_reads: Vec<Mention>,
    pub bb_writes: Vec<Mention>,
    pub requires: Requires,
    /// The methods that it calls on anything.
    pub methods: Vec<Mention>,
    pub local_functions: Vec<Mention>,
    /// How often each name stands in the code, comments and strings aside.
    pub names: std::collections::HashMap<String, u32>,
}

pub fn facts(source: &str) -> Facts {
    let mut code = tokens(source);
    code.retain(|token| token.class != Class::Comment);
    let text = |index: usize| code.get(index).map_or("", |token| token.text);
    let quoted = |index: usize| code.get(index).and_then(Token::unquoted);
    let mut facts = Facts { requires: Requires::of(source), ..Facts::default() };
    for (at, token) in code.iter().enumerate() {
        let mention = |name: &str| (name.to_owned(), token.line);
        if token.class == Class::Name {
            *facts.names.entry(token.text.to_owned()).or_default() += 1;
        }
        match (token.text, text(at + 1)) {
            ("bb", next @ ("." | "[")) => {
                let key = if next == "." {
                    Some(text(at + 2))
                } else {
                    quoted(at + 2).filter(|_| text(at + 3) == "]")
                };
                let after = code.get(at + if next == "." { 3 } else { 4 }..).unwrap_or_default();
                let list =
                    if is_assigned(after) { &mut facts.bb_writes } else { &mut facts.bb_reads };
                list.extend(key.map(mention));
            }
            (":", name) => facts.methods.push(mention(name)),
            ("local", "function") => facts.local_functions.push(mention(text(at + 2))),
            _ => {}
        }
    }
    facts
}

/// Whether what stands before these tokens is assigned to: `= 1`, or `, bb.other = 1, 2`.
fn is_assigned(after: &[Token]) -> bool {
    let mut wants_name = false;
    let mut in_list = false;
    let mut in_brackets = false;
    for token in after.iter().take(40) {
        match (token.class, token.text) {
            (_, text) if in_brackets => in_brackets = text != "]",
            (Class::Name, _) if wants_name => wants_name = false,
            (Class::Symbol, ",") if !wants_name => (wants_name, in_list) = (true, true),
            (Class::Symbol, ".") if in_list => wants_name = true,
            (Class::Symbol, "[") if in_list => in_brackets = true,
            (_, text) => return text == "=",
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(mentions: &[Mention]) -> Vec<&str> {
        mentions.iter().map(|(name, _)| name.as_str()).collect()
    }

    #[test]
    fn reads_and_writes_of_the_blackboard_are_told_apart() {
        let facts = facts(
            "-- bb.no\nbb.a = bb.b == 'bb.no'\nbb.c, bb['d'] = 1, 2\nx = bb.e y = 1 bb.f.g = 1 bb.h, x.y = 1",
        );
        assert_eq!(names(&facts.bb_reads), ["b", "e", "f"]);
        assert_eq!(names(&facts.bb_writes), ["a", "c", "d", "h"]);
    }

    #[test]
    fn data_written_as_lua_keeps_its_text() {
        let data = serde_json::json!({ "a\"]]": ["\\n\n\r\u{1}9 中", 2, true] });
        let lua = mlua::Lua::new();
        assert_eq!(crate::runtime::data::to_json(&lua.load(literal(&data)).eval().unwrap()), data);
        assert_eq!(
            ["a", "end", "a b"].map(|key| field("t", key)),
            ["t.a", "t[\"end\"]", "t[\"a b\"]"]
        );
    }

    #[test]
    fn a_backtick_is_left_out_unless_it_is_in_a_string() {
        assert_eq!(Vec::from_iter(tokens("a ` '`'").iter().map(|token| token.text)), ["a", "'`'"]);
    }

    #[test]
    fn long_comments_and_strings_are_one_token_each() {
        let classes: Vec<_> =
            tokens("--[[ 中\nif ]] x = [==[ ]] ]==] end").iter().map(|token| token.class).collect();
        assert_eq!(
            classes,
            [Class::Comment, Class::Name, Class::Symbol, Class::Text, Class::Keyword]
        );
    }
}
