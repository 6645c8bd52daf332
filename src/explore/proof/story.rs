//! A story, as the list of the ways in which it departs from the seed's own.

use crate::explore::{Cue, Decision, Input, Run};
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Departure {
    /// A draw goes another way. It `is_detour` if it sends the stand-in somewhere else.
    Draw { decision: Decision, is_detour: bool },
    /// After this tick, an event of the scene is moved to the tick `to`.
    ///
    /// A later moment than the seed's can only be seen once the event has been put off to the end of its window. Bringing it
    /// forward from there `is_refinement`: it is the same departure still.
    Moment { after: u64, event: usize, to: u64, is_refinement: bool },
    /// The scene's surprise with this index happens after this tick.
    Surprise { after: u64, index: usize },
}

impl Departure {
    pub fn counts(&self) -> bool {
        !matches!(self, Self::Moment { is_refinement: true, .. })
    }

    /// A story's departures are in this order. Only surprises may share a place, since their own order can matter.
    pub fn place(&self) -> (u64, u8, usize) {
        match *self {
            Self::Draw { decision, .. } => (decision.tick, 0, decision.draw as usize),
            Self::Moment { after, event, .. } => (after, 1, event),
            Self::Surprise { after, .. } => (after, 2, 0),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Story(pub Vec<Departure>);

impl Story {
    pub fn is_own(&self) -> bool {
        self.0.is_empty()
    }

    pub fn departures(&self) -> u32 {
        self.0.iter().filter(|departure| departure.counts()).count() as u32
    }

    pub fn with(&self, departure: Departure) -> Self {
        Self([&self.0[..], &[departure]].concat())
    }

    /// The tick in or after which its last departure falls.
    pub fn last_tick(&self) -> u64 {
        self.0.last().map_or(0, |last| last.place().0)
    }

    /// Whether `next` may follow. Keeping to one order gives each story once.
    pub fn admits(&self, next: &Departure) -> bool {
        match *next {
            Departure::Surprise { index: new, .. } => {
                let is_used = self
                    .0
                    .iter()
                    .any(|old| matches!(*old, Departure::Surprise { index, .. } if index == new));
                !is_used && self.0.last().is_none_or(|last| last.place() <= next.place())
            }
            _ => self.0.last().is_none_or(|last| last.place() < next.place()),
        }
    }

    /// `own` is the run of the seed's own story.
    pub fn run(&self, own: &Run, scene: &Scene) -> Run {
        let mut cues = own.cues.to_vec();
        let mut decisions = Vec::new();
        for departure in &self.0 {
            match *departure {
                Departure::Draw { decision, .. } => decisions.push(decision),
                Departure::Moment { after, event, to, .. } => {
                    cues.push(Cue { tick: after, input: Input::Reschedule { event, tick: to } })
                }
                Departure::Surprise { after, index } => cues.push(Cue {
                    tick: after,
                    input: Input::Surprise(scene.surprises[index].clone()),
                }),
            }
        }
        Run { cues: cues.into(), decisions: decisions.into(), ..own.clone() }
    }
}
