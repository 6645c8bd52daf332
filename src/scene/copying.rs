//! Copies of a scene's things. On the clipboard, a copy is a scene that holds nothing else.

use std::collections::BTreeMap;

use super::{Location, Scene, Thing, kind_in};
use crate::nav::{Grid, Landmarks, Point, cell_of};

fn copy_of<T: Clone>(all: &BTreeMap<String, T>, name: &str) -> BTreeMap<String, T> {
    all.get_key_value(name).map(|(name, own)| (name.clone(), own.clone())).into_iter().collect()
}

impl Scene {
    /// Whatever stood on a place stands on that place's point. `map` has the places of the map file.
    pub fn excerpt(&self, thing: &Thing, map: &Landmarks) -> Self {
        let mut part = Self::default();
        match thing {
            Thing::Agent(_) => part.agents.extend(self.agent(thing).cloned()),
            Thing::Template(_) => part.templates.extend(self.agent(thing).cloned()),
            Thing::Place(name) => part.places = copy_of(&self.places, name),
            Thing::Route(name) => part.routes = copy_of(&self.routes, name),
            Thing::Waypoint(name) => part.waypoints = copy_of(&self.waypoints, name),
            Thing::Zone(name) => part.zones = copy_of(&self.zones, name),
            Thing::Door(name) => part.doors = copy_of(&self.doors, name),
            Thing::Item(name) => part.items = copy_of(&self.items, name),
            Thing::Usable(name) => part.things = copy_of(&self.things, name),
        }
        for location in part.locations_mut() {
            if let Some(at) = self.spot(location, map) {
                *location = Location::Point(at.to_array());
            }
        }
        part
    }

    /// Adds the first thing of `part` under a free name, on the nearest open cell that nothing else stands on.
    pub(super) fn paste(&mut self, mut part: Self, grid: &Grid, map: &Landmarks) -> Option<Thing> {
        let handles = part.handles(&Landmarks::default());
        let thing = match handles.first() {
            Some(first) => first.thing.clone(),
            None => Thing::Template(0),
        };
        let shift =
            handles.first().map_or(Point::ZERO, |first| self.shift_to_room(first.at, grid, map));
        for handle in handles.iter().filter(|handle| handle.thing == thing) {
            // A zone's second handle is its size.
            if handle.part == 0 || !matches!(thing, Thing::Zone(_)) {
                part.drag(handle, handle.at + shift, false);
            }
        }
        let old = part.name_of(&thing)?.clone();
        let name = match self.is_taken(&thing, &old) {
            true => self.new_name(kind_in(&old, ""), |_| thing.clone()),
            false => old,
        };
        let thing = part.rename(&thing, &name).ok()?;
        for waypoint in part.waypoints.values_mut() {
            waypoint.links.retain(|link| self.waypoints.contains_key(link));
        }
        let part = part.excerpt(&thing, map);
        let has_player = self.agents.iter().any(|agent| agent.player);
        for mut agent in part.agents {
            agent.player &= !has_player;
            self.agents.push(agent);
        }
        self.templates.extend(part.templates);
        self.places.extend(part.places);
        self.routes.extend(part.routes);
        self.waypoints.extend(part.waypoints);
        self.zones.extend(part.zones);
        self.doors.extend(part.doors);
        self.items.extend(part.items);
        self.things.extend(part.things);
        Some(match thing {
            Thing::Agent(_) => Thing::Agent(self.agents.len() - 1),
            Thing::Template(_) => Thing::Template(self.templates.len() - 1),
            named => named,
        })
    }

    fn shift_to_room(&self, from: Point, grid: &Grid, map: &Landmarks) -> Point {
        const FARTHEST: i32 = 6;
        let taken = Vec::from_iter(self.handles(map).iter().map(|handle| cell_of(handle.at)));
        let side = || (-FARTHEST..=FARTHEST).rev();
        let shifts = side().flat_map(|x| side().map(move |y| Point::new(x.into(), y.into())));
        let is_free = |shift: &Point| {
            let cell = cell_of(from + *shift);
            grid.is_open(cell) && !taken.contains(&cell)
        };
        let nearest = shifts.filter(is_free).min_by(|a, b| a.length().total_cmp(&b.length()));
        nearest.unwrap_or_default()
    }
}
