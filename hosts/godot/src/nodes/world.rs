use std::cell::Cell;
use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, InputEvent, Os};
use godot::global::Error;
use godot::prelude::*;
use pleach::Link;

use super::bundle::{PleachBundle, USUAL_PATH};
use super::{is_in_editor, warnings};
use crate::game::space::Space;
use crate::game::{Game, GameSettings, report};
use crate::scene::is_doomed;

const GROUP: &str = "pleach_world";

/// Runs every PleachBrain, and holds the clock, the items, the journals and the conversations.
///
/// A game has one. Put it in the scene, or make it an autoload if the player's quests are to outlive a change of scene. It ticks with the physics, and pauses with the scene tree.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct PleachWorld {
    /// If it is empty, res://pleach/bundle.tres is used, which is where Pleach exports to.
    #[export]
    bundle: Option<Gd<PleachBundle>>,
    /// In 2D, the width of one of Pleach's cells. Trees count every distance and speed in cells.
    #[export(range = (1.0, 256.0, or_greater, suffix = "px"))]
    #[init(val = 32.0)]
    pixels_per_cell: f32,
    /// In 3D, the width of one of Pleach's cells.
    #[export(range = (0.01, 10.0, or_greater, suffix = "m"))]
    #[init(val = 1.0)]
    metres_per_cell: f32,
    /// The physics layers whose bodies block sight. Agents never do.
    #[export(flags_2d_physics)]
    #[init(val = 1)]
    wall_layers: u32,
    /// The hour at which the first day begins.
    #[export(range = (0.0, 23.99))]
    #[init(val = 8.0)]
    first_hour: f64,
    /// How long a day takes. With 0 the clock stands, and your game moves it with set_hour.
    #[export(range = (0.0, 3600.0, or_greater, suffix = "s"))]
    #[init(val = 240.0)]
    day_seconds: f64,
    /// Decides every draw of the trees. With 0, each run has another.
    #[export]
    random_seed: i64,
    /// The scenes that trees may spawn, by the names of their files.
    #[export]
    templates: Array<Option<Gd<PackedScene>>>,
    /// In a debug build, the game connects to the Pleach editor whenever that listens. A release build never does.
    #[export]
    attach_to_pleach: bool,
    /// Where the Pleach editor listens.
    #[export]
    #[init(val = GString::from(&Link::USUAL_ADDRESS.to_string()))]
    pleach_address: GString,
    /// What the editor's Game pane shows. It is needed only if the editor is on another machine.
    #[export]
    pleach_token: GString,
    game: Option<Rc<Game>>,
    has_failed: bool,
    base: Base<Node>,
}

thread_local! {
    /// The scene in which a missing world has been complained of.
    static COMPLAINED_IN: Cell<Option<InstanceId>> = const { Cell::new(None) };
}

/// The one that is in the scene tree, or else one of this node's scene that has yet to enter it.
pub fn world_for(node: &Gd<Node>) -> Option<Gd<PleachWorld>> {
    let is_staying = |world: &Gd<Node>| !is_doomed(world);
    let entered = node.get_tree_or_null()?.get_nodes_in_group(GROUP).iter_shared().find(is_staying);
    let top = match is_in_editor() {
        true => node.get_tree().get_edited_scene_root(),
        false => node.get_tree().get_root().map(Gd::upcast),
    };
    let later = || {
        top?.find_children_ex("*")
            .type_("PleachWorld")
            .owned(false)
            .done()
            .iter_shared()
            .find(is_staying)
    };
    entered.or_else(later)?.try_cast().ok()
}

/// Says so if there is no world.
pub fn game_for(node: &Gd<Node>) -> Option<Rc<Game>> {
    let Some(world) = world_for(node) else {
        let scene = node.get_owner().map(|owner| owner.instance_id());
        if scene.is_none() || COMPLAINED_IN.replace(scene) != scene {
            godot_error!(
                "Pleach: {} needs a PleachWorld; add one to the scene, or as an autoload",
                node.get_path()
            );
        }
        return None;
    };
    PleachWorld::start(world, node.get_tree())
}

#[godot_api]
impl INode for PleachWorld {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE && !is_in_editor() {
            let this = self.to_gd();
            let _lent = self.base_mut();
            Self::enter(this);
        }
    }

    fn unhandled_key_input(&mut self, mut event: Gd<InputEvent>) {
        let Some(game) = self.game.as_ref().filter(|_| event.is_pressed() && !event.is_echo())
        else {
            return;
        };
        if let Some(player) = &*game.roster.player.borrow() {
            game.tell(player, "Key", &[("key", event.call("as_text_keycode", &[]))], None);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let first = world_for(&self.base());
        let is_second = first.is_some_and(|first| first.instance_id() != self.base().instance_id());
        let second = is_second
            .then(|| "The scene has another PleachWorld, and a game needs only one.".to_owned());
        warnings(self.read_bundle().err().into_iter().chain(second))
    }
}

