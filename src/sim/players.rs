//! What a person does with the agents that the scene marks as `player`. It takes effect in the next tick.

use serde_json::json;

use super::Simulation;
use crate::Error;
use crate::nav::motion::{Aim, Drive, MoveTo};
use crate::nav::{BodyId, Point, Target};
use crate::scene::Answers;

impl Simulation {
    fn living_players(&self) -> Vec<BodyId> {
        let world = self.world();
        let players = world.nav.bodies().filter(|body| world.agents[body.id.index()].player);
        players.filter(|body| body.is_alive()).map(|body| body.id).collect()
    }

    /// They keep going this way, until it is zero.
    pub fn steer_players(&self, way: Point) {
        for id in self.living_players() {
            let mut world = self.state.env.world.borrow_mut();
            world.call_off_errand(id);
            if way != Point::ZERO {
                let velocity = way.normalize_or_zero() * world[id].spec.speed;
                world.nav.begin_move(id, None, Box::new(Drive::new(velocity)));
            } else if !world.nav.clock.turn_based {
                // In turns a tap is a step, even if the key is up again before the turn.
                world.nav.stop(id, None);
            }
        }
    }

    pub fn walk_players_to(&self, at: Point) {
        for id in self.living_players() {
            let mut world = self.state.env.world.borrow_mut();
            world.call_off_errand(id);
            let aim = Aim { target: Target::Point(at), near: None };
            world.nav.begin_move(id, None, Box::new(MoveTo::new(aim)));
        }
    }

    /// They walk up to the agent or thing of this name, and interact with it. No name stands for whatever is at hand,
    /// which for one who reads a conversation is its next line.
    pub fn interact_with(&self, name: &str) {
        for id in self.living_players() {
            if name.is_empty() && self.is_reading(id) {
                self.library.tell_kit("go_on", self.state.env.object(id));
                continue;
            }
            let mut world = self.state.env.world.borrow_mut();
            let subject = if name.is_empty() {
                world.subject_at_hand(id)
            } else {
                world.subject_called(id, name)
            };
            if let Some(subject) = subject {
                world.approach(id, subject);
            }
        }
    }

    /// They hear the event `Key`.
    pub fn press_key(&self, key: &str) -> Result<(), Error> {
        for id in self.living_players() {
            self.announce(id, "Key", &json!({ "key": key }), None)?;
        }
        Ok(())
    }

    /// Picks one of the choices that the agent is offered, counted from 0.
    pub fn answer(&self, id: BodyId, choice: usize) -> Result<(), Error> {
        let env = &self.state.env;
        let open = self.world().dialogues.iter().position(|one| one.asks(id));
        if let Some(open) = open {
            let number = self.world().dialogues[open].option_number(choice).unwrap_or(0);
            let is_taken: bool = env.call_kit("answer", id, number)?;
            env.world.borrow_mut().dialogues[open].answer = is_taken.then_some(choice);
        }
        Ok(())
    }

    /// Whether dialogues wait for [`answer`](Self::answer). Otherwise they are answered as the scene says.
    pub fn wait_for_answers(&self, waits: bool) {
        self.state.env.world.borrow_mut().answers =
            if waits { Answers::Designer } else { self.stage.scene.answers };
    }
}
