//! Which lines of a file are running, and which can pause a run.

use crate::Saying;
use crate::debug::Trigger;
use crate::editor::studio::Studio;
use crate::tree::FileId;
use crate::yarn::File;
use crate::yarn::syntax::{Line, StatementKind, walk};

/// The id under which the kit tells of the line.
fn told_id(line: &Line) -> &String {
    line.shadows.as_ref().unwrap_or(&line.id)
}

/// It goes by the id, since an edit may have moved the line.
fn number_of(own: &File, said: &Saying) -> Option<u32> {
    let same = own.lines.iter().filter(|line| said.id.as_ref() == Some(told_id(line)));
    same.map(|line| line.number).min_by_key(|number| number.abs_diff(said.line.unwrap_or(0)))
}

/// The line of a breakpoint that has paused the run, or else those that are on show in the scene.
pub fn running_lines(studio: &Studio, file: &FileId, own: &File) -> Vec<u32> {
    let player = &studio.player;
    let hit = player.hit.as_ref().filter(|_| player.past.is_none());
    if let Some((name, line)) = hit.and_then(|hit| hit.yarn_line.as_ref()) {
        return Vec::from_iter((*name == file.name).then_some(*line));
    }
    let running = player.snapshot.talk.running.iter();
    let in_file = running.filter(|said| said.file.as_ref() == Some(&file.name));
    in_file.filter_map(|said| number_of(own, said)).collect()
}

/// None for a line on which a conversation does nothing.
pub fn breakpoint(file: &FileId, own: &File, number: u32) -> Option<Trigger> {
    let node = own.nodes.iter().find(|node| node.rows.contains(&number))?;
    if let Some(line) = own.lines[node.lines.clone()].iter().find(|line| line.number == number) {
        return Some(Trigger::Said(told_id(line).clone()));
    }
    let has_step = node.when.iter().any(|when| when.line == number && !when.text.is_empty())
        || walk(&node.body).any(|statement| match &statement.kind {
            StatementKind::If(clauses) => {
                clauses.iter().flat_map(|clause| &clause.condition).any(|test| test.line == number)
            }
            _ => statement.line == number,
        });
    has_step.then(|| Trigger::Reached(file.name.clone(), number))
}