#[godot_api]
impl PleachWorld {
    /// An agent now carries so many of an item.
    #[signal]
    fn item_changed(agent: GString, item: GString, count: i64);
    /// A quest has a new status or stage. Its status is waiting, active, done, failed or abandoned.
    #[signal]
    fn quest_changed(agent: GString, quest: GString, status: GString);
    /// The player is now in a conversation.
    #[signal]
    fn conversation_began();
    /// The player's conversation is over.
    #[signal]
    fn conversation_ended();
    /// A line of the player's conversation, with its text and, if it has them, its id, speaker, name, markup and tags. Call go_on when it has been read. While nothing is connected, lines show as bubbles.
    #[signal]
    fn line_shown(line: VarDictionary);
    /// The player's options. Each is a line, and says whether it is available. Call answer, or go_on if none is. While nothing is connected, the first is picked.
    #[signal]
    fn options_shown(options: Array<VarDictionary>);
    /// A command of Yarn that is the game's to carry out, such as "camera wide".
    #[signal]
    fn command_given(text: GString);
    /// A tree tells the server something.
    #[signal]
    fn notified(agent: GString, message: GString, data: Variant);
    /// Any change of items, journals, claims, conversations or the language. Its type says which.
    #[signal]
    fn changed(change: VarDictionary);

    /// Picks one of the player's options, counted from 0. False if that one is not available.
    #[func(gd_self)]
    fn answer(this: Gd<Self>, index: u32) -> bool {
        with_game(&this, |game| {
            report(game.library.kit().answer(&game.player_name()?, index as usize + 1))
        })
    }

    /// The player has read the line.
    #[func(gd_self)]
    fn go_on(this: Gd<Self>) {
        with_game(&this, |game| report(game.library.kit().go_on(&game.player_name()?)))
    }

    /// Shows all words in one of the bundle's languages, or with an empty name as they were written.
    #[func(gd_self)]
    fn set_language(this: Gd<Self>, language: String) {
        let language = Some(language.as_str()).filter(|language| !language.is_empty());
        with_game(&this, |game| report(game.library.kit().set_language(language)))
    }

    /// The languages that the bundle has been translated into.
    #[func(gd_self)]
    fn get_languages(this: Gd<Self>) -> PackedStringArray {
        with_game(&this, |game| {
            Some(report(game.library.kit().languages())?.iter().map(GString::from).collect())
        })
    }

    /// The name of an agent or an item, in the present language.
    #[func(gd_self)]
    fn get_shown_name(this: Gd<Self>, name: String) -> String {
        with_game(&this, |game| report(game.library.kit().shown_name(&name)))
    }

    /// The PleachBrain of the player, or null.
    #[func(gd_self)]
    fn get_player(this: Gd<Self>) -> Option<Gd<super::brain::PleachBrain>> {
        with_game(&this, |game| {
            Some(game.roster.player.borrow().as_ref()?.brain_node()?.try_cast().ok())
        })
    }

    /// The time of day: 13.5 is half past one.
    #[func(gd_self)]
    fn get_hour(this: Gd<Self>) -> f64 {
        with_game(&this, |game| Some(game.clock.get().hour))
    }

    /// Moves the clock on to the next time that it shows this hour.
    #[func(gd_self)]
    fn set_hour(this: Gd<Self>, hour: f64) {
        with_game(&this, |game| {
            let mut clock = game.clock.get();
            let hour = Some(hour.rem_euclid(24.0)).filter(|hour| hour.is_finite())?;
            clock.day += i64::from(hour < clock.hour);
            clock.hour = hour;
            game.clock.set(clock);
            Some(())
        })
    }

    /// The day, counted from 1.
    #[func(gd_self)]
    fn get_day(this: Gd<Self>) -> i64 {
        with_game(&this, |game| Some(game.clock.get().day))
    }

    /// A key of the blackboard that all agents share, or a variable of Yarn without its $.
    #[func(gd_self)]
    fn get_shared(this: Gd<Self>, key: String) -> Variant {
        with_game(&this, |game| {
            report(
                game.library
                    .shared()
                    .get(key)
                    .and_then(|value| game.to_godot(&value, VariantType::NIL)),
            )
        })
    }

    /// Sets a key of the blackboard that all agents share. It goes into saves.
    #[func(gd_self)]
    fn set_shared(this: Gd<Self>, key: String, value: Variant) {
        with_game(&this, |game| {
            report(game.to_lua(&value).and_then(|value| game.library.shared().set(key, value)))
        })
    }

