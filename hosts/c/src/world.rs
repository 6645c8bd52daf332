//! The calls for a library that has a world.

use std::ffi::c_char;

use pleach::mlua::{MultiValue, Value};
use pleach::{AgentId, Brain, Bundle, Control, GameSave, Scene, World};

use crate::Outcome;
use crate::bridge::PleachHost;
use crate::game::{Game, with_game, with_games};
use crate::value::{PleachValue, out, slice, text};

/// The object that a world's scripts see as `world`.
pub const PLEACH_WORLD: u64 = 1;

/// The player keeps going the way of `x` and `y`, until both are 0.
pub const PLEACH_STEER: u32 = 0;
/// It finds its way to `x` and `y`.
pub const PLEACH_GO_TO: u32 = 1;
/// It walks up to what is named `text` and interacts with it; with an empty text, with whatever is at hand.
pub const PLEACH_INTERACT: u32 = 2;
/// It hears the event Key, for the key `text`.
pub const PLEACH_KEY: u32 = 3;
/// Dialogues wait for an answer, unless `x` is 0.
pub const PLEACH_WAIT_FOR_ANSWERS: u32 = 4;
/// It picks choice `x`, counted from 0.
pub const PLEACH_ANSWER: u32 = 5;
/// Its stand-in plays it, unless `x` is 0.
pub const PLEACH_STAND_IN: u32 = 6;

/// The low bits of a brain's handle count an agent's brains.
const BRAIN_BITS: u32 = 16;

/// An agent of a world. Lengths are in cells.
#[repr(C)]
pub struct PleachBody {
    /// It is also the agent's first brain. Any others are the numbers after it.
    pub object: u64,
    pub name: *const c_char,
    pub x: f64,
    pub y: f64,
    pub vx: f64,
    pub vy: f64,
    /// Degrees: 0 is east and 90 south.
    pub heading: f64,
    pub health: f64,
    /// What it is saying and playing, or empty texts.
    pub speech: *const c_char,
    pub animation: *const c_char,
}

/// What a game draws of a world.
#[repr(C)]
pub struct PleachView {
    pub day: u64,
    pub hour: f64,
    pub bodies: *const PleachBody,
    pub count: usize,
    /// A list of the answers for which a dialogue of the player's is waiting.
    pub choices: PleachValue,
}

pub(crate) fn object_of(agent: AgentId) -> u64 {
    (u64::from(agent.0) + 1) << BRAIN_BITS
}

/// None for the world itself.
pub(crate) fn agent_of(object: u64) -> Outcome<Option<AgentId>> {
    let agent = (object >> BRAIN_BITS)
        .checked_sub(1)
        .and_then(|number| number.try_into().ok())
        .map(AgentId);
    if agent.is_some() || object == PLEACH_WORLD {
        Ok(agent)
    } else {
        Err(format!("there is no object {object}").into())
    }
}

pub(crate) fn brain_in(world: &World, handle: u64) -> Option<&Brain> {
    world.brains(agent_of(handle).ok()??).get(handle as usize % (1 << BRAIN_BITS))
}

/// As pleach_load, with the preview's own world. `scene` is the text of an exported NAME.world.json, or of a scene that
/// names no map file. Unless `height` is 0, its map is `costs`: a byte for each cell, row after row, where 0 is a wall,
/// 1 is plain ground, and more is so many times as slow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_load_world(
    bundle: *const c_char,
    scene: *const c_char,
    costs: *const u8,
    width: usize,
    height: usize,
    seed: u64,
    host: Option<&PleachHost>,
    library: Option<&mut u64>,
) -> bool {
    with_games(|games| {
        // SAFETY: The header says what the pointers must be. So it does for each one below.
        let (bundle, scene) = unsafe { read_files(bundle, scene, costs, [width, height]) }?;
        let handle = out(library)?;
        let world = World::new(&bundle, &scene, seed)?;
        *handle = Game::new(world.library().clone(), Some(world), host)?.keep(games);
        Ok(())
    })
}

/// As pleach_load_world, for a new world that goes on from what pleach_save_game gave. `own`, which may be null, becomes
/// what the game had added. Free the old world once this has succeeded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_restore_world(
    bundle: *const c_char,
    scene: *const c_char,
    costs: *const u8,
    width: usize,
    height: usize,
    save: *const c_char,
    host: Option<&PleachHost>,
    library: Option<&mut u64>,
    own: Option<&mut PleachValue>,
) -> bool {
    with_games(|games| {
        // SAFETY: See `pleach_load_world`.
        let ((bundle, scene), save) = unsafe {
            (read_files(bundle, scene, costs, [width, height])?, text(save, "the save")?)
        };
        let save = GameSave::from_json(save)?;
        let handle = out(library)?;
        let world = World::restore(&bundle, &scene, &save)?;
        let mut game = Game::new(world.library().clone(), Some(world), host)?;
        *own.unwrap_or(&mut PleachValue::default()) = game.given.data(save.host_data());
        *handle = game.keep(games);
        Ok(())
    })
}

