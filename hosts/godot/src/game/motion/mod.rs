//! A body has one move at a time, which belongs to the node that began it.

mod legs;
mod steering;
mod walking;

use std::rc::Rc;

use godot::prelude::*;
use pleach::Ticket;

pub use legs::Legs;
pub use steering::{Flocking, Instruction, Motion};
pub use walking::{Route, RouteMode, Walk};

use super::Game;
use super::agent::Agent;
use super::space::Spot;
use super::target::Target;

/// Seconds after which a move that gets nowhere fails.
const PATIENCE: f32 = 30.0;
/// In cells. One who is held up this near to his goal has joined a crowd round it.
const CROWD: f32 = 1.5;

/// What a move wants in one tick.
pub enum Intent {
    /// In cells a second.
    Go(Vector2),
    Stand,
    Finish,
    Fail(&'static str),
}

/// One tick of one body.
pub struct Stride<'a> {
    pub game: &'a Game,
    pub agent: &'a Rc<Agent>,
    pub ticket: Option<Ticket>,
    pub here: Spot,
    pub speed: f32,
    pub dt: f32,
    /// For so many seconds it has tried to move, and has got nowhere.
    pub held_up: f32,
}

impl Stride<'_> {
    /// At full speed, but not past it.
    pub fn towards(&self, goal: Vector2) -> Intent {
        let way = goal - self.here.at;
        Intent::Go(way.normalized_or_zero() * self.speed.min(way.length() / self.dt))
    }

    pub fn has_joined_crowd(&self, goal: Spot) -> bool {
        self.held_up >= 1.0
            && self.here.distance_to(goal) <= CROWD
            && self.game.is_clear(self.here, goal, None)
    }
}

pub struct Move {
    pub motion: Motion,
    pub ticket: Option<Ticket>,
    /// The game has sent the agent to interact with this.
    pub errand: Option<Target>,
    /// Where it was when it last got anywhere.
    anchor: Option<Vector2>,
    held_up: f32,
}

impl Move {
    pub fn new(motion: Motion, ticket: Option<Ticket>) -> Self {
        Self { motion, ticket, errand: None, anchor: None, held_up: 0.0 }
    }
}

impl Game {
    pub fn begin_move(&self, agent: &Rc<Agent>, new: Move) {
        let is_other =
            agent.current_move.borrow().as_ref().is_some_and(|old| old.ticket != new.ticket);
        if is_other {
            self.end_move(agent, Some("replaced"));
        }
        agent.current_move.replace(Some(new));
        if !agent.is_alive() {
            self.end_move(agent, Some("died"));
        }
    }

    /// With a reason, the node that began the move hears that it has failed.
    pub fn end_move(&self, agent: &Rc<Agent>, reason: Option<&str>) {
        let Some(ended) = agent.current_move.take() else { return };
        agent.legs.stand(self, agent);
        if let Some(reason) = reason.filter(|_| ended.ticket.is_some()) {
            self.tell(agent, "MoveFail", &[("reason", reason.to_variant())], ended.ticket);
        }
    }

    pub(super) fn move_body(self: &Rc<Self>, agent: &Rc<Agent>, dt: f32) {
        if agent.current_move.borrow().is_none() || dt <= 0.0 {
            return;
        }
        if agent.talk_holder.borrow().is_some() {
            return agent.legs.stand(self, agent);
        }
        // Godot's signals may run the game's code meanwhile, and that may give the agent another move.
        let Some(mut current) = agent.current_move.take() else { return };
        let here = agent.spot(&self.space);
        if current.anchor.is_none_or(|anchor| anchor.distance_to(here.at) > 0.5) {
            current.anchor = Some(here.at);
            current.held_up = 0.0;
        }
        let speed = agent.speed.get();
        let stride = Stride {
            game: self,
            agent,
            ticket: current.ticket,
            here,
            speed,
            dt,
            held_up: current.held_up,
        };
        let intent = if current.held_up >= PATIENCE {
            Intent::Fail("blocked")
        } else {
            current.motion.intent(&stride)
        };
        let ticket = current.ticket;
        match intent {
            Intent::Go(velocity) => {
                // A slow walker is given the time that half a cell takes him.
                current.held_up += dt * speed.min(1.0);
                agent.legs.step(&stride, velocity.limit_length(Some(speed)));
                self.go_on_with(agent, current);
            }
            Intent::Stand => {
                agent.legs.stand(self, agent);
                self.go_on_with(agent, current);
            }
            Intent::Finish => {
                agent.legs.stand(self, agent);
                if let Some(errand) = current.errand {
                    super::report(self.interact(agent, &errand));
                } else if ticket.is_some() {
                    self.tell(agent, "MoveFinish", &[], ticket);
                }
            }
            Intent::Fail(reason) => {
                agent.legs.stand(self, agent);
                if ticket.is_some() {
                    self.tell(agent, "MoveFail", &[("reason", reason.to_variant())], ticket);
                }
            }
        }
    }

    fn go_on_with(&self, agent: &Rc<Agent>, current: Move) {
        if let Some(newer) = agent.current_move.replace(Some(current)) {
            self.begin_move(agent, newer);
        }
    }
}
