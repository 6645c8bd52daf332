//! A scene as a game gets it: one file, with its map worked out.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::{Briefing, Files, Ground, Map, Scene, Stage};
use crate::nav::{Grid, Landmarks, Point, Zone};
use crate::tree::json::{self, Fault, Format};
use crate::tree::{FileId, FileKind, Hints, Problem, Tree, limits};
use crate::{Bundle, Error};

const FORMAT: Format = Format { name: "pleach-world", version: 2 };
/// What messages call the scene.
const NAME: &str = "world";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldFile {
    scene: Scene,
    /// What the scene's map file held, if it had one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ground: Option<Surveyed>,
    #[serde(default, skip_serializing_if = "json::is_default")]
    stand_in: Briefing,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Surveyed {
    width: usize,
    /// In Base64: a byte for each cell, row after row.
    costs: String,
    /// Likewise, if there are any: 1 for a fence on a cell's west side, plus 2 for one on its north.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    fences: String,
    places: BTreeMap<String, Point>,
    zones: BTreeMap<String, Zone>,
    routes: BTreeMap<String, Vec<Point>>,
}

impl Surveyed {
    fn of(Ground { grid, landmarks }: Ground) -> Self {
        let costs = Vec::from_iter((0..grid.size().y).flat_map(|y| grid.row(y)).copied());
        let Landmarks { places, zones, routes, .. } = landmarks;
        Self {
            width: grid.size().x as usize,
            costs: BASE64_STANDARD.encode(costs),
            fences: BASE64_STANDARD.encode(grid.fences().sides()),
            places,
            zones,
            routes,
        }
    }

    fn read(self) -> Result<Ground, String> {
        let Self { width, costs, fences, places, zones, routes } = self;
        let corners = zones.values().flat_map(Zone::bounds);
        let mut points = places.values().chain(routes.values().flatten()).copied().chain(corners);
        if points.any(|at| at.abs().max_element() > 4.0 * Grid::FARTHEST) {
            return Err("a point is far outside the map".to_owned());
        }
        if let Some((name, _)) = routes.iter().find(|(_, points)| points.is_empty()) {
            return Err(format!("route \"{name}\" has no points"));
        }
        let costs = BASE64_STANDARD.decode(costs).map_err(|_| "the costs are damaged")?;
        let fits = |fences: &Vec<u8>| fences.is_empty() || fences.len() == costs.len();
        let fences =
            BASE64_STANDARD.decode(fences).ok().filter(fits).ok_or("the fences are damaged")?;
        let grid = grid(width, costs)?.with_fences(fences).into();
        let landmarks = Landmarks { places, zones, routes, ..Landmarks::default() };
        Ok(Ground { grid, landmarks })
    }
}

fn grid(width: usize, costs: Vec<u8>) -> Result<Grid, String> {
    if costs.is_empty() || !costs.len().is_multiple_of(width) {
        Err(format!("{} cells do not make whole rows of {width}", costs.len()))
    } else if width.max(costs.len() / width) > Grid::LONGEST_SIDE {
        Err(format!("the map is past the limit of {} cells a side", Grid::LONGEST_SIDE))
    } else {
        Ok(Grid::new(width, costs))
    }
}

impl Scene {
    /// The scene without what only its designer needs: notes, rules, surprises, what sweeps measure, and unknown fields.
    fn stripped(&self) -> Self {
        let mut scene = self.clone();
        scene.note.clear();
        scene.open_first = false;
        scene.rules.clear();
        scene.surprises.clear();
        scene.until.clear();
        scene.measures.clear();
        scene.clock.in_seconds = false;
        let mut unknown =
            vec![&mut scene.unknown, &mut scene.map.unknown, &mut scene.clock.unknown];
        unknown.extend(scene.turns.iter_mut().map(|turns| &mut turns.unknown));
        unknown.extend(scene.zones.values_mut().map(|zone| &mut zone.unknown));
        unknown.extend(scene.doors.values_mut().map(|door| &mut door.unknown));
        unknown.extend(scene.waypoints.values_mut().map(|waypoint| &mut waypoint.unknown));
        unknown.extend(scene.items.values_mut().map(|item| &mut item.unknown));
        unknown.extend(scene.things.values_mut().map(|thing| &mut thing.unknown));
        unknown.extend(scene.quests.values_mut().map(|quest| &mut quest.unknown));
        unknown.extend(scene.agents.iter_mut().map(|agent| &mut agent.unknown));
        unknown.extend(scene.templates.iter_mut().map(|agent| &mut agent.unknown));
        unknown.extend(scene.events.iter_mut().map(|event| &mut event.unknown));
        for fields in unknown {
            fields.clear();
        }
        scene
    }
}

/// The map, places, things and agents with which a [`World`](crate::World) begins.
#[derive(Clone, Default)]
pub struct Shipped {
    scene: Arc<Scene>,
    ground: Option<Ground>,
    pub(crate) briefing: Arc<Briefing>,
}

impl Shipped {
    /// Reads what `pleach export --scene` has written, or the text of a scene file that names no map file.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let read = || {
            if text.len() > 2 * limits::FILE_BYTES {
                return Err(Fault::new(format!(
                    "it is past the limit of {} MB",
                    (2 * limits::FILE_BYTES) >> 20
                )));
            }
            let data = json::parse(text)?;
            if data["format"] == Scene::FORMAT.name {
                return Ok(Self { scene: Scene::read(text)?.into(), ..Self::default() });
            }
            let WorldFile { scene, ground, stand_in } = FORMAT.open(data)?;
            let ground = ground.map(Surveyed::read).transpose();
            Ok(Self {
                scene: scene.into(),
                ground: ground.map_err(|cause| Fault::new(cause).within(&["ground"]))?,
                briefing: stand_in.into(),
            })
        };
        read().map_err(|fault| Error::Invalid(vec![fault.located_in(text).in_file(NAME.as_ref())]))
    }

    /// The same on a grid of the game's own. `costs` holds whole rows of `width` cells: 0 for a wall, 1 for plain
    /// ground, and more for ground that is so many times as slow.
    pub fn with_grid(mut self, width: usize, costs: &[u8]) -> Result<Self, Error> {
        let grid = grid(width, costs.to_vec())
            .map_err(|cause| Error::Invalid(vec![format!("grid: {cause}")]))?;
        self.ground.get_or_insert_default().grid = grid.into();
        Arc::make_mut(&mut self.scene).map = Map::default();
        Ok(self)
    }

    /// The text of a game's file for this scene. `ground` is what its map file holds, if it has one.
    #[cfg(feature = "tools")]
    pub(crate) fn write(scene: &Scene, ground: Option<Ground>, stand_in: Briefing) -> String {
        let mut scene = scene.stripped();
        if ground.is_some() {
            scene.map = Map::default();
        }
        json::write(&FORMAT.wrap(&WorldFile { scene, ground: ground.map(Surveyed::of), stand_in }))
    }

    /// Checks the scene against the bundle that is to run in it.
    pub(crate) fn stage(&self, bundle: &Bundle) -> Result<Stage, Error> {
        let hints = Hints::default();
        let stage = Stage::new(NAME, self.scene.clone(), "", bundle, &hints, self.ground.as_ref());
        let errors = stage.problems.iter().filter(|problem| problem.is_error());
        let errors = Vec::from_iter(errors.map(|error| format!("{NAME}: {}", error.message)));
        if errors.is_empty() { Ok(stage) } else { Err(Error::Invalid(errors)) }
    }
}

impl Files for Bundle {
    fn has(&self, file: &FileId) -> bool {
        match file.kind {
            FileKind::Tree => self.trees.contains_key(&file.name),
            FileKind::Script => {
                self.scripts.contains_key(&file.name) || self.bytecode.contains_key(&file.name)
            }
            _ => false,
        }
    }

    fn names_of(&self, kind: FileKind) -> Vec<&str> {
        match kind {
            FileKind::Tree => self.trees.keys().map(String::as_str).collect(),
            FileKind::Script => {
                self.scripts.keys().chain(self.bytecode.keys()).map(String::as_str).collect()
            }
            _ => Vec::new(),
        }
    }

    fn tree_named(&self, name: &str) -> Option<&Tree> {
        self.trees.get(name).map(Arc::as_ref)
    }

    fn ground(&self, _: &Map) -> Option<Result<(Ground, Vec<String>), Problem>> {
        None
    }
}
