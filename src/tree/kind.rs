//! The kinds of node. Each has one row in the table here, which feeds the reader, the schema, the
//! palette, the inspector, the checks, the Lua runtime's loader and the tests' random trees.

use serde::{Deserialize, Serialize};

use super::{Field, Meta, Node, Value, label};

/// What is known of a kind without running it.
pub struct Spec {
    /// As files write it.
    pub word: &'static str,
    pub category: Category,
    /// Its own fields, in the inspector's order, and those of them that must be set.
    pub fields: &'static [Field],
    pub needs: &'static [Field],
    /// The fields that it reads from each of its children.
    pub child_fields: &'static [Field],
    /// Its script runs as an action's does: it must have one, which gets `update` and `trigger`.
    pub acts: bool,
    /// The values that its `until` may take, with the inspector's words. The first says what having none means.
    pub untils: &'static [(Option<Until>, &'static str)],
    /// Whether the kind's own rule can keep a node from being entered, as a cooldown's does.
    pub closes: bool,
    /// What an unnamed node's card says. With none, it says its preset's title.
    pub label: fn(&Node, Option<&Meta>) -> Option<String>,
    pub presets: &'static [Preset],
}

/// The columns that most rows leave as they are.
const USUAL: Spec = Spec {
    word: "",
    category: Category::Action,
    fields: &[],
    needs: &[],
    child_fields: &[],
    acts: false,
    untils: &[],
    closes: false,
    label: |_, _| None,
    presets: &[],
};

macro_rules! kinds {
    ($($(#[$attribute:meta])* $name:ident $word:literal, $category:ident { $($column:ident: $value:expr),* }
        $([$title:literal, $icon:ident $(, $mode:ident)?] $help:literal)+;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
        pub enum Kind { $($(#[$attribute])* #[serde(rename = $word)] $name),* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$name => const { &Spec {
                        word: $word,
                        category: Category::$category,
                        $($column: $value,)*
                        presets: &[$(Preset {
                            kind: Self::$name,
                            title: $title,
                            icon: stringify!($icon),
                            mode: kinds!(@mode $($mode)?),
                            help: $help,
                        }),+],
                        ..USUAL
                    } }),*
                }
            }
        }
    };
    (@mode) => { None };
    (@mode $mode:ident) => { Some(Mode::$mode) };
}

// A row is a name, its word, its category and its other columns. Each entry of the palette follows:
// a title, the name of a Phosphor icon, any mode, and a line of help.
kinds! {
    #[default]
    Action "action", Action { acts: true, label: label::of_action }
        ["Action", LIGHTNING] "Runs a Lua script until the script finishes it.";
    Condition "condition", Condition { fields: &[Field::Negate], label: label::of_condition }
        ["Condition", QUESTION] "Succeeds if its test is true, and fails if not.";
    Await "await", Wait { fields: &[Field::Test], needs: &[Field::Test], label: label::of_await }
        ["Await", HOURGLASS_MEDIUM] "Waits until its test is true.";
    Subtree "subtree", Subtree { fields: &[Field::Tree, Field::Args], needs: &[Field::Tree], label: label::of_subtree }
        ["Subtree", TREE_STRUCTURE] "Runs another tree in this place.";
    Sequence "sequence", Composite { fields: &[Field::Resume, Field::Shuffle] }
        ["Sequence", LIST_NUMBERS] "Does its children in order. Fails at the first that fails.";
    Selector "selector", Composite {
        fields: &[Field::Mode, Field::Interrupt, Field::Margin],
        needs: &[Field::Mode],
        child_fields: &[Field::Weight, Field::Score]
    }
        ["Priority selector", ARROWS_SPLIT, Priority] "Tries its children in order until one succeeds."
        ["Weighted selector", DICE_FIVE, Weighted] "Draws its children by weight until one succeeds."
        ["Utility selector", CHART_BAR_HORIZONTAL, Utility] "Tries the child with the highest score first, so that needs compete.";
    Parallel "parallel", Composite {
        fields: &[Field::Until, Field::Need],
        untils: &[
            (Some(Until::All), "all succeed"),
            (Some(Until::Any), "any succeeds"),
            (Some(Until::First), "the first ends"),
            (Some(Until::Some), "some succeed"),
        ],
        label: label::of_parallel
    }
        ["Parallel", ROWS] "Runs its children side by side.";
    Schedule "schedule", Composite { child_fields: &[Field::Hours, Field::Days, Field::Once] }
        ["Schedule", CALENDAR_DOTS] "A day. Each child has its hours, and the first that fits the hour runs.";
    States "states", Composite { fields: &[Field::FromAny], child_fields: &[Field::Next, Field::Was] }
        ["States", FLOW_ARROW] "Stages or phases. One child runs at a time, and transitions lead from one to the next.";
    Choice "choice", Composite { child_fields: &[Field::Option], acts: true, label: label::of_action }
        ["Dialogue choice", CHATS] "Asks a question. Each child is an answer, and the one that is picked runs.";
    Invert "invert", Decorator {}
        ["Invert", SWAP] "Swaps its child's success and failure.";
    Force "force", Decorator { fields: &[Field::Result], needs: &[Field::Result], label: label::of_force }
        ["Force", PUSH_PIN] "Ends the same way whether its child succeeds or fails.";
    Repeat "repeat", Decorator {
        fields: &[Field::Times, Field::Each, Field::As, Field::Until],
        untils: &[
            (None, "whatever happens"),
            (Some(Until::Success), "a round succeeds"),
            (Some(Until::Failure), "a round fails"),
        ],
        label: label::of_repeat
    }
        ["Repeat", REPEAT] "Runs its child again and again.";
    Cooldown "cooldown", Decorator {
        fields: &[Field::Seconds], needs: &[Field::Seconds], closes: true, label: label::with_seconds
    }
        ["Cooldown", SNOWFLAKE] "Is skipped for a while after its child has run.";
    Timeout "timeout", Decorator { fields: &[Field::Seconds], needs: &[Field::Seconds], label: label::with_seconds }
        ["Timeout", TIMER] "Stops its child and fails when time is up.";
    Limit "limit", Decorator { fields: &[Field::Times], needs: &[Field::Times], closes: true, label: label::of_limit }
        ["Limit", HASH] "Lets its child run only so many times.";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Weighted,
    Priority,
    Utility,
}

