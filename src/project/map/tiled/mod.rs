//! Orthogonal Tiled maps, as XML or JSON: their walls and costs, and landmarks from named objects.

#[cfg(feature = "editor")]
pub mod art;
mod classes;
mod cover;
mod json;
// Without the window, nothing reads what a map says of its looks.
#[cfg_attr(not(feature = "editor"), allow(dead_code))]
mod model;
mod reader;
mod wall_names;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use glam::DAffine2;
use rustc_hash::FxHashMap;

use super::{ArtSource, MapContents, Sources, too_large};
use crate::nav::{Cell, Fence, Grid, Landmarks, Point, Zone};
use crate::scene;
use crate::tree::did_you_mean;
use crate::tree::json::Fault;
pub use classes::defines_classes;
use cover::{Mark, cover};
use model::{Chunk, Content, Layer, Map, Object, Shape, Tile, rectangle};
use reader::Reader;
use wall_names::WallNames;

/// Used where the scene names no property.
const WALL_PROPERTY: &str = "wall";
/// Steps in which a map's shapes must be laid on its cells; painting one cell is a step.
const MOST_WORK: u64 = 2_000_000_000;
/// An infinite map grows by so many cells at a time.
const CHUNK_SIDE: i32 = 16;

pub fn read(
    sources: &mut Sources,
    path: &Path,
    settings: &scene::Map,
) -> Result<MapContents, Fault> {
    let mut reader = Reader::new(sources);
    let map = reader.map(path)?;
    let mut warnings = Vec::from_iter(reader.warnings);
    let names = || map.layers.iter().map(|layer| &layer.name);
    if !settings.walls.is_empty() && !names().any(|name| *name == settings.walls) {
        let hint = did_you_mean(&settings.walls, names());
        return Err(Fault::new(format!("the map has no layer \"{}\"{hint}", settings.walls)));
    }
    let (origin, size) = extent(&map, settings.origin.map(Cell::from), &mut warnings)?;
    let property = Some(settings.wall_property.as_str()).filter(|name| !name.is_empty());
    let known = property_names(&map);
    let blank = |wall_names| Survey {
        map: &map,
        origin,
        size,
        wall_names,
        wall_property: property
            .or(WallNames::property_among(wall_names, &known))
            .unwrap_or(WALL_PROPERTY),
        uses_shapes: settings.collision_shapes != Some(false),
        costs: vec![1; size.element_product() as usize],
        fences: Vec::new(),
        has_walls: false,
        work: 0,
        landmarks: Landmarks::default(),
        repeats: HashMap::new(),
    };
    let mut survey = blank(match settings.walls.as_str() {
        "" => WallNames::Usual,
        layer => WallNames::Given(layer),
    });
    let has_named_walls = survey.add_layers()?;
    let has_wall_layer = !settings.walls.is_empty()
        || map.layers.iter().any(|layer| wall_names::is_among(&layer.name, &["walls"]));
    let has_marked_walls =
        property.is_some() || (survey.has_walls && known.contains(survey.wall_property));
    if !has_named_walls && !has_wall_layer && !has_marked_walls {
        survey = blank(WallNames::Possible);
        survey.add_layers()?;
    }
    if !settings.walls.is_empty() && !has_named_walls {
        warnings
            .push(format!("layer \"{}\" has nothing on the map that makes a wall", settings.walls));
    }
    if let Some(name) = property.filter(|name| !known.contains(name)) {
        let hint = did_you_mean(name, &known);
        warnings.push(format!("no tile, object or layer has the wall property \"{name}\"{hint}"));
    } else if !survey.has_walls && !has_wall_layer {
        let layers = Vec::from_iter(names().take(12).map(|name| format!("\"{name}\"")));
        warnings.push(format!(
            "the map has no walls, so agents walk through everything; name a layer in the scene's \"walls\" ({}), \
             or if it is open ground give it an empty layer called \"walls\"",
            if layers.is_empty() { "it has none".to_owned() } else { layers.join(", ") }
        ));
    }
    Ok(MapContents {
        grid: Grid::new(size.x as usize, survey.costs).with_fences(survey.fences).into(),
        landmarks: survey.landmarks,
        art: Some(ArtSource { path: path.to_owned(), origin, sources: sources.clone() }.into()),
        warnings,
    })
}

