//! A scene's model: its file, the edits to it, and the checked [`Stage`] that a run starts from.

mod briefing;
mod cast;
#[cfg(feature = "tools")]
mod copying;
mod dialogue;
#[cfg(feature = "tools")]
mod edit;
mod marks;
mod migrate;
mod props;
mod rules;
mod shipped;
mod stage;
#[cfg(feature = "tools")]
mod things;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use crate::tree::TimeOfDay;
pub use briefing::{Briefing, Interests};
pub use cast::{AgentSpec, Cast, MOST_AGENTS};
pub use dialogue::{CONVERSING_SCRIPTS, DIALOGUE_TREE};
#[cfg(feature = "tools")]
pub use edit::SceneEdit;
pub use props::{Item, PropSpec, Purpose, Usable, kind_in};
pub use rules::{Count, Demand, Rule, Surprise};
pub use shipped::Shipped;
pub use stage::{Files, Ground, Stage};
#[cfg(feature = "tools")]
pub use things::{Handle, Thing, USUAL_SIZE};

use crate::nav::BodyId;
use crate::tree::json::{self, Fault, Format, is_default};
use crate::tree::{FileId, FileKind, Json, Unknown};

/// The order of the fields is their order in a saved file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Scene {
    #[serde(skip_serializing_if = "is_default")]
    pub note: String,
    /// The editor shows this scene when the project is opened for the first time.
    #[serde(skip_serializing_if = "is_default")]
    pub open_first: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub map: Map,
    /// Seconds.
    #[serde(skip_serializing_if = "is_default")]
    pub tick: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub clock: DayClock,
    /// Present in a turn-based scene.
    #[serde(skip_serializing_if = "is_default")]
    pub turns: Option<Turns>,
    #[serde(skip_serializing_if = "is_default")]
    pub host: String,
    #[serde(skip_serializing_if = "is_default")]
    pub answers: Answers,
    #[serde(skip_serializing_if = "is_default")]
    pub shared: BTreeMap<String, Json>,
    #[serde(skip_serializing_if = "is_default")]
    pub places: BTreeMap<String, [f64; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub zones: BTreeMap<String, Zone>,
    #[serde(skip_serializing_if = "is_default")]
    pub doors: BTreeMap<String, Door>,
    #[serde(skip_serializing_if = "is_default")]
    pub routes: BTreeMap<String, Vec<Location>>,
    #[serde(skip_serializing_if = "is_default")]
    pub waypoints: BTreeMap<String, Waypoint>,
    /// What can be picked up.
    #[serde(skip_serializing_if = "is_default")]
    pub items: BTreeMap<String, Item>,
    /// What can be used.
    #[serde(skip_serializing_if = "is_default")]
    pub things: BTreeMap<String, Usable>,
    /// What the stand-in server knows.
    #[serde(skip_serializing_if = "is_default")]
    pub quests: BTreeMap<String, Quest>,
    #[serde(skip_serializing_if = "is_default")]
    pub agents: Vec<Agent>,
    /// Agents that scripts can spawn.
    #[serde(skip_serializing_if = "is_default")]
    pub templates: Vec<Agent>,
    #[serde(skip_serializing_if = "is_default")]
    pub events: Vec<Event>,
    /// What must be true in every run.
    #[serde(skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
    /// What a proof lets happen at any moment.
    #[serde(skip_serializing_if = "is_default")]
    pub surprises: Vec<Surprise>,
    /// Lua. A sweep ends a run once it is true.
    #[serde(skip_serializing_if = "is_default")]
    pub until: String,
    /// Lua by name, which a sweep reads at the end of each run.
    #[serde(skip_serializing_if = "is_default")]
    pub measures: BTreeMap<String, String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "{\"rows\": [...]} or {\"file\": \"...\"}")]
