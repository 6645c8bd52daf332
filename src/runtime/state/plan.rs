//! What a brain has worked out for its next tick.

use crate::runtime::load::{Index, NONE};
use crate::runtime::sandbox::Slot;

/// The one action whose `update` is to be called. With [`NONE`] for its node, there is only the watcher.
#[derive(Clone, Copy, PartialEq)]
pub struct Shortcut {
    pub node: Index,
    pub hook: Slot,
    /// The script's number for the meter.
    pub source: u32,
    pub args: Slot,
    pub run: u64,
    /// The selector above it that must first test its gates, or [`NONE`].
    pub watcher: Index,
}

impl Shortcut {
    pub const IDLE: Self =
        Self { node: NONE, hook: Slot::NIL, source: 0, args: Slot::NIL, run: 0, watcher: NONE };
}

/// What a tick with no events has to do, so that it need not walk the tree to find out.
#[derive(Clone, Copy, PartialEq)]
pub enum Plan {
    Nothing,
    Update(Shortcut),
    Walk,
    /// Enter the saved nodes first.
    Restore,
}
