//! Moves a node: a `CharacterBody` by its physics, and any other by its position.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::Stride;
use crate::game::Game;
use crate::game::agent::Agent;
use crate::game::space::Spot;

/// Radians a second, as in the preview.
const TURN_RATE: f32 = 5.0 * std::f32::consts::PI;
/// One who bumps into something steps aside at this angle, for so many seconds.
const SIDESTEP: (f32, f32) = (1.2, 0.25);

#[derive(Clone)]
struct Navigator {
    node: Gd<Node>,
    /// The game gave the agent none, so this one was made for it.
    is_made: bool,
    /// In cells a second: what Godot's avoidance last allowed.
    safe_velocity: Rc<Cell<Option<Variant>>>,
}

#[derive(Default)]
pub struct Legs {
    navigator: RefCell<Option<Navigator>>,
    sidestep_seconds: Cell<f32>,
    /// Stepping to the right has been of no use.
    steps_left: Cell<bool>,
}

fn is_character(body: &Gd<Node>) -> bool {
    body.is_class("CharacterBody2D") || body.is_class("CharacterBody3D")
}

impl Legs {
    pub fn forget(&self) {
        self.navigator.take();
    }

    /// The body's `NavigationAgent`, which is made if it has none.
    pub fn navigator(&self, stride: &Stride) -> Option<Gd<Node>> {
        let known = self.navigator.borrow().clone().filter(|known| known.node.is_instance_valid());
        if let Some(known) = known {
            return Some(known.node);
        }
        let space = &stride.game.space;
        let mut body = stride.agent.body()?;
        let class = space.class("NavigationAgent");
        let children = body.get_children_ex().include_internal(true).done();
        let own = children.iter_shared().find(|child| child.is_class(&class));
        let mut node = own.unwrap_or_else(|| {
            let mut made: Gd<Node> = ClassDb::singleton().instantiate(&class).to();
            made.set_name("PleachNavigation");
            made.set("path_desired_distance", &space.length(0.1).to_variant());
            made.set("target_desired_distance", &space.length(0.1).to_variant());
            made.set("path_max_distance", &space.length(5.0).to_variant());
            body.add_child_ex(&made).internal(InternalMode::BACK).done();
            made
        });
        let safe_velocity = Rc::<Cell<Option<Variant>>>::default();
        let heard = safe_velocity.clone();
        let listener =
            Callable::from_linked_fn("avoidance", &stride.agent.brain_node()?, move |arguments| {
                heard.set(arguments.first().map(|velocity| (*velocity).clone()));
            });
        node.connect("velocity_computed", &listener);
        let is_made = node.get_name() == "PleachNavigation";
        self.navigator.replace(Some(Navigator { node: node.clone(), is_made, safe_velocity }));
        Some(node)
    }

    /// The corner of the path that the body is to head for. A navigator that was made here is held to each corner, so that
    /// the body does not cut into a wall, unless something stands in the way.
    pub fn next_corner(&self, stride: &Stride, navigator: &mut Gd<Node>) -> Option<Spot> {
        let space = &stride.game.space;
        let corner = space.spot_of(&navigator.call("get_next_path_position", &[]))?;
        if self.navigator.borrow().as_ref().is_some_and(|known| known.is_made) {
            let is_held_up = stride.held_up * stride.speed.max(1.0) > 1.5;
            navigator.set(
                "path_desired_distance",
                &space.length(if is_held_up { 0.9 } else { 0.1 }).to_variant(),
            );
            // Godot counts the height too, and the mesh is seldom level with the body's origin.
            if let Ok(offset) = navigator.get("path_height_offset").try_to::<f32>() {
                let level = offset + space.length(corner.height - stride.here.height);
                navigator.set("path_height_offset", &level.to_variant());
            }
        }
        Some(corner)
    }

    /// What Godot's avoidance makes of this velocity, if the game has switched that on.
    fn avoiding(&self, game: &Game, velocity: Vector2) -> Vector2 {
        let navigator =
            self.navigator.borrow().clone().filter(|known| known.node.is_instance_valid());
        // Godot works it out only while the navigator is on a path.
        let avoids = |known: &Navigator| {
            known.node.get("avoidance_enabled").booleanize()
                && !known.node.clone().call("is_navigation_finished", &[]).booleanize()
        };
        let Some(mut navigator) = navigator.filter(avoids) else { return velocity };
        navigator.node.set("velocity", &game.space.vector(Spot { at: velocity, height: 0.0 }));
        let safe = navigator.safe_velocity.take().and_then(|safe| game.space.spot_of(&safe));
        safe.map_or(velocity, |safe| safe.at)
    }

    pub fn step(&self, stride: &Stride, wanted: Vector2) {
        let Stride { game, agent, here, dt, .. } = *stride;
        let Some(mut body) = agent.body() else { return };
        let is_aside = self.sidestep_seconds.get() > 0.0;
        self.sidestep_seconds.set(self.sidestep_seconds.get() - dt);
        let aside = wanted.rotated(if self.steps_left.get() { -SIDESTEP.0 } else { SIDESTEP.0 });
        let velocity = self.avoiding(game, if is_aside { aside } else { wanted });
        agent.velocity.set(velocity);
        if !velocity.is_zero_approx() {
            self.turn(stride, wanted.angle());
        }
        if !is_character(&body) {
            return game.space.put(&body, here.shifted(velocity * dt));
        }
        let mut motion = game.space.vector(Spot { at: velocity, height: 0.0 });
        if let Ok(level) = motion.try_to::<Vector3>() {
            const GROUNDED: i64 = 0;
            let falls = body.get("motion_mode") == GROUNDED.to_variant()
                && !body.call("is_on_floor", &[]).booleanize();
            let fall = body.get("velocity").to::<Vector3>().y
                + body.call("get_gravity", &[]).to::<Vector3>().y * dt;
            motion = Vector3 { y: if falls { fall } else { 0.0 }, ..level }.to_variant();
        }
        body.set("velocity", &motion);
        body.call("move_and_slide", &[]);
        let gained = agent.spot(&game.space).distance_to(here);
        if gained < 0.25 * velocity.length() * dt {
            self.steps_left.set(self.steps_left.get() != is_aside);
            self.sidestep_seconds.set(SIDESTEP.1);
        }
    }

    /// True once it looks that way.
    pub fn turn(&self, stride: &Stride, heading: f32) -> bool {
        let now = stride.agent.heading(&stride.game.space);
        let left = Vector2::from_angle(now).angle_to(Vector2::from_angle(heading));
        let most = TURN_RATE * stride.dt;
        stride.agent.turn_to(now + left.clamp(-most, most));
        left.abs() <= most
    }

    pub fn stand(&self, game: &Game, agent: &Agent) {
        if agent.velocity.get() == Vector2::ZERO {
            return;
        }
        // In 2D the heading is that of the last velocity.
        agent.heading(&game.space);
        agent.velocity.set(Vector2::ZERO);
        self.sidestep_seconds.set(0.0);
        self.avoiding(game, Vector2::ZERO);
        if let Some(mut body) = agent.body().filter(is_character) {
            body.set("velocity", &game.space.vector(Spot::default()));
        }
    }
}
