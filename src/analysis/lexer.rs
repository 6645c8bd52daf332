//! Lua's tokens, for colouring and completion, which must work on text that does not compile.

use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, TokenKind};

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

#[cfg(test)]
mod tests {
    use super::*;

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