fn property_names(map: &Map) -> BTreeSet<&str> {
    let objects = map.layers.iter().flat_map(|layer| match &layer.content {
        Content::Objects { objects, .. } => objects.as_slice(),
        _ => &[],
    });
    let of_objects = objects.flat_map(|object| {
        let tile = if let Shape::Tile(tile) = &object.shape { tile.info() } else { None };
        object.properties.iter().map(AsRef::as_ref).chain(tile.map(|tile| &tile.properties))
    });
    let tiles = map.tilesets.0.values().flat_map(|set| set.tiles.values());
    let all =
        tiles.map(|tile| &tile.properties).chain(map.layers.iter().map(|layer| &layer.properties));
    all.chain(of_objects)
        .chain(map.classes.all())
        .flat_map(BTreeMap::keys)
        .map(String::as_str)
        .collect()
}

/// The cell of Tiled's that becomes (0, 0), and the size from there.
fn extent(
    map: &Map,
    pinned: Option<Cell>,
    warnings: &mut Vec<String>,
) -> Result<(Cell, Cell), Fault> {
    let corners = map.layers.iter().filter(|_| map.is_infinite).flat_map(|layer| {
        let chunks = if let Content::Tiles(chunks) = &layer.content { &chunks[..] } else { &[] };
        let shift = (layer.offset / map.tile_size).round();
        chunks.iter().flat_map(move |chunk| {
            [chunk.corner, chunk.corner + chunk.size - 1]
                .map(|cell| (cell.as_dvec2() + shift).clamp_length_max(1e9).as_ivec2())
        })
    });
    let starts = corners.map(|cell| cell.div_euclid(Cell::splat(CHUNK_SIDE)) * CHUNK_SIDE);
    let painted =
        starts.map(|start| (start, start + CHUNK_SIDE)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = painted.unwrap_or((Cell::ZERO, map.size));
    let Cell { x, y } = low;
    match pinned {
        None if low != Cell::ZERO => warnings.push(format!(
            "the map was moved by {}, {} cells, since it starts at {x}, {y} in Tiled; \
             write \"origin\": [{x}, {y}] in the scene's map, so that painting more cannot move it again",
            -x, -y
        )),
        Some(origin) if low.cmplt(origin).any() => warnings.push(format!(
            "the map starts at {x}, {y} in Tiled, so what lies before the scene's \"origin\" is left out"
        )),
        _ => {}
    }
    let origin = pinned.unwrap_or(low);
    let size = high.saturating_sub(origin).max(Cell::ZERO);
    too_large(size.x as usize, size.y as usize).map(|()| (origin, size))
}

fn is_set(value: Option<&String>) -> bool {
    value.is_some_and(|text| !["", "0", "false"].contains(&text.trim()))
}

fn cost_in(value: Option<&String>) -> Option<u8> {
    Some((value?.trim().parse::<f64>().ok()?.round() as u8).max(1))
}

/// What one thing does to the cells.
type Stamp = Vec<Mark>;

/// Lays the layers on the cells, one over the other.
struct Survey<'a> {
    map: &'a Map,
    origin: Cell,
    size: Cell,
    wall_names: WallNames<'a>,
    wall_property: &'a str,
    uses_shapes: bool,
    costs: Vec<u8>,
    /// As [`Grid::with_fences`] takes them.
    fences: Vec<u8>,
    has_walls: bool,
    work: u64,
    landmarks: Landmarks,
    /// The last number that a repeated name was given.
    repeats: HashMap<&'a str, u32>,
}

impl<'a> Survey<'a> {
    /// True if a layer that is taken for walls by its name has put one on the map.
    fn add_layers(&mut self) -> Result<bool, Fault> {
        let mut groups = Vec::new();
        let mut has_named_walls = false;
        for layer in &self.map.layers {
            let property = (layer.properties.get(self.wall_property))
                .or_else(|| self.map.classes.member("layer", &layer.class, self.wall_property));
            let (is_named, is_marked) = layer.group.map_or((false, false), |group| groups[group]);
            let is_named = is_named || self.wall_names.has_layer(&layer.name, &layer.class);
            let is_marked = is_marked || is_set(property);
            groups.push((is_named, is_marked));
            let has_walls = self.add(layer, is_named || is_marked)?;
            self.has_walls |= has_walls;
            has_named_walls |= has_walls && is_named;
        }
        Ok(has_named_walls)
    }

