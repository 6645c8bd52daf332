//! Reads a map with its tilesets and templates. What Tiled can do without is a warning here too.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec4;

use super::classes::Classes;
use super::json;
use super::model::*;
use crate::nav::{Cell, Point};
use crate::project::map::{Sources, too_large};
use crate::project::xml::{self, Element};
use crate::tree::json::Fault;

/// Cells in all of a map's layers together: sixteen layers of the largest size.
const MOST_CELLS: u64 = 1 << 28;

pub struct Reader<'a> {
    pub sources: &'a mut Sources,
    pub warnings: BTreeSet<String>,
    tilesets: HashMap<PathBuf, Arc<Tileset>>,
    templates: HashMap<PathBuf, Object>,
    cells: u64,
}

/// Tiled keeps positions in single precision.
fn number(element: &Element, name: &str, usual: f32) -> Result<f64, Fault> {
    let Some(text) = element.get(name).filter(|text| !text.is_empty()) else {
        return Ok(usual.into());
    };
    let refuse = |_| element.fault(format!("{name} must be a number, not \"{text}\""));
    text.trim().parse::<f32>().map(f64::from).map_err(refuse)
}

fn pair(element: &Element, names: [&str; 2], usual: Point) -> Result<Point, Fault> {
    Ok(Point::new(
        number(element, names[0], usual.x as f32)?,
        number(element, names[1], usual.y as f32)?,
    ))
}

fn whole(element: &Element, name: &str) -> Result<Option<u32>, Fault> {
    let read = |text: &str| {
        let refuse = |_| element.fault(format!("{name} must be a whole number, not \"{text}\""));
        text.trim().parse().map_err(refuse)
    };
    element.get(name).map(read).transpose()
}

fn flag(element: &Element, name: &str) -> Option<bool> {
    element.get(name).map(|text| !["0", "false"].contains(&text))
}

/// `#RRGGBB` or `#AARRGGBB`, as red, green, blue and alpha.
fn color(element: &Element, name: &str) -> Option<Vec4> {
    let digits = element.get(name)?.trim_start_matches('#');
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    let alpha = if digits.len() > 6 { alpha } else { u8::MAX };
    Some(Vec4::from([red, green, blue, alpha].map(f32::from)) / 255.0)
}

/// Where words such as "topleft" point, as a share of a size. What they leave out is the middle.
fn alignment(words: &str) -> Point {
    let share =
        |low, high| (1.0 + f64::from(words.contains(high)) - f64::from(words.contains(low))) / 2.0;
    Point::new(share("left", "right"), share("top", "bottom"))
}

fn properties(element: &Element) -> Properties {
    let all = element.all("properties").flat_map(|list| list.all("property"));
    all.filter_map(|one| {
        Some((one.get("name")?.into(), one.get("value").unwrap_or(&one.text).into()))
    })
    .collect()
}

/// Of an object or a tile. Only Tiled 1.9 called it `class`.
fn class(element: &Element) -> Option<&str> {
    element.get("type").into_iter().chain(element.get("class")).find(|name| !name.is_empty())
}

fn points(element: &Element) -> Result<Arc<[Point]>, Fault> {
    let point = |text: &str| {
        let (x, y) = text.split_once(',')?;
        Some(glam::Vec2::new(x.parse().ok()?, y.parse().ok()?).as_dvec2())
    };
    let all: Option<_> =
        element.get("points").unwrap_or_default().split_whitespace().map(point).collect();
    all.ok_or_else(|| element.fault(format!("the points of a {} are damaged", element.tag)))
}

/// The oldest layers have an element for each cell, which is put into the usual list at once.
fn adopt(parent: &mut Element, child: Element) {
    if child.tag == "tile" && ["data", "chunk"].contains(&parent.tag.as_str()) {
        parent.text.extend([child.get("gid").unwrap_or("0"), ","]);
    } else {
        parent.children.push(child);
    }
}

