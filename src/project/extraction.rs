//! Moves a branch into a tree of its own, so that the tree which had it behaves as before.

use super::Project;
use super::inlining::arguments_read;
use crate::analysis::{LuaText, Summary, write};
use crate::tree::{Edit, FileId, Kind, Layout, Node, Origin, Tree, Value};

/// A tree that holds this node's branch, and the edits that put a subtree node in its place. The arguments that the
/// branch reads are handed on, and the blackboard keys that the branch names are declared. An error says why no such
/// edit would keep the tree's behaviour.
pub fn extract(
    project: &Project,
    tree: &Tree,
    id: &str,
    name: &str,
) -> Result<(Tree, Vec<Edit>), String> {
    let mut root = tree.node(id).ok_or("the node is gone")?.clone();
    let parent = tree.parent(id).map(|parent| parent.kind);
    let mut stand_in = Node {
        id: id.to_owned(),
        kind: Kind::Subtree,
        name: root.name.clone(),
        tree: name.to_owned(),
        disabled: std::mem::take(&mut root.disabled),
        ..Node::default()
    };
    stand_in.swap_role(&mut root);
    if root.kind == Kind::Condition && parent == Some(Kind::Sequence) {
        return Err("a sequence treats its conditions differently from its other children, so this one has to stay; \
                    extract the sequence instead"
            .to_owned());
    }
    if !root.script.is_empty()
        && stand_in.expressions().iter().any(|(_, text)| reads_own_values(text))
    {
        return Err(
            "its parent reads its `params` or its `self`, which a subtree would hide".to_owned()
        );
    }
    if let Some(script) = script_that_sets_args(project, tree) {
        return Err(format!(
            "script \"{script}\" changes `args`, and a subtree has arguments of its own"
        ));
    }
    if matches!(parent, Some(Kind::States | Kind::Choice)) {
        keep_failing_when_closed(&mut root, &mut stand_in)?;
    }
    keep_guard_in_view(&mut root, &mut stand_in);
    let read = arguments_read(project, &root);
    let mut args = tree.args.clone();
    args.retain(|name, _| read.as_ref().is_none_or(|read| read.contains(name)));
    let handed_on = args.keys().map(|arg| (arg.clone(), Value::Expr(write::field("args", arg))));
    stand_in.args = handed_on.collect();
    let mut branch = Summary::default();
    for node in root.walk().flat_map(Node::with_services) {
        branch.add_node(node);
    }
    let mut blackboard = tree.blackboard.clone();
    blackboard.retain(|key, _| {
        branch.bb.reads.contains(key)
            || branch.bb.writes.contains(key)
            || branch.texts.words.contains(key)
    });
    let layout = Layout { direction: tree.layout.direction, ..Layout::default() };
    let ids = root.children.iter().map(|child| child.id.clone()).collect();
    let inner = Tree {
        root: Some(root.into()),
        args,
        blackboard,
        layout: layout.into(),
        ..Tree::default()
    };
    Ok((inner, vec![Edit::Remove { ids }, Edit::Set { node: stand_in.into() }]))
}

/// Refuses to move a branch out of the tree `base` while a variant of that overrides a part of it. One that replaces
/// the whole branch goes on doing so.
pub fn ensure_not_overridden(project: &Project, base: &str, branch: &Node) -> Result<(), String> {
    for (name, resolved) in project.variants.below(base) {
        if resolved.origin(&branch.id) == Origin::Replacement {
            continue;
        }
        let is_overridden = |node: &&Node| {
            matches!(resolved.origin(&node.id), Origin::Overridden | Origin::Replacement)
        };
        if let Some(node) = branch.walk().flat_map(Node::with_services).find(is_overridden) {
            return Err(format!(
                "the variant \"{name}\" overrides {}, which it could not reach in a subtree; \
                 revert that override, or hand the value in as an argument",
                node.mention()
            ));
        }
    }
    Ok(())
}

/// A state or an answer fails if its guard is closed, and succeeds if it has nothing to do. The root of a subtree is
/// skipped either way.
fn keep_failing_when_closed(root: &mut Node, stand_in: &mut Node) -> Result<(), String> {
    let is_guarded = root.guard().is_some() || root.chance.is_some() || !root.script.is_empty();
    match root.kind {
        _ if root.required => {}
        Kind::Condition => {}
        // These always have something to do.
        Kind::Action | Kind::Await | Kind::Choice | Kind::Schedule => root.required = is_guarded,
        _ if root.kind.spec().closes || !root.script.is_empty() => {
            return Err(
                "it fails here when it may not run, and in a subtree it would count as a success; \
                        switch its Required on, or extract what is below it"
                    .to_owned(),
            );
        }
        _ if root.guard().is_some() || root.chance.is_some() => {
            stand_in.recheck = root.recheck && root.guard().is_some();
            stand_in.when = std::mem::take(&mut root.when);
            stand_in.chance = root.chance.take();
            root.recheck &=
                root.kind == Kind::Sequence && root.leading_conditions().next().is_some();
        }
        _ => {}
    }
    Ok(())
}

/// Moves the root's guard to the subtree node, where that changes nothing.
fn keep_guard_in_view(root: &mut Node, stand_in: &mut Node) {
    let can_move = root.guard().is_some_and(|guard| !reads_own_values(guard))
        && root.kind != Kind::Condition
        && !root.uninterruptible;
    if can_move {
        stand_in.when = std::mem::take(&mut root.when);
        stand_in.required = root.required;
        stand_in.recheck = root.recheck;
        root.recheck &= !root.script.is_empty() || root.leading_conditions().next().is_some();
    }
}

/// A subtree node has the same `self.elapsed` as the node in whose place it stands.
fn reads_own_values(expression: &str) -> bool {
    let facts = LuaText::Expression(expression).facts();
    !facts.params.0.is_empty() || facts.uses_node_beyond("elapsed")
}

pub(super) fn script_that_sets_args(project: &Project, tree: &Tree) -> Option<String> {
    let scripts = tree.live_nodes().filter(|node| !node.script.is_empty());
    let uses = project.uses(scripts.map(|node| FileId::script(&node.script)));
    let sets_args = |file: &FileId| {
        let source = project.script(&file.name).map_or("", |source| source);
        LuaText::Script(source).facts().args.writes().next().is_some()
    };
    uses.0.into_iter().find(sets_args).map(|file| file.name)
}
