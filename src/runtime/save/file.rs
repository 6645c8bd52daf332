//! A save, and its JSON.

use serde::{Deserialize, Serialize};

use super::node::{SavedNode, SavedValue};
use crate::chance::Random;
use crate::runtime::report::{Error, Status};
use crate::tree::Json;
use crate::tree::json::{Fault, Format, is_default};

const FORMAT: Format = Format { name: "pleach-save", version: 2 };

/// What a brain needs to go on in another process. [`Brain::save`](crate::Brain::save) makes one,
/// and [`Spawn::restore`](crate::Spawn::restore) takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Save(pub(crate) Box<SaveFile>);

impl Save {
    /// Reads what [`to_json`](Self::to_json) wrote, or the Lua runtime's save as JSON.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        // Not the reader of trees: 3.0 must stay a float, as Lua had it.
        let data = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let file = data
            .map_err(|error| Fault::new(format!("not valid JSON: {error}")))
            .and_then(|data| FORMAT.open::<SaveFile>(data));
        let file = file.and_then(|file| match Random::from_state(file.random) {
            Some(_) if file.clock >= 0.0 => Ok(file),
            _ => Err(Fault::new("its \"clock\" or \"random\" is out of range")),
        });
        file.map(|file| Self(file.into()))
            .map_err(|fault| Error::Invalid(vec![format!("save: {}", fault.message)]))
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        FORMAT.wrap(&self.0).to_string()
    }

    /// The name of the tree that the brain ran.
    pub fn tree(&self) -> &str {
        &self.0.tree
    }

    /// The key of each value that is not plain data, has no [id](crate::ObjectIds), and so is not in the save, such as `bb.target`.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.0.left_out.iter().map(String::as_str)
    }
}

/// Empty lists are left out, since JSON libraries for Lua do not agree on how to write one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SaveFile {
    pub tree: String,
    pub clock: f64,
    pub random: [f64; 2],
    pub root: SavedRoot,
    pub status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fate: Fate,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bb: Json,
    /// The root's `args` as they are, and those that the game gave.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<SavedValue>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub given: Vec<SavedValue>,
    /// Those that run, parents first, and those that count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes: Vec<SavedNode>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Vec<SavedEvent>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SavedRoot {
    Due,
    Running,
    Ended,
    Stopped,
}

/// Whether an agent is alive, has died or has left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    #[default]
    Alive,
    Dead,
    Left,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedEvent {
    pub event: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub data: Json,
    /// The one of `nodes`, counted from 1, that it is for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to: Option<f64>,
}
