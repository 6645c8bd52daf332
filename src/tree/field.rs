//! The fields that only some nodes have: those of a kind, and those that a kind reads from its children.

use super::{Mode, Node, Until};

macro_rules! fields {
    ($($name:ident $field:ident $($word:literal)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($name),* }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// As files write it.
            pub fn word(self) -> &'static str {
                match self { $(Self::$name => [$($word,)? stringify!($field)][0]),* }
            }
        }

        impl Node {
            pub fn has(&self, field: Field) -> bool {
                match field { $(Field::$name => !super::json::is_default(&self.$field)),* }
            }

            pub fn differs(&self, other: &Self, field: Field) -> bool {
                match field { $(Field::$name => self.$field != other.$field),* }
            }

            pub fn swap(&mut self, other: &mut Self, field: Field) {
                match field { $(Field::$name => std::mem::swap(&mut self.$field, &mut other.$field)),* }
            }
        }
    };
}

fields! {
    Negate negate, Test test, Tree tree, Args args, Resume resume, Shuffle shuffle, Mode mode, Interrupt interrupt, Margin margin,
    Until until, Need need, Result result, Times times, Each each, As item_key "as", Seconds seconds, FromAny from_any,
    Weight weight, Score score, Hours hours, Days days, Once once, Next next, Was was, Option option,
}

impl Field {
    /// A node's role: the fields that its parent reads, rather than its own kind.
    pub const ROLE: [Self; 8] = [
        Self::Weight,
        Self::Score,
        Self::Hours,
        Self::Days,
        Self::Once,
        Self::Next,
        Self::Was,
        Self::Option,
    ];

    /// Those that came with version 2. Before that, their names were free for anyone's own use.
    pub(super) const OF_VERSION_2: [Self; 10] = [
        Self::Test,
        Self::Margin,
        Self::Need,
        Self::FromAny,
        Self::Score,
        Self::Hours,
        Self::Days,
        Self::Once,
        Self::Next,
        Self::Option,
    ];
}

impl Node {
    /// Whether the field has an effect on this node, or for a role's field, on this node's children.
    pub fn reads(&self, field: Field) -> bool {
        let spec = self.kind.spec();
        (spec.fields.contains(&field) || spec.child_fields.contains(&field))
            && match field {
                Field::Weight => self.mode == Some(Mode::Weighted),
                Field::Score | Field::Margin => self.mode == Some(Mode::Utility),
                Field::As => self.each.is_some(),
                Field::Need => self.until == Some(Until::Some),
                _ => true,
            }
    }

    /// For a node that takes another's place under its parent.
    pub fn swap_role(&mut self, other: &mut Self) {
        for field in Field::ROLE {
            self.swap(other, field);
        }
    }
}
