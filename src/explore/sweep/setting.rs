//! One value of a scene that a sweep can vary.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Summary;
use crate::nav::kind_of;
use crate::project::Project;
use crate::scene::{Agent, Scene, Stage, Thing};
use crate::sim::Simulation;
use crate::tree::{Declaration, FileId, FileKind, Json, composed, did_you_mean, json};

/// The fields of an agent that say who it is or what it runs, or that are varied name by name.
const FIXED: [&str; 5] = ["name", "trees", "stand_in", "args", "bb"];

/// An agent is given by its place among the scene's agents and templates.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Field(usize, String),
    Key(usize, String),
    Argument(usize, String),
    Shared(String),
}

fn agent_fields() -> Vec<String> {
    let schema = schemars::schema_for!(Agent).to_value();
    let names = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
    names.filter(|name| !FIXED.contains(&name.as_str())).cloned().collect()
}

fn agent(scene: &Scene, entry: usize) -> &Agent {
    scene.agents.get(entry).unwrap_or_else(|| &scene.templates[entry - scene.agents.len()])
}

fn agent_mut(scene: &mut Scene, entry: usize) -> &mut Agent {
    match entry.checked_sub(scene.agents.len()) {
        Some(template) => &mut scene.templates[template],
        None => &mut scene.agents[entry],
    }
}

type Declared<'a> = BTreeMap<&'a String, &'a Declaration>;

fn arguments<'a>(project: &'a Project, agent: &Agent) -> Declared<'a> {
    agent.trees.iter().filter_map(|tree| project.tree(tree)).flat_map(|tree| &tree.args).collect()
}

/// The keys that the agent's trees and their subtrees declare.
fn keys<'a>(project: &'a Project, agent: &Agent) -> Declared<'a> {
    let files = project.uses(agent.all_trees().map(FileId::tree)).0;
    let trees = files.iter().filter(|file| file.kind == FileKind::Tree);
    trees.filter_map(|file| project.tree(&file.name)).flat_map(|tree| &tree.blackboard).collect()
}

fn summary(project: &Project, scene: &Scene) -> Summary {
    let mut summary = project.summary_of_files(scene.files());
    for lua in scene.expressions() {
        summary.add_expression(lua);
    }
    summary
}

impl Setting {
    pub fn named(scene: &Scene, what: &str) -> Result<Self, String> {
        let what = composed(what);
        // A name may have a dot in it, so the longest that fits is meant.
        let fitting = scene.all_agents().enumerate().filter_map(|(entry, agent)| {
            Some((entry, what.strip_prefix(&*composed(&agent.name))?.strip_prefix('.')?))
        });
        let shared = what.strip_prefix("shared.").map(|key| Self::Shared(key.to_owned()));
        let Some((entry, rest)) = fitting.min_by_key(|(_, rest)| rest.len()) else {
            return shared.ok_or_else(|| no_owner(scene, &what));
        };
        match rest.split_once('.') {
            Some(("bb", key)) => Ok(Self::Key(entry, key.to_owned())),
            Some(("args", name)) => Ok(Self::Argument(entry, name.to_owned())),
            _ if agent_fields().iter().any(|field| field == rest) => {
                Ok(Self::Field(entry, rest.to_owned()))
            }
            _ => shared.ok_or_else(|| no_field(&agent(scene, entry).name, rest)),
        }
    }

    /// Refuses a key or an argument that nothing knows, and a value that its declaration does not allow.
    pub fn verify(&self, project: &Project, scene: &Scene, values: &[Json]) -> Result<(), String> {
        let unknown = |what: String, name: &str, known: BTreeSet<&String>| {
            let lack = format!("{what} \"{name}\"{}", did_you_mean(name, &known));
            if known.contains(&name.to_owned()) { Ok(()) } else { Err(lack) }
        };
        let declared = match self {
            Self::Field(..) => None,
            Self::Argument(entry, name) => {
                let agent = agent(scene, *entry);
                let declared = arguments(project, agent);
                let what = format!("the trees of \"{}\" have no argument", agent.name);
                unknown(what, name, declared.keys().copied().collect())?;
                declared.get(name).copied()
            }
            Self::Key(entry, key) => {
                let agent = agent(scene, *entry);
                let declared = keys(project, agent);
                let reads = summary(project, scene).bb.reads;
                let known = declared.keys().copied().chain(agent.bb.keys()).chain(&reads.named);
                let known = BTreeSet::from_iter(known);
                if !reads.is_anything || !did_you_mean(key, &known).is_empty() {
                    unknown("nothing declares or reads the key".to_owned(), key, known)?;
                }
                declared.get(key).copied()
            }
            Self::Shared(key) => {
                let reads = summary(project, scene).shared.reads;
                let known = scene.shared_values().map(|(key, _)| key).chain(&reads.named);
                let known = BTreeSet::from_iter(known);
                if !reads.is_anything || !did_you_mean(key, &known).is_empty() {
                    unknown("nothing sets or reads the shared key".to_owned(), key, known)?;
                }
                None
            }
        };
        let Some(declared) = declared else { return Ok(()) };
        for value in values {
            let param = declared.as_param("");
            if let Some(fault) = param.refusal(value) {
                return Err(format!("it {fault}"));
            }
        }
        Ok(())
    }

