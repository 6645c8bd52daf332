//! Tells from a script's tokens whose member a name is.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{entry, is_among};
use crate::project::lua::{Class, Token};

/// A script's tokens, without its comments.
pub struct Code<'a>(pub Vec<Token<'a>>);

impl<'a> Code<'a> {
    /// The token so many steps from `at`, or an empty text.
    pub fn text(&self, at: usize, steps: isize) -> &'a str {
        self.0.get(at.wrapping_add_signed(steps)).map_or("", |token| token.text)
    }

    pub fn unquoted(&self, at: usize) -> Option<&'a str> {
        self.0.get(at)?.unquoted()
    }

    /// The bracket that matches the one at `at`, which lies in the direction of `step` and is not far.
    pub fn partner(&self, at: usize, step: isize) -> Option<usize> {
        let mut depth = 0;
        (0..200).map(|count| at.wrapping_add_signed(count * step)).find(|at| {
            depth += i32::from(self.text(*at, 0) == "(") - i32::from(self.text(*at, 0) == ")");
            depth == 0
        })
    }

    fn finds_agents(&self, at: usize) -> bool {
        let (before, word) = (self.text(at, -1), self.text(at, 0));
        // A text has a `find` too.
        let is_search = is_among(word, &["nearest spawn all_within agents"])
            || (word == "find" && self.text(at, -2) == "world");
        let is_itself = (before, word) == ("or", "agent") && !matches!(self.text(at, 1), "." | ":");
        (before == ":" && is_search) || is_itself || self.unquoted(at) == Some("std/lib/agent_of")
    }

    /// The variables before the `=` or `in` at `at`, each with the tokens of its value on that line.
    pub fn assignments(&self, at: usize) -> Vec<(&'a str, Range<usize>)> {
        let count = 1 + (1..8).take_while(|back| self.text(at, -2 * back) == ",").count() as isize;
        if matches!(self.text(at, -2 * count), "." | "{") {
            return Vec::new();
        }
        let line = (at + 1..self.0.len())
            .take(40)
            .take_while(|next| self.0[*next].line == self.0[at].line);
        let (mut values, mut depth) = (vec![Range { start: at + 1, end: at + 1 }], 0);
        for next in line {
            depth += i32::from(matches!(self.0[next].text, "(" | "{"))
                - i32::from(matches!(self.0[next].text, ")" | "}"));
            match values.last_mut() {
                Some(value) if depth > 0 || self.0[next].text != "," => value.end = next + 1,
                _ => values.push(next + 1..next + 1),
            }
        }
        // A loop gives its values to its last variable.
        let first = if self.text(at, 0) == "in" { 1 } else { count };
        (1..=first).rev().map(|back| self.text(at, 1 - 2 * back)).zip(values).collect()
    }

    /// Whose members a variable has once it is given this value.
    pub fn owner_of(
        &self,
        mut value: Range<usize>,
        owners: &BTreeMap<&str, &'static str>,
    ) -> Option<&'static str> {
        let end = value.start
            + if (self.text(value.start, 0), self.text(value.start, 1)) == ("self", ".") {
                2
            } else {
                0
            };
        let is_whole = end + 1 >= value.end
            || self.0[end + 1].class != Class::Symbol
            || self.text(end, 1) == ";";
        let same = owners.get(self.text(end, 0)).copied().filter(|_| is_whole);
        // In `world:find("ann").name` the value is a name.
        let is_field = self.text(value.end, -2) == ".";
        same.or_else(|| (!is_field && value.any(|at| self.finds_agents(at))).then_some("other"))
    }

    /// Whose member follows the dot or colon at `at`. One of an unknown value counts as another agent's if the
    /// preview's agents have it.
    pub fn owner_at(
        &self,
        at: usize,
        owners: &BTreeMap<&str, &'static str>,
    ) -> Option<&'static str> {
        let (before, name) = (self.text(at, -1), self.text(at, 1));
        let is_field = matches!(self.text(at, -2), "." | ":") && before != "UserData";
        let is_found = before == ")"
            && self.partner(at - 1, -1).is_some_and(|open| self.finds_agents(open.wrapping_sub(1)));
        // Every point has an x and a y, but a value of the blackboard or a parameter may be an agent.
        let is_point = matches!(name, "x" | "y")
            && !(is_field && is_among(self.text(at, -3), &["bb params args shared"]));
        let is_known = entry("agent", name)
            .is_some_and(|entry| entry.parameters.is_some() == (self.text(at, 0) == ":"));
        let is_data =
            is_point || is_among(before, &["self params args bb shared memory meta data"]);
        owners
            .get(before)
            .copied()
            .filter(|_| !is_field)
            .or((is_found || (is_known && !is_data)).then_some("other"))
    }
}
