//! Problems in one node's fields, and in a tree's declarations.

use std::collections::BTreeMap;

use super::CheckSubject;
use crate::analysis::LuaText;
use crate::analysis::rows::Test;
use crate::runtime::Hook;
use crate::runtime::verify::subtree_of;
use crate::tree::{
    Field, FileId, Json, Kind, Node, Param, Problem, Tree, Type, Unknown, Value, did_you_mean,
};

const TREE_FIELDS: [&str; 7] = ["root", "note", "loop", "blackboard", "args", "drafts", "layout"];
const NODE_FIELDS: [&str; 14] = [
    "id",
    "name",
    "note",
    "script",
    "params",
    "when",
    "recheck",
    "chance",
    "required",
    "disabled",
    "children",
    "uninterruptible",
    "services",
    "every",
];

pub fn check(subject: &CheckSubject, name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    let file = FileId::tree(name);
    header(&file, tree, problems);
    conflicts(&file, tree, problems);
    for node in tree.nodes_and_services().filter(|node| !node.unknown.is_empty()) {
        let known = Vec::from_iter(
            NODE_FIELDS.into_iter().chain(Field::ALL.iter().map(|field| field.word())),
        );
        problems.extend(
            unknown_fields(&node.unknown, &known)
                .map(|message| Problem::warning(&file, message).at_node(node)),
        );
    }
    for node in tree.live_nodes() {
        let mut errors = Vec::new();
        let mut warnings = Vec::new();
        fields(node, &mut errors, &mut warnings);
        inputs(subject, node, &mut errors);
        frozen_params(subject, node, &mut warnings);
        hooks(subject, node, &mut warnings);
        for (_, text) in node.expressions() {
            let modules = LuaText::Expression(text).requires();
            errors.extend(
                modules
                    .names()
                    .filter_map(|(name, _)| super::scripts::missing_module(subject, name)),
            );
        }
        problems
            .extend(errors.into_iter().map(|message| Problem::error(&file, message).at_node(node)));
        problems.extend(
            warnings.into_iter().map(|message| Problem::warning(&file, message).at_node(node)),
        );
    }
}

fn unknown_fields<'a, S: AsRef<str>>(
    fields: &'a Unknown,
    known: &'a [S],
) -> impl Iterator<Item = String> + 'a {
    fields.keys().filter(|key| *key != "$schema").map(move |key| {
        match key.strip_prefix("old_").filter(|name| known.iter().any(|own| own.as_ref() == *name))
        {
            Some(name) => format!(
                "\"{name}\" was kept as \"{key}\", since the file was of an older version; \
                 to use it, name it \"{name}\" in a file whose \"version\" is {}",
                Tree::FORMAT.version
            ),
            None => {
                format!("unknown field \"{key}\" is kept but not used{}", did_you_mean(key, known))
            }
        }
    })
}

/// The length of a list with a hole in it differs from one Lua to the next.
fn hole_in(data: &Json) -> Option<&'static str> {
    match data {
        Json::Array(items) if items.contains(&Json::Null) => Some(
            "holds a list with a null in it, whose length would differ in a game; write false instead",
        ),
        Json::Array(items) => items.iter().find_map(hole_in),
        Json::Object(fields) => fields.values().find_map(hole_in),
        _ => None,
    }
}

pub fn declaration_fault(of: &Type, default: &Json) -> Option<String> {
    match of {
        Type::Unknown(word) => Some(format!(
            "unknown type \"{word}\"{}",
            did_you_mean(word, Type::KNOWN.iter().map(Type::word))
        )),
        _ => {
            of.refuses(default).map(|wanted| format!("the default must be {wanted}, not {default}"))
        }
    }
}

fn conflicts(file: &FileId, tree: &Tree, problems: &mut Vec<Problem>) {
    const MOST: usize = 100;
    for conflict in tree.conflicts.iter().take(MOST) {
        let problem = Problem::error(
            file,
            format!("merge conflict, to be settled in the editor: {}", conflict.words(tree)),
        );
        problems.push(
            conflict
                .node()
                .and_then(|id| tree.node(id))
                .into_iter()
                .fold(problem, Problem::at_node),
        );
    }
}

