//! One agent: a node of the game's, and the brains that steer it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use godot::prelude::*;
use pleach::mlua::{AnyUserData, Table, Value};
use pleach::{Brain, Life, Ticket};

use super::members::Signatures;
use super::motion::{Legs, Move};
use super::space::{Space, Spot};
use crate::names::{key_of, kind_of};

/// What a `PleachBrain` says of its agent.
#[derive(Clone)]
pub struct AgentSettings {
    pub name: String,
    /// Each with its arguments.
    pub trees: Vec<(String, Vec<(String, serde_json::Value)>)>,
    pub keys: Vec<(String, Variant)>,
    pub speed: f32,
    pub sight: f32,
    pub field_of_view: f32,
    pub max_health: f64,
    pub dialogue: String,
    pub is_player: bool,
    pub outlives_scene: bool,
}

/// The nodes that an agent has while it is in the scene.
#[derive(Clone)]
pub struct Nodes {
    pub body: Gd<Node>,
    pub brain: Gd<Node>,
}

/// An agent's part of Lua. Lua holds the agent, so this is let go of when the agent leaves.
#[derive(Clone)]
pub struct Mind {
    pub object: AnyUserData,
    pub bb: Table,
    /// Its methods, by name, once they have been looked up.
    pub methods: Table,
}

pub struct Animation {
    pub ticket: Option<Ticket>,
    pub name: String,
    pub seconds_left: f64,
}

pub struct Agent {
    pub name: String,
    pub settings: AgentSettings,
    pub nodes: RefCell<Option<Nodes>>,
    /// Of the `PleachBrain` that it had last.
    pub brain_id: Cell<InstanceId>,
    /// When its node last entered the scene.
    pub entered: Cell<Instant>,
    pub signatures: RefCell<Rc<Signatures>>,
    pub mind: RefCell<Option<Mind>>,
    pub brains: RefCell<Vec<Brain>>,
    pub life: Life,
    /// It has died, or a script has removed it.
    pub has_ended: Cell<bool>,
    /// The template that it was spawned from.
    pub template: RefCell<Option<String>>,
    /// Where it was when it left the scene.
    pub last_spot: Cell<Spot>,
    heading: Cell<f32>,
    health: Cell<f64>,
    pub speed: Cell<f32>,
    pub velocity: Cell<Vector2>,
    /// Its reaction time in seconds, and its aim error in degrees.
    pub skill: Cell<[f32; 2]>,
    pub relations: RefCell<BTreeMap<String, String>>,
    pub tags_when_gone: RefCell<Vec<String>>,
    pub current_move: RefCell<Option<Move>>,
    pub legs: Legs,
    pub animations: RefCell<Vec<Animation>>,
    pub bubble_seconds: Cell<f64>,
    /// The agent who holds the conversation that it is in.
    pub talk_holder: RefCell<Option<String>>,
}

impl Agent {
    pub fn new(name: String, settings: AgentSettings, brain_id: InstanceId) -> Self {
        Self {
            name,
            nodes: RefCell::default(),
            brain_id: Cell::new(brain_id),
            entered: Cell::new(Instant::now()),
            signatures: RefCell::default(),
            mind: RefCell::default(),
            brains: RefCell::default(),
            life: Life::new(),
            has_ended: Cell::new(false),
            template: RefCell::default(),
            last_spot: Cell::default(),
            heading: Cell::new(0.0),
            health: Cell::new(settings.max_health),
            speed: Cell::new(settings.speed),
            velocity: Cell::default(),
            skill: Cell::default(),
            relations: RefCell::default(),
            tags_when_gone: RefCell::default(),
            current_move: RefCell::default(),
            legs: Legs::default(),
            animations: RefCell::default(),
            bubble_seconds: Cell::new(0.0),
            talk_holder: RefCell::default(),
            settings,
        }
    }

    pub fn kind(&self) -> &str {
        kind_of(&self.name)
    }

