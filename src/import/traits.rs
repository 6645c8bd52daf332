//! What a mapped branch may do. A difference from the other tool is noted only where it can show.

use super::ImportBuilder;
use crate::tree::{Kind, Node, Value};

#[derive(Clone, Copy, PartialEq)]
pub struct Traits {
    pub may_skip: bool,
    /// It may take more than one tick.
    pub may_run: bool,
    /// It may end in the tick in which it is tried.
    pub may_be_instant: bool,
}

impl Traits {
    pub const INSTANT: Self = Self { may_skip: false, may_run: false, may_be_instant: true };
    pub const WAITING: Self = Self { may_skip: false, may_run: true, may_be_instant: false };
    /// An action that is still to be written.
    const UNKNOWN: Self = Self { may_run: true, ..Self::INSTANT };
}

impl ImportBuilder<'_> {
    pub fn traits(&self, node: &Node) -> Traits {
        if node.disabled {
            return Traits { may_skip: true, ..Traits::INSTANT };
        }
        let live = node.children.iter().filter(|child| !child.disabled);
        let (conditions, others): (Vec<_>, Vec<_>) =
            live.partition(|child| child.kind == Kind::Condition);
        let below = Vec::from_iter(others.iter().map(|child| self.traits(child)));
        let of_children = Traits {
            may_skip: below.iter().all(|child| child.may_skip) && conditions.is_empty(),
            may_run: below.iter().any(|child| child.may_run),
            may_be_instant: !conditions.is_empty()
                || below.iter().any(|child| child.may_be_instant)
                || below.is_empty(),
        };
        let of_script = self.script_traits.get(&node.script).copied();
        let own = match node.kind {
            Kind::Condition => return Traits::INSTANT,
            Kind::Action => match node.script.as_str() {
                "std/set" => Traits::INSTANT,
                "std/wait" if node.params.values().all(|time| time.as_number() > Some(0.0)) => {
                    Traits::WAITING
                }
                _ => of_script.unwrap_or(Traits::UNKNOWN),
            },
            Kind::Subtree => *self
                .tree_traits
                .get(&node.tree)
                .unwrap_or(&Traits { may_skip: true, ..Traits::UNKNOWN }),
            Kind::Sequence if !below.is_empty() => {
                Traits { may_skip: below.iter().all(|child| child.may_skip), ..of_children }
            }
            Kind::Repeat if node.each.is_some() => {
                Traits { may_skip: true, may_be_instant: true, ..of_children }
            }
            Kind::Repeat if node.times != Some(Value::plain(1)) => {
                Traits { may_run: true, ..of_children }
            }
            kind if kind.spec().closes => {
                Traits { may_skip: true, may_be_instant: true, ..of_children }
            }
            _ => of_children,
        };
        let is_guarded = node.guard().is_some() || of_script.is_some_and(|script| script.may_skip);
        Traits {
            may_skip: (own.may_skip || is_guarded) && !node.required,
            may_be_instant: own.may_be_instant || is_guarded,
            ..own
        }
    }

    pub fn any_may_skip<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> bool {
        nodes.into_iter().any(|node| self.traits(node).may_skip)
    }

    pub fn any_may_run<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> bool {
        nodes.into_iter().any(|node| self.traits(node).may_run)
    }
}
