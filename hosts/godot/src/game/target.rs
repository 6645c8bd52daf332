//! Whatever a script may name as somewhere to go or to look.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{Error, Result, Table, Value};

use super::Game;
use super::agent::Agent;
use super::members::{AgentRef, ObjectRef};
use super::space::Spot;

#[derive(Clone)]
pub enum Target {
    Agent(Rc<Agent>),
    Node(InstanceId),
    Point(Spot),
}

impl Target {
    /// None for an agent who has died or left, and for a node that has been freed.
    pub fn spot(&self, game: &Game) -> Option<Spot> {
        match self {
            Self::Agent(agent) => agent.is_alive().then(|| agent.spot(&game.space)),
            Self::Node(_) => game.space.position_of(&self.node()?),
            Self::Point(spot) => Some(*spot),
        }
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        match self {
            Self::Agent(agent) => agent.body(),
            Self::Node(id) => Gd::try_from_instance_id(*id).ok(),
            Self::Point(_) => None,
        }
    }

    /// In cells a second.
    pub fn velocity(&self, game: &Game) -> Vector2 {
        match self {
            Self::Agent(agent) => agent.current_velocity(&game.space),
            _ => Vector2::ZERO,
        }
    }
}

impl Game {
    /// `{ x, y }`, by name or by place. One with no `height` is level with the agent whose brain is running.
    pub fn point_of(&self, table: &Table) -> Option<Spot> {
        let number = |key: &str, place: i64| {
            table
                .get::<Option<f32>>(key)
                .ok()?
                .or_else(|| table.get(place).ok())
                .filter(|number| number.is_finite())
        };
        let at = Vector2::new(number("x", 1)?, number("y", 2)?);
        let level =
            || self.thinker.borrow().as_ref().map_or(0.0, |agent| agent.spot(&self.space).height);
        Some(Spot { at, height: table.get("height").unwrap_or_else(|_| level()) })
    }

    pub fn point_table(&self, spot: Spot) -> Result<Table> {
        let table = self.lua().create_table_from([("x", spot.at.x), ("y", spot.at.y)])?;
        if self.space.is_3d() {
            table.raw_set("height", spot.height)?;
        }
        Ok(table)
    }

    pub fn target_of(&self, value: &Value) -> Result<Target> {
        let found = match value {
            Value::String(name) => {
                let name = name.to_string_lossy();
                let place = || Some(Target::Node(self.landmarks.place(&name)?.instance_id()));
                let found = self.roster.named(&name).map(Target::Agent).or_else(place);
                let advice = "a place is a Marker2D or a Marker3D of that name";
                return found.ok_or_else(|| {
                    Error::runtime(format!(
                        "there is no place, agent or thing \"{name}\"; {advice}"
                    ))
                });
            }
            Value::Table(table) => self.point_of(table).map(Target::Point),
            Value::UserData(object) => match object.borrow::<AgentRef>() {
                Ok(agent) => Some(Target::Agent(agent.0.clone())),
                Err(_) => object.borrow::<ObjectRef>().ok().map(|object| Target::Node(object.id)),
            },
            _ => None,
        };
        found.ok_or_else(|| {
            Error::runtime(format!(
                "a target is a name, an agent, a node or a point, and not {}",
                value.type_name()
            ))
        })
    }

    pub fn locate(&self, value: &Value) -> Result<Option<Spot>> {
        Ok(self.target_of(value)?.spot(self))
    }

    pub fn agent_of(&self, value: &Value) -> Result<Rc<Agent>> {
        match self.target_of(value)? {
            Target::Agent(agent) => Ok(agent),
            _ => Err(Error::runtime(format!("{} is not an agent", value.to_string()?))),
        }
    }

    /// Agents hide nothing, and neither does the thing that is looked at.
    pub fn is_clear(&self, from: Spot, to: Spot, looked_at: Option<&Gd<Node>>) -> bool {
        self.space.is_clear(from, to, |id| {
            let is_part = |whole: &Gd<Node>| {
                Gd::<Node>::try_from_instance_id(id)
                    .is_ok_and(|part| part == *whole || whole.is_ancestor_of(&part))
            };
            self.roster.owner_of(id).is_some() || looked_at.is_some_and(is_part)
        })
    }
}