pub struct Map {
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub file: String,
    /// What each letter of the rows costs; 0 is a wall.
    #[serde(skip_serializing_if = "is_default")]
    pub terrain: BTreeMap<String, u8>,
    /// The Tiled layer whose tiles are walls.
    #[serde(skip_serializing_if = "is_default")]
    pub walls: String,
    /// The Tiled property that makes a tile a wall.
    #[serde(skip_serializing_if = "is_default")]
    pub wall_property: String,
    /// Whether the collision shapes of Tiled's tiles are walls. They are unless this is false.
    #[serde(skip_serializing_if = "is_default")]
    pub collision_shapes: Option<bool>,
    /// The cell of a Tiled map that is (0, 0) here.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<[i32; 2]>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a clock such as {\"start\": \"08:00\", \"day_seconds\": 240}")]
pub struct DayClock {
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<TimeOfDay>,
    #[serde(skip_serializing_if = "is_default")]
    pub day_seconds: Option<f64>,
    /// People are shown seconds, and not the time of day.
    #[serde(skip_serializing_if = "is_default")]
    pub in_seconds: bool,
    /// The game's time stands still while the player is in a conversation.
    #[serde(skip_serializing_if = "is_default")]
    pub stops_for_talk: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a place's name, or [x, y] in numbers")]
pub enum Location {
    Place(String),
    Point([f64; 2]),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "an agent such as {\"name\": \"tom\"}")]
pub struct Agent {
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub trees: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub at: Option<Location>,
    /// Degrees from east, turning towards south.
    #[serde(skip_serializing_if = "is_default")]
    pub facing: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub speed: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub force: Option<f64>,
    /// Degrees a second.
    #[serde(skip_serializing_if = "is_default")]
    pub turn_rate: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub radius: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub solid: Option<bool>,
    /// `#rrggbb`.
    #[serde(skip_serializing_if = "is_default")]
    pub color: String,
    #[serde(skip_serializing_if = "is_default")]
    pub health: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub sight: Option<f64>,
    /// Degrees.
    #[serde(skip_serializing_if = "is_default")]
    pub fov: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub reaction: Option<f64>,
    /// Degrees.
    #[serde(skip_serializing_if = "is_default")]
    pub aim_error: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub action_points: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub player: bool,
    /// The tree that plays a player's agent when no person does.
    #[serde(skip_serializing_if = "is_default")]
    pub stand_in: String,
    /// The title of the node of Yarn that begins when the player interacts with it.
    #[serde(skip_serializing_if = "is_default")]
    pub dialogue: String,
    #[serde(skip_serializing_if = "is_default")]
    pub crumbs: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub relations: BTreeMap<String, String>,
    /// What it carries at the start, by kind.
    #[serde(skip_serializing_if = "is_default")]
    pub items: BTreeMap<String, u32>,
    /// For each of its trees that declares an argument of that name.
    #[serde(skip_serializing_if = "is_default")]
    pub args: BTreeMap<String, Json>,
    #[serde(skip_serializing_if = "is_default")]
    pub bb: BTreeMap<String, Json>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "{} or {\"hero\": \"name\"}")]
pub struct Turns {
    /// The others take their turn only when this agent has spent an action point.
    #[serde(skip_serializing_if = "is_default")]
    pub hero: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A rectangle, or a circle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a zone such as {\"rect\": [0, 0, 4, 3]}")]
pub struct Zone {
    /// Left, top, width and height.
    #[serde(skip_serializing_if = "is_default")]
    pub rect: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "is_default")]
    pub at: Option<Location>,
    #[serde(skip_serializing_if = "is_default")]
    pub radius: Option<f64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a door such as {\"at\": [3.5, 1.5]}")]
pub struct Door {
    pub at: Location,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shut: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a waypoint such as {\"at\": [3.5, 1.5], \"links\": [\"gate\"]}")]
