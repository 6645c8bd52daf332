//! Scripts and expressions, compiled once for all brains.

use std::cell::Cell;
use std::sync::Arc;

use super::plain_test::PlainTest;
use super::purity::Purity;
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
    pub names: Arc<FreeNames>,
}

impl LuaCode {
    fn new((function, names): (Held, Arc<FreeNames>), source: u32) -> Self {
        let uses = UsedLocals::of(&names);
        Self { function, source, uses, off: Cell::new(false), names }
    }
}

pub struct Script {
    pub name: Arc<str>,
    /// Makes a copy of the script.
    pub code: LuaCode,
    /// A script that is switched off still tidies up in `exit`, unless `exit` spent a budget too.
    pub exit_off: Cell<bool>,
}

impl Script {
    pub fn new(sandbox: &Sandbox, name: &str, source: &str) -> Result<Self, LuaFault> {
        Ok(Self::of(sandbox, name, sandbox.define(name, source)?))
    }

    pub fn from_bytecode(sandbox: &Sandbox, name: &str, code: &[u8]) -> Result<Self, LuaFault> {
        Ok(Self::of(sandbox, name, sandbox.define_bytecode(name, code)?))
    }

    fn of(sandbox: &Sandbox, name: &str, defined: (Held, Arc<FreeNames>)) -> Self {
        let code = LuaCode::new(defined, sandbox.enrol_script(name));
        Self { name: name.into(), code, exit_off: Cell::new(false) }
    }
}

pub struct Expression {
    pub code: LuaCode,
    /// The field that holds it, as messages name it.
    pub field: Arc<str>,
    pub text: Arc<str>,
    pub plain: Option<PlainTest>,
    pub purity: Option<Purity>,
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
        let code = LuaCode::new(function, sandbox.meter.pulse.enrol(description));
        let purity = code.names.pure_reads.as_ref().and_then(|reads| Purity::new(sandbox, reads));
        Ok(Self {
            code,
            field: field.into(),
            text: text.into(),
            plain: PlainTest::parse(sandbox, text),
            purity,
        })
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