fn beside(file: &Path, name: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(name.replace('\\', "/"))
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a mut Sources) -> Self {
        let (warnings, tilesets, templates) = Default::default();
        Self { sources, warnings, tilesets, templates, cells: 0 }
    }

    fn document(&mut self, path: &Path, tag: &str) -> Result<Element, Fault> {
        let text = self.sources.text(path)?;
        let is_xml = text.trim_start().starts_with('<');
        let root = if is_xml { xml::parse_with(&text, adopt)? } else { json::parse(&text)? };
        if root.tag == tag { Ok(root) } else { Err(Fault::new(format!("it is not a Tiled {tag}"))) }
    }

    /// Reads a file that the map names, or warns that it does without.
    fn other<T: Default>(
        &mut self,
        (tag, name, path): (&str, &str, &Path),
        read: impl FnOnce(&mut Self, &Element) -> Result<T, Fault>,
    ) -> T {
        self.document(path, tag).and_then(|root| read(self, &root)).unwrap_or_else(|fault| {
            let cause = fault.in_file(Path::new(name));
            self.warnings.insert(format!("the map does without the {tag} {cause}"));
            T::default()
        })
    }

    /// No tiles are unpacked yet, and their number is known to be within the limits.
    pub fn map(&mut self, path: &Path) -> Result<Map, Fault> {
        let root = self.document(path, "map")?;
        let orientation = root.get("orientation").unwrap_or("orthogonal");
        let tile_size = pair(&root, ["tilewidth", "tileheight"], Point::ZERO)?;
        if orientation != "orthogonal" {
            return Err(root.fault(format!(
                "only orthogonal maps are supported, and this one is {orientation}"
            )));
        } else if !(tile_size.is_finite() && tile_size.min_element() >= 1.0) {
            return Err(root.fault("the map needs a tilewidth and a tileheight".to_owned()));
        }
        let mut map = Map {
            size: pair(&root, ["width", "height"], Point::ZERO)?.as_ivec2().max(Cell::ZERO),
            is_infinite: flag(&root, "infinite") == Some(true),
            tile_size,
            render_order: root.get("renderorder").unwrap_or_default().to_owned(),
            background: color(&root, "backgroundcolor"),
            classes: Classes::read(self.sources, path, &mut self.warnings),
            tilesets: self.tilesets(&root, path)?,
            layers: Vec::new(),
        };
        self.add_layers(&mut map, root, None, path)?;
        Ok(map)
    }

    fn tilesets(&mut self, owner: &Element, file: &Path) -> Result<Tilesets, Fault> {
        let mut all = Tilesets::default();
        for element in owner.all("tileset") {
            let set = match element.get("source").map(|name| (name, beside(file, name))) {
                None => self.tileset(element, file)?.into(),
                Some((_, path)) if self.tilesets.contains_key(&path) => {
                    self.tilesets[&path].clone()
                }
                Some((name, path)) => {
                    let set =
                        self.other(("tileset", name, &path), |own, root| own.tileset(root, &path));
                    self.tilesets.entry(path).or_insert(set.into()).clone()
                }
            };
            all.0.insert(whole(element, "firstgid")?.unwrap_or(1), set);
        }
        Ok(all)
    }

    fn tileset(&mut self, element: &Element, file: &Path) -> Result<Tileset, Fault> {
        let offset = element.child("tileoffset").map(|own| pair(own, ["x", "y"], Point::ZERO));
        let anchor = element.get("objectalignment").filter(|words| *words != "unspecified");
        let mut set = Tileset {
            tile_size: pair(element, ["tilewidth", "tileheight"], Point::ZERO)?,
            spacing: number(element, "spacing", 0.0)?,
            margin: number(element, "margin", 0.0)?,
            offset: offset.transpose()?.unwrap_or_default(),
            alignment: alignment(anchor.unwrap_or("bottomleft")),
            fills_cell: element.get("tilerendersize") == Some("grid"),
            keeps_aspect: element.get("fillmode") == Some("preserve-aspect-fit"),
            picture: self.picture(element, file)?,
            ..Tileset::default()
        };
        for tile in element.all("tile") {
            let info = set.tiles.entry(whole(tile, "id")?.unwrap_or(0)).or_default();
            info.properties.extend(properties(tile));
            if let Some(class) = class(tile) {
                class.clone_into(&mut info.class);
            }
            if let Some(picture) = self.picture(tile, file)? {
                let size = pair(tile, ["width", "height"], Point::ZERO)?;
                info.part = Some((pair(tile, ["x", "y"], Point::ZERO)?, size))
                    .filter(|_| size != Point::ZERO);
                info.picture = Some(picture);
            }
            for shape in tile.all("objectgroup").flat_map(|group| group.all("object")) {
                info.collision.push(object(shape, Object::default(), &Tilesets::default())?);
            }
            if let Some(frame) = tile.child("animation").and_then(|frames| frames.child("frame")) {
                info.first_frame = whole(frame, "tileid")?;
            }
        }
        Ok(set)
    }

    fn picture(&mut self, owner: &Element, file: &Path) -> Result<Option<Picture>, Fault> {
        let Some(element) = owner.child("image") else { return Ok(None) };
        let source =
            match (element.get("source").filter(|name| !name.is_empty()), element.child("data")) {
                (Some(name), _) => self.sources.picture(&beside(file, name)).map_or_else(
                    |fault| {
                        let cause = fault.message;
                        self.warnings.insert(format!(
                            "the map is drawn without the picture {name}: {cause}"
                        ));
                        Source::Missing
                    },
                    Source::File,
                ),
                (None, Some(data)) => from_base64(&data.text)
                    .map_or(Source::Missing, |bytes| Source::Embedded(bytes.into())),
                (None, None) => return Ok(None),
            };
        let size = pair(element, ["width", "height"], Point::ZERO)?;
        Ok(Some(Picture { source, size, transparent: color(element, "trans") }))
    }

    fn add_layers(
        &mut self,
        map: &mut Map,
        owner: Element,
        group: Option<usize>,
        file: &Path,
    ) -> Result<(), Fault> {
        let above = group.map(|index| (map.layers[index].offset, map.layers[index].tint));
        let (offset, tint) = above.unwrap_or((Point::ZERO, Vec4::ONE));
        for mut element in owner.children {
            // Before Tiled 0.15 a picture's offset was called its position.
            let mut usual_offset = Point::ZERO;
            let content = match element.tag.as_str() {
                "group" => Content::Group,
                "layer" => Content::Tiles(self.chunks(&mut element, map.size)?),
                "objectgroup" => {
                    let objects = element.all("object").map(|own| {
                        let template = own.get("template").map(|name| self.template(name, file));
                        object(own, template.unwrap_or_default(), &map.tilesets)
                    });
                    let by_height = element.get("draworder") != Some("index");
                    Content::Objects { objects: objects.collect::<Result<_, _>>()?, by_height }
                }
                "imagelayer" => {
                    usual_offset = pair(&element, ["x", "y"], Point::ZERO)?;
                    let repeats =
                        ["repeatx", "repeaty"].map(|name| flag(&element, name) == Some(true));
                    Content::Picture { picture: self.picture(&element, file)?, repeats }
                }
                _ => continue,
            };
            let opacity = number(&element, "opacity", 1.0)?
                * f64::from(flag(&element, "visible") != Some(false));
            let own_tint = color(&element, "tintcolor").unwrap_or(Vec4::ONE);
            let is_group = matches!(content, Content::Group);
            map.layers.push(Layer {
                name: element.get("name").unwrap_or_default().to_owned(),
                class: element.get("class").unwrap_or_default().to_owned(),
                group,
                offset: offset + pair(&element, ["offsetx", "offsety"], usual_offset)?,
                tint: tint * own_tint * Vec4::ONE.with_w(opacity.clamp(0.0, 1.0) as f32),
                blend_mode: element.get("mode").unwrap_or_default().to_owned(),
                properties: properties(&element),
                content,
            });
            if is_group {
                self.add_layers(map, element, Some(map.layers.len() - 1), file)?;
            }
        }
        Ok(())
    }

    fn chunks(&mut self, layer: &mut Element, map_size: Cell) -> Result<Vec<Chunk>, Fault> {
        let corner = pair(layer, ["x", "y"], Point::ZERO)?;
        let size = pair(layer, ["width", "height"], map_size.as_dvec2())?;
        let mut chunks = Vec::new();
        for mut data in layer.children.extract_if(.., |child| child.tag == "data") {
            let is_base64 = data.get("encoding") == Some("base64");
            let compression = data.get("compression").unwrap_or_default().to_owned();
            let parts = Vec::from_iter(data.children.extract_if(.., |part| part.tag == "chunk"));
            let whole = Some(data).filter(|data| parts.is_empty() && !data.text.trim().is_empty());
            for part in parts.into_iter().chain(whole) {
                let size = pair(&part, ["width", "height"], size)?;
                too_large(size.x as usize, size.y as usize)
                    .map_err(|fault| fault.on_line(part.line))?;
                self.cells += size.element_product() as u64;
                if self.cells > MOST_CELLS {
                    return Err(part.fault(format!(
                        "the layers are past the limit of {MOST_CELLS} cells in all"
                    )));
                }
                let corner = (corner + pair(&part, ["x", "y"], Point::ZERO)?)
                    .clamp_length_max(1e9)
                    .as_ivec2();
                let size = size.as_ivec2();
                let compression = compression.clone();
                chunks.push(Chunk {
                    corner,
                    size,
                    is_base64,
                    compression,
                    text: part.text,
                    line: part.line,
                });
            }
        }
        Ok(chunks)
    }

    fn template(&mut self, name: &str, file: &Path) -> Object {
        let path = beside(file, name);
        if !self.templates.contains_key(&path) {
            let found = self.other(("template", name, &path), |own, root| {
                let element = root.child("object").ok_or_else(|| Fault::new("it has no object"))?;
                object(element, Object::default(), &own.tilesets(root, &path)?)
            });
            self.templates.insert(path.clone(), found);
        }
        self.templates[&path].clone()
    }
}

