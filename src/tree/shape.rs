//! What keeps a node from running at all: wrong child counts and missing fields.

use std::collections::HashSet;

use super::{Arity, Category, Field, Hour, Node, Value, did_you_mean, label};

/// The faults of this one node, in a designer's words.
pub fn shape_problems(node: &Node) -> Vec<String> {
    let mut found = Vec::new();
    let kind = node.kind.word();
    let count = node.children.len();
    match node.kind.arity() {
        Arity::None if count > 0 => found.push(format!(
            "{kind} nodes take no children, but this one has {count}; put them under a sequence"
        )),
        Arity::One if count != 1 => {
            found.push(format!("{kind} nodes take exactly one child, but this one has {count}"));
        }
        _ => {}
    }
    let spec = node.kind.spec();
    let is_untested = spec.category == Category::Condition && node.guard().is_none();
    let lacks_lua = match node.script.is_empty() {
        true if spec.acts => Some("a \"script\" to run"),
        true if is_untested => Some("a test: \"when\" or a \"script\""),
        _ => None,
    };
    let is_lacking =
        |field: &&Field| !node.has(**field) || (**field == Field::Test && node.awaited().is_none());
    let lacking = spec.needs.iter().filter(is_lacking).map(|field| match field {
        Field::Tree => "a \"tree\" to run".to_owned(),
        Field::Mode => "a \"mode\": \"weighted\", \"priority\" or \"utility\"".to_owned(),
        Field::Result => "a \"result\": \"success\" or \"failure\"".to_owned(),
        other => format!("\"{}\"", other.word()),
    });
    let missing = lacks_lua.map(str::to_owned).into_iter().chain(lacking);
    found.extend(missing.map(|what| format!("this {kind} needs {what}")));

    let allowed: Vec<_> = spec.untils.iter().filter_map(|(until, _)| *until).collect();
    if !allowed.is_empty() && node.until.is_some_and(|until| !allowed.contains(&until)) {
        let words: Vec<_> =
            allowed.iter().map(|until| serde_json::json!(until).to_string()).collect();
        found.push(format!("a {kind}'s \"until\" is one of {}", words.join(", ")));
    }
    let enabled = node.enabled_children().count();
    match node.need.filter(|_| node.reads(Field::Need)) {
        None if node.reads(Field::Need) => {
            found.push("a parallel until \"some\" needs \"need\": how many must succeed".to_owned())
        }
        Some(0) => found.push("\"need\" is a whole number from 1".to_owned()),
        Some(need) if need as usize > enabled => {
            found.push(format!("\"need\" is {need}, but only {enabled} of its children can run"));
        }
        _ => {}
    }
    if node.reads(Field::Margin)
        && node
            .margin
            .as_ref()
            .and_then(|margin| margin.as_f64())
            .is_some_and(|margin| margin < 0.0)
    {
        found.push("\"margin\" must be 0 or more".to_owned());
    }
    if node.reads(Field::Each) {
        found.extend(list_problems(node));
    }
    if spec.category == Category::Condition && !node.services.is_empty() {
        found.push(
            "a condition never runs, so it can have no services; put them on its parent".to_owned(),
        );
    }
    if node.every.as_ref().and_then(|every| every.as_f64()).is_some_and(|every| every < 0.0) {
        found.push("\"every\" must be 0 seconds or more".to_owned());
    }
    let numbers = node.numbers().map(|(_, value)| value);
    if numbers.chain(node.args.values()).chain(&node.each).chain(&node.option).any(Value::is_live) {
        found.push("only a script's parameter can be \"live\"".to_owned());
    }
    if node.reads(Field::Hours) {
        found.extend(node.enabled_children().flat_map(entry_problems));
    }
    if node.reads(Field::Next) {
        found.extend(transition_problems(node));
    }
    found
}

fn list_problems(repeat: &Node) -> Vec<String> {
    let Some(list) = &repeat.each else { return Vec::new() };
    let mut found = Vec::new();
    if repeat.item_key.is_empty() {
        found.push("a repeat with \"each\" needs \"as\": the key that gets each item".to_owned());
    }
    if repeat.times.is_some() {
        found.push("a repeat has \"each\" or \"times\"; keep one".to_owned());
    }
    if let Some(data) = list.as_plain().filter(|data| !data.is_array()) {
        found.push(format!("\"each\" must be a list or an expression, not {data}"));
    }
    found
}

fn entry_problems(entry: &Node) -> impl Iterator<Item = String> {
    let ends = entry.hours.as_ref().map(|hours| hours.each_ref().map(Hour::value));
    let is_empty = ends.is_some_and(|[from, to]| from == to || from - to == 24.0);
    let hours = is_empty.then(|| {
        "has \"hours\" that end as they begin; for the whole day, leave them out".to_owned()
    });
    let odd_day = entry.days.iter().flatten().find(|day| !(1..=7).contains(*day));
    let days = odd_day.map(|day| format!("has {day} among its \"days\", which go from 1 to 7"));
    hours.into_iter().chain(days).map(|fault| format!("its entry “{}” {fault}", label(entry, None)))
}

fn transition_problems(machine: &Node) -> Vec<String> {
    let states: HashSet<&String> = machine.children.iter().map(|state| &state.id).collect();
    let live = machine
        .machine_transitions()
        .filter(|(state, _)| state.is_none_or(|state| !state.disabled));
    let faults = live.filter_map(|(state, way)| {
        let fault = match (way.to.is_empty(), way.end) {
            (true, None) => "needs \"to\" or \"end\"".to_owned(),
            (false, Some(_)) => "has both \"to\" and \"end\"; keep one".to_owned(),
            (false, None) if !states.contains(&way.to) => {
                let hint =
                    did_you_mean(&way.to, machine.children.iter().take(100).map(|state| &state.id));
                format!("leads to \"{}\", which is not the id of one of its states{hint}", way.to)
            }
            _ if state.is_none() && way.on.is_some() => {
                "has \"on\", which only a state's \"next\" may".to_owned()
            }
            _ if way.on.is_none() && way.test().is_none() => "needs \"when\" or \"on\"".to_owned(),
            _ => return None,
        };
        let from =
            state.map_or("any state".to_owned(), |state| format!("“{}”", label(state, None)));
        Some(format!("a transition from {from} {fault}"))
    });
    faults.collect()
}
