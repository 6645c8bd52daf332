//! Every way of moving. Each is a method of `agent`, and most can be a part of `agent:steer`.

use mlua::Value;

use super::values::ANY_SIZE;
use super::{Binder, Call};
use crate::nav::motion::*;
use crate::nav::{BodyId, Point};
use crate::tree::did_you_mean;

/// Called as `(subject, options)`.
const AIMED: [&str; 17] = [
    "move_to",
    "chase",
    "chase_line",
    "intercept",
    "back_away",
    "flee",
    "evade",
    "seek",
    "arrive",
    "face",
    "stumble_to",
    "trace_to",
    "navigate_to",
    "follow_crumbs",
    "follow_route",
    "pattern",
    "steer",
];
/// Called as `(options)`.
const AIMLESS: [&str; 6] = ["wander", "avoid_walls", "flock", "separate", "align", "cohere"];
/// Cells from a threat at which it is safe, unless the script says.
const SAFE: f64 = 8.0;

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    let begin = |call: &Call, id, motion| {
        call.world().nav.begin_move(id, call.owner(), motion);
        Ok(())
    };
    for name in AIMED {
        bind.agent(name, move |call, id, (subject, options): (Value, Value)| {
            begin(call, id, build(call, id, name, &subject, &options, false)?)
        })?;
    }
    for name in AIMLESS {
        bind.agent(name, move |call, id, options: Value| {
            begin(call, id, build(call, id, name, &Value::Nil, &options, false)?)
        })?;
    }
    bind.agent("drive", move |call, id, (x, y): (Value, Value)| {
        let velocity =
            Point::new(call.number("vx", &x, -1e6..=1e6)?, call.number("vy", &y, -1e6..=1e6)?);
        begin(call, id, Box::new(Drive::new(velocity)))
    })
}

fn build(
    call: &Call,
    id: BodyId,
    name: &str,
    subject: &Value,
    options: &Value,
    in_blend: bool,
) -> mlua::Result<Box<dyn Motion>> {
    let size = |key| call.number_option(options, key, ANY_SIZE);
    let aim = || Ok::<_, mlua::Error>(Aim { target: call.target(subject)?, near: size("near")? });
    let far = || size("far").map(|far| far.unwrap_or(SAFE));
    Ok(match name {
        "move_to" => Box::new(MoveTo::new(aim()?).or_closest(call.flag(options, "closest")?)),
        "chase" => Box::new(AxisChase::Close(aim()?)),
        "chase_line" => Box::new(LineChase::new(aim()?)),
        "intercept" => Box::new(Intercept(aim()?)),
        "back_away" => Box::new(AxisChase::Widen(call.target(subject)?, far()?)),
        "flee" => Box::new(Flee { threat: call.target(subject)?, far: far()? }),
        "evade" => Box::new(Evade { threat: call.target(subject)?, far: far()? }),
        "seek" => Box::new(Seek(aim()?)),
        "arrive" => Box::new(Arrive { aim: aim()?, slow: size("slow")?.unwrap_or(2.0) }),
        "face" => Box::new(Face(call.target(subject)?)),
        "stumble_to" => Box::new(Stumble::new(aim()?)),
        "trace_to" => Box::new(Trace::new(aim()?)),
        "navigate_to" => Box::new(Navigate::new(aim()?)),
        "follow_crumbs" => {
            let quarry = call.body(subject)?;
            call.world().nav.keep_traces(quarry);
            Box::new(Crumbs::new(quarry, size("near")?))
        }
        "follow_route" => Box::new(route(call, subject, options)?),
        "pattern" => {
            Box::new(Pattern::new(instructions(call, subject)?, call.flag(options, "loop")?))
        }
        "steer" if !in_blend => Box::new(blend(call, id, subject)?),
        "wander" => {
            let around = call.option(options, "around")?;
            let here = call.world()[id].at;
            let home = if around.is_nil() { here } else { call.point(&around)? };
            let range = call
                .number_option(options, "range", 0.1..=1e9)?
                .or((!around.is_nil()).then_some(3.0));
            Box::new(Wander::new(
                call.number_option(options, "pace", 0.0..=1.0)?.unwrap_or(0.5),
                range.map(|range| (home, range)),
            ))
        }
        "avoid_walls" => Box::new(AvoidWalls { in_blend }),
        "flock" | "separate" | "align" | "cohere" => {
            Box::new(Flock { in_blend, ..flock(call, name, options)? })
        }
        _ => {
            return call.fail(format_args!(
                "\"{name}\" is no way of moving{}",
                did_you_mean(name, AIMED.iter().chain(&AIMLESS))
            ));
        }
    })
}

