//! The C API. `include/pleach.h` is generated from these functions, and says what every pointer must be.

mod bridge;
mod game;
mod kit;
mod method;
mod value;
mod world;

use std::ffi::c_char;

use pleach::{Brains, Bundle, Library, Life, Link, Recent, Reloading, Save, Spawn, Status, Ticket};

use bridge::{PLEACH_RECENT, PLEACH_RECORDING, PleachHost};
use game::{Game, KITS, LIVES, guarded, new_handle, no_library, with_game, with_games, with_life};
use value::{PleachValue, optional_text, out, slice, text};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const PLEACH_RUNNING: u32 = 0;
pub const PLEACH_SUCCESS: u32 = 1;
pub const PLEACH_FAILURE: u32 = 2;
pub const PLEACH_SKIPPED: u32 = 3;
pub const PLEACH_ABORTED: u32 = 4;

pub const PLEACH_DETACHED: u32 = 0;
pub const PLEACH_ATTACHED: u32 = 1;
pub const PLEACH_PAUSED: u32 = 2;

/// What a new brain starts with. Any field may be 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PleachSpawn {
    /// The objects that scripts see as `agent` and `world`.
    pub agent: u64,
    pub world: u64,
    /// It decides every draw, so give each agent another.
    pub seed: u64,
    /// Another brain of the same agent, whose blackboard this one shares.
    pub sibling: u64,
    /// The agent's name in errors and recordings.
    pub name: *const c_char,
    /// Values for the tree's `args`, as a JSON object.
    pub args: *const c_char,
    /// What pleach_save gave, to go on from.
    pub save: *const c_char,
}

/// Why this thread's last refused call was refused.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_error() -> *const c_char {
    game::ERROR
        .try_with(|error| error.borrow().as_ptr())
        .unwrap_or(c"the thread is ending".as_ptr())
}

/// Loads the text of a bundle.json. `host` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_load(
    bundle: *const c_char,
    host: Option<&PleachHost>,
    library: Option<&mut u64>,
) -> bool {
    with_games(|games| {
        // SAFETY: The header says what the pointer must be. So it does for each one below.
        let bundle = Bundle::from_json(unsafe { text(bundle, "the bundle") }?)?;
        let handle = out(library)?;
        *handle = Game::new(Library::load(&bundle)?, None, host)?.keep(games);
        Ok(())
    })
}

/// Frees a library with its brains, whose running nodes get no `exit`. One that is never freed is left as it is when its
/// thread or the program ends, and calls no callback then.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_free(library: u64) -> bool {
    with_games(|games| {
        KITS.with(|kits| kits.borrow_mut().remove(&library));
        let game = games.remove(&library).ok_or_else(|| no_library(library))?;
        // Its brains let go of their claims as they are dropped, which is no news for a game that is ending.
        game.library.on_change(|_| {});
        drop(game);
        LIVES.with(|lives| lives.borrow_mut().retain(|(owner, _), _| *owner != library));
        // An emptied map keeps some memory, and nothing frees that when the thread ends.
        if games.is_empty() {
            games.clear();
            LIVES.with(|lives| lives.borrow_mut().clear());
            KITS.with(|kits| kits.borrow_mut().clear());
            kit::free_given();
        }
        Ok(())
    })
}

/// Starts a brain on a tree. `spawn` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_spawn(
    library: u64,
    tree: *const c_char,
    spawn: Option<&PleachSpawn>,
    brain: Option<&mut u64>,
) -> bool {
    with_game(library, |game| {
        game.ensure_no_world()?;
        let given = spawn.copied().unwrap_or_default();
        let handle = out(brain)?;
        // SAFETY: See `pleach_load`.
        let (tree, name, args, save) = unsafe {
            (
                text(tree, "the tree's name")?,
                optional_text(given.name, "the name")?,
                optional_text(given.args, "the args")?,
                optional_text(given.save, "the save")?,
            )
        };
        let args: serde_json::Map<_, _> = serde_json::from_str(args.unwrap_or("{}"))
            .map_err(|error| format!("the args are no JSON object: {error}"))?;
        let life = Life::new();
        let spawn = Spawn::new()
            .life(life.clone())
            .agent(game.bridge.object(given.agent)?)
            .world(game.bridge.object(given.world)?)
            .seed(given.seed);
        let spawn = args.into_iter().fold(spawn, |spawn, (arg, value)| spawn.arg(arg, value));
        let spawn = name.into_iter().fold(spawn, Spawn::name);
        let spawn = save.map(Save::from_json).transpose()?.into_iter().fold(spawn, Spawn::restore);
        let spawn =
            if given.sibling == 0 { spawn } else { spawn.bb(game.brain(given.sibling)?.bb()) };
        let brain = game.library.spawn(tree, spawn)?;
        *handle = new_handle();
        game.brains.insert(*handle, brain);
        LIVES.with(|lives| lives.borrow_mut().insert((library, *handle), life));
        Ok(())
    })
}

