//! Nodes, tests and values in a designer's words. Lua that has no rows stays as it is written.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::analysis::curve::Curve;
use crate::analysis::rows::{Sum, Test};
use crate::tree::{Json, Kind, Meta, Node, On, Transition, Value, brief, label};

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

/// A number with at most two decimals, or with two digits if it is smaller than that.
pub fn rounded(number: f64) -> String {
    match number.abs() {
        1e-9..0.01 => format!("{number:.1e}").parse().unwrap_or(number).to_string(),
        1e15.. => format!("{number:.2e}"),
        _ => ((number * 100.0).round() / 100.0 + 0.0).to_string(),
    }
}

/// With one decimal, or with as many as it takes to tell it from none and from all.
pub fn percent(share: f64) -> String {
    let nearest_end = (100.0 * share.min(1.0 - share)).abs();
    let decimals = if (1e-12..0.1).contains(&nearest_end) {
        (-nearest_end.log10() - 1e-9).ceil() as usize
    } else {
        1
    };
    let digits = format!("{:.decimals$}", 100.0 * share);
    format!("{}%", digits.strip_suffix(".0").unwrap_or(&digits))
}

/// `1 story`, `12 stories`.
pub fn counted(count: impl Into<u64>, one: &str, several: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { several })
}

/// What a value has come to in a run: numbers are rounded, and a table is a list in brackets.
pub fn data_words(data: &Json) -> String {
    const MOST_PARTS: usize = 12;
    const LONGEST: usize = 300;
    let list = |parts: &mut dyn ExactSizeIterator<Item = String>| {
        let more = (parts.len() > MOST_PARTS).then(|| "…".to_owned());
        format!("({})", Vec::from_iter(parts.take(MOST_PARTS).chain(more)).join(", "))
    };
    let mut words = match data {
        Json::Null => "nothing".to_owned(),
        Json::Bool(truth) => truth.to_string(),
        Json::Number(number) => {
            number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), rounded)
        }
        Json::String(text) => text.clone(),
        Json::Array(items) => list(&mut items.iter().map(data_words)),
        Json::Object(fields) => {
            list(&mut fields.iter().map(|(name, item)| format!("{name} {}", data_words(item))))
        }
    };
    if let Some((cut, _)) = words.char_indices().nth(LONGEST) {
        words.replace_range(cut.., "…");
    }
    words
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
        || [&node.times, &node.seconds, &node.option]
            .into_iter()
            .flatten()
            .any(|value| value.as_expr().is_some())
    {
        let Node { name, times, seconds, option, .. } = worded.to_mut();
        name.clear();
        for value in [times, seconds, option].into_iter().flatten() {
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
