//! Ends the same way whether its child succeeds or fails.

use super::decorator::Decorator;
use super::prelude::*;
use crate::tree::Outcome;

pub struct Force {
    result: Status,
}

impl Force {
    pub fn new(node: &Node) -> Self {
        Self { result: Status::of(node.result != Some(Outcome::Failure)) }
    }
}

impl Decorator for Force {
    fn map(&self, child: Status) -> Status {
        if matches!(child, Status::Success | Status::Failure) { self.result } else { child }
    }
}

impl NodeState for Force {}
