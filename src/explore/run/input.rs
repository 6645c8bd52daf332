//! What the designer does to a running scene. All of it is noted, so that the run can be replayed.

use std::sync::Arc;

use mlua::Value;
use serde::{Deserialize, Serialize};

use super::file::Texts;
use super::{Cue, Playthrough};
use crate::nav::{BodyId, Point};
use crate::runtime::data;
use crate::scene::Surprise;
use crate::sim::Happening;
use crate::tree::{Hour, Json};
use crate::{Error, NodeInfo, QuestStatus, Reloading, ScriptError};

/// Agents go by name, which still holds when the scene has been changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Send {
        agent: String,
        event: String,
        #[serde(default)]
        data: Json,
    },
    SetKey {
        agent: String,
        key: String,
        #[serde(default)]
        value: Json,
    },
    /// Takes a machine of the agent's to the state with this id, or these words on its card. With no tree, any may have it.
    Jump {
        agent: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        tree: String,
        state: String,
    },
    SetItem {
        agent: String,
        item: String,
        count: u32,
    },
    SetQuest {
        agent: String,
        quest: String,
        status: QuestStatus,
        #[serde(default)]
        stage: String,
    },
    /// Time passes until the clock next shows it.
    SetHour(Hour),
    /// Picks a dialogue's choice, counted from 0.
    Answer {
        agent: String,
        choice: usize,
    },
    /// Runs an expression or statements as the agent.
    Console {
        agent: String,
        lua: String,
    },
    /// The way that the keys now point the player's agent; zero when they are let go.
    Steer(Point),
    /// A click on the ground, to which the player's agent walks.
    GoTo(Point),
    /// Any other key. The player's agent hears `Key`, with its name as `key`.
    Key(String),
    /// The player's agent walks up to the agent or the thing of this name, and interacts with it.
    /// An empty name stands for whatever is at hand.
    Interact(String),
    /// Whether dialogues wait for the designer.
    AskDesigner(bool),
    SaveAndRestore,
    /// The same, in a game that gives its objects no ids.
    SaveAndRestoreWithoutIds,
    /// Whether running nodes carry on when files are reloaded.
    CarryOn(bool),
    /// Words are shown in this language from now on, or with none as they were written.
    Language(Option<String>),
    /// Files that were saved during the run.
    Reload(Texts),
    /// Whether stand-ins play the players' agents.
    StandIn(bool),
    Surprise(Surprise),
    /// The next turn of the scene's event with this index falls in this tick.
    Reschedule {
        event: usize,
        tick: u64,
    },
}

/// Whether it is the node that an [`Input::Jump`] names.
pub fn is_state(node: &NodeInfo, tree: &str, state: &str) -> bool {
    (tree.is_empty() || node.tree == tree) && (node.id == state || node.label == state)
}

impl Playthrough {
    /// Takes effect in the next tick. The cues of a replay that were still to come are dropped.
    pub fn input(&mut self, input: Input) -> Result<(), Error> {
        self.note_cue(input.clone());
        self.apply(input)
    }

    pub(super) fn note_cue(&mut self, input: Input) {
        let tick = self.clock().tick;
        let cues = &mut self.run.cues;
        Arc::make_mut(cues).splice(self.cues_played.., [Cue { tick, input }]);
        self.cues_played += 1;
        Arc::make_mut(&mut self.run.decisions).retain(|decision| decision.tick <= tick);
        // From here on it is another run than the one that it replayed.
        self.run.checkpoints = Arc::default();
    }

    pub fn play_cues(&mut self) -> Result<(), Error> {
        while let Some(cue) =
            self.run.cues.get(self.cues_played).filter(|cue| cue.tick <= self.clock().tick)
        {
            self.cues_played += 1;
            self.apply(cue.input.clone())?;
        }
        Ok(())
    }

