//! Declared values: a tree's `blackboard` and `args`, and a script's `meta`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Hour, Json, Unknown};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Type {
    Number,
    String,
    Boolean,
    Table,
    /// A place's name, an agent, an agent's name or a point.
    Target,
    Place,
    Agent,
    /// An agent, or the name that his copies share.
    Agents,
    Route,
    Event,
    /// The name of a blackboard key that the script writes.
    Key,
    /// The name of a key of the blackboard that all share.
    Shared,
    /// A time of day: `"08:30"` or `8.5`.
    Time,
    /// Words that players read. They go out to translators, and may hold `{key}`.
    Text,
    /// A dialogue's lines, or its answers: a text, or a list of texts and of `{ id, who, text }`.
    Lines,
    /// The name or the kind of one of a scene's things to use.
    Thing,
    /// A kind of item.
    Item,
    /// The name or the kind of an agent, a thing or an item: whatever can be interacted with.
    Subject,
    /// A quest's name in the journal.
    Quest,
    /// The title of a node of Yarn.
    Dialogue,
    #[default]
    Any,
    /// Draws a warning, and takes any value.
    Unknown(String),
}

impl Type {
    pub const KNOWN: [Self; 21] = [
        Self::Number,
        Self::String,
        Self::Boolean,
        Self::Table,
        Self::Target,
        Self::Place,
        Self::Agent,
        Self::Agents,
        Self::Route,
        Self::Event,
        Self::Key,
        Self::Shared,
        Self::Time,
        Self::Text,
        Self::Lines,
        Self::Thing,
        Self::Item,
        Self::Subject,
        Self::Quest,
        Self::Dialogue,
        Self::Any,
    ];

    pub fn word(&self) -> &str {
        match self {
            Self::Number => "number",
            Self::String => "string",
            Self::Boolean => "boolean",
            Self::Table => "table",
            Self::Target => "target",
            Self::Place => "place",
            Self::Agent => "agent",
            Self::Agents => "agents",
            Self::Route => "route",
            Self::Event => "event",
            Self::Key => "key",
            Self::Shared => "shared",
            Self::Time => "time",
            Self::Text => "text",
            Self::Lines => "lines",
            Self::Thing => "thing",
            Self::Item => "item",
            Self::Subject => "subject",
            Self::Quest => "quest",
            Self::Dialogue => "dialogue",
            Self::Any => "any",
            Self::Unknown(word) => word,
        }
    }

    pub fn is_any(&self) -> bool {
        *self == Self::Any
    }

    /// What this type takes, if `data` is not that. Null stands for "not set" and suits every type.
    pub fn refuses(&self, data: &Json) -> Option<&'static str> {
        let is_point = || {
            let pair = |x: &Json, y: &Json| x.is_number() && y.is_number();
            pair(&data["x"], &data["y"]) || (pair(&data[0], &data[1]) && data[2].is_null())
        };
        let (fits, wanted) = match self {
            Self::Number => (data.is_number(), "a number"),
            Self::String | Self::Text => (data.is_string(), "text"),
            Self::Time => (
                Hour::try_from(data.clone()).is_ok(),
                "a time of day such as \"08:30\", or a number from 0 to 24",
            ),
            Self::Lines => (!data.is_boolean(), "a line, or a list of lines"),
            Self::Thing => (data.is_string(), "a thing's name or kind"),
            Self::Item => (data.is_string(), "a kind of item"),
            Self::Subject => (data.is_string(), "the name or the kind of an agent or a thing"),
            Self::Quest => (data.is_string(), "a quest's name"),
            Self::Dialogue => (data.is_string(), "the title of a node of Yarn"),
            Self::Boolean => (data.is_boolean(), "true or false"),
            Self::Table => (data.is_array() || data.is_object(), "a list or a table"),
            Self::Target => (data.is_string() || is_point(), "a place, an agent or a point"),
            Self::Place => (data.is_string(), "a place's name"),
            Self::Agent | Self::Agents => (data.is_string(), "an agent's name"),
            Self::Route => {
                (data.is_string() || data.is_array(), "a route's name or a list of targets")
            }
            Self::Event => (data.is_string(), "an event's name"),
            Self::Key | Self::Shared => (data.is_string(), "a blackboard key"),
            Self::Any | Self::Unknown(_) => (true, ""),
        };
        (!fits && !data.is_null()).then_some(wanted)
    }
}

impl From<String> for Type {
    fn from(word: String) -> Self {
        let known = Self::KNOWN.into_iter().find(|known| known.word() == word);
        known.unwrap_or(Self::Unknown(word))
    }
}

