//! Reads each move's arguments.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{Error, Result, Table, Value};

use super::{Binder, option};
use crate::game::Game;
use crate::game::motion::{Flocking, Instruction, Motion, Move, Route, RouteMode, Walk};
use crate::game::target::Target;

/// Those that take a target and then options. The preview's ways of finding a path are all Godot's here.
const AIMED: [&str; 14] = [
    "move_to",
    "navigate_to",
    "stumble_to",
    "trace_to",
    "follow_crumbs",
    "chase",
    "chase_line",
    "seek",
    "arrive",
    "intercept",
    "back_away",
    "flee",
    "evade",
    "face",
];
/// Those that take only options, and never finish.
const ENDLESS: [&str; 6] = ["wander", "avoid_walls", "flock", "separate", "align", "cohere"];

/// The event with which a method of the API ends.
pub fn ending_of(method: &str) -> Option<&'static str> {
    match method {
        "play" => Some("AnimationFinish"),
        "follow_route" | "pattern" | "steer" => Some("MoveFinish"),
        _ => AIMED.contains(&method).then_some("MoveFinish"),
    }
}

fn number(options: &Option<Table>, key: &str, usual: f32) -> Result<f32> {
    Ok(option::<f32>(options, key)?.filter(|number| !number.is_nan()).unwrap_or(usual))
}

fn named_target(game: &Game, options: &Option<Table>, key: &str) -> Result<Option<Target>> {
    option::<Value>(options, key)?.map(|target| game.target_of(&target)).transpose()
}

fn aimed(name: &str, target: Target, options: &Option<Table>) -> Result<Motion> {
    let near = number(options, "near", 0.0)?;
    Ok(match name {
        "chase" | "chase_line" | "seek" | "intercept" => {
            Motion::Seek { target, near, slow: 0.0, leads: name == "intercept" }
        }
        "arrive" => {
            Motion::Seek { target, near, slow: number(options, "slow", 2.0)?, leads: false }
        }
        "back_away" | "flee" | "evade" => Motion::Flee {
            threat: target,
            far: number(options, "far", 8.0)?,
            leads: name == "evade",
        },
        "face" => Motion::Face(target),
        _ => Motion::Walk(Walk::new(target, near, option(options, "closest")?.unwrap_or(false))),
    })
}

fn endless(game: &Game, name: &str, options: &Option<Table>) -> Result<Motion> {
    let weight = |key, rule, usual| match name {
        "flock" => number(options, key, usual),
        _ => Ok(if name == rule { 1.0 } else { 0.0 }),
    };
    Ok(match name {
        "wander" => {
            let range = number(options, "range", 5.0)?;
            let around = named_target(game, options, "around")?.map(|target| (target, range));
            Motion::Wander { pace: number(options, "pace", 0.5)?, around }
        }
        "avoid_walls" => Motion::AvoidWalls,
        _ => Motion::Flock(Flocking {
            radius: number(options, "radius", 3.0)?,
            field_of_view: number(options, "fov", 270.0)?.to_radians(),
            separation: weight("separation", "separate", 1.5)?,
            alignment: weight("alignment", "align", 1.0)?,
            cohesion: weight("cohesion", "cohere", 1.0)?,
            tag: option(options, "tag")?,
            leader: named_target(game, options, "leader")?,
            cruises: name == "flock",
        }),
    })
}

fn part_of_blend(game: &Game, part: Table) -> Result<(Motion, f32)> {
    let name: String = part.get(1)?;
    let options = Some(part);
    let motion = match name.as_str() {
        name if AIMED.contains(&name) => aimed(
            name,
            game.target_of(&option(&options, "target")?.unwrap_or_default())?,
            &options,
        )?,
        name if ENDLESS.contains(&name) => endless(game, name, &options)?,
        _ => {
            return Err(Error::runtime(format!(
                "steer: \"{name}\" is not a move that can be blended"
            )));
        }
    };
    Ok((motion, number(&options, "weight", 1.0)?))
}

fn route(game: &Game, stops: &Value, options: &Option<Table>) -> Result<Motion> {
    let stops = match stops {
        Value::Table(list) => (1..=list.len()?)
            .map(|place| game.target_of(&list.get(place)?))
            .collect::<Result<_>>()?,
        name => {
            let name = name.to_string()?;
            let missing = || {
                Error::runtime(format!(
                    "there is no route \"{name}\"; a route is a Path2D or a Path3D of that name"
                ))
            };
            game.landmarks
                .route(&game.space, &name)
                .ok_or_else(missing)?
                .into_iter()
                .map(Target::Point)
                .collect()
        }
    };
    let mode = match option::<String>(options, "mode")?.as_deref() {
        None | Some("once") => RouteMode::Once,
        Some("loop") => RouteMode::Loop,
        Some("back and forth") => RouteMode::BackAndForth,
        Some(other) => {
            return Err(Error::runtime(format!("\"{other}\" is not once, loop or back and forth")));
        }
    };
    let route = Route::new(stops, mode, option(options, "passed")?.unwrap_or(0));
    route.map(Motion::Route).ok_or_else(|| Error::runtime("the route has no points"))
}