fn header(file: &FileId, tree: &Tree, problems: &mut Vec<Problem>) {
    problems.extend(
        unknown_fields(&tree.unknown, &TREE_FIELDS).map(|message| Problem::warning(file, message)),
    );
    for (word, declarations) in [("blackboard key", &tree.blackboard), ("argument", &tree.args)] {
        for (key, declared) in declarations {
            let about = |message| Problem::error(file, format!("{word} \"{key}\": {message}"));
            problems.extend(
                hole_in(&declared.default).map(|hole| about(format!("the default {hole}"))),
            );
            let fault = declaration_fault(&declared.of, &declared.default).map(about);
            problems.extend(fault.map(|fault| {
                if matches!(declared.of, Type::Unknown(_)) { fault.into_warning() } else { fault }
            }));
            problems.extend(
                unknown_fields(&declared.unknown, &["type", "default", "help", "choices"])
                    .map(about)
                    .map(Problem::into_warning),
            );
        }
    }
}

/// Whether the text reads one of the names that scripts see, and would compile.
fn looks_like_lua(text: &str) -> bool {
    // Most texts are names or sentences, and need no parsing.
    if !text.contains(['.', ':', '[']) || text.contains(". ") || text.ends_with('.') {
        return false;
    }
    let is_table = |name: &String| {
        name == "math"
            || crate::api::entry("", name).is_some_and(|entry| entry.parameters.is_none())
    };
    LuaText::Expression(text).facts().globals.iter().any(is_table)
        && crate::runtime::tooling::syntax_fault(text).is_none()
}

fn fields(node: &Node, errors: &mut Vec<String>, warnings: &mut Vec<String>) {
    for field in Field::ALL
        .iter()
        .filter(|field| node.has(**field) && !node.reads(**field) && !Field::ROLE.contains(field))
    {
        let this = if node.kind.spec().fields.contains(field) { "this kind of " } else { "" };
        warnings.push(format!(
            "\"{}\" has no effect on {this}{} nodes",
            field.word(),
            node.kind.word()
        ));
    }
    // A weight is often left behind when its selector's mode is changed, and does no harm.
    for field in
        Field::ROLE.into_iter().filter(|field| *field != Field::Weight && !node.reads(*field))
    {
        warnings.extend(node.enabled_children().filter(|child| child.has(field)).map(|child| {
            format!(
                "the \"{}\" of {} has no effect under this {}",
                field.word(),
                child.mention(),
                node.kind.word()
            )
        }));
    }
    for transition in node.transitions() {
        warnings.extend(
            unknown_fields(&transition.unknown, &["to", "end", "on", "when"])
                .map(|words| format!("in a transition, {words}")),
        );
    }
    for (word, values) in [("parameter", &node.params), ("argument", &node.args)] {
        let holes =
            values.iter().filter_map(|(name, value)| Some((name, hole_in(value.as_plain()?)?)));
        errors.extend(holes.map(|(name, hole)| format!("{word} \"{name}\" {hole}")));
    }
    let named = node.params.iter().chain(&node.args).map(|(name, value)| (name.as_str(), value));
    for (name, value) in named.chain(node.option.iter().map(|value| ("option", value))) {
        if let Some(text) =
            value.as_plain().and_then(Json::as_str).filter(|text| looks_like_lua(text))
        {
            warnings.push(format!("\"{name}\" is the plain text \"{text}\", which is never worked out; pick the key with the ƒ button, or write {{\"expr\": ...}}"));
        }
    }
    for (word, data) in node.numbers().filter_map(|(word, value)| Some((word, value.as_plain()?))) {
        match data.as_f64() {
            None => {
                errors.push(format!("{word} must be a number or {{\"expr\": \"...\"}}, not {data}"))
            }
            Some(chance) if word == "chance" && !(0.0..=1.0).contains(&chance) => {
                warnings.push(format!("chance goes from 0 to 1, but is {data}"));
            }
            Some(_) => {}
        }
    }
    for (_, lua) in node.expressions().iter().filter(|(_, lua)| lua.contains("\"\"")) {
        let unfinished = Test::from_lua(lua).filter(Test::has_blank);
        warnings
            .extend(unfinished.map(|test| format!("the test “{}” is not filled in", test.words())));
    }
    if node.guard().is_some_and(|when| LuaText::Expression(when).facts().reads_global("params")) {
        warnings.push("when does not see params; test them in the script's detect()".to_owned());
    }
}

