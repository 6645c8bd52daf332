//! Draws any part of a map as Tiled does, at any scale. Only the window asks for this.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;
use std::sync::Arc;

use glam::{DAffine2, Vec3, Vec4};
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};
use rustc_hash::FxHashMap;

use super::model::{Content, Layer, Map, Picture, Shape, Source, Tile};
use super::reader::Reader;
use crate::nav::{Cell, Point};
use crate::project::map::ArtSource;

pub use super::model::Text;

/// A map with its tiles unpacked and its pictures decoded.
pub struct Art {
    map: Map,
    origin: Cell,
    /// By layer and chunk.
    numbers: Vec<Vec<Vec<u32>>>,
    pictures: HashMap<PictureKey, Option<Arc<RgbaImage>>>,
}

type PictureKey = (Source, Option<[u8; 3]>);

/// A part of a picture, and how its pixels come to lie on a layer.
struct Sprite {
    picture: Arc<RgbaImage>,
    corner: Point,
    size: Point,
    placement: DAffine2,
}

fn key(picture: &Picture) -> PictureKey {
    let bytes = |color: Vec4| (color.truncate() * 255.0).round().as_u8vec3().to_array();
    (picture.source.clone(), picture.transparent.map(bytes))
}

fn decode((source, transparent): &PictureKey) -> Option<Arc<RgbaImage>> {
    let (bytes, named) = match source {
        Source::File(path) => (&std::fs::read(path).ok()?[..], ImageFormat::from_path(path).ok()),
        Source::Embedded(bytes) => (&bytes[..], None),
        Source::Missing => return None,
    };
    // The `image` crate is built unoptimised. These two calls are generic, so they are compiled here, and are fast.
    let reader =
        ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes).ok().or(named)?);
    let mut picture = match reader.decode().ok()? {
        DynamicImage::ImageRgba8(picture) => picture,
        other => other.to(),
    };
    let clear =
        picture.pixels_mut().filter(|pixel| transparent.is_some_and(|own| pixel.0[..3] == own));
    for pixel in clear {
        pixel.0 = [0; 4];
    }
    Some(picture.into())
}

fn size_of(picture: &RgbaImage) -> Point {
    glam::UVec2::from(picture.dimensions()).as_dvec2()
}

/// The lowest and the highest corner of a rectangle at the origin, once it has been moved.
fn bounds(placement: DAffine2, size: Point) -> (Point, Point) {
    let corners = [Point::ZERO, Point::X, Point::ONE, Point::Y]
        .map(|share| placement.transform_point2(share * size));
    corners
        .into_iter()
        .fold((Point::INFINITY, Point::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)))
}

impl Art {
    /// None if the map can no longer be read.
    pub fn read(source: &ArtSource) -> Option<Self> {
        let map = Reader::new(&mut source.sources.clone()).map(&source.path).ok()?;
        let unpack = |layer: &Layer| match &layer.content {
            Content::Tiles(chunks) if layer.tint.w > 0.0 => {
                chunks.iter().map(|chunk| chunk.unpack(&layer.name).unwrap_or_default()).collect()
            }
            _ => Vec::new(),
        };
        let mut sets = BTreeMap::new();
        let mut wanted = Vec::new();
        sets.extend(map.tilesets.0.values().map(|set| (Arc::as_ptr(set), set)));
        for layer in &map.layers {
            match &layer.content {
                Content::Picture { picture, .. } => wanted.extend(picture),
                Content::Objects { objects, .. } => {
                    sets.extend(objects.iter().filter_map(|object| {
                        let Shape::Tile(tile) = &object.shape else { return None };
                        Some((Arc::as_ptr(&tile.set), &tile.set))
                    }))
                }
                _ => {}
            }
        }
        let of_tiles = sets
            .values()
            .flat_map(|set| set.tiles.values().flat_map(|tile| &tile.picture).chain(&set.picture));
        let mut pictures = HashMap::new();
        for picture in of_tiles.chain(wanted) {
            pictures.entry(key(picture)).or_insert_with_key(decode);
        }
        Some(Self {
            numbers: map.layers.iter().map(unpack).collect(),
            pictures,
            origin: source.origin,
            map,
        })
    }

    /// Whether it has pictures, and all of them could be read.
    pub fn is_whole(&self) -> bool {
        !self.pictures.is_empty() && self.pictures.values().all(Option::is_some)
    }

    /// The map's own pixels in a cell.
    pub fn cell_size(&self) -> Point {
        self.map.tile_size
    }

    /// Each text that shows, with the corner and the size of its object in cells.
    pub fn texts(&self) -> impl Iterator<Item = (&Text, Point, Point)> {
        self.map.layers.iter().filter(|layer| layer.tint.w > 0.0).flat_map(move |layer| {
            let objects = if let Content::Objects { objects, .. } = &layer.content {
                &objects[..]
            } else {
                &[]
            };
            objects.iter().filter(|object| !object.is_hidden).filter_map(move |object| {
                let Shape::Text(text) = &object.shape else { return None };
                let corner = (object.at + layer.offset) / self.cell_size() - self.origin.as_dvec2();
                Some((&**text, corner, object.size / self.cell_size()))
            })
        })
    }

