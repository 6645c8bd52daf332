//! A whole game's save: the library's, with the clock and the bodies under `host`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::{Rc, Weak};

use godot::prelude::*;
use pleach::mlua::Value;
use pleach::{GameSave, ObjectIds};
use serde::{Deserialize, Serialize};

use super::agent::Agent;
use super::landmarks::set_present;
use super::members::ObjectRef;
use super::space::Spot;
use super::{Clock, Game, report};

/// What has befallen the agents of one name.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Loss {
    /// Its name, its kind and its tags.
    pub words: Vec<String>,
    pub health: f64,
    /// One for each death. It is empty if nobody was to blame.
    pub killers: Vec<String>,
}

pub type Toll = BTreeMap<String, Loss>;

#[derive(Serialize, Deserialize)]
struct SavedBody {
    /// x, y and height, in cells. There is none for an agent who is not in the scene.
    at: Option<[f32; 3]>,
    heading: f32,
    speed: f32,
    health: f64,
    has_ended: bool,
    template: Option<String>,
    skill: [f32; 2],
    relations: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct SavedScene {
    clock: Clock,
    bodies: BTreeMap<String, SavedBody>,
    gone: BTreeSet<String>,
    taken: BTreeSet<String>,
    doors: BTreeMap<String, bool>,
    toll: Toll,
}

/// The key of the host's data.
const HOST: &str = "godot";

/// A save names a node that is no agent by its path.
pub struct NodePaths(pub Weak<Game>);

impl ObjectIds for NodePaths {
    fn id_of(&self, object: &Value) -> Option<String> {
        let node: Gd<Node> =
            object.as_userdata()?.borrow::<ObjectRef>().ok()?.object()?.try_cast().ok()?;
        node.is_inside_tree().then(|| node.get_path().to_string())
    }

    fn object_of(&self, id: &str) -> Option<Value> {
        let game = self.0.upgrade()?;
        let world = game.node().filter(|world| id.starts_with('/') && world.is_inside_tree())?;
        game.object_value(&world.get_node_or_null(id)?.upcast()).ok()
    }
}

impl Game {
    fn saved_body(&self, agent: &Agent) -> SavedBody {
        let spot = agent.body().and_then(|body| self.space.position_of(&body));
        SavedBody {
            at: spot.map(|spot| [spot.at.x, spot.at.y, spot.height]),
            heading: agent.heading(&self.space),
            speed: agent.speed.get(),
            health: agent.health(),
            has_ended: agent.has_ended.get(),
            template: agent.template.borrow().clone(),
            skill: agent.skill.get(),
            relations: agent.relations.borrow().clone(),
        }
    }

    pub fn save(&self) -> Result<String, String> {
        if self.is_thinking() {
            return Err("a game cannot be saved while a script runs; use call_deferred".to_owned());
        }
        for agent in self.roster.all() {
            if agent.body().is_some_and(|body| body.is_queued_for_deletion()) {
                self.detach(&agent);
            }
        }
        self.dismiss_leavers();
        self.deliver();
        let scene = SavedScene {
            clock: self.clock.get(),
            bodies: self
                .roster
                .all()
                .iter()
                .map(|agent| (agent.name.clone(), self.saved_body(agent)))
                .collect(),
            gone: self.roster.gone.borrow().clone(),
            taken: self.landmarks.taken.borrow().clone(),
            doors: self.landmarks.doors.borrow().clone(),
            toll: self.toll.borrow().clone(),
        };
        let save = self.library.save().map_err(|error| error.to_string())?;
        Ok(save.with_host_data(serde_json::json!({ HOST: scene })).to_json())
    }

    /// A save that is refused changes nothing. One from another runtime leaves the bodies where they are.
    pub fn restore(self: &Rc<Self>, text: &str) -> Result<(), String> {
        let save = GameSave::from_json(text).map_err(|error| error.to_string())?;
        let scene = Option::<SavedScene>::deserialize(&save.host_data()[HOST]);
        let scene = scene.map_err(|error| format!("the save's bodies are damaged: {error}"))?;
        // Godot adds no node to a scene that is still being set up.
        if self.is_thinking() || self.scene_root().is_some_and(|root| !root.is_node_ready()) {
            self.waiting_save.replace(Some(text.to_owned()));
            return Ok(());
        }
        self.dismiss_leavers();
        // The nodes that are aborted run their `exit`.
        self.thinker.replace(self.roster.all().first().cloned());
        let restored = self.library.restore(&save);
        self.thinker.take();
        restored.map_err(|error| error.to_string())?;
        for agent in self.roster.all() {
            self.end_move(&agent, None);
            agent.animations.take();
        }
        self.outbox.take();
        if let Some(scene) = scene {
            self.restore_scene(scene);
        }
        self.spawn_brains();
        self.tell_changes();
        Ok(())
    }

    fn restore_scene(&self, scene: SavedScene) {
        self.clock.set(scene.clock);
        self.toll.replace(scene.toll);
        for agent in self.roster.all() {
            let is_later =
                agent.template.borrow().is_some() && !scene.bodies.contains_key(&agent.name);
            if let Some(mut body) =
                agent.body().filter(|_| is_later || scene.gone.contains(&agent.name))
            {
                agent.has_ended.set(true);
                self.dismiss(&agent);
                body.queue_free();
            }
        }
        for (name, saved) in scene.bodies {
            let present = self.roster.named(&name).filter(|agent| agent.mind.borrow().is_some());
            let spawn = || report(self.spawn(saved.template.as_ref()?, None, Some(&name)));
            match present.or_else(spawn) {
                Some(agent) => self.restore_body(&agent, saved),
                None if saved.at.is_some() => {
                    godot_warn!(
                        "Pleach: the save has \"{name}\", who is not in the scene; load the scene afresh, and then the save"
                    );
                }
                None => {}
            }
        }
        self.roster.gone.replace(scene.gone);
        self.landmarks.taken.replace(scene.taken);
        let things = self.landmarks.things.borrow().clone();
        for item in things.values().filter(|thing| thing.count.is_some()) {
            set_present(&item.node, self.landmarks.is_there(item));
        }
        self.landmarks.restore_doors(scene.doors);
    }

    fn restore_body(&self, agent: &Agent, saved: SavedBody) {
        if let Some((body, [x, y, height])) = agent.body().zip(saved.at) {
            self.space.put(&body, Spot { at: Vector2::new(x, y), height });
        }
        agent.turn_to(saved.heading);
        agent.speed.set(saved.speed);
        agent.set_health(saved.health);
        agent.has_ended.set(saved.has_ended);
        agent.skill.set(saved.skill);
        agent.relations.replace(saved.relations);
    }
}
