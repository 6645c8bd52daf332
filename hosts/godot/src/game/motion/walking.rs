//! Walks along Godot's navigation mesh. Where there is none, the way is straight.

use std::time::{Duration, Instant};

use godot::prelude::*;

use super::{Intent, Stride};
use crate::game::space::{Spot, length_of};
use crate::game::target::Target;

/// In cells: so near is there, and so near is touching another agent.
const ARRIVED: f32 = 0.1;
const TOUCHING: f32 = 0.8;
/// In cells. A goal may lie this far off the mesh, as a bed or an oven does.
const OFF_MESH: f32 = 1.0;
/// Godot builds its map on other threads, so a walk waits for that by the real clock.
const MAP_PATIENCE: Duration = Duration::from_secs(5);
/// For so long after an agent has entered a scene, the map may still lack some regions, or be the last scene's.
const MAP_SETTLING: Duration = Duration::from_secs(1);

/// How near an agent is to come, if a script has said `near`.
pub fn reach_of(target: &Target, near: f32) -> f32 {
    near.max(if matches!(target, Target::Agent(_)) { TOUCHING } else { ARRIVED })
}

pub struct Walk {
    target: Target,
    near: f32,
    /// With no way there, it goes as close as it can.
    closest: bool,
    /// Where the target stood when the way was planned.
    planned_for: Option<Spot>,
    waits_since: Option<Instant>,
}

impl Walk {
    pub fn new(target: Target, near: f32, closest: bool) -> Self {
        Self {
            near: reach_of(&target, near),
            target,
            closest,
            planned_for: None,
            waits_since: None,
        }
    }

    /// Being near counts only if no wall makes the way longer.
    fn has_arrived(&self, stride: &Stride, goal: Spot) -> bool {
        let is_short = || {
            stride
                .game
                .space
                .path(stride.here, goal)
                .is_none_or(|path| length_of(&path) <= self.near + 0.5)
        };
        let is_near = stride.here.distance_to(goal) <= self.near;
        (is_near
            && (stride.game.is_clear(stride.here, goal, self.target.node().as_ref()) || is_short()))
            || stride.has_joined_crowd(goal)
    }

    fn wait_for_map(&mut self) -> Intent {
        self.planned_for = None;
        let waited = self.waits_since.get_or_insert_with(Instant::now).elapsed();
        if waited < MAP_PATIENCE { Intent::Stand } else { Intent::Fail("no path") }
    }

    fn falls_short(&self, end: Spot, goal: Spot) -> bool {
        !self.closest && end.distance_to(self.planned_for.unwrap_or(goal)) > self.near.max(OFF_MESH)
    }

    fn give_up(&mut self, stride: &Stride) -> Intent {
        let is_early = stride.agent.entered.get().elapsed() < MAP_SETTLING;
        if is_early { self.wait_for_map() } else { Intent::Fail("no path") }
    }

    pub fn intent(&mut self, stride: &Stride) -> Intent {
        let space = &stride.game.space;
        let Some(goal) = self.target.spot(stride.game) else { return Intent::Fail("gone") };
        if self.has_arrived(stride, goal) {
            return Intent::Finish;
        }
        if self.planned_for.is_none() && !space.has_navigation() {
            return stride.towards(goal.at);
        }
        if self.planned_for.is_none() && !space.is_navigation_ready() {
            return self.wait_for_map();
        }
        let Some(mut navigator) = stride.agent.legs.navigator(stride) else {
            return Intent::Fail("gone");
        };
        let is_new = self.planned_for.is_none_or(|planned| planned.distance_to(goal) > 0.5);
        if is_new {
            navigator.set("target_position", &space.vector(goal));
            self.planned_for = Some(goal);
        }
        let next = stride.agent.legs.next_corner(stride, &mut navigator);
        if is_new {
            let path = space.spots_of(&navigator.call("get_current_navigation_path", &[]));
            let Some(end) = path.last() else { return self.wait_for_map() };
            if self.falls_short(*end, goal) {
                return self.give_up(stride);
            }
        }
        if !navigator.call("is_navigation_finished", &[]).booleanize() {
            return stride.towards(next.unwrap_or(goal).at);
        }
        // The game's own NavigationAgent may stop well short of the end.
        let end = space.spot_of(&navigator.call("get_final_position", &[])).unwrap_or(goal);
        // The map may have changed on the way.
        if self.falls_short(end, goal) {
            return self.give_up(stride);
        }
        if stride.here.distance_to(end) <= ARRIVED {
            Intent::Finish
        } else {
            stride.towards(end.at)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum RouteMode {
    Once,
    Loop,
    BackAndForth,
}

pub struct Route {
    /// There is at least one.
    stops: Vec<Target>,
    mode: RouteMode,
    passed: usize,
    walk: Option<Walk>,
}

impl Route {
    pub fn new(stops: Vec<Target>, mode: RouteMode, passed: usize) -> Option<Self> {
        (!stops.is_empty()).then_some(Self { stops, mode, passed, walk: None })
    }

    fn next_stop(&self) -> Option<usize> {
        let count = self.stops.len();
        match self.mode {
            RouteMode::Once => (self.passed < count).then_some(self.passed),
            RouteMode::Loop => Some(self.passed % count),
            RouteMode::BackAndForth => {
                let round = (2 * count - 2).max(1);
                let step = self.passed % round;
                Some(step.min(round - step))
            }
        }
    }

    pub fn intent(&mut self, stride: &Stride) -> Intent {
        let Some(index) = self.next_stop() else { return Intent::Finish };
        let walk =
            self.walk.get_or_insert_with(|| Walk::new(self.stops[index].clone(), 0.0, false));
        match walk.intent(stride) {
            Intent::Finish => {
                self.walk = None;
                self.passed += 1;
                let data = [
                    ("index", (index as i64 + 1).to_variant()),
                    ("passed", (self.passed as i64).to_variant()),
                ];
                stride.game.tell(stride.agent, "RoutePoint", &data, stride.ticket);
                Intent::Stand
            }
            other => other,
        }
    }
}
