//! Whether an agent is alive, has died or has left.

use std::cell::Cell;
use std::rc::Rc;

/// Tells an agent's brains that he has died or left. Give each of them a clone with
/// [`Spawn::life`](crate::Spawn::life). A function that a script calls may hold one too.
#[derive(Clone, Default)]
pub struct Life(Rc<Cell<Fate>>);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    #[default]
    Alive,
    Dead,
    Left,
}

impl Life {
    /// The agent is alive.
    pub fn new() -> Self {
        Self::default()
    }

    /// From now on, his brains start only what the event `Died` sets off.
    pub fn die(&self) {
        self.0.set(self.0.get().max(Fate::Dead));
    }

    /// From now on, his brains start no node.
    pub fn leave(&self) {
        self.0.set(Fate::Left);
    }

    #[inline]
    pub(crate) fn fate(&self) -> Fate {
        self.0.get()
    }
}
