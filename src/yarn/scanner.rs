//! Reads along one line of a file, and notes its tokens.

use std::ops::Range;

use super::syntax::{Token, TokenKind};
use crate::tree::composed;

pub struct Scanner<'a> {
    source: &'a str,
    /// Bytes of the source.
    pub at: usize,
    end: usize,
    pub line: u32,
    tokens: &'a mut Vec<Token>,
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
        || letter == '_'
        || !(letter.is_ascii()
            || letter.is_whitespace()
            || ('\u{2010}'..='\u{2027}').contains(&letter))
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str, span: Range<usize>, line: u32, tokens: &'a mut Vec<Token>) -> Self {
        Self { source, at: span.start, end: span.end, line, tokens }
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..self.end]
    }

    pub fn since(&self, start: usize) -> &'a str {
        &self.source[start..self.at]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn next_letter(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.at += letter.len_utf8();
        Some(letter)
    }

    pub fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().find(|letter| !is_taken(letter)).unwrap_or(self.end - start);
        self.since(start)
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(char::is_whitespace);
    }

    /// Notes a token from `start` to here.
    pub fn note(&mut self, kind: TokenKind, start: usize) {
        self.note_span(kind, start..self.at);
    }

    /// It is left out if it would overlap the one before.
    pub fn note_span(&mut self, kind: TokenKind, span: Range<usize>) {
        if !span.is_empty() && self.tokens.last().is_none_or(|last| last.span.end <= span.start) {
            self.tokens.push(Token { kind, span, line: self.line });
        }
    }

    pub fn is_at(&mut self, sign: &str) -> bool {
        self.skip_spaces();
        self.rest().starts_with(sign)
    }

    /// Goes past the sign, if that comes next.
    pub fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.is_at(sign);
        if is_there {
            self.at += sign.len();
            self.note(TokenKind::Punctuation, self.at - sign.len());
        }
        is_there
    }

    pub fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.eat(sign) { Ok(()) } else { Err(self.missing(sign)) }
    }

    /// The message for something that should come here.
    pub fn missing(&self, what: &str) -> String {
        let before_id = self.rest().split("#line:").next().unwrap_or_default();
        match String::from_iter(before_id.trim().chars().take(20)) {
            found if found.is_empty() => format!("{what} is missing at the end of the line"),
            found => format!("{what} is missing before “{found}”"),
        }
    }

    /// The name or the keyword that comes next. It is empty if none does.
    pub fn peek_word(&mut self) -> &'a str {
        self.skip_spaces();
        let rest = self.rest();
        &rest[..rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())]
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self.peek_word() == keyword;
        if is_there {
            self.at += keyword.len();
            self.note(TokenKind::Keyword, self.at - keyword.len());
        }
        is_there
    }

    /// `what` names it for the message if there is none.
    pub fn name(&mut self, kind: TokenKind, what: &str) -> Result<String, String> {
        let word = self.peek_word();
        if word.is_empty() || word.starts_with(|letter: char| letter.is_ascii_digit()) {
            return Err(self.missing(what));
        }
        self.at += word.len();
        self.note(kind, self.at - word.len());
        Ok(composed(word))
    }

    /// Whether nothing but a comment is left. It goes past that.
    pub fn is_done(&mut self) -> bool {
        if self.is_at("//") {
            let start = std::mem::replace(&mut self.at, self.end);
            self.note(TokenKind::Comment, start);
        }
        self.at == self.end
    }
}
