//! Text to plain data. Key order and `3.0` for `3` make no difference to the result.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Map;

use super::{Fault, number};
use crate::tree::{Json, limits};

/// A node takes two levels: itself and its `children`. A bundle adds a few around a tree.
const NESTING: usize = 2 * limits::DEPTH + limits::DATA_DEPTH + 8;

pub fn parse(text: &str) -> Result<Json, Fault> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let data = Strict { depth: 0 }.deserialize(&mut reader);
    data.and_then(|data| reader.end().map(|()| data)).map_err(|error| explain(&error, text))
}

fn explain(error: &serde_json::Error, text: &str) -> Fault {
    let full = error.to_string();
    let cause = full.rsplit_once(" at line ").map_or(full.as_str(), |(cause, _)| cause);
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let here = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let message = match cause {
        _ if error.is_data() => cause.to_owned(),
        _ if text.trim().is_empty() => "the file is empty".to_owned(),
        _ if error.is_eof() => {
            "the file ends too soon; a closing quote, ] or } is missing".to_owned()
        }
        _ if here.starts_with(['/', '#']) => {
            "JSON has no comments; put the words in a \"note\"".to_owned()
        }
        _ if here.starts_with(['\'', '“', '”', '‘']) => {
            "JSON needs straight double quotes (\")".to_owned()
        }
        _ if here.starts_with("<<<<<<<") => "the file holds a merge conflict".to_owned(),
        "trailing comma" => "JSON allows no trailing comma before ] or }".to_owned(),
        _ => format!("not valid JSON: {cause} (column {})", error.column()),
    };
    Fault { line: Some(error.line().max(1) as u32), ..Fault::new(message) }
}

#[derive(Clone, Copy)]
struct Strict {
    depth: usize,
}

impl Strict {
    fn deeper<E: Error>(self) -> Result<Self, E> {
        if self.depth == NESTING {
            let nodes = limits::DEPTH;
            let data = limits::DATA_DEPTH;
            return Err(E::custom(format!(
                "nested too deep; the limit is {nodes} levels of nodes and {data} of data"
            )));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

impl<'de> DeserializeSeed<'de> for Strict {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Json, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let inner = self.deeper()?;
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(inner)? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let inner = self.deeper()?;
        let mut fields = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if fields.contains_key(&key) {
                return Err(Error::custom(format!(
                    "duplicate key: \"{key}\" is given twice; remove one"
                )));
            }
            fields.insert(key, entries.next_value_seed(inner)?);
        }
        fields.sort_keys();
        Ok(fields.into())
    }
}
