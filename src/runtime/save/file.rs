//! A save, and its JSON.

use serde::{Deserialize, Serialize};

use super::node::{SavedNode, SavedValue};
use super::packing;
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
        let mut save = parse(text).and_then(Self::from_data).map_err(refusal)?;
        save.forget_runs();
        Ok(save)
    }

    pub(super) fn from_data(data: Json) -> Result<Self, Fault> {
        packing::verify(&data)?;
        let file = FORMAT.open::<SaveFile>(data)?;
        match Random::from_state(file.random) {
            Some(_) if file.clock >= 0.0 => Ok(Self(file.into())),
            _ => Err(Fault::new("its \"clock\" or \"random\" is out of range")),
        }
    }

    pub(super) fn to_data(&self) -> Json {
        FORMAT.wrap(&self.0)
    }

    /// The number of each run that it holds.
    pub(crate) fn runs(&self) -> impl Iterator<Item = u64> {
        self.0.nodes.iter().map(|node| node.run).filter(|run| *run != 0)
    }

    /// The numbers mean nothing without the kit's state.
    pub(crate) fn forget_runs(&mut self) {
        for node in &mut self.0.nodes {
            node.run = 0;
        }
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        self.to_data().to_string()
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

/// Not the reader of trees: 3.0 must stay a float, as Lua had it.
pub(super) fn parse(text: &str) -> Result<Json, Fault> {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        match error.is_eof() {
            true => Fault::new(format!("not valid JSON, since it is cut short: {error}")),
            false => Fault::new(format!("not valid JSON: {error}")),
        }
    })
}

pub fn refusal(fault: Fault) -> Error {
    Error::Invalid(vec![format!("save: {}", fault.message)])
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
    /// The tree's keys that have a default, and have been set to nil since.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unset: Vec<String>,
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
