//! What a row can ask of the agent and the world.

use crate::tree::Type;

#[derive(Debug, PartialEq)]
pub struct Fact {
    /// A field, or with inputs a function.
    pub lua: &'static str,
    pub inputs: &'static [Type],
    pub gives: Type,
    /// What lists call it.
    pub title: &'static str,
    /// Each `{}` stands for the next input.
    pub words: &'static str,
    /// The words for its opposite, if it is true or false.
    pub denial: &'static str,
}

macro_rules! facts {
    ($($lua:literal ($($input:ident),*) $gives:ident $title:literal $words:literal $denial:literal;)*) => {
        pub static FACTS: &[Fact] = &[$(Fact {
            lua: $lua, inputs: &[$(Type::$input),*], gives: Type::$gives, title: $title, words: $words, denial: $denial,
        }),*];
    };
}

facts! {
    "world:between" (Time, Time) Boolean "Time of day" "it is between {} and {}" "it is not between {} and {}";
    "agent:distance_to" (Target) Number "Is near" "distance to {}" "";
    "agent:can_see" (Target) Boolean "Sees" "sees {}" "does not see {}";
    "agent:carries" (Item) Number "Has an item" "count of {}" "";
    "heard" (Event) Boolean "Heard an event" "hears {}" "does not hear {}";
    "agent:in_zone" (Place) Boolean "Is in a zone" "is in {}" "is not in {}";
    "agent:quest_status" (Quest) String "A quest's status" "quest {}" "";
    "world:find" (Agent) Boolean "Someone is there" "there is {}" "{} is gone";
    "agent:kills" (Agent) Number "Kills" "kills of {}" "";
    "agent.health" () Number "Health" "health" "";
    "agent.max_health" () Number "Full health" "full health" "";
    "agent.moving" () Boolean "Is moving" "is moving" "stands still";
    "world.hour" () Number "The hour" "the hour" "";
    "world.day" () Number "The day" "the day" "";
    "self.elapsed" () Number "Seconds in this node" "seconds here" "";
    "value" () Any "The value" "the value" "";
}

impl Fact {
    /// The words that stand before its inputs in a row.
    pub fn lead(&self) -> &'static str {
        self.words.split("{}").map(str::trim).find(|words| !words.is_empty()).unwrap_or(self.title)
    }

    /// Only a breakpoint's test sees it.
    pub fn is_for_breakpoints(&self) -> bool {
        self.lua == "value"
    }
}
