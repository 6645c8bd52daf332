//! The running game of one `PleachWorld`.

pub mod agent;
mod api;
mod changes;
pub mod landmarks;
mod members;
mod motion;
mod roster;
mod save;
mod showing;
pub mod space;
mod target;
pub mod values;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::rc::{Rc, Weak};
use std::time::Instant;

use godot::global::{PrintLevel, PrintRecord, PrintSource, print_custom};
use godot::prelude::*;
use pleach::mlua::{self, Lua, Table, Value};
use pleach::{Bundle, Change, Library, Link, Message, ScriptError, Ticket};
use serde::{Deserialize, Serialize};

use crate::names::name_of;
use agent::Agent;
use api::Api;
use landmarks::{Landmarks, Sort};
use members::{Signatures, WorldRef};
use roster::Roster;
use save::Toll;
use space::Space;

/// What a `PleachWorld` says of its game.
pub struct GameSettings {
    pub space: Space,
    pub hour: f64,
    pub day_seconds: f64,
    pub seed: u64,
    pub templates: Vec<Gd<PackedScene>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clock {
    pub tick: u64,
    pub time: f64,
    pub day: i64,
    pub hour: f64,
}

/// An event that is heard in the next tick.
struct Letter {
    to: Rc<Agent>,
    event: String,
    data: Value,
    ticket: Option<Ticket>,
}

pub struct Game {
    pub library: Library,
    node: InstanceId,
    pub space: Space,
    pub landmarks: Landmarks,
    pub roster: Roster,
    pub clock: Cell<Clock>,
    pub day_seconds: Cell<f64>,
    seed: u64,
    random: RefCell<fastrand::Rng>,
    templates: Vec<Gd<PackedScene>>,
    has_dialogue: bool,
    /// What scripts see as `world`.
    world: Value,
    api: Api,
    /// Lua's value for each of Godot's objects, by its id, for as long as a script holds it.
    objects: Table,
    /// By the script's id.
    signatures: RefCell<HashMap<InstanceId, Rc<Signatures>>>,
    /// The agent whose scripts are running.
    thinker: RefCell<Option<Rc<Agent>>>,
    newcomers: RefCell<Vec<Rc<Agent>>>,
    leavers: RefCell<Vec<Rc<Agent>>>,
    /// The names of the things that have come since the last tick. A game often moves a node just after it has added it.
    new_things: RefCell<Vec<String>>,
    outbox: RefCell<Vec<Letter>>,
    /// They become signals once no script is running.
    changes: Rc<RefCell<VecDeque<Change>>>,
    is_telling: Cell<bool>,
    /// The agent for whom lines wait.
    reader: RefCell<Option<String>>,
    toll: RefCell<Toll>,
    /// A save that is to be loaded before the next tick.
    waiting_save: RefCell<Option<String>>,
    /// With the time of its last update.
    link: RefCell<Option<(Link, Instant)>>,
}

/// Shows an error in Godot's debugger.
pub fn report<T>(result: Result<T, impl Display>) -> Option<T> {
    result.inspect_err(|error| godot_error!("Pleach: {error}")).ok()
}

/// The debugger names the node by the words on its card, and the script as the source.
fn report_script_error(error: &ScriptError) {
    let source = PrintSource {
        function: error.node.as_ref().map_or("", |node| &node.label),
        file: error.script.as_deref().unwrap_or("an expression"),
        line: error.line.unwrap_or_default(),
    };
    let message = format!("Pleach: {error}");
    print_custom(PrintRecord {
        level: PrintLevel::Error,
        message: &message,
        rationale: None,
        source: Some(source),
        editor_notify: false,
    });
}

impl Game {
    pub fn new(
        node: InstanceId,
        bundle: &Bundle,
        settings: GameSettings,
    ) -> Result<Rc<Self>, pleach::Error> {
        let library = Library::load(bundle)?;
        library.on_message(|message| match message {
            Message::Print(text) => godot_print!("{text}"),
            Message::Warning(text) => godot_warn!("Pleach: {text}"),
            Message::Error(error) => report_script_error(error),
            other => godot_warn!("Pleach: {other:?}"),
        });
        let changes = Rc::<RefCell<VecDeque<Change>>>::default();
        let queue = changes.clone();
        library.on_change(move |change| queue.borrow_mut().push_back(change.clone()));
        let lua = library.lua();
        let objects = lua.create_table()?;
        objects.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
        let game = Rc::new(Self {
            node,
            space: settings.space,
            landmarks: Landmarks::default(),
            roster: Roster::default(),
            clock: Cell::new(Clock { day: 1, hour: settings.hour, ..Clock::default() }),
            day_seconds: Cell::new(settings.day_seconds),
            seed: settings.seed,
            random: RefCell::new(fastrand::Rng::with_seed(settings.seed)),
            templates: settings.templates,
            has_dialogue: bundle.tree_names().any(|tree| tree == roster::DIALOGUE_TREE),
            world: Value::UserData(lua.create_userdata(WorldRef)?),
            api: Api::new(lua)?,
            objects,
            signatures: RefCell::default(),
            thinker: RefCell::default(),
            newcomers: RefCell::default(),
            leavers: RefCell::default(),
            new_things: RefCell::default(),
            outbox: RefCell::default(),
            changes,
            is_telling: Cell::new(false),
            reader: RefCell::default(),
            toll: RefCell::default(),
            waiting_save: RefCell::default(),
            link: RefCell::default(),
            library,
        });
        game.lua().set_app_data(Rc::downgrade(&game));
        game.library.set_object_ids(save::NodePaths(Rc::downgrade(&game)));
        Ok(game)
    }

