//! What a Tiled map holds, and where each thing in it lies. Lengths are pixels unless they say cells.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use glam::{DAffine2, DMat2, Vec4};

use super::classes::Classes;
use crate::nav::{Cell, Point, direction};
use crate::tree::json::Fault;

pub type Properties = BTreeMap<String, String>;

#[derive(Default)]
pub struct Map {
    /// Cells. An infinite map is as large as what is painted instead.
    pub size: Cell,
    pub is_infinite: bool,
    pub tile_size: Point,
    pub render_order: String,
    pub background: Option<Vec4>,
    pub classes: Classes,
    pub tilesets: Tilesets,
    /// From the bottom up. A group comes before its layers.
    pub layers: Vec<Layer>,
}

/// By the number that each one's first tile has in the map.
#[derive(Default)]
pub struct Tilesets(pub BTreeMap<u32, Arc<Tileset>>);

#[derive(Default)]
pub struct Tileset {
    pub tile_size: Point,
    pub spacing: f64,
    pub margin: f64,
    pub offset: Point,
    /// The point of a tile object that its position means, as a share of its size.
    pub alignment: Point,
    /// Tiles on a layer are drawn at the size of a cell.
    pub fills_cell: bool,
    pub keeps_aspect: bool,
    pub picture: Option<Picture>,
    pub tiles: BTreeMap<u32, TileInfo>,
}

#[derive(Default)]
pub struct TileInfo {
    pub class: String,
    pub properties: Properties,
    pub picture: Option<Picture>,
    /// The corner and the size of its part of its own picture.
    pub part: Option<(Point, Point)>,
    pub collision: Vec<Object>,
    pub first_frame: Option<u32>,
}

#[derive(Clone)]
pub struct Picture {
    pub source: Source,
    /// As the map says; zero if it does not.
    pub size: Point,
    pub transparent: Option<Vec4>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    File(PathBuf),
    Embedded(Arc<[u8]>),
    Missing,
}

/// Its offset and tint include those of its groups.
pub struct Layer {
    pub name: String,
    pub class: String,
    /// An index into the map's layers.
    pub group: Option<usize>,
    pub offset: Point,
    /// The last part is its opacity, and 0 if it is hidden.
    pub tint: Vec4,
    pub blend_mode: String,
    pub properties: Properties,
    pub content: Content,
}

pub enum Content {
    Group,
    Tiles(Vec<Chunk>),
    Objects { objects: Vec<Object>, by_height: bool },
    Picture { picture: Option<Picture>, repeats: [bool; 2] },
}

/// A rectangle of cells whose tiles are still packed.
pub struct Chunk {
    pub corner: Cell,
    pub size: Cell,
    pub is_base64: bool,
    pub compression: String,
    pub text: String,
    pub line: u32,
}

#[derive(Clone, Default)]
pub struct Object {
    pub name: Arc<str>,
    /// Its own, or else its template's.
    pub class: Arc<str>,
    pub at: Point,
    pub size: Point,
    /// Degrees, clockwise about `at`.
    pub rotation: f64,
    pub shape: Shape,
    pub is_hidden: bool,
    pub transparency: f32,
    /// Its own, and then its template's.
    pub properties: [Arc<Properties>; 2],
    pub line: u32,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    Polygon(Arc<[Point]>),
    Polyline(Arc<[Point]>),
    Text(Arc<Text>),
    Tile(Tile),
}

pub struct Text {
    pub words: String,
    pub height: f64,
    pub color: Vec4,
    pub wraps: bool,
    /// Where it stands in its object, as a share of the size.
    pub alignment: Point,
}

/// One use of a tile.
#[derive(Clone)]
pub struct Tile {
    pub set: Arc<Tileset>,
    pub id: u32,
    /// Across, up and down, and about the diagonal.
    flips: [bool; 3],
}

impl Tilesets {
    /// None for an empty cell. The top four bits of a number say how the tile is flipped.
    pub fn tile(&self, number: u32) -> Option<Tile> {
        let id = Some(number & 0x0fff_ffff).filter(|id| *id != 0)?;
        let found = self.0.range(..=id).next_back();
        let (first, set) = found.map(|(first, set)| (*first, set.clone())).unwrap_or_default();
        Some(Tile { set, id: id - first, flips: [31, 30, 29].map(|bit| number >> bit & 1 == 1) })
    }
}

fn turn(degrees: f64) -> DAffine2 {
    let way = direction(degrees.to_radians());
    DAffine2::from_mat2(DMat2::from_cols(way, way.perp()))
}

pub fn rectangle(size: Point) -> Vec<Point> {
    [Point::ZERO, Point::X, Point::ONE, Point::Y].map(|share| share * size).into()
}

impl Tile {
    pub fn info(&self) -> Option<&TileInfo> {
        self.set.tiles.get(&self.id)
    }

    pub fn class(&self) -> &str {
        self.info().map_or("", |info| &info.class)
    }

    pub fn property<'a>(&'a self, name: &str, classes: &'a Classes) -> Option<&'a String> {
        self.info()?.properties.get(name).or_else(|| classes.member("tile", self.class(), name))
    }

    /// As the files say it, or else `otherwise`.
    pub fn size(&self, otherwise: Point) -> Point {
        let own = self.info().and_then(|info| {
            info.part.map(|(_, size)| size).or(info.picture.as_ref().map(|picture| picture.size))
        });
        own.into_iter()
            .chain([self.set.tile_size])
            .find(|size| size.min_element() > 0.0)
            .unwrap_or(otherwise)
    }