/// Aborts a brain's running nodes, and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_remove(library: u64, brain: u64) -> bool {
    with_game(library, |game| {
        game.own_brain(brain)?.stop()?;
        game.brains.remove(&brain);
        LIVES.with(|lives| lives.borrow_mut().remove(&(library, brain)));
        Ok(())
    })
}

/// Says that a spawned brain's agent has died. From now on it starts only what the event `Died` sets off. A callback
/// may call this.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_die(library: u64, brain: u64) -> bool {
    with_life(library, brain, Life::die)
}

/// Says that a spawned brain's agent has left the game. From now on it starts no node. A callback may call this.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_leave(library: u64, brain: u64) -> bool {
    with_life(library, brain, Life::leave)
}

/// Says that one of the game's objects is gone, so that its number can be given to another. To scripts that still hold
/// it, it has only `alive`, which is false. It is left out of saves, and comes to the game as nil. The kit forgets its
/// items, journal, claims and conversations.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_forget(library: u64, object: u64) -> bool {
    with_game(library, |game| {
        if game.world.is_none() {
            game.library.remove(&game.bridge.object(object)?)?;
        }
        game.bridge.forget(object)
    })
}

/// Ticks a brain by so many seconds. With brain 0 it ticks all in spawn order and then does pleach_update, or
/// runs the world for so long.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_tick(library: u64, brain: u64, dt: f64) -> bool {
    with_game(library, |game| {
        Ok(match &mut game.world {
            Some(world) if brain == 0 => world.update(dt),
            None if brain == 0 => {
                game.library.tick_all(game.brains.values_mut(), dt)?;
                game.library.update(dt)
            }
            _ => game.own_brain(brain)?.tick(dt).map(drop),
        }?)
    })
}

/// PLEACH_RUNNING, or how the brain's root last ended.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_status(library: u64, brain: u64, status: Option<&mut u32>) -> bool {
    with_game(library, |game| {
        *out(status)? = match game.brain(brain)?.status() {
            Status::Running => PLEACH_RUNNING,
            Status::Success => PLEACH_SUCCESS,
            Status::Failure => PLEACH_FAILURE,
            Status::Skipped => PLEACH_SKIPPED,
            Status::Aborted => PLEACH_ABORTED,
        };
        Ok(())
    })
}

/// Queues an event for a brain's next tick; in a world, for all of that agent's brains. `data` may be null. With a
/// ticket that is not 0, the event goes to that run of that node alone, and is dropped if the run has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_send(
    library: u64,
    brain: u64,
    event: *const c_char,
    data: Option<&PleachValue>,
    ticket: u64,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load`.
        let (event, data) =
            unsafe { (text(event, "the event's name")?, game.bridge.to_lua(data)?) };
        Ok(match (&game.world, (ticket != 0).then(|| Ticket::from_id(ticket))) {
            (Some(world), ticket) => world.send(
                world::agent_of(brain)?.ok_or_else(|| game::no_brain(brain))?,
                event,
                data,
                ticket,
            ),
            (None, Some(ticket)) => game.own_brain(brain)?.send_to(ticket, event, data),
            (None, None) => game.own_brain(brain)?.send(event, data),
        }?)
    })
}

/// Reads a key of a brain's blackboard, or with brain 0 of the shared one. With a null key it reads the whole table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_get(
    library: u64,
    brain: u64,
    key: *const c_char,
    value: Option<&mut PleachValue>,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load`.
        let key = unsafe { optional_text(key, "the key") }?;
        let board = game.blackboard(brain)?;
        let found = key.map_or_else(
            || Ok(pleach::mlua::Value::Table(board.clone())),
            |key| board.raw_get(key),
        )?;
        *out(value)? = game.bridge.to_c(&found, &mut game.given)?;
        Ok(())
    })
}