    fn of(lua: &Lua) -> mlua::Result<Rc<Self>> {
        let game = lua.app_data_ref::<Weak<Self>>().and_then(|game| game.upgrade());
        game.ok_or_else(|| mlua::Error::runtime("the PleachWorld has been freed"))
    }

    pub fn lua(&self) -> &Lua {
        self.library.lua()
    }

    /// Whether a script is running.
    fn is_thinking(&self) -> bool {
        self.thinker.borrow().is_some()
    }

    fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    /// Spawned agents become its children.
    fn scene_root(&self) -> Option<Gd<Node>> {
        let world = self.node()?;
        world.get_tree_or_null()?.get_current_scene().or(world.get_parent())
    }

    /// A callable that does not keep the game alive, and that Godot disconnects when the `PleachWorld` is freed.
    pub fn listener(
        self: &Rc<Self>,
        name: &'static str,
        work: impl Fn(&Rc<Self>, &[&Variant]) -> mlua::Result<Variant> + 'static,
    ) -> Callable {
        let Some(node) = self.node() else { return Callable::invalid() };
        let game = Rc::downgrade(self);
        Callable::from_linked_fn(name, &node, move |arguments| {
            game.upgrade().and_then(|game| report(work(&game, arguments))).unwrap_or_default()
        })
    }

    /// From now on it ticks with the physics, and keeps up with the places, zones, routes and doors of the scene.
    pub fn watch(self: &Rc<Self>, mut tree: Gd<SceneTree>) {
        let on_added = self.listener("a node was added", |game, arguments| {
            game.add_landmark(&arguments[0].to());
            Ok(Variant::nil())
        });
        let on_removed = self.listener("a node was removed", |game, arguments| {
            game.landmarks.remove(arguments[0].to::<Gd<Node>>().instance_id());
            Ok(Variant::nil())
        });
        // The world's own `_physics_process` is left to a script that extends it.
        let on_frame = self.listener("a tick", |game, _| {
            if let Some(world) =
                game.node().filter(|world| world.is_inside_tree() && world.can_process())
            {
                game.tick(world.get_physics_process_delta_time());
            }
            Ok(Variant::nil())
        });
        tree.connect("physics_frame", &on_frame);
        tree.connect("node_added", &on_added);
        tree.connect("node_removed", &on_removed);
        let mut nodes = Vec::from_iter(tree.get_root().map(Gd::upcast::<Node>));
        while let Some(node) = nodes.pop() {
            if node.is_inside_tree() {
                self.add_landmark(&node);
                nodes.extend(Vec::from_iter(node.get_children().iter_shared()).into_iter().rev());
            }
        }
    }

    fn add_landmark(self: &Rc<Self>, node: &Gd<Node>) {
        let marker = format!("_pleach_zone_{}", self.node.to_i64().unsigned_abs());
        if self.landmarks.add(node) != Some(Sort::Zone) || node.has_meta(&marker) {
            return;
        }
        let mut zone = node.clone();
        zone.set_meta(&marker, &true.to_variant());
        for (signal, event) in [("body_entered", "ZoneEnter"), ("body_exited", "ZoneExit")] {
            let id = zone.instance_id();
            let name = name_of(&zone);
            let listener = self.listener("a zone's event", move |game, arguments| {
                let agent = arguments[0].object_id().and_then(|body| game.roster.with_body(body));
                // An area that is a part of an agent is no zone.
                if let Some(agent) = agent.filter(|_| game.roster.owner_of(id).is_none()) {
                    game.tell(&agent, event, &[("zone", name.to_variant())], None);
                }
                Ok(Variant::nil())
            });
            zone.connect(signal, &listener);
        }
    }

