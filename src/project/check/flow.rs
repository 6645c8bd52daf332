//! Problems in how a whole tree runs.

use std::collections::{BTreeSet, HashMap};

use super::CheckSubject;
use super::index::Usage;
use crate::runtime::Hook;
use crate::runtime::verify::subtree_of;
use crate::tree::{Field, FileId, Kind, Mode, Node, Problem, Tree, limits};

pub fn check(subject: &CheckSubject, name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    let is_subtree = subject.index.has(Usage::Subtree, name);
    let mut gates = BranchQuestion { subject, known: HashMap::new(), ask: can_close };
    let mut notices = BranchQuestion { subject, known: HashMap::new(), ask: notifies };
    let mut skips = BranchQuestion { subject, known: HashMap::new(), ask: may_skip };

    let file = FileId::tree(name);
    // Where something follows a repeat, a `when` on its child is how one writes "while".
    let sequences = tree.live_nodes().filter(|node| node.kind == Kind::Sequence);
    let steps = sequences.flat_map(|node| node.children.iter().rev().skip(1).map(AsRef::as_ref));
    let returning = tree.root.as_deref().filter(|_| is_subtree);
    let followed: BTreeSet<_> = steps.chain(returning).map(|node: &Node| &node.id).collect();
    for node in tree
        .live_nodes()
        .filter(|node| node.kind == Kind::Repeat && node.times.is_none() && node.each.is_none())
    {
        let is_a_while = |child: &Node| child.guard().is_some() && followed.contains(&node.id);
        if node.enabled_children().any(|child| !is_a_while(child) && skips.of(child, 0)) {
            let message = "this repeat ends as soon as its child is skipped; \
                               to keep trying, mark the child, or the node that is skipped, as required";
            problems.push(Problem::warning(&file, message).at_node(node));
        }
    }
    for node in tree.live_nodes().filter(|node| node.kind == Kind::Selector && node.interrupt) {
        let children: Vec<&Node> = node.enabled_children().collect();
        let why = match children.split_last() {
            _ if node.mode == Some(Mode::Weighted) => "a weighted selector does not interrupt",
            None | Some((_, [])) => "it needs two children or more",
            Some(_) if node.mode == Some(Mode::Utility) => continue,
            Some((_, higher)) if !higher.iter().any(|child| gates.of(child, 0)) => {
                "no child before the last has a when, a detect or a leading condition that could open"
            }
            _ => continue,
        };
        problems.push(
            Problem::warning(&file, format!("interrupt can never fire: {why}")).at_node(node),
        );
    }

    for node in tree.root.iter().flat_map(|root| root.walk_where(|node| !node.disabled)) {
        for (own, message) in misplaced_duties(subject, node) {
            problems.push(Problem::warning(&file, message).at_node(own));
        }
    }

    let rechecked = tree
        .live_nodes()
        .filter(|node| node.recheck && node.kind == Kind::Sequence)
        .map(|node| ("recheck", node));
    let selectors = tree.live_nodes().filter(|node| node.interrupt && node.kind == Kind::Selector);
    let watched = selectors
        .flat_map(|node| node.children.iter().rev().skip(usize::from(!node.reads(Field::Score))));
    let entries = tree
        .live_nodes()
        .filter(|node| node.kind == Kind::Schedule)
        .flat_map(|node| &node.children);
    let watched = watched
        .map(|node| ("interrupt", &**node))
        .chain(entries.map(|node| ("the schedule", &**node)));
    for (watcher, invert) in rechecked
        .chain(watched)
        .filter_map(|(watcher, node)| Some((watcher, leading_invert(subject, node, 0)?)))
    {
        let tree = invert.0.map_or(name, String::as_str);
        let invert = invert.1;
        let message = format!(
            "{watcher} cannot see the condition under this invert; remove the invert, and switch \"negate\" on in the condition"
        );
        problems.push(Problem::warning(&FileId::tree(tree), message).at_node(invert));
    }
    // A subtree's own `loop` plays no part.
    let is_a_brain = subject.index.has(Usage::AgentsTree, name) || !is_subtree;
    if let Some(mut node) =
        tree.root.as_deref().filter(|root| tree.loops && is_a_brain && notices.of(root, 0))
    {
        while let Some(child) = node.enabled_children().find(|child| notices.of(child, 0)) {
            node = child;
        }
        let message = "this tree loops and notifies the server, so a quest could be paid twice; \
                           set \"loop\" to false, or put the node under a limit";
        problems.push(Problem::warning(&file, message).at_node(node));
    }
}

/// Services, and a commitment, that cannot do what they seem to. Each comes with the node or service at fault.
fn misplaced_duties<'n>(subject: &CheckSubject, node: &'n Node) -> Vec<(&'n Node, String)> {
    let info_of = |node: &Node| subject.infos.get(&node.script).filter(|info| info.complete);
    let mut found = Vec::new();
    if node.uninterruptible && node.kind == Kind::Condition {
        found.push((
            node,
            "a condition never runs, so \"uninterruptible\" has no effect".to_owned(),
        ));
    }
    if info_of(node).is_some_and(|info| info.meta.service) {
        let script = &node.script;
        found.push((
            node,
            format!("\"{script}\" is a service; add it to the services of a node instead"),
        ));
    }
    for service in node.enabled_services() {
        let script = &service.script;
        if info_of(service).is_some_and(|info| info.has(Hook::Detect)) {
            found.push((
                service,
                format!("\"{script}\" has detect, which is never called on a service"),
            ));
        }
        if service.every.is_some() && info_of(service).is_some_and(|info| !info.has(Hook::Update)) {
            found.push((service, format!("\"{script}\" has no update, so \"every\" has no effect; it runs once, as its node starts")));
        }
    }
    found
}

