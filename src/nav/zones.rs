//! Entering and leaving zones, and opening and shutting doors.

use std::sync::Arc;

use super::{Cell, Event, Navigation, Notice, cell_of};

impl Navigation {
    /// A body that starts in a zone enters it in the first tick.
    pub(super) fn step_zones(&mut self) {
        if self.landmarks.zones.is_empty() {
            return;
        }
        for body in self.bodies.iter_mut().filter(|body| body.zoned_at != Some(body.at)) {
            body.zoned_at = Some(body.at);
            for entering in [false, true] {
                for (index, (name, zone)) in self.landmarks.zones.iter().enumerate() {
                    if body.zones.contains(&index) != entering && zone.contains(body.at) == entering
                    {
                        body.zones.retain(|other| *other != index);
                        body.zones.extend(entering.then_some(index));
                        let event = if entering { Event::ZoneEnter } else { Event::ZoneExit };
                        self.notices.push(Notice {
                            body: body.id,
                            event: event(name.clone()),
                            owner: None,
                        });
                    }
                }
            }
        }
    }

    /// False if the door cannot shut, because somebody stands in it.
    pub fn set_door(&mut self, cell: Cell, open: bool) -> bool {
        if open == self.grid.is_open(cell) {
            return true;
        }
        if !open && self.bodies().any(|body| cell_of(body.at) == cell) {
            return false;
        }
        Arc::make_mut(&mut self.grid).set_cost(cell, open.into());
        true
    }
}
