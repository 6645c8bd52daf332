//! Whether an agent is alive, has died or has left.

use std::cell::Cell;
use std::rc::Rc;

use crate::runtime::save::Fate;

/// Tells an agent's brains that he has died or left. Give each of them a clone with
/// [`Spawn::life`](crate::Spawn::life). A function that a script calls may hold one too.
#[derive(Clone, Default)]
pub struct Life(Rc<Cell<Fate>>);

impl Life {
    /// The agent is alive.
    pub fn new() -> Self {
        Self::default()
    }

    /// From now on, his brains start only what the event `Died` sets off.
    pub fn die(&self) {
        self.meet(Fate::Dead);
    }

    /// From now on, his brains start no node.
    pub fn leave(&self) {
        self.meet(Fate::Left);
    }

    /// Nobody comes back to life.
    pub(crate) fn meet(&self, fate: Fate) {
        self.0.set(self.0.get().max(fate));
    }

    /// A saved game is loaded, in which he may be alive.
    pub(crate) fn restore(&self, fate: Fate) {
        self.0.set(fate);
    }

    #[inline]
    pub(crate) fn fate(&self) -> Fate {
        self.0.get()
    }
}
