//! The functions that every conversation can call. `assets/kit/yarn/functions.lua` has them.

use super::term::ValueType;

pub struct Function {
    pub name: &'static str,
    /// None stands for any type.
    pub parameters: &'static [Option<ValueType>],
    pub result: Option<ValueType>,
    /// The kind of name that its first argument is: `items`, `quests`, `keys` or `nodes`.
    pub names: &'static str,
    pub help: &'static str,
}

const NUMBER: Option<ValueType> = Some(ValueType::Number);
const TEXT: Option<ValueType> = Some(ValueType::String);
const BOOL: Option<ValueType> = Some(ValueType::Bool);

const fn function(
    name: &'static str,
    parameters: &'static [Option<ValueType>],
    result: Option<ValueType>,
    names: &'static str,
    help: &'static str,
) -> Function {
    Function { name, parameters, result, names, help }
}

pub static FUNCTIONS: [Function; 27] = [
    function("carries", &[TEXT], NUMBER, "items", "How many of the item the player carries"),
    function("quest", &[TEXT], TEXT, "quests", "The status of the player's quest"),
    function("stage", &[TEXT], TEXT, "quests", "What the player's journal says of the quest now"),
    function("hour", &[], NUMBER, "", "The time of day: 13.5 is half past one"),
    function("bb", &[TEXT], None, "keys", "A key of the player's blackboard"),
    function("visited", &[TEXT], BOOL, "nodes", "Whether the node has been left at least once"),
    function("visited_count", &[TEXT], NUMBER, "nodes", "How often the node has been left"),
    function("has_any_content", &[TEXT], BOOL, "nodes", "Whether any node of that title can run"),
    function("dice", &[NUMBER], NUMBER, "", "A throw of a die with so many sides"),
    function("random", &[], NUMBER, "", "A random number from 0 to 1"),
    function("random_range", &[NUMBER, NUMBER], NUMBER, "", "A random whole number in a range"),
    function("random_range_float", &[NUMBER, NUMBER], NUMBER, "", "A random number in a range"),
    function("min", &[NUMBER, NUMBER], NUMBER, "", "The smaller of two numbers"),
    function("max", &[NUMBER, NUMBER], NUMBER, "", "The larger of two numbers"),
    function("round", &[NUMBER], NUMBER, "", "The nearest whole number"),
    function("round_places", &[NUMBER, NUMBER], NUMBER, "", "Rounded to so many decimals"),
    function("floor", &[NUMBER], NUMBER, "", "Rounded down"),
    function("ceil", &[NUMBER], NUMBER, "", "Rounded up"),
    function("inc", &[NUMBER], NUMBER, "", "The next whole number above"),
    function("dec", &[NUMBER], NUMBER, "", "The next whole number below"),
    function("int", &[NUMBER], NUMBER, "", "The part before the decimal point"),
    function("decimal", &[NUMBER], NUMBER, "", "The part after the decimal point"),
    function("string", &[None], TEXT, "", "The value as a text"),
    function("number", &[None], NUMBER, "", "The value as a number"),
    function("bool", &[None], BOOL, "", "The value as true or false"),
    function(
        "format",
        &[TEXT, None],
        TEXT,
        "",
        "The text with the value in place of {0} or {0:F2}",
    ),
    function("format_invariant", &[NUMBER], TEXT, "", "The number as a text"),
];

impl Function {
    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }
}
