//! The one reader and writer behind trees, scenes and bundles: strict about what is ambiguous,
//! able to say on which line a value stood, and canonical in what it writes.

mod locate;
mod parse;
mod write;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use locate::{PathPart, line_of};
pub use parse::parse;
pub use write::write;

use super::{FileId, Json, Problem, did_you_mean};

/// Why a text could not be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub message: String,
    pub line: Option<u32>,
    path: Vec<PathPart>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None, path: Vec::new() }
    }

    /// The fault is in the value that `path` leads to.
    pub fn at(mut self, path: Vec<PathPart>) -> Self {
        self.path = path;
        self
    }

    pub fn on_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    /// What was read stood under these keys of a larger file.
    pub fn within(mut self, keys: &[&str]) -> Self {
        self.path.splice(0..0, keys.iter().map(|&key| key.into()));
        self
    }

    /// Finds the fault's line in the text that was read.
    pub fn located_in(mut self, text: &str) -> Self {
        if self.line.is_none() && !self.path.is_empty() {
            self.line = line_of(text, &self.path);
        }
        self
    }

    /// As a message about a file that is not among a project's own.
    pub fn in_file(self, path: &std::path::Path) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", path.display(), self.message)
    }

    pub fn into_problem(self, file: &FileId) -> Problem {
        Problem::error(file, self.message).at_line(self.line)
    }
}

/// The `format` and `version` that a file starts with.
pub struct Format {
    pub name: &'static str,
    pub version: u64,
}

impl Format {
    /// Checks the header, and reads the rest as a `T`.
    pub fn open<T: DeserializeOwned>(&self, mut data: Json) -> Result<T, Fault> {
        self.take_header(&mut data)?;
        from_json(data)
    }

    /// Checks the header, takes it out, and returns its version.
    pub fn take_header(&self, data: &mut Json) -> Result<u64, Fault> {
        let Self { name, version: newest } = self;
        let mut take = |field| data.as_object_mut().and_then(|fields| fields.shift_remove(field));
        let refuse = |field: &str, message| Err(Fault::new(message).at(vec![field.into()]));
        match take("format") {
            Some(format) if format == *name => {}
            Some(other) => {
                return refuse("format", format!("\"format\" is {other}, not \"{name}\""));
            }
            None => return refuse("format", format!("the file lacks \"format\": \"{name}\"")),
        }
        match take("version").map(|version| (version.as_u64(), version)) {
            Some((Some(version), _)) if (1..=*newest).contains(&version) => Ok(version),
            Some((Some(version @ 1..), _)) => refuse(
                "version",
                format!(
                    "this file is version {version}, newer than this Pleach reads ({newest}); update Pleach"
                ),
            ),
            Some((_, other)) => {
                refuse("version", format!("\"version\" must be a number such as 1, not {other}"))
            }
            None => refuse("version", "the file lacks \"version\": 1".to_owned()),
        }
    }

    /// The document's fields, after the header.
    pub fn wrap(&self, document: &impl Serialize) -> Json {
        let mut file = serde_json::json!({ "format": self.name, "version": self.version });
        if let (Json::Object(file), Ok(Json::Object(fields))) =
            (&mut file, serde_json::to_value(document))
        {
            file.extend(fields);
        }
        file
    }
}

/// Reads plain data as a `T`; a fault says which field is wrong.
pub fn from_json<'a, T: DeserializeOwned>(
    data: impl serde::Deserializer<'a, Error = serde_json::Error>,
) -> Result<T, Fault> {
    use serde_path_to_error::Segment;
    serde_path_to_error::deserialize(data).map_err(|error| {
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(PathPart::Index(*index)),
            Segment::Map { key } => Some(PathPart::Key(key.clone())),
            _ => None,
        });
        let path: Vec<PathPart> = steps.collect();
        let field = path.iter().rev().find_map(|step| match step {
            PathPart::Key(key) => Some(format!("\"{key}\": ")),
            PathPart::Index(_) => None,
        });
        Fault::new(field.unwrap_or_default() + &plainly(&error.inner().to_string())).at(path)
    })
}

/// Serde's words as a designer's.
fn plainly(message: &str) -> String {
    if let Some((typed, choices)) =
        message.strip_prefix("unknown variant `").and_then(|rest| rest.split_once("`, "))
    {
        let hint = did_you_mean(typed, choices.split('`').skip(1).step_by(2));
        return format!("\"{typed}\" is not known; {}{hint}", choices.replace('`', "\""));
    }
    if let Some(field) = message.strip_prefix("missing field ") {
        return format!("{} is missing here", field.replace('`', "\""));
    }
    let mismatch =
        message.strip_prefix("invalid type: ").or(message.strip_prefix("invalid value: "));
    let Some((found, wanted)) = mismatch.and_then(|rest| rest.rsplit_once(", expected ")) else {
        return message.to_owned();
    };
    let wanted = match wanted {
        "f64" | "f32" => "a number",
        "u8" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "i32" | "i64" => "a whole number",
        "a boolean" => "true or false",
        "a string" | "string or map" => "text in quotes",
        "a sequence" => "a list in [ ]",
        "a map" => "fields in { }",
        other => other,
    };
    let found = match found.split_once(' ') {
        Some(("string", text)) => format!("the text {text}"),
        _ if found == "sequence" => "a list".to_owned(),
        _ if found == "map" => "fields in { }".to_owned(),
        _ => found.split('`').nth(1).unwrap_or(found).to_owned(),
    };
    format!("expected {wanted}, but found {found}")
}

/// A number as files hold it: `3`, never `3.0`. What JSON cannot hold becomes null.
pub fn number(value: f64) -> Json {
    const EXACT: f64 = (1u64 << 53) as f64;
    if value.fract() == 0.0 && value.abs() <= EXACT {
        Json::from(value as i64)
    } else {
        Json::from(value)
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