/// The node's parameters against its script's `meta`, and its arguments against its subtree's `args`.
fn inputs(subject: &CheckSubject, node: &Node, errors: &mut Vec<String>) {
    if let Some(declared) =
        subject.infos.get(&node.script).and_then(|info| info.meta.params.as_ref())
    {
        compare("parameter", &node.params, declared, errors);
    }
    if let Some(inner) = subtree_of(node).and_then(|name| subject.bundle.trees.get(name)) {
        compare("argument", &node.args, &inner.params(), errors);
    }
}

/// Expressions that are not live, for parameters that the script means to follow.
fn frozen_params(subject: &CheckSubject, node: &Node, warnings: &mut Vec<String>) {
    let declared = subject.infos.get(&node.script).into_iter().flat_map(|info| info.meta.params());
    for Param { name, .. } in declared.filter(|param| param.live) {
        if matches!(node.params.get(name), Some(Value::Expr(_))) {
            warnings.push(format!(
                "parameter \"{name}\" is worked out only once, as the node starts; make it live"
            ));
        }
    }
}

fn compare(
    word: &str,
    given: &BTreeMap<String, Value>,
    declared: &[Param],
    errors: &mut Vec<String>,
) {
    let mut suggested = String::new();
    for (name, value) in given {
        let Some(param) = declared.iter().find(|param| param.name == *name) else {
            let hint = did_you_mean(name, declared.iter().map(|param| &param.name));
            errors.push(format!("unknown {word} \"{name}\"{hint}"));
            suggested += &hint;
            continue;
        };
        let refusal = value.as_plain().and_then(|data| param.refusal(data));
        errors.extend(refusal.map(|refusal| format!("{word} \"{name}\" {refusal}")));
    }
    for param in declared.iter().filter(|param| param.required && param.default.is_null()) {
        let unset = given.get(&param.name).is_none_or(|value| *value == Value::Plain(Json::Null));
        if unset && !suggested.contains(&format!("\"{}\"", param.name)) {
            errors.push(format!("{word} \"{}\" needs a value", param.name));
        }
    }
}

/// Hooks that this kind of node never calls, or lacks.
fn hooks(subject: &CheckSubject, node: &Node, warnings: &mut Vec<String>) {
    let Some(info) = subject.infos.get(&node.script).filter(|info| info.complete) else { return };
    let script = &node.script;
    let never_called: &[Hook] = match node.kind {
        kind if kind.spec().acts => &[],
        Kind::Condition => &Hook::ALL[1..],
        _ => &[Hook::Update, Hook::Trigger],
    };
    for hook in never_called.iter().filter(|hook| info.has(**hook)) {
        warnings.push(format!(
            "\"{script}\" has {}, which is never called on {} nodes",
            hook.word(),
            node.kind.word()
        ));
    }
    if info.meta.on_parent && node.kind == Kind::Action {
        warnings.push(format!(
            "\"{script}\" is meant for a parent node, such as a sequence; on an action it ends at once"
        ));
    }
    let only_detect = Hook::ALL.into_iter().all(|hook| info.has(hook) == (hook == Hook::Detect));
    if node.kind == Kind::Action && only_detect && !node.required {
        warnings.push(format!(
            "\"{script}\" has only detect, so when that is false this action is skipped, not failed; make it a condition"
        ));
    }
    let chooses = || {
        let uses = subject.project.uses([FileId::script(script)]).0;
        uses.iter()
            .filter_map(|file| subject.facts.get(&file.name))
            .any(|facts| facts.may_call("choose"))
    };
    if node.kind == Kind::Choice && node.enabled_children().next().is_some() && !chooses() {
        warnings.push(format!(
            "\"{script}\" never calls self:choose, so no child of this choice can run"
        ));
    }
    if node.kind == Kind::Condition && !info.has(Hook::Detect) && node.guard().is_none() {
        warnings.push(format!("\"{script}\" has no detect, so this condition tests nothing"));
    }
}
