//! What the kinds' files have in common.

pub use crate::runtime::load::{CompiledNode, Index, NONE};
pub use crate::runtime::report::{Status, What};
pub use crate::runtime::save::{Matches, Quantity, SavedNode};
pub use crate::runtime::state::{BrainState, Frame, Plan, SaveWriter};
pub use crate::runtime::tick::{
    Behaviour, Claim, Failed, NodeState, Pass, SLACK, Walk, emit, guard, lifecycle, plan, restore,
    sleep,
};
pub use crate::tree::{Kind, Node};

/// Declares the numbers that a brain keeps for each node of a kind. `state` reads them by name,
/// `state_mut` changes them, and `STATE_SIZE` counts them. Each starts as 0, and outlasts a run.
macro_rules! named_state {
    ($($(#[$doc:meta])* $field:ident,)+) => {
        struct NamedState<T> { $($(#[$doc])* $field: T),+ }

        const STATE_SIZE: u32 = [$(stringify!($field)),+].len() as u32;

        #[inline]
        fn state(brain: &BrainState, node: &CompiledNode) -> NamedState<f64> {
            let [$($field),+] = *brain.numbers(node).first_chunk().expect("the kind has asked for these");
            NamedState { $($field),+ }
        }

        #[inline]
        fn state_mut<'s>(brain: &'s mut BrainState, node: &CompiledNode) -> NamedState<&'s mut f64> {
            let [$($field),+] = brain.numbers_mut(node).first_chunk_mut().expect("the kind has asked for these");
            NamedState { $($field),+ }
        }
    };
}
pub(super) use named_state;
