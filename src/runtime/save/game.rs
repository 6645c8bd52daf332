//! A whole game as one save, and its JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::file::{Save, SavedEvent, parse, refusal};
use super::packing;
use crate::chance::{Random, derive_seed};
use crate::runtime::report::Error;
use crate::tree::Json;
use crate::tree::json::{Fault, Format, is_default};

const FORMAT: Format = Format { name: "pleach-game", version: 1 };

/// Every brain under its agent's name, the shared blackboard and the kit.
/// [`Library::save`](crate::Library::save) makes one, and [`Library::restore`](crate::Library::restore) takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct GameSave(pub(crate) Box<GameFile>);

/// Empty lists are left out, as in a brain's save.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameFile {
    /// How many runs of nodes there had been. No later run may have the number of a saved one.
    pub runs: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub agents: BTreeMap<String, SavedAgent>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared: SavedBoard,
    /// As the kit has written it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kit: Json,
    /// What a world adds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub world: Json,
    /// What the game adds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Json,
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedAgent {
    /// That of its first brain. A brain that has another holds its own `bb`.
    #[serde(skip_serializing_if = "is_default")]
    pub blackboard: Option<SavedBoard>,
    #[serde(skip_serializing_if = "is_default")]
    pub brains: Vec<NestedSave>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedBoard {
    #[serde(skip_serializing_if = "is_default")]
    pub values: Json,
    /// The keys that are not saved, and keep whatever the game has given them.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Vec<String>,
}

/// A brain's save with its own header, so that it has a version of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct NestedSave(pub Save);

impl Serialize for NestedSave {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_data().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NestedSave {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let save = Save::from_data(Json::deserialize(deserializer)?);
        save.map(Self).map_err(|fault| serde::de::Error::custom(fault.message))
    }
}

impl GameSave {
    /// Reads what [`to_json`](Self::to_json) wrote, or the Lua runtime's save as JSON.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        Self::read(text).map_err(refusal)
    }

    pub(crate) fn read(text: &str) -> Result<Self, Fault> {
        parse(text).and_then(Self::from_data)
    }

    pub(crate) fn from_data(data: Json) -> Result<Self, Fault> {
        let file: GameFile = FORMAT.open(data)?;
        let boards = file.agents.values().flat_map(|agent| &agent.blackboard);
        for board in boards.chain([&file.shared]) {
            packing::verify(&board.values)?;
            if !matches!(board.values, Json::Null | Json::Array(_) | Json::Object(_)) {
                return Err(Fault::new("the \"values\" of a blackboard are no table"));
            }
        }
        packing::verify(&file.kit)?;
        let brains = file.agents.values().flat_map(|agent| &agent.brains);
        if file.runs > 1 << 53 || brains.flat_map(|brain| brain.0.runs()).any(|run| run > file.runs)
        {
            return Err(Fault::new("its \"runs\" is out of range"));
        }
        Ok(Self(file.into()))
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        self.to_data().to_string()
    }

    /// The text of a file that people may keep under version control.
    pub(crate) fn write(&self) -> String {
        format!("{:#}\n", self.to_data())
    }

    pub(crate) fn to_data(&self) -> Json {
        FORMAT.wrap(&self.0)
    }

    /// The same save with data of the game's own in it, such as where its bodies stand.
    pub fn with_host_data(mut self, data: serde_json::Value) -> Self {
        self.0.host = data;
        self
    }

    /// What [`with_host_data`](Self::with_host_data) was given, or null.
    pub fn host_data(&self) -> &serde_json::Value {
        &self.0.host
    }

    /// The name of an agent and of a tree, for each brain that it holds.
    pub fn brains(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.agents.iter().flat_map(|(name, agent)| {
            agent.brains.iter().map(move |brain| (name.as_str(), brain.0.tree()))
        })
    }

    /// Each value that is not plain data and is not in the save, such as `hero: bb.path`.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.0.left_out.iter().map(String::as_str)
    }

    /// Adds an event that was on its way to the agent's brains, or to one run of theirs.
    pub(crate) fn add_event(&mut self, agent: &str, event: &str, data: &Json, run: Option<u64>) {
        let brains = self.0.agents.get_mut(agent).into_iter().flat_map(|agent| &mut agent.brains);
        for NestedSave(Save(file)) in brains {
            let place = file.nodes.iter().position(|node| Some(node.run) == run);
            if run.is_none() || place.is_some() {
                let to = place.map(|place| place as f64 + 1.0);
                file.events.push(SavedEvent { event: event.to_owned(), data: data.clone(), to });
            }
        }
    }

    /// Gives each brain a new stream of draws.
    pub(crate) fn reseed(&mut self, seed: u64) {
        for (name, agent) in &mut self.0.agents {
            for (index, NestedSave(Save(file))) in agent.brains.iter_mut().enumerate() {
                let seed = derive_seed(seed, &format!("brain {index} of {name}"));
                file.random = Random::new(seed).state();
            }
        }
    }
}
