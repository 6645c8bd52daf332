//! States that nothing leads to, and dialogues whose answers cannot be told apart.

use std::collections::{HashMap, HashSet};

use super::CheckSubject;
use crate::tree::{FileId, Kind, Node, On, Problem, Transition, Tree};

pub fn check(subject: &CheckSubject, name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    for parent in tree.live_nodes() {
        let mut warn = |node, words: &str| {
            problems.push(Problem::warning(&FileId::tree(name), words).at_node(node))
        };
        let offers_answers =
            subject.infos.get(&parent.script).is_some_and(|info| info.meta.offers_answers);
        match parent.kind {
            Kind::States => {
                let reached = reachable(parent);
                for state in parent.enabled_children().filter(|state| !reached.contains(&state.id))
                {
                    warn(
                        state,
                        "no transition that can be taken leads to this state, so it never runs",
                    );
                }
            }
            Kind::Choice if offers_answers => {
                for answer in parent.enabled_children().filter(|answer| answer.option.is_none()) {
                    warn(answer, "this answer has no words; give it an \"option\"");
                }
            }
            _ if offers_answers && parent.kind == Kind::Action => {
                warn(
                    parent,
                    &format!(
                        "{} offers the children of a choice as answers; make this node a dialogue choice",
                        parent.script
                    ),
                );
            }
            _ => {}
        }
    }
}

/// A state's transitions, without the endings that an earlier one with no test always takes the place of.
fn takeable(
    state: &Node,
    is_enabled: impl Fn(&Transition) -> bool,
) -> impl Iterator<Item = &Transition> {
    let mut taken = [false; 2];
    state.next.iter().filter(move |way| {
        let fits =
            [On::Success, On::Failure].map(|how| way.on == Some(how) || way.on == Some(On::End));
        let is_free =
            is_enabled(way) && (way.on.is_none() || (0..2).any(|how| fits[how] && !taken[how]));
        taken = [0, 1].map(|how| taken[how] || (is_free && fits[how] && way.test().is_none()));
        is_free
    })
}

fn reachable(machine: &Node) -> HashSet<&String> {
    let states: HashMap<&String, &Node> =
        machine.enabled_children().map(|state| (&state.id, state)).collect();
    let first = machine.enabled_children().next().map(|state| &state.id);
    let mut waiting = Vec::from_iter(machine.from_any.iter().map(|way| &way.to).chain(first));
    let mut reached = HashSet::new();
    while let Some(id) = waiting.pop() {
        if let Some(state) = states.get(id).filter(|_| reached.insert(id)) {
            waiting.extend(
                takeable(state, |way| way.end.is_some() || states.contains_key(&way.to))
                    .map(|way| &way.to),
            );
        }
    }
    reached
}
