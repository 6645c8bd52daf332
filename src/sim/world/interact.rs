//! One agent, usually the player's, interacts with another agent or with a thing.

use serde_json::json;

use super::props::REACH;
use crate::nav::motion::{Aim, MoveTo};
use crate::nav::{BodyId, Point, Target};
use crate::sim::WorldState;

/// Cells within which the key to interact finds something.
const NOTICED: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Agent(BodyId),
    Prop(usize),
}

impl WorldState {
    /// The thing or the agent of this name, or else the nearest thing of this kind.
    pub fn subject_called(&self, id: BodyId, word: &str) -> Option<Subject> {
        let props = || self.props_called(word).iter().copied();
        let named =
            props().find(|prop| self.prop_specs[*prop].name == word && self.is_there(*prop));
        let nearest = || self.nearest_subject(id, props().map(Subject::Prop), f64::INFINITY);
        self.find(word).map(Subject::Agent).or(named.map(Subject::Prop)).or_else(nearest)
    }

    /// What the agent would interact with if it did so now.
    pub fn subject_at_hand(&self, id: BodyId) -> Option<Subject> {
        let others =
            self.nav.bodies().filter(|body| body.id != id).map(|body| Subject::Agent(body.id));
        self.nearest_subject(id, others.chain((0..self.props.len()).map(Subject::Prop)), NOTICED)
    }

    fn nearest_subject(
        &self,
        id: BodyId,
        among: impl Iterator<Item = Subject>,
        range: f64,
    ) -> Option<Subject> {
        let measured = among
            .filter_map(|subject| Some((self.spot_of(subject)?.distance(self[id].at), subject)));
        measured
            .filter(|(distance, _)| *distance <= range)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, subject)| subject)
    }

    /// None once it is dead, or has been picked up.
    pub fn spot_of(&self, subject: Subject) -> Option<Point> {
        match subject {
            Subject::Agent(id) => self[id].is_alive().then(|| self[id].at),
            Subject::Prop(prop) => self.is_there(prop).then(|| self.prop_specs[prop].at),
        }
    }

    /// False if it is out of reach, or if the agent is in a dialogue. An item is picked up.
    pub fn interact(&mut self, id: BodyId, subject: Subject) -> bool {
        if self[id].held || !self.spot_of(subject).is_some_and(|at| self.can_reach(id, at)) {
            return false;
        }
        let (with, kind) = match subject {
            Subject::Agent(other) => (&*self[other].name, self[other].kind()),
            Subject::Prop(prop) => (&*self.prop_specs[prop].name, &*self.prop_specs[prop].kind),
        };
        let data = json!({ "by": self[id].name, "with": with, "kind": kind });
        self.raise(id, "Interact", data.clone(), None);
        match subject {
            Subject::Agent(other) => self.raise(other, "Interact", data, None),
            Subject::Prop(prop) => _ = self.pick_up(id, prop),
        }
        true
    }

    /// The player's agent walks up to it, and interacts there. Any other move calls that off.
    pub fn approach(&mut self, id: BodyId, subject: Subject) {
        self.call_off_errand(id);
        if !self.interact(id, subject) && !self[id].held {
            let target = match subject {
                Subject::Agent(other) => Target::Body(other),
                Subject::Prop(prop) => Target::Point(self.prop_specs[prop].at),
            };
            self.nav.begin_move(
                id,
                None,
                Box::new(MoveTo::new(Aim { target, near: Some(REACH / 2.0) })),
            );
            self.errands.push((id, subject));
        }
    }

    pub fn is_on_errand(&self, id: BodyId) -> bool {
        self.errands.iter().any(|(other, _)| *other == id)
    }

    pub fn call_off_errand(&mut self, id: BodyId) {
        self.errands.retain(|(other, _)| *other != id);
    }

    pub fn step_errands(&mut self) {
        for (id, subject) in std::mem::take(&mut self.errands) {
            if self.interact(id, subject) {
                self.nav.stop(id, None);
            } else if self[id].motion.is_some() && self[id].mover.is_none() {
                self.errands.push((id, subject));
            }
        }
    }
}
