//! One node, exactly as a file holds it.

use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Field, Hour, Kind, Mode, Outcome, Transition, Unknown, Until, Value, label, service};

/// A node may be unfinished (a selector with no mode, an action with no script) and still be
/// edited and saved; [`shape_problems`](super::shape_problems) says whether it can run.
/// The order of the fields is their order in a saved file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a node such as {\"kind\": \"sequence\"}")]
pub struct Node {
    #[serde(default)]
    pub id: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,

    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub interrupt: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin: Option<serde_json::Number>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub resume: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub shuffle: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub negate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub each: Option<Value>,
    /// The blackboard's key to which each item of `each` is written.
    #[serde(rename = "as", default, skip_serializing_if = "String::is_empty")]
    pub item_key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Until>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub need: Option<u32>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub test: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub from_any: Vec<Transition>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tree: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub args: BTreeMap<String, Value>,

    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub script: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, Value>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub when: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub recheck: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub uninterruptible: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chance: Option<Value>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hours: Option<[Hour; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<Vec<u8>>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub once: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Transition>,
    /// The ids of states that are gone. A saved game that stands in one of them goes on in this state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub option: Option<Value>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub disabled: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "service")]
    #[cfg_attr(feature = "tools", schemars(with = "Vec<service::Service>"))]
    pub services: Vec<Arc<Node>>,
    /// Of a service: the seconds between its updates.
    #[serde(skip)]
    pub every: Option<serde_json::Number>,

    #[serde(flatten)]
    pub unknown: Unknown,
    /// Shared between undo steps: an edit copies only the path to what it changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "with_room")]
    #[cfg_attr(feature = "tools", schemars(with = "Vec<Node>"))]
    pub children: Vec<Arc<Node>>,
}

/// Reading a node takes much of the stack, so a deep tree is given more. What is kept in hand is
/// room for the deepest data in an unoptimised build.
fn with_room<'de, D: serde::Deserializer<'de>>(children: D) -> Result<Vec<Arc<Node>>, D::Error> {
    stacker::maybe_grow(640 << 10, 4 << 20, || Vec::deserialize(children))
}

impl Node {
    /// This node and all below it, parents first. Services are left out.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        self.walk_where(|_| true)
    }

    /// The nodes that can run, each followed by its services. Disabled ones are left out.
    pub fn walk_enabled(&self) -> impl Iterator<Item = &Node> {
        let all = self.walk_where(|node| !node.disabled).flat_map(Self::with_services);
        all.filter(|node| !node.disabled)
    }

    /// This node, and then its services.
    pub fn with_services(&self) -> impl Iterator<Item = &Node> {
        std::iter::once(self).chain(self.services.iter().map(Arc::as_ref))
    }

    pub fn enabled_services(&self) -> impl Iterator<Item = &Node> {
        self.services.iter().map(Arc::as_ref).filter(|service| !service.disabled)
    }

