//! What the preview's Lua 5.4 has, and a game's Lua may lack or do otherwise.

mod grammar;
mod library;
mod numbers;

use std::collections::BTreeSet;

use super::program::Program;
use crate::tree::{FileId, Problem};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Dialect {
    #[value(name = "5.1")]
    Lua51,
    #[value(name = "luajit")]
    LuaJit,
    #[value(name = "5.3")]
    Lua53,
    #[value(name = "5.4")]
    Lua54,
}

const ONLY_51: &[Dialect] = &[Dialect::Lua51];
const BEFORE_53: &[Dialect] = &[Dialect::Lua51, Dialect::LuaJit];
const BEFORE_54: &[Dialect] = &[Dialect::Lua51, Dialect::LuaJit, Dialect::Lua53];

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Lua51, Self::LuaJit, Self::Lua53, Self::Lua54];

    pub fn title(self) -> &'static str {
        ["Lua 5.1", "LuaJIT", "Lua 5.3", "Lua 5.4"][self as usize]
    }
}

/// What has been found in one source.
struct Findings<'a> {
    /// The dialects that the game may have.
    possible: &'a [Dialect],
    lines: BTreeSet<(u32, String)>,
}

impl Findings<'_> {
    /// `words` follow the names of these dialects.
    fn add(&mut self, line: u32, dialects: &[Dialect], words: impl AsRef<str>) {
        let concerned = dialects.iter().filter(|dialect| self.possible.contains(dialect));
        let names = Vec::from_iter(concerned.map(|dialect| dialect.title())).join(" or ");
        if !names.is_empty() {
            self.lines.insert((line, format!("{names} {}", words.as_ref())));
        }
    }
}

/// A warning for each thing in the program that one of the `possible` dialects lacks or does otherwise.
pub fn warnings(program: &Program, possible: &[Dialect]) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for (index, source) in program.sources.iter().enumerate() {
        let mut found = Findings { possible, lines: BTreeSet::new() };
        grammar::check(source.text, &source.syntax, &mut found);
        library::check(&source.syntax, &mut found);
        numbers::check(program, index, &mut found);
        for (line, message) in found.lines {
            warnings.push(match source.node {
                Some(node) => Problem::warning(&FileId::tree(source.file), message).at_node(node),
                None => Problem::warning(&FileId::script(source.file), message).at_line(line),
            });
        }
    }
    warnings
}