/// Writes a key of a brain's blackboard, or with brain 0 of the shared one. `value` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_set(
    library: u64,
    brain: u64,
    key: *const c_char,
    value: Option<&PleachValue>,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load`.
        let (key, value) = unsafe { (text(key, "the key")?, game.bridge.to_lua(value)?) };
        Ok(game.blackboard(brain)?.raw_set(key, value)?)
    })
}

/// Inside `get` or `call`: gives the script a result. Each further call gives one more. `value` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_answer(value: Option<&PleachValue>) -> bool {
    // SAFETY: See `pleach_load`.
    guarded(|| bridge::reply(|bridge| unsafe { bridge.to_lua(value) })?)
}

/// Inside `get`, `set` or `call`: fails the node whose script has asked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_fail(message: *const c_char) -> bool {
    guarded(|| {
        // SAFETY: See `pleach_load`.
        let message = unsafe { text(message, "the message") }.map_err(|error| error.to_string());
        drop(bridge::reply(|_| Err(message.clone().map_or_else(Into::into, Into::into)))?);
        Ok(message.map(drop)?)
    })
}

/// A brain and its blackboard as JSON, for the `save` of a later spawn.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_save(library: u64, brain: u64, json: Option<&mut *const c_char>) -> bool {
    with_game(library, |game| {
        let saved = game.brain(brain)?.save()?.to_json();
        *out(json)? = game.given.text(&saved)?;
        Ok(())
    })
}

/// Takes up a changed bundle. Brains that use a changed file start again at their roots, or carry on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_reload(
    library: u64,
    bundle: *const c_char,
    carry_on: bool,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load`.
        let bundle = Bundle::from_json(unsafe { text(bundle, "the bundle") }?)?;
        let how = if carry_on { Reloading::CarryOn } else { Reloading::StartAgain };
        Ok(match &mut game.world {
            Some(world) => world.reload(&bundle, how),
            None => game.library.reload_with(&bundle, game.brains.values_mut(), how),
        }?)
    })
}

/// Begins or ends a recording, whose lines go to `tell`. It is of the brains with these names, or with a count of 0 of all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_record(
    library: u64,
    is_on: bool,
    names: *const *const c_char,
    count: usize,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load`.
        let names: Vec<&str> = unsafe {
            slice(names, count, "the names")?
                .iter()
                .map(|name| text(*name, "a name"))
                .collect::<Outcome<_>>()
        }?;
        let brains = if names.is_empty() { Brains::all() } else { Brains::named(names) };
        match is_on {
            true => game.library.record(brains, game.bridge.host.writer(PLEACH_RECORDING)),
            false => game.library.stop_recording(),
        }
        Ok(())
    })
}

/// Keeps the last so many seconds of a recording in memory, in at most 16 MB. With 0 it keeps none.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_keep_recent(library: u64, seconds: f64) -> bool {
    with_game(library, |game| {
        game.library
            .keep_recent((seconds > 0.0).then(|| Recent::of(Brains::all()).seconds(seconds)));
        Ok(())
    })
}

/// Gives `tell` each line of what has been kept.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_write_recent(library: u64) -> bool {
    with_game(library, |game| {
        game.library.write_recent(game.bridge.host.writer(PLEACH_RECENT));
        Ok(())
    })
}

/// Lets the editor at an address such as "127.0.0.1:7532" watch the brains, and RUN ITS OWN CODE IN THE GAME. Leave it
/// out of what you ship. A null address ends the link. `token` may be null on loopback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_link(
    library: u64,
    address: *const c_char,
    token: *const c_char,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load`.
        let (address, token) =
            unsafe { (optional_text(address, "the address")?, optional_text(token, "the token")?) };
        let parse = |text: &str| {
            text.parse()
                .map_err(|_| format!("\"{text}\" is no address such as {}", Link::USUAL_ADDRESS))
        };
        game.link = address
            .map(parse)
            .transpose()?
            .map(|address| Link::connect(&game.library, address, token))
            .transpose()?;
        Ok(())
    })
}

/// Call it once a frame, also in a pause, with the real seconds that have passed. It never waits. `state`, which may be
/// null, becomes PLEACH_DETACHED, PLEACH_ATTACHED or PLEACH_PAUSED.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_update_link(library: u64, dt: f64, state: Option<&mut u32>) -> bool {
    with_game(library, |game| {
        match (&mut game.link, &mut game.world) {
            (Some(link), Some(world)) => world.update_link(link, dt)?,
            (Some(link), None) => link.update(dt, game.brains.values_mut())?,
            (None, _) => {}
        }
        *state.unwrap_or(&mut 0) = match &game.link {
            Some(link) if link.is_paused() => PLEACH_PAUSED,
            Some(link) if link.is_attached() => PLEACH_ATTACHED,
            _ => PLEACH_DETACHED,
        };
        Ok(())
    })
}
