//! Scripts' drawings over the preview. Nothing in a game depends on them.

use std::sync::Arc;

use crate::nav::motion::OverlayShape;
use crate::nav::{BodyId, Owner, Target};
use crate::sim::WorldState;

/// For each agent. One more takes the place of the oldest.
const MOST_SKETCHES: usize = 32;

pub enum Drawing {
    /// Cells from the middle.
    Ring(f64),
    /// As a ring, but filled, and cut off by walls.
    Area(f64),
    /// How full it is, from 0 to 1.
    Meter(f64),
    Line(Target),
    /// Its words, which may be empty.
    Mark(Arc<str>),
}

/// One shape of a sketch. One that is at an agent moves with him.
pub struct Stroke {
    pub at: Target,
    pub drawing: Drawing,
}

pub struct Sketch {
    owner: Option<Owner>,
    name: String,
    strokes: Vec<Stroke>,
    last_tick: u64,
}

impl WorldState {
    /// It takes the place of the owner's sketch of that name.
    pub fn sketch(
        &mut self,
        id: BodyId,
        owner: Option<Owner>,
        name: String,
        strokes: Vec<Stroke>,
        seconds: Option<f64>,
    ) {
        let clock = &self.nav.clock;
        let last_tick =
            seconds.map_or(u64::MAX, |seconds| clock.tick.saturating_add(clock.ticks_in(seconds)));
        let sketches = self.sketches.entry(id).or_default();
        sketches
            .retain(|old| old.last_tick >= clock.tick && (old.owner, &old.name) != (owner, &name));
        if strokes.is_empty() {
            return;
        }
        if sketches.len() == MOST_SKETCHES {
            sketches.remove(0);
        }
        sketches.push(Sketch { owner, name, strokes, last_tick });
    }

    /// What the agent's scripts are showing now.
    pub fn sketched(&self, id: BodyId) -> impl Iterator<Item = OverlayShape> {
        let sketches = self.sketches.get(&id).into_iter().flatten();
        let shown = sketches.filter(|sketch| sketch.last_tick >= self.nav.clock.tick);
        shown.flat_map(|sketch| &sketch.strokes).map(|stroke| {
            let at = self.locate(stroke.at);
            match &stroke.drawing {
                Drawing::Ring(radius) => OverlayShape::Ring { at, radius: *radius },
                Drawing::Area(radius) => {
                    self.nav.sketch_fan(at, 0.0, std::f64::consts::TAU, *radius)
                }
                Drawing::Meter(share) => OverlayShape::Meter { at, share: *share },
                Drawing::Line(end) => OverlayShape::Trail(vec![at, self.locate(*end)]),
                Drawing::Mark(words) if words.is_empty() => OverlayShape::Mark(at),
                Drawing::Mark(words) => OverlayShape::Label { at, words: words.clone() },
            }
        })
    }
}
