//! What the designer does to a running scene. All of it is noted, so that the run can be replayed.

use std::sync::Arc;

use mlua::Value;
use serde::{Deserialize, Serialize};

use super::run::{Cue, Texts};
use super::{Happening, Simulation};
use crate::nav::motion::{Aim, Drive, MoveTo};
use crate::nav::{BodyId, Point, Target};
use crate::runtime::data;
use crate::scene::Surprise;
use crate::tree::Json;
use crate::world::Answers;
use crate::{Error, Reloading, ScriptError};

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

impl Simulation {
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

    pub(super) fn play_cues(&mut self) -> Result<(), Error> {
        while let Some(cue) =
            self.run.cues.get(self.cues_played).filter(|cue| cue.tick <= self.clock().tick)
        {
            self.cues_played += 1;
            self.apply(cue.input.clone())?;
        }
        Ok(())
    }

    pub(super) fn apply(&mut self, input: Input) -> Result<(), Error> {
        let id = match &input {
            Input::Send { agent, .. }
            | Input::SetKey { agent, .. }
            | Input::Answer { agent, .. }
            | Input::Console { agent, .. } => {
                let Some(id) = self.world().find(agent) else {
                    self.note(format!(
                        "There is no agent \"{agent}\" for what was done to it here"
                    ));
                    return Ok(());
                };
                id
            }
            _ => BodyId(0),
        };
        match input {
            Input::Send { event, data, .. } => self.announce(id, &event, &data, None)?,
            Input::SetKey { key, value, .. } => {
                let bb = self.state.actors.borrow()[id.index()].bb.clone();
                bb.raw_set(key, data::to_lua(self.library.lua(), &value)?)?;
            }
            Input::Answer { choice, .. } => self.state.world.borrow_mut().answer(id, choice),
            Input::Console { lua, .. } => self.console(id, lua),
            Input::Steer(_) | Input::GoTo(_) | Input::Key(_) | Input::Interact(_) => {
                self.drive_players(&input)?
            }
            Input::AskDesigner(ask) => {
                self.state.world.borrow_mut().answers =
                    if ask { Answers::Designer } else { self.stage.scene.answers };
            }
            Input::SaveAndRestore => self.save_and_restore(true)?,
            Input::SaveAndRestoreWithoutIds => self.save_and_restore(false)?,
            Input::StandIn(is_on) => self.set_stand_ins(is_on)?,
            Input::Surprise(surprise) => self.spring(&surprise)?,
            Input::Reschedule { event, tick } => {
                self.schedule.reschedule(event, tick);
                let name = self
                    .stage
                    .scene
                    .events
                    .get(event)
                    .map(|event| event.title())
                    .unwrap_or_default();
                self.state.record(
                    None,
                    Happening::Twist(format!("{name} is to come at {}", self.clock().at(tick))),
                );
            }
            Input::CarryOn(true) => self.reloading = Reloading::CarryOn,
            Input::CarryOn(false) => self.reloading = Reloading::StartAgain,
            Input::Reload(texts) => self.swap_code(
                texts.over(self.project.clone()).map_err(|problem| Error::invalid([problem]))?,
            )?,
        }
        Ok(())
    }

    fn spring(&mut self, surprise: &Surprise) -> Result<(), Error> {
        self.state.record(None, Happening::Twist(surprise.words()));
        let whom = self.bodies_called(surprise.remove.as_ref().unwrap_or(&surprise.to));
        for (key, value) in surprise.set.iter().flatten() {
            let boards = match surprise.to.is_empty() {
                true => vec![self.library.shared().clone()],
                false => whom
                    .iter()
                    .map(|id| self.state.actors.borrow()[id.index()].bb.clone())
                    .collect(),
            };
            boards.iter().try_for_each(|board| {
                board.raw_set(key.as_str(), data::to_lua(self.library.lua(), value)?)
            })?;
        }
        for id in whom {
            if let Some(event) = &surprise.event {
                self.announce(id, event, &surprise.data, None)?;
            }
            if surprise.remove.is_some() {
                self.state.world.borrow_mut().remove(id);
            }
        }
        if surprise.save { self.save_and_restore(true) } else { Ok(()) }
    }

    fn console(&self, id: BodyId, lua: String) {
        let tooling = &self.state.tooling;
        let compiled = (tooling.compile("/console", &lua))
            .or_else(|_| tooling.compile("/console", &format!("(function() {lua}\nend)()")));
        self.state.current.set(Some(id));
        let value = compiled.and_then(|compiled| {
            tooling.evaluate("the console", &compiled, self.state.context(id), Value::Nil)
        });
        self.state.current.set(None);
        let answer = value.map(|value| data::to_json(&value)).map_err(|mut fault| {
            fault.spent = None;
            ScriptError::from(fault).to_string()
        });
        self.state.record(Some(id), Happening::Console { lua, answer });
    }

    fn drive_players(&self, input: &Input) -> Result<(), Error> {
        let world = self.world();
        let players = world
            .nav
            .bodies()
            .filter(|body| world.agents[body.id.index()].player && body.is_alive());
        let players = Vec::from_iter(players.map(|body| body.id));
        drop(world);
        for id in players {
            if let Input::Key(key) = input {
                self.announce(id, "Key", &serde_json::json!({ "key": key }), None)?;
            }
            let mut world = self.state.world.borrow_mut();
            let speed = world[id].spec.speed;
            let turn_based = world.nav.clock.turn_based;
            if matches!(input, Input::Steer(_) | Input::GoTo(_)) {
                world.call_off_errand(id);
            }
            match *input {
                Input::Interact(ref name) => {
                    let subject = if name.is_empty() {
                        world.subject_at_hand(id)
                    } else {
                        world.subject_called(id, name)
                    };
                    if let Some(subject) = subject {
                        world.approach(id, subject);
                    }
                }
                // In turns a tap is a step, even if the key is up again before the turn.
                Input::Steer(Point::ZERO) if !turn_based => world.nav.stop(id, None),
                Input::Steer(way) if way != Point::ZERO => world.nav.begin_move(
                    id,
                    None,
                    Box::new(Drive::new(way.normalize_or_zero() * speed)),
                ),
                Input::GoTo(at) => world.nav.begin_move(
                    id,
                    None,
                    Box::new(MoveTo::new(Aim { target: Target::Point(at), near: None })),
                ),
                _ => {}
            }
        }
        Ok(())
    }
}
