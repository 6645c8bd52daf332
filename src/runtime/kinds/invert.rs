//! Swaps its child's success and failure.

use super::decorator::Decorator;
use super::prelude::*;

pub struct Invert;

impl Decorator for Invert {
    // A child that cannot get going may fail, which is this node's success.
    const NEEDS_OPEN_CHILD: bool = false;

    fn map(&self, child: Status) -> Status {
        match child {
            Status::Success => Status::Failure,
            Status::Failure => Status::Success,
            other => other,
        }
    }
}

impl NodeState for Invert {}