    /// What a tile or an object of this class costs, with 0 for a wall, if it says anything of that.
    fn cost_of<'b>(
        &self,
        class: &str,
        property: impl Fn(&str) -> Option<&'b String>,
    ) -> Option<u8> {
        let is_wall = match property(self.wall_property) {
            None => self.wall_names.has_class(class),
            given => is_set(given),
        };
        if is_wall { Some(0) } else { cost_in(property("cost")) }
    }

    /// True if the layer has put a wall on the map.
    fn add(&mut self, layer: &'a Layer, is_wall: bool) -> Result<bool, Fault> {
        let to_cells = DAffine2::from_scale(self.map.tile_size.recip())
            * DAffine2::from_translation(layer.offset);
        let mut has_walls = false;
        match &layer.content {
            Content::Tiles(chunks) => {
                let mut stamps = FxHashMap::default();
                for chunk in chunks {
                    has_walls |= self.add_chunk(chunk, layer, is_wall, to_cells, &mut stamps)?;
                }
            }
            Content::Objects { objects, .. } => {
                let to_cells = DAffine2::from_translation(-self.origin.as_dvec2()) * to_cells;
                for object in objects {
                    let property = |name: &str| object.property(name, &self.map.classes);
                    let cost =
                        if is_wall { Some(0) } else { self.cost_of(object.class(), property) };
                    let stamp = match &object.shape {
                        Shape::Tile(tile) => {
                            let placement =
                                object.tile_placement(tile, tile.size(self.map.tile_size));
                            self.tile_stamp(tile, to_cells * placement, cost)
                        }
                        _ => cost.map_or(Vec::new(), |cost| {
                            self.stamp(object.outline(), to_cells, cost)
                        }),
                    };
                    has_walls |= self.press(&stamp, Cell::ZERO)?;
                    self.add_landmark(object, layer.offset)?;
                }
            }
            Content::Group | Content::Picture { .. } => {}
        }
        Ok(has_walls)
    }

    /// `stamps` keeps each tile's, as it would be in the cell at the origin.
    fn add_chunk(
        &mut self,
        chunk: &Chunk,
        layer: &Layer,
        is_wall: bool,
        to_cells: DAffine2,
        stamps: &mut FxHashMap<u32, Stamp>,
    ) -> Result<bool, Fault> {
        let numbers = chunk.unpack(&layer.name)?;
        let mut has_walls = false;
        for (row, y) in numbers.chunks(chunk.size.x as usize).zip(0..) {
            let mut first = (chunk.corner + Cell::new(0, y)).saturating_sub(self.origin);
            for alike in row.chunk_by(PartialEq::eq) {
                let stamp = stamps.entry(alike[0]).or_insert_with(|| {
                    let Some(tile) = self.map.tilesets.tile(alike[0]) else { return Vec::new() };
                    let property = |name: &str| tile.property(name, &self.map.classes);
                    let cost = if is_wall { Some(0) } else { self.cost_of(tile.class(), property) };
                    let placement = tile.in_cell(tile.size(self.map.tile_size), self.map.tile_size);
                    self.tile_stamp(&tile, to_cells * placement, cost)
                });
                for x in (0..alike.len() as i32).take_while(|_| !stamp.is_empty()) {
                    has_walls |= self.press(stamp, first.saturating_add(Cell::new(x, 0)))?;
                }
                first.x = first.x.saturating_add(alike.len() as i32);
            }
        }
        Ok(has_walls)
    }

    /// A tile with collision shapes is a wall just where they are.
    fn tile_stamp(&mut self, tile: &Tile, to_cells: DAffine2, cost: Option<u8>) -> Stamp {
        let shapes =
            tile.info().filter(|_| self.uses_shapes).into_iter().flat_map(|info| &info.collision);
        let mut stamp =
            Vec::from_iter(shapes.flat_map(|shape| self.stamp(shape.outline(), to_cells, 0)));
        if let Some(cost) = cost.filter(|cost| *cost > 0 || stamp.is_empty()) {
            stamp.extend(self.stamp(
                (rectangle(tile.size(self.map.tile_size)), true),
                to_cells,
                cost,
            ));
        }
        stamp
    }

    fn stamp(
        &mut self,
        (corners, is_closed): (Vec<Point>, bool),
        to_cells: DAffine2,
        cost: u8,
    ) -> Stamp {
        let corners = Vec::from_iter(corners.into_iter().map(|at| to_cells.transform_point2(at)));
        cover(&corners, is_closed, cost, &mut self.work)
    }

    /// A wall stays one, whatever lies over it. True if it has put one on the map.
    fn press(&mut self, stamp: &Stamp, shift: Cell) -> Result<bool, Fault> {
        let mut has_walls = false;
        for mark in stamp {
            let (first, length, cost) = match *mark {
                Mark::Run { first, length, cost } => (first, length, cost),
                Mark::Fence(Fence { cell, axis }) => {
                    has_walls |= self.put_up(Fence { cell: cell.saturating_add(shift), axis });
                    continue;
                }
            };
            let first = first.saturating_add(shift);
            let [from, to] =
                [first.x, first.x.saturating_add(length)].map(|x| x.clamp(0, self.size.x));
            self.work += 1 + (to - from) as u64;
            if (0..self.size.y).contains(&first.y) {
                let row = &mut self.costs[(first.y * self.size.x) as usize..];
                for old in row[from as usize..to as usize].iter_mut().filter(|old| **old != 0) {
                    *old = cost;
                }
                has_walls |= cost == 0 && from < to;
            }
        }
        match self.work > MOST_WORK {
            true => Err(Fault::new(format!(
                "laying out the map's shapes is past the limit of {MOST_WORK} steps"
            ))),
            false => Ok(has_walls),
        }
    }

    /// False if the fence does not stand between two of the map's cells.
    fn put_up(&mut self, Fence { cell, axis }: Fence) -> bool {
        self.work += 1;
        let is_inside = cell.cmpge(Cell::AXES[axis]).all() && cell.cmplt(self.size).all();
        if is_inside {
            self.fences.resize(self.costs.len(), 0);
            self.fences[(cell.y * self.size.x + cell.x) as usize] |= 1 << axis;
        }
        is_inside
    }

    /// A point or a tile is a place, a polyline a route, and any closed shape a zone.
    fn add_landmark(&mut self, object: &'a Object, offset: Point) -> Result<(), Fault> {
        if object.name.is_empty() {
            return Ok(());
        }
        let (mut corners, is_closed) = object.outline();
        let cell = self.map.tile_size;
        self.work += 100 * (corners.len() + object.name.len()) as u64;
        for at in &mut corners {
            *at = *at / cell + offset / cell - self.origin.as_dvec2();
        }
        if !corners.iter().all(|at| at.is_finite() && at.abs().max_element() <= Grid::FARTHEST) {
            let words = format!("object \"{}\" has no real position", object.name);
            return Err(Fault::new(words).on_line(object.line));
        }
        let Landmarks { places, routes, zones, .. } = &mut self.landmarks;
        let name = &*object.name;
        let count = self.repeats.entry(&object.name).or_insert(1);
        match (&object.shape, &corners[..]) {
            (_, []) => {}
            (Shape::Polyline(_), _) => insert(routes, name, count, corners),
            (Shape::Tile(_), [a, _, c, _]) => insert(places, name, count, a.midpoint(*c)),
            _ if is_closed => insert(zones, name, count, Zone::Polygon(corners)),
            (_, [at, ..]) => insert(places, name, count, *at),
        }
        Ok(())
    }
}

/// Names need not be unique in Tiled. After `hen` come `hen#2`, `hen#3` and so on.
fn insert<T>(all: &mut BTreeMap<String, T>, name: &str, count: &mut u32, thing: T) {
    let mut free = name.to_owned();
    while all.contains_key(&free) {
        *count += 1;
        free = format!("{name}#{count}");
    }
    all.insert(free, thing);
}
