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

/// A Lua value that can be told from others without a handle to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Plain {
    Nil,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    /// The address of anything else. Equal strings of up to 40 bytes have one address.
    Object(usize),
}

impl Plain {
    /// Whether no script could tell the two apart. So 1 is not the same as 1.0, and NaN is the same as itself.
    #[inline]
    pub fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Number(one), Self::Number(two)) => one.to_bits() == two.to_bits(),
            _ => self == other,
        }
    }

    #[inline]
    pub fn as_number(self) -> Option<f64> {
        match self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}
