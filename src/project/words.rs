//! Nodes, tests and values in a designer's words. Lua that has no rows stays as it is written.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::analysis::curve::Curve;
use crate::analysis::rows::{Sum, Test};
use crate::tree::{Kind, Meta, Node, On, Transition, Value, brief, label};

pub fn test_words(lua: &str) -> String {
    const MOST_KEPT: usize = 20_000;
    thread_local!(static KNOWN: RefCell<HashMap<String, String>> = RefCell::default());
    // Parsing is slow, and the window asks for the same words in every frame.
    KNOWN.with_borrow_mut(|known| {
        if let Some(words) = known.get(lua) {
            return words.clone();
        } else if known.len() > MOST_KEPT {
            known.clear();
        }
        let words = Curve::from_lua(lua)
            .map(|curve| format!("by {}", curve.key))
            .or_else(|| Sum::from_lua(lua).map(|sum| sum.words()))
            .or_else(|| Test::from_lua(lua).map(|test| test.words()))
            .unwrap_or_else(|| lua.trim().to_owned());
        known.entry(lua.to_owned()).or_insert(words.replace(char::is_control, " ")).clone()
    })
}

pub fn value_words(value: &Value) -> String {
    value.as_expr().map_or_else(|| brief(value), test_words)
}

/// What the node's card says: its name, or else what it does. `meta` is that of its script.
pub fn title(node: &Node, meta: Option<&Meta>) -> String {
    if node.name.is_empty() {
        deed(node, meta, &|_, value| value.as_expr().map(test_words))
    } else {
        node.name.clone()
    }
}

/// What the node does, whatever its name. `words` may give other words for any of its values, by name.
pub fn deed(
    node: &Node,
    meta: Option<&Meta>,
    words: &dyn Fn(&str, &Value) -> Option<String>,
) -> String {
    if let Some(test) =
        node.guard().filter(|_| node.kind == Kind::Condition && node.script.is_empty())
    {
        return format!("{} {}", if node.negate { "Unless" } else { "If" }, test_words(test));
    } else if let Some(test) = node.awaited() {
        return format!("Wait until {}", test_words(test));
    }
    let mut worded = std::borrow::Cow::Borrowed(node);
    for (name, value) in &node.params {
        words(name, value)
            .map(|words| worded.to_mut().params.insert(name.clone(), Value::plain(words)));
    }
    if !node.name.is_empty()
        || [&node.times, &node.each, &node.seconds, &node.option]
            .into_iter()
            .flatten()
            .any(|value| value.as_expr().is_some())
    {
        let Node { name, times, each, seconds, option, .. } = worded.to_mut();
        name.clear();
        for value in [times, each, seconds, option].into_iter().flatten() {
            *value = Value::plain(value_words(value));
        }
    }
    label(&worded, meta)
}

pub fn transition_words(transition: &Transition) -> String {
    let on = transition.on.map(|on| match on {
        On::Success => "once it succeeds",
        On::Failure => "once it fails",
        On::End => "once it ends",
    });
    match (on, transition.test().map(test_words)) {
        (Some(on), Some(test)) => format!("{on}, if {test}"),
        (Some(on), None) => on.to_owned(),
        (None, Some(test)) => test,
        (None, None) => "when?".to_owned(),
    }
}