    /// From its own pixels, of which it has `own`, to a rectangle at the origin that it is to fill.
    fn fitted(&self, own: Point, size: Point) -> DAffine2 {
        let mut scale = size / own;
        let [across, upside, diagonal] = self.flips;
        if self.set.keeps_aspect {
            scale = Point::splat(scale.min_element());
        }
        let sign = |is_flipped| if is_flipped { -1.0 } else { 1.0 };
        let mut middle = size / 2.0 + self.set.offset * scale;
        let mut x_axis = Point::X * sign(across);
        let mut y_axis = Point::Y * sign(upside);
        if diagonal {
            (x_axis, y_axis) = (y_axis, x_axis);
            middle += (size.y - size.x) / 2.0;
        }
        DAffine2::from_cols(x_axis * scale.x, y_axis * scale.y, middle)
            * DAffine2::from_translation(-own / 2.0)
    }

    /// From its own pixels to those of a cell at the origin, on whose bottom left corner it stands.
    pub fn in_cell(&self, own: Point, cell_size: Point) -> DAffine2 {
        let size = if self.set.fills_cell { cell_size } else { own };
        DAffine2::from_translation(Point::Y * (cell_size.y - size.y)) * self.fitted(own, size)
    }
}

impl Object {
    /// From its own pixels to its layer's.
    pub fn placement(&self) -> DAffine2 {
        DAffine2::from_translation(self.at) * turn(self.rotation)
    }

    /// From the pixels of its tile, which has `own`, to its layer's.
    pub fn tile_placement(&self, tile: &Tile, own: Point) -> DAffine2 {
        let size = Point::select(self.size.cmpeq(Point::ZERO), own, self.size);
        self.placement()
            * DAffine2::from_translation(-size * tile.set.alignment)
            * tile.fitted(own, size)
    }

    fn tile(&self) -> Option<&Tile> {
        if let Shape::Tile(tile) = &self.shape { Some(tile) } else { None }
    }

    /// One with no class of its own has its tile's.
    pub fn class(&self) -> &str {
        self.tile().filter(|_| self.class.is_empty()).map_or(&self.class, Tile::class)
    }

    /// As in Tiled: its own, its template's, its tile's, and then its class's.
    pub fn property<'a>(&'a self, name: &str, classes: &'a Classes) -> Option<&'a String> {
        let own = self.properties.iter().find_map(|properties| properties.get(name));
        own.or_else(|| self.tile()?.info()?.properties.get(name))
            .or_else(|| classes.member("object", self.class(), name))
            .or_else(|| {
                classes.member("tile", self.tile().filter(|_| self.class.is_empty())?.class(), name)
            })
    }

    /// Its corners on its layer, and whether they enclose an area. A point has one, and text none.
    pub fn outline(&self) -> (Vec<Point>, bool) {
        let rim = || (0..24).map(|step| direction(f64::from(step) * TAU / 24.0));
        let (corners, is_closed) = match &self.shape {
            Shape::Tile(tile) => {
                let own = tile.size(Point::ONE);
                let placement = self.tile_placement(tile, own);
                return (
                    rectangle(own).into_iter().map(|at| placement.transform_point2(at)).collect(),
                    true,
                );
            }
            Shape::Text(_) => (Vec::new(), false),
            Shape::Polygon(corners) => (corners.to_vec(), true),
            Shape::Polyline(corners) => (corners.to_vec(), false),
            Shape::Point => (vec![Point::ZERO], false),
            _ if self.size == Point::ZERO => (vec![Point::ZERO], false),
            Shape::Rectangle => (rectangle(self.size), true),
            Shape::Ellipse => (rim().map(|way| (way + 1.0) / 2.0 * self.size).collect(), true),
            Shape::Capsule => {
                let half = self.size / 2.0;
                let radius = self.size.abs().min_element() / 2.0;
                (
                    rim()
                        .map(|way| half + way * radius + way.signum() * (half.abs() - radius))
                        .collect(),
                    true,
                )
            }
        };
        let placement = self.placement();
        (corners.into_iter().map(|at| placement.transform_point2(at)).collect(), is_closed)
    }
}

pub fn from_base64(text: &str) -> Result<Vec<u8>, base64::DecodeError> {
    base64::prelude::BASE64_STANDARD.decode(String::from_iter(text.split_whitespace()))
}

impl Chunk {
    /// The number of each cell's tile, row by row; none if it holds no data.
    pub fn unpack(&self, layer: &str) -> Result<Vec<u32>, Fault> {
        let count = self.size.element_product() as usize;
        let refuse =
            |why| Fault::new(format!("the tiles of layer \"{layer}\" {why}")).on_line(self.line);
        let numbers = if self.text.trim().is_empty() {
            return Ok(Vec::new());
        } else if self.is_base64 {
            self.unpack_bytes(count + 1)
        } else {
            let words = self.text.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty());
            let number =
                |word: &str| word.parse().map_err(|_| format!("\"{word:.20}\" is no tile").into());
            words.take(count + 1).map(number).collect()
        };
        match numbers.map_err(|error| refuse(format!("are damaged: {error}")))? {
            numbers if numbers.len() == count => Ok(numbers),
            _ => {
                Err(refuse(format!("do not match its size of {} by {}", self.size.x, self.size.y)))
            }
        }
    }

    /// It stops after `most` tiles, however much more the data would unpack to.
    fn unpack_bytes(&self, most: usize) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
        let packed = from_base64(&self.text)?;
        let reader: Box<dyn Read> = match self.compression.as_str() {
            "" => Box::new(&packed[..]),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
            "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..])?),
            other => return Err(format!("the compression \"{other}\" is not known").into()),
        };
        let mut bytes = Vec::new();
        reader.take(4 * most as u64).read_to_end(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)).collect())
    }
}
