//! Which scripts a piece of Lua can load with `require`.

use super::flow::{Flow, Use};
use super::syntax::{Expr, Id, Spelling};
use super::texts::{beginning, meta_field};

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

impl Requires {
    pub(super) fn of(flow: &Flow) -> Self {
        let syntax = flow.syntax;
        if !syntax.is_parsed {
            return Self { calls: vec![(Required::Anything, 1)], listed: None };
        }
        let has_require = |text: &str| {
            text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "require")
        };
        let strings = syntax.literals.iter().filter(|literal| literal.spelling == Spelling::Quoted);
        let has_code_in_text =
            strings.filter_map(|literal| syntax.text(literal.id)).any(has_require);
        let mut calls = Vec::new();
        for (id, node) in syntax.nodes.iter().enumerate() {
            match syntax.global(id) {
                Some("require") => calls.push((required_at(flow, id), node.line)),
                Some("load") if has_code_in_text => calls.push((Required::Anything, node.line)),
                _ => {}
            }
        }
        let mention = |item: Id| Some((syntax.text(item)?.to_owned(), syntax.nodes[item].line));
        let listed =
            listed_names(flow).map(|items| items.into_iter().filter_map(mention).collect());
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

/// What is known of the name, where the global `require` stands at `id`.
fn required_at(flow: &Flow, id: Id) -> Required {
    let Some(argument) = argument_of(flow, id) else { return Required::Anything };
    match beginning(flow.syntax, argument) {
        (name, true) if matches!(flow.uses(id), [Use::Callee(_)]) => Required::Name(name),
        (name, true) => Required::Optional(name),
        (start, false) if !start.is_empty() => Required::Beginning(start),
        _ => Required::Anything,
    }
}

fn argument_of(flow: &Flow, require: Id) -> Option<Id> {
    flow.as_call(*flow.uses(require).first()?)?.first().copied()
}

/// The items of `meta.requires`.
fn listed_names(flow: &Flow) -> Option<Vec<Id>> {
    let list = meta_field(flow.syntax, "requires")?;
    matches!(flow.syntax.expr(list), Expr::Table(_)).then(|| flow.syntax.fields_of(list, None))
}

/// The expressions that stand for the name of a required script.
pub(super) fn module_names(flow: &Flow) -> Vec<Id> {
    let calls = flow.syntax.ids().filter(|id| flow.syntax.global(*id) == Some("require"));
    let arguments = calls.filter_map(|id| argument_of(flow, id));
    arguments.chain(listed_names(flow).into_iter().flatten()).collect()
}

#[cfg(test)]
mod tests {
    use super::Required::*;
    use super::*;

    fn of(source: &str) -> Requires {
        crate::analysis::LuaText::Script(source).requires()
    }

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
            ("_G['require']('a')", Name("a".into())),
            ("load('return require(x)')", Anything),
        ] {
            assert_eq!(of(source).calls, [(known, 1)], "{source}");
        }
        assert_eq!(of("x.require(y) load(z) -- require(w)\nrequired = 1").calls, []);
        assert_eq!(of("print('require(x)') local require = print require(y)").calls, []);
    }

    #[test]
    fn only_the_list_in_meta_bounds_a_computed_name() {
        let unbounded = |head: &str| of(&format!("{head}\nrequire(x)")).unbounded();
        assert_eq!(unbounded("meta = { params = { requires = { 'a' } } }"), Some(2));
        for head in
            ["meta = { help = '}', requires = { 'a', 'b' } }", "meta.requires = { 'a', 'b' }"]
        {
            assert_eq!(unbounded(head), None);
            assert_eq!(Vec::from_iter(of(head).names()), [("a", 1), ("b", 1)]);
        }
    }
}
