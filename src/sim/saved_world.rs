//! What a world adds to a whole game's save. Everything goes by name, and what is still as the scene has it is left
//! out, so that a patch to the scene reaches old saves.

use std::collections::{BTreeMap, HashMap};

use mlua::{Table, Value};
use serde::{Deserialize, Serialize};

use super::calendar::{Calendar, SavedTurn};
use super::environment::addressee;
use super::{Happening, Simulation, WorldState};
use crate::chance::{Random, derive_seed};
use crate::nav::{BodyId, Grid, Point, cell_of, kind_of};
use crate::runtime::{SavedBoard, Writes, refusal};
use crate::scene::{Cast, MOST_AGENTS, Stage};
use crate::tree::Json;
use crate::tree::json::{self, Fault, is_default};
use crate::{Error, GameSave};

#[derive(Serialize, Deserialize)]
struct SavedWorld {
    /// Only for the editor's list of starts.
    #[serde(default)]
    scene: String,
    seed: u64,
    /// Seconds since the game began, and hours since the midnight before that.
    time: f64,
    hours: f64,
    random: [f64; 2],
    /// In spawn order.
    #[serde(default, skip_serializing_if = "is_default")]
    bodies: Vec<SavedBody>,
    /// Whether each is open, of those that are not as they were at the start.
    #[serde(default, skip_serializing_if = "is_default")]
    doors: BTreeMap<String, bool>,
    /// The items that are not on the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    taken: Vec<TakenItem>,
    #[serde(default, skip_serializing_if = "is_default")]
    events: Vec<SavedTurn>,
    /// The keys that the scene gives the shared blackboard, and that have been set to nil since.
    #[serde(default, skip_serializing_if = "is_default")]
    unset: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct TakenItem {
    name: String,
    /// Seconds until it has grown back. With none, it never does.
    #[serde(default, skip_serializing_if = "is_default")]
    back_in: Option<f64>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct SavedBody {
    name: String,
    /// It was made from the template of its kind.
    #[serde(skip_serializing_if = "is_default")]
    spawned: bool,
    #[serde(skip_serializing_if = "is_default")]
    dead: bool,
    #[serde(skip_serializing_if = "is_default")]
    left: bool,
    at: [f64; 2],
    /// Radians.
    heading: f64,
    random: [f64; 2],
    #[serde(skip_serializing_if = "is_default")]
    health: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    speed: Option<f64>,
    /// Its reaction time, and its aim error in radians.
    #[serde(skip_serializing_if = "is_default")]
    skill: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    relations: Option<BTreeMap<String, String>>,
    /// What the stand-in server knows: its kills towards each quest that it has accepted, and whom it has killed.
    #[serde(skip_serializing_if = "is_default")]
    accepted: BTreeMap<String, u32>,
    #[serde(skip_serializing_if = "is_default")]
    victims: Vec<String>,
    /// What scripts have set on its object, packed.
    #[serde(skip_serializing_if = "is_default")]
    fields: Json,
    /// As for the world, of its blackboard.
    #[serde(skip_serializing_if = "is_default")]
    unset: Vec<String>,
}

impl SavedWorld {
    /// None for the save of a game that has no world of Pleach's.
    fn of(save: &GameSave) -> Result<Option<Self>, Error> {
        if save.0.world.is_null() {
            return Ok(None);
        }
        let within = |fault: Fault| refusal(Fault::new(format!("in its world: {}", fault.message)));
        let world: Self = json::from_json(save.0.world.clone()).map_err(within)?;
        let damaged = |what: String| Err(within(Fault::new(format!("{what} is out of range"))));
        if ![world.time, world.hours].iter().all(|number| (0.0..=1e15).contains(number)) {
            return damaged("the clock".to_owned());
        } else if world.bodies.len() > MOST_AGENTS {
            return damaged("the number of agents".to_owned());
        }
        for body in &world.bodies {
            let sizes =
                body.health.into_iter().chain(body.speed).chain(body.skill.into_iter().flatten());
            if !sizes.into_iter().all(|size| (0.0..=1e9).contains(&size))
                || body.speed > Some(1000.0)
                || !body.at.iter().all(|part| part.abs() <= Grid::FARTHEST)
            {
                return damaged(format!("a number of agent \"{}\"", body.name));
            }
        }
        Ok(Some(world))
    }
}

/// The seed of the run that was saved, if a world has saved it.
pub fn seed_of(save: &GameSave) -> Option<u64> {
    save.0.world["seed"].as_u64()
}

/// The entries of a scene from which its bodies are made.
struct Origins<'a> {
    agents: HashMap<String, &'a Cast>,
    templates: HashMap<&'a str, &'a Cast>,
}

impl<'a> Origins<'a> {
    fn new(stage: &'a Stage) -> Self {
        let copies = |cast: &'a Cast| cast.agent.names().into_iter().map(move |name| (name, cast));
        Self {
            agents: stage.cast.iter().flat_map(copies).collect(),
            templates: stage.templates.iter().map(|cast| (&*cast.agent.name, cast)).collect(),
        }
    }