    fn picture(&self, picture: &Picture) -> Option<Arc<RgbaImage>> {
        self.pictures.get(&key(picture))?.clone()
    }

    /// `place` is given the tile's size. An animated tile shows its first frame.
    fn sprite(&self, tile: &Tile, place: impl Fn(Point) -> DAffine2) -> Option<Sprite> {
        let set = &tile.set;
        let id = tile.info().and_then(|info| info.first_frame).unwrap_or(tile.id);
        let own = set.tiles.get(&id).and_then(|info| Some((info.picture.as_ref()?, info.part)));
        let picture = self.picture(own.map(|(picture, _)| picture).or(set.picture.as_ref())?)?;
        let (corner, size) = match own {
            Some((_, part)) => part.unwrap_or((Point::ZERO, size_of(&picture))),
            None => {
                let step = set.tile_size + set.spacing;
                let columns = ((size_of(&picture).x - set.margin + set.spacing) / step.x) as u32;
                let place = glam::UVec2::new(id.checked_rem(columns)?, id / columns);
                (place.as_dvec2() * step + set.margin, set.tile_size)
            }
        };
        Some(Sprite { picture, corner, size, placement: place(size) })
    }

    /// The cells from `corner` on, so many of them, as a picture of `pixels`. Its colours are
    /// premultiplied by their alpha.
    pub fn draw(&self, corner: Point, cells: Point, pixels: [u32; 2]) -> RgbaImage {
        let background =
            self.map.background.map_or(Vec4::ZERO, |color| (color * color.w).with_w(color.w));
        let fill = (background * 255.0).round().as_u8vec4().to_array();
        let mut image = RgbaImage::from_pixel(pixels[0], pixels[1], fill.into());
        let to_image = DAffine2::from_scale(size_of(&image) / cells / self.cell_size())
            * DAffine2::from_translation(-(corner + self.origin.as_dvec2()) * self.cell_size());
        for (layer, numbers) in
            self.map.layers.iter().zip(&self.numbers).filter(|(layer, _)| layer.tint.w > 0.0)
        {
            let to_image = to_image * DAffine2::from_translation(layer.offset);
            let mut brush = Brush {
                image: &mut image,
                to_image,
                tint: layer.tint,
                blend: blend_mode(&layer.blend_mode),
            };
            match &layer.content {
                Content::Group => {}
                Content::Tiles(_) => self.draw_tiles(&mut brush, layer, numbers),
                Content::Objects { objects, by_height } => {
                    let mut shown =
                        Vec::from_iter(objects.iter().filter(|object| !object.is_hidden));
                    if *by_height {
                        shown.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
                    }
                    for object in shown {
                        let Shape::Tile(tile) = &object.shape else { continue };
                        brush.tint.w = layer.tint.w * (1.0 - object.transparency);
                        if let Some(sprite) =
                            self.sprite(tile, |size| object.tile_placement(tile, size))
                        {
                            brush.paint(&sprite, Point::ZERO, [false; 2]);
                        }
                    }
                }
                Content::Picture { picture, repeats } => {
                    if let Some(picture) =
                        picture.as_ref().and_then(|picture| self.picture(picture))
                    {
                        let corner = Point::ZERO;
                        let size = size_of(&picture);
                        brush.paint(
                            &Sprite { picture, corner, size, placement: DAffine2::IDENTITY },
                            corner,
                            *repeats,
                        );
                    }
                }
            }
        }
        image
    }

    fn draw_tiles(&self, brush: &mut Brush, layer: &Layer, numbers: &[Vec<u32>]) {
        let (Content::Tiles(chunks), cell) = (&layer.content, self.cell_size()) else { return };
        // A tile may reach into the view from a cell outside it.
        let reach = self
            .map
            .tilesets
            .0
            .values()
            .map(|set| (set.tile_size + set.offset.abs()).max_element());
        let reach = reach.fold(cell.max_element(), f64::max);
        let (low, high) = bounds(brush.to_image.inverse(), size_of(brush.image));
        let low = ((low - reach) / cell).floor().as_ivec2();
        let high = ((high + reach) / cell).ceil().as_ivec2();
        // Rows are drawn whole and in order, whatever chunks they are made of.
        let mut rows = Vec::new();
        for (chunk, numbers) in chunks.iter().zip(numbers) {
            let own = numbers.chunks(chunk.size.x as usize).zip(chunk.corner.y..);
            rows.extend(
                own.filter(|(_, y)| (low.y..high.y).contains(y))
                    .map(|(row, y)| (y, chunk.corner.x, row)),
            );
        }
        let sign = |word| if self.map.render_order.contains(word) { -1 } else { 1 };
        let way = Cell::new(sign("left"), sign("up"));
        rows.sort_by_key(|(y, x, _)| (y * way.y, x * way.x));
        let mut sprites = FxHashMap::default();
        for (y, first, row) in rows {
            let (from, to) = (low.x.max(first), high.x.min(first + row.len() as i32));
            for x in (from..to).map(|x| if way.x > 0 { x } else { to - 1 - (x - from) }) {
                let sprite =
                    sprites.entry(row[(x - first) as usize]).or_insert_with_key(|number| {
                        let tile = self.map.tilesets.tile(*number)?;
                        self.sprite(&tile, |size| tile.in_cell(size, cell))
                    });
                if let Some(sprite) = sprite {
                    brush.paint(sprite, Cell::new(x, y).as_dvec2() * cell, [false; 2]);
                }
            }
        }
    }
}