unsafe fn read_files(
    bundle: *const c_char,
    scene: *const c_char,
    costs: *const u8,
    [width, height]: [usize; 2],
) -> Outcome<(Bundle, Scene)> {
    // SAFETY: The caller's promise is the same.
    let (bundle, scene, costs) = unsafe {
        (
            text(bundle, "the bundle")?,
            text(scene, "the scene")?,
            slice(costs, width.saturating_mul(height), "the grid")?,
        )
    };
    let scene = Scene::from_json(scene)?;
    let scene = if height == 0 { scene } else { scene.with_grid(width, costs)? };
    Ok((Bundle::from_json(bundle)?, scene))
}

/// The clock, and every agent in spawn order.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_world_view(library: u64, view: Option<&mut PleachView>) -> bool {
    with_game(library, |game| {
        let world = game.world()?;
        let (day, hour) = world.time();
        let bodies = world.bodies();
        let choices = world.choices();
        game.bodies.clear();
        for body in bodies {
            let [x, y] = body.at;
            let [vx, vy] = body.velocity;
            let heading = body.heading;
            let health = body.health;
            let [name, speech, animation] = [Some(body.name), body.speech, body.animation]
                .map(|text| game.given.text(&text.unwrap_or_default().replace('\0', "")));
            let object = object_of(body.id);
            let name = name?;
            let speech = speech?;
            let animation = animation?;
            game.bodies.push(PleachBody {
                object,
                name,
                x,
                y,
                vx,
                vy,
                heading,
                health,
                speech,
                animation,
            });
        }
        let choices = Value::Table(game.library.lua().create_sequence_from(choices)?);
        let choices = game.bridge.to_c(&choices, &mut game.given)?;
        *out(view)? = PleachView {
            day,
            hour,
            bodies: game.bodies.as_ptr(),
            count: game.bodies.len(),
            choices,
        };
        Ok(())
    })
}

/// Does one of PLEACH_STEER to PLEACH_STAND_IN with the scene's player. What that does not use may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_world_control(
    library: u64,
    control: u32,
    x: f64,
    y: f64,
    text: *const c_char,
) -> bool {
    // SAFETY: See `pleach_load_world`.
    let words = || unsafe { crate::value::text(text, "the text") };
    with_game(library, |game| {
        Ok(game.world()?.control(match control {
            PLEACH_STEER => Control::Steer([x, y]),
            PLEACH_GO_TO => Control::GoTo([x, y]),
            PLEACH_INTERACT => Control::Interact(words()?),
            PLEACH_KEY => Control::Key(words()?),
            PLEACH_WAIT_FOR_ANSWERS => Control::WaitForAnswers(x != 0.0),
            PLEACH_ANSWER if x >= 0.0 => Control::Answer(x as usize),
            PLEACH_ANSWER => return Err(format!("the player is offered no answer {x}").into()),
            PLEACH_STAND_IN => Control::StandIn(x != 0.0),
            other => return Err(format!("there is no control {other}").into()),
        })?)
    })
}

/// Calls a method of an agent or of PLEACH_WORLD as a script would: find, spawn, set_door, damage. `result` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_world_call(
    library: u64,
    object: u64,
    method: *const c_char,
    args: *const PleachValue,
    count: usize,
    result: Option<&mut PleachValue>,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load_world`.
        let (method, args): (_, Outcome<MultiValue>) = unsafe {
            (
                text(method, "the method's name")?,
                slice(args, count, "the args")?
                    .iter()
                    .map(|arg| game.bridge.to_lua(Some(arg)))
                    .collect(),
            )
        };
        game.bridge.object(object)?;
        let value = game.world()?.call(agent_of(object)?, method, args?)?;
        *result.unwrap_or(&mut PleachValue::default()) =
            game.bridge.to_c(&value, &mut game.given)?;
        Ok(())
    })
}

/// From now on the host's `call` is this method of every agent, or else of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_world_replace(
    library: u64,
    of_agents: bool,
    method: *const c_char,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_load_world`.
        let name = unsafe { text(method, "the method's name") }?;
        let method = game.bridge.method(name)?;
        let set = if of_agents { World::set_agent_method } else { World::set_world_method };
        Ok(set(game.world()?, name, method).map(drop)?)
    })
}