    /// Saves every brain, the clock, the bodies, the items, the journals and the conversations in one file. If that fails, the file stays as it was.
    #[func(gd_self)]
    fn save_game(this: Gd<Self>, path: String) -> Error {
        let Some(text) = with_game(&this, |game| Some(report(game.save()))) else {
            return Error::FAILED;
        };
        let file = real_path(&path);
        let draft = format!("{file}.new");
        let written = std::fs::write(&draft, text).and_then(|()| std::fs::rename(&draft, &file));
        report(written.map_err(|error| format!("{path}: {error}")))
            .map_or(Error::ERR_FILE_CANT_WRITE, |()| Error::OK)
    }

    /// Goes on from a file that save_game has written. In a scene that is not ready yet, that happens before the first tick. A damaged or newer save is refused with its cause, and changes nothing.
    #[func(gd_self)]
    fn load_game(this: Gd<Self>, path: String) -> Error {
        if !godot::classes::FileAccess::file_exists(&path) {
            return Error::ERR_FILE_NOT_FOUND;
        }
        let text = godot::classes::FileAccess::get_file_as_string(&path).to_string();
        let restored = with_game(&this, |game| {
            Some(report(game.restore(&text).map_err(|error| format!("{path}: {error}"))))
        });
        restored.map_or(Error::ERR_FILE_CORRUPT, |()| Error::OK)
    }
}

/// The system's path for one such as `user://save.json`.
fn real_path(path: &str) -> String {
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    settings.map_or(path.to_owned(), |mut settings| {
        settings.call("globalize_path", &[path.to_variant()]).to_string()
    })
}

/// Gives the default if there is no game, or `work` gives nothing. What has changed is then told.
fn with_game<T: Default>(world: &Gd<PleachWorld>, work: impl FnOnce(&Rc<Game>) -> Option<T>) -> T {
    let Some(game) = world.bind().game.clone() else { return T::default() };
    let result = work(&game);
    game.tell_changes();
    result.unwrap_or_default()
}

impl PleachWorld {
    pub fn bundle(&self) -> Option<Gd<PleachBundle>> {
        self.bundle.clone().or_else(PleachBundle::usual)
    }

    fn read_bundle(&self) -> Result<pleach::Bundle, String> {
        let missing = || {
            format!(
                "There is no {USUAL_PATH}. In Pleach, choose File > Export, and export for Godot into this project."
            )
        };
        self.bundle().ok_or_else(missing)?.bind().read()
    }

    fn enter(mut this: Gd<Self>) {
        let mut others = Vec::from_iter(this.get_tree().get_nodes_in_group(GROUP).iter_shared());
        others.retain(|other| other.instance_id() != this.instance_id());
        let (doomed, staying): (Vec<_>, Vec<_>) = others.into_iter().partition(is_doomed);
        if !staying.is_empty() {
            this.bind_mut().has_failed = true;
            return godot_error!(
                "Pleach: {} is a second PleachWorld, and does nothing",
                this.get_path()
            );
        }
        for mut old in doomed {
            old.remove_from_group(GROUP);
        }
        this.add_to_group(GROUP);
        Self::start(this.clone(), this.get_tree());
    }

    fn new_game(&self) -> Result<Rc<Game>, String> {
        let settings = GameSettings {
            space: Space::new(self.pixels_per_cell, self.metres_per_cell, self.wall_layers),
            hour: self.first_hour.rem_euclid(24.0),
            day_seconds: self.day_seconds,
            seed: if self.random_seed == 0 { fastrand::u64(..) } else { self.random_seed as u64 },
            templates: self.templates.iter_shared().flatten().collect(),
        };
        Game::new(self.base().instance_id(), &self.read_bundle()?, settings)
            .map_err(|error| error.to_string())
    }

    /// The game begins when the world or the first of its agents enters the scene.
    fn start(mut this: Gd<Self>, tree: Gd<SceneTree>) -> Option<Rc<Game>> {
        let mut world = this.bind_mut();
        if world.game.is_some() || world.has_failed {
            return world.game.clone();
        }
        world.game = report(world.new_game());
        world.has_failed = world.game.is_none();
        let game = world.game.clone()?;
        let link = world
            .attach_to_pleach
            .then(|| [world.pleach_address.to_string(), world.pleach_token.to_string()]);
        drop(world);
        game.watch(tree.clone());
        if let Some([address, token]) = link.filter(|_| Os::singleton().is_debug_build()) {
            game.open_link(tree, &address, &token);
        }
        Some(game)
    }
}
