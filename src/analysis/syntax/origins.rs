//! Follows a value back to where it may come from. It gives up on what is too far away, so it suits lists and
//! warnings; `flow.rs` answers what must not be missed.

use std::collections::BTreeSet;

use super::{Expr, Id, STRING_FUNCTIONS, Syntax, UNKNOWN_PART};

/// How many expressions one question follows at most, so that no script makes an export slow.
pub const MOST_FOLLOWED: usize = 2000;
/// How deep a question goes into the parts of an expression.
pub(super) const DEEPEST: usize = 4;

impl Syntax {
    /// A key for a variable, or for a field of one. All fields whose keys are computed count as one.
    pub(super) fn place(&self, mut id: Id) -> Option<String> {
        let mut path = String::new();
        for _ in 0..=DEEPEST {
            match self.expr(id) {
                Expr::Global(name) => return Some(format!("{name}{path}")),
                Expr::Local(local) => return Some(format!("#{local}{path}")),
                Expr::Field(object, key) => {
                    path = format!(".{}{path}", self.text(*key).unwrap_or(UNKNOWN_PART));
                    id = *object;
                }
                _ => break,
            }
        }
        None
    }

    /// The expressions from which this one may have its value. It follows assignments, tables, `and`, `or`, and calls
    /// of the script's own functions, in whatever order they run.
    pub fn origins(&self, id: Id) -> Vec<Id> {
        let mut room = MOST_FOLLOWED;
        self.origins_within(id, DEEPEST, &mut room)
    }

    /// Each expression that is followed takes one from `room`.
    pub(super) fn origins_within(&self, id: Id, depth: usize, room: &mut usize) -> Vec<Id> {
        let mut found = Vec::new();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop().filter(|_| *room > 0) {
            *room -= 1;
            if !seen.insert(id) {
                continue;
            }
            let given = self.place(id).and_then(|place| self.values.get(&place));
            waiting.extend(given.into_iter().flatten().take(*room));
            let mut origins_of = |part: &Id| match depth {
                0 => Vec::new(),
                _ => self.origins_within(*part, depth - 1, room),
            };
            match self.expr(id) {
                Expr::Binary(sign, _, right) if sign == "and" => waiting.push(*right),
                Expr::Binary(sign, left, right) if sign == "or" => waiting.extend([left, right]),
                Expr::Local(local) if !self.locals[*local].is_parameter => {}
                Expr::Global(_) if given.is_some() => {}
                Expr::Field(object, key) => {
                    for table in origins_of(object) {
                        waiting.extend(self.fields_of(table, self.text(*key)));
                    }
                    found.push(id);
                }
                Expr::Call(callee, _) => {
                    for function in origins_of(callee) {
                        if let Expr::Function(function) = self.expr(function) {
                            waiting.extend(&self.functions[*function].results);
                        }
                    }
                    found.push(id);
                }
                _ => found.push(id),
            }
        }
        found
    }

    /// The values that the script puts into a list, in its constructor or later.
    pub fn items_of(&self, list: Id) -> Vec<Id> {
        let first = self.origins(list).into_iter().flat_map(|table| self.fields_of(table, None));
        let later = self.place_of_items(list).and_then(|place| self.values.get(&place));
        first.chain(later.into_iter().flatten().copied()).collect()
    }

    pub(super) fn place_of_items(&self, list: Id) -> Option<String> {
        Some(format!("{}.{UNKNOWN_PART}", self.place(list)?))
    }

    /// The keys that the script gives a table, in its constructor or later.
    pub fn keys_of(&self, table: Id) -> Vec<Id> {
        let tables = self.origins(table);
        let mut keys = Vec::new();
        for table in &tables {
            if let Expr::Table(fields) = self.expr(*table) {
                keys.extend(fields.iter().filter_map(|(key, _)| *key));
            }
        }
        for (target, _) in &self.assignments {
            if let Expr::Field(object, key) = self.expr(*target)
                && self.place(*object) == self.place(table)
            {
                keys.push(*key);
            }
        }
        keys
    }

    /// The names that the value may have outside the script, such as `agent` and `math.atan`.
    pub fn names(&self, id: Id) -> Vec<String> {
        let mut names = Vec::new();
        for origin in self.origins(id) {
            names.extend(self.variable(origin).map(str::to_owned));
            if let Expr::Field(object, key) = self.expr(origin)
                && let Some(key) = self.text(*key)
            {
                let owners = self.origins(*object).into_iter().filter_map(|id| self.variable(id));
                names.extend(owners.map(|owner| format!("{owner}.{key}")));
            }
        }
        names
    }

    pub fn is_named(&self, id: Id, name: &str) -> bool {
        self.names(id).iter().any(|own| own == name)
    }

    /// The functions that a call may be of, and its arguments. `text:rep(2)` is `string.rep(text, 2)`.
    pub fn call(&self, id: Id) -> Option<(Vec<String>, Vec<Id>)> {
        match self.expr(id) {
            Expr::Call(callee, arguments) => Some((self.names(*callee), arguments.clone())),
            Expr::Method { object, name, arguments, .. }
                if STRING_FUNCTIONS.contains(&name.as_str()) =>
            {
                Some((vec![format!("string.{name}")], [&[*object], &arguments[..]].concat()))
            }
            _ => None,
        }
    }

    /// The text that an expression joins together, with [`UNKNOWN_PART`] for what cannot be told.
    pub fn joined_text(&self, id: Id) -> String {
        let mut joined = String::new();
        let mut waiting = vec![id];
        for _ in 0..MOST_FOLLOWED {
            let Some(part) = waiting.pop() else { break };
            let origins = self.origins(part);
            match origins.first().filter(|_| origins.len() == 1).map(|only| self.expr(*only)) {
                Some(Expr::Text(text)) => joined.push_str(text),
                Some(Expr::Binary(sign, left, right)) if sign == ".." => {
                    waiting.extend([right, left])
                }
                _ => joined.push_str(UNKNOWN_PART),
            }
        }
        joined
    }
}