    fn of(&self, name: &str) -> Option<&'a Cast> {
        self.agents.get(name).or_else(|| self.templates.get(kind_of(name))).copied()
    }
}

/// Takes out what the scene gives and nothing writes. Returns the scene's keys that have no value now.
fn leave_out_given(
    board: &mut SavedBoard,
    given: &BTreeMap<String, Json>,
    table: &Table,
    is_spared: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut unset = Vec::new();
    for (key, value) in given.iter().filter(|(_, value)| !value.is_null()) {
        if table.raw_get::<Value>(key.as_str()).is_ok_and(|value| value.is_nil()) {
            unset.push(key.clone());
        } else if let Json::Object(values) = &mut board.values
            && is_spared(key)
            && values.get(key) == Some(value)
        {
            values.shift_remove(key);
            board.kept.push(key.clone());
        }
    }
    unset
}

/// The keys that the scene gives keep their values, unless the save has others or has them as nil.
fn keep_given(board: &mut SavedBoard, given: &BTreeMap<String, Json>, unset: &[String]) {
    board.kept.extend(given.keys().filter(|key| !unset.contains(key)).cloned());
}

fn changed<T: PartialEq>(now: T, at_first: T) -> Option<T> {
    (now != at_first).then_some(now)
}

impl Simulation {
    /// The whole game, between two ticks. It changes nothing. `writes` are those of the trees and scripts that are running.
    pub fn save(&self, writes: &Writes) -> Result<GameSave, Error> {
        self.state.env.stow_items()?;
        let mut save = self.library.save_with(writes)?;
        self.add_waiting_events(&mut save)?;
        let stage = &self.stage;
        let origins = Origins::new(stage);
        let mut bodies = Vec::new();
        let count = self.world().agents.len() as u32;
        for id in (0..count).map(BodyId) {
            let name = self.world()[id].name.clone();
            let Some(origin) = origins.of(&name) else { continue };
            let mut body = save_body(&self.world(), id, origin);
            body.spawned = !origins.agents.contains_key(&*name);
            body.fields = self.library.pack(&self.state.env.object(id).user_value()?);
            if let Some(board) =
                save.0.agents.get_mut(&*name).and_then(|agent| agent.blackboard.as_mut())
            {
                let bb = self.state.env.blackboard(id);
                body.unset =
                    leave_out_given(board, &origin.agent.bb, &bb, |key| writes.spares_bb(key));
            }
            bodies.push(body);
        }
        let is_spared = |key: &str| writes.spares_shared(key);
        let unset = leave_out_given(
            &mut save.0.shared,
            &stage.scene.shared,
            self.library.shared(),
            is_spared,
        );
        let world = self.world();
        let clock = world.nav.clock;
        let doors = stage.landmarks.doors.iter().filter_map(|(name, cell)| {
            Some((name.clone(), changed(world.nav.grid.is_open(*cell), stage.grid.is_open(*cell))?))
        });
        let taken = (0..world.props.len()).filter(|prop| !world.is_there(*prop)).map(|prop| {
            let back_in = changed(world.props[prop].back_in, u64::MAX);
            TakenItem {
                name: world.prop_specs[prop].name.clone(),
                back_in: back_in.map(|tick| clock.seconds_in(tick - clock.game_tick())),
            }
        });
        let saved = SavedWorld {
            scene: stage.name.clone(),
            seed: self.state.seed,
            time: clock.time(),
            hours: clock.hours(),
            random: world.random.state(),
            bodies,
            doors: doors.collect(),
            taken: taken.collect(),
            events: self.state.calendar.save(clock.game_tick()),
            unset,
        };
        save.0.world = serde_json::to_value(saved).map_err(mlua::Error::runtime)?;
        Ok(save)
    }

