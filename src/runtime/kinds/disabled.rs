//! A disabled node of any kind. It is always skipped.

use super::prelude::*;

pub struct Disabled;

impl Behaviour for Disabled {
    fn gate(&self, _: &mut Walk, _: &CompiledNode) -> bool {
        false
    }
}

impl NodeState for Disabled {}
