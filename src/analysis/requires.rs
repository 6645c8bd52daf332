//! Which scripts a piece of Lua can load with `require`.

use crate::analysis::lexer;
use crate::analysis::lexer::{Class, Token};

/// One use of `require`.
#[derive(Clone, Debug, PartialEq)]
pub enum Required {
    Name(String),
    /// Under `pcall`, so the script may be missing.
    Optional(String),
    /// The name is worked out while the script runs, and begins so.
    Beginning(String),
    /// Nothing is known of the name.
    Anything,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requires {
    /// Each with its line.
    pub calls: Vec<(Required, u32)>,
    /// The names in `meta.requires`, each with its line; none if there is no such list.
    pub listed: Option<Vec<(String, u32)>>,
}

/// Code without its comments, in which any position can be looked at.
struct Code<'a>(Vec<Token<'a>>);

impl<'a> Code<'a> {
    fn of(source: &'a str) -> Self {
        let mut tokens = lexer::tokens(source);
        tokens.retain(|token| token.class != Class::Comment);
        Self(tokens)
    }

    fn text(&self, at: usize) -> &'a str {
        self.0.get(at).map_or("", |token| token.text)
    }

    fn string(&self, at: usize) -> Option<&'a str> {
        let long = || self.text(at).strip_prefix("[[")?.strip_suffix("]]");
        self.0.get(at)?.unquoted().or_else(long)
    }

    fn has(&self, at: usize, words: &[&str]) -> bool {
        words.iter().enumerate().all(|(offset, word)| self.text(at + offset) == *word)
    }

    fn follows(&self, at: usize, words: &[&str]) -> bool {
        at.checked_sub(words.len()).is_some_and(|start| self.has(start, words))
    }

    fn is_global(&self, at: usize) -> bool {
        let is_field = self.follows(at, &["."]) || self.follows(at, &[":"]);
        !is_field || self.follows(at, &["_G", "."]) || self.follows(at, &["_ENV", "."])
    }

    /// The positions from `start` on that lie in no further brackets, up to the bracket that closes them all.
    fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        let depths = (start..self.0.len()).scan(0_usize, |depth, at| {
            let before = *depth;
            match self.text(at) {
                "(" | "{" | "[" => *depth += 1,
                ")" | "}" | "]" => *depth = depth.checked_sub(1)?,
                _ => {}
            }
            Some((at, before))
        });
        depths.filter(|(_, depth)| *depth == 0).map(|(at, _)| at)
    }

    /// What is known of the argument that begins at `start`.
    fn argument(&self, start: usize) -> Required {
        /// So many tokens of an argument are looked at, which keeps nested calls cheap.
        const LONGEST: usize = 200;
        let pattern = if self.has(start, &["string", ".", "format", "("]) {
            self.string(start + 4).filter(|_| self.text(start + 5) == ",")
        } else if self.text(start) == "(" && self.has(start + 2, &[")", ":", "format"]) {
            self.string(start + 1)
        } else {
            None
        };
        let mut beginning =
            pattern.and_then(|text| text.split('%').next()).unwrap_or("").to_owned();
        let mut at = start;
        while let Some(part) = self.string(at) {
            beginning.push_str(part);
            match self.text(at + 1) {
                ")" => return Required::Name(beginning),
                ".." => at += 2,
                _ => break,
            }
        }
        let window = Code(self.0.iter().skip(start).take(LONGEST).cloned().collect());
        let is_a_choice = window.level(0).any(|at| window.text(at) == "and");
        if beginning.is_empty() || is_a_choice {
            Required::Anything
        } else {
            Required::Beginning(beginning)
        }
    }

    /// The use of the word `require` that stands at `at`.
    fn call(&self, at: usize) -> Required {
        if let Some(name) = self.string(at + 1) {
            Required::Name(name.to_owned())
        } else if self.text(at + 1) == "(" {
            self.argument(at + 2)
        } else if self.follows(at, &["pcall", "("]) && self.text(at + 1) == "," {
            match self.argument(at + 2) {
                Required::Name(name) => Required::Optional(name),
                other => other,
            }
        } else {
            Required::Anything
        }
    }

    /// Where the first name of `meta.requires` stands.
    fn list_start(&self) -> Option<usize> {
        let is_list = |at: &usize| self.has(*at, &["requires", "=", "{"]);
        let alone = (0..self.0.len()).filter(is_list).find(|at| self.follows(*at, &["meta", "."]));
        let table = (0..self.0.len()).find(|at| self.has(*at, &["meta", "=", "{"]));
        let field = alone.or_else(|| self.level(table? + 3).find(is_list))?;
        Some(field + 3)
    }
}

