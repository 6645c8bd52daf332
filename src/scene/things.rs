//! The things in a scene that can be selected, and the steps that [`SceneEdit`](super::SceneEdit)s are made of.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Agent, Door, Item, Location, Scene, Usable, Waypoint, Zone, kind_in};
use crate::nav::path::line;
use crate::nav::{Cell, Grid, Landmarks, Point};

/// The cells across and down of a map that is made by painting on open ground.
pub const USUAL_SIZE: [usize; 2] = [20, 12];

/// Something in a scene that can be selected.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Thing {
    Agent(usize),
    Template(usize),
    Place(String),
    Route(String),
    Waypoint(String),
    Zone(String),
    Door(String),
    Item(String),
    Usable(String),
}

impl Thing {
    /// The text that stands for it in a document's selection.
    pub fn key(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

/// A point by which a thing is dragged: `part` is a route's stop, or 1 for a zone's size.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    pub thing: Thing,
    pub part: usize,
    pub at: Point,
}

fn unused(stem: &str, is_taken: impl Fn(&String) -> bool) -> String {
    (1..).map(|number| format!("{stem}{number}")).find(|name| !is_taken(name)).unwrap_or_default()
}

fn rekey<T>(map: &mut BTreeMap<String, T>, old: &str, new: &str) {
    if let Some(value) = map.remove(old) {
        map.insert(new.to_owned(), value);
    }
}

impl Scene {
    /// Cells across and down its rows.
    pub fn size(&self) -> [usize; 2] {
        [self.map.rows.first().map_or(0, |row| row.chars().count()), self.map.rows.len()]
    }

    pub fn resize(&mut self, size: [usize; 2]) {
        let [width, height] = size.map(|side| side.clamp(1, Grid::LONGEST_SIDE));
        self.map.rows.resize(height, String::new());
        for row in &mut self.map.rows {
            *row = row.chars().chain(std::iter::repeat('.')).take(width).collect();
        }
    }

    /// Gives a line of cells a cost from 0, a wall, to 9. A map file is left to its own editor.
    pub(super) fn paint(&mut self, from: Cell, to: Cell, cost: u8) {
        if !self.map.file.is_empty() {
            return;
        }
        if self.map.rows.is_empty() {
            let handles = self.handles(&Landmarks::default());
            let far =
                handles.iter().fold(to.max(from), |far, handle| far.max(handle.at.as_ivec2()));
            self.resize([0, 1].map(|axis| USUAL_SIZE[axis].max(far[axis].max(0) as usize + 2)));
        }
        let usual = ['#', '.', '2', '3', '4', '5', '6', '7', '8', '9'][usize::from(cost.min(9))];
        let terrain = &self.map.terrain;
        let own = terrain
            .iter()
            .find(|(_, own)| **own == cost)
            .and_then(|(letter, _)| letter.parse().ok());
        let letter =
            own.filter(|_| cost > 1 || terrain.contains_key(&usual.to_string())).unwrap_or(usual);
        let limit = Cell::splat(Grid::LONGEST_SIDE as i32);
        let [from, to] = [from, to].map(|cell| cell.clamp(Cell::NEG_ONE, limit));
        for cell in line(from, to).chain([from]) {
            if let Some(row) = self.map.rows.get_mut(cell.y as usize)
                && let Some((start, old)) = row.char_indices().nth(cell.x as usize)
            {
                row.replace_range(start..start + old.len_utf8(), &letter.to_string());
            }
        }
    }

    /// A place's name if one stands exactly there, so that what is put on it follows it.
    fn location(&self, at: Point) -> Location {
        let place = self.places.iter().find(|(_, spot)| **spot == at.to_array());
        place.map_or(Location::Point(at.to_array()), |(name, _)| Location::Place(name.clone()))
    }

    pub(super) fn is_taken(&self, thing: &Thing, name: &String) -> bool {
        match thing {
            Thing::Agent(_) | Thing::Template(_) => {
                self.all_agents().any(|agent| agent.name == *name)
            }
            Thing::Route(_) => self.routes.contains_key(name),
            Thing::Waypoint(_) => self.waypoints.contains_key(name),
            _ => {
                self.places.contains_key(name)
                    || self.zones.contains_key(name)
                    || self.doors.contains_key(name)
                    || self.items.contains_key(name)
                    || self.things.contains_key(name)
            }
        }
    }

    pub(super) fn new_name(&self, stem: &str, kind: impl Fn(String) -> Thing) -> String {
        unused(stem, |name| self.is_taken(&kind(String::new()), name))
    }

