//! The tree `std/dialogue`. One branch holds the conversation of whatever the player interacts with, and the other runs
//! the commands of every conversation for him.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::write::{field, quote};
use crate::tree::{Declaration, FileKind, Kind, Mode, Node, Tree, Type, Value};
use crate::yarn::Call;

fn node(id: &str, kind: Kind, name: &str, script: &str, children: Vec<Arc<Node>>) -> Node {
    let [id, name, script] = [id, name, script].map(str::to_owned);
    Node { id, kind, name, script, children, ..Node::default() }
}

/// An action or a subtree that does what the call does, with these values.
pub fn node_of_call(call: &Call, id: String, values: BTreeMap<String, Value>) -> Node {
    let name = call.file.name.clone();
    match call.file.kind {
        FileKind::Tree => {
            Node { id, kind: Kind::Subtree, tree: name, args: values, ..Node::default() }
        }
        _ => Node { id, kind: Kind::Action, script: name, params: values, ..Node::default() },
    }
}

fn command(call: &Call) -> Arc<Node> {
    let value =
        |(name, _): &(String, _)| (name.clone(), Value::Expr(field("args.command.values", name)));
    Arc::new(Node {
        name: format!("<<{}>>", call.file.name.trim_start_matches("std/")),
        when: format!("args.command.node == {}", quote(&call.node)),
        ..node_of_call(call, call.node.clone(), call.values.iter().map(value).collect())
    })
}

/// `holders` gives the title that begins with each agent or thing, unless the game gives others.
pub fn of<'a>(calls: impl IntoIterator<Item = &'a Call>, holders: &BTreeMap<&str, &str>) -> Tree {
    let calls = BTreeMap::from_iter(calls.into_iter().map(|call| (&call.node, call)));
    let commands = calls.into_values().map(command).collect();
    let run = node("run", Kind::Selector, "Run the command", "std/lib/run_command", commands);
    let wait =
        node("wait", Kind::Action, "Wait for a command", "std/lib/await_command", Vec::new());
    let steps = vec![wait.into(), Node { recheck: true, mode: Some(Mode::Priority), ..run }.into()];
    let round = node("round", Kind::Sequence, "", "", steps);
    let greet = node("greet", Kind::Action, "Talk to whoever is met", "std/lib/greet", Vec::new());
    // An error in a conversation fails its node, which must then listen again.
    let greetings = node("greetings", Kind::Repeat, "", "", vec![greet.into()]);
    let rounds = node("commands", Kind::Repeat, "", "", vec![round.into()]);
    let root = node(
        "dialogue",
        Kind::Parallel,
        "Conversations",
        "",
        vec![greetings.into(), rounds.into()],
    );
    let table = |default| Declaration { of: Type::Table, default, ..Declaration::default() };
    let args = [("dialogue_of", serde_json::json!(holders)), ("command", serde_json::json!({}))];
    let args = args.map(|(name, default)| (name.to_owned(), table(default))).into();
    Tree { root: Some(root.into()), args, ..Tree::default() }
}
