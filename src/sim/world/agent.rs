//! What an agent has besides its body.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::mirror::{Belongings, Claim};
use crate::nav::{Body, BodyId, Owner};
use crate::scene::AgentSpec;

/// Damage that an agent has taken in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blow {
    pub tick: u64,
    pub amount: f64,
    /// Of several, the last.
    pub by: Option<BodyId>,
}

pub struct Agent {
    pub color: Option<[u8; 3]>,
    pub health: f64,
    pub max_health: f64,
    /// The health that it has lost in this run, whatever has healed since.
    pub damage_taken: f64,
    pub last_blow: Option<Blow>,
    /// The designer's keys and clicks drive it.
    pub player: bool,
    /// A word for how it stands to a name, a kind or a tag.
    pub relations: BTreeMap<String, String>,
    /// What it says, and the tick at which that fades.
    pub bubble: Option<(Arc<str>, u64)>,
    /// Each animation that is playing: its name, its last tick, and who began it.
    pub animations: Vec<(Arc<str>, u64, Option<Owner>)>,
    /// Shared with the snapshots that the window draws.
    pub belongings: Arc<Belongings>,
    pub claims: Vec<Claim>,
    /// Its body, once that has been taken out of navigation.
    pub(super) remains: Option<Box<Body>>,
}

impl Agent {
    pub(super) fn new(spec: &AgentSpec) -> Self {
        Self {
            color: spec.color,
            health: spec.health,
            max_health: spec.health,
            damage_taken: 0.0,
            last_blow: None,
            player: spec.player,
            relations: spec.relations.clone(),
            bubble: None,
            animations: Vec::new(),
            belongings: Arc::new(Belongings { items: spec.items.clone(), ..Default::default() }),
            claims: Vec::new(),
            remains: None,
        }
    }

    pub fn speech(&self) -> Option<Arc<str>> {
        self.bubble.as_ref().map(|(text, _)| text.clone())
    }

    /// The one that was begun last.
    pub fn animation(&self) -> Option<Arc<str>> {
        self.animations.last().map(|(name, ..)| name.clone())
    }

    /// What it thinks of the other by name, or else by kind, or else by tag.
    pub fn relation(&self, other: &Body) -> Option<&str> {
        other.words().find_map(|word| self.relations.get(word)).map(String::as_str)
    }
}