/// An invert over a condition that stands where the branch's leading conditions do, with its tree if that is a subtree.
fn leading_invert<'a>(
    subject: &'a CheckSubject,
    node: &'a Node,
    depth: usize,
) -> Option<(Option<&'a String>, &'a Node)> {
    let first = node.enabled_children().find(|child| child.kind != Kind::Condition);
    match node.kind {
        _ if node.disabled || depth > limits::EXPANDED_DEPTH => None,
        Kind::Invert => node
            .enabled_children()
            .any(|child| child.kind == Kind::Condition)
            .then_some((None, node)),
        Kind::Subtree => {
            let (tree, invert) = leading_invert(
                subject,
                subject.bundle.trees.get(&node.tree)?.root.as_deref()?,
                depth + 1,
            )?;
            Some((tree.or(Some(&node.tree)), invert))
        }
        kind if kind == Kind::Sequence || kind.arity() == crate::tree::Arity::One => {
            leading_invert(subject, first?, depth + 1)
        }
        _ => None,
    }
}

/// A yes-or-no question about a branch, answered once for each subtree however often it is used.
pub(super) struct BranchQuestion<'a> {
    pub subject: &'a CheckSubject<'a>,
    pub known: HashMap<&'a str, bool>,
    pub ask: fn(&mut Self, &'a Node, usize) -> bool,
}

impl<'a> BranchQuestion<'a> {
    pub fn of(&mut self, node: &'a Node, depth: usize) -> bool {
        !node.disabled && depth < limits::EXPANDED_DEPTH && (self.ask)(self, node, depth + 1)
    }

    pub fn of_subtree(&mut self, node: &'a Node, depth: usize) -> bool {
        let Some((name, tree)) =
            subtree_of(node).and_then(|name| self.subject.bundle.trees.get_key_value(name))
        else {
            return false;
        };
        if !self.known.contains_key(name.as_str()) {
            // Noted first, so that a cycle ends.
            self.known.insert(name, false);
            let answer = tree.root.as_deref().is_some_and(|root| self.of(root, depth));
            self.known.insert(name, answer);
        }
        self.known[name.as_str()]
    }
}

/// Whether the node's gate can ever be closed.
pub(super) fn can_close<'a>(
    question: &mut BranchQuestion<'a>,
    node: &'a Node,
    depth: usize,
) -> bool {
    let detects = question
        .subject
        .infos
        .get(&node.script)
        .is_some_and(|info| info.has(Hook::Detect) || !info.complete);
    node.guard().is_some()
        || detects
        || node.kind.spec().closes
        || match node.kind {
            _ if node.list().is_some() => true,
            Kind::Action | Kind::Condition | Kind::Invert => false,
            Kind::Await | Kind::Choice | Kind::Schedule | Kind::States => false,
            _ if node
                .enabled_children()
                .any(|child| node.reads(Field::Score) && child.score.is_some()) =>
            {
                true
            }
            Kind::Sequence => node.leading_conditions().next().is_some(),
            Kind::Subtree => question.of_subtree(node, depth),
            _ => node.enabled_children().all(|child| question.of(child, depth)),
        }
}

/// Whether trying the node can end with nothing done.
fn may_skip<'a>(question: &mut BranchQuestion<'a>, node: &'a Node, depth: usize) -> bool {
    let detects =
        question.subject.infos.get(&node.script).is_some_and(|info| info.has(Hook::Detect));
    let mut steps =
        node.enabled_children().filter(|child| child.kind != Kind::Condition).peekable();
    let has_only_conditions = steps.peek().is_none() && node.enabled_children().next().is_some();
    !node.required
        && match node.kind {
            Kind::Condition => false,
            _ if node.guard().is_some() || node.chance.is_some() || detects => true,
            Kind::Action | Kind::Await | Kind::Choice | Kind::Schedule => false,
            Kind::States => node.enabled_children().next().is_none(),
            _ if node.reads(Field::Need) => false,
            _ if node.list().is_some_and(|list| list.as_expr().is_some()) => true,
            kind if kind.spec().closes => true,
            Kind::Subtree => question.of_subtree(node, depth),
            Kind::Sequence => !has_only_conditions && steps.all(|child| question.of(child, depth)),
            _ => node.enabled_children().all(|child| question.of(child, depth)),
        }
}

/// Whether the branch calls `notify_server` outside any limit.
fn notifies<'a>(question: &mut BranchQuestion<'a>, node: &'a Node, depth: usize) -> bool {
    let facts = question.subject.facts.get(&node.script);
    let calls = facts.is_some_and(|facts| facts.calls("notify_server"));
    node.kind != Kind::Limit
        && (calls
            || question.of_subtree(node, depth)
            || node.enabled_services().any(|service| question.of(service, depth))
            || node.enabled_children().any(|child| question.of(child, depth)))
}