/// When a parallel (`all`, `any`, `first`, `some`) or a repeat (`success`, `failure`) ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Until {
    All,
    Any,
    First,
    Some,
    Success,
    Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Success,
    Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Composite,
    Decorator,
    Condition,
    Wait,
    Action,
    Subtree,
}

/// How many children a kind takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    None,
    One,
    Many,
}

impl Kind {
    pub fn word(self) -> &'static str {
        self.spec().word
    }

    pub fn arity(self) -> Arity {
        match self.spec().category {
            Category::Composite => Arity::Many,
            Category::Decorator => Arity::One,
            Category::Action | Category::Condition | Category::Wait | Category::Subtree => {
                Arity::None
            }
        }
    }

    /// The field that holds its number, `times` or `seconds`, if it has one.
    pub fn amount(self) -> Option<Field> {
        self.spec()
            .fields
            .iter()
            .copied()
            .find(|field| matches!(field, Field::Times | Field::Seconds))
    }
}

/// A node as the palette offers it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preset {
    pub kind: Kind,
    pub title: &'static str,
    /// The name of a Phosphor icon.
    pub icon: &'static str,
    pub mode: Option<Mode>,
    pub help: &'static str,
}

impl Preset {
    /// In the palette's order: composites, then leaves, then decorators.
    pub fn all() -> impl Iterator<Item = Self> {
        let of_arity = |arity| Kind::ALL.iter().filter(move |kind| kind.arity() == arity);
        let kinds = [Arity::Many, Arity::None, Arity::One].into_iter().flat_map(of_arity);
        kinds.flat_map(|kind| kind.spec().presets).copied()
    }

    /// The entry that describes `node`.
    pub fn of(node: &Node) -> Self {
        let presets = node.kind.spec().presets;
        *presets.iter().find(|preset| preset.mode == node.mode).unwrap_or(&presets[0])
    }

    /// A new node, with no id yet, whose own fields have working values.
    pub fn node(self) -> Node {
        let needs = |field| self.kind.spec().needs.contains(&field);
        Node {
            kind: self.kind,
            mode: self.mode,
            script: if self.kind == Kind::Choice { "std/ask".to_owned() } else { String::new() },
            result: needs(Field::Result).then_some(Outcome::Success),
            times: needs(Field::Times).then(|| Value::plain(1)),
            seconds: needs(Field::Seconds).then(|| Value::plain(5)),
            ..Node::default()
        }
    }
}
