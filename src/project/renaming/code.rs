//! Renames in Lua, token by token, and in the `{key}` of a text.

use super::{Renamer, Sort, type_by_name};
use crate::analysis::lexer::{Class, Token, tokens};
use crate::analysis::write::{field, quote};
use crate::api;
use crate::tree::{FileId, FileKind, Type};

/// The function whose argument stands at this token, whether it is a method, and which argument that is.
fn call_round<'a>(code: &[Token<'a>], at: usize) -> Option<(&'a str, bool, usize)> {
    let mut depth = 0;
    let mut commas = 0;
    let opening = (at.saturating_sub(200)..at).rev().find(|index| {
        match code[*index].text {
            ")" | "}" | "]" => depth += 1,
            "(" | "{" | "[" => depth -= 1,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
        depth < 0
    });
    // A string right after a name is that function's only argument.
    let (name, index) = if code[at.checked_sub(1)?].class == Class::Name {
        (at - 1, 0)
    } else {
        (opening.filter(|index| code[*index].text == "(")?.checked_sub(1)?, commas)
    };
    Some((code[name].text, name > 0 && code[name - 1].text == ":", index))
}

/// What the string at this token names, as far as the code round it tells.
fn type_of(code: &[Token], at: usize, kind: FileKind) -> Option<Type> {
    let text = |back: usize| code.get(at.wrapping_sub(back)).map_or("", |token| token.text);
    match (text(2), text(1)) {
        ("name", "==" | "~=") => return Some(Type::Agent),
        (name, "=" | "==" | "~=") => return Some(type_by_name(name)),
        _ if code.get(at + 1).is_some_and(|next| next.text == "..") || text(1) == ".." => {
            return None;
        }
        _ => {}
    }
    let (function, is_method, index) = call_round(code, at)?;
    let entries = if kind == FileKind::Playtest { api::playtest_entries() } else { api::entries() };
    let entry = entries.iter().find(|entry| {
        entry.name == function && entry.owner.is_empty() != is_method && entry.parameters.is_some()
    })?;
    Some(match (function, entry.parameters?.split(", ").nth(index)?) {
        ("find", _) | ("nearest" | "all_within", "options") => Type::Agent,
        ("place" | "set_door", "name") => Type::Place,
        ("shares", "key") => Type::Shared,
        (_, name) => type_by_name(name),
    })
}

impl Renamer<'_> {
    /// The source after the renaming, and the lines in which the old name stays though it may be meant.
    pub(super) fn code(&self, file: &FileId, source: &str) -> (String, Vec<u32>) {
        let mut code = if source.contains(self.old) { tokens(source) } else { Vec::new() };
        code.retain(|token| token.class != Class::Comment);
        let mut renamed = source.to_owned();
        let mut doubts = Vec::new();
        let owner = self.owner_in(file);
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        // In a playtest, `blackboard("tom")` is an agent's and `blackboard()` the shared one.
        let is_owner = |at: usize| match text(at) {
            ")" if text(at.wrapping_sub(2)) == "blackboard" => self.sort == Sort::SharedKey,
            ")" => self.sort == Sort::Key && text(at.wrapping_sub(3)) == "blackboard",
            name => Some(name) == owner,
        };
        for (at, token) in code.iter().enumerate().rev() {
            let before = text(at.wrapping_sub(1));
            let held = is_owner(at.wrapping_sub(2));
            if token.class == Class::Name && token.text == self.old && self.sort.owner().is_some() {
                match before {
                    "." if held => renamed.replace_range(
                        code[at - 1].range.start..token.range.end,
                        &field("", self.new),
                    ),
                    "." if ["params", "bb", "args", "shared"]
                        .contains(&text(at.wrapping_sub(2))) => {}
                    "." | "{" | ","
                        if owner.is_some() && (before == "." || text(at + 1) == "=") =>
                    {
                        doubts.push(token.line)
                    }
                    _ => {}
                }
            } else if let Some(new) = token
                .unquoted()
                .and_then(|words| self.cards.get(words))
                .filter(|_| file.kind == FileKind::Playtest)
            {
                renamed.replace_range(token.range.clone(), &quote(new));
            } else if let Some(new) = token.unquoted().and_then(|word| self.word(word)) {
                match type_of(&code, at, file.kind).filter(|of| !of.is_any()) {
                    _ if before == "[" && held => {
                        renamed.replace_range(token.range.clone(), &quote(&new))
                    }
                    Some(of) if self.sort.is_named_by(&of) => {
                        renamed.replace_range(token.range.clone(), &quote(&new))
                    }
                    None if self.sort != Sort::Argument || owner.is_some() => {
                        doubts.push(token.line)
                    }
                    _ => {}
                }
            }
        }
        doubts.reverse();
        doubts.dedup();
        (renamed, doubts)
    }

    /// Renames the key in a text that players read.
    pub(super) fn text(&self, file: &FileId, text: &mut String) {
        let leads = self
            .owner_in(file)
            .map(|owner| format!("{owner}."))
            .into_iter()
            .chain((self.sort == Sort::Key).then(String::new));
        for lead in leads {
            *text = text
                .replace(&format!("{{{lead}{}}}", self.old), &format!("{{{lead}{}}}", self.new));
        }
    }
}
