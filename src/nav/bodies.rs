//! Adding, finding and removing bodies.

use std::sync::Arc;

use super::neighbours::Neighbour;
use super::{Body, BodyId, BodySpec, MoveEvent, MoveFailure, Navigation, Point, kind_of};
use crate::chance::Random;

impl Navigation {
    /// Adds each named body at its point, or as near to it as there is room. Each has its own stream of draws.
    pub fn spawn(
        &mut self,
        bodies: impl IntoIterator<Item = (Arc<str>, Point, BodySpec, Random)>,
    ) -> Vec<BodyId> {
        let first = self.ids.len();
        for (name, at, spec, random) in bodies {
            let id = BodyId(self.spawned);
            self.spawned += 1;
            let at = self.seat(id, at, spec.radius, spec.solid);
            let crumbs = spec.crumbs;
            let known = self.families.len() as u32;
            let (family, count) =
                self.families.entry(kind_of(&name).to_owned()).or_insert((known, 0));
            *count += 1;
            let body = Body::new(id, name, *family, at, spec, random);
            for word in body.words() {
                self.by_word.entry(word.to_owned()).or_default().insert(id);
            }
            self.neighbours.insert(Neighbour::of(&body, self.bodies.len()));
            self.bodies.push(body);
            self.ids.push(id);
            if crumbs {
                self.keep_traces(id);
            }
        }
        self.ids[first..].to_vec()
    }

    /// Takes a body out at once, and hands it to the caller.
    pub fn remove(&mut self, id: BodyId) -> Option<Body> {
        self.end_move(id, MoveEvent::MoveFail(MoveFailure::Gone));
        let body = self.get_mut(id)?;
        let gap = Body::new(id, Arc::default(), 0, body.at, BodySpec::default(), body.random);
        let removed = std::mem::replace(body, Body { present: false, ..gap });
        self.has_gaps = true;
        self.neighbours.remove(id, removed.at);
        self.seats.forget();
        for word in removed.words() {
            if self.by_word.get_mut(word).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                self.by_word.remove(word);
            }
        }
        Some(Body { present: false, ..removed })
    }

    /// Closes the gaps that removed bodies have left, and puts the index in order.
    pub(super) fn tidy(&mut self) {
        if self.has_gaps {
            self.bodies.retain(|body| body.present);
            self.ids = self.bodies.iter().map(|body| body.id).collect();
        }
        if std::mem::take(&mut self.has_gaps) || self.neighbours.has_strays() {
            self.reindex();
        }
    }

    pub(super) fn reindex(&mut self) {
        let all = self.bodies.iter().enumerate().map(|(slot, body)| Neighbour::of(body, slot));
        self.neighbours.rebuild(all);
    }

    /// Until a body is removed, an id is its own slot.
    #[inline]
    pub(super) fn slot(&self, id: BodyId) -> Option<usize> {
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

    /// Those with this name, kind or tag, in spawn order.
    pub fn called(&self, word: &str) -> impl Iterator<Item = BodyId> {
        self.by_word.get(word).into_iter().flatten().copied()
    }

    /// How many bodies of this kind there have been, with those that were removed.
    pub fn ever_of_kind(&self, kind: &str) -> usize {
        self.families.get(kind).map_or(0, |(_, count)| *count)
    }

    /// Puts the body at a point in an open cell, or as near to it as there is room.
    pub fn teleport(&mut self, id: BodyId, at: Point) {
        let Some(&BodySpec { radius, solid, .. }) = self.get(id).map(|body| &body.spec) else {
            return;
        };
        let at = self.seat(id, at, radius, solid);
        self.place(id, at);
        self[id].settled_for = None;
    }

    /// Puts the body at a point that is known to be free.
    pub(super) fn place(&mut self, id: BodyId, at: Point) {
        let Some(slot) = self.slot(id) else { return };
        let body = &mut self.bodies[slot];
        self.neighbours.remove(id, body.at);
        body.at = at;
        body.rest = at;
        self.neighbours.insert(Neighbour::of(body, slot));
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
        let first = add(&mut nav, 20.5);
        let hunter = add(&mut nav, 0.5);
        let owner = Some(Owner(1, 2));
        let aim = Aim { target: Target::Body(first), near: None };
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
            [Notice { body: hunter, event: MoveEvent::MoveFail(MoveFailure::Gone), owner }]
        );
    }
}
