//! Items, things to use, interacting, and the journal.

use mlua::Value;

use super::{Binder, Call};
use crate::nav::BodyId;
use crate::sim::{Happening, Objective, QuestStatus, Subject};
use crate::tree::did_you_mean;

/// The most kinds of item, quests, or objectives of one quest that an agent may have.
const MOST_ENTRIES: usize = 1000;

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    bind.agent("carries", |call, id, item: Value| {
        Ok(call.world().carries(id, &call.text("the item", &item)?))
    })?;
    for (name, sign) in [("add_item", 1), ("remove_item", -1)] {
        bind.agent(name, move |call, id, (item, count): (Value, Value)| {
            let item = call.text("the item", &item)?;
            let count = call.maybe_number("the count", &count, 0.0..=1e9)?;
            ensure_room(
                call,
                "kinds of item",
                call.world().agents[id.index()].belongings.items.len(),
            )?;
            Ok(call.world().add_items(id, &item, sign * count.unwrap_or(1.0).ceil() as i64))
        })?;
    }
    bind.agent("nearest_item", |call, id, item: Value| {
        let word = prop_word(call, &item)?;
        let world = call.world();
        Ok(world.nearest_item(id, &word).map(|prop| world.prop_specs[prop].name.clone()))
    })?;
    bind.agent("pick_up", |call, id, item: Value| {
        let word = prop_word(call, &item)?;
        let mut world = call.world();
        Ok(world.nearest_item(id, &word).is_some_and(|prop| world.pick_up(id, prop)))
    })?;
    bind.agent("claim", |call, id, (thing, turn): (Value, Value)| {
        let word = prop_word(call, &thing)?;
        let turn = call.maybe_number("the turn", &turn, 0.0..=1e9)?;
        let is_claimed = call.world().claim(id, call.owner(), &word, turn.map(|turn| turn as u32));
        if is_claimed {
            Ok(())
        } else {
            call.fail(format_args!("\"{word}\" is an item, which is picked up and not used"))
        }
    })?;
    bind.agent("release", |call, id, ()| {
        call.world().release(id, call.owner());
        Ok(())
    })?;
    bind.agent("interact", |call, id, target: Value| {
        let name = target
            .as_string()
            .map(|name| name.to_string_lossy())
            .filter(|name| !call.world().props_called(name).is_empty());
        let subject = match name {
            Some(name) => call.world().subject_called(id, &name),
            None => Some(Subject::Agent(call.body(&target)?)),
        };
        Ok(subject.is_some_and(|subject| call.world().interact(id, subject)))
    })?;
    bind.agent("journal", journal)?;
    bind.agent("objective", objective)?;
    bind.agent("quest_status", |call, id, quest: Value| {
        let quest = call.text("the quest", &quest)?;
        let world = call.world();
        let entry =
            world.agents[id.index()].belongings.journal.iter().find(|entry| entry.quest == quest);
        Ok(entry.map(|entry| entry.status).unwrap_or_default().word())
    })
}

fn ensure_room(call: &Call, what: &str, count: usize) -> mlua::Result<()> {
    call.env.bill(10 * count)?;
    if count > MOST_ENTRIES {
        call.fail(format_args!("the agent is past the limit of {MOST_ENTRIES} {what}"))
    } else {
        Ok(())
    }
}

/// The name or the kind of one of the scene's items or things.
fn prop_word(call: &Call, value: &Value) -> mlua::Result<String> {
    let word = call.text("a thing's name or kind", value)?;
    let world = call.env.world.borrow();
    call.env.bill(5 * world.props_called(&word).len())?;
    if !world.props_called(&word).is_empty() {
        return Ok(word);
    }
    let hint = did_you_mean(
        &word,
        world.prop_specs.iter().take(1000).flat_map(|spec| [&spec.kind, &spec.name]),
    );
    call.fail(format_args!("the scene has no thing or item \"{word}\"{hint}"))
}

fn quest_named(call: &Call, id: BodyId, quest: &Value) -> mlua::Result<String> {
    ensure_room(call, "quests", call.world().agents[id.index()].belongings.journal.len())?;
    call.text("the quest", quest)
}

fn journal(
    call: &Call,
    id: BodyId,
    (quest, status, options): (Value, Value, Value),
) -> mlua::Result<()> {
    let quest = quest_named(call, id, &quest)?;
    let word = call.text("the status", &status)?;
    let Some(status) = QuestStatus::ALL.into_iter().find(|status| status.word() == word) else {
        return call.fail(format_args!(
            "the status is one of {}, not \"{word}\"",
            QuestStatus::ALL.map(QuestStatus::word).join(", ")
        ));
    };
    let title = call.text_option(&options, "title")?;
    let stage = call.text_option(&options, "stage")?.unwrap_or_default();
    let mut world = call.world();
    let entry = world.journal_entry(id, &quest);
    if let Some(title) = title {
        entry.title = title;
    }
    if (entry.status, &entry.stage) != (status, &stage) {
        let words = if stage.is_empty() { word } else { format!("{word}: {stage}") };
        entry.status = status;
        entry.stage = stage;
        entry.objectives = Vec::new();
        drop(world);
        call.env.record(Some(id), Happening::Note(format!("quest {quest} is {words}")));
    }
    Ok(())
}

fn objective(
    call: &Call,
    id: BodyId,
    (quest, text, have, need): (Value, Value, Value, Value),
) -> mlua::Result<()> {
    let quest = quest_named(call, id, &quest)?;
    let text = call.text("the objective", &text)?;
    let need = call.number("the count needed", &need, 0.0..=1e9)?.ceil() as u64;
    let have = (call.number("the count so far", &have, f64::MIN..=f64::MAX)? as u64).min(need);
    let mut world = call.world();
    let entry = world.journal_entry(id, &quest);
    ensure_room(call, "objectives in one quest", entry.objectives.len())?;
    entry.status = QuestStatus::Active;
    match entry.objectives.iter_mut().find(|objective| objective.text == text) {
        Some(known) => (known.have, known.need) = (have, need),
        None => entry.objectives.push(Objective { text, have, need }),
    }
    Ok(())
}
