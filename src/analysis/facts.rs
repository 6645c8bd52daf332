//! What a piece of Lua reads, writes and calls.

use super::lexer::{Class, Token, tokens};
use super::requires::Requires;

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