    fn apply(&mut self, input: Input) -> Result<(), Error> {
        match input {
            Input::Send { agent, event, data } => {
                if let Some(id) = self.find(&agent) {
                    self.simulation.announce(id, &event, &data, None)?;
                }
            }
            Input::SetKey { agent, key, value } => {
                if let Some(id) = self.find(&agent) {
                    self.simulation.set_key(Some(id), &key, &value)?;
                }
            }
            Input::Answer { agent, choice } => {
                if let Some(id) = self.find(&agent) {
                    self.simulation.answer(id, choice)?;
                }
            }
            Input::Jump { agent, tree, state } => {
                if let Some(id) = self.find(&agent) {
                    self.jump(id, &tree, &state)?;
                }
            }
            Input::SetItem { agent, item, count } => {
                if self.find(&agent).is_some() {
                    self.refusable(self.simulation.set_item(&agent, &item, count));
                }
            }
            Input::SetQuest { agent, quest, status, stage } => {
                if self.find(&agent).is_some() {
                    self.refusable(self.simulation.set_quest(&agent, &quest, status, &stage));
                }
            }
            Input::SetHour(hour) => {
                self.simulation.skip_to_hour(hour.value());
                self.note(format!("Time passes until {}", self.clock()));
            }
            Input::Console { agent, lua } => {
                if let Some(id) = self.find(&agent) {
                    self.console(id, lua);
                }
            }
            Input::Steer(way) => self.simulation.steer_players(way),
            Input::GoTo(at) => self.simulation.walk_players_to(at),
            Input::Key(key) => self.simulation.press_key(&key)?,
            Input::Interact(name) => self.simulation.interact_with(&name),
            Input::AskDesigner(asks) => self.simulation.wait_for_answers(asks),
            Input::SaveAndRestore => self.simulation.save_and_restore(true)?,
            Input::SaveAndRestoreWithoutIds => self.simulation.save_and_restore(false)?,
            Input::StandIn(are_used) => {
                self.simulation.brief_stand_ins(self.prepared.briefing());
                self.simulation.use_stand_ins(are_used)?;
            }
            Input::Surprise(surprise) => self.spring(&surprise)?,
            Input::Reschedule { event, tick } => self.reschedule(event, tick),
            Input::Language(language) => {
                let library = &self.simulation.library;
                if let Err(error) = library.kit().set_language(language.as_deref()) {
                    self.note(error.to_string());
                } else if let Some(captioner) = &self.captioner {
                    captioner.set_language(language, self.project(), library);
                }
            }
            Input::CarryOn(true) => self.reloading = Reloading::CarryOn,
            Input::CarryOn(false) => self.reloading = Reloading::StartAgain,
            Input::Reload(texts) => {
                let files = texts.over(self.project().clone());
                self.swap_code(files.map_err(|problem| Error::invalid([problem]))?)?;
            }
        }
        Ok(())
    }

    fn jump(&mut self, id: BodyId, tree: &str, state: &str) -> Result<(), Error> {
        if !self.simulation.jump(id, |node| is_state(node, tree, state))? {
            let words = format!("there is no state \"{state}\" to jump to");
            self.simulation.record(Some(id), Happening::Warning(words));
        }
        Ok(())
    }

    /// An input that the kit refuses, as past a limit, is no reason to end the run.
    fn refusable(&self, result: Result<(), Error>) {
        if let Err(refusal) = result {
            self.simulation.record(None, Happening::Warning(refusal.to_string()));
        }
    }

    /// The agent that an input is for. If there is none, the log says so.
    fn find(&self, agent: &str) -> Option<BodyId> {
        let id = self.world().find(agent);
        if id.is_none() {
            self.note(format!("There is no agent \"{agent}\" for what was done to it here"));
        }
        id
    }

    pub(super) fn note(&self, text: String) {
        self.simulation.record(None, Happening::Note(text));
    }

    fn reschedule(&mut self, event: usize, tick: u64) {
        let game_tick = self.clock().at(tick).game_tick();
        self.simulation.state.calendar.reschedule(event, game_tick);
        let events = &self.prepared.stage.scene.events;
        let name = events.get(event).map(|event| event.title()).unwrap_or_default();
        let words = format!("{name} is to come at {}", self.clock().at(tick));
        self.simulation.record(None, Happening::Twist(words));
    }

    fn spring(&mut self, surprise: &Surprise) -> Result<(), Error> {
        let simulation = &mut self.simulation;
        simulation.record(None, Happening::Twist(surprise.words()));
        let agents = simulation.agents_called(surprise.remove.as_ref().unwrap_or(&surprise.to));
        for (key, value) in surprise.set.iter().flatten() {
            if surprise.to.is_empty() {
                simulation.set_key(None, key, value)?;
            } else {
                for id in &agents {
                    simulation.set_key(Some(*id), key, value)?;
                }
            }
        }
        for id in agents {
            if let Some(event) = &surprise.event {
                simulation.announce(id, event, &surprise.data, None)?;
            }
            if surprise.remove.is_some() {
                simulation.state.env.world.borrow_mut().remove(id);
            }
        }
        if surprise.save {
            simulation.save_and_restore(true)?;
        }
        Ok(())
    }

    fn console(&self, id: BodyId, lua: String) {
        let env = &self.simulation.state.env;
        let as_statements =
            || env.tooling.compile("/console", &format!("(function() {lua}\nend)()"));
        let compiled = env.tooling.compile("/console", &lua).or_else(|_| as_statements());
        env.current.set(Some(id));
        let value = compiled.and_then(|compiled| {
            env.tooling.evaluate("the console", &compiled, env.context(Some(id)), Value::Nil)
        });
        env.current.set(None);
        let answer = value.map(|value| data::to_json(&value)).map_err(|mut fault| {
            fault.spent = None;
            ScriptError::from(fault).to_string()
        });
        env.record(Some(id), Happening::Console { lua, answer });
    }
}
