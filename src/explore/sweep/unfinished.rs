//! Finds the trees that never got going, and those that never ended though they do not loop.

use rustc_hash::FxHashSet;

use super::Finding;
use crate::Status;
use crate::explore::Playthrough;
use crate::sim::owner_of;
use crate::trace::BrainId;

/// `under_way` are the brains in which some action or await has come to an end.
pub fn find(play: &Playthrough, under_way: &FxHashSet<BrainId>, seed: u64) -> Vec<Finding> {
    let world = play.world();
    let mut findings = Vec::new();
    for body in world.bodies() {
        let brains = play.simulation.brains(body.id);
        for brain in brains.iter().filter(|brain| brain.clock() > 0.0) {
            let waits = brain.waits();
            let tree = brain.tree();
            let name = &body.name;
            let is_at_work = waits
                .iter()
                .any(|wait| wait.has_update || body.mover == Some(owner_of(body.id, wait.ticket)));
            let what = match brain.status() {
                status
                    if status != Status::Success
                        && !is_at_work
                        && !under_way.contains(&brain.id()) =>
                {
                    "never got going"
                }
                _ if !brain.loops() && !brain.has_ended() => "never ended, though it does not loop",
                _ => continue,
            };
            let node = waits.first().map(|wait| &wait.node);
            let standing = node.map_or("has done nothing".to_owned(), |node| {
                format!("is still in “{}”", play.card(node))
            });
            let finding = Finding::new(
                seed,
                world.nav.clock.tick,
                Some(name),
                format!("{tree} {what}: {name} {standing}"),
            );
            let node = node.map(|node| (node.tree.clone(), node.id.clone()));
            Finding { place: format!("{tree} {what}"), node, ..finding }.add_to(&mut findings);
        }
    }
    findings
}