    /// With no spot, it is a template.
    pub(super) fn add_agent(&mut self, at: Option<Point>, trees: Vec<String>) -> Thing {
        let name = self.new_name("agent", |_| Thing::Agent(0));
        let agent = Agent { name, trees, at: at.map(|at| self.location(at)), ..Agent::default() };
        if at.is_some() {
            self.agents.push(agent);
            Thing::Agent(self.agents.len() - 1)
        } else {
            self.templates.push(agent);
            Thing::Template(self.templates.len() - 1)
        }
    }

    pub(super) fn add_place(&mut self, at: Point) -> Thing {
        let name = self.new_name("place", Thing::Place);
        self.places.insert(name.clone(), at.to_array());
        Thing::Place(name)
    }

    pub(super) fn add_door(&mut self, at: Point) -> Thing {
        let name = self.new_name("door", Thing::Door);
        let door =
            Door { at: Location::Point(at.to_array()), shut: false, unknown: Default::default() };
        self.doors.insert(name.clone(), door);
        Thing::Door(name)
    }

    /// It is a copy of the selected item if there is one, so that a patch of herbs takes a click each.
    pub(super) fn add_item(&mut self, at: Point, selected: Option<&Thing>) -> Thing {
        let like = if let Some(Thing::Item(name)) = selected {
            self.items.get_key_value(name)
        } else {
            None
        };
        let name = self.new_name(like.map_or("item", |(name, _)| kind_in(name, "")), Thing::Item);
        let at = Location::Point(at.to_array());
        self.items.insert(
            name.clone(),
            like.map_or(Item::new(at.clone()), |(_, item)| Item { at, ..item.clone() }),
        );
        Thing::Item(name)
    }

    /// As [`add_item`](Self::add_item).
    pub(super) fn add_usable(&mut self, at: Point, selected: Option<&Thing>) -> Thing {
        let like = if let Some(Thing::Usable(name)) = selected {
            self.things.get_key_value(name)
        } else {
            None
        };
        let name =
            self.new_name(like.map_or("thing", |(name, _)| kind_in(name, "")), Thing::Usable);
        let at = Location::Point(at.to_array());
        self.things.insert(
            name.clone(),
            like.map_or(Usable::new(at.clone()), |(_, thing)| Usable { at, ..thing.clone() }),
        );
        Thing::Usable(name)
    }

    /// Over the cells of two opposite corners.
    pub(super) fn add_zone(&mut self, from: Point, to: Point) -> Thing {
        let name = self.new_name("zone", Thing::Zone);
        let corner = from.min(to).floor();
        let size = from.max(to).floor() + 1.0 - corner;
        let rect = Some([corner.x, corner.y, size.x, size.y]);
        self.zones.insert(name.clone(), Zone { rect, ..Zone::default() });
        Thing::Zone(name)
    }

    /// Adds to `route`, or starts a new one.
    pub(super) fn add_stop(&mut self, route: Option<String>, at: Point) -> Thing {
        let name = route.unwrap_or_else(|| self.new_name("route", Thing::Route));
        let stop = self.location(at);
        self.routes.entry(name.clone()).or_default().push(stop);
        Thing::Route(name)
    }

    pub(super) fn add_waypoint(&mut self, linked: Option<String>, at: Point) -> Thing {
        let name = self.new_name("way", Thing::Waypoint);
        let waypoint = Waypoint {
            at: self.location(at),
            links: Vec::from_iter(linked),
            unknown: Default::default(),
        };
        self.waypoints.insert(name.clone(), waypoint);
        Thing::Waypoint(name)
    }

    pub fn are_linked(&self, a: &String, b: &String) -> bool {
        [(a, b), (b, a)]
            .iter()
            .any(|(from, to)| self.waypoints.get(*from).is_some_and(|from| from.links.contains(to)))
    }

    /// Links two waypoints, or takes their link away.
    pub(super) fn toggle_link(&mut self, a: &String, b: &String) {
        let was_linked = self.are_linked(a, b);
        for (from, to) in [(a, b), (b, a)] {
            if let Some(waypoint) = self.waypoints.get_mut(from) {
                waypoint.links.retain(|link| link != to);
                waypoint.links.extend((!was_linked && from == a && a != b).then(|| to.clone()));
            }
        }
    }

    pub(super) fn spot(&self, location: &Location, map: &Landmarks) -> Option<Point> {
        match location {
            Location::Point(at) => Some(Point::from(*at)),
            Location::Place(name) => {
                self.places.get(name).map(|at| Point::from(*at)).or_else(|| map.spot(name))
            }
        }
    }