    /// With a ticket, only the node that it came from hears the event.
    pub fn post(&self, to: &Rc<Agent>, event: &str, data: Value, ticket: Option<Ticket>) {
        self.outbox.borrow_mut().push(Letter {
            to: to.clone(),
            event: event.to_owned(),
            data,
            ticket,
        });
    }

    /// As [`post`](Self::post), for data of plain fields.
    pub fn tell(
        &self,
        to: &Rc<Agent>,
        event: &str,
        fields: &[(&str, Variant)],
        ticket: Option<Ticket>,
    ) {
        let data = || {
            let game = Self::of(self.lua())?;
            let table = self.lua().create_table()?;
            for (key, value) in fields {
                table.raw_set(*key, game.to_lua(value)?)?;
            }
            mlua::Result::Ok(if fields.is_empty() { Value::Nil } else { Value::Table(table) })
        };
        self.post(to, event, report(data()).unwrap_or_default(), ticket);
    }

    fn deliver(&self) {
        for Letter { to, event, data, ticket } in self.outbox.take() {
            for brain in to.brains.borrow_mut().iter_mut() {
                report(match ticket {
                    Some(ticket) => brain.send_to(ticket, &event, &data),
                    None => brain.send(&event, &data),
                });
            }
        }
    }

    fn tick(self: &Rc<Self>, dt: f64) {
        if let Some(text) = self.waiting_save.take() {
            report(self.restore(&text));
        }
        self.dismiss_leavers();
        self.roster.forget_crowds();
        self.place_new_things();
        self.keep_reader();
        self.deliver();
        let is_paused = self.link.borrow().as_ref().is_some_and(|(link, _)| link.is_paused());
        if !is_paused {
            self.advance_clock(dt);
        }
        let mut agents = self.roster.all();
        agents.retain(|agent| {
            agent.nodes.borrow().as_ref().is_some_and(|nodes| nodes.brain.can_process())
        });
        // In a pause of the editor's, a tick does nothing but let it step.
        for agent in &agents {
            if agent.nodes.borrow().is_some() {
                self.thinker.replace(Some(agent.clone()));
                for brain in agent.brains.borrow_mut().iter_mut() {
                    report(brain.tick(dt));
                }
            }
        }
        self.thinker.take();
        self.spawn_brains();
        if !is_paused {
            for agent in &agents {
                self.move_body(agent, dt as f32);
                self.show(agent, dt);
            }
            report(self.library.update(dt));
        }
        self.tell_changes();
    }

    fn advance_clock(&self, dt: f64) {
        let mut clock = self.clock.get();
        let day_seconds = self.day_seconds.get();
        let hours = clock.hour + if day_seconds > 0.0 { dt * 24.0 / day_seconds } else { 0.0 };
        clock.tick += 1;
        clock.time += dt;
        clock.day += (hours / 24.0).floor() as i64;
        clock.hour = hours % 24.0;
        self.clock.set(clock);
    }

    /// Connects to the editor whenever that listens, also while the scene is paused.
    pub fn open_link(self: &Rc<Self>, mut tree: Gd<SceneTree>, address: &str, token: &str) {
        let address = address.parse().map_err(|_| {
            format!("\"{address}\" is not an address such as {}", Link::USUAL_ADDRESS)
        });
        let token = Some(token).filter(|token| !token.is_empty());
        let link = report(address)
            .and_then(|address| report(Link::connect(&self.library, address, token)));
        self.link.replace(link.map(|link| (link, Instant::now())));
        let on_frame = self.listener("the link's update", |game, _| {
            game.update_link();
            Ok(Variant::nil())
        });
        tree.connect("process_frame", &on_frame);
    }

    fn update_link(&self) {
        let Some((mut link, last)) = self.link.take() else { return };
        let agents = self.roster.all();
        let mut brains = Vec::from_iter(agents.iter().map(|agent| agent.brains.take()));
        report(link.update(last.elapsed().as_secs_f64(), brains.iter_mut().flatten()));
        for (agent, brains) in agents.iter().zip(brains) {
            agent.brains.replace(brains);
        }
        self.link.replace(Some((link, Instant::now())));
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        for agent in self.roster.all() {
            roster::release(&agent);
        }
    }
}
