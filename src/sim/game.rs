//! The simulation, as a game drives it.

use std::sync::Arc;

use mlua::{Function, IntoLua, IntoLuaMulti, Table, Value};

use super::api::agent_id;
use super::{Happening, Setup, Simulation, seed_of};
use crate::nav::{BodyId, Grid, Point};
use crate::scene::{Files, Shipped};
use crate::{Brain, Bundle, Error, GameSave, Library, Link, Message, Reloading, Ticket};

/// An update that would run more ticks is refused.
const MOST_TICKS: f64 = 1_000_000.0;

/// One of a [`World`]'s agents. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AgentId(#[doc(hidden)] pub u32);

/// What a game needs in order to draw an agent. Lengths are in cells.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Which agent it is.
    pub id: AgentId,
    /// Its name in the scene.
    pub name: Arc<str>,
    /// After [`World::update`], a point between those of the last two ticks, so that it moves evenly.
    pub at: [f64; 2],
    /// In cells a second.
    pub velocity: [f64; 2],
    /// Degrees: 0 is east and 90 south.
    pub heading: f64,
    /// What is left of its health.
    pub health: f64,
    /// What it is saying.
    pub speech: Option<Arc<str>>,
    /// What it is playing.
    pub animation: Option<Arc<str>>,
}

/// What a person does with the agent that the scene marks as `player`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Control<'a> {
    /// It keeps going this way, until it is given another or zero.
    Steer([f64; 2]),
    /// It finds its way to this point.
    GoTo([f64; 2]),
    /// It walks up to the agent or thing of this name and interacts with it; with no name, with whatever is at hand.
    Interact(&'a str),
    /// It hears the event `Key`.
    Key(&'a str),
    /// Whether dialogues wait for an answer. Else they are answered as the scene says.
    WaitForAnswers(bool),
    /// Picks one of the [`choices`](World::choices) that it is offered, counted from 0.
    Answer(usize),
    /// Whether its stand-in plays it, as in `pleach run`.
    StandIn(bool),
}

type Listener = Box<dyn FnMut(Message<'_>)>;
type TraceWriter = Box<dyn FnMut(&str)>;

/// The preview's own paths, steering, crowds, senses, clock and things, with the brains of a scene's agents.
/// From the same seed it plays as `pleach run` does.
///
/// ```
/// use pleach::{Bundle, Control, Scene, World};
///
/// let bundle = Bundle::from_json(r#"{ "format": "pleach-bundle", "version": 1, "trees": {}, "scripts": {} }"#)?;
/// let scene = Scene::from_json(r#"{ "format": "pleach-scene", "version": 1,
///     "agents": [{ "name": "hero", "player": true, "at": [0.5, 0.5] }] }"#)?;
/// let mut world = World::new(&bundle, &scene.with_grid(3, &[1, 0, 1, 1, 1, 1])?, 7)?;
/// world.control(Control::GoTo([2.5, 0.5]))?;
/// world.update(4.0)?;
/// assert!(world.bodies()[0].at[0] > 2.0);
/// # Ok::<(), pleach::Error>(())
/// ```
pub struct World {
    simulation: Simulation,
    /// Seconds by which the last tick is ahead of the game.
    lead: f64,
    /// The last step that the editor has asked for and had.
    stepped: u64,
    /// The game's methods, each with the table that it goes into.
    replacements: Vec<(Table, String, Function)>,
    listener: Listener,
    trace: Option<TraceWriter>,
}

impl World {
    /// Sets the scene up, before its first tick. The seed decides every draw.
    pub fn new(bundle: &Bundle, scene: &Shipped, seed: u64) -> Result<Self, Error> {
        Self::set_up(bundle, scene, seed, Simulation::begin)
    }

    /// Sets the scene up as a save has it. The bundle and the scene may have been patched since. As for a new world, give
    /// it the game's listeners, methods and language afterwards.
    pub fn restore(bundle: &Bundle, scene: &Shipped, save: &GameSave) -> Result<Self, Error> {
        let seed = seed_of(save).unwrap_or_default();
        Self::set_up(bundle, scene, seed, |simulation| simulation.begin_from(save))
    }

    /// The whole game: its brains, its kit, its clock, its bodies and all that has become of the scene.
    pub fn save(&self) -> Result<GameSave, Error> {
        self.simulation.save(&self.simulation.bundle.digest.writes)
    }

    fn set_up(
        bundle: &Bundle,
        scene: &Shipped,
        seed: u64,
        begin: impl FnOnce(&mut Simulation) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let setup =
            Setup::new(scene.stage(bundle)?.into(), bundle.clone(), Default::default(), false);
        let mut simulation = Simulation::new(&setup, seed)?;
        simulation.brief_stand_ins(scene.briefing.clone());
        begin(&mut simulation)?;
        let listener = Box::new(|message: Message| match message {
            Message::Error(error) => eprintln!("{error}"),
            Message::Print(text) | Message::Warning(text) => eprintln!("{text}"),
        });
        Ok(Self {
            simulation,
            lead: 0.0,
            stepped: 0,
            replacements: Vec::new(),
            listener,
            trace: None,
        })
    }

    /// For its Lua state, the shared blackboard, the kit, recordings and a [`Link`]. Take messages, reload and save through the world.
    pub fn library(&self) -> &Library {
        &self.simulation.library
    }

    /// From now on, words are shown in this language of the bundle's, or with none as they were written.
    pub fn set_language(&mut self, language: Option<&str>) -> Result<(), Error> {
        self.library().kit().set_language(language)
    }

    /// Receives what scripts print and the errors that they raise, in place of standard error.
    pub fn on_message(&mut self, listener: impl FnMut(Message<'_>) + 'static) {
        self.listener = Box::new(listener);
    }

    /// Receives each line that `pleach run --trace` would write: steps, events, and messages to the server.
    pub fn on_trace(&mut self, write: impl FnMut(&str) + 'static) {
        self.trace = Some(Box::new(write));
    }

    /// Runs as many of the scene's ticks as fall into these seconds. It refuses more than a million.
    pub fn update(&mut self, dt: f64) -> Result<(), Error> {
        if !(0.0..f64::INFINITY).contains(&dt) {
            return Err(Error::BadTimeStep);
        }
        let step = self.simulation.clock().step;
        let owed = dt - self.lead;
        let ticks = (owed / step - 1e-9).ceil().max(0.0);
        if ticks > MOST_TICKS {
            let words =
                format!("{dt} seconds are more than the limit of {MOST_TICKS} ticks in one update");
            return Err(Error::Invalid(vec![words]));
        }
        for _ in 0..ticks as u32 {
            self.step()?;
        }
        self.lead = (ticks * step - owed).max(0.0);
        Ok(())
    }

    /// Runs one tick, or one turn. While an attached editor has paused the game, only the editor's steps are run.
    pub fn step(&mut self) -> Result<(), Error> {
        self.lead = 0.0;
        match self.library().pause() {
            Some(step) if step == 0 || std::mem::replace(&mut self.stepped, step) == step => Ok(()),
            _ => self.telling(Simulation::step),
        }
    }

    /// Passes on whatever has happened by the end of `work`.
    fn telling(
        &mut self,
        work: impl FnOnce(&mut Simulation) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let result = work(&mut self.simulation);
        for record in self.simulation.take_records() {
            if let Some(write) = self.trace.as_mut().filter(|_| !record.is_of_service()) {
                write(&record.to_json().to_string());
            }
            (self.listener)(match &record.what {
                Happening::Print(text) => Message::Print(text),
                Happening::Error(error) => Message::Error(error),
                Happening::Warning(text) => Message::Warning(text),
                _ => continue,
            });
        }
        result
    }

    /// Every agent that is in the world, in spawn order.
    pub fn bodies(&self) -> Vec<Body> {
        let world = self.simulation.world();
        let lead = if self.library().pause().is_some() { 0.0 } else { self.lead };
        let body = |body: &crate::nav::Body| {
            let agent = &world.agents[body.id.index()];
            Body {
                id: AgentId(body.id.0),
                name: body.name.clone(),
                at: (body.at - body.velocity * lead).into(),
                velocity: body.velocity.into(),
                heading: body.heading.to_degrees(),
                health: agent.health,
                speech: agent.speech(),
                animation: agent.animation(),
            }
        };
        world.nav.bodies().map(body).collect()
    }

    /// The day, counted from 1, and the hour.
    pub fn time(&self) -> (u64, f64) {
        (self.simulation.clock().day(), self.simulation.clock().hour())
    }

    fn player(&self) -> Option<BodyId> {
        let world = self.simulation.world();
        world.nav.bodies().map(|body| body.id).find(|id| world.agents[id.index()].player)
    }

    /// The answers for which a dialogue of the player's is waiting, if one is.
    pub fn choices(&self) -> Vec<String> {
        let player = self.player();
        let world = self.simulation.world();
        let own =
            world.dialogues.iter().find(|dialogue| player.is_some_and(|id| dialogue.asks(id)));
        own.into_iter()
            .flat_map(|dialogue| dialogue.available())
            .map(|option| option.text.clone())
            .collect()
    }

    /// It takes effect in the next tick.
    pub fn control(&mut self, control: Control) -> Result<(), Error> {
        let refuse = |words: String| Error::Invalid(vec![words]);
        let point = |at: [f64; 2]| match at.iter().all(|part| part.abs() <= Grid::FARTHEST) {
            true => Ok(Point::from(at)),
            false => Err(refuse(format!("{at:?} is no point of the world"))),
        };
        let needs_player = !matches!(control, Control::WaitForAnswers(_) | Control::StandIn(_));
        let player = self.player();
        if needs_player && player.is_none() {
            return Err(refuse("the scene has no player".to_owned()));
        }
        if let Control::Answer(choice) = control
            && choice >= self.choices().len()
        {
            return Err(refuse(format!("the player is offered no answer {choice}")));
        }
        self.telling(|simulation| {
            match control {
                Control::Steer(way) => simulation.steer_players(point(way)?),
                Control::GoTo(at) => simulation.walk_players_to(point(at)?),
                Control::Interact(name) => simulation.interact_with(name),
                Control::Key(key) => simulation.press_key(key)?,
                Control::Answer(choice) => {
                    if let Some(player) = player {
                        simulation.answer(player, choice)?;
                    }
                }
                Control::WaitForAnswers(waits) => simulation.wait_for_answers(waits),
                Control::StandIn(plays) => simulation.use_stand_ins(plays)?,
            }
            Ok(())
        })
    }

    /// The agent of this name.
    pub fn find(&self, name: &str) -> Option<AgentId> {
        self.simulation.world().find(name).map(|id| AgentId(id.0))
    }

    /// What scripts see as that `agent`, or with none, as `world`.
    pub fn object(&self, agent: Option<AgentId>) -> Value {
        self.objects()(agent)
    }

    /// As [`object`](Self::object), for use during a tick.
    #[doc(hidden)]
    pub fn objects(&self) -> impl Fn(Option<AgentId>) -> Value + use<> {
        let env = std::rc::Rc::downgrade(&self.simulation.state.env);
        let object = move |agent: Option<AgentId>| match (env.upgrade()?, agent) {
            (env, None) => Some(env.world_object()),
            (env, Some(id)) => {
                Some(Value::UserData(env.actors.borrow().get(id.0 as usize)?.object.clone()))
            }
        };
        move |agent| object(agent).unwrap_or_default()
    }

    /// The agent that a script's value stands for.
    pub fn agent_of(value: &Value) -> Option<AgentId> {
        agent_id(value).map(|id| AgentId(id.0))
    }

    /// An agent's brains, which the world ticks. One that has left has none.
    pub fn brains(&self, agent: AgentId) -> &[Brain] {
        self.simulation.brains(BodyId(agent.0))
    }

    /// The agent's brains hear it in the next tick; with a ticket, only the node that it came from does.
    pub fn send(
        &self,
        agent: AgentId,
        event: &str,
        data: impl IntoLua,
        ticket: Option<Ticket>,
    ) -> Result<(), Error> {
        if self.object(Some(agent)).is_nil() {
            return Err(Error::Invalid(vec!["there is no such agent".to_owned()]));
        }
        Ok(self.simulation.state.env.post(
            BodyId(agent.0),
            event.to_owned(),
            data.into_lua(self.library().lua())?,
            ticket,
        )?)
    }

    /// Calls a method of that agent, or with none of the world, as a script would: `spawn`, `set_door`, `damage`.
    pub fn call(
        &self,
        agent: Option<AgentId>,
        method: &str,
        args: impl IntoLuaMulti,
    ) -> Result<Value, Error> {
        let env = &self.simulation.state.env;
        let methods = if agent.is_some() { &env.agent_methods } else { &env.world_methods };
        let function = methods.raw_get::<Option<Function>>(method)?;
        let function =
            function.ok_or_else(|| Error::Lua(format!("there is no method \"{method}\"")))?;
        self.library()
            .call(&function, (self.object(agent), args))
            .map_err(|error| Error::Lua(error.message))
    }

    /// Gives every agent a method of the game's, whose first argument is the agent. Returns the one that it replaces.
    pub fn set_agent_method(
        &mut self,
        name: &str,
        method: Function,
    ) -> Result<Option<Function>, Error> {
        self.replace(self.simulation.state.env.agent_methods.clone(), name, method)
    }

    /// As [`set_agent_method`](Self::set_agent_method), for `world`.
    pub fn set_world_method(
        &mut self,
        name: &str,
        method: Function,
    ) -> Result<Option<Function>, Error> {
        self.replace(self.simulation.state.env.world_methods.clone(), name, method)
    }

    fn replace(
        &mut self,
        methods: Table,
        name: &str,
        method: Function,
    ) -> Result<Option<Function>, Error> {
        let old = methods.raw_get(name)?;
        methods.raw_set(name, &method)?;
        self.replacements.retain(|(table, other, _)| (table, other.as_str()) != (&methods, name));
        self.replacements.push((methods, name.to_owned(), method));
        Ok(old)
    }

    /// As [`Library::reload_with`], for all the world's brains.
    pub fn reload(&mut self, bundle: &Bundle, how: Reloading) -> Result<(), Error> {
        if let Some(file) =
            self.simulation.stage.scene.files().iter().find(|file| !bundle.has(file))
        {
            let words = format!("bundle: it lacks \"{}\", which the scene uses", file.name);
            return Err(Error::Invalid(vec![words]));
        }
        self.telling(|simulation| simulation.reload(bundle.clone(), how))?;
        // A changed host script begins again from the built-in methods.
        for (methods, name, method) in &self.replacements {
            methods.raw_set(name.as_str(), method)?;
        }
        Ok(())
    }

    /// As [`Link::update`], for all the world's brains.
    pub fn update_link(&mut self, link: &mut Link, dt: f64) -> Result<(), Error> {
        let mut patches = Vec::new();
        let brains = self.simulation.state.agents.iter_mut().flat_map(|agent| &mut agent.brains);
        link.exchange(dt, brains, &mut |files, _| {
            patches.push(files);
            Ok(())
        })?;
        for files in patches {
            self.reload(&self.library().patched(files), Reloading::CarryOn)
                .unwrap_or_else(|error| link.refuse(&error));
        }
        Ok(())
    }
}
