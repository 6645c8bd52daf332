//! A test. Its guard is its result, so it is never entered.

use super::prelude::*;

pub struct Condition;

impl Behaviour for Condition {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::condition_holds(walk, node)
    }
}

impl NodeState for Condition {}