    /// Adds the events that the next tick would have handed to the brains.
    fn add_waiting_events(&self, save: &mut GameSave) -> Result<(), Error> {
        let env = &self.state.env;
        for pending in env.outbox.borrow().iter() {
            let data = self.library.pack(&env.tooling.value(&pending.data)?);
            let run = pending.ticket.map(|ticket| ticket.id());
            save.add_event(&self.world()[pending.to].name, &pending.event, &data, run);
        }
        let raised = env.world.borrow_mut().raised().clone();
        for event in raised {
            let (to, ticket) = event.owner.map(addressee).unzip();
            let name = &self.world()[to.unwrap_or(event.body)].name;
            save.add_event(name, event.event, &event.data, ticket.map(|ticket| ticket.id()));
        }
        Ok(())
    }

    /// As [`begin`](Self::begin), for a game that goes on from a save. With another seed than that of the saved run, all
    /// that is still to be drawn is drawn anew.
    pub fn begin_from(&mut self, save: &GameSave) -> Result<(), Error> {
        let saved = SavedWorld::of(save)?;
        let mut save = save.clone();
        let stage = self.stage.clone();
        let origins = Origins::new(&stage);
        let keeps_draws = seed_of(&save) == Some(self.state.seed);
        if let Some(saved) = &saved {
            self.restore_time(saved, keeps_draws);
        }
        self.begin()?;
        if let Some(saved) = &saved {
            self.restore_ground(saved);
            self.restore_bodies(saved, &origins, keeps_draws)?;
        }
        if !keeps_draws {
            save.reseed(self.state.seed);
        }

        let bodies = saved.iter().flat_map(|saved| &saved.bodies);
        let unset: HashMap<_, _> = bodies.map(|body| (&*body.name, &body.unset[..])).collect();
        for (name, agent) in &mut save.0.agents {
            if let Some((board, origin)) = agent.blackboard.as_mut().zip(origins.of(name)) {
                keep_given(
                    board,
                    &origin.agent.bb,
                    unset.get(&**name).copied().unwrap_or_default(),
                );
            }
        }
        let unset_shared = saved.as_ref().map_or(&[][..], |saved| &saved.unset);
        keep_given(&mut save.0.shared, &stage.scene.shared, unset_shared);
        self.library.restore(&save)?;

        let everyone =
            Vec::from_iter(self.world().bodies().map(|body| (body.id, body.name.clone())));
        for (id, name) in everyone.iter().filter(|(_, name)| !save.0.agents.contains_key(&**name)) {
            if let Some(origin) = origins.of(name) {
                self.state.env.give_items(*id, &origin.agent)?;
            }
        }
        self.warn_of_lost_brains(&save, &origins);
        Ok(())
    }

    fn warn_of_lost_brains(&self, save: &GameSave, origins: &Origins) {
        for (agent, tree) in save.brains().filter(|(_, tree)| self.bundle.trees.contains_key(*tree))
        {
            if !origins
                .of(agent)
                .is_some_and(|origin| origin.agent.all_trees().any(|own| own == tree))
            {
                let words =
                    format!("the save has {agent} running tree \"{tree}\", and the scene has not");
                self.record(None, Happening::Warning(words));
            }
        }
    }

    fn restore_time(&mut self, saved: &SavedWorld, keeps_draws: bool) {
        let clock = self.clock().resumed(saved.time, saved.hours);
        let seed = self.state.seed;
        self.state.calendar =
            Calendar::resumed(&self.stage.scene.events, clock, seed, &saved.events, keeps_draws);
        self.library.seed_callbacks(derive_seed(seed, &format!("host from {}", clock.skipped)));
        self.state.env.world.borrow_mut().nav.clock = clock;
    }

    fn restore_ground(&self, saved: &SavedWorld) {
        let mut world = self.state.env.world.borrow_mut();
        let clock = world.nav.clock;
        for (name, is_open) in &saved.doors {
            if let Some(cell) = self.stage.landmarks.doors.get(name) {
                std::sync::Arc::make_mut(&mut world.nav.grid).set_door(*cell, (*is_open).into());
            }
        }
        for item in &saved.taken {
            if let Some(prop) = world.prop_named(&item.name) {
                let back_in = item.back_in.map_or(u64::MAX, |seconds| clock.ticks_in(seconds));
                world.props[prop].back_in = clock.game_tick().saturating_add(back_in);
            }
        }
    }

