//! Entries of a schedule that will not run as their designer means them to.

use std::collections::HashMap;

use super::CheckSubject;
use super::flow::{BranchQuestion, can_close};
use crate::analysis::LuaText;
use crate::runtime::Hook;
use crate::tree::{DAY_MINUTES, FileId, Kind, Node, Problem, Tree, Type, label};

pub fn check(subject: &CheckSubject, name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    let mut gates = BranchQuestion { subject, known: HashMap::new(), ask: can_close };
    let mut instants = BranchQuestion { subject, known: HashMap::new(), ask: is_instant };

    for schedule in tree.live_nodes().filter(|node| node.kind == Kind::Schedule) {
        let mut warn = |node, words: String| {
            problems.push(Problem::warning(&FileId::tree(name), words).at_node(node))
        };
        let title =
            |node: &Node| label(node, subject.infos.get(&node.script).map(|info| &info.meta));
        // For each minute of the week: the entry that always has it, and one that restarts whatever runs below.
        let mut week: Vec<[Option<&Node>; 2]> = vec![[None; 2]; 7 * DAY_MINUTES as usize];
        let mut told = Vec::new();
        for entry in schedule.enabled_children() {
            let is_instant = instants.of(entry, 0);
            let open = || entry.week_minutes().filter(|minute| week[*minute][0].is_none());
            let restarter = open()
                .find_map(|minute| week[minute][1])
                .filter(|above| !is_instant && !told.contains(&&above.id));
            if let Some(above) = restarter {
                told.push(&above.id);
                warn(
                    above,
                    format!(
                        "this entry ends at once, so it runs in every tick and starts “{}” again each time; switch \"once\" on, or give it something to wait for",
                        title(entry)
                    ),
                );
            }
            match (entry.week_minutes().next().map(|minute| week[minute][0]), open().next()) {
                (None, _) if entry.days.as_ref().is_some_and(Vec::is_empty) => {
                    warn(entry, "this entry has no days, so it never runs".to_owned())
                }
                (Some(Some(above)), None) => warn(
                    entry,
                    format!(
                        "this entry never runs: “{}” is listed above it, and covers its hours; move it above that",
                        title(above)
                    ),
                ),
                _ => {}
            }
            let lasting = lasting_cause(subject, entry).filter(|_| !entry.once);
            let waits_it_out = entry
                .walk_enabled()
                .any(|node| node.recheck || matches!(node.kind, Kind::Await | Kind::States));
            if let Some(cause) = lasting.filter(|_| !is_instant && !waits_it_out) {
                warn(
                    entry,
                    format!(
                        "once begun, this entry goes on though “{}” is no longer true; switch \"recheck\" on",
                        crate::project::words::test_words(cause)
                    ),
                );
            }
            let is_steady = !entry.once && entry.chance.is_none() && !gates.of(entry, 0);
            let is_counted = entry.kind.spec().closes;
            if is_steady || (is_instant && lasting.is_some() && !is_counted) {
                for minute in entry.week_minutes() {
                    week[minute][usize::from(is_instant)].get_or_insert(entry);
                }
            }
        }
    }
}

/// The entry's guard, if it is about a state of things that the entry does nothing to change. An event passes by
/// itself, and a key that the entry writes is its own doing.
fn lasting_cause<'a>(subject: &CheckSubject, entry: &'a Node) -> Option<&'a str> {
    let writes = |node: &Node, key: &str| {
        let params = subject.infos.get(&node.script).map_or(&[][..], |info| info.meta.params());
        let given = params
            .iter()
            .filter(|param| param.of == Type::Key)
            .filter_map(|param| node.params.get(&param.name));
        node.kind == Kind::Subtree
            || given.filter_map(|value| value.as_plain()).any(|name| name == key)
            || subject
                .facts
                .get(&node.script)
                .is_some_and(|facts| facts.bb.writes().any(|write| write.name() == Some(key)))
    };
    let mut guards = [entry].into_iter().chain(entry.leading_conditions()).filter_map(Node::guard);
    guards.find(|guard| {
        let facts = LuaText::Expression(guard).facts();
        let is_own_doing = |key| entry.walk_enabled().any(|node| writes(node, key));
        !facts.reads_global("heard") && !facts.bb.names_read().any(is_own_doing)
    })
}

/// Whether the branch always ends in the pass that enters it, and does something.
fn is_instant<'a>(question: &mut BranchQuestion<'a>, node: &'a Node, depth: usize) -> bool {
    let info = question.subject.infos.get(&node.script);
    match node.kind {
        Kind::Action => info.is_some_and(|info| {
            info.complete && !info.has(Hook::Update) && !info.has(Hook::Trigger)
        }),
        Kind::Subtree => question.of_subtree(node, depth),
        Kind::Await | Kind::Choice | Kind::Repeat | Kind::Schedule | Kind::States => false,
        Kind::Condition => true,
        _ => {
            node.children.iter().any(|child| !child.disabled)
                && node.enabled_children().all(|child| question.of(child, depth))
        }
    }
}
