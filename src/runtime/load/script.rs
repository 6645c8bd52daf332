//! Scripts and expressions, compiled once for all brains.

use std::cell::Cell;

use super::plain_test::PlainTest;
use crate::runtime::report::Hook;
use crate::runtime::sandbox::{FreeNames, Held, LuaFault, Sandbox, Slot};

/// What a piece of Lua may refer to. What it cannot is never made for it.
#[derive(Clone, Copy, Default)]
pub struct UsedLocals {
    pub self_object: bool,
    pub params: bool,
    pub args: bool,
}

impl UsedLocals {
    fn of(names: &FreeNames) -> Self {
        Self {
            self_object: names.may_read("self"),
            params: names.may_read("params"),
            // A module sees the `args` of whoever calls it.
            args: names.may_read("args") || names.may_read("require"),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            self_object: self.self_object || other.self_object,
            params: self.params || other.params,
            args: self.args || other.args,
        }
    }
}

/// Lua that can be called, and switched off if it spends its budget.
pub struct LuaCode {
    pub function: Held,
    /// Its number for the meter and the watchdog.
    pub source: u32,
    pub uses: UsedLocals,
    pub off: Cell<bool>,
    /// Only errors look at these, so they are kept out of the way.
    pub names: Box<FreeNames>,
}

impl LuaCode {
    fn new(function: Held, source: u32, names: FreeNames) -> Self {
        let uses = UsedLocals::of(&names);
        Self { function, source, uses, off: Cell::new(false), names: Box::new(names) }
    }
}

pub struct Script {
    pub name: String,
    /// Makes a copy of the script.
    pub code: LuaCode,
    /// A script that is switched off still tidies up in `exit`, unless `exit` spent a budget too.
    pub exit_off: Cell<bool>,
}

impl Script {
    pub fn new(sandbox: &Sandbox, name: &str, source: &str) -> Result<Self, LuaFault> {
        let names = sandbox.free_names(source);
        Ok(Self::of(sandbox, name, sandbox.define(name, source, &names)?, names))
    }

    /// Stripped bytecode has lost its names, so it may need anything.
    pub fn from_bytecode(sandbox: &Sandbox, name: &str, code: &[u8]) -> Result<Self, LuaFault> {
        Ok(Self::of(sandbox, name, sandbox.define_bytecode(name, code)?, FreeNames::anything()))
    }

    fn of(sandbox: &Sandbox, name: &str, function: Held, names: FreeNames) -> Self {
        let code = LuaCode::new(function, sandbox.enrol_script(name), names);
        Self { name: name.to_owned(), code, exit_off: Cell::new(false) }
    }
}

pub struct Expression {
    pub code: LuaCode,
    /// The field that holds it, as messages name it.
    pub field: String,
    pub text: String,
    pub plain: Option<PlainTest>,
}

impl Expression {
    pub fn new(
        sandbox: &Sandbox,
        tree: &str,
        node: &str,
        field: String,
        text: &str,
    ) -> Result<Self, LuaFault> {
        let function = sandbox.expression(&user_name(tree), text)?;
        let description = format!("the {field} of node \"{node}\" in tree \"{tree}\"");
        let names = sandbox.free_names(&format!("return {text}"));
        let code = LuaCode::new(function, sandbox.meter.pulse.enrol(description), names);
        Ok(Self { code, field, text: text.to_owned(), plain: PlainTest::parse(sandbox, text) })
    }
}

/// Who a tree's expressions count as when they require a module. No script has such a name.
pub fn user_name(tree: &str) -> String {
    format!("/{tree}")
}

/// The hooks of one copy of a script: those that it has, in a row of slots.
#[derive(Clone, Copy, Default)]
pub struct Hooks {
    pub first: Slot,
    pub bits: u8,
    pub owner: HooksOwner,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum HooksOwner {
    /// The copy has not been made yet.
    #[default]
    Nobody,
    Brain,
    /// The hooks keep no state, so every brain uses the node's one copy.
    Node,
}

impl Hooks {
    #[inline]
    pub fn get(self, hook: Hook) -> Option<Slot> {
        (self.bits & hook.bit() != 0)
            .then(|| self.first.plus((self.bits & (hook.bit() - 1)).count_ones()))
    }

    pub fn count(self) -> u32 {
        self.bits.count_ones()
    }
}
