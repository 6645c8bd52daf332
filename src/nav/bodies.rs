//! Adding, finding and removing bodies.

use std::sync::Arc;

use super::neighbours::Neighbour;
use super::seats::Seats;
use super::{Body, BodyId, BodySpec, Event, Failure, Navigation, Point, cell_of, centre, kind_of};
use crate::chance::Random;

impl Navigation {
    /// Adds each named body at its point, or as near to it as there is room. Each has its own stream of draws.
    pub fn spawn(
        &mut self,
        bodies: impl IntoIterator<Item = (Arc<str>, Point, BodySpec, Random)>,
    ) -> Vec<BodyId> {
        self.close_gaps();
        let (mut seats, first) = (Seats::new(&self.bodies), self.ids.len());
        for (name, at, spec, random) in bodies {
            let id = BodyId(self.spawned);
            self.spawned += 1;
            let at = if self.clock.turn_based { centre(cell_of(at)) } else { at };
            let (at, crumbs) = (seats.take(&self.grid, at, &spec), spec.crumbs);
            let known = self.families.len() as u32;
            let family = *self.families.entry(kind_of(&name).to_owned()).or_insert(known);
            self.bodies.push(Body::new(id, name, family, at, spec, random));
            self.ids.push(id);
            if crumbs {
                self.keep_traces(id);
            }
        }
        self.index_is_stale = true;
        self.ids[first..].to_vec()
    }

    /// Takes a body out at once, and hands it to the caller.
    pub fn remove(&mut self, id: BodyId) -> Option<Body> {
        self.end_move(id, Event::MoveFail(Failure::Gone));
        let body = self.get_mut(id)?;
        let gap = Body::new(id, Arc::default(), 0, body.at, BodySpec::default(), body.random);
        let removed = std::mem::replace(body, Body { present: false, ..gap });
        (self.has_gaps, self.index_is_stale) = (true, true);
        Some(Body { present: false, ..removed })
    }

    pub(super) fn close_gaps(&mut self) {
        if std::mem::take(&mut self.has_gaps) {
            self.bodies.retain(|body| body.present);
            self.ids = self.bodies.iter().map(|body| body.id).collect();
        }
    }

    pub(super) fn refresh_index(&mut self) {
        if std::mem::take(&mut self.index_is_stale) {
            self.close_gaps();
            self.neighbours.rebuild(
                self.bodies.iter().enumerate().map(|(slot, body)| Neighbour::of(body, slot)),
            );
        }
    }

    /// Until a body is removed, an id is its own slot.
    #[inline]
    fn slot(&self, id: BodyId) -> Option<usize> {
        if self.ids.len() == self.spawned as usize {
            Some(id.index())
        } else {
            self.ids.binary_search(&id).ok()
        }
    }

    #[inline]
    pub fn get(&self, id: BodyId) -> Option<&Body> {
        self.bodies.get(self.slot(id)?).filter(|body| body.present)
    }

    #[inline]
    pub fn get_mut(&mut self, id: BodyId) -> Option<&mut Body> {
        let slot = self.slot(id)?;
        self.bodies.get_mut(slot).filter(|body| body.present)
    }

    /// In spawn order.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().filter(|body| body.present)
    }

    /// `at` is in an open cell.
    pub fn teleport(&mut self, id: BodyId, at: Point) {
        let Some(radius) = self.get(id).map(|body| body.spec.radius) else { return };
        let at = if self.clock.turn_based {
            centre(cell_of(at))
        } else {
            self.grid.keep_clear(at, radius)
        };
        let body = &mut self[id];
        (body.at, body.rest, body.settled_for) = (at, at, None);
        self.index_is_stale = true;
    }
}

impl std::ops::Index<BodyId> for Navigation {
    type Output = Body;

    #[inline]
    fn index(&self, id: BodyId) -> &Body {
        self.get(id).expect("the body has not been removed")
    }
}

impl std::ops::IndexMut<BodyId> for Navigation {
    #[inline]
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        self.get_mut(id).expect("the body has not been removed")
    }
}

#[cfg(test)]
mod tests {
    use super::super::motion::{Aim, MoveTo};
    use super::super::{Clock, Notice, Owner, Target};
    use super::*;

    fn add(nav: &mut Navigation, x: f64) -> BodyId {
        nav.spawn([("a".into(), Point::new(x, 0.5), BodySpec::default(), Random::new(0))])[0]
    }

    #[test]
    fn slots_are_reused_and_an_old_id_never_names_a_new_body() {
        let mut nav = Navigation::new(Arc::default(), Arc::default(), Clock::default());
        let (first, hunter) = (add(&mut nav, 20.5), add(&mut nav, 0.5));
        let (owner, aim) = (Some(Owner(1, 2)), Aim { target: Target::Body(first), near: None });
        nav.begin_move(hunter, owner, Box::new(MoveTo::new(aim)));
        let mut passer = first;
        for _ in 0..1000 {
            assert!(nav.remove(passer).is_some());
            passer = add(&mut nav, 20.5);
            nav.step();
        }
        assert_eq!((nav.bodies.len(), nav.get(first).is_none(), nav[passer].at.x), (2, true, 20.5));
        assert_eq!(
            nav.notices,
            [Notice { body: hunter, event: Event::MoveFail(Failure::Gone), owner }]
        );
    }
}