fn instructions(given: &Value) -> Result<Vec<Instruction>> {
    let text = match given {
        Value::Table(list) => (1..=list.len()?)
            .map(|place| list.get(place))
            .collect::<Result<Vec<String>>>()?
            .join(","),
        text => text.to_string()?,
    };
    let read = |text: &str| {
        let (word, amount) = text.split_once(' ').unwrap_or_default();
        match (
            word.to_lowercase().as_str(),
            amount.trim().parse::<f32>().ok().filter(|amount| amount.is_finite()),
        ) {
            ("step", Some(cells)) => Ok(Instruction::Step(cells)),
            ("turn", Some(degrees)) => Ok(Instruction::Turn(degrees.to_radians())),
            ("wait", Some(seconds)) => Ok(Instruction::Wait(seconds)),
            _ => Err(Error::runtime(format!(
                "\"{text}\" is not an instruction such as \"step 3\", \"turn -90\" or \"wait 1\""
            ))),
        }
    };
    text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(read).collect()
}

impl Binder<'_> {
    fn motion<A: pleach::mlua::FromLuaMulti>(
        &self,
        name: &'static str,
        read: impl Fn(&Rc<Game>, A) -> Result<Motion> + 'static,
    ) -> Result<()> {
        self.agent(name, move |game, agent, arguments| {
            game.begin_move(agent, Move::new(read(game, arguments)?, game.library.ticket()));
            Ok(())
        })
    }
}

pub(super) fn bind(bind: &Binder) -> Result<()> {
    for name in AIMED {
        bind.motion(name, move |game, (target, options): (Value, _)| {
            aimed(name, game.target_of(&target)?, &options)
        })?;
    }
    for name in ENDLESS {
        bind.motion(name, move |game, options| endless(game, name, &options))?;
    }
    bind.motion("drive", |_, (x, y): (f32, f32)| match Vector2::new(x, y) {
        velocity if velocity.is_finite() => Ok(Motion::Drive(velocity)),
        _ => Err(Error::runtime("drive: a velocity must be finite")),
    })?;
    bind.motion("steer", |game, parts: Vec<Table>| {
        parts
            .into_iter()
            .map(|part| part_of_blend(game, part))
            .collect::<Result<_>>()
            .map(Motion::Blend)
    })?;
    bind.motion("follow_route", |game, (stops, options): (Value, _)| {
        route(game, &stops, &options)
    })?;
    bind.motion("pattern", |_, (given, options): (Value, _)| {
        let loops = option(&options, "loop")?.unwrap_or(false);
        Ok(Motion::Pattern { instructions: instructions(&given)?, loops, place: 0, goal: None })
    })?;
    bind.agent("stop", |game, agent, ()| {
        let is_own = agent
            .current_move
            .borrow()
            .as_ref()
            .is_some_and(|current| current.ticket == game.library.ticket());
        if is_own {
            game.end_move(agent, None);
        }
        Ok(())
    })?;
    bind.agent("halt", |game, agent, ()| {
        game.end_move(agent, Some("halted"));
        Ok(())
    })?;
    bind.agent("set_speed", |_, agent, speed: f32| {
        agent.speed.set(speed.clamp(0.0, 1e6).max(0.0));
        Ok(())
    })?;
    bind.agent("teleport", |game, agent, target: Value| {
        if let Some((body, spot)) = agent.body().zip(game.locate(&target)?) {
            game.space.put(&body, spot);
            game.roster.forget_crowds();
        }
        Ok(())
    })?;
    bind.agent("step", |game, agent, (x, y): (f32, f32)| {
        let here = agent.spot(&game.space);
        let there = here.shifted(Vector2::new(x, y).clamp(-Vector2::ONE, Vector2::ONE));
        let body =
            agent.body().filter(|_| there.at.is_finite() && game.is_clear(here, there, None));
        Ok(body.map(|body| game.space.put(&body, there)).is_some())
    })?;
    // A game in Godot runs in real time, in which all is free.
    bind.agent("spend", |_, _, ()| Ok(true))
}

impl Game {
    /// The game's own order. With `interacts`, the agent interacts with the target once he is there.
    pub fn send_walking(
        &self,
        agent: &Rc<crate::game::agent::Agent>,
        target: Target,
        interacts: bool,
    ) {
        let walk = Walk::new(target.clone(), if interacts { 1.0 } else { 0.0 }, !interacts);
        let mut order = Move::new(Motion::Walk(walk), None);
        order.errand = interacts.then_some(target);
        self.begin_move(agent, order);
    }
}