    /// None while it is not in the scene.
    pub fn body(&self) -> Option<Gd<Node>> {
        self.nodes.borrow().as_ref().map(|nodes| nodes.body.clone())
    }

    pub fn brain_node(&self) -> Option<Gd<Node>> {
        self.nodes.borrow().as_ref().map(|nodes| nodes.brain.clone())
    }

    /// What scripts see. Nil once it has left for good.
    pub fn object(&self) -> Value {
        self.mind.borrow().as_ref().map_or(Value::Nil, |mind| Value::UserData(mind.object.clone()))
    }

    pub fn is_alive(&self) -> bool {
        !self.has_ended.get() && self.nodes.borrow().is_some()
    }

    /// Its node has left the scene, and its brains are still there.
    pub fn is_waiting(&self) -> bool {
        self.nodes.borrow().is_none() && self.mind.borrow().is_some()
    }

    /// The dead do not.
    pub fn outlives_scene(&self) -> bool {
        self.settings.outlives_scene && !self.has_ended.get()
    }

    pub fn spot(&self, space: &Space) -> Spot {
        self.body().and_then(|body| space.position_of(&body)).unwrap_or(self.last_spot.get())
    }

    /// In cells a second. A `CharacterBody` has one also when the game moves it.
    pub fn current_velocity(&self, space: &Space) -> Vector2 {
        let own = self.body().and_then(|body| space.spot_of(&body.get("velocity")));
        own.map_or(self.velocity.get(), |spot| spot.at)
    }

    /// In radians: 0 is east, and a quarter turn is south. A node in 3D looks along its -Z.
    pub fn heading(&self, space: &Space) -> f32 {
        if let Some(body) = self.body().and_then(|body| body.try_cast::<Node3D>().ok()) {
            let ahead = -body.get_global_basis().col_c();
            return ahead.z.atan2(ahead.x);
        }
        let velocity = self.current_velocity(space);
        if !velocity.is_zero_approx() {
            self.heading.set(velocity.angle());
        }
        self.heading.get()
    }

    pub fn turn_to(&self, heading: f32) {
        self.heading.set(heading);
        if let Some(mut body) = self.body().and_then(|body| body.try_cast::<Node3D>().ok()) {
            let yaw = -heading - std::f32::consts::FRAC_PI_2;
            let rotation = Vector3 { y: yaw, ..body.get_global_rotation() };
            body.set_global_rotation(rotation);
        }
    }

    fn own_number(&self, property: &str) -> Option<f64> {
        self.body()?.get(property).try_to_relaxed().ok()
    }

    /// The node's own property `health`, if it has one.
    pub fn health(&self) -> f64 {
        self.own_number("health").unwrap_or(self.health.get())
    }

    pub fn max_health(&self) -> f64 {
        self.own_number("max_health").unwrap_or(self.settings.max_health)
    }

    /// For when its node is gone.
    pub fn remember_health(&self) {
        self.health.set(self.health());
    }

    pub fn set_health(&self, health: f64) {
        self.health.set(health);
        if let Some(mut body) =
            self.body().filter(|_| self.own_number("health").is_some_and(|own| own != health))
        {
            body.set("health", &health.to_variant());
        }
    }

    /// Its node's groups.
    pub fn tags(&self) -> Vec<String> {
        match self.body() {
            Some(body) => body.get_groups().iter_shared().map(|group| group.to_string()).collect(),
            None => self.tags_when_gone.borrow().clone(),
        }
    }

    /// Whether the word is its name, its kind or one of its node's groups.
    pub fn is(&self, word: &str) -> bool {
        let is_tag = || match self.body() {
            Some(body) => body.is_in_group(word),
            None => self.tags_when_gone.borrow().iter().any(|tag| tag == word),
        };
        word == self.name || word == self.kind() || is_tag() || key_of(word) == key_of(self.kind())
    }
}
