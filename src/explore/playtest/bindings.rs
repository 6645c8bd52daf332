//! The Rust functions under `assets/playtest.lua`.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{FromLuaMulti, IntoLuaMulti, Lua, Table, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::session::Session;
use super::sign::{Sign, is_same};
use crate::explore::Input;
use crate::runtime::data;
use crate::tree::{Json, json};
use crate::words::shown;
use crate::{Library, Message};

const MOST_PRINTS: usize = 200;
/// What a call that runs no tick costs of the playtest's work budget.
const CALL_STEPS: i64 = 500;

#[derive(Deserialize)]
struct Load {
    scene: String,
    seed: Option<u64>,
    start: Option<String>,
}

#[derive(Default, Deserialize)]
struct Span {
    seconds: Option<f64>,
    days: Option<f64>,
}

#[derive(Deserialize)]
struct Answer {
    agent: String,
    choice: Json,
}

#[derive(Deserialize)]
struct Draw {
    draw: u32,
    fraction: f64,
}

#[derive(Deserialize)]
struct Count {
    times: usize,
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let data = match data::to_json(value) {
        Json::Array(items) if items.is_empty() => Json::Object(Default::default()),
        data => data,
    };
    json::from_json(data).map_err(|fault| fault.message)
}

struct Binder<'a> {
    library: &'a Library,
    session: &'a Rc<RefCell<Session>>,
    table: Table,
}

impl Binder<'_> {
    /// Once it has moved the scene on, the playtest has fresh budgets.
    fn offer<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        work: impl Fn(&Lua, &mut Session, A) -> Result<R, String> + 'static,
    ) -> mlua::Result<()> {
        let session = self.session.clone();
        let tooling = self.library.tooling();
        let function = move |lua: &Lua, args: A| {
            let mut session = session.try_borrow_mut().map_err(mlua::Error::runtime)?;
            tooling.bill(CALL_STEPS + session.history_len() as i64 / 100)?;
            let progress = session.progress();
            let result = tooling.off_budget(|| work(lua, &mut session, args));
            if session.progress() != progress {
                tooling.renew_budget();
            }
            result.map_err(mlua::Error::runtime)
        };
        self.table.set(name, self.library.lua().create_function(function)?)
    }
}

pub fn natives(library: &Library, session: &Rc<RefCell<Session>>) -> mlua::Result<Table> {
    let own = session.clone();
    library.on_message(move |message| {
        if let (Message::Print(text), Ok(mut session)) = (message, own.try_borrow_mut())
            && session.printed.len() < MOST_PRINTS
        {
            session.printed.push(text.to_owned());
        }
    });
    let binder = Binder { library, session, table: library.lua().create_table()? };
    doing(&binder)?;
    expecting(&binder)?;
    reading(&binder)?;
    Ok(binder.table)
}

fn doing(binder: &Binder) -> mlua::Result<()> {
    binder.offer("load_scene", |_, session, load: Value| {
        read(&load)
            .and_then(|Load { scene, seed, start }| session.load(&scene, seed, start.as_deref()))
    })?;
    binder.offer("ticks_in", |_, session, span: Value| {
        let Span { seconds, days } = read(&span)?;
        let clock = session.play()?.clock();
        match seconds.unwrap_or(days.unwrap_or(1.0) * clock.day_seconds) {
            seconds if seconds < 0.0 => Err("a time cannot be less than 0".to_owned()),
            seconds => Ok(clock.ticks_in(seconds).min(u32::MAX.into())),
        }
    })?;
    binder.offer("set_language", |_, session, language: Option<String>| {
        session.give(Input::Language(language))
    })?;
    binder.offer("save_and_load", |_, session, ()| session.save_and_load())?;
    binder.offer("decide", |_, session, draw: Value| {
        read(&draw).and_then(|Draw { draw, fraction }| session.decide(draw, fraction))
    })?;
    binder.offer("run", |_, session, ticks: u64| session.run(ticks))?;
    binder.offer("run_until", |_, session, (sign, ticks): (Value, u64)| {
        session.run_until(&read(&sign)?, ticks)
    })?;
    binder.offer("run_out", |_, session, ticks: u64| {
        Err::<(), _>(format!(
            "expected the function to return true {}, but it did not",
            session.within(ticks)?
        ))
    })?;
    binder.offer("give", |_, session, input: Value| session.give(read(&input)?))?;
    binder.offer("walk_to", |_, session, (place, ticks): (Value, u64)| {
        session.walk_to(&read(&place)?, ticks)
    })?;
    binder.offer("interact", |_, session, (name, ticks): (Value, u64)| {
        session.interact(&read::<String>(&name)?, ticks)
    })?;
    binder.offer("answer", |_, session, (answer, ticks): (Value, u64)| {
        read(&answer).and_then(|Answer { agent, choice }| session.answer(&agent, &choice, ticks))
    })
}

fn expecting(binder: &Binder) -> mlua::Result<()> {
    binder.offer("fail", |_, _, words: String| Err::<(), _>(words))?;
    binder.offer("expect", |_, session, (sign, wanted): (Value, bool)| {
        session.expect(&read(&sign)?, wanted)
    })?;
    binder.offer("expect_order", |_, session, signs: Vec<Value>| {
        session.expect_order(&signs.iter().map(read).collect::<Result<Vec<_>, _>>()?)
    })?;
    binder.offer("expect_count", |_, session, (sign, count): (Value, Value)| {
        let (sign, Count { times }): (Sign, _) = (read(&sign)?, read(&count)?);
        match session.count(&sign)? {
            count if count == times => Ok(()),
            count => Err(format!("expected {} {times}×, but it was {count}×", sign.words("to"))),
        }
    })?;
    binder.offer("expect_equal", |_, _, (actual, expected, words): (Value, Value, String)| match [
        actual, expected,
    ]
    .map(|value| data::to_json(&value))
    {
        [actual, expected] if is_same(&actual, &expected) => Ok(()),
        [actual, expected] => Err(format!(
            "expected {words} to be {}, but it is {}",
            shown(&expected),
            shown(&actual)
        )),
    })
}

fn reading(binder: &Binder) -> mlua::Result<()> {
    let to_lua =
        |lua: &Lua, data: Json| data::to_lua(lua, &data).map_err(|error| error.to_string());
    binder.offer("label_of", |_, session, words: Value| Ok(session.label_of(read(&words)?)))?;
    binder.offer("count", |_, session, sign: Value| session.count(&read(&sign)?))?;
    binder.offer("blackboard", move |lua, session, agent: Value| {
        let id = read::<Option<String>>(&agent)?.map(|name| session.agent(&name)).transpose()?;
        let play = session.play()?;
        let shared = || data::to_json(&Value::Table(play.simulation.library.shared().clone()));
        to_lua(lua, id.map_or_else(shared, |id| play.simulation.blackboard(id)))
    })?;
    binder.offer("position", |_, session, agent: Value| {
        let id = session.agent(&read::<String>(&agent)?)?;
        Ok(<(f64, f64)>::from(session.play()?.world()[id].at))
    })?;
    binder.offer("now", move |lua, session, ()| {
        let clock = session.play()?.clock();
        to_lua(lua, serde_json::json!({ "tick": clock.game_tick(), "time": clock.time(), "hour": clock.hour(), "day": clock.day() }))
    })
}