/// What the element leaves out is the template's.
fn object(element: &Element, template: Object, tilesets: &Tilesets) -> Result<Object, Fault> {
    let mut shape = whole(element, "gid")?
        .and_then(|gid| tilesets.tile(gid))
        .map_or(template.shape, Shape::Tile);
    for child in &element.children {
        shape = match child.tag.as_str() {
            "ellipse" => Shape::Ellipse,
            "capsule" => Shape::Capsule,
            "point" => Shape::Point,
            "polygon" => Shape::Polygon(points(child)?),
            "polyline" => Shape::Polyline(points(child)?),
            "text" => Shape::Text(Arc::new(Text {
                words: child.text.clone(),
                height: number(child, "pixelsize", 16.0)?,
                color: color(child, "color").unwrap_or(Vec4::W),
                wraps: flag(child, "wrap") == Some(true),
                alignment: alignment(
                    &[child.get("halign").unwrap_or("left"), child.get("valign").unwrap_or("top")]
                        .concat(),
                ),
            })),
            _ => continue,
        };
    }
    let [inherited, _] = template.properties;
    Ok(Object {
        name: element.get("name").filter(|name| !name.is_empty()).map_or(template.name, Arc::from),
        class: class(element).map_or(template.class, Arc::from),
        at: pair(element, ["x", "y"], Point::ZERO)?,
        size: pair(element, ["width", "height"], template.size)?,
        rotation: number(element, "rotation", template.rotation as f32)?,
        shape,
        is_hidden: flag(element, "visible").map_or(template.is_hidden, |is_visible| !is_visible),
        transparency: 1.0 - number(element, "opacity", 1.0 - template.transparency)? as f32,
        properties: [properties(element).into(), inherited],
        line: element.line,
    })
}