    /// A node that is not kept is left out with all below it.
    pub fn walk_where(&self, keep: impl Fn(&Node) -> bool) -> impl Iterator<Item = &Node> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            loop {
                let node = stack.pop()?;
                if keep(node) {
                    stack.extend(node.children.iter().rev().map(Arc::as_ref));
                    return Some(node);
                }
            }
        })
    }

    /// Changes this node and all below it, with their services, parents first.
    pub fn for_each_mut(&mut self, change: &mut impl FnMut(&mut Node)) {
        change(self);
        for child in self.services.iter_mut().chain(&mut self.children) {
            Arc::make_mut(child).for_each_mut(change);
        }
    }

    /// Levels of nodes, this one included.
    pub fn depth(&self) -> usize {
        1 + self.children.iter().map(|child| child.depth()).max().unwrap_or(0)
    }

    /// The entry condition, unless it is blank.
    pub fn guard(&self) -> Option<&str> {
        Some(self.when.as_str()).filter(|text| !text.trim().is_empty())
    }

    /// Every Lua expression of this node, with the words that name its field in a message.
    pub fn expressions(&self) -> Vec<(String, &str)> {
        let mut found: Vec<_> =
            self.guard().map(|text| ("when".to_owned(), text)).into_iter().collect();
        for (word, values) in [("parameter", &self.params), ("argument", &self.args)] {
            for (name, value) in values {
                found.extend(value.as_expr().map(|text| (format!("{word} \"{name}\""), text)));
            }
        }
        for (word, value) in self.numbers() {
            found.extend(value.as_expr().map(|text| (word.to_owned(), text)));
        }
        found.extend(self.list().and_then(Value::as_expr).map(|text| ("each".to_owned(), text)));
        found.extend(self.awaited().map(|text| ("test".to_owned(), text)));
        found.extend(
            self.option.as_ref().and_then(Value::as_expr).map(|text| ("option".to_owned(), text)),
        );
        for (word, ways) in [("from_any", &self.from_any), ("next", &self.next)] {
            found.extend(
                ways.iter()
                    .zip(1..)
                    .filter_map(|(way, number)| Some((format!("{word} {number}"), way.test()?))),
            );
        }
        found
    }

    /// The text of each of [`expressions`](Self::expressions).
    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let numbers = [
            &mut self.times,
            &mut self.each,
            &mut self.seconds,
            &mut self.chance,
            &mut self.weight,
            &mut self.score,
            &mut self.option,
        ];
        let values = self
            .params
            .values_mut()
            .chain(self.args.values_mut())
            .chain(numbers.into_iter().flatten());
        let texts = values.filter_map(|value| match value {
            Value::Expr(text) | Value::Live(text) => Some(text),
            Value::Plain(_) => None,
        });
        let ways = self.from_any.iter_mut().chain(&mut self.next).map(|way| &mut way.when);
        texts.chain([&mut self.when, &mut self.test]).chain(ways)
    }

    /// The fields that must give a number, where they are set.
    pub fn numbers(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let fields = [
            ("times", &self.times),
            ("seconds", &self.seconds),
            ("chance", &self.chance),
            ("weight", &self.weight),
            ("score", &self.score),
        ];
        fields.into_iter().filter_map(|(word, value)| Some((word, value.as_ref()?)))
    }

    /// A sequence's conditions before any other kind, disabled nodes passed over.
    pub fn leading_conditions(&self) -> impl Iterator<Item = &Node> {
        self.enabled_children()
            .take_while(|child| self.kind == Kind::Sequence && child.kind == Kind::Condition)
    }

    /// The list that a repeat goes through.
    pub fn list(&self) -> Option<&Value> {
        self.each.as_ref().filter(|_| self.reads(Field::Each))
    }

    /// The blackboard's key that the node itself writes, apart from any script.
    pub fn written_key(&self) -> Option<&str> {
        self.list().map(|_| self.item_key.as_str()).filter(|key| !key.is_empty())
    }

    /// An await's test, unless it is blank.
    pub fn awaited(&self) -> Option<&str> {
        Some(self.test.as_str()).filter(|text| self.reads(Field::Test) && !text.trim().is_empty())
    }

    pub fn enabled_children(&self) -> impl Iterator<Item = &Node> {
        self.children.iter().map(Arc::as_ref).filter(|child| !child.disabled)
    }

    /// Whether timelines show its runs: it is an action, an await or a choice, or a part of its parent.
    pub fn is_activity(&self, parent: Option<&Self>) -> bool {
        self.kind.spec().acts
            || self.kind == Kind::Await
            || parent.is_some_and(Self::has_named_parts)
    }

    /// Its children are the named parts of a day, a quest or a fight, which timelines show.
    pub fn has_named_parts(&self) -> bool {
        matches!(self.kind, Kind::Schedule | Kind::States) || self.reads(Field::Score)
    }

    /// How a message names this node.
    pub fn mention(&self) -> String {
        if self.name.is_empty() {
            format!("node \"{}\" ({})", self.id, label(self, None))
        } else {
            format!("node \"{}\"", self.name)
        }
    }
}
