//! Flocking (Reynolds, 1987): three rules, each over the mates that a body can see.

mod alignment;
mod cohesion;
mod separation;

use super::steering::along_walls;
use crate::nav::MoveFailure;
use crate::nav::motion::{Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, Target, direction};

/// Mates that one body heeds, which bounds the cost of a dense flock.
const MOST_MATES: usize = 32;

/// A mate's place and velocity, the place counted from the body that sees it.
type Mate = (Point, Point);

#[derive(Clone, Debug, PartialEq)]
pub struct Flock {
    /// Cells, and the radians of the cone, within which it sees its mates.
    pub radius: f64,
    pub fov: f64,
    /// The weight of each rule.
    pub separation: f64,
    pub alignment: f64,
    pub cohesion: f64,
    pub leader: Option<Target>,
    /// Who its mates are; with none, the other copies of the same agent.
    pub tag: Option<String>,
    /// As a part of a blend it gives only the rules' wish, and does not keep itself going.
    pub in_blend: bool,
}

impl Default for Flock {
    fn default() -> Self {
        Self {
            radius: 3.0,
            fov: 270f64.to_radians(),
            separation: 1.5,
            alignment: 1.0,
            cohesion: 1.0,
            leader: None,
            tag: None,
            in_blend: false,
        }
    }
}

impl Flock {
    fn mates(&self, nav: &Navigation, me: &Body, found: &mut [Mate; MOST_MATES]) -> usize {
        let ahead = direction(me.heading);
        let edge = libm::cos(self.fov / 2.0);
        let mut count = 0;
        nav.neighbours.near(me.at, self.radius, |near| {
            let offset = near.at - me.at;
            let is_mate = self.tag.as_ref().map_or(near.family == me.family, |tag| {
                nav.get(near.id).is_some_and(|other| other.is_a(tag))
            });
            let is_seen = offset.dot(ahead) >= edge * offset.length() - 1e-9;
            found[count] = (offset, near.velocity);
            count += usize::from((near.id != me.id) & is_mate & is_seen);
            count < MOST_MATES
        });
        count
    }
}

impl Motion for Flock {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let me = turn.me;
        let mut mates = [Mate::default(); MOST_MATES];
        let count = self.mates(turn.nav, me, &mut mates);
        let mut wish = separation::direction(&mates[..count], self.radius) * self.separation
            + alignment::direction(&mates[..count]) * self.alignment
            + cohesion::direction(&mates[..count], self.radius) * self.cohesion;
        let mut pace = 1.0;
        if let Some(leader) = self.leader {
            let gap = turn.nav.locate(leader).ok_or(Intent::Fail(MoveFailure::Gone))? - me.at;
            // It eases off beside its leader, so as not to run it over.
            pace = ((gap.length() - 1.0) / 2.0).clamp(0.1, 1.0);
            wish += gap.normalize_or_zero() * 2.5 * pace;
        }
        if self.in_blend {
            return Ok(Intent::Go(wish * me.spec.speed));
        }
        let ahead = direction(me.heading);
        Ok(Intent::Go(
            along_walls(turn, (3.0 * ahead + wish).normalize_or(ahead)) * me.spec.speed * pace,
        ))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let mut mates = [Mate::default(); MOST_MATES];
        let count = self.mates(nav, me, &mut mates);
        let edge = (0..=16).map(|step| {
            me.at + direction(me.heading + self.fov * (f64::from(step) / 16.0 - 0.5)) * self.radius
        });
        let links = mates[..count]
            .iter()
            .map(|(offset, _)| OverlayShape::Trail(vec![me.at, me.at + *offset]));
        (
            Overlay::Flocking,
            [OverlayShape::Fan { at: me.at, edge: edge.collect() }]
                .into_iter()
                .chain(links)
                .collect(),
        )
    }

    fn sidesteps(&self) -> bool {
        false
    }
}
