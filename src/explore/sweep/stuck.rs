//! Finds the brains that have come to a standstill, by running on after the time is up.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Finding;
use super::tally::Entries;
use super::thwarted::Thwarted;
use crate::explore::Playthrough;
use crate::nav::{BodyId, Point};
use crate::project::Project;
use crate::runtime::Wait;
use crate::sim::owner_of;
use crate::tree::{Json, Kind};
use crate::{Brain, Ticket};

/// Ticks between two looks at the suspects.
const LOOK_EVERY: u64 = 10;
/// Cells that a move must take a body, for it to count as moving.
const MOVED: f64 = 0.5;

struct Suspect {
    agent: BodyId,
    brain: usize,
    clock: f64,
    waits: Vec<Wait>,
    /// Where the agent was and what it knew, if a change in that would be this brain's doing.
    before: Option<(Point, Json)>,
    /// Where each body that its actions move stood when it was first seen to be moved.
    starts: HashMap<BodyId, Point>,
}

impl Suspect {
    fn brain<'a>(&self, play: &'a Playthrough) -> Option<&'a Brain> {
        play.simulation.brains(self.agent).get(self.brain)
    }

    fn stands_still(&mut self, play: &Playthrough) -> bool {
        let (Some(brain), world) = (self.brain(play), play.world()) else {
            return false;
        };
        let body = &world[self.agent];
        // A move that is not meant to go anywhere, such as a sentry's turning, is at work where it stands.
        let mut moves = |ticket: Ticket| {
            let owner = Some(owner_of(self.agent, ticket));
            world.nav.bodies().filter(|body| body.motion.is_some() && body.mover == owner).any(
                |body| {
                    let start = self.starts.entry(body.id).or_insert(body.at);
                    !body.is_travelling() || start.distance(body.at) >= MOVED
                },
            )
        };
        body.is_alive()
            && brain
                .waits()
                .iter()
                .map(|wait| wait.ticket)
                .eq(self.waits.iter().map(|wait| wait.ticket))
            && !self.waits.iter().any(|wait| moves(wait.ticket))
            && self.before.as_ref().is_none_or(|(at, bb)| {
                at.distance(body.at) < 1.0 && *bb == play.simulation.blackboard(self.agent)
            })
    }
}

/// Whether it stands at the start of a loop that has come round before, as a listener does.
fn is_idle(project: &Project, entries: &Entries, agent: BodyId, wait: &Wait) -> bool {
    let entry = |node: &std::sync::Arc<crate::NodeInfo>| entries.get(&(agent, node.clone()));
    let since = |node| entry(node).and_then(|entry| entry.since.last());
    let begins_round = |place: usize| {
        let parent = place.checked_sub(1).map(|above| &wait.path[above]);
        parent.is_none_or(|parent| {
            project
                .tree(&parent.tree)
                .and_then(|tree| tree.node(&parent.id))
                .is_some_and(|node| node.kind == Kind::Repeat)
        })
    };
    wait.path.iter().enumerate().any(|(place, node)| {
        since(node) == since(&wait.node)
            && entry(node).is_some_and(|entry| entry.has_ended)
            && begins_round(place)
    })
}

/// The simulation runs on for as long again, and at least a day, while any brain is in doubt.
pub fn find(
    play: &mut Playthrough,
    project: &Project,
    entries: &Entries,
    cancelled: &AtomicBool,
) -> Vec<Finding> {
    let clock = play.clock();
    let seed = play.run.seed;
    let mut suspects = Vec::new();
    for &agent in &play.simulation.state.present {
        let brains = play.simulation.brains(agent);
        for (index, brain) in brains.iter().enumerate() {
            let waits = brain.waits();
            let will_end = |wait: &Wait| {
                wait.is_timed
                    || play.simulation.library.meta(&wait.script).is_some_and(|meta| meta.patient)
            };
            if !waits.iter().any(will_end)
                && !waits.iter().all(|wait| is_idle(project, entries, agent, wait))
            {
                let works_alone = brains.len() == 1 && waits.iter().any(|wait| wait.has_update);
                let before = works_alone
                    .then(|| (play.world()[agent].at, play.simulation.blackboard(agent)));
                let starts = HashMap::new();
                suspects.push(Suspect {
                    agent,
                    brain: index,
                    clock: brain.clock(),
                    waits,
                    before,
                    starts,
                });
            }
        }
    }
    let end = clock.tick.saturating_add(clock.tick.max(clock.ticks_in(clock.day_seconds)));
    let mut thwarted = Thwarted::all_in(play);
    loop {
        let tick = play.clock().tick;
        thwarted.retain_mut(|one| one.gets_nowhere(play));
        if (tick - clock.tick).is_multiple_of(LOOK_EVERY) || tick == end {
            suspects.retain_mut(|suspect| suspect.stands_still(play));
        }
        if suspects.is_empty() && thwarted.is_empty() || tick == end {
            break;
        } else if cancelled.load(Relaxed) || play.step().is_err() {
            return Vec::new();
        }
        play.take_records();
    }

    let mut findings = Vec::<Finding>::new();
    // In a turn-based scene, a brain may have had no turn.
    for suspect in suspects
        .iter()
        .filter(|suspect| suspect.brain(play).is_some_and(|brain| brain.clock() > suspect.clock))
    {
        for Wait { node, .. } in
            suspect.waits.iter().filter(|wait| !is_idle(project, entries, suspect.agent, wait))
        {
            let name = play.world()[suspect.agent].name.clone();
            let place = format!("{}, node {}", node.tree, node.id);
            let since = entries
                .get(&(suspect.agent, node.clone()))
                .and_then(|entry| entry.since.first())
                .copied()
                .unwrap_or(0);
            if findings.iter().all(|known| known.place != place) {
                let words = format!(
                    "{name} is stuck in “{}” of {}, from {} until at least {}",
                    node.label,
                    node.tree,
                    clock.at(since),
                    clock.at(end)
                );
                findings.push(Finding {
                    place,
                    node: Some((node.tree.clone(), node.id.clone())),
                    ..Finding::new(seed, since, Some(&name), words)
                });
            }
        }
    }
    for finding in thwarted.iter().filter_map(|one| one.finding(play, clock.tick)) {
        finding.add_to(&mut findings);
    }
    findings
}
