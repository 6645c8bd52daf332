//! Finds the agents whose trees go round and round, while no move that they try arrives.

use std::sync::Arc;

use super::Finding;
use crate::NodeInfo;
use crate::explore::Playthrough;
use crate::nav::{Body, BodyId, Point};
use crate::sim::owner_of;

/// Cells within which an agent may run about in a corner, and still be getting nowhere.
const CORNER: f64 = 4.0;
/// How often its moves must fail while the sweep plays on.
const TRIES: u32 = 2;

/// An agent of whose moves none has arrived since one failed.
pub struct Thwarted {
    agent: BodyId,
    at: Point,
    /// Its failures when the time was up, and at the last look.
    setbacks: [u32; 2],
    /// The action that last moved it.
    node: Option<Arc<NodeInfo>>,
}

impl Thwarted {
    pub fn all_in(play: &Playthrough) -> Vec<Self> {
        let watch = |body: &Body| Self {
            agent: body.id,
            at: body.at,
            setbacks: [body.setbacks; 2],
            node: None,
        };
        play.world().nav.bodies().filter(|body| body.setbacks > 0).map(watch).collect()
    }

    /// It is asked after every tick, since the action hears of its failure in the next.
    pub fn gets_nowhere(&mut self, play: &Playthrough) -> bool {
        let world = play.world();
        let body = &world[self.agent];
        let before = std::mem::replace(&mut self.setbacks[1], body.setbacks);
        if body.setbacks > before || body.is_travelling() {
            let mut waits =
                play.simulation.brains(self.agent).iter().flat_map(|brain| brain.waits());
            let mover = waits.find(|wait| body.mover == Some(owner_of(self.agent, wait.ticket)));
            self.node = mover.map(|wait| wait.node).or(self.node.take());
        }
        body.is_alive() && body.setbacks >= before && body.at.distance(self.at) < CORNER
    }

    /// `since` is the tick at which the time was up.
    pub fn finding(&self, play: &Playthrough, since: u64) -> Option<Finding> {
        let failures = self.setbacks[1] - self.setbacks[0];
        let node = self.node.as_ref().filter(|_| failures >= TRIES)?;
        let name = play.world()[self.agent].name.clone();
        let clock = play.clock();
        let words = format!(
            "{name} gets nowhere in “{}” of {}: from {} until {clock} no move arrived, though {failures} were tried",
            node.label,
            node.tree,
            clock.at(since),
        );
        Some(Finding {
            place: format!("{}, node {}", node.tree, node.id),
            node: Some((node.tree.clone(), node.id.clone())),
            ..Finding::new(play.run.seed, since, Some(&name), words)
        })
    }
}