    pub fn set(&self, scene: &mut Scene, value: &Json) -> Result<(), String> {
        let (values, name) = match self {
            Self::Field(entry, field) => {
                let agent = agent_mut(scene, *entry);
                let mut fields =
                    serde_json::to_value(&*agent).map_err(|error| error.to_string())?;
                fields[field] = value.clone();
                *agent = json::from_json(fields).map_err(|fault| fault.message)?;
                return Ok(());
            }
            Self::Key(entry, key) => (&mut agent_mut(scene, *entry).bb, key),
            Self::Argument(entry, name) => (&mut agent_mut(scene, *entry).args, name),
            Self::Shared(key) => (&mut scene.shared, key),
        };
        values.insert(name.clone(), value.clone());
        Ok(())
    }

    /// The agent or the template that it belongs to.
    pub fn owner(&self, scene: &Scene) -> Option<Thing> {
        let (Self::Field(entry, _) | Self::Key(entry, _) | Self::Argument(entry, _)) = self else {
            return None;
        };
        Some(entry.checked_sub(scene.agents.len()).map_or(Thing::Agent(*entry), Thing::Template))
    }

    /// Whether a game that has just been loaded has the save's value in the place of this one.
    pub fn is_overruled(&self, simulation: &Simulation, value: &Json) -> bool {
        let differs = |found: &Json| match value.as_f64() {
            Some(number) => found.as_f64().is_none_or(|found| (found - number).abs() > 1e-9),
            None => found != value,
        };
        let entry = match self {
            Self::Shared(key) => return differs(&simulation.shared_blackboard()[key]),
            Self::Field(entry, _) | Self::Key(entry, _) | Self::Argument(entry, _) => *entry,
        };
        let copies = simulation.agents_called(&agent(&simulation.stage.scene, entry).name);
        copies.into_iter().any(|id| {
            let spec = simulation.world()[id].spec.clone();
            match self {
                Self::Field(_, field) => match field.as_str() {
                    "speed" => differs(&spec.speed.into()),
                    "reaction" => differs(&spec.reaction.into()),
                    "aim_error" => differs(&spec.aim_error.to_degrees().into()),
                    other => ["at", "facing", "items"].contains(&other),
                },
                Self::Key(_, key) => differs(&simulation.blackboard(id)[key]),
                // Every brain's save holds its arguments.
                _ => true,
            }
        })
    }
}

fn no_owner(scene: &Scene, what: &str) -> String {
    let Some((owner, _)) = what.split_once('.') else {
        return "write AGENT.FIELD, AGENT.bb.KEY, AGENT.args.NAME or shared.KEY".to_owned();
    };
    let names = || scene.all_agents().map(|agent| agent.name.as_str());
    match names().find(|name| *name == kind_of(owner)) {
        Some(name) => format!("the copies of an agent share their values; write \"{name}\""),
        None => {
            let hint = did_you_mean(owner, names().chain(["shared"]));
            format!("the scene has no agent \"{owner}\"{hint}")
        }
    }
}

fn no_field(agent: &str, field: &str) -> String {
    let mut hint = did_you_mean(field, agent_fields());
    if hint.is_empty() {
        hint = format!("; for a key write {agent}.bb.KEY, and for an argument {agent}.args.NAME");
    }
    format!("an agent has no field \"{field}\" that can be varied{hint}")
}

/// A number that could be varied.
#[derive(Clone, Debug, PartialEq)]
pub struct Tunable {
    /// An agent's name, or `shared`.
    pub owner: String,
    /// What follows the owner's name, such as `health` or `args.damage`.
    pub path: String,
    pub value: f64,
}

/// The numbers of each agent, and then the shared ones.
pub fn tunables(project: &Project, stage: &Stage) -> Vec<Tunable> {
    let mut all = Vec::new();
    let mut add = |owner: &str, path: String, value: Option<f64>| {
        all.extend(value.map(|value| Tunable { owner: owner.to_owned(), path, value }));
    };
    let fields = agent_fields();
    for cast in stage.cast.iter().chain(&stage.templates) {
        let agent = &cast.agent;
        let body = &cast.spec.body;
        let usual = [
            ("health", cast.spec.health),
            ("speed", body.speed),
            ("count", f64::from(agent.count.unwrap_or(1))),
            ("sight", body.sight),
            ("reaction", body.reaction),
            ("aim_error", agent.aim_error.unwrap_or(0.0)),
        ];
        for (field, value) in usual {
            add(&agent.name, field.to_owned(), Some(value));
        }
        let given = serde_json::to_value(agent).unwrap_or_default();
        for field in fields.iter().filter(|field| usual.iter().all(|(known, _)| known != field)) {
            add(&agent.name, field.clone(), given[field].as_f64());
        }
        let boards = [
            ("args", arguments(project, agent), &agent.args),
            ("bb", keys(project, agent), &agent.bb),
        ];
        for (board, declared, given) in boards {
            let defaults = declared.into_iter().map(|(name, declared)| (name, &declared.default));
            for (name, value) in BTreeMap::from_iter(defaults.chain(given)) {
                add(&agent.name, format!("{board}.{name}"), value.as_f64());
            }
        }
    }
    for (key, value) in &stage.scene.shared {
        add("shared", key.clone(), value.as_f64());
    }
    all
}