    /// What lies on top comes first. `map` has the places of the map file.
    pub fn handles(&self, map: &Landmarks) -> Vec<Handle> {
        let spot = |location: &Location| self.spot(location, map);
        let mut handles = Vec::new();
        let mut add = |thing, part, at: Option<Point>| {
            handles.extend(at.map(|at| Handle { thing, part, at }))
        };
        for (index, agent) in self.agents.iter().enumerate() {
            add(
                Thing::Agent(index),
                0,
                agent.at.as_ref().and_then(spot).or(Some(Point::splat(0.5))),
            );
        }
        for (name, item) in &self.items {
            add(Thing::Item(name.clone()), 0, spot(&item.at));
        }
        for (name, thing) in &self.things {
            add(Thing::Usable(name.clone()), 0, spot(&thing.at));
        }
        for (name, at) in &self.places {
            add(Thing::Place(name.clone()), 0, Some(Point::from(*at)));
        }
        for (name, door) in &self.doors {
            add(Thing::Door(name.clone()), 0, spot(&door.at));
        }
        for (name, way) in &self.waypoints {
            add(Thing::Waypoint(name.clone()), 0, spot(&way.at));
        }
        for (name, stops) in &self.routes {
            for (part, stop) in stops.iter().enumerate() {
                add(Thing::Route(name.clone()), part, spot(stop));
            }
        }
        for (name, zone) in &self.zones {
            let middle = zone.at.as_ref().and_then(spot);
            let circle = middle.map(|at| [at, at + Point::X * zone.radius.unwrap_or(1.0)]);
            let corners = zone.rect.map(|[x, y, width, height]| {
                [Point::new(x + width / 2.0, y + height / 2.0), Point::new(x + width, y + height)]
            });
            for (part, at) in corners.or(circle).into_iter().flatten().enumerate() {
                add(Thing::Zone(name.clone()), part, Some(at));
            }
        }
        handles
    }

    /// Drags a handle to `to`. With `snaps`, things keep to whole cells.
    pub(super) fn drag(
        &mut self,
        Handle { thing, part, at }: &Handle,
        to: Point,
        snaps: bool,
    ) -> Option<()> {
        let round =
            |point: Point| if snaps { point.round() } else { (point * 20.0).round() / 20.0 };
        let spot = round(to - 0.5) + 0.5;
        let location = self.location(spot);
        match thing {
            Thing::Agent(_) | Thing::Template(_) => self.agent_mut(thing)?.at = Some(location),
            Thing::Place(name) => *self.places.get_mut(name)? = spot.to_array(),
            Thing::Door(name) => self.doors.get_mut(name)?.at = Location::Point(spot.to_array()),
            Thing::Waypoint(name) => self.waypoints.get_mut(name)?.at = location,
            Thing::Item(name) => self.items.get_mut(name)?.at = location,
            Thing::Usable(name) => self.things.get_mut(name)?.at = location,
            Thing::Route(name) => *self.routes.get_mut(name)?.get_mut(*part)? = location,
            Thing::Zone(name) => match (self.zones.get_mut(name)?, part) {
                (Zone { rect: Some([x, y, width, height]), .. }, 0) => {
                    [*x, *y] = round(to - Point::new(*width, *height) / 2.0).to_array();
                }
                (Zone { rect: Some([x, y, width, height]), .. }, _) => {
                    [*width, *height] = round(to - Point::new(*x, *y)).max(Point::ONE).to_array();
                }
                (circle, 0) => circle.at = Some(location),
                (Zone { radius, .. }, _) => {
                    *radius = Some(round(to - *at + radius.unwrap_or(1.0)).x.max(0.5))
                }
            },
        }
        Some(())
    }

    pub fn agent(&self, thing: &Thing) -> Option<&Agent> {
        match thing {
            Thing::Agent(index) => self.agents.get(*index),
            Thing::Template(index) => self.templates.get(*index),
            _ => None,
        }
    }

    pub(super) fn agent_mut(&mut self, thing: &Thing) -> Option<&mut Agent> {
        match thing {
            Thing::Agent(index) => self.agents.get_mut(*index),
            Thing::Template(index) => self.templates.get_mut(*index),
            _ => None,
        }
    }

    pub fn name_of<'a>(&'a self, thing: &'a Thing) -> Option<&'a String> {
        match thing {
            Thing::Agent(_) | Thing::Template(_) => Some(&self.agent(thing)?.name),
            Thing::Place(name)
            | Thing::Route(name)
            | Thing::Waypoint(name)
            | Thing::Zone(name)
            | Thing::Door(name)
            | Thing::Item(name)
            | Thing::Usable(name) => Some(name).filter(|name| self.is_taken(thing, name)),
        }
    }

    pub(super) fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        let agents =
            self.agents.iter_mut().chain(&mut self.templates).filter_map(|agent| agent.at.as_mut());
        agents
            .chain(self.zones.values_mut().filter_map(|zone| zone.at.as_mut()))
            .chain(self.doors.values_mut().map(|door| &mut door.at))
            .chain(self.waypoints.values_mut().map(|waypoint| &mut waypoint.at))
            .chain(self.items.values_mut().map(|item| &mut item.at))
            .chain(self.things.values_mut().map(|thing| &mut thing.at))
            .chain(self.routes.values_mut().flatten())
    }