/// Mixes one part of the colour below with that of the colour above, as the W3C's compositing
/// specification defines the modes. None is plain painting over.
fn blend_mode(name: &str) -> Option<fn(f32, f32) -> f32> {
    fn hard_light(below: f32, above: f32) -> f32 {
        if above <= 0.5 { 2.0 * below * above } else { 1.0 - 2.0 * (1.0 - below) * (1.0 - above) }
    }
    Some(match name {
        "add" => |below, above| (below + above).min(1.0),
        "multiply" => |below, above| below * above,
        "screen" => |below, above| below + above - below * above,
        "overlay" => |below, above| hard_light(above, below),
        "darken" => f32::min,
        "lighten" => f32::max,
        "color-dodge" => |below, above| (below / (1.0 - above).max(1e-6)).min(1.0),
        "color-burn" => |below, above| 1.0 - ((1.0 - below) / above.max(1e-6)).min(1.0),
        "hard-light" => hard_light,
        "soft-light" => |below, above| {
            below
                + (2.0 * above - 1.0)
                    * if above <= 0.5 { below * (1.0 - below) } else { below.sqrt() - below }
        },
        "difference" => |below, above| (below - above).abs(),
        "exclusion" => |below, above| below + above - 2.0 * below * above,
        _ => return None,
    })
}

/// Paints one layer.
struct Brush<'a> {
    image: &'a mut RgbaImage,
    /// From the layer's pixels to the image's.
    to_image: DAffine2,
    tint: Vec4,
    blend: Option<fn(f32, f32) -> f32>,
}

impl Brush<'_> {
    /// Gives each pixel of the image the colour that the sprite has at its centre.
    fn paint(&mut self, sprite: &Sprite, shift: Point, repeats: [bool; 2]) {
        let placement = self.to_image * DAffine2::from_translation(shift) * sprite.placement;
        let (low, high) = bounds(placement, sprite.size);
        let repeats = repeats.into();
        let whole = size_of(self.image);
        let low = Point::select(repeats, Point::ZERO, (low - 0.5).ceil()).as_uvec2();
        let high = Point::select(repeats, whole, (high - 0.5).ceil().min(whole)).as_uvec2();
        if low.cmpge(high).any() {
            return;
        }
        let back = placement.inverse();
        let is_plain = self.tint == Vec4::ONE && self.blend.is_none();
        for y in low.y..high.y {
            for x in low.x..high.x {
                let mut at = back.transform_point2(Point::new(x.into(), y.into()) + 0.5) + 1e-7;
                if repeats.any() {
                    at = Point::select(repeats, at.rem_euclid(sprite.size), at);
                }
                let is_inside = at.cmpge(Point::ZERO).all() && at.cmplt(sprite.size).all();
                let at = (at + sprite.corner).as_uvec2();
                match sprite
                    .picture
                    .get_pixel_checked(at.x, at.y)
                    .filter(|pixel| is_inside && pixel[3] > 0)
                {
                    Some(pixel) if is_plain && pixel[3] == u8::MAX => {
                        self.image.put_pixel(x, y, *pixel)
                    }
                    Some(pixel) => self.mix(x, y, pixel.0),
                    None => {}
                }
            }
        }
    }

    fn mix(&mut self, x: u32, y: u32, above: [u8; 4]) {
        let color = |bytes: [u8; 4]| Vec4::from(bytes.map(f32::from)) / 255.0;
        let pixel = self.image.get_pixel_mut(x, y);
        let below = color(pixel.0);
        let above = color(above) * self.tint;
        let mut own = above.truncate();
        if let Some(blend) = self.blend.filter(|_| below.w > 0.0) {
            own = own.lerp(
                Vec3::from([0, 1, 2].map(|part| blend(below[part] / below.w, own[part]))),
                below.w,
            );
        }
        pixel.0 = (below.lerp(own.extend(1.0), above.w) * 255.0 + 0.5).as_u8vec4().to_array();
    }
}
