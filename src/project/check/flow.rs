//! Problems in how a whole tree runs.

use std::collections::{BTreeSet, HashMap};

use super::Subject;
use crate::runtime::Hook;
use crate::runtime::verify::subtree_of;
use crate::tree::{FileId, FileKind, Kind, Mode, Node, Problem, limits};

pub fn check(subject: &Subject, problems: &mut Vec<Problem>) {
    let trees = &subject.bundle.trees;
    let subtrees: BTreeSet<&str> =
        trees.values().flat_map(|tree| tree.live_nodes()).filter_map(subtree_of).collect();
    let scenes =
        subject.project.names(FileKind::Scene).filter_map(|name| subject.project.scene(name));
    let on_agents: BTreeSet<FileId> = scenes.flat_map(|scene| scene.files()).collect();
    let mut gates = Question { subject, known: HashMap::new(), ask: can_close };
    let mut notices = Question { subject, known: HashMap::new(), ask: notifies };
    let mut skips = Question { subject, known: HashMap::new(), ask: may_skip };

    for (name, tree) in trees {
        let file = FileId::tree(name);
        // Where something follows a repeat, a `when` on its child is how one writes "while".
        let sequences = tree.live_nodes().filter(|node| node.kind == Kind::Sequence);
        let steps =
            sequences.flat_map(|node| node.children.iter().rev().skip(1).map(AsRef::as_ref));
        let returning = tree.root.as_deref().filter(|_| subtrees.contains(name.as_str()));
        let followed: BTreeSet<_> = steps.chain(returning).map(|node: &Node| &node.id).collect();
        for node in
            tree.live_nodes().filter(|node| node.kind == Kind::Repeat && node.times.is_none())
        {
            let is_a_while = |child: &Node| child.guard().is_some() && followed.contains(&node.id);
            if enabled(node).any(|child| !is_a_while(child) && skips.of(child, 0)) {
                let message = "this repeat ends as soon as its child is skipped; \
                               to keep trying, mark the child, or the node that is skipped, as required";
                problems.push(Problem::warning(&file, message).at_node(node));
            }
        }
        for node in tree.live_nodes().filter(|node| node.kind == Kind::Selector && node.interrupt) {
            let children: Vec<&Node> = enabled(node).collect();
            let why = match children.split_last() {
                _ if node.mode == Some(Mode::Weighted) => "only a priority selector interrupts",
                None | Some((_, [])) => "it needs two children or more",
                Some((_, higher)) if !higher.iter().any(|child| gates.of(child, 0)) => {
                    "no child before the last has a when, a detect or a leading condition that could open"
                }
                _ => continue,
            };
            problems.push(
                Problem::warning(&file, format!("interrupt can never fire: {why}")).at_node(node),
            );
        }

        // A subtree's own `loop` plays no part.
        let is_a_brain = on_agents.contains(&file) || !subtrees.contains(name.as_str());
        if let Some(mut node) =
            tree.root.as_deref().filter(|root| tree.loops && is_a_brain && notices.of(root, 0))
        {
            while let Some(child) = enabled(node).find(|child| notices.of(child, 0)) {
                node = child;
            }
            let message = "this tree loops and notifies the server, so a quest could be paid twice; \
                           set \"loop\" to false, or put the node under a limit";
            problems.push(Problem::warning(&file, message).at_node(node));
        }
    }
}

fn enabled(node: &Node) -> impl Iterator<Item = &Node> {
    node.children.iter().map(AsRef::as_ref).filter(|child| !child.disabled)
}

/// A yes-or-no question about a branch, answered once for each subtree however often it is used.
struct Question<'a> {
    subject: &'a Subject<'a>,
    known: HashMap<&'a str, bool>,
    ask: fn(&mut Self, &'a Node, usize) -> bool,
}

impl<'a> Question<'a> {
    fn of(&mut self, node: &'a Node, depth: usize) -> bool {
        !node.disabled && depth < limits::EXPANDED_DEPTH && (self.ask)(self, node, depth + 1)
    }

    fn of_subtree(&mut self, node: &'a Node, depth: usize) -> bool {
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
fn can_close<'a>(question: &mut Question<'a>, node: &'a Node, depth: usize) -> bool {
    let detects = question
        .subject
        .infos
        .get(&node.script)
        .is_some_and(|info| info.has(Hook::Detect) || !info.complete);
    node.guard().is_some()
        || detects
        || node.kind.spec().closes
        || match node.kind {
            Kind::Action | Kind::Condition | Kind::Invert => false,
            Kind::Sequence => node.leading_conditions().next().is_some(),
            Kind::Subtree => question.of_subtree(node, depth),
            _ => enabled(node).all(|child| question.of(child, depth)),
        }
}

/// Whether trying the node can end with nothing done.
fn may_skip<'a>(question: &mut Question<'a>, node: &'a Node, depth: usize) -> bool {
    let detects =
        question.subject.infos.get(&node.script).is_some_and(|info| info.has(Hook::Detect));
    let mut steps = enabled(node).filter(|child| child.kind != Kind::Condition).peekable();
    let has_only_conditions = steps.peek().is_none() && enabled(node).next().is_some();
    !node.required
        && match node.kind {
            Kind::Condition => false,
            _ if node.guard().is_some() || node.chance.is_some() || detects => true,
            Kind::Action => false,
            kind if kind.spec().closes => true,
            Kind::Subtree => question.of_subtree(node, depth),
            Kind::Sequence => !has_only_conditions && steps.all(|child| question.of(child, depth)),
            _ => enabled(node).all(|child| question.of(child, depth)),
        }
}

/// Whether the branch calls `notify_server` outside any limit.
fn notifies<'a>(question: &mut Question<'a>, node: &'a Node, depth: usize) -> bool {
    let facts = question.subject.facts.get(&node.script);
    let calls = facts
        .is_some_and(|facts| facts.methods.iter().any(|(method, _)| method == "notify_server"));
    node.kind != Kind::Limit
        && (calls
            || question.of_subtree(node, depth)
            || enabled(node).any(|child| question.of(child, depth)))
}
