//! Finds Lua that is *pure*: it changes nothing, and its result hangs only on things that can be listed.
//! It goes by the compiled instructions, and whatever they leave in doubt is not pure.

use super::bytecode::{LuaInstruction, Prototype, op};
use super::values::Binding;

/// Functions, and tables of them, whose results hang on their arguments alone.
const FUNCTIONS: [&[u8]; 6] = [b"assert", b"error", b"select", b"tonumber", b"tostring", b"type"];
const TABLES: [&[u8]; 2] = [b"math", b"string"];
const GLOBALS: &[u8] = b"_ENV";

/// Something that a pure expression reads. Its result stays the same while each field keeps its value, provided that
/// those values cannot change in themselves: a table can, and a number or a function of a pure module cannot.
#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    /// As in `bb.stats.health`.
    Field(Binding, Vec<String>),
    /// As in `require("lib/curves").rising`. The first key is the module's name.
    Module(Vec<String>),
    /// It calls this method of `agent`.
    Method(String),
    Params,
    /// It calls `heard`.
    Events,
}

fn text(bytes: &[u8]) -> Option<String> {
    String::from_utf8(bytes.to_vec()).ok()
}

/// A function's instructions, from the first that has not been looked at.
struct Cursor<'f, 'a> {
    function: &'f Prototype<'a>,
    next: usize,
    /// For each instruction, whether a jump lands on it. It may then work on another value than the one before it made.
    is_landing: Vec<bool>,
}

impl<'f, 'a> Cursor<'f, 'a> {
    fn new(function: &'f Prototype<'a>) -> Self {
        let mut is_landing = vec![false; function.code.len()];
        for (index, jump) in function.code.iter().enumerate() {
            let target = jump
                .distance()
                .and_then(|distance| (index + 1).checked_add_signed(distance as isize));
            if let Some(is_landing) = target.and_then(|target| is_landing.get_mut(target)) {
                *is_landing = true;
            }
        }
        Self { function, next: 0, is_landing }
    }

    /// The next instruction, if it fits and can only be reached from the one before.
    fn next_if(&mut self, fits: impl FnOnce(&LuaInstruction) -> bool) -> Option<LuaInstruction> {
        self.function
            .code
            .get(self.next)
            .filter(|next| !self.is_landing[self.next] && fits(next))?;
        self.next()
    }

    fn next(&mut self) -> Option<LuaInstruction> {
        let next = *self.function.code.get(self.next)?;
        self.next += 1;
        Some(next)
    }

    fn constant(&self, index: impl Into<u32>) -> &'a [u8] {
        self.function.constants[index.into() as usize]
    }

    fn upvalue(&self, index: u8) -> &'a [u8] {
        self.function.upvalues[usize::from(index)]
    }

    /// The key, if the next instruction replaces the value in `register` by one of its fields.
    fn field_of(&mut self, register: u8) -> Option<&'a [u8]> {
        let get = self.next_if(|get| (get.op, get.a, get.b) == (op::GET_FIELD, register, register));
        get.map(|get| self.constant(get.c))
    }

    /// `first`, and the keys of the fields that are then taken one from the other.
    fn path(&mut self, first: &[u8], register: u8) -> Option<Vec<String>> {
        let mut keys = vec![text(first)?];
        while let Some(key) = self.field_of(register) {
            keys.push(text(key)?);
        }
        Some(keys)
    }

    /// Whether this global, which has been put in `register`, is a pure function or is only asked for one.
    fn takes_pure_function(&mut self, name: &[u8], register: u8) -> bool {
        FUNCTIONS.contains(&name)
            || (TABLES.contains(&name)
                && self.field_of(register).is_some_and(|key| !key.starts_with(b"random")))
    }

    /// The name that the `require` in `register` is called with, if that is a literal.
    fn required(&mut self, register: u8) -> Option<&'a [u8]> {
        let name = self.next_if(|load| load.op == op::LOAD_CONSTANT && load.a == register + 1)?;
        self.next_if(|call| (call.op, call.a, call.b) == (op::CALL, register, 2))?;
        Some(self.constant(name.wide()))
    }
}

fn touches_table(operation: u8) -> bool {
    matches!(operation, op::GET_ITEM..=op::SET_FIELD | op::GET_METHOD | op::LENGTH)
}

/// All that an expression reads, or none if it is not pure. It was compiled with the given names as locals round it.
pub fn of_expression(function: &Prototype) -> Option<Vec<Read>> {
    if !function.inner.is_empty() {
        return None;
    }
    let mut reads = Vec::new();
    let mut cursor = Cursor::new(function);
    while let Some(LuaInstruction { op, a, b, c, .. }) = cursor.next() {
        let read = match op {
            op::GET_UPVALUE_FIELD => match (cursor.upvalue(b), cursor.constant(c)) {
                (GLOBALS, b"heard") => Read::Events,
                (GLOBALS, b"require") => {
                    let name = cursor.required(a)?;
                    Read::Module(cursor.path(name, a)?)
                }
                (GLOBALS, name) if cursor.takes_pure_function(name, a) => continue,
                (b"params", _) => Read::Params,
                (table, key) => Read::Field(Binding::named(table)?, cursor.path(key, a)?),
            },
            op::GET_UPVALUE => match cursor.upvalue(b) {
                b"SUCCESS" | b"FAILURE" | b"RUNNING" => continue,
                b"agent" => {
                    let get =
                        cursor.next_if(|get| (get.op, get.b) == (op::GET_METHOD, a) && get.flag)?;
                    Read::Method(text(cursor.constant(get.c))?)
                }
                _ => return None,
            },
            _ if touches_table(op) => return None,
            _ => continue,
        };
        if !reads.contains(&read) {
            reads.push(read);
        }
    }
    Some(reads)
}

/// Whether every function that this top level makes is pure, and reads nothing but its arguments and what it captures.
pub fn is_pure_module(top_level: &Prototype) -> bool {
    let takes_nothing_in = top_level.upvalues.iter().all(|name| *name == GLOBALS);
    takes_nothing_in && is_pure_part(top_level, true)
}

/// The top level may fill tables, since it runs only once. Other functions never look into one.
fn is_pure_part(function: &Prototype, is_top_level: bool) -> bool {
    let mut cursor = Cursor::new(function);
    while let Some(LuaInstruction { op, a, b, c, .. }) = cursor.next() {
        let is_pure = match op {
            op::GET_UPVALUE => cursor.upvalue(b) != GLOBALS,
            op::SET_UPVALUE => false,
            op::GET_UPVALUE_FIELD => {
                cursor.upvalue(b) == GLOBALS && cursor.takes_pure_function(cursor.constant(c), a)
            }
            op::SET_UPVALUE_FIELD => {
                let name = cursor.constant(b);
                is_top_level && !FUNCTIONS.contains(&name) && !TABLES.contains(&name)
            }
            _ => is_top_level || !touches_table(op),
        };
        if !is_pure {
            return false;
        }
    }
    function.inner.iter().all(|inner| is_pure_part(inner, false))
}