impl Requires {
    pub fn of(source: &str) -> Self {
        if !source.contains("require") {
            return Self::default();
        }
        let code = Code::of(source);
        let is_in_text = |token: &Token| {
            let mut words = token.text.split(|letter: char| !letter.is_alphanumeric());
            token.class == Class::Text && words.any(|word| word == "require")
        };
        let has_code_in_text = code.0.iter().any(is_in_text);
        let mut calls = Vec::new();
        for (at, token) in code.0.iter().enumerate() {
            let is_indexed = code.follows(at, &["_G", "["]) || code.follows(at, &["_ENV", "["]);
            if token.text == "require" && code.is_global(at) {
                calls.push((code.call(at), token.line));
            } else if (token.text == "load" && code.is_global(at) && has_code_in_text)
                || (is_indexed && code.string(at) == Some("require"))
            {
                calls.push((Required::Anything, token.line));
            }
        }
        let name_at = |at: usize| Some((code.string(at)?.to_owned(), code.0[at].line));
        let listed = code.list_start().map(|start| code.level(start).filter_map(name_at).collect());
        Self { calls, listed }
    }

    /// The scripts that must be there, each with its line.
    pub fn names(&self) -> impl Iterator<Item = (&str, u32)> {
        let called = self.calls.iter().filter_map(|(required, line)| match required {
            Required::Name(name) => Some((name.as_str(), *line)),
            _ => None,
        });
        called.chain(self.listed.iter().flatten().map(|(name, line)| (name.as_str(), *line)))
    }

    /// The line of a `require` that may load any script, since `meta.requires` does not say which.
    pub fn unbounded(&self) -> Option<u32> {
        let call = self.calls.iter().find(|(required, _)| *required == Required::Anything);
        call.filter(|_| self.listed.is_none()).map(|(_, line)| *line)
    }
}

/// The strings in `source` that are the whole name of a required script.
pub fn name_tokens(source: &str) -> Vec<Token<'_>> {
    if !source.contains("require") {
        return Vec::new();
    }
    let code = Code::of(source);
    let mut found =
        Vec::from_iter(code.list_start().into_iter().flat_map(|start| code.level(start)));
    for at in (0..code.0.len()).filter(|at| code.text(*at) == "require" && code.is_global(*at)) {
        if code.string(at + 1).is_some() {
            found.push(at + 1);
        } else if matches!(code.call(at), Required::Name(_) | Required::Optional(_))
            && code.text(at + 3) == ")"
        {
            found.push(at + 2);
        }
    }
    found.sort_unstable();
    let tokens = found.into_iter().map(|at| code.0[at].clone());
    tokens.filter(|token| token.unquoted().is_some()).collect()
}

#[cfg(test)]
mod tests {
    use super::Required::*;
    use super::*;

    #[test]
    fn each_way_to_write_a_require_gives_what_is_known_of_the_name() {
        for (source, known) in [
            ("require 'a'", Name("a".into())),
            ("_G.require([[a.b]])", Name("a.b".into())),
            ("require('a' .. '/b')", Name("a/b".into())),
            ("pcall(require, 'a')", Optional("a".into())),
            ("require('a/' .. (x and y or 'z'))", Beginning("a/".into())),
            ("require(('a/%s'):format(x))", Beginning("a/".into())),
            ("pcall(require, string.format('a/%d', x))", Beginning("a/".into())),
            ("require('a' .. x == y and 'b' or 'c')", Anything),
            ("require(x .. '/a')", Anything),
            ("local r = require", Anything),
            ("_G['require']('a')", Anything),
            ("load('return require(x)')", Anything),
        ] {
            assert_eq!(Requires::of(source).calls, [(known, 1)], "{source}");
        }
        assert_eq!(Requires::of("x.require(y) load(z) -- require(w)\nrequired = 1").calls, []);
    }

    #[test]
    fn only_the_list_in_meta_bounds_a_computed_name() {
        let unbounded = |head: &str| Requires::of(&format!("{head}\nrequire(x)")).unbounded();
        assert_eq!(unbounded("meta = { params = { requires = { 'a' } } }"), Some(2));
        for head in
            ["meta = { help = '}', requires = { 'a', 'b' } }", "meta.requires = { 'a', 'b' }"]
        {
            assert_eq!(unbounded(head), None);
            assert_eq!(Vec::from_iter(Requires::of(head).names()), [("a", 1), ("b", 1)]);
        }
    }
}
