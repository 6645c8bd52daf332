//! The world's events, and navigation's among them, by the names and data that scripts see.

use serde_json::json;

use crate::nav::{BodyId, MoveEvent, MoveFailure, Notice, Owner};
use crate::sim::WorldState;
use crate::tree::Json;

/// An event for one agent. With no owner, every node of that agent hears it.
#[derive(Clone, Debug, PartialEq)]
pub struct Raised {
    pub body: BodyId,
    pub event: &'static str,
    pub data: Json,
    pub owner: Option<Owner>,
}

impl From<Notice> for Raised {
    fn from(Notice { body, event, owner }: Notice) -> Self {
        let (event, data) = match event {
            MoveEvent::MoveFinish => ("MoveFinish", Json::Null),
            MoveEvent::MoveFail(failure) => ("MoveFail", json!({ "reason": reason(failure) })),
            MoveEvent::RoutePoint { index, passed } => {
                ("RoutePoint", json!({ "index": index + 1, "passed": passed }))
            }
            MoveEvent::ZoneEnter(zone) => ("ZoneEnter", json!({ "zone": zone })),
            MoveEvent::ZoneExit(zone) => ("ZoneExit", json!({ "zone": zone })),
        };
        Self { body, event, data, owner }
    }
}

fn reason(failure: MoveFailure) -> &'static str {
    match failure {
        MoveFailure::NoPath => "no path",
        MoveFailure::Blocked => "blocked",
        MoveFailure::Gone => "gone",
        MoveFailure::Replaced => "replaced",
        MoveFailure::Halted => "halted",
        MoveFailure::Died => "died",
    }
}

impl WorldState {
    /// The events so far, in the order in which they happened.
    pub fn raised(&mut self) -> &mut Vec<Raised> {
        self.raised.extend(self.nav.notices.drain(..).map(Raised::from));
        &mut self.raised
    }

    pub fn raise(&mut self, body: BodyId, event: &'static str, data: Json, owner: Option<Owner>) {
        self.raised().push(Raised { body, event, data, owner });
    }

    pub fn has_raised(&self) -> bool {
        !self.raised.is_empty() || !self.nav.notices.is_empty()
    }

    pub fn take_raised(&mut self) -> Vec<Raised> {
        std::mem::take(self.raised())
    }
}
