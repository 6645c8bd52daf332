//! Which names a piece of Lua takes from outside, as its compiled instructions show. So a comment,
//! a string, a field or a local of the same name does not count.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::bytecode::{Prototype, op};
use super::reads::{self, Read};

/// The names that a script may be given as locals and not among its globals.
pub const GIVEN_NAMES: [&str; 10] =
    ["self", "params", "agent", "world", "bb", "shared", "args", "SUCCESS", "FAILURE", "RUNNING"];
const GLOBALS: &[u8] = b"_ENV";

#[derive(Default)]
pub struct FreeNames {
    /// It may reach any name: it handles its table of globals, or nothing is known of it.
    is_open: bool,
    /// The globals and the [`GIVEN_NAMES`] that it may read.
    read: BTreeSet<String>,
    keys: Vec<KeyUse>,
    /// For an expression that is pure, all that it reads.
    pub pure_reads: Option<Vec<Read>>,
    pub is_pure_module: bool,
    /// The lines of the top level's assignment to `meta`, if that begins a line.
    pub meta_lines: Option<RangeInclusive<u32>>,
}

/// A key that is read or written by its name, as in `bb.gold`.
struct KeyUse {
    table: &'static str,
    key: String,
    line: u32,
    is_read: bool,
}

fn given(name: &[u8]) -> Option<&'static str> {
    GIVEN_NAMES.into_iter().find(|given| given.as_bytes() == name)
}

fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

impl FreeNames {
    pub fn anything() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// `top_level` was compiled with the [`GIVEN_NAMES`] as locals round it.
    pub(super) fn of(top_level: &Prototype) -> Self {
        let mut names = Self { meta_lines: meta_lines(top_level), ..Self::default() };
        names.read.extend(top_level.upvalues.iter().map(|name| text(name)));
        names.add(top_level);
        if !names.is_open {
            names.pure_reads = reads::of_expression(top_level);
            names.is_pure_module = reads::is_pure_module(top_level);
        }
        names.keys.sort_by_key(|used| (used.line, used.is_read));
        names
    }

    fn add(&mut self, function: &Prototype) {
        self.is_open |= function.locals.iter().any(|local| local.name == GLOBALS);
        let upvalue = |index: u8| function.upvalues[usize::from(index)];
        for instruction in &function.code {
            let (table, key, is_read) = match instruction.op {
                op::GET_UPVALUE_FIELD => (upvalue(instruction.b), instruction.c, true),
                op::SET_UPVALUE_FIELD => (upvalue(instruction.a), instruction.b, false),
                op::GET_UPVALUE | op::SET_UPVALUE => {
                    self.is_open |= upvalue(instruction.b) == GLOBALS;
                    continue;
                }
                _ => continue,
            };
            let key = function.constants[usize::from(key)];
            if let Some(table) = given(table) {
                self.keys.push(KeyUse { table, key: text(key), line: instruction.line, is_read });
            } else if table == GLOBALS {
                // A given name is found among the globals only if it is written as `_ENV.name`.
                self.is_open |= key == b"_G" || key == b"load" || given(key).is_some();
                if is_read {
                    self.read.insert(text(key));
                }
            }
        }
        for inner in &function.inner {
            self.add(inner);
        }
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn may_read(&self, name: &str) -> bool {
        self.is_open || self.read.contains(name)
    }

    /// The keys of one of the given names that it uses: on this line, or with none on any.
    pub fn keys_of(&self, table: &str, line: Option<u32>) -> impl Iterator<Item = &str> {
        let fits =
            move |used: &&KeyUse| used.table == table && line.is_none_or(|line| line == used.line);
        self.keys.iter().filter(fits).map(|used| used.key.as_str())
    }
}

fn meta_lines(top_level: &Prototype) -> Option<RangeInclusive<u32>> {
    let code = &top_level.code;
    let store = code.iter().position(|store| {
        store.op == op::SET_UPVALUE_FIELD
            && top_level.upvalues[usize::from(store.a)] == GLOBALS
            && top_level.constants[usize::from(store.b)] == b"meta"
    })?;
    let start = top_level.constructor_of(store).unwrap_or(store);
    // The first instruction of a function only takes its arguments.
    let begins_line = start == 1 || start == store || code[start - 1].line < code[start].line;
    begins_line.then(|| code[start].line..=code[store].line)
}
