//! What keeps a node from running at all: wrong child counts and missing fields.

use super::{Arity, Category, Field, Node};

/// The faults of this one node, in a designer's words.
pub fn shape_problems(node: &Node) -> Vec<String> {
    let mut found = Vec::new();
    let (kind, count) = (node.kind.word(), node.children.len());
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
    let lacks_lua = match spec.category {
        Category::Action => node.script.is_empty().then_some("a \"script\" to run"),
        Category::Condition => (node.script.is_empty() && node.guard().is_none())
            .then_some("a test: \"when\" or a \"script\""),
        Category::Subtree | Category::Composite | Category::Decorator => None,
    };
    let lacking = spec.needs.iter().filter(|field| !node.has(**field)).map(|field| match field {
        Field::Tree => "a \"tree\" to run".to_owned(),
        Field::Mode => "a \"mode\": \"weighted\" or \"priority\"".to_owned(),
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
    found
}