pub struct Waypoint {
    pub at: Location,
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Agent {
    /// Its own trees, and its stand-in's.
    pub fn all_trees(&self) -> impl Iterator<Item = &String> {
        self.trees.iter().chain((!self.stand_in.is_empty()).then_some(&self.stand_in))
    }

    /// Its name, or with a `count`, `name#1` and so on.
    pub fn names(&self) -> Vec<String> {
        match self.count {
            None | Some(1) => vec![self.name.clone()],
            Some(count) => (1..=count).map(|number| format!("{}#{number}", self.name)).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected true (every day), or a number of seconds")]
pub enum Repeat {
    Daily(bool),
    Seconds(f64),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "an event such as {\"tick\": 100, \"event\": \"Rain\"}")]
pub struct Event {
    #[serde(skip_serializing_if = "is_default")]
    pub tick: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub time: Option<TimeOfDay>,
    /// It falls at a seeded moment in this window.
    #[serde(skip_serializing_if = "is_default")]
    pub between: Option<[TimeOfDay; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub repeat: Option<Repeat>,
    /// Drawn each time that it is due.
    #[serde(skip_serializing_if = "is_default")]
    pub chance: Option<f64>,
    /// An agent's name, with or without its number. Empty means everyone.
    #[serde(skip_serializing_if = "is_default")]
    pub to: String,
    /// It may be left out if the event only sets shared values.
    #[serde(skip_serializing_if = "is_default")]
    pub event: String,
    #[serde(skip_serializing_if = "is_default")]
    pub data: Json,
    /// Values for the shared blackboard. Null clears a key.
    #[serde(skip_serializing_if = "is_default")]
    pub set: BTreeMap<String, Json>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Who picks among a dialogue's choices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Answers {
    #[default]
    First,
    Random,
    /// The dialogue waits until a person has answered.
    #[serde(skip)]
    Designer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a quest such as {\"kill\": \"wolf\", \"count\": 3}")]
pub struct Quest {
    /// A tag, or an agent's name with or without its number.
    pub kill: String,
    pub count: u32,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Event {
    /// Its name, or else that of a key which it sets.
    pub fn title(&self) -> &str {
        self.set.keys().next().filter(|_| self.event.is_empty()).unwrap_or(&self.event)
    }
}

impl Scene {
    pub const FORMAT: Format = Format { name: "pleach-scene", version: 3 };

    pub fn read(text: &str) -> Result<Self, Fault> {
        let mut data = json::parse(text)?;
        migrate::rules(&mut data);
        migrate::to_version_3(&mut data);
        migrate::dialogue(&mut data);
        let read = Self::FORMAT.open(data.clone());
        let read = read.or_else(|fault| Self::FORMAT.open(migrate::scene(data)).map_err(|_| fault));
        read.map_err(|fault| fault.located_in(text))
    }

    /// The canonical text of the file.
    pub fn write(&self) -> String {
        json::write(&Self::FORMAT.wrap(self))
    }

    /// Its agents, then its templates.
    pub fn all_agents(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().chain(&self.templates)
    }

    /// The name of each of its agents, tags, places, zones, doors, routes, items and things, and their kinds.
    pub fn defined_names(&self) -> impl Iterator<Item = &String> {
        let of_agents = self.all_agents().flat_map(|agent| {
            [&agent.name].into_iter().chain(&agent.tags).chain(agent.items.keys())
        });
        of_agents
            .chain(self.places.keys())
            .chain(self.zones.keys())
            .chain(self.doors.keys())
            .chain(self.routes.keys())
            .chain(self.items.iter().flat_map(|(name, item)| [name, &item.kind]))
            .chain(self.things.iter().flat_map(|(name, thing)| [name, &thing.kind]))
    }

    /// The Lua of its rules, its `until` and its measures.
    pub fn expressions(&self) -> impl Iterator<Item = &str> {
        let measures = self.measures.values().map(String::as_str);
        let all = self.rules.iter().filter_map(Rule::lua).chain([self.until.as_str()]);
        all.chain(measures).filter(|lua| !lua.is_empty())
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let rules = self.rules.iter_mut();
        let tests = rules.flat_map(|rule| rule.always.iter_mut().chain(&mut rule.eventually));
        tests.chain([&mut self.until]).chain(self.measures.values_mut())
    }

    /// Which of its agents a body was made from.
    pub fn entry_of(&self, body: BodyId) -> Option<usize> {
        let mut bodies = 0;
        self.agents.iter().position(|agent| {
            bodies += u64::from(agent.count.unwrap_or(1));
            u64::from(body.0) < bodies
        })
    }

    /// The first body that is made from this one of its agents.
    pub fn first_body(&self, entry: usize) -> BodyId {
        let earlier = self.agents.iter().take(entry);
        BodyId(earlier.fold(0, |sum: u32, agent| sum.saturating_add(agent.count.unwrap_or(1))))
    }

    /// The trees, the host script and the map that it names.
    pub fn files(&self) -> Vec<FileId> {
        let trees = self.all_agents().flat_map(Agent::all_trees).map(FileId::tree);
        let others = [FileId::script(&self.host), FileId::new(FileKind::Map, &self.map.file)];
        trees.chain(others.into_iter().filter(|file| !file.name.is_empty())).collect()
    }
}
