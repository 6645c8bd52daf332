//! The few words that say what a node does: "Move to office", "Cooldown 6 s".

use super::{Json, Kind, Meta, Node, Outcome, Preset, Until, Value};

/// The node's name, or else what it does. `meta` is that of its script.
pub fn label(node: &Node, meta: Option<&Meta>) -> String {
    if !node.name.is_empty() {
        return node.name.clone();
    }
    let answer = || {
        node.option
            .as_ref()
            .filter(|_| node.kind == Kind::Sequence)
            .map(|option| format!("“{}”", brief(option)))
    };
    (node.kind.spec().label)(node, meta)
        .or_else(answer)
        .unwrap_or_else(|| Preset::of(node).title.to_owned())
}

pub(super) fn of_action(node: &Node, meta: Option<&Meta>) -> Option<String> {
    (!node.script.is_empty()).then(|| script_label(node, meta))
}

pub(super) fn of_condition(node: &Node, meta: Option<&Meta>) -> Option<String> {
    let lead = if node.negate { "Unless" } else { "If" };
    let of_script = of_action(node, meta).map(|words| format!("{lead}: {words}"));
    of_script.or_else(|| Some(format!("{lead} {}", one_line(node.guard()?))))
}

pub(super) fn of_await(node: &Node, _: Option<&Meta>) -> Option<String> {
    Some(format!("Await {}", one_line(node.awaited()?)))
}

pub(super) fn of_subtree(node: &Node, _: Option<&Meta>) -> Option<String> {
    (!node.tree.is_empty()).then(|| sentence(&node.tree))
}

pub(super) fn of_parallel(node: &Node, _: Option<&Meta>) -> Option<String> {
    let until = match node.until {
        Some(Until::Any) => "any succeeds",
        Some(Until::First) => "first to end",
        Some(Until::Some) => {
            &format!("{} succeed", node.need.map_or("some".to_owned(), |need| need.to_string()))
        }
        _ => "all succeed",
    };
    Some(format!("Parallel: {until}"))
}

pub(super) fn of_force(node: &Node, _: Option<&Meta>) -> Option<String> {
    Some(
        if node.result == Some(Outcome::Failure) { "Always fail" } else { "Always succeed" }.into(),
    )
}

pub(super) fn of_repeat(node: &Node, _: Option<&Meta>) -> Option<String> {
    let times = node.times.as_ref().map(|times| format!(" {}×", brief(times)));
    let each =
        node.each.as_ref().map(|list| format!(" for each {} of {}", node.item_key, brief(list)));
    let times = each.or(times);
    let until = match (node.until, &times) {
        (Some(Until::Success), _) => " until success",
        (Some(Until::Failure), _) => " until failure",
        (_, None) => " forever",
        _ => "",
    };
    Some(format!("Repeat{}{until}", times.unwrap_or_default()))
}

pub(super) fn of_limit(node: &Node, _: Option<&Meta>) -> Option<String> {
    Some(format!("At most {}×", node.times.as_ref().map_or("?".to_owned(), brief)))
}

pub(super) fn with_seconds(node: &Node, _: Option<&Meta>) -> Option<String> {
    let seconds = node.seconds.as_ref().map_or("?".to_owned(), brief);
    Some(format!("{} {seconds} s", Preset::of(node).title))
}

/// A value on one short line, without JSON's quotes.
pub fn brief(value: &Value) -> String {
    match value {
        Value::Plain(Json::String(text)) | Value::Expr(text) | Value::Live(text) => one_line(text),
        Value::Plain(data) => one_line(&data.to_string()),
    }
}

fn one_line(text: &str) -> String {
    const LONGEST: usize = 60;
    let mut letters = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut line: String = letters.by_ref().take(LONGEST).collect();
    if letters.next().is_some() {
        line.push('…');
    }
    line
}

fn script_label(node: &Node, meta: Option<&Meta>) -> String {
    let Some(meta) = meta.filter(|meta| !meta.label.is_empty()) else {
        let only = node.params.values().next().filter(|_| node.params.len() == 1);
        let detail = only.map(|value| format!(" {}", brief(value)));
        return sentence(&node.script) + &detail.unwrap_or_default();
    };
    let mut pieces = meta.label.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let default = meta.param(name).map(|param| &param.default).filter(|data| !data.is_null());
        let value = node.params.get(name).cloned().or(default.cloned().map(Value::Plain));
        text += &value.as_ref().map_or("…".to_owned(), brief);
        text += rest;
    }
    text
}

/// `town/buy_gift` as "Buy gift".
pub fn sentence(name: &str) -> String {
    capitalised(&name.rsplit('/').next().unwrap_or(name).replace('_', " "))
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