impl From<Type> for String {
    fn from(declared: Type) -> Self {
        declared.word().to_owned()
    }
}

/// One blackboard key or argument.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a declaration such as {\"type\": \"number\", \"default\": 0}")]
pub struct Declaration {
    #[serde(rename = "type", skip_serializing_if = "Type::is_any")]
    pub of: Type,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub default: Json,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub help: String,
    /// The only values that it takes, unless there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Json>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

pub type Declarations = BTreeMap<String, Declaration>;

impl Declaration {
    pub fn as_param(&self, name: &str) -> Param {
        let Self { of, default, help, choices, .. } = self.clone();
        Param { name: name.to_owned(), of, default, help, choices, ..Param::default() }
    }

    /// How two declarations of one key contradict each other, if they do.
    pub fn disagreement(&self, other: &Self) -> Option<String> {
        if self.of != other.of && !self.of.is_any() && !other.of.is_any() {
            return Some(format!("type {} against {}", self.of.word(), other.of.word()));
        }
        let both = !self.default.is_null() && !other.default.is_null();
        (both && self.default != other.default)
            .then(|| format!("default {} against {}", self.default, other.default))
    }
}

/// What a script says of itself in its `meta` table.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, expecting = "a table")]
pub struct Meta {
    pub help: String,
    /// What the palette calls it, and the group that it stands in there.
    pub title: String,
    pub group: String,
    /// The words on a card, with `{name}` standing for a parameter.
    pub label: String,
    /// Absent when the script does not list its parameters; then any are accepted.
    pub params: Option<Vec<Param>>,
    /// It may rightly run for as long as it likes, so a sweep never calls it stuck.
    pub patient: bool,
    /// It is meant to run as a service.
    pub service: bool,
    /// It is meant for a parent node, and holds for that node's branch.
    pub on_parent: bool,
    /// Further words by which the palette finds it.
    pub words: Vec<String>,
    /// It offers the children of a choice as a dialogue's answers.
    pub offers_answers: bool,
    /// The parameter that names a key to which it adds a number.
    pub adds_to: String,
    /// For a method, the parameter without which it is never called.
    pub only_with: BTreeMap<String, String>,
    pub incidental: Option<Incidental>,
}

/// All that a script's `self.memory` and its random numbers decide, so that a proof can leave them out.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Incidental {
    /// How long it takes.
    Time,
    /// Just where its agent stands.
    Place,
}

impl Meta {
    pub fn params(&self) -> &[Param] {
        self.params.as_deref().unwrap_or_default()
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params().iter().find(|param| param.name == name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(expecting = "a parameter such as { name = \"speed\", type = \"number\" }")]
pub struct Param {
    pub name: String,
    #[serde(default, rename = "type")]
    pub of: Type,
    #[serde(default)]
    pub default: Json,
    #[serde(default)]
    pub help: String,
    /// A node must give it a value.
    #[serde(default)]
    pub required: bool,
    /// The script reads it for as long as it runs, so an expression for it should be live.
    #[serde(default)]
    pub live: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
    #[serde(default)]
    pub choices: Vec<Json>,
}

#[cfg(feature = "tools")]
impl Param {
    /// Why it does not take this value, as in `must be at least 1, not 0`. Null suits every parameter.
    pub fn refusal(&self, data: &Json) -> Option<String> {
        let number = data.as_f64();
        let wanted = if let Some(wanted) = self.of.refuses(data) {
            wanted.to_owned()
        } else if let Some(min) = self.min.filter(|min| number.is_some_and(|number| number < *min))
        {
            format!("at least {min}")
        } else if let Some(max) = self.max.filter(|max| number.is_some_and(|number| number > *max))
        {
            format!("at most {max}")
        } else {
            return self.refusal_by_choices(data);
        };
        Some(format!("must be {wanted}, not {data}"))
    }

    /// As [`refusal`](Self::refusal), only for a value that is not among its choices.
    pub fn refusal_by_choices(&self, data: &Json) -> Option<String> {
        if self.choices.is_empty() || data.is_null() || self.choices.contains(data) {
            return None;
        }
        let choices = Vec::from_iter(self.choices.iter().map(Json::to_string)).join(", ");
        let texts = self.choices.iter().filter_map(Json::as_str);
        let hint = data.as_str().map(|text| super::did_you_mean(text, texts)).unwrap_or_default();
        Some(format!("must be one of {choices}, not {data}{hint}"))
    }
}
