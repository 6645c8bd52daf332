//! Why a conversation in Yarn has greyed an option out, or has left an option or a line out.

use super::insight::Reason;
use crate::Change;
use crate::yarn::File;
use crate::yarn::syntax::{Node, Role, Statement, StatementKind, walk};

/// What the latest test on one line of Yarn has kept from the player.
#[derive(Clone, Debug, PartialEq)]
pub struct Omission {
    /// The file's name.
    pub file: String,
    pub line: u32,
    pub reason: Reason,
}

/// Notes a [`Change::Step`] of this file, if it is a test. The latest tick's omissions come first.
pub(super) fn note(omissions: &mut Vec<Omission>, own: &File, step: &Change, tick: u64) {
    let Change::Step { file, line, test: Some(test), holds, is_spent, reads, .. } = step else {
        return;
    };
    omissions.retain(|known| (&known.file, known.line) != (file, *line));
    let Some(words) = what_is_left_out(own, *line, *holds) else { return };
    let verdict = match (is_spent, holds) {
        (true, _) => "it comes only once, and has come".to_owned(),
        (_, true) => format!("{test} holds"),
        (_, false) => format!("{test} does not hold"),
    };
    let values = reads.iter().map(|(name, value)| format!("{name} is {value}"));
    let reason = Reason { tick, words, grounds: [verdict].into_iter().chain(values).collect() };
    let place = omissions.partition_point(|known| known.reason.tick == tick);
    omissions.insert(place, Omission { file: file.clone(), line: *line, reason });
}

/// By the test on this line. None if that has kept nothing from the player.
fn what_is_left_out(file: &File, number: u32, holds: bool) -> Option<String> {
    let node = file.nodes.iter().find(|node| node.rows.contains(&number))?;
    if node.when.iter().any(|when| when.line == number) {
        return (!holds).then(|| match node.topic {
            Some(topic) => format!("The topic “{}” is not offered.", file.lines[topic].text),
            None => format!("The node {} is passed over.", node.title),
        });
    }
    if let Some(line) = file.lines[node.lines.clone()].iter().find(|line| line.number == number) {
        let fate = if line.role == Role::Option { "greyed out" } else { "left out" };
        return (!holds).then(|| format!("“{}” is {fate}.", line.text));
    }
    let passed_over = passed_over(node, number, holds)?;
    let mut options = Vec::new();
    let mut first_line = None;
    for statement in passed_over.into_iter().flat_map(walk) {
        match &statement.kind {
            StatementKind::Options { options: branches, .. } => options.extend(
                branches.iter().map(|branch| format!("“{}”", file.lines[branch.line].text)),
            ),
            StatementKind::Line(line) => first_line = first_line.or(Some(*line)),
            StatementKind::LineGroup(group) => {
                first_line = first_line.or(group.first().map(|branch| branch.line));
            }
            _ => {}
        }
    }
    Some(match options.len() {
        0 => format!("“{}” is left out.", file.lines[first_line?].text),
        1 => format!("{} is not offered.", options[0]),
        _ => format!("{} are not offered.", options.join(", ")),
    })
}

/// The clause whose test stands on this line, or if the test holds, the clauses after it.
fn passed_over(node: &Node, number: u32, holds: bool) -> Option<Vec<&[Statement]>> {
    walk(&node.body).find_map(|statement| {
        let StatementKind::If(clauses) = &statement.kind else { return None };
        let place = clauses
            .iter()
            .position(|clause| clause.condition.as_ref().is_some_and(|test| test.line == number))?;
        let passed = if holds { &clauses[place + 1..] } else { &clauses[place..=place] };
        Some(passed.iter().map(|clause| &clause.body[..]).collect())
    })
}
