//! Tiled's JSON files, as the elements that its XML files have, so that one reader serves both.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::project::xml::{Element, too_deep};
use crate::tree::json::Fault;
use crate::tree::limits;

/// Values stay text until they are needed: a layer's tiles would take twenty times the room as
/// parsed JSON.
type Fields<'a> = BTreeMap<String, &'a RawValue>;

pub fn parse(text: &str) -> Result<Element, Fault> {
    let whole = serde_json::from_str(text).map_err(|error| {
        Fault::new(format!("not valid JSON: {error}")).on_line(error.line() as u32)
    })?;
    let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut root = Converter { text, breaks }.element("", whole, 0)?;
    let is_map = root.get("orientation").is_some();
    root.tag = root.get("type").unwrap_or(if is_map { "map" } else { "tileset" }).to_owned();
    Ok(root)
}

/// Nothing, if the value has another shape.
fn read<'a, T: Deserialize<'a> + Default>(raw: &'a RawValue) -> T {
    serde_json::from_str(raw.get()).unwrap_or_default()
}

/// Text without its quotes, and any other value as it stands.
fn plain(raw: &RawValue) -> String {
    read::<Option<String>>(raw).unwrap_or_else(|| raw.get().to_owned())
}

/// The items of a list. Before Tiled 1.2 some lists were objects, whose items come with a key.
fn items(raw: &RawValue) -> Vec<(Option<String>, &RawValue)> {
    let keyed = read::<Fields>(raw).into_iter().map(|(key, item)| (Some(key), item));
    read::<Vec<&RawValue>>(raw).into_iter().map(|item| (None, item)).chain(keyed).collect()
}

struct Converter<'a> {
    text: &'a str,
    /// Where each line ends.
    breaks: Vec<usize>,
}

impl Converter<'_> {
    fn bare<const N: usize>(
        &self,
        tag: &str,
        raw: &RawValue,
        given: [(&str, String); N],
    ) -> Element {
        let at = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        Element {
            tag: tag.to_owned(),
            attributes: given.map(|(name, value)| (name.to_owned(), value)).into(),
            line: self.breaks.partition_point(|end| *end < at) as u32 + 1,
            ..Element::default()
        }
    }

    fn properties(&self, raw: &RawValue) -> Element {
        let property = |(key, item): (Option<String>, &RawValue)| {
            let field = |name| read::<Fields>(item).get(name).map(|raw| plain(raw));
            let (name, value) = match key {
                Some(name) => (name, plain(item)),
                None => (field("name").unwrap_or_default(), field("value").unwrap_or_default()),
            };
            self.bare("property", item, [("name", name), ("value", value)])
        };
        let children = items(raw).into_iter().map(property).collect();
        Element { children, ..self.bare("properties", raw, []) }
    }

    fn element(&self, tag: &str, raw: &RawValue, depth: usize) -> Result<Element, Fault> {
        let mut element = self.bare(tag, raw, []);
        let fields = read::<Fields>(raw);
        if depth > limits::DEPTH {
            return Err(too_deep().on_line(element.line));
        }
        let text_of = |name: &str| fields.get(name).map(|raw| plain(raw)).unwrap_or_default();
        let data = |value: &RawValue| {
            let encoding = if text_of("encoding") == "base64" { "base64" } else { "csv" };
            let form = [("encoding", encoding.into()), ("compression", text_of("compression"))];
            self.bare("data", value, form)
        };
        for (name, &value) in &fields {
            let list = |tag: &str| -> Result<Vec<Element>, Fault> {
                let item = |(key, item): (Option<String>, _)| {
                    let mut element = self.element(tag, item, depth + 1)?;
                    element.attributes.extend(key.map(|id| ("id".to_owned(), id)));
                    Ok(element)
                };
                items(value).into_iter().map(item).collect()
            };
            let children = &mut element.children;
            match name.as_str() {
                "layers" => children.extend(list("")?.into_iter().map(|layer| {
                    let tag = layer.get("type").unwrap_or_default().replace("tilelayer", "layer");
                    Element { tag, ..layer }
                })),
                "tilesets" | "objects" | "tiles" => children.extend(list(&name[..name.len() - 1])?),
                "animation" => children
                    .push(Element { children: list("frame")?, ..self.bare(name, value, []) }),
                "chunks" => children.push(Element { children: list("chunk")?, ..data(value) }),
                "data" => {
                    let text = plain(value).trim_matches(['[', ']']).to_owned();
                    match tag {
                        "chunk" => element.text = text,
                        _ => children.push(Element { text, ..data(value) }),
                    }
                }
                "properties" => children.push(self.properties(value)),
                "tileproperties" => {
                    children.extend(items(value).into_iter().map(|(id, own)| Element {
                        children: vec![self.properties(own)],
                        ..self.bare("tile", own, [("id", id.unwrap_or_default())])
                    }))
                }
                "image" => {
                    let [width, height, trans] =
                        ["imagewidth", "imageheight", "transparentcolor"].map(text_of);
                    let own = [
                        ("source", plain(value)),
                        ("width", width),
                        ("height", height),
                        ("trans", trans),
                    ];
                    children.push(self.bare(name, value, own));
                }
                "polygon" | "polyline" => {
                    let point = |(_, point): (_, &RawValue)| {
                        let point = read::<Fields>(point);
                        ["x", "y"]
                            .map(|axis| point.get(axis).map_or("0", |raw| raw.get()))
                            .join(",")
                    };
                    let points = Vec::from_iter(items(value).into_iter().map(point)).join(" ");
                    children.push(self.bare(name, value, [("points", points)]));
                }
                "ellipse" | "point" | "capsule" if value.get() == "true" => {
                    children.push(self.bare(name, value, []));
                }
                "text" if tag == "text" => element.text = plain(value),
                "text" | "tileoffset" | "objectgroup" | "object" | "tileset" => {
                    children.push(self.element(name, value, depth + 1)?);
                }
                _ if value.get().starts_with(['[', '{']) || value.get() == "null" => {}
                _ => element.attributes.push((name.clone(), plain(value))),
            }
        }
        Ok(element)
    }
}
