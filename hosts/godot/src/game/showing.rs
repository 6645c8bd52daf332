//! Animations and speech bubbles.

use std::rc::Rc;

use godot::classes::ClassDb;
use godot::prelude::*;

use super::Game;
use super::agent::{Agent, Animation};

const BUBBLE: &str = "PleachBubble";

/// The first `AnimationPlayer` below the agent's node that has this animation.
fn player_of(agent: &Agent, animation: &str) -> Option<Gd<Node>> {
    let players = agent.body()?.find_children_ex("*").type_("AnimationPlayer").owned(false).done();
    players
        .iter_shared()
        .find(|player| player.clone().call("has_animation", &[animation.to_variant()]).booleanize())
}

fn bubble_of(body: &Gd<Node>) -> Option<Gd<Node>> {
    body.find_child_ex(BUBBLE).owned(false).done()
}

impl Game {
    /// With no `seconds` it takes its own length. One that the agent lacks only takes its time.
    pub fn play(&self, agent: &Agent, name: String, seconds: Option<f64>) {
        let length = player_of(agent, &name).map(|mut player| {
            player.call("play", &[name.to_variant()]);
            player.get("current_animation_length").to()
        });
        let ticket = self.library.ticket();
        let mut animations = agent.animations.borrow_mut();
        animations.retain(|animation| animation.ticket != ticket);
        animations.push(Animation {
            ticket,
            name,
            seconds_left: seconds.or(length).unwrap_or(1.0),
        });
    }

    pub fn cancel_animation(&self, agent: &Agent) {
        let ticket = self.library.ticket();
        let own = Vec::from_iter(
            agent.animations.borrow_mut().extract_if(.., |animation| animation.ticket == ticket),
        );
        for animation in own {
            stop(agent, &animation.name);
        }
    }

    pub fn show_bubble(&self, agent: &Agent, text: &str, seconds: f64) {
        let Some(mut body) = agent.body() else { return };
        let mut label = bubble_of(&body).unwrap_or_else(|| {
            let label = self.new_bubble();
            body.add_child(&label);
            label
        });
        label.set("text", &text.to_variant());
        label.set("visible", &true.to_variant());
        agent.bubble_seconds.set(seconds.max(f64::MIN_POSITIVE));
    }

    fn new_bubble(&self) -> Gd<Node> {
        const CENTRED: i64 = 1;
        const AT_THE_FOOT: i64 = 2;
        const BY_WORDS: i64 = 3;
        const FACES_THE_CAMERA: i64 = 1;
        const GROWS_UPWARDS: i64 = 0;
        let cell = self.space.length(1.0);
        let (class, own) = match self.space.is_3d() {
            true => (
                "Label3D",
                [
                    ("billboard", FACES_THE_CAMERA.to_variant()),
                    ("position", Vector3::new(0.0, 2.0 * cell, 0.0).to_variant()),
                    ("pixel_size", (0.015 * cell).to_variant()),
                    ("no_depth_test", true.to_variant()),
                    ("outline_size", 10.to_variant()),
                ],
            ),
            false => (
                "Label",
                [
                    ("grow_vertical", GROWS_UPWARDS.to_variant()),
                    ("position", Vector2::new(-110.0, -0.5 * cell - 24.0).to_variant()),
                    ("size", Vector2::new(220.0, 24.0).to_variant()),
                    ("z_index", 100.to_variant()),
                    ("theme_override_constants/outline_size", 6.to_variant()),
                ],
            ),
        };
        let mut label: Gd<Node> = ClassDb::singleton().instantiate(class).to();
        label.set_name(BUBBLE);
        let shared = [
            ("horizontal_alignment", CENTRED),
            ("vertical_alignment", AT_THE_FOOT),
            ("autowrap_mode", BY_WORDS),
        ];
        for (property, value) in
            shared.map(|(property, value)| (property, value.to_variant())).into_iter().chain(own)
        {
            label.set(property, &value);
        }
        label
    }

    /// Ends the animations and the bubble whose time is up.
    pub(super) fn show(&self, agent: &Rc<Agent>, dt: f64) {
        let is_over = |animation: &mut Animation| {
            animation.seconds_left -= dt;
            animation.seconds_left <= 1e-9
        };
        let ended = Vec::from_iter(agent.animations.borrow_mut().extract_if(.., is_over));
        for animation in ended {
            stop(agent, &animation.name);
            self.tell(
                agent,
                "AnimationFinish",
                &[("name", animation.name.to_variant())],
                animation.ticket,
            );
        }
        if agent.bubble_seconds.get() > 0.0 {
            agent.bubble_seconds.set(agent.bubble_seconds.get() - dt);
            let label = agent
                .body()
                .filter(|_| agent.bubble_seconds.get() <= 0.0)
                .and_then(|body| bubble_of(&body));
            if let Some(mut label) = label {
                label.set("visible", &false.to_variant());
            }
        }
    }
}

fn stop(agent: &Agent, animation: &str) {
    if let Some(mut player) = player_of(agent, animation)
        .filter(|player| player.get("current_animation").to_string() == animation)
    {
        player.call("stop", &[true.to_variant()]);
    }
}
