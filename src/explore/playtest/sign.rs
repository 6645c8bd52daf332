//! What a playtest waits for or expects: something that happens, or something that is so.

use serde::Deserialize;

use crate::NodeInfo;
use crate::nav::{Body, Point};
use crate::sim::{Happening, Record, Simulation, WorldState};
use crate::tree::{Json, did_you_mean};
use crate::words::shown;

#[derive(Debug, Deserialize)]
#[serde(expecting = "a sign, such as enters(\"tom\", \"Work\")")]
pub struct Sign {
    /// One agent, or all copies of one. Empty for a sign about the world.
    #[serde(default)]
    pub agent: String,
    #[serde(flatten)]
    what: What,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
enum What {
    Enters {
        node: String,
    },
    Exits {
        node: String,
        status: Option<Ending>,
    },
    Hears {
        event: String,
        #[serde(default)]
        data: Json,
    },
    Notifies {
        message: String,
        #[serde(default)]
        data: Json,
    },
    Prints {
        text: String,
    },
    Running {
        node: String,
    },
    At {
        place: Place,
        near: Option<f64>,
    },
    Has {
        key: String,
        #[serde(default)]
        value: Json,
    },
    Shares {
        key: String,
        #[serde(default)]
        value: Json,
    },
    Carries {
        item: String,
        count: Option<u64>,
    },
    Uses {
        thing: String,
    },
    Queues {
        thing: String,
    },
    Says {
        text: String,
    },
    Reads {
        text: String,
    },
    Offered {
        text: String,
        available: bool,
    },
    Journal {
        quest: String,
        stage: String,
    },
    Objective {
        quest: String,
        have: u64,
    },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Success,
    Failure,
    Skipped,
    Aborted,
}

impl Ending {
    fn word(&self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a place is a name, or { x, y }")]
pub enum Place {
    Named(String),
    Pair([f64; 2]),
    Fields { x: f64, y: f64 },
}

impl Place {
    pub fn point(&self, world: &WorldState) -> Result<Point, String> {
        match self {
            Self::Pair([x, y]) | Self::Fields { x, y } => Ok(Point::new(*x, *y)),
            Self::Named(name) => {
                world.target_named(name).map(|target| world.locate(target)).ok_or_else(|| {
                    let names = world
                        .nav
                        .landmarks
                        .spots()
                        .map(String::as_str)
                        .chain(world.bodies().map(|body| &*body.name));
                    format!(
                        "this scene has no place, zone or agent \"{name}\"{}",
                        did_you_mean(name, names)
                    )
                })
            }
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Pair([x, y]) | Self::Fields { x, y } => write!(f, "({x}, {y})"),
        }
    }
}

/// Whether `name` is that agent's, or is what it is a copy of.
pub fn is_called(agent: &str, name: &str) -> bool {
    agent.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}

/// As Lua would have it: 3 is 3.0, and an empty list is an empty table.
pub fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => {
            a == b || (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64()
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}

fn fits(data: &Json, wanted: &Json) -> bool {
    match wanted {
        Json::Null => true,
        Json::Object(fields) => fields.iter().all(|(key, wanted)| fits(&data[key], wanted)),
        _ => is_same(data, wanted),
    }
}

fn is_node(node: &NodeInfo, name: &str) -> bool {
    node.id == name || node.label == name
}

impl Sign {
    /// Whether it is about how things are now.
    pub fn is_state(&self) -> bool {
        !matches!(
            self.what,
            What::Enters { .. }
                | What::Exits { .. }
                | What::Hears { .. }
                | What::Notifies { .. }
                | What::Prints { .. }
        )
    }

    pub fn is_about_the_world(&self) -> bool {
        matches!(self.what, What::Shares { .. })
    }

    /// A misspelt name must not pass as something that never happened.
    pub fn check_names(
        &self,
        world: &WorldState,
        nodes: &[std::sync::Arc<NodeInfo>],
        conditions: impl Fn(&NodeInfo) -> bool,
    ) -> Result<(), String> {
        match &self.what {
            What::Enters { node } | What::Exits { node, .. } | What::Running { node } => {
                let mut named = nodes.iter().filter(|known| is_node(known, node)).peekable();
                if named.peek().is_none() {
                    let hint = did_you_mean(
                        node,
                        nodes.iter().flat_map(|known| [&known.label, &known.id]),
                    );
                    Err(format!("no tree of this scene has a node \"{node}\"{hint}"))
                } else if named.all(|known| conditions(known)) {
                    Err(format!(
                        "\"{node}\" is a condition, which is never entered; name a node that it lets run"
                    ))
                } else {
                    Ok(())
                }
            }
            What::At { place, .. } => place.point(world).map(drop),
            What::Uses { thing } | What::Queues { thing }
                if world.props_called(thing).is_empty() =>
            {
                let hint = did_you_mean(
                    thing,
                    world.prop_specs.iter().flat_map(|spec| [&spec.kind, &spec.name]),
                );
                Err(format!("this scene has no thing \"{thing}\"{hint}"))
            }
            What::Journal { quest, .. } | What::Objective { quest, .. } => {
                let known = || {
                    world
                        .agents
                        .iter()
                        .flat_map(|agent| &agent.belongings.journal)
                        .map(|entry| &entry.quest)
                };
                // A quest whose name is worked out by a script is not known before it begins.
                match did_you_mean(quest, known()) {
                    hint if hint.is_empty() || known().any(|name| name == quest) => Ok(()),
                    hint => Err(format!("no journal has a quest \"{quest}\"{hint}")),
                }
            }
            _ => Ok(()),
        }
    }

    pub fn shows_in(&self, record: &Record) -> bool {
        let happened = match (&self.what, &record.what) {
            (What::Enters { node }, Happening::Enter(entered)) => is_node(entered, node),
            (What::Exits { node, status }, Happening::Exit(ended, how)) => {
                is_node(ended, node)
                    && status.as_ref().is_none_or(|status| status.word() == how.as_str())
            }
            (
                What::Hears { event: wanted, data: fields },
                Happening::Event { name, data, dropped: false },
            )
            | (
                What::Notifies { message: wanted, data: fields },
                Happening::Notify { message: name, data },
            ) => name == wanted && fits(data, fields),
            (What::Prints { text }, Happening::Print(printed)) => printed.contains(text),
            _ => false,
        };
        happened && record.agent.as_ref().is_some_and(|agent| is_called(agent, &self.agent))
    }

    /// For how many agents it is so now.
    pub fn count_now(&self, simulation: &Simulation) -> usize {
        let world = simulation.world();
        if let What::Shares { key, value } = &self.what {
            let shared = crate::runtime::data::to_json(&mlua::Value::Table(
                simulation.library.shared().clone(),
            ));
            return is_same(&shared[key], value).into();
        }
        let claims = |body: &Body, thing: &str, has_a_place: bool| {
            world.agents[body.id.index()].claims.iter().any(|claim| {
                claim.seat.is_some() == has_a_place
                    && world.props_called(thing).contains(&claim.prop)
            })
        };
        let entry =
            |body: &Body, quest: &str| world.agents[body.id.index()].belongings.entry(quest);
        let dialogue = |body: &Body| {
            world.dialogues.iter().find(|dialogue| dialogue.talkers.contains(&body.id))
        };
        let is_saying = |saying: &crate::Saying, text: &String| {
            saying.text.contains(text) || saying.id.as_ref() == Some(text)
        };
        let holds = |body: &&Body| match &self.what {
            What::Carries { item, count } => count
                .map_or(world.carries(body.id, item) > 0, |count| {
                    world.carries(body.id, item) == count
                }),
            What::Uses { thing } => claims(body, thing, true) && body.motion.is_none(),
            What::Queues { thing } => claims(body, thing, false),
            What::Says { text } => world.agents[body.id.index()]
                .bubble
                .as_ref()
                .is_some_and(|(words, _)| words.contains(text)),
            What::Reads { text } => dialogue(body)
                .and_then(|dialogue| dialogue.line.as_ref())
                .is_some_and(|line| is_saying(line, text)),
            What::Offered { text, available } => dialogue(body).is_some_and(|dialogue| {
                let mut options = dialogue.options.iter();
                options.any(|option| option.available == *available && is_saying(option, text))
            }),
            What::Journal { quest, stage } => entry(body, quest)
                .is_some_and(|entry| entry.status.word() == stage || entry.stage == *stage),
            What::Objective { quest, have } => entry(body, quest).is_some_and(|entry| {
                entry.objectives.iter().any(|objective| objective.have == *have)
            }),
            What::Running { node } => simulation
                .brains(body.id)
                .iter()
                .flat_map(|brain| brain.running())
                .any(|running| is_node(running, node)),
            What::Has { key, value } => is_same(&simulation.blackboard(body.id)[key], value),
            What::At { place, near } => {
                let goal = match place {
                    Place::Named(name) => {
                        match world.nav.landmarks.zones.get(name).filter(|_| near.is_none()) {
                            Some(zone) => return zone.contains(body.at),
                            None => world.target_named(name).map(|target| world.locate(target)),
                        }
                    }
                    Place::Pair([x, y]) | Place::Fields { x, y } => Some(Point::new(*x, *y)),
                };
                goal.is_some_and(|goal| goal.distance(body.at) <= near.unwrap_or(1.0))
            }
            _ => false,
        };
        world.nav.bodies().filter(|body| is_called(&body.name, &self.agent)).filter(holds).count()
    }

    /// `tom to enter “Work”`, with `lead` in place of `to`.
    pub fn words(&self, lead: &str) -> String {
        let with = |data: &Json| {
            if data.is_null() { String::new() } else { format!(" with {}", shown(data)) }
        };
        let deed = match &self.what {
            What::Enters { node } => format!("enter “{node}”"),
            What::Exits { node, status: None } => format!("end “{node}”"),
            What::Exits { node, status: Some(status) } => {
                format!("end “{node}” as {}", status.word())
            }
            What::Hears { event, data } => format!("hear {event}{}", with(data)),
            What::Notifies { message, data } => format!("tell the server {message}{}", with(data)),
            What::Prints { text } => format!("print “{text}”"),
            What::Running { node } => format!("be running “{node}”"),
            What::At { place, .. } => format!("be at {place}"),
            What::Has { key, value } => format!("have {key} = {}", shown(value)),
            What::Shares { key, value } => {
                return format!("the world {lead} have {key} = {}", shown(value));
            }
            What::Carries { item, count: None } => format!("carry {item}"),
            What::Carries { item, count: Some(count) } => format!("carry {count} × {item}"),
            What::Uses { thing } => format!("be using {thing}"),
            What::Queues { thing } => format!("be queueing for {thing}"),
            What::Says { text } => format!("be saying “{text}”"),
            What::Reads { text } => format!("be reading “{text}”"),
            What::Offered { text, available: true } => format!("be offered “{text}”"),
            What::Offered { text, .. } => format!("be shown “{text}” greyed out"),
            What::Journal { quest, stage } => format!("have the quest {quest} at “{stage}”"),
            What::Objective { quest, have } => format!("have an objective of {quest} at {have}"),
        };
        format!("{} {lead} {deed}", self.agent)
    }
}
