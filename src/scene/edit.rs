//! Every change to a scene, as a value.

use std::sync::Arc;

use super::{Agent, Handle, Item, Scene, Thing, Usable};
use crate::nav::{Cell, Grid, Landmarks, Point};

#[derive(Clone, Debug, PartialEq)]
pub enum SceneEdit {
    /// Gives a line of cells a cost from 0, a wall, to 9.
    Paint {
        from: Cell,
        to: Cell,
        cost: u8,
    },
    /// With no point, it is a template.
    AddAgent {
        at: Option<Point>,
        trees: Vec<String>,
    },
    AddPlace(Point),
    AddDoor(Point),
    AddItem(Point),
    AddUsable(Point),
    SetItem(String, Item),
    SetUsable(String, Usable),
    /// Over the cells of two opposite corners.
    AddZone(Point, Point),
    /// With no route, it starts a new one.
    AddStop {
        route: Option<String>,
        at: Point,
    },
    RemoveStop {
        route: String,
        index: usize,
    },
    AddWaypoint {
        linked: Option<String>,
        at: Point,
    },
    /// Links two waypoints, or takes their link away.
    ToggleLink {
        from: String,
        to: String,
    },
    /// With `snaps`, things keep to whole cells.
    Drag {
        handle: Handle,
        to: Point,
        snaps: bool,
    },
    SetAgent(Thing, Box<Agent>),
    SetDoor {
        name: String,
        shut: bool,
    },
    /// Takes from this scene everything that is not a [`Thing`].
    SetSettings(Box<Scene>),
    /// Whatever in the scene names the thing follows.
    Rename(Thing, String),
    Remove(Thing),
    /// Adds the thing of an [excerpt](Scene::excerpt), on an open cell of this map.
    Paste(Box<Scene>, Arc<Grid>),
}

impl Scene {
    /// The scene after an edit, and the thing that is to be selected then; or why it cannot be made.
    /// `selected` is what is selected now, and `map` has the places of the map file.
    pub fn edited(
        &self,
        edit: SceneEdit,
        selected: Option<Thing>,
        map: &Landmarks,
    ) -> Result<(Self, Option<Thing>), String> {
        const GONE: &str = "it is no longer in the scene";
        let mut scene = self.clone();
        let selected = match edit {
            SceneEdit::Paint { from, to, cost } => {
                scene.paint(from, to, cost);
                selected
            }
            SceneEdit::AddAgent { at, trees } => Some(scene.add_agent(at, trees)),
            SceneEdit::AddPlace(at) => Some(scene.add_place(at)),
            SceneEdit::AddDoor(at) => Some(scene.add_door(at)),
            SceneEdit::AddItem(at) => Some(scene.add_item(at, selected.as_ref())),
            SceneEdit::AddUsable(at) => Some(scene.add_usable(at, selected.as_ref())),
            SceneEdit::SetItem(name, item) => {
                *scene.items.get_mut(&name).ok_or(GONE)? = item;
                selected
            }
            SceneEdit::SetUsable(name, thing) => {
                *scene.things.get_mut(&name).ok_or(GONE)? = thing;
                selected
            }
            SceneEdit::AddZone(from, to) => Some(scene.add_zone(from, to)),
            SceneEdit::AddStop { route, at } => Some(scene.add_stop(route, at)),
            SceneEdit::RemoveStop { route, index } => {
                scene
                    .routes
                    .get_mut(&route)
                    .filter(|stops| index < stops.len())
                    .ok_or(GONE)?
                    .remove(index);
                selected
            }
            SceneEdit::AddWaypoint { linked, at } => Some(scene.add_waypoint(linked, at)),
            SceneEdit::ToggleLink { from, to } => {
                scene.toggle_link(&from, &to);
                Some(Thing::Waypoint(to))
            }
            SceneEdit::Drag { handle, to, snaps } => {
                scene.drag(&handle, to, snaps).ok_or(GONE)?;
                Some(handle.thing)
            }
            SceneEdit::SetAgent(thing, agent) => {
                *scene.agent_mut(&thing).ok_or(GONE)? = *agent;
                selected
            }
            SceneEdit::SetDoor { name, shut } => {
                scene.doors.get_mut(&name).ok_or(GONE)?.shut = shut;
                selected
            }
            SceneEdit::SetSettings(settings) => {
                let Self {
                    agents,
                    templates,
                    places,
                    routes,
                    waypoints,
                    zones,
                    doors,
                    items,
                    things,
                    ..
                } = scene;
                scene = Self {
                    agents,
                    templates,
                    places,
                    routes,
                    waypoints,
                    zones,
                    doors,
                    items,
                    things,
                    ..*settings
                };
                selected
            }
            SceneEdit::Rename(thing, name) => Some(scene.rename(&thing, &name)?),
            SceneEdit::Paste(part, grid) => Some(
                scene.paste(*part, &grid, map).ok_or("the clipboard holds nothing of a scene")?,
            ),
            SceneEdit::Remove(thing) => {
                scene.remove(&thing, map);
                None
            }
        };
        Ok((scene, selected))
    }
}