/// Each part is `{ "seek", target = ..., weight = ... }`, with that move's own options.
fn blend(call: &Call, id: BodyId, parts: &Value) -> mlua::Result<Blend> {
    let part = |part: &Value| {
        let named = call.option(part, "move")?;
        let name = call.text(
            "a part's name",
            &if named.is_nil() {
                call.list(part)?.first().cloned().unwrap_or_default()
            } else {
                named
            },
        )?;
        let weight = call.number_option(part, "weight", 0.0..=1e6)?.unwrap_or(1.0);
        Ok((weight, build(call, id, &name, &call.option(part, "target")?, part, true)?))
    };
    match call.list(parts)? {
        parts if (1..=16).contains(&parts.len()) => parts.iter().map(part).collect::<mlua::Result<_>>().map(Blend),
        _ => call.fail("give a list of 1 to 16 parts, such as { { \"seek\", target = \"home\" }, { \"avoid_walls\" } }"),
    }
}

fn flock(call: &Call, name: &str, options: &Value) -> mlua::Result<Flock> {
    let usual = Flock::default();
    let weight = |key, rule, usual: f64| match name {
        "flock" => {
            call.number_option(options, key, 0.0..=100.0).map(|weight| weight.unwrap_or(usual))
        }
        _ => Ok(f64::from(name == rule)),
    };
    let leader = call.option(options, "leader")?;
    Ok(Flock {
        radius: call.number_option(options, "radius", 0.1..=100.0)?.unwrap_or(usual.radius),
        fov: call.number_option(options, "fov", 0.0..=360.0)?.map_or(usual.fov, f64::to_radians),
        separation: weight("separation", "separate", usual.separation)?,
        alignment: weight("alignment", "align", usual.alignment)?,
        cohesion: weight("cohesion", "cohere", usual.cohesion)?,
        leader: (!leader.is_nil()).then(|| call.target(&leader)).transpose()?,
        tag: call.text_option(options, "tag")?,
        ..usual
    })
}

fn route(call: &Call, subject: &Value, options: &Value) -> mlua::Result<Route> {
    let points = if subject.is_table() {
        call.list(subject)?.iter().map(|stop| call.point(stop)).collect::<mlua::Result<_>>()?
    } else {
        call.named("route", &call.world().nav.landmarks.routes, subject)?.clone()
    };
    let mode = match call.text_option(options, "mode")?.as_deref() {
        None | Some("once") => RouteMode::Once,
        Some("loop") => RouteMode::Loop,
        Some("back and forth") => RouteMode::BackAndForth,
        Some(other) => {
            return call.fail(format_args!(
                "mode is \"once\", \"loop\" or \"back and forth\", not \"{other}\""
            ));
        }
    };
    Ok(Route::new(
        points,
        mode,
        call.number_option(options, "passed", ANY_SIZE)?.unwrap_or(0.0) as usize,
    ))
}

/// `"step 3, turn 90, wait 1"`, or a list of such texts.
fn instructions(call: &Call, subject: &Value) -> mlua::Result<Vec<Instruction>> {
    let texts = call
        .list(subject)?
        .iter()
        .map(|item| call.text("an instruction", item))
        .collect::<mlua::Result<Vec<_>>>()?;
    call.env.bill(texts.iter().map(String::len).sum())?;
    let read = |text: &str| {
        let parts = text.split_once(' ').and_then(|(word, amount)| {
            Some((word.to_lowercase(), amount.trim().parse::<f64>().ok()?))
        });
        match parts
            .as_ref()
            .map(|(word, amount)| (word.as_str(), *amount))
            .filter(|(_, amount)| amount.abs() <= 1e4)
        {
            Some(("step", cells)) => Ok(Instruction::Step(cells)),
            Some(("turn", degrees)) => Ok(Instruction::Turn(degrees.to_radians())),
            Some(("wait", seconds)) => Ok(Instruction::Wait(seconds)),
            _ => call.fail(format_args!(
                "\"{text}\" is not an instruction such as \"step 3\", \"turn -90\" or \"wait 1\""
            )),
        }
    };
    texts
        .iter()
        .flat_map(|text| text.split(','))
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .map(read)
        .collect()
}
