//! A scene's agents and templates, checked.

use std::collections::{BTreeMap, HashSet};

use super::stage::{StageBuilder, steps};
use super::{Agent, Scene};
use crate::nav::{BodySpec, Cell, Point, SLOWEST_REACTION, cell_of, centre};
use crate::runtime::verify::Sizes;
use crate::tree::FileId;
use crate::tree::json::PathPart;
use crate::tree::limits::SCENE_NODES;

/// Agents in a run, counting every copy and everyone who is spawned.
pub const MOST_AGENTS: usize = 100_000;
const FIELDS: [&str; 17] = [
    "name",
    "count",
    "trees",
    "at",
    "speed",
    "radius",
    "color",
    "health",
    "sight",
    "player",
    "stand_in",
    "dialogue",
    "tags",
    "relations",
    "items",
    "args",
    "bb",
];

/// What an agent is made with.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSpec {
    pub body: BodySpec,
    pub color: Option<[u8; 3]>,
    pub health: f64,
    pub player: bool,
    pub relations: BTreeMap<String, String>,
    /// What it carries at the start. No count is 0.
    pub items: BTreeMap<String, u64>,
}

impl Default for AgentSpec {
    fn default() -> Self {
        Self {
            body: BodySpec::default(),
            color: None,
            health: 100.0,
            player: false,
            relations: BTreeMap::new(),
            items: BTreeMap::new(),
        }
    }
}

/// One entry of the scene's agents, with its numbers checked and its place found.
#[derive(Clone, Debug, PartialEq)]
pub struct Cast {
    pub agent: Agent,
    pub at: Point,
    pub spec: AgentSpec,
}

impl StageBuilder<'_> {
    /// The agents, and the templates.
    pub fn cast(&mut self, scene: &Scene) -> (Vec<Cast>, Vec<Cast>) {
        let total: usize = scene.all_agents().map(|agent| agent.count.unwrap_or(1) as usize).sum();
        if total > MOST_AGENTS {
            self.error(
                steps!["agents"],
                format!("the scene has {total} agents, past the limit of {MOST_AGENTS}"),
            );
            return Default::default();
        }
        let files = self.files;
        let mut sizes = Sizes::new(|name| files.tree_named(name));
        let mut nodes = 0;
        for agent in &scene.agents {
            let each: usize = agent.trees.iter().map(|tree| sizes.nodes(tree)).sum();
            nodes = each.saturating_mul(agent.count.unwrap_or(1) as usize).saturating_add(nodes);
        }
        if nodes > SCENE_NODES {
            self.error(
                steps!["agents"],
                format!(
                    "the agents' trees have {nodes} nodes in all, past the limit of {SCENE_NODES}; \
                     use fewer agents or smaller trees"
                ),
            );
        }
        let mut agents = self.entries("agents", &scene.agents);
        let mut templates = self.entries("templates", &scene.templates);
        super::dialogue::give_tree(scene, files, agents.iter_mut().chain(&mut templates));
        (agents, templates)
    }

    fn entries(&mut self, list: &str, agents: &[Agent]) -> Vec<Cast> {
        let size = self.grid.size();
        let mut cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| Cell::new(x, y)));
        let usual_spot = centre(cells.find(|cell| self.grid.is_open(*cell)).unwrap_or_default());
        let mut names = HashSet::new();
        let mut cast = Vec::new();
        for (index, agent) in agents.iter().enumerate() {
            let here = steps![list, index];
            let who = format!("agent \"{}\"", agent.name);
            if agent.name.is_empty() {
                self.error(here, format!("agent {} needs a \"name\"", index + 1));
            } else if let Some(twice) =
                agent.names().into_iter().find(|name| !names.insert(name.clone()))
            {
                self.error(
                    steps![list, index, "name"],
                    format!("two agents are named \"{twice}\""),
                );
            }
            let found =
                agent.at.as_ref().and_then(|at| self.locate(steps![list, index, "at"], &who, at));
            let at = found.unwrap_or(usual_spot);
            if self.grid.index(cell_of(at)).is_some() && !self.grid.is_open(cell_of(at)) {
                self.error(
                    steps![list, index, "at"],
                    format!("{who} stands in a wall, at [{}, {}]", at.x, at.y),
                );
            }
            cast.push(Cast { agent: agent.clone(), at, spec: self.spec(here, &who, agent) });
        }
        cast
    }

    fn spec(&mut self, here: &[PathPart], who: &str, agent: &Agent) -> AgentSpec {
        let field = |name: &str| [here, steps![name]].concat();
        self.unknown(here, &agent.unknown, &FIELDS);
        for tree in &agent.trees {
            match tree.is_empty() {
                true => self.error(&field("trees"), format!("{who} has a tree with no name")),
                false => self.reference(&field("trees"), &FileId::tree(tree)),
            }
        }
        self.reference(&field("stand_in"), &FileId::tree(&agent.stand_in));
        let color = agent
            .color
            .strip_prefix('#')
            .filter(|hex| hex.len() == 6)
            .and_then(|hex| u32::from_str_radix(hex, 16).ok());
        if color.is_none() && !agent.color.is_empty() {
            self.error(
                &field("color"),
                format!("{who}: \"{}\" is not a colour such as \"#e08030\"", agent.color),
            );
        }
        let mut number = |name: &str, value, range| {
            self.number(&field(name), &format!("{who}: \"{name}\""), value, range)
        };
        let AgentSpec { body: usual, health, .. } = AgentSpec::default();
        let health = number("health", agent.health, 0.001..=1e9).unwrap_or(health);
        let body = BodySpec {
            speed: number("speed", agent.speed, 0.0..=1000.0).unwrap_or(usual.speed),
            force: number("force", agent.force, 0.001..=1e6),
            turn_rate: number("turn_rate", agent.turn_rate, 1.0..=1e6)
                .map_or(usual.turn_rate, f64::to_radians),
            radius: number("radius", agent.radius, 0.05..=0.49).unwrap_or(usual.radius),
            facing: number("facing", agent.facing, -360.0..=360.0)
                .map_or(usual.facing, f64::to_radians),
            solid: agent.solid.unwrap_or(usual.solid),
            sight: number("sight", agent.sight, 0.0..=1e6).unwrap_or(usual.sight),
            fov: number("fov", agent.fov, 0.0..=360.0).map_or(usual.fov, f64::to_radians),
            reaction: number("reaction", agent.reaction, 0.0..=SLOWEST_REACTION)
                .unwrap_or(usual.reaction),
            aim_error: number("aim_error", agent.aim_error, 0.0..=180.0)
                .map_or(usual.aim_error, f64::to_radians),
            action_points: number("action_points", agent.action_points.map(f64::from), 0.0..=100.0)
                .map_or(usual.action_points, |points| points as u32),

            played: false,
            crumbs: agent.crumbs,
            tags: agent.tags.clone(),
        };
        let color = color.map(|rgb| [(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8]);
        let items = agent
            .items
            .iter()
            .filter(|(_, count)| **count > 0)
            .map(|(kind, count)| (kind.clone(), u64::from(*count)));
        AgentSpec {
            body,
            color,
            health,
            player: agent.player,
            relations: agent.relations.clone(),
            items: items.collect(),
        }
    }
}
