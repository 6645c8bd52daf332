//! What goes into a call of Lua, and what comes back.

use super::store::Slot;

/// A name that every script sees, and that is bound anew for each brain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Agent,
    World,
    Blackboard,
    Shared,
    Args,
}

impl Binding {
    pub const NAMES: [&str; 5] = ["agent", "world", "bb", "shared", "args"];

    pub fn named(name: &[u8]) -> Option<Self> {
        let all = [Self::Agent, Self::World, Self::Blackboard, Self::Shared, Self::Args];
        all.into_iter().find(|binding| Self::NAMES[*binding as usize].as_bytes() == name)
    }
}

#[derive(Clone, Copy)]
pub enum Arg {
    Slot(Slot),
    Number(f64),
}

/// What a call returned. It is one byte, so that it travels in a register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Nil,
    False,
    True,
    Running,
    Success,
    Failure,
    /// Anything else; it is in [`Slot::RESULT`].
    Other,
}

impl Reply {
    pub fn is_true(self) -> bool {
        !matches!(self, Self::Nil | Self::False)
    }
}
