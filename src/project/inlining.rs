//! Puts a copy of a subtree in the place of the node that runs it, so that the tree behaves as before.

use std::collections::BTreeMap;

use super::Project;
use super::extraction::script_that_sets_args;
use crate::analysis::write::{field, literal};
use crate::analysis::{Key, LuaText};
use crate::tree::{Declarations, FileId, Json, Kind, Node, Tree, Value, placeholders};

pub struct Inlined {
    /// It has the subtree node's id and role. The nodes below it still have the subtree's ids.
    pub branch: Node,
    /// The outer tree's, with the subtree's keys added.
    pub blackboard: Declarations,
}

/// An error says why no such branch would keep the tree's behaviour.
pub fn inline(project: &Project, tree: &Tree, id: &str) -> Result<Inlined, String> {
    let mut caller = tree.node(id).ok_or("the node is gone")?.clone();
    let inner = project.tree(&caller.tree).filter(|_| caller.kind == Kind::Subtree);
    let inner = inner.ok_or("only a node that runs a subtree can be inlined")?;
    let mut root = Node::clone(inner.root.as_ref().ok_or("its subtree is empty")?);
    if let Some(script) =
        script_that_sets_args(project, inner).or(script_that_sets_args(project, tree))
    {
        return Err(format!("script \"{script}\" changes `args`, which the two trees would share"));
    }
    ensure_same_ending(tree.parent(id).map(|parent| parent.kind), &root)?;
    fill_in_arguments(project, &mut root, &arguments(tree, &caller, inner))?;
    take_on_guards(&mut root, &mut caller)?;
    root.swap_role(&mut caller);
    root.id = caller.id;
    root.disabled |= caller.disabled;
    root.services.splice(0..0, caller.services);
    if !caller.name.is_empty() {
        root.name = caller.name;
    }
    root.note = [caller.note, root.note].join("\n").trim().to_owned();
    let mut blackboard = inner.blackboard.clone();
    blackboard.extend(tree.blackboard.clone());
    Ok(Inlined { branch: root, blackboard })
}

/// Some parents treat a child that may not run otherwise than a subtree whose root may not.
fn ensure_same_ending(parent: Option<Kind>, root: &Node) -> Result<(), String> {
    let may_be_closed = root.guard().is_some()
        || root.chance.is_some()
        || !root.script.is_empty()
        || root.kind.spec().closes;
    match parent {
        Some(Kind::Sequence) if root.kind == Kind::Condition => {
            Err("its root is a condition, and a sequence treats those differently".to_owned())
        }
        Some(Kind::States | Kind::Choice)
            if may_be_closed && !root.required && root.kind != Kind::Condition =>
        {
            Err("its root counts as a success when it may not run, and here it would fail; \
                 switch that root's Required on first"
                .to_owned())
        }
        _ => Ok(()),
    }
}

/// The value of each argument that is not simply handed on under its own name.
fn arguments(outer: &Tree, caller: &Node, inner: &Tree) -> BTreeMap<String, Value> {
    let defaults =
        inner.args.iter().map(|(name, own)| (name.clone(), Value::Plain(own.default.clone())));
    let mut values = BTreeMap::from_iter(defaults.chain(caller.args.clone()));
    values.retain(|name, value| {
        let default_of = |tree: &Tree| tree.args.get(name).map(|own| own.default.clone());
        // An argument that is handed on as nothing gets the subtree's default.
        let has_same_default = default_of(inner).is_none_or(|own| own.is_null())
            || default_of(outer).is_some_and(|own| !own.is_null());
        !(value.as_expr() == Some(&field("args", name)) && has_same_default)
    });
    values
}

/// Replaces each use of these arguments by its value.
fn fill_in_arguments(
    project: &Project,
    root: &mut Node,
    values: &BTreeMap<String, Value>,
) -> Result<(), String> {
    let mut fixed = BTreeMap::new();
    for (name, value) in values {
        // A table is shared by all who read it, and an expression is worked out only once.
        if let Some(data) = value.as_plain().filter(|data| !data.is_array() && !data.is_object()) {
            fixed.insert(name.as_str(), data);
        }
    }
    root.for_each_mut(&mut |node| {
        for value in node.params.values_mut().chain(node.args.values_mut()) {
            let is_it = |name: &str| value.as_expr() == Some(&field("args", name));
            if let Some((_, data)) =
                fixed.iter().find(|(name, data)| is_it(name) && !data.is_null())
            {
                *value = Value::Plain(Json::clone(data));
            }
        }
        for text in node.expressions_mut() {
            let lua = |name: &str| fixed.get(name).map(|data| literal(data));
            *text = LuaText::Expression(text).with_arguments(lua);
        }
    });
    let left = arguments_read(project, root);
    match values.keys().find(|name| left.as_ref().is_none_or(|left| left.contains(name))) {
        None => Ok(()),
        Some(name) => Err(format!(
            "the argument \"{name}\" cannot be written into its nodes; \
             give this tree an argument of that name, and hand that on"
        )),
    }
}

/// The arguments that the branch reads, with its scripts and its texts. None if it may read any.
pub(super) fn arguments_read(project: &Project, branch: &Node) -> Option<Vec<String>> {
    let mut names = Vec::new();
    let mut all_facts = Vec::new();
    let mut scripts = Vec::new();
    for node in branch.walk().flat_map(Node::with_services) {
        let expressions = node.expressions();
        all_facts.extend(expressions.iter().map(|(_, text)| LuaText::Expression(text).facts()));
        scripts.extend((!node.script.is_empty()).then(|| FileId::script(&node.script)));
        for value in node.params.values().chain(node.args.values()).chain(&node.option) {
            let text = value.as_expr().map(str::to_owned).or(value.as_plain().map(Json::to_string));
            let text = text.unwrap_or_default();
            let shown = placeholders(&text).filter_map(|path| path.strip_prefix("args."));
            names.extend(shown.map(str::to_owned));
        }
    }
    for file in project.uses(scripts).0 {
        all_facts.extend(project.script(&file.name).map(|source| LuaText::Script(source).facts()));
    }
    for usage in all_facts.iter().flat_map(|facts| &facts.args.0) {
        let Key::Named(name) = &usage.key else { return None };
        names.push(name.clone());
    }
    Some(names)
}

/// Gives the root what decided whether the subtree node ran.
fn take_on_guards(root: &mut Node, caller: &mut Node) -> Result<(), String> {
    let has_guard = |node: &Node| node.guard().is_some() || node.chance.is_some();
    let is_plain = !has_guard(caller) && caller.script.is_empty() && !caller.uninterruptible;
    if is_plain && !caller.required && !caller.recheck && caller.services.is_empty() {
        return Ok(());
    }
    let has_own_recheck = root.recheck || root.leading_conditions().next().is_some();
    let clashes = root.kind == Kind::Condition
        || !caller.script.is_empty()
        || (has_guard(caller) && (has_guard(root) || root.required != caller.required))
        || (caller.recheck != root.recheck && (has_own_recheck || has_guard(root)))
        || ((caller.recheck || root.recheck) && (caller.uninterruptible || root.uninterruptible));
    if clashes {
        return Err("this node and the subtree's root each have their own say in when they run; \
                    wrap this node in a sequence, and move its guard and its script there"
            .to_owned());
    }
    if has_guard(caller) {
        root.when = std::mem::take(&mut caller.when);
        root.chance = caller.chance.take();
    }
    root.recheck |= caller.recheck;
    root.required |= caller.required;
    root.uninterruptible |= caller.uninterruptible;
    Ok(())
}
