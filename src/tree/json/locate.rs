//! The line on which a value stood. The text is read again only when there is something to report.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// One step from a JSON value to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum PathPart {
    Key(String),
    Index(usize),
}

impl From<&str> for PathPart {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for PathPart {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// The line of the value that `path` leads to, in a text that parses.
pub fn line_of(text: &str, path: &[PathPart]) -> Option<u32> {
    let mut reader = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    reader.disable_recursion_limit();
    // The reader tells its position only in an error, so the search stops with one.
    let stop = Seek(path).deserialize(&mut reader).err()?;
    Some(stop.line() as u32)
}

struct Seek<'a>(&'a [PathPart]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        if self.0.is_empty() { reader.deserialize_unit(self) } else { reader.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("nothing")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [PathPart::Index(wanted), rest @ ..] = self.0 else {
            return Err(Error::custom("found"));
        };
        for _ in 0..*wanted {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Seek(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match self.0 {
                [PathPart::Key(wanted)] if *wanted == key => return Err(Error::custom("found")),
                [PathPart::Key(wanted), rest @ ..] if *wanted == key => {
                    entries.next_value_seed(Seek(rest))?
                }
                _ => drop(entries.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
