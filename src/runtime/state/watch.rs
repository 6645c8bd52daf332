//! What a sleeping brain watches: all that its tests read in the last tick in which they ran.

use super::plan::Plan;
use crate::runtime::sandbox::{Plain, Slot};

#[derive(Clone, Copy)]
pub struct Reading {
    pub table: Slot,
    pub keys: [Slot; 2],
    pub value: Plain,
}

#[derive(Clone)]
pub struct Watch {
    pub fields: Vec<Reading>,
    /// The tests come out the same at any hour that lies strictly between these two.
    pub hours: Option<[f64; 2]>,
    pub day: Option<f64>,
    /// See [`KnownWorld`](super::KnownWorld).
    pub revision: Option<u64>,
    /// What a tick has to do for as long as none of these changes.
    pub plan: Plan,
}

impl Default for Watch {
    fn default() -> Self {
        Self { fields: Vec::new(), hours: None, day: None, revision: None, plan: Plan::Walk }
    }
}

impl Watch {
    pub fn clear(&mut self) {
        self.fields.clear();
        self.hours = None;
        self.day = None;
        self.revision = None;
    }
}