    fn replace_locations(&mut self, name: &str, new: &Location) {
        let all = self.locations_mut();
        for location in
            all.filter(|location| matches!(location, Location::Place(own) if own == name))
        {
            location.clone_from(new);
        }
    }

    /// Each field that names an agent, with or without its number.
    pub fn agent_references_mut(&mut self) -> Vec<&mut String> {
        let mut names = Vec::new();
        names.extend(self.events.iter_mut().map(|event| &mut event.to));
        names.extend(self.quests.values_mut().map(|quest| &mut quest.kill));
        names.extend(self.rules.iter_mut().map(|rule| &mut rule.agent));
        names.extend(self.turns.iter_mut().map(|turns| &mut turns.hero));
        for surprise in &mut self.surprises {
            names.push(&mut surprise.to);
            names.extend(&mut surprise.remove);
        }
        names
    }

    /// What stood on a removed place stays where it was.
    pub(super) fn remove(&mut self, thing: &Thing, map: &Landmarks) {
        let at = self
            .handles(map)
            .into_iter()
            .find(|handle| handle.thing == *thing)
            .map(|handle| handle.at);
        match thing {
            Thing::Agent(index) if *index < self.agents.len() => drop(self.agents.remove(*index)),
            Thing::Template(index) if *index < self.templates.len() => {
                drop(self.templates.remove(*index))
            }
            Thing::Agent(_) | Thing::Template(_) => {}
            Thing::Route(name) => drop(self.routes.remove(name)),
            Thing::Waypoint(name) => {
                self.waypoints.remove(name);
                for other in self.waypoints.values_mut() {
                    other.links.retain(|link| link != name);
                }
            }
            Thing::Place(name) => _ = self.places.remove(name),
            Thing::Zone(name) => drop(self.zones.remove(name)),
            Thing::Door(name) => drop(self.doors.remove(name)),
            Thing::Item(name) => drop(self.items.remove(name)),
            Thing::Usable(name) => drop(self.things.remove(name)),
        }
        if let (
            Thing::Place(name)
            | Thing::Zone(name)
            | Thing::Door(name)
            | Thing::Item(name)
            | Thing::Usable(name),
            Some(at),
        ) = (thing, at)
        {
            self.replace_locations(name, &Location::Point(at.to_array()));
        }
    }

    /// Renames a thing wherever the scene names it, and returns what it is now.
    pub(super) fn rename(&mut self, thing: &Thing, new: &str) -> Result<Thing, String> {
        let old = self.name_of(thing).cloned().unwrap_or_default();
        let name = new.to_owned();
        if new.is_empty() || (old != new && self.is_taken(thing, &name)) {
            return Err(format!("the name \"{new}\" is empty or already in use"));
        }
        let follow = |word: &mut String| {
            if let Some(number) = word
                .strip_prefix(&old)
                .filter(|rest| !word.is_empty() && (rest.is_empty() || rest.starts_with('#')))
            {
                *word = format!("{new}{number}");
            }
        };
        if matches!(
            thing,
            Thing::Place(_) | Thing::Zone(_) | Thing::Door(_) | Thing::Item(_) | Thing::Usable(_)
        ) {
            self.replace_locations(&old, &Location::Place(name.clone()));
        }
        match thing {
            Thing::Place(_) => rekey(&mut self.places, &old, new),
            Thing::Zone(_) => rekey(&mut self.zones, &old, new),
            Thing::Door(_) => rekey(&mut self.doors, &old, new),
            Thing::Item(_) => rekey(&mut self.items, &old, new),
            Thing::Usable(_) => rekey(&mut self.things, &old, new),
            Thing::Route(_) => rekey(&mut self.routes, &old, new),
            Thing::Waypoint(_) => {
                rekey(&mut self.waypoints, &old, new);
                self.waypoints
                    .values_mut()
                    .flat_map(|waypoint| &mut waypoint.links)
                    .filter(|link| **link == old)
                    .for_each(follow);
            }
            Thing::Agent(_) | Thing::Template(_) => {
                if let Some(agent) = self.agent_mut(thing) {
                    agent.name.clone_from(&name);
                }
                for agent in self.agents.iter_mut().chain(&mut self.templates) {
                    rekey(&mut agent.relations, &old, new);
                }
                for name in self.agent_references_mut() {
                    follow(name);
                }
            }
        }
        let mut renamed = thing.clone();
        if let Thing::Place(own)
        | Thing::Route(own)
        | Thing::Waypoint(own)
        | Thing::Zone(own)
        | Thing::Door(own)
        | Thing::Item(own)
        | Thing::Usable(own) = &mut renamed
        {
            *own = name;
        }
        Ok(renamed)
    }
}
