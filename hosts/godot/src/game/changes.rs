//! The kit's changes, as signals of the `PleachWorld`.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::ObjectLike;
use pleach::{Change, Saying};

use super::values::variant_of_json;
use super::{Game, report};

fn variant_of(data: &impl serde::Serialize) -> Variant {
    variant_of_json(&serde_json::to_value(data).unwrap_or_default())
}

impl Game {
    fn emit(&self, signal: &str, arguments: &[Variant]) {
        if let Some(mut world) = self.node() {
            world.emit_signal(signal, arguments);
        }
    }

    fn is_heard(&self, signal: &str) -> bool {
        self.node().is_some_and(|world| world.has_connections(signal))
    }

    pub fn player_name(&self) -> Option<String> {
        self.roster.player.borrow().as_ref().map(|player| player.name.clone())
    }

    /// The player's lines wait for him while something shows them.
    pub(super) fn keep_reader(&self) {
        let reader = self.player_name().filter(|_| self.is_heard("line_shown"));
        if *self.reader.borrow() != reader {
            report(self.library.kit().wait_for_reader(reader.as_deref()));
            self.reader.replace(reader);
        }
    }

    /// Whether the player is in the conversation that this agent holds.
    fn has_player(&self, holder: &str) -> bool {
        self.roster
            .player
            .borrow()
            .as_ref()
            .is_some_and(|player| player.talk_holder.borrow().as_deref() == Some(holder))
    }

    /// A listener may change the kit again. Its changes are told after those that wait.
    pub fn tell_changes(self: &Rc<Self>) {
        if self.is_thinking() || self.is_telling.replace(true) {
            return;
        }
        let next = || self.changes.borrow_mut().pop_front();
        while let Some(change) = next() {
            self.tell_change(&change);
        }
        self.is_telling.set(false);
    }

    fn tell_change(&self, change: &Change) {
        match change {
            Change::Step { .. } => return,
            Change::Item { agent, item, count, .. } => {
                self.emit(
                    "item_changed",
                    &[agent.to_variant(), item.to_variant(), (*count as i64).to_variant()],
                );
            }
            Change::Quest { agent, quest, status, .. } => {
                self.emit(
                    "quest_changed",
                    &[agent.to_variant(), quest.to_variant(), variant_of(status)],
                );
            }
            Change::TalkBegin { agent, talkers, .. } => self.set_talk(talkers, Some(agent)),
            Change::TalkEnd { talkers, .. } => self.set_talk(talkers, None),
            Change::Restored => self.set_talk(
                &Vec::from_iter(self.roster.all().iter().map(|agent| agent.name.clone())),
                None,
            ),
            Change::Line { agent, saying }
                if self.has_player(agent) && self.is_heard("line_shown") =>
            {
                self.emit("line_shown", &[variant_of(saying)]);
            }
            Change::Line { agent, saying } => self.say(agent, saying),
            Change::Options { agent, options }
                if self.has_player(agent) && self.is_heard("options_shown") =>
            {
                let options = Array::<VarDictionary>::from_iter(
                    options.iter().map(|option| variant_of(option).to()),
                );
                self.emit("options_shown", &[options.to_variant()]);
            }
            Change::Options { agent, options } => {
                match options.iter().position(|option| option.available) {
                    Some(first) => _ = report(self.library.kit().answer(agent, first + 1)),
                    None => _ = report(self.library.kit().go_on(agent)),
                }
            }
            Change::Command { text, .. } => self.emit("command_given", &[text.to_variant()]),
            _ => {}
        }
        self.emit("changed", &[variant_of(change)]);
    }

    fn set_talk(&self, talkers: &[String], holder: Option<&String>) {
        for agent in talkers.iter().filter_map(|name| self.roster.named(name)) {
            let was_talking = agent.talk_holder.replace(holder.cloned()).is_some();
            if agent.settings.is_player && was_talking != holder.is_some() {
                self.emit(
                    if was_talking { "conversation_ended" } else { "conversation_began" },
                    &[],
                );
            }
        }
    }

    fn say(&self, holder: &str, saying: &Saying) {
        let speaker = saying
            .speaker
            .as_ref()
            .and_then(|name| self.roster.named(name))
            .or(self.roster.named(holder));
        if let Some(object) = speaker.and_then(|speaker| speaker.object().as_userdata().cloned()) {
            report(object.call_method::<()>("say", saying.text.as_str()));
        }
    }
}
