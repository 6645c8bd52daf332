//! What is laid over the cards: the watched agent's statuses, breakpoints, a sweep's heat, and
//! the changes since the last commit.

use std::collections::HashMap;

use super::layout::CardLayout;
use super::presentation::seen_from;
use super::review::Comparison;
use crate::Status;
use crate::debug::Trigger;
use crate::editor::studio::Studio;
use crate::explore::NodePath;
use crate::merge::ChangeKind;

/// Seconds of the scene over which an old result fades.
const FADE: f64 = 8.0;

#[derive(Clone, Default)]
pub struct Glow {
    pub status: Option<Status>,
    pub strength: f32,
    /// Words that stand beside the card.
    pub counter: Option<String>,
    /// Its live score, and that as a share of the highest among its siblings.
    pub score: Option<(f64, f32)>,
    /// Its script has raised an error in this run.
    pub has_failed: bool,
    pub has_breakpoint: bool,
    /// The share of a sweep's runs in which it ran.
    pub heat: Option<f32>,
    pub change: Option<ChangeKind>,
}

pub fn glows(
    studio: &Studio,
    tree: &str,
    sheet: &CardLayout,
    comparison: Option<&Comparison>,
) -> Vec<Glow> {
    let mut glows = vec![Glow::default(); sheet.cards.len()];
    let snapshot = &studio.player.snapshot;
    for error in studio.player.errors.iter().filter_map(|entry| entry.error.as_ref()?.node.as_ref())
    {
        if let Some(index) = sheet.index.get(&error.id).filter(|_| error.tree == tree) {
            glows[*index].has_failed = true;
        }
    }
    let index_of =
        |(owner, id): &(String, String)| sheet.index.get(id).copied().filter(|_| owner == tree);
    for point in studio.player.breakpoints.list.iter().filter(|point| point.enabled) {
        if let Trigger::Enter(key) | Trigger::Exit(key) = &point.trigger
            && let Some(index) = index_of(key)
        {
            glows[index].has_breakpoint = true;
        }
    }
    if let Some(comparison) = comparison {
        for change in comparison.changes(tree) {
            for index in change.nodes.iter().filter_map(|id| sheet.index.get(id)) {
                let glow = &mut glows[*index];
                let word = change.kind.word();
                let word = if change.kind == ChangeKind::Removed { "lost a child" } else { &word };
                glow.change.get_or_insert(change.kind);
                glow.counter = match glow.counter.take() {
                    Some(words) if !words.ends_with(word) => Some(format!("{words}, {word}")),
                    words => words.or(Some(word.to_owned())),
                };
            }
        }
        return glows;
    }
    if let Some(report) = studio.heat.as_ref().filter(|report| report.runs() > 0) {
        for (node, index) in report
            .nodes
            .iter()
            .filter(|node| node.tree == tree)
            .filter_map(|node| Some((node, *sheet.index.get(&node.id)?)))
        {
            let words = if node.runs == 0 {
                "never ran".to_owned()
            } else {
                format!("{} of {}", node.runs, report.runs())
            };
            glows[index].heat = Some(node.runs as f32 / report.runs() as f32);
            glows[index].counter = Some(words);
        }
        return glows;
    }
    let Some(watched) = studio.watched() else { return glows };
    let in_view = studio.use_in_view(tree);
    let index_of = |path: &NodePath| sheet.find(&seen_from(&in_view, path)?);
    for (index, (status, tick)) in
        watched.results.iter().filter_map(|(key, result)| Some((index_of(key)?, result)))
    {
        let age = snapshot.clock.tick.saturating_sub(*tick) as f64 * snapshot.clock.step;
        glows[index].status = Some(*status);
        glows[index].strength = (0.75 - 0.5 * (age / FADE).min(1.0)) as f32;
    }
    for index in watched.running.iter().filter_map(index_of) {
        glows[index].status = Some(Status::Running);
        glows[index].strength = 1.0;
    }
    for index in watched.resting.iter().filter_map(index_of) {
        glows[index].status = Some(Status::Running);
        glows[index].strength = 0.6;
        glows[index].counter = Some("waiting to go on".to_owned());
    }
    if watched.is_waiting(tree, &sheet.tree) {
        for glow in glows.iter_mut().filter(|glow| glow.status == Some(Status::Failure)) {
            glow.status = Some(Status::Skipped);
        }
        for root in glows.iter_mut().take(1) {
            root.counter = Some("waiting".to_owned());
        }
    }
    let scores = Vec::from_iter(
        watched.scores.iter().filter_map(|(key, score)| Some((index_of(key)?, *score))),
    );
    let mut highest = HashMap::new();
    for (index, score) in &scores {
        let best = highest.entry(sheet.cards[*index].parent).or_insert(1.0);
        *best = score.max(*best);
    }
    for (index, score) in scores {
        glows[index].score =
            Some((score, (score / highest[&sheet.cards[index].parent]).clamp(0.0, 1.0) as f32));
    }
    for (index, words) in
        watched.counters.iter().filter_map(|(key, words)| Some((index_of(key)?, words)))
    {
        glows[index].counter = Some(words.clone());
    }
    glows
}
