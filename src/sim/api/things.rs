//! Items, things to use, tokens, interacting, the journal and dialogues. Most of it is the kit's.

use mlua::{MultiValue, Value};

use super::{Binder, Call};
use crate::scene::Purpose;
use crate::sim::Subject;
use crate::tree::did_you_mean;

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    for (name, in_kit) in [
        ("add_item", "add_item"),
        ("journal", "set_quest"),
        ("objective", "set_objective"),
        ("talk_to", "talk_to"),
        ("renew_answers", "renew_answers"),
        ("converse", "converse"),
        ("continue_conversation", "continue_conversation"),
        ("has_conversation", "has_conversation"),
        ("end_conversation", "cancel"),
        ("play_conversations", "play_conversations"),
        ("take_command", "take_command"),
        ("has_command", "has_command"),
        ("end_command", "end_command"),
    ] {
        bind.agent(name, move |call, id, args: MultiValue| {
            call.env.call_kit::<Value>(in_kit, id, args)
        })?;
    }
    bind.agent("remove_item", |call, id, (item, count): (Value, Value)| {
        call.env.note_item_test(&call.text("the item", &item)?);
        call.env.call_kit::<bool>("remove_item", id, (item, count))
    })?;
    // Tests ask these two in most ticks, so the mirror answers them.
    bind.agent("carries", |call, id, item: Value| {
        let item = call.text("the item", &item)?;
        call.env.note_item_test(&item);
        Ok(call.world().carries(id, &item))
    })?;
    bind.agent("quest_status", |call, id, quest: Value| {
        let quest = call.text("the quest", &quest)?;
        let status =
            call.world().agents[id.index()].belongings.entry(&quest).map(|entry| entry.status);
        Ok(status.unwrap_or_default().word())
    })?;
    bind.agent("nearest_item", |call, id, item: Value| {
        let word = prop_word(call, &item)?;
        let world = call.world();
        Ok(world.nearest_item(id, &word).map(|prop| world.prop_specs[prop].name.clone()))
    })?;
    bind.agent("pick_up", |call, id, item: Value| {
        let word = prop_word(call, &item)?;
        let found = call.world().nearest_item(id, &word);
        let is_picked = found.is_some_and(|prop| call.world().pick_up(id, prop));
        call.env.stow_items().map(|()| is_picked)
    })?;
    bind.agent("claim", |call, id, (thing, turn): (Value, Value)| {
        let word = call.text("a thing's name or kind", &thing)?;
        let is_usable =
            |prop: &usize| matches!(call.env.stage.props[*prop].purpose, Purpose::Use { .. });
        let is_known = call.world().props_called(&word).iter().any(is_usable);
        // A restored claim may name a thing that a patch has taken away, and the kit finds it another.
        call.env.call_kit::<()>("claim", id, (word.as_str(), turn)).or_else(|error| {
            if is_known {
                return Err(error);
            }
            prop_word(call, &thing)?;
            call.fail(format_args!("\"{word}\" is an item, which is picked up and not used"))
        })
    })?;
    bind.agent("release", |call, id, ()| call.env.tell_kit("release", id))?;
    for method in ["tokens_held", "take_token"] {
        bind.agent(method, move |call, id, (name, of): (Value, Value)| {
            let of = (!of.is_nil()).then(|| call.body(&of)).transpose()?;
            let of = of.map(|of| call.world()[of].name.to_string());
            call.env.call_kit::<Value>(method, id, (name, of))
        })?;
    }
    bind.agent("release_token", |call, id, ()| call.env.tell_kit("release_token", id))?;
    bind.agent("interact", |call, id, target: Value| {
        let name = target
            .as_string()
            .map(|name| name.to_string_lossy())
            .filter(|name| !call.world().props_called(name).is_empty());
        let subject = match name {
            Some(name) => call.world().subject_called(id, &name),
            None => Some(Subject::Agent(call.body(&target)?)),
        };
        let is_done = subject.is_some_and(|subject| call.world().interact(id, subject));
        call.env.stow_items().map(|()| is_done)
    })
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