    fn restore_bodies(
        &mut self,
        saved: &SavedWorld,
        origins: &Origins,
        keeps_draws: bool,
    ) -> Result<(), Error> {
        let env = self.state.env.clone();
        for body in saved.bodies.iter().filter(|body| body.spawned) {
            let template = origins.templates.get(kind_of(&body.name));
            let Some(cast) =
                template.filter(|_| env.world.borrow().ever_named(&body.name).is_none())
            else {
                continue;
            };
            let is_open = env.world.borrow().nav.grid.is_open(cell_of(body.at.into()));
            let at = if is_open { body.at.into() } else { cast.at };
            env.world.borrow_mut().spawn([(body.name.clone(), at, cast.spec.clone())]);
            env.add_actor(self.library.lua(), &cast.agent)?;
            self.add_brains(&cast.agent)?;
            if body.left {
                let id = BodyId(self.state.agents.len() as u32 - 1);
                env.world.borrow_mut().remove(id);
                self.update_population()?;
            }
        }
        for body in &saved.bodies {
            let Some(id) = env.world.borrow().ever_named(&body.name) else { continue };
            restore_body(&mut env.world.borrow_mut(), id, body, keeps_draws);
            if let Value::Table(fields) = self.library.unpack(&body.fields)? {
                let object = env.object(id);
                object.set_user_value(fields)?;
            }
        }
        if let Some(random) = Random::from_state(saved.random).filter(|_| keeps_draws) {
            env.world.borrow_mut().random = random;
        }
        self.update_population()
    }
}

fn save_body(world: &WorldState, id: BodyId, origin: &Cast) -> SavedBody {
    let body = &world[id];
    let agent = &world.agents[id.index()];
    let usual = &origin.spec;
    SavedBody {
        name: body.name.to_string(),
        dead: agent.health <= 0.0,
        left: !body.present,
        at: body.at.into(),
        heading: body.heading,
        random: body.random.state(),
        health: changed(agent.health, usual.health),
        speed: changed(body.spec.speed, usual.body.speed),
        skill: changed(
            [body.spec.reaction, body.spec.aim_error],
            [usual.body.reaction, usual.body.aim_error],
        ),
        relations: changed(&agent.relations, &usual.relations).cloned(),
        accepted: world.server.progress.get(&id).cloned().unwrap_or_default(),
        victims: world.victims(id).iter().map(|victim| world[*victim].name.to_string()).collect(),
        ..SavedBody::default()
    }
}

/// A body whose spot has become a wall stays where the scene puts it.
fn restore_body(world: &mut WorldState, id: BodyId, saved: &SavedBody, keeps_draws: bool) {
    let at = Point::from(saved.at);
    // Before the first tick, a body has yet to hear of the zones that it starts in.
    if world.nav.grid.is_open(cell_of(at)) && world.nav.clock.skipped > 0 {
        world.nav.put_back(id, at);
    }
    let body = &mut world[id];
    body.heading = saved.heading;
    body.random = Random::from_state(saved.random).filter(|_| keeps_draws).unwrap_or(body.random);
    body.spec.speed = saved.speed.unwrap_or(body.spec.speed);
    if let Some([reaction, aim_error]) = saved.skill {
        body.spec.reaction = reaction.min(crate::nav::SLOWEST_REACTION);
        body.spec.aim_error = aim_error;
    }
    let agent = &mut world.agents[id.index()];
    agent.health = saved.health.unwrap_or(agent.health).min(agent.max_health);
    if let Some(relations) = &saved.relations {
        agent.relations.clone_from(relations);
    }
    let mut accepted = saved.accepted.clone();
    accepted.retain(|quest, _| world.server.quests.contains_key(quest));
    world.server.progress.insert(id, accepted);
    let victims = saved.victims.iter().filter_map(|name| world.ever_named(name)).collect();
    world.server.victims.insert(id, victims);
    if saved.left {
        world.remove(id);
    } else if saved.dead {
        world.kill(id);
    }
}
